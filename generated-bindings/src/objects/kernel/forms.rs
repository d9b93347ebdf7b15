//! The further forms in which a launch takes an argument: a reference to a plain value, and an `Arc`.
//!
//! These cannot implement `KernelArg`. Every `Pod` does, and Rust's coherence rules allow for a future
//! `Pod` implementation of references and of `Arc`. A type parameter that names the form keeps the
//! implementations apart, and the compiler infers it.

use super::Untyped;
use super::argument::{Arg, KernelArg};
use bytemuck::Pod;
use std::sync::Arc;

/// What a launch takes as one argument: a [`KernelArg`], a reference to a `Pod` value, or an `Arc` of a
/// buffer or image, owned or borrowed. The compiler infers `Form`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a kernel argument",
    note = "a value must be `Pod`, such as `2.0f32`, `7u32`, a `Float4` or a `#[repr(C)]` struct; for a `bool`, pass an integer",
    note = "a pointer takes `&Buffer<T>`, `&mut Buffer<T>`, `Arc<Buffer<T>>`, `&Svm<T>`, `Nullable` or `Local`; a slice or `Vec` goes into a buffer first",
    note = "images and samplers go by reference, and a type of your own can implement `KernelArg`"
)]
pub trait AsKernelArg<Form> {
    /// The argument that this stands for.
    fn to_arg(&self) -> Arg<'_>;
}

/// What a launch takes as its arguments: a tuple of up to 32 of [`AsKernelArg`], or a reference to an
/// [`ArgList`](crate::ArgList). A kernel from `clbind-gen kernels` has a `Signature` of its own, which only
/// its generated struct fits. The compiler infers `Forms`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of arguments for this kernel",
    note = "a `Kernel` takes a tuple of up to 32 arguments, or `&ArgList`; one argument needs a comma: `(&buffer,)`",
    note = "a generated kernel takes its own struct, such as `AdvanceArgs` for `AdvanceKernel`"
)]
pub trait AsKernelArgs<Forms, Signature = Untyped> {
    /// The arguments, in the order of the kernel's parameters.
    fn as_args(&self) -> impl AsRef<[Arg<'_>]>;
}

/// The form of a [`KernelArg`].
#[derive(Debug)]
pub enum Direct {}

/// The form of a reference to a plain value.
#[derive(Debug)]
pub enum Borrowed {}

/// The form of an `Arc`.
#[derive(Debug)]
pub enum Shared {}

#[diagnostic::do_not_recommend]
impl<A: KernelArg> AsKernelArg<Direct> for A {
    #[inline]
    fn to_arg(&self) -> Arg<'_> {
        self.as_arg()
    }
}

#[diagnostic::do_not_recommend]
impl<T: Pod> AsKernelArg<Borrowed> for &T {
    #[inline]
    fn to_arg(&self) -> Arg<'_> {
        Arg::value(*self)
    }
}

impl<T> AsKernelArg<Shared> for Arc<T>
where
    for<'a> Arg<'a>: From<&'a T>,
{
    #[inline]
    fn to_arg(&self) -> Arg<'_> {
        Arg::from(&**self)
    }
}

impl<T> AsKernelArg<Shared> for &Arc<T>
where
    for<'a> Arg<'a>: From<&'a T>,
{
    #[inline]
    fn to_arg(&self) -> Arg<'_> {
        Arg::from(&***self)
    }
}
