//! What a launch takes as its kernel, and which arguments go with that.

use super::Kernel;
use std::ops::Deref;

/// What a launch takes as its kernel: a [`Kernel`], a handle from `clbind-gen kernels`, or anything
/// that derefs to one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a kernel",
    note = "a kernel comes from `Program::kernel`, or is a field of a generated `Kernels`"
)]
pub trait AsKernel {
    /// Decides which arguments fit. A generated handle is its own signature.
    type Signature;

    /// The kernel that this stands for.
    fn as_kernel(&self) -> &Kernel;
}

/// The signature of a plain [`Kernel`]. It takes any tuple of arguments, which the launch checks.
#[derive(Debug)]
pub enum Untyped {}

impl AsKernel for Kernel {
    type Signature = Untyped;

    #[inline(always)]
    fn as_kernel(&self) -> &Kernel {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<P: Deref<Target: AsKernel>> AsKernel for P {
    type Signature = <P::Target as AsKernel>::Signature;

    #[inline]
    fn as_kernel(&self) -> &Kernel {
        (**self).as_kernel()
    }
}
