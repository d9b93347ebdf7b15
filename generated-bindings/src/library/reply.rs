//! Reads replies whose length only the driver knows.

use crate::Result;
use crate::error::refuse;
use std::ffi::c_void;
use std::ptr::null_mut;

/// An info command with its object and query bound: takes the room, the place and where to put the size.
pub(crate) type Fetch<'a> = &'a dyn Fn(usize, *mut c_void, *mut usize) -> Result<()>;

/// Asks for the size, then for that many bytes, as whole elements.
///
/// # Safety
/// Any bytes must be a valid `T`, and `fetch` must stay within the room that it is given.
pub(crate) unsafe fn array<T>(fetch: Fetch<'_>) -> Result<Vec<T>> {
    let mut size = 0;
    fetch(0, null_mut(), &mut size)?;
    let mut items = Vec::<T>::new();
    if size == 0 {
        return Ok(items);
    }
    if items
        .try_reserve_exact(whole_elements(size, size, size_of::<T>())?)
        .is_err()
    {
        return refuse!(
            BadReply,
            "the driver announced a reply of {size} bytes, which cannot be allocated"
        );
    }
    let mut written = size;
    // SAFETY: `size` bytes are reserved, and zeroed in case the driver writes fewer than it says.
    unsafe {
        items.as_mut_ptr().cast::<u8>().write_bytes(0, size);
        fetch(size, items.as_mut_ptr().cast(), &mut written)?;
        items.set_len(whole_elements(written, size, size_of::<T>())?);
    }
    Ok(items)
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
    // SAFETY: any byte is a `u8`; the rest is the caller's promise.
    let mut bytes = unsafe { array::<u8>(fetch)? };
    bytes.retain(|&byte| byte != 0);
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Reads a list from a command that counts in elements, such as `clGetDeviceIDs`.
///
/// # Safety
/// As for [`array`].
pub(crate) unsafe fn counted<T>(
    fetch: &dyn Fn(u32, *mut T, *mut u32) -> Result<()>,
) -> Result<Vec<T>> {
    // SAFETY: the caller's promise; `array` passes a valid `size`.
    unsafe {
        array(&|room, place, size| {
            let mut count = (room / size_of::<T>()) as u32;
            fetch(count, place.cast(), &mut count)?;
            *size = (count as usize).saturating_mul(size_of::<T>());
            Ok(())
        })
    }
}
