//! What the OpenCL API is: parses, resolves and validates the registry. Knows no Rust syntax.

pub mod api;
mod builder;
pub mod c;
mod depends;
pub mod diff;
mod error;
mod evaluate;
mod input;
mod item;
mod lock;
mod model;
mod overlay;
mod validate;
mod xml;

pub use api::{Api, Strictness};
pub use depends::{Depends, Revision, Version};
pub use error::{Cause, Error, nearest};
pub use evaluate::{Evaluator, Value};
pub use input::{MAX_BYTES, MAX_DEPTH, decode};
pub use item::Item;
pub use lock::{Lock, Pin, Release};
pub use model::*;
pub use overlay::Overlay;
pub use xml::Parsed;
