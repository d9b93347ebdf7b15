//! The hand-written part of the C API: loading the library, errors, names and versions.
//!
//! `regen --raw-only` keeps this folder and leaves out `objects/`, so nothing here may use an object.

pub(crate) mod error;
pub(crate) mod library;
pub(crate) mod names;
pub(crate) mod trace;
pub(crate) mod version;
