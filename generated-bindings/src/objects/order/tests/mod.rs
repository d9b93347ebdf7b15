//! Tests of ordering alone, on a driver that only records which command waits for which.

mod driver;

#[cfg(loom)]
mod interleavings;
#[cfg(loom)]
pub(super) mod loom_primitives;

#[cfg(not(loom))]
mod conflicts;
#[cfg(not(loom))]
mod grants;
#[cfg(not(loom))]
mod lifetimes;
#[cfg(not(loom))]
mod markers;
#[cfg(not(loom))]
mod structures;
#[cfg(not(loom))]
mod zeroing;
