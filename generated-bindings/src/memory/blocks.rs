//! The allocations that drivers know by their addresses: shared virtual and unified shared memory.

use crate::Result;
use crate::error::refuse;
use crate::handle::lock;
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::Mutex;

/// The start and the end of each.
static BLOCKS: Mutex<BTreeMap<usize, usize>> = Mutex::new(BTreeMap::new());

#[inline]
pub(super) fn add(start: *const c_void, size: usize) {
    lock(&BLOCKS).insert(start.addr(), start.addr() + size);
}

#[inline]
pub(super) fn remove(start: *const c_void) {
    lock(&BLOCKS).remove(&start.addr());
}

/// Refuses a mapped slice of one, where a driver would take it for the device's side of that memory.
#[inline]
pub(super) fn check_outside(host: *const c_void) -> Result<()> {
    match lock(&BLOCKS).range(..=host.addr()).next_back() {
        Some((_, &end)) if host.addr() < end => refuse!(
            Mapped,
            "the slice is a map of shared virtual memory or unified shared memory; drop the guard and \
             use `copy`"
        ),
        _ => Ok(()),
    }
}
