//! The decoders behind every generated getter.

use super::platform::Platform;
use crate::objects::support::handle::Kind;
use crate::raw::error::refuse;
use crate::raw::library::reply;
use crate::{Error, ErrorCode, ErrorKind, Result, sys};
use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;

/// One query on one object, ready to be decoded.
pub(crate) struct Query<F> {
    platform: Platform,
    name: u32,
    fetch: F,
    asks_for_size: bool,
}

#[cfg_attr(
    not(feature = "cl31"),
    allow(dead_code, reason = "some serve only later versions")
)]
impl<F: Fn(usize, *mut c_void, *mut usize) -> Result<()>> Query<F> {
    /// `fetch` takes the room, the place and where to put the size. `name` is for messages.
    ///
    /// # Safety
    /// `fetch` must be an info command on a live object of `platform`, and the decoder that is then
    /// called must be the one for the query's C type, with raw types for which any bytes are valid.
    #[inline]
    pub(crate) unsafe fn new(platform: Platform, name: u32, fetch: F) -> Self {
        Self {
            platform,
            name,
            fetch,
            asks_for_size: false,
        }
    }

    /// Never guesses the size of a name. For an object of a context, a driver reports a guess that is
    /// too small to the context's listener, as an error of the user's.
    #[inline(always)]
    pub(crate) fn asking_for_size(mut self) -> Self {
        self.asks_for_size = true;
        self
    }

    /// A zeroed `T` as the driver filled it, and the size that it reported.
    #[inline]
    fn fixed<T>(&self) -> Result<(T, usize)> {
        let mut value = MaybeUninit::<T>::zeroed();
        let mut size = size_of::<T>();
        (self.fetch)(size_of::<T>(), value.as_mut_ptr().cast(), &mut size)?;
        // SAFETY: any bytes are a valid `T`, by the contract of `new`.
        Ok((unsafe { value.assume_init() }, size))
    }

    /// A struct, fixed array, float, pointer or signed integer: the size must be exact.
    #[inline]
    pub(crate) fn value<T>(self) -> Result<T> {
        match self.fixed::<T>()? {
            (value, size) if size == size_of::<T>() => Ok(value),
            (_, size) => Err(wrong_size(self.name, size, size_of::<T>())),
        }
    }

    /// An unsigned integer. A narrower reply is widened: one driver gives 4 bytes for an 8-byte query.
    #[inline]
    pub(crate) fn unsigned<T: std::ops::Shr<usize, Output = T>>(self) -> Result<T> {
        match self.fixed::<T>()? {
            (value, size) if size == size_of::<T>() => Ok(value),
            (value, size @ (1 | 2 | 4)) if size < size_of::<T>() => {
                Ok(if cfg!(target_endian = "big") {
                    value >> (8 * (size_of::<T>() - size))
                } else {
                    value
                })
            }
            (_, size) => Err(wrong_size(self.name, size, size_of::<T>())),
        }
    }

    #[inline]
    pub(crate) fn boolean(self) -> Result<bool> {
        Ok(self.unsigned::<sys::cl_bool>()? != 0)
    }

    /// An array of any length, the empty one included.
    pub(crate) fn array<T>(self) -> Result<Vec<T>> {
        // SAFETY: the contract of `new`.
        unsafe { reply::array(&self.fetch) }
    }

    /// An array with each element converted.
    pub(crate) fn array_of<R, T>(self, convert: impl FnMut(R) -> T) -> Result<Vec<T>> {
        Ok(self.array()?.into_iter().map(convert).collect())
    }

    /// An array whose length is an input of the query.
    pub(crate) fn sizes(self, count: usize) -> Result<Vec<usize>> {
        if !(1..=3).contains(&count) {
            return refuse!(InvalidInput, "a range has 1 to 3 dimensions, not {count}");
        }
        let mut sizes = vec![0usize; count];
        (self.fetch)(
            size_of_val(&*sizes),
            sizes.as_mut_ptr().cast(),
            std::ptr::null_mut(),
        )?;
        Ok(sizes)
    }

    /// A source, log or other text in which every character counts.
    pub(crate) fn text(self) -> Result<String> {
        // SAFETY: the contract of `new`.
        unsafe { reply::text(&self.fetch) }
    }

    /// A name, version or list, up to its first NUL and without the spaces that pad it.
    #[inline]
    pub(crate) fn name(self) -> Result<String> {
        // SAFETY: the contract of `new`.
        unsafe { name(&self.fetch, self.asks_for_size) }
    }

    /// The entries of a list that is held in a string.
    pub(crate) fn list(self, separator: char) -> Result<Vec<String>> {
        Ok(split(&self.name()?, separator))
    }

    /// An array of pointers to C strings that the driver owns.
    pub(crate) fn c_strings(self) -> Result<Vec<String>> {
        let pointers = self
            .array::<*const c_char>()?
            .into_iter()
            .filter(|text| !text.is_null());
        // SAFETY: the specification keeps these strings valid for as long as the device is.
        Ok(pointers
            .map(|text| trimmed(unsafe { CStr::from_ptr(text) }.to_bytes()))
            .collect())
    }

