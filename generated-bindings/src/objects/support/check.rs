//! What the checks of a user's input share.

use crate::raw::error::refuse;
use crate::{Error, ErrorCode, Result};
use std::fmt::Debug;

/// The answer to a query that only serves a check, or `None` if the driver has none.
///
/// A check without its answer is skipped, so that it cannot refuse a valid call. A lack of host memory
/// says nothing about the query, and is still an error.
#[inline]
pub(crate) fn if_answered<T>(answer: Result<T>) -> Result<Option<T>> {
    match answer {
        Ok(value) => Ok(Some(value)),
        Err(error) if is_out_of_memory(&error) => Err(error),
        Err(_) => Ok(None),
    }
}

fn is_out_of_memory(error: &Error) -> bool {
    error.code() == Some(ErrorCode::OUT_OF_HOST_MEMORY)
}

/// The value of a limit, or `u64::MAX` if the driver states none or zero.
pub(crate) fn stated_limit(answer: Result<u64>) -> Result<u64> {
    Ok(match if_answered(answer)? {
        None | Some(0) => u64::MAX,
        Some(limit) => limit,
    })
}

/// The largest [`stated_limit`] of `devices`. The specification refuses only what none of them allows.
pub(crate) fn largest_limit<D>(devices: &[D], query: fn(&D) -> Result<u64>) -> Result<u64> {
    let mut largest = 0;
    for device in devices {
        largest = largest.max(stated_limit(query(device))?);
    }
    Ok(largest)
}

/// Whether every one of `devices` answers that it lacks a feature.
#[inline]
pub(crate) fn all_lack<D>(devices: &[D], query: fn(&D) -> Result<bool>) -> Result<bool> {
    for device in devices {
        if if_answered(query(device))? != Some(false) {
            return Ok(false);
        }
    }
    Ok(true)
}

#[cold]
pub(crate) fn with_code(mut error: Error, code: ErrorCode) -> Error {
    error.0.code = Some(code);
    error.0.message += &format!(" ({code:?})");
    error
}

/// Refuses a call in the driver's place, with the code that the specification has a driver give.
///
/// Programs probe a device's limits by these codes, as when they halve a size until it is accepted.
macro_rules! refuse_with_code {
    ($code:ident, $($message:tt)+) => {
        Err($crate::objects::support::check::with_code(
            $crate::Error::new($crate::ErrorKind::Driver, format_args!($($message)+)),
            $crate::ErrorCode::$code,
        ))
    };
}
pub(crate) use refuse_with_code;

/// Refuses `value`, which is given as `what`, unless it `is_defined` by a version or an extension.
#[inline]
pub(crate) fn check_defined(is_defined: bool, value: &dyn Debug, what: &str) -> Result<()> {
    if !is_defined {
        return refuse!(InvalidInput, "{value:?} is not a valid value for {what}");
    }
    Ok(())
}
