//! Locking, polling and starting threads, as the whole crate does them.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{Builder, JoinHandle};
use std::time::Duration;

/// Locks `mutex` even if it is poisoned. No lock of the crate is held while a user's code runs, so a
/// panic cannot leave the data half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts a named thread. Taking a box lets all callers share one copy of std's code for that.
pub(crate) fn spawn(name: &str, body: Box<dyn FnOnce() + Send>) -> std::io::Result<JoinHandle<()>> {
    Builder::new().name(String::from(name)).spawn(body)
}

/// Paces a loop that polls. It yields at first, and then sleeps for longer and longer.
pub(crate) struct Backoff {
    pauses: u32,
}

impl Backoff {
    const YIELDS: u32 = 1000;
    const LONGEST_SLEEP_IN_MICROSECONDS: u32 = 1000;

    #[inline]
    pub(crate) fn new() -> Self {
        Self { pauses: 0 }
    }

    pub(crate) fn pause(&mut self) {
        if self.pauses < Self::YIELDS + Self::LONGEST_SLEEP_IN_MICROSECONDS {
            self.pauses += 1;
        }
        if self.pauses <= Self::YIELDS {
            std::thread::yield_now();
        } else {
            std::thread::sleep(Duration::from_micros((self.pauses - Self::YIELDS).into()));
        }
    }
}