    pub(crate) fn platform(self) -> Result<Platform> {
        // The table that was just used is the object's own, but a failing driver is still reported.
        let platform = self.platform;
        self.value::<sys::cl_platform_id>().map(|_| platform)
    }

    /// A retained handle that the specification lets be null.
    pub(crate) fn optional_handle<K: Kind>(self) -> Result<Option<K>> {
        let platform = self.platform;
        match self.fixed::<*mut c_void>()? {
            // One driver gives a null handle in 4 bytes.
            (raw, 4 | 8) if raw.is_null() => Ok(None),
            (_, size) if size != size_of::<usize>() => {
                Err(wrong_size(self.name, size, size_of::<usize>()))
            }
            // SAFETY: the driver returned it for a live object, which keeps it alive.
            (raw, _) => unsafe { K::share(platform, raw) }.map(Some),
        }
    }

    /// A retained handle.
    pub(crate) fn handle<K: Kind>(self) -> Result<K> {
        let name = self.name;
        match self.optional_handle()? {
            Some(handle) => Ok(handle),
            None => refuse!(
                BadReply,
                "the driver replied to {} with a null handle",
                query_name(name)
            ),
        }
    }

    /// An array of retained handles.
    pub(crate) fn handles<K: Kind>(self) -> Result<Vec<K>> {
        let platform = self.platform;
        let mut handles = Vec::new();
        for raw in self.array::<*mut c_void>()? {
            // SAFETY: the driver returned it for a live object, which keeps it alive.
            handles.push(unsafe { K::share(platform, raw)? });
        }
        Ok(handles)
    }
}

/// Apart from `Query`, so that a debug build compiles it once for all kinds of object.
///
/// # Safety
/// `fetch` must stay within the room that it is given.
#[inline]
unsafe fn name(fetch: reply::Fetch<'_>, asks_for_size: bool) -> Result<String> {
    // SAFETY: any byte is a `u8`, and `fetch` stays within its room.
    let whole = || Ok(trimmed(&unsafe { reply::array::<u8>(fetch)? }));
    if asks_for_size {
        return whole();
    }
    // Most fit, which saves the call that asks for the size.
    const ROOM: usize = 128;
    let mut short = [0u8; ROOM];
    let mut size = ROOM;
    match fetch(ROOM, short.as_mut_ptr().cast(), &mut size) {
        Ok(()) if size <= ROOM => Ok(match ascii_length(&short) {
            // SAFETY: ASCII is UTF-8.
            Some(length) if length < size => unsafe {
                String::from_utf8_unchecked(short[..length].trim_ascii().to_vec())
            },
            _ => trimmed(&short[..size]),
        }),
        Err(error) if error.code() != Some(ErrorCode::INVALID_VALUE) => Err(error),
        _ => whole(),
    }
}

/// The text of a C string or a fixed `char` array, which need not be terminated.
#[inline]
pub(crate) fn trimmed(bytes: &[u8]) -> String {
    let text = CStr::from_bytes_until_nul(bytes).map_or(bytes, CStr::to_bytes);
    String::from_utf8_lossy(text.trim_ascii()).into_owned()
}

/// Where the first NUL is, if only ASCII comes before it. Eight bytes a step halve a name's cost.
#[inline]
fn ascii_length(bytes: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let mut rest = bytes;
    let mut length = 0;
    while let Some((word, later)) = rest.split_first_chunk() {
        let word = u64::from_le_bytes(*word);
        // The top bit of each byte that is zero or not ASCII; exact up to the first.
        let stops = (word | word.wrapping_sub(ONES)) & (ONES << 7);
        if stops != 0 {
            length += stops.trailing_zeros() as usize / 8;
            return (bytes[length] == 0).then_some(length);
        }
        (rest, length) = (later, length + 8);
    }
    None
}

#[inline]
fn split(list: &str, separator: char) -> Vec<String> {
    list.split(separator)
        .map(str::trim_ascii)
        .filter(|entry| !entry.is_empty())
        .map(String::from)
        .collect()
}

#[inline]
fn query_name(name: u32) -> &'static str {
    crate::enum_name(name.into()).unwrap_or("a query")
}

#[cold]
fn wrong_size(name: u32, found: usize, expected: usize) -> Error {
    Error::new(
        ErrorKind::BadReply,
        format_args!(
            "the driver replied to {} with {found} bytes instead of {expected}",
            query_name(name)
        ),
    )
}

/// A query on a raw handle, for building its state before any wrapper exists.
macro_rules! raw_query {
    ($platform:ident.$command:ident($raw:ident, $name:ident)) => {
        $crate::objects::support::info::Query::new(
            $platform,
            $crate::sys::$name,
            |room, place, size| {
                $platform
                    .functions()
                    .$command($raw.cast(), $crate::sys::$name, room, place, size)
            },
        )
    };
}
pub(crate) use raw_query;
