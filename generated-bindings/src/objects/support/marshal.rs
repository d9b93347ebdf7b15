//! What generated struct conversions and extension wrappers do to their arguments.

// Which of these are called depends on the extension features.
#![allow(dead_code, unused_imports)]

use super::functions_ref::FunctionsRef;
use super::platform::Platform;
use crate::Result;
use crate::objects::support::handle::{Kind, State};
use crate::raw::error::refuse;
use std::ffi::{c_char, c_void};

pub(crate) use crate::objects::support::check::check_defined;
pub(crate) use crate::objects::support::convert::pointer_or_null as pointer;
pub(crate) use crate::objects::support::handle::same_platform;

#[inline]
pub(crate) fn is_true(raw: u32) -> bool {
    raw != 0
}

pub(crate) fn pointer_mut<T>(list: &mut [T]) -> *mut T {
    if list.is_empty() {
        std::ptr::null_mut()
    } else {
        list.as_mut_ptr()
    }
}

/// The one count of several arrays, of which any may be left out by being empty.
pub(crate) fn count<T: TryFrom<usize>>(lengths: &[usize], name: &str) -> Result<T> {
    let longest = lengths.iter().copied().max().unwrap_or(0);
    if lengths
        .iter()
        .any(|&length| length != 0 && length != longest)
    {
        return refuse!(
            InvalidInput,
            "the arrays that `{name}` counts have different lengths: {lengths:?}"
        );
    }
    match T::try_from(longest) {
        Ok(count) => Ok(count),
        Err(_) => refuse!(OutOfBounds, "{longest} is too large for `{name}`"),
    }
}

/// A query's input, a range or a count, which drivers divide by.
#[inline]
pub(crate) fn sizes(input: &[usize]) -> Result<&[usize]> {
    if !(1..=3).contains(&input.len()) || input.contains(&0) {
        return refuse!(
            InvalidInput,
            "the input must be 1 to 3 sizes, none of them zero, not {input:?}"
        );
    }
    Ok(input)
}

/// # Safety
/// `first` must be null, or point to `count` elements that are valid for `'a`.
pub(crate) unsafe fn slice<'a, T>(first: *const T, count: usize) -> &'a [T] {
    if first.is_null() {
        &[]
    } else {
        // SAFETY: the pointer is not null, so the caller has promised `count` elements that last for `'a`.
        unsafe { std::slice::from_raw_parts(first, count) }
    }
}

/// The text in a struct's array of characters.
#[inline]
pub(crate) fn text(characters: &[c_char]) -> String {
    // SAFETY: a `c_char` is one byte.
    crate::objects::support::info::trimmed(unsafe {
        slice(characters.as_ptr().cast(), characters.len())
    })
}

/// Text as a struct's terminated array of characters.
pub(crate) fn characters<const N: usize>(text: &str, field: &str) -> Result<[c_char; N]> {
    if text.len() >= N || text.contains('\0') {
        return refuse!(
            InvalidInput,
            "`{field}` must have no NUL and at most {} bytes: {text:?}",
            N - 1
        );
    }
    Ok(std::array::from_fn(|index| {
        text.as_bytes().get(index).map_or(0, |&byte| byte as c_char)
    }))
}

/// A property's inner list. An early terminator would make the driver take the rest for keys.
pub(crate) fn terminated<T: PartialEq>(mut values: Vec<T>, end: T, key: &str) -> Result<Vec<T>> {
    if let Some(index) = values.iter().position(|value| *value == end) {
        return refuse!(
            InvalidInput,
            "value {index} of {key} is the one that ends the list"
        );
    }
    values.push(end);
    Ok(values)
}

/// Checks that the object given for a struct's handle is the one that the handle names.
pub(crate) fn same_handle<T>(raw: *mut T, given: Option<*mut T>, field: &str) -> Result<()> {
    if raw != given.unwrap_or(std::ptr::null_mut()) {
        return refuse!(
            InvalidInput,
            "`{field}` is {raw:p}, which is not the object that was given"
        );
    }
    Ok(())
}

/// The raw handles of objects, which must all belong to `platform`.
pub(crate) fn handles<K, R>(
    platform: Platform,
    objects: &[&K],
    name: &str,
    parts: fn(&K) -> (Platform, R),
) -> Result<Vec<R>> {
    let raw = |object: &&K| {
        let (own_platform, raw) = parts(object);
        same_platform(platform, own_platform, name).map(|()| raw)
    };
    objects.iter().map(raw).collect()
}

/// Takes over the reference that a command returned, or gives it up on failure.
///
/// # Safety
/// `raw` must be null, or an object of this kind on `platform` of which the caller owns a reference.
pub(crate) unsafe fn own<K: Kind>(platform: Platform, raw: *mut c_void) -> Result<K> {
    if raw.is_null() {
        return refuse!(
            BadReply,
            "the driver reported success but gave a null {}",
            std::any::type_name::<K>()
        );
    }
    // SAFETY: `raw` is not null, so it is a live object of this kind. The caller's reference is either
    // handed to the wrapper or released.
    unsafe {
        match K::State::adopt(platform, raw) {
            Ok(state) => Ok(K::own(platform, raw, state)),
            Err(error) => K::release(FunctionsRef::new(platform.functions()), raw).and(Err(error)),
        }
    }
}

/// # Safety
/// As for [`own`], for each handle.
pub(crate) unsafe fn own_all<K: Kind, T>(platform: Platform, raw: Vec<*mut T>) -> Result<Vec<K>> {
    // Every one is taken over before the first failure is reported, so that none leaks.
    // SAFETY: the caller owns a reference to each handle, and each is taken over once.
    let owned: Vec<_> = raw
        .into_iter()
        .map(|raw| unsafe { own(platform, raw.cast()) })
        .collect();
    owned.into_iter().collect()
}
