//! Safe, complete OpenCL bindings, generated from the Khronos registry.

mod error;
#[rustfmt::skip]
mod generated;
mod library;
mod names;
#[cfg(feature = "trace")]
mod trace;
mod version;

pub use error::{DeviceReport, Error, ErrorKind, Result};
pub use generated::*;
pub use version::Version;
