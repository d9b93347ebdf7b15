//! `cl.lock`: a registry and the release that it came from, one item a line.

mod pin;
mod read;
mod write;

pub use pin::{Pin, Release};

use crate::model::Registry;

/// The first line of a lock, less the version.
const MAGIC: &str = "clbind-lock";

/// The version of the format.
const VERSION: &str = "1";

/// The contents of a lock. `Display` writes the file, and [`Lock::parse`] reads it.
#[derive(Clone, Debug, PartialEq)]
pub struct Lock {
    /// The `cl.xml` that the registry was read from.
    pub pin: Pin,
    /// All that was read.
    pub registry: Registry,
}
