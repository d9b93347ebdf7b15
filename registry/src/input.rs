//! The limits on input, and the step from bytes to text.

use crate::error::{Cause, Error};
use std::borrow::Cow;

/// The largest file that is read.
pub const MAX_BYTES: usize = 64 << 20;

/// The deepest nesting of XML elements, expressions, declarators and definitions in terms of others.
pub const MAX_DEPTH: usize = 256;

/// Decodes a file as UTF-8, or as its byte order mark says. Bytes that are not valid become U+FFFD,
/// which is harmless in comments and an error in anything that is kept.
pub fn decode<'a>(file: &str, bytes: &'a [u8]) -> Result<Cow<'a, str>, Error> {
    if bytes.len() > MAX_BYTES {
        let cause = format!("the file is over the limit of {} MiB", MAX_BYTES >> 20);
        return Err(Error::new(file, 1, cause));
    }
    Ok(encoding_rs::UTF_8.decode(bytes).0)
}

/// Refuses a depth past the limit.
pub(crate) fn within_depth(depth: usize) -> Result<usize, Cause> {
    if depth > MAX_DEPTH {
        return Err(format!("nested deeper than the limit of {MAX_DEPTH}"));
    }
    Ok(depth)
}
