//! A queue's right to use one memory object without consulting its history.

use super::sync::{AtomicBool, AtomicU64, AtomicUsize};
use super::timeline::{LockedTimeline, Timeline};
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

/// After an object has changed queues, it takes this many commands on one queue to earn a grant.
/// Until then each command has its own event, so the next queue waits for no more than it must.
pub(super) const COMMANDS_BEFORE_GRANT: usize = 8;

/// Set in `holder` if the queue may write as well as read. A timeline's address is even.
const MAY_WRITE: usize = 1;

/// The grant of one memory object. Locks order every access to it, so the atomics are all relaxed.
pub(super) struct Grant {
    /// The object's bytes in its allocation.
    pub(super) bytes: Range<usize>,
    /// Zero, or the address of the timeline that has the grant. It changes only while both the
    /// history and that timeline are locked.
    holder: AtomicUsize,
    /// The grant counts only once the holder's commands up to this index have initialised the object.
    initialized_by: AtomicU64,
    /// The indices of the holder's latest direct read and write, or zero. Its lock guards them.
    last_read: AtomicU64,
    last_write: AtomicU64,
    /// How many more commands must take the ordered path. The history's lock guards it.
    delay: AtomicUsize,
    /// Whether the object has been dropped.
    pub(super) is_abandoned: AtomicBool,
}

impl Grant {
    pub(super) fn new(bytes: Range<usize>) -> Self {
        Self {
            bytes,
            holder: AtomicUsize::new(0),
            initialized_by: AtomicU64::new(0),
            last_read: AtomicU64::new(0),
            last_write: AtomicU64::new(0),
            delay: AtomicUsize::new(0),
            is_abandoned: AtomicBool::new(false),
        }
    }

    /// Whether a command of `timeline`, which is `locked`, may read the object, or also write it.
    #[inline(always)]
    pub(super) fn allows(
        &self,
        timeline: &Timeline,
        locked: &LockedTimeline<'_>,
        write: bool,
    ) -> bool {
        let holder = self.holder.load(Relaxed);
        let is_held = match write {
            true => holder == address(timeline) | MAY_WRITE,
            false => holder & !MAY_WRITE == address(timeline),
        };
        is_held && self.initialized_by.load(Relaxed) <= locked.initialized_through()
    }

    /// Notes that the holder's latest command uses the object.
    #[inline(always)]
    pub(super) fn note_use(&self, locked: &LockedTimeline<'_>, write: bool) {
        let last = if write {
            &self.last_write
        } else {
            &self.last_read
        };
        last.store(locked.last(), Relaxed);
    }

    /// Starts the delay again, since another queue has used the object.
    pub(super) fn postpone(&self) {
        self.delay.store(COMMANDS_BEFORE_GRANT, Relaxed);
    }

    /// Counts one command on the ordered path, and tells whether the delay is over.
    pub(super) fn is_earned(&self) -> bool {
        let delay = self.delay.load(Relaxed);
        self.delay.store(delay.saturating_sub(1), Relaxed);
        delay == 0
    }

    /// Gives the grant to `timeline`, or widens the one that it has. Tells whether the grant is new.
    pub(super) fn give(&self, timeline: &Timeline, write: bool, initialized_by: u64) -> bool {
        let _locked = timeline.lock();
        let before = self.holder.load(Relaxed);
        self.holder
            .store(before | address(timeline) | usize::from(write), Relaxed);
        self.initialized_by.store(initialized_by, Relaxed);
        before == 0
    }

    pub(super) fn is_held(&self) -> bool {
        self.holder.load(Relaxed) != 0
    }

    /// Takes the grant from `holder`, and gives the indices of its latest direct write and read.
    pub(super) fn revoke(&self, holder: &Timeline) -> (u64, u64) {
        // The lock waits for a direct call that is on its way into the driver.
        let _locked = holder.lock();
        self.holder.store(0, Relaxed);
        (
            self.last_write.swap(0, Relaxed),
            self.last_read.swap(0, Relaxed),
        )
    }
}

#[inline(always)]
fn address(timeline: &Timeline) -> usize {
    std::ptr::from_ref(timeline).addr()
}
