//! What `order::sync` provides, from loom.

pub(crate) use loom::cell::UnsafeCell;
pub(crate) use loom::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
pub(crate) use loom::sync::{Mutex, MutexGuard};

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap()
}

/// Loom checks at this moment that no other thread's access is unordered with this one.
pub(crate) fn contents<T>(cell: &UnsafeCell<T>) -> *mut T {
    cell.with_mut(|contents| contents)
}

pub(crate) struct Backoff;

impl Backoff {
    pub(crate) fn new() -> Self {
        Self
    }

    pub(crate) fn pause(&mut self) {
        loom::thread::yield_now();
    }
}
