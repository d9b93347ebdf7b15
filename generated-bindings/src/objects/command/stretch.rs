//! Keeps a user event from holding up memory that its queue was done with before.
//!
//! Commands without an event are waited for by a marker behind them. Behind a command that waits on a
//! user event such a marker would wait too, perhaps for the very thread that is waiting for it. So
//! that command first ends the queue's stretch of commands with a marker that stands for them all.

use crate::objects::support::handle::lock;
use crate::{Event, Result};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

/// Some commands of one in-order queue and, once no more can join them, an event behind them.
pub(super) type Stretch = Arc<OnceLock<Event>>;

/// The stretch that a queue's commands join now.
pub(crate) struct OpenStretch {
    stretch: Mutex<Stretch>,
    key: AtomicUsize,
}

/// Tells a stretch from all others that are alive. Always even.
#[inline]
pub(super) fn key(stretch: &Stretch) -> usize {
    Arc::as_ptr(stretch).addr()
}

impl OpenStretch {
    pub(crate) fn new() -> Self {
        let stretch = Stretch::default();
        Self {
            key: AtomicUsize::new(key(&stretch)),
            stretch: Mutex::new(stretch),
        }
    }

    /// Only meaningful while the queue's pass is held.
    #[inline]
    pub(super) fn key(&self) -> usize {
        self.key.load(Ordering::SeqCst)
    }

    /// A stretch whose end will be behind every command that the driver has accepted so far.
    #[inline]
    pub(super) fn join(&self) -> Stretch {
        lock(&self.stretch).clone()
    }

    /// Opens a new stretch, which voids the grants of the old. `mark` must wait out the calls that are
    /// under way with those, and then enqueue a marker.
    pub(super) fn end(&self, mark: &dyn Fn() -> Result<Event>) -> Result<()> {
        let mut open = lock(&self.stretch);
        if Arc::strong_count(&open) > 1 {
            let ended = std::mem::take(&mut *open);
            self.key.store(key(&open), Ordering::Relaxed);
            let _ = ended.set(mark()?);
        }
        Ok(())
    }
}
