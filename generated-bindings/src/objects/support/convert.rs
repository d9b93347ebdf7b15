//! Checked conversions from Rust values to C parameters.

use crate::Result;
use crate::raw::error::refuse;
use std::ffi::CString;
use std::ops::{Bound, Range, RangeBounds};

/// Drivers refuse an empty list unless its pointer is null.
#[inline]
pub(crate) fn pointer_or_null<T>(list: &[T]) -> *const T {
    if list.is_empty() {
        std::ptr::null()
    } else {
        list.as_ptr()
    }
}

/// A length as the `cl_uint` that goes beside a list.
#[inline]
pub(crate) fn count(length: usize) -> Result<u32> {
    match u32::try_from(length) {
        Ok(count) => Ok(count),
        Err(_) => refuse!(OutOfBounds, "{length} is more than the driver can count"),
    }
}

#[inline]
pub(crate) fn c_string(text: &str, what: &str) -> Result<CString> {
    match CString::new(text) {
        Ok(text) => Ok(text),
        Err(error) => refuse!(
            InvalidInput,
            "{what} has a NUL at byte {}",
            error.nul_position()
        ),
    }
}

/// The bytes that a new allocation of `len` elements needs.
#[inline]
pub(crate) fn allocation_size(len: usize, element: usize) -> Result<usize> {
    match len.checked_mul(element) {
        Some(0) => refuse!(
            InvalidInput,
            "OpenCL has no empty allocations: {len} elements of {element} bytes"
        ),
        Some(size) if size <= isize::MAX as usize => Ok(size),
        _ => refuse!(
            OutOfBounds,
            "the size of {len} elements of {element} bytes overflows"
        ),
    }
}

/// Like [`allocation_size`], for memory that may have no elements.
#[inline]
pub(crate) fn storage_size(len: usize, element: usize) -> Result<usize> {
    match len {
        0 => allocation_size(1, element).map(|_| 0),
        _ => allocation_size(len, element),
    }
}

/// `count` elements from `offset`, if they lie within `len`.
#[inline]
pub(crate) fn within(offset: usize, count: usize, len: usize) -> Result<Range<usize>> {
    if offset > len || count > len - offset {
        return refuse!(
            OutOfBounds,
            "{count} elements at offset {offset} do not fit in {len}"
        );
    }
    Ok(offset..offset + count)
}

/// Any form of range, if it lies within `len`. An open end reaches to `len`.
pub(crate) fn bounded(range: impl RangeBounds<usize>, len: usize) -> Result<Range<usize>> {
    let start = match range.start_bound() {
        Bound::Included(&start) => Some(start),
        Bound::Excluded(&start) => start.checked_add(1),
        Bound::Unbounded => Some(0),
    };
    let end = match range.end_bound() {
        Bound::Included(&end) => end.checked_add(1),
        Bound::Excluded(&end) => Some(end),
        Bound::Unbounded => Some(len),
    };
    match (start, end) {
        (Some(start), Some(end)) if start <= end && end <= len => Ok(start..end),
        (Some(start), Some(end)) => refuse!(
            OutOfBounds,
            "the range {start}..{end} is not within {len} elements"
        ),
        _ => refuse!(OutOfBounds, "the range overflows"),
    }
}

/// Zeroed elements, or an error where `vec!` would abort.
pub(crate) fn zeroed_vec<T: bytemuck::Pod>(len: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len).or_else(|()| no_room(len, size_of::<T>()))
}

#[cold]
pub(crate) fn no_room<T>(len: usize, element: usize) -> Result<T> {
    refuse!(
        System,
        "the host has no room for {len} elements of {element} bytes"
    )
}
