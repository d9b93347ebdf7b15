//! What the code from `clbind-gen kernels` stands on.
//!
//! That command reads OpenCL C, and writes a struct of named arguments for each kernel, so that a wrong
//! argument does not compile. A program that uses its output meets these:
//!
//! | Item | For |
//! |---|---|
//! | [`Build`] | Further options, text in front of the source, and a cache |
//! | [`Global`], [`Null`], [`Void`] | Pointers |
//! | [`Half`], [`Padding`] | Fields |
//!
//! The other items are for the generated code.

mod build;
mod check;
mod data;
mod pointer;
mod source;

pub use build::Build;
pub use check::Check;
pub use data::{Half, Padding};
#[cfg(feature = "cl20")]
pub use pointer::pipe_of;
pub use pointer::{Global, Null, Void};
pub use source::{Built, Source};

#[cfg(feature = "cl_intel_unified_shared_memory")]
pub(crate) use pointer::pointers;
