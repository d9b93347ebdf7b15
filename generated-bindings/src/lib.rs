//! Safe, complete OpenCL bindings, generated from the Khronos registry.
//!
//! This program computes `y += a * x` on a GPU, or on any other device if there is none:
//!
//! ```no_run
//! const SOURCE: &str = "
//! kernel void saxpy(global float *y, global const float *x, float a) {
//!     size_t i = get_global_id(0);
//!     y[i] += a * x[i];
//! }";
//!
//! fn main() -> clbind::Result<()> {
//!     let queue = clbind::Queue::preferred()?;
//!     let context = queue.context()?;
//!     let saxpy = context.build(SOURCE, "")?.kernel("saxpy")?;
//!     let x = context.buffer_from(&[1.0f32, 2.0, 3.0])?;
//!     let mut y = context.buffer_from(&[1.0f32, 1.0, 1.0])?;
//!     // SAFETY: saxpy touches one element of each buffer per work item.
//!     unsafe { queue.launch(&saxpy, 3, (&mut y, &x, 2.0f32))? };
//!     assert_eq!(queue.read_vec(&y)?, [3.0, 5.0, 7.0]);
//!     Ok(())
//! }
//! ```
//!
//! The [launch](Commands::launch) is `unsafe` because nothing checks the OpenCL C. Offsets and lengths
//! in a [`Buffer`] count elements. [`Commands`] that touch the same memory run in the order of the
//! calls, on whichever queues.
//!
//! # Where things are
//!
//! | To | See |
//! |---|---|
//! | Find a device and query it | [`Device`], [`Platform`] |
//! | Create memory, programs and queues | [`Context`] |
//! | Write, read, copy, fill, map and launch | [`Queue`], which derefs to [`Commands`] |
//! | Hold data on the device | [`Buffer`], [`Image`], [`Svm`]; [`Float4`] and the rest of [`vector`] |
//! | Build code and pass it arguments | [`Sources`], [`Program`], [`Kernel`], [`KernelArg`], [`NdRange`] |
//! | Launch kernels whose arguments are checked at compile time | [`typed`] |
//! | Wait, await or profile | [`Event`], [`Transfer`], [`scope`] |
//! | Handle a failure | [`Error`], [`ErrorKind`], [`ErrorCode`] |
//! | Use an extension | [`Extension`], [`Device::supports`], [`ext`] |
//! | Call the C API | [`sys`], [`Platform::functions`] |
//!
//! C's enumerations and flags are in [`groups`], under their C names less `cl_`. They can also be
//! imported from the crate's root, as can the structs, property lists and vectors. To find a counterpart,
//! search for the C name: `clEnqueueReadBuffer`, `CL_DEVICE_NAME`, `cl_mem_flags`.
//!
//! # Features
//!
//! Features only decide what is compiled. What a driver can do is found out at run time, so the
//! default build also runs on older drivers.
//!
//! | Feature | Adds |
//! |---|---|
//! | `cl11`, `cl12`, `cl20`, `cl21`, `cl22`, `cl30`, `cl31` | That version of OpenCL and those before it. The default is `cl31`, and the objects need `cl11`. |
//! | `cl_khr_fp16` and so on, `all-extensions` | One extension, or all |
//! | `cache` | `ProgramCache`, a disk cache of built programs |
//! | `half` | `half::f16` as OpenCL C's `half`, and its vectors |
//! | `timeline` | A trace of when each command ran, and a table of times, if `CLBIND_TIMELINE` names a file |
//! | `trace` | Every OpenCL call, logged through the `log` crate |
//! | `link` | Links the OpenCL library, instead of loading it when it is first needed |

#![warn(missing_debug_implementations)]
#![cfg_attr(docsrs, feature(doc_cfg))]
// Links are checked with the default features and with all. With fewer, some have no target.
#![cfg_attr(not(feature = "cl31"), allow(rustdoc::broken_intra_doc_links))]

mod raw;
pub use raw::error::{DeviceReport, Error, ErrorKind, Result};
pub use raw::version::Version;

#[cfg(feature = "cl11")]
mod objects;
#[cfg(feature = "cl11")]
pub use objects::{
    handle_docs::{Context, Device, Event, MemObject, Program, Queue, Sampler},
    *,
};

// Last, so that rustdoc lists a type's own methods before its generated getters.
#[rustfmt::skip]
mod generated;
pub use generated::*;

// The items of these modules can be imported from the root too, where the docs do not list them.
#[doc(hidden, no_inline)]
pub use generated::groups::*;
#[cfg(feature = "cl11")]
#[doc(hidden, no_inline)]
pub use {
    generated::{lists::*, structs::*},
    objects::{arguments::*, options::*, vector::*},
};
