//! Copying between the host's memory and a device, at the speed of the bus.

mod huge_pages;
mod pinned_block;
mod staging;

pub(crate) use huge_pages::prefer_huge_pages;
pub(crate) use pinned_block::PinnedBlock;
pub use staging::Staging;
pub(crate) use staging::{SMALLEST_STAGED, Stager, StagerGuard};

use crate::Result;
use crate::objects::order::EnqueueArgs;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Direction {
    ToDevice,
    ToHost,
}

/// A copy between `size` bytes at `host` and some memory of a device.
pub(crate) struct HostCopy<'a> {
    pub(crate) direction: Direction,
    pub(crate) host: *mut u8,
    pub(crate) size: usize,
    /// Enqueues the part of the copy that has these bytes, with the given address in place of the host's.
    pub(crate) enqueue_part: &'a dyn Fn(EnqueueArgs, Range<usize>, *mut u8) -> Result<()>,
}
