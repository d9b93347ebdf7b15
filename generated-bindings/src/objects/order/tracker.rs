//! A memory object's share of its allocation, and what a command does to it.

use super::grant::Grant;
use super::history::History;
use super::range_map::overlap;
use super::sync::{AtomicBool, Mutex, MutexGuard, lock};
use super::{ContextOrder, Zeroing};
use crate::Result;
use crate::raw::error::refuse;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// Memory that the driver allocated in one piece. Sub-buffers and images over a buffer share it.
pub(super) struct Allocation {
    pub(super) context: Arc<ContextOrder>,
    pub(super) history: Mutex<History>,
}

/// A memory object, as far as ordering is concerned.
///
/// The specification leaves it undefined for two queues to use one object at once unless both only
/// read, whichever bytes they touch. So a command conflicts on all the bytes of each of its objects.
pub(crate) struct Tracker {
    pub(super) allocation: Arc<Allocation>,
    pub(super) grant: Arc<Grant>,
    /// How to zero the object, if its allocation started uninitialised.
    pub(super) zeroing: Option<Arc<dyn Zeroing>>,
    /// Set once all its bytes are known to be initialised.
    pub(super) is_initialized: AtomicBool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Read,
    /// The command may both read and write.
    Write,
    /// The command writes every byte of its range, and reads none.
    Overwrite,
}

/// What a command does to one memory object.
#[derive(Clone, Copy)]
pub(crate) struct Access<'a> {
    pub(crate) tracker: &'a Tracker,
    pub(super) mode: Mode,
    /// The bytes of the object whose content matters to the command. They decide only what is zeroed.
    start: usize,
    end: usize,
}

impl Tracker {
    /// The tracker of a new allocation of `size` bytes, which counts as initialised.
    pub(crate) fn new(context: &Arc<ContextOrder>, size: usize) -> Self {
        let allocation = Allocation {
            context: context.clone(),
            history: Mutex::new(History::new(size)),
        };
        Self {
            allocation: Arc::new(allocation),
            grant: Arc::new(Grant::new(0..size)),
            zeroing: None,
            is_initialized: AtomicBool::new(true),
        }
    }

    /// The tracker of a new object over `bytes` of this one. `zeroing` is the way to zero that object,
    /// and may be `None` only if no command will use the tracker.
    #[inline]
    pub(crate) fn view(&self, bytes: Range<usize>, zeroing: Option<Arc<dyn Zeroing>>) -> Self {
        let zeroing = zeroing.filter(|_| self.zeroing.is_some());
        Self {
            allocation: self.allocation.clone(),
            grant: Arc::new(Grant::new(self.in_allocation(&bytes))),
            is_initialized: AtomicBool::new(zeroing.is_none()),
            zeroing,
        }
    }

    /// The tracker of a new object over the same bytes, which is zeroed through this one's handle.
    #[inline]
    pub(crate) fn alias(&self) -> Self {
        self.view(0..self.size(), self.zeroing.clone())
    }

    /// The object's bytes in its allocation.
    #[inline]
    pub(crate) fn bytes(&self) -> &Range<usize> {
        &self.grant.bytes
    }

    #[inline]
    pub(crate) fn size(&self) -> usize {
        self.grant.bytes.end - self.grant.bytes.start
    }

    #[inline]
    pub(crate) fn shares_allocation(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.allocation, &other.allocation)
    }

    /// Whether `bytes` of this object are also among `other_bytes` of `other`.
    #[inline]
    pub(crate) fn overlaps(
        &self,
        bytes: &Range<usize>,
        other: &Self,
        other_bytes: &Range<usize>,
    ) -> bool {
        self.shares_allocation(other)
            && overlap(
                &self.in_allocation(bytes),
                &other.in_allocation(other_bytes),
            )
    }

    /// Whether the two objects share a byte.
    #[inline]
    pub(crate) fn aliases(&self, other: &Self) -> bool {
        self.overlaps(&(0..self.size()), other, &(0..other.size()))
    }

    /// Refuses an object that is not of `context`.
    pub(crate) fn check_context(&self, context: &Arc<ContextOrder>) -> Result<()> {
        if !Arc::ptr_eq(&self.allocation.context, context) {
            return refuse!(
                ContextMismatch,
                "a buffer, image or other memory of this command belongs to another context"
            );
        }
        Ok(())
    }

    #[inline]
    pub(super) fn in_allocation(&self, bytes: &Range<usize>) -> Range<usize> {
        let start = self.grant.bytes.start;
        start + bytes.start..start + bytes.end
    }

    #[inline]
    pub(super) fn lock_history(&self) -> MutexGuard<'_, History> {
        lock(&self.allocation.history)
    }

    /// A command that may read any of the object.
    #[inline]
    pub(crate) fn read(&self) -> Access<'_> {
        self.access(false)
    }

    /// A command that may read and write any of the object.
    #[inline]
    pub(crate) fn write(&self) -> Access<'_> {
        self.access(true)
    }

    #[inline]
    pub(crate) fn access(&self, write: bool) -> Access<'_> {
        Access {
            tracker: self,
            mode: if write { Mode::Write } else { Mode::Read },
            start: 0,
            end: self.size(),
        }
    }

    /// A command that writes every one of `bytes`, and touches no other.
    #[inline]
    pub(crate) fn overwrite(&self, bytes: &Range<usize>) -> Access<'_> {
        Access {
            mode: Mode::Overwrite,
            ..self.write().only(bytes)
        }
    }
}

impl Drop for Tracker {
    fn drop(&mut self) {
        self.grant.is_abandoned.store(true, Relaxed);
    }
}

impl Access<'_> {
    /// Says that the command touches only these bytes of the object.
    #[inline]
    pub(crate) fn only(self, bytes: &Range<usize>) -> Self {
        Self {
            start: bytes.start,
            end: bytes.end,
            ..self
        }
    }

    #[inline]
    pub(crate) fn writes(&self) -> bool {
        !matches!(self.mode, Mode::Read)
    }

    /// The bytes of the allocation that the command touches.
    pub(super) fn touched_bytes(&self) -> Range<usize> {
        self.tracker.in_allocation(&(self.start..self.end))
    }
}
