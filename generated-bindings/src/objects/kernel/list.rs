//! All the arguments of one launch.

use super::argument::{Arg, KernelArg};

/// The arguments of a launch: a tuple of up to 32 [`KernelArg`]s, or an [`ArgList`].
pub trait KernelArgs: Sealed {}

pub trait Sealed {
    fn describe_all(&self) -> impl AsRef<[Arg<'_>]>;
}

/// Arguments whose number or types are known only at run time. It borrows what is pushed.
#[derive(Default)]
pub struct ArgList<'a>(Vec<Box<dyn KernelArg + 'a>>);

impl<'a> ArgList<'a> {
    /// An empty list.
    #[inline]
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the next argument.
    pub fn push(&mut self, argument: impl KernelArg + 'a) -> &mut Self {
        self.0.push(Box::new(argument));
        self
    }
}

impl KernelArgs for &ArgList<'_> {}

impl Sealed for &ArgList<'_> {
    #[inline]
    fn describe_all(&self) -> impl AsRef<[Arg<'_>]> {
        self.0
            .iter()
            .map(|argument| argument.describe())
            .collect::<Vec<_>>()
    }
}

/// Implements the traits for the first list, then again with each further element added.
macro_rules! tuples {
    ([$($name:ident.$index:tt)*] $($next:ident.$next_index:tt $($rest:tt)*)?) => {
        impl<$($name: KernelArg),*> KernelArgs for ($($name,)*) {}

        impl<$($name: KernelArg),*> Sealed for ($($name,)*) {
            #[inline]
            fn describe_all(&self) -> impl AsRef<[Arg<'_>]> {
                [$(self.$index.describe()),*]
            }
        }

        tuples!(@more [$($name.$index)*] $($next.$next_index $($rest)*)?);
    };
    (@more [$($done:tt)*]) => {};
    (@more [$($done:tt)*] $next:ident.$index:tt $($rest:tt)*) => {
        tuples!([$($done)* $next.$index] $($rest)*);
    };
}

tuples!([] A.0 B.1 C.2 D.3 E.4 F.5 G.6 H.7 I.8 J.9 K.10 L.11 M.12 N.13 O.14 P.15 Q.16 R.17 S.18 T.19 U.20 V.21 W.22 X.23 Y.24 Z.25 A2.26 B2.27 C2.28 D2.29 E2.30 F2.31);
