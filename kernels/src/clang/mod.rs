//! The part of libclang that the reader needs, made safe.
//!
//! clang-sys keeps the library for each thread. Every type here holds a raw pointer, and so stays on
//! the thread whose [`Clang`] it came from. A cursor or a type borrows its translation unit.

#![allow(non_upper_case_globals, reason = "libclang's constants are matched")]

mod cursor;
mod library;
mod types;
mod unit;

pub use cursor::{Cursor, Number, Place};
pub use library::Clang;
pub use types::Type;
pub use unit::{Bodies, Unit};

use clang_sys::{CXString, clang_disposeString, clang_getCString};
use std::ffi::CStr;

/// The text of a string that libclang has just returned. The string is freed.
///
/// # Safety
/// Nothing else may free `string`.
unsafe fn take(string: CXString) -> String {
    // SAFETY: the text is null or terminated, and is copied before it is freed.
    unsafe {
        let start = clang_getCString(string);
        let text = match start.is_null() {
            true => String::new(),
            false => CStr::from_ptr(start).to_string_lossy().into_owned(),
        };
        clang_disposeString(string);
        text
    }
}
