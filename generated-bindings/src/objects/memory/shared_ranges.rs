//! The addresses of all shared virtual memory and unified shared memory in the process.

#![allow(dead_code, reason = "there is no shared memory before OpenCL 2.0")]

use crate::Result;
use crate::objects::support::sync::lock;
use crate::raw::error::refuse;
use std::ffi::c_void;
use std::sync::Mutex;

/// The start and the end of each allocation, in order.
static RANGES: Mutex<Vec<(usize, usize)>> = Mutex::new(Vec::new());

/// How many of `ranges` start at or before `address`.
#[inline]
fn rank(ranges: &[(usize, usize)], address: *const c_void) -> usize {
    ranges.partition_point(|range| range.0 <= address.addr())
}

#[inline]
pub(crate) fn add(start: *const c_void, size: usize) {
    let mut ranges = lock(&RANGES);
    let index = rank(&ranges, start);
    ranges.insert(index, (start.addr(), start.addr() + size));
}

#[inline]
pub(crate) fn remove(start: *const c_void) {
    let mut ranges = lock(&RANGES);
    if let Some(index) = rank(&ranges, start).checked_sub(1) {
        ranges.remove(index);
    }
}

/// The alignment to ask the driver for. Zero stands for that of the largest OpenCL C type.
#[inline]
pub(crate) fn alignment_argument(alignment: usize) -> Result<u32> {
    crate::objects::support::convert::count(if alignment > 128 { alignment } else { 0 })
}

/// Refuses a mapped slice of shared memory, where a driver would take it for the device's side of that memory.
pub(crate) fn check_outside(host: *const c_void) -> Result<()> {
    let ranges = lock(&RANGES);
    match ranges[..rank(&ranges, host)] {
        [.., (_, end)] if host.addr() < end => refuse!(
            Mapped,
            "the slice is a map of shared virtual memory or unified shared memory; drop the guard and \
             use `copy`"
        ),
        _ => Ok(()),
    }
}
