//! What the OpenCL API is: parses, resolves and validates the registry. Knows no Rust syntax.

pub mod c;
mod depends;
mod error;
mod model;

pub use depends::{Depends, Revision, Version};
pub use error::{Cause, Error};
pub use model::*;
