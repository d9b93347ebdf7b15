//! The primitives of `order`, which are loom's in its model checks and the standard library's otherwise.

pub(super) use primitives::*;

#[cfg(not(all(test, loom)))]
mod primitives {
    pub(crate) use crate::objects::support::sync::{Backoff, lock};
    pub(crate) use std::cell::UnsafeCell;
    pub(crate) use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
    pub(crate) use std::sync::{Mutex, MutexGuard};

    #[inline]
    pub(crate) fn contents<T>(cell: &UnsafeCell<T>) -> *mut T {
        cell.get()
    }
}

#[cfg(all(test, loom))]
use super::tests::loom_primitives as primitives;
