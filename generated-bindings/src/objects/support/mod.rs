//! What every kind of object is built from. Nothing here knows a particular kind.

pub(crate) mod boxes;
pub(crate) mod check;
pub(crate) mod convert;
pub(crate) mod functions_ref;
pub(crate) mod handle;
pub(crate) mod info;
pub(crate) mod live_objects;
pub(crate) mod marshal;
pub(crate) mod platform;
pub(crate) mod property;
pub(crate) mod sync;
