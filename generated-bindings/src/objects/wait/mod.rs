//! How a thread, a future or a closure learns that a command has ended.

pub(crate) mod callback;
mod event;
pub(crate) mod listener;

pub(crate) use event::{RawEvent, Status, check_status};
