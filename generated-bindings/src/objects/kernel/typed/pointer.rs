//! What the pointers and pipes of a generated struct of arguments take.

use crate::objects::kernel::argument::null;
use crate::{Arg, Buffer};
use bytemuck::Pod;
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

/// What a `global` or `constant` pointer to `T` takes: a buffer or shared memory of `T`, or [`Null`].
///
/// A reference, `Box`, `Rc` or `Arc` of one will do, and so will an `Option`, whose `None` is null.
/// So `&mut &buffer` passes a buffer that is shared, as for work in place.
///
/// A type of your own can stand for its buffer:
///
/// ```
/// use clbind::{Arg, Buffer, typed::Global};
///
/// struct Matrix {
///     elements: Buffer<f32>,
/// }
///
/// impl Global<f32> for Matrix {
///     fn as_pointer(&self) -> Arg<'_> {
///         Arg::from(&self.elements)
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "this parameter points to `{T}`, so it cannot take `{Self}`",
    label = "expected a buffer or shared memory of `{T}`, or `Null`"
)]
pub trait Global<T> {
    /// The argument that this stands for.
    fn as_pointer(&self) -> Arg<'_>;
}

/// What a `void*` points to. Such a pointer takes memory of any type.
#[derive(Debug)]
pub enum Void {}

/// The null pointer, of any type.
#[derive(Clone, Copy, Debug)]
pub struct Null;

impl<T: Pod> Global<T> for Null {
    #[inline]
    fn as_pointer(&self) -> Arg<'_> {
        null::<T>()
    }
}

impl Global<Void> for Null {
    #[inline]
    fn as_pointer(&self) -> Arg<'_> {
        Global::<u8>::as_pointer(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T, P: Global<T>> Global<T> for Option<P>
where
    Null: Global<T>,
{
    #[inline]
    fn as_pointer(&self) -> Arg<'_> {
        match self {
            Some(memory) => memory.as_pointer(),
            None => Null.as_pointer(),
        }
    }
}

macro_rules! indirect {
    ($($pointer:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, P: Global<T> + ?Sized> Global<T> for $pointer {
            #[inline]
            fn as_pointer(&self) -> Arg<'_> {
                (**self).as_pointer()
            }
        }
    )*};
}

indirect!(&P, &mut P, Box<P>, Rc<P>, Arc<P>);

/// Implements [`Global`] for one kind of memory. A launch knows from the kernel's declaration whether
/// it writes the memory, so the borrow makes no difference here.
macro_rules! pointers {
    ($memory:ident) => {
        pointers!(@one [T: bytemuck::Pod] $memory<T> => T);
        pointers!(@one [T: bytemuck::Pod] $memory<T> => crate::typed::Void);
        #[cfg(feature = "half")]
        pointers!(@half $memory: Vector2 Vector3 Vector4 Vector8 Vector16);
    };
    (@half $memory:ident: $($vector:ident)*) => {
        pointers!(@one [] $memory<half::f16> => crate::typed::Half);
        $(pointers!(@one [] $memory<crate::$vector<half::f16>> => crate::$vector<crate::typed::Half>);)*
    };
    (@one [$($generics:tt)*] $memory:ty => $element:ty) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> crate::typed::Global<$element> for $memory {
            #[inline]
            fn as_pointer(&self) -> crate::Arg<'_> {
                crate::Arg::from(self)
            }
        }
    };
}
#[allow(unused_imports, reason = "only an extension uses it elsewhere")]
pub(crate) use pointers;

pointers!(Buffer);
#[cfg(feature = "cl20")]
use crate::Svm;
#[cfg(feature = "cl20")]
pointers!(Svm);

impl<T> fmt::Debug for dyn Global<T> + '_ {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_pointer().fmt(f)
    }
}

/// `pipe` as an argument, which a launch refuses unless the packets are of `T`.
#[cfg(feature = "cl20")]
#[inline]
pub fn pipe_of<T: Pod>(pipe: &crate::Pipe) -> Arg<'_> {
    use crate::objects::kernel::{ArgType, Class};
    let mut argument = Arg::from(pipe);
    if !argument
        .of
        .is_same(const { &ArgType::of::<T>(Class::Pipe) })
    {
        argument.of = const { &ArgType::of::<T>(Class::OtherPipe) };
    }
    argument
}
