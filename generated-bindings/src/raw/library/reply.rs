//! Reads replies whose length only the driver knows.

use crate::Result;
use crate::raw::error::refuse;
use std::ffi::c_void;
use std::ptr::null_mut;

/// An info command with its object and query bound: takes the room, the place and where to put the size.
pub(crate) type Fetch<'a> = &'a dyn Fn(usize, *mut c_void, *mut usize) -> Result<()>;

/// Asks for the size, then for that many bytes, as whole elements.
///
/// # Safety
/// Any bytes must be a valid `T`, and `fetch` must stay within the room that it is given.
pub(crate) unsafe fn array<T>(fetch: Fetch<'_>) -> Result<Vec<T>> {
    let mut items = Vec::<T>::new();
    let mut reserve = |count| match items.try_reserve_exact(count) {
        Ok(()) => items.as_mut_ptr().cast(),
        Err(_) => null_mut(),
    };
    // SAFETY: the caller has promised that `fetch` stays within its room, and that any bytes are a `T`.
    // `fill` gives the number of reserved elements that it has initialised.
    unsafe {
        let count = fill(fetch, size_of::<T>(), &mut reserve)?;
        items.set_len(count);
    }
    Ok(items)
}

/// # Safety
/// As for [`array`], and `reserve` must give room for that many elements, or null.
#[inline]
unsafe fn fill(
    fetch: Fetch<'_>,
    element: usize,
    reserve: &mut dyn FnMut(usize) -> *mut u8,
) -> Result<usize> {
    let mut size = 0;
    fetch(0, null_mut(), &mut size)?;
    if size == 0 {
        return Ok(0);
    }
    let place = reserve(whole_elements(size, size, element)?);
    if place.is_null() {
        return refuse!(
            BadReply,
            "the driver announced a reply of {size} bytes, which cannot be allocated"
        );
    }
    // SAFETY: that much is reserved. It is zeroed in case the driver writes less than it says.
    unsafe { place.write_bytes(0, size) };
    let mut written = size;
    fetch(size, place.cast(), &mut written)?;
    whole_elements(written, size, element)
}

#[inline]
fn whole_elements(size: usize, room: usize, element: usize) -> Result<usize> {
    if size > room || !size.is_multiple_of(element) {
        return refuse!(
            BadReply,
            "the driver replied with {size} bytes, for {room} bytes of {element}-byte elements"
        );
    }
    Ok(size / element)
}

/// Reads a whole text. NULs are dropped wherever they stand, since some logs have inner ones.
///
/// # Safety
/// `fetch` must stay within the room that it is given.
#[inline]
pub(crate) unsafe fn text(fetch: Fetch<'_>) -> Result<String> {
    // SAFETY: any byte is a `u8`, and the caller has promised that `fetch` stays within its room.
    let reply = unsafe { array::<u8>(fetch)? };
    let mut bytes = Vec::with_capacity(reply.len());
    for &byte in &reply {
        if byte != 0 {
            bytes.push(byte);
        }
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Reads a list from a command that counts in elements, such as `clGetDeviceIDs`.
///
/// # Safety
/// As for [`array`].
pub(crate) unsafe fn counted<T>(
    fetch: &dyn Fn(u32, *mut T, *mut u32) -> Result<()>,
) -> Result<Vec<T>> {
    // SAFETY: the caller has promised that any bytes are a `T`, and that `fetch` writes at most `count`
    // of them, which fit the room. `array` passes a valid `size`.
    unsafe {
        array(&|room, place, size| {
            let mut count = (room / size_of::<T>()) as u32;
            fetch(count, place.cast(), &mut count)?;
            *size = (count as usize).saturating_mul(size_of::<T>());
            Ok(())
        })
    }
}

/// Reads a list of handles of any kind.
///
/// # Safety
/// `fetch` must stay within the room that it is given.
#[inline]
pub(crate) unsafe fn handles(
    fetch: &dyn Fn(u32, *mut *mut c_void, *mut u32) -> Result<()>,
) -> Result<Vec<*mut c_void>> {
    // SAFETY: any bytes are a pointer, and the caller has promised that `fetch` stays within its room.
    unsafe { counted(fetch) }
}
