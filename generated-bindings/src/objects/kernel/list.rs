//! All the arguments of one launch.

use super::argument::{Arg, KernelArg};
use super::forms::{AsKernelArg, AsKernelArgs, Direct};
use std::marker::PhantomData;

/// A tuple of up to 32 [`KernelArg`]s, or a reference to an [`ArgList`].
///
/// This is the simple bound for a function that passes arguments on to a launch. [`AsKernelArgs`] also
/// admits `Arc`s and references to plain values, at the price of a type parameter.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of kernel arguments",
    note = "pass a tuple of up to 32 arguments, or `&ArgList`; one argument needs a comma: `(&buffer,)`"
)]
pub trait KernelArgs: AsKernelArgs<Self::Forms> {
    #[doc(hidden)]
    type Forms;
}

/// Arguments whose number or types are known only at run time. It borrows what is pushed.
#[derive(Default)]
pub struct ArgList<'a>(Vec<Box<dyn KernelArg + 'a>>);

/// An argument together with its form, which makes it a [`KernelArg`].
struct InForm<A, Form>(A, PhantomData<Form>);

impl<A: AsKernelArg<Form>, Form> KernelArg for InForm<A, Form> {
    fn as_arg(&self) -> Arg<'_> {
        self.0.to_arg()
    }
}

impl<'a> ArgList<'a> {
    /// An empty list.
    #[inline]
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the next argument.
    pub fn push<Form: 'a>(&mut self, argument: impl AsKernelArg<Form> + 'a) -> &mut Self {
        self.0.push(Box::new(InForm(argument, PhantomData)));
        self
    }
}

impl KernelArgs for &ArgList<'_> {
    type Forms = Direct;
}

impl AsKernelArgs<Direct> for &ArgList<'_> {
    #[inline]
    fn as_args(&self) -> impl AsRef<[Arg<'_>]> {
        Vec::from_iter(self.0.iter().map(|argument| argument.as_arg()))
    }
}

impl std::fmt::Debug for ArgList<'_> {
    #[inline]
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.as_args().as_ref()).finish()
    }
}

/// Implements the traits for the first list, then again with each further element added.
macro_rules! tuples {
    ([$($index:tt: $name:ident $form:ident)*] $($rest:tt)*) => {
        impl<$($name: KernelArg),*> KernelArgs for ($($name,)*) {
            type Forms = ($(tuples!(@direct $form),)*);
        }

        impl<$($name: AsKernelArg<$form>, $form),*> AsKernelArgs<($($form,)*)> for ($($name,)*) {
            #[inline]
            fn as_args(&self) -> impl AsRef<[Arg<'_>]> {
                [$(self.$index.to_arg()),*]
            }
        }

        tuples!(@more [$($index: $name $form)*] $($rest)*);
    };
    (@direct $form:ident) => { Direct };
    (@more [$($done:tt)*]) => {};
    (@more [$($done:tt)*] $index:tt: $name:ident $form:ident $($rest:tt)*) => {
        tuples!([$($done)* $index: $name $form] $($rest)*);
    };
}

tuples!([]
    0: A0 F0 1: A1 F1 2: A2 F2 3: A3 F3 4: A4 F4 5: A5 F5 6: A6 F6 7: A7 F7
    8: A8 F8 9: A9 F9 10: A10 F10 11: A11 F11 12: A12 F12 13: A13 F13 14: A14 F14 15: A15 F15
    16: A16 F16 17: A17 F17 18: A18 F18 19: A19 F19 20: A20 F20 21: A21 F21 22: A22 F22 23: A23 F23
    24: A24 F24 25: A25 F25 26: A26 F26 27: A27 F27 28: A28 F28 29: A29 F29 30: A30 F30 31: A31 F31
);
