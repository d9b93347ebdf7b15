//! The allocations that drivers know by their addresses: shared virtual and unified shared memory.

use crate::Result;
use crate::objects::support::handle::lock;
use crate::raw::error::refuse;
use std::ffi::c_void;
use std::sync::Mutex;

/// The start and the end of each, in order. Every transfer compiles the look-up, and a tree's is large.
static BLOCKS: Mutex<Vec<(usize, usize)>> = Mutex::new(Vec::new());

/// How many of `blocks` start at or before `address`.
#[inline]
fn rank(blocks: &[(usize, usize)], address: *const c_void) -> usize {
    blocks.partition_point(|block| block.0 <= address.addr())
}

#[inline]
pub(super) fn add(start: *const c_void, size: usize) {
    let mut blocks = lock(&BLOCKS);
    let index = rank(&blocks, start);
    blocks.insert(index, (start.addr(), start.addr() + size));
}

#[inline]
pub(super) fn remove(start: *const c_void) {
    let mut blocks = lock(&BLOCKS);
    if let Some(index) = rank(&blocks, start).checked_sub(1) {
        blocks.remove(index);
    }
}

/// Refuses a mapped slice of one, where a driver would take it for the device's side of that memory.
pub(super) fn check_outside(host: *const c_void) -> Result<()> {
    let blocks = lock(&BLOCKS);
    match blocks[..rank(&blocks, host)] {
        [.., (_, end)] if host.addr() < end => refuse!(
            Mapped,
            "the slice is a map of shared virtual memory or unified shared memory; drop the guard and \
             use `copy`"
        ),
        _ => Ok(()),
    }
}
