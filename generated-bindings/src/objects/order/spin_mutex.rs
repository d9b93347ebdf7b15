//! A mutex that costs one atomic exchange when it is free.
//!
//! The standard library's costs two, since its unlock must look for threads to wake. That would be
//! a quarter of a launch. Here the unlock is a plain store, and a thread that has to wait polls.

use super::sync::{AtomicBool, Backoff, Mutex, UnsafeCell, contents, lock};
use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

pub(super) struct SpinMutex<T> {
    is_locked: AtomicBool,
    /// Set while a thread polls. Newcomers then queue behind it, so that a busy thread cannot starve it.
    is_contended: AtomicBool,
    /// Held by the one thread that polls. The other waiting threads sleep on it.
    poller: Mutex<()>,
    value: UnsafeCell<T>,
}

// SAFETY: `is_locked` gives the value to one thread at a time.
unsafe impl<T: Send> Sync for SpinMutex<T> {}

pub(crate) struct SpinGuard<'a, T>(&'a SpinMutex<T>);

impl<T> SpinMutex<T> {
    pub(super) fn new(value: T) -> Self {
        Self {
            is_locked: AtomicBool::new(false),
            is_contended: AtomicBool::new(false),
            poller: Mutex::new(()),
            value: UnsafeCell::new(value),
        }
    }

    #[inline]
    pub(super) fn lock(&self) -> SpinGuard<'_, T> {
        if self.is_contended.load(Relaxed) || !self.acquire() {
            self.acquire_in_turn();
        }
        SpinGuard(self)
    }

    #[inline]
    pub(super) fn try_lock(&self) -> Option<SpinGuard<'_, T>> {
        self.acquire().then(|| SpinGuard(self))
    }

    #[inline]
    fn acquire(&self) -> bool {
        self.is_locked
            .compare_exchange(false, true, Acquire, Relaxed)
            .is_ok()
    }

    #[cold]
    fn acquire_in_turn(&self) {
        let _poller = lock(&self.poller);
        self.is_contended.store(true, Relaxed);
        let mut backoff = Backoff::new();
        while !self.acquire() {
            backoff.pause();
        }
        self.is_contended.store(false, Relaxed);
    }
}

impl<T> Deref for SpinGuard<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: this guard holds the lock.
        unsafe { &*contents(&self.0.value) }
    }
}

impl<T> DerefMut for SpinGuard<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: this guard holds the lock, and is itself borrowed mutably.
        unsafe { &mut *contents(&self.0.value) }
    }
}

impl<T> Drop for SpinGuard<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.0.is_locked.store(false, Release);
    }
}
