//! Lets a thread wait out the calls that skip the records, at the least cost to those calls.

use std::sync::atomic::{AtomicUsize, Ordering, fence};
use std::sync::{PoisonError, RwLock, RwLockReadGuard};
use std::time::Duration;

/// Who is making a direct call on a queue.
pub(crate) struct Passes {
    /// Odd while it is out. It costs one atomic exchange, where the lock costs two.
    ticket: AtomicUsize,
    /// Read-locked by those who find the ticket out.
    overflow: RwLock<()>,
}

/// Held around a direct call. What decides on that call must be loaded after it, with `SeqCst`.
pub(crate) enum Pass<'a> {
    Ticket(&'a AtomicUsize, usize),
    Overflow(#[allow(dead_code, reason = "it is only held")] RwLockReadGuard<'a, ()>),
}

impl Passes {
    #[inline]
    pub(crate) fn new() -> Self {
        Self {
            ticket: AtomicUsize::new(0),
            overflow: RwLock::new(()),
        }
    }

    #[inline]
    pub(crate) fn take(&self) -> Pass<'_> {
        let (ticket, order) = (&self.ticket, Ordering::SeqCst);
        let free = ticket.load(Ordering::Relaxed) & !1;
        match ticket.compare_exchange(free, free + 1, order, order) {
            Ok(_) => Pass::Ticket(ticket, free.wrapping_add(2)),
            Err(_) => Pass::Overflow(self.share()),
        }
    }

    #[cold]
    fn share(&self) -> RwLockReadGuard<'_, ()> {
        self.overflow.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns once the passes that are out now are back. Later ones see what was stored before this.
    #[inline]
    pub(crate) fn wait_out(&self) {
        fence(Ordering::SeqCst);
        let seen = self.ticket.load(Ordering::Acquire);
        let mut backoff = Backoff::new();
        // Waking a waiter would cost every call the second exchange.
        while seen & 1 == 1 && self.ticket.load(Ordering::Acquire) == seen {
            backoff.pause();
        }
        drop(self.overflow.write());
    }
}

impl Drop for Pass<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Self::Ticket(ticket, next) = *self {
            ticket.store(next, Ordering::Release);
        }
    }
}

/// Pauses between looks at what another thread does: at first only for other threads' turns, and then
/// for longer and longer, up to a millisecond.
pub(crate) struct Backoff(u32);

impl Backoff {
    #[inline]
    pub(crate) fn new() -> Self {
        Self(0)
    }

    #[inline]
    pub(crate) fn pause(&mut self) {
        const TURNS: u32 = 1000;
        if self.0 < 2 * TURNS {
            self.0 += 1;
        }
        if self.0 <= TURNS {
            std::thread::yield_now();
        } else {
            std::thread::sleep(Duration::new(0, (self.0 - TURNS) * 1000));
        }
    }
}
