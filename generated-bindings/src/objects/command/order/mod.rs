//! Orders the commands that touch one allocation, across queues, clones and sub-buffers.
//!
//! Each root allocation has a record of the commands that may still use it. An in-order queue that
//! has the allocation to itself gets a grant, and then checks only that. Anyone else revokes the
//! grant, waits out the calls that are under way with it, and waits on a marker behind them.

#[cfg(any(
    feature = "cl_intel_unified_shared_memory",
    feature = "cl_khr_command_buffer",
    feature = "cl_khr_d3d11_sharing",
    feature = "cl_khr_gl_sharing"
))]
pub(super) mod custody;
mod history;
mod request;

pub(crate) use request::{Call, MapChange, Request, wait_list, with_event};

use crate::objects::callback;
use crate::objects::gate;
use crate::objects::memory::Parts;
use crate::objects::support::handle::{KeepAlive, lock};
use crate::{Context, Event, Queue, Result};
use history::History;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

/// An object's part of a root allocation.
#[derive(Clone)]
pub(crate) struct Tracker {
    record: Arc<Record>,
    /// In bytes of the root.
    pub(crate) span: Range<usize>,
    /// The whole object's bytes, where `span` is only a mapped part of them.
    object: Range<usize>,
}

struct Record {
    /// Zero, or the key of the last use's stretch, plus one if it may also write.
    grant: AtomicUsize,
    context: Context,
    history: Mutex<History>,
    parts: Parts,
}

/// What a command does to an object.
#[derive(Clone, Copy)]
pub(crate) struct Touch<'a> {
    pub(crate) tracker: &'a Tracker,
    pub(crate) write: bool,
}

impl Tracker {
    /// The tracker of a new root allocation.
    #[inline]
    pub(crate) fn new(context: &Context, size: usize) -> Self {
        let record = Record {
            grant: AtomicUsize::new(0),
            context: context.clone(),
            history: Mutex::default(),
            parts: Parts::default(),
        };
        Self {
            record: Arc::new(record),
            span: 0..size,
            object: 0..size,
        }
    }

    /// The tracker of a new object over `bytes` of this one.
    #[inline]
    pub(crate) fn part(&self, bytes: Range<usize>) -> Self {
        Self {
            object: self.in_root(&bytes),
            ..self.mapped(bytes)
        }
    }

    /// The tracker of a map of `bytes` of this object.
    #[inline]
    pub(crate) fn mapped(&self, bytes: Range<usize>) -> Self {
        Self {
            span: self.in_root(&bytes),
            ..self.clone()
        }
    }

    #[inline]
    pub(crate) fn context(&self) -> &Context {
        &self.record.context
    }

    #[inline]
    pub(crate) fn parts(&self) -> &Parts {
        &self.record.parts
    }

    /// Whether `bytes` of this object and `others` of `other` share any.
    #[inline]
    pub(crate) fn overlaps(
        &self,
        bytes: &Range<usize>,
        other: &Self,
        others: &Range<usize>,
    ) -> bool {
        Arc::ptr_eq(&self.record, &other.record)
            && overlap(&self.in_root(bytes), &other.in_root(others))
    }

    #[inline]
    fn in_root(&self, bytes: &Range<usize>) -> Range<usize> {
        self.span.start + bytes.start..self.span.start + bytes.end
    }

    #[inline]
    pub(crate) fn read(&self) -> Touch<'_> {
        Touch {
            tracker: self,
            write: false,
        }
    }

    #[inline]
    pub(crate) fn write(&self) -> Touch<'_> {
        Touch {
            tracker: self,
            write: true,
        }
    }

    /// The queue of the latest command that may still use the allocation.
    #[cfg(feature = "cl20")]
    #[inline]
    pub(crate) fn last_queue(&self) -> Option<Queue> {
        lock(&self.record.history)
            .uses
            .last()
            .map(|last| last.queue.clone())
    }

    /// Events that end no sooner than the commands that may still use the allocation, oldest first.
    #[inline]
    pub(crate) fn ends(&self) -> Result<Vec<Event>> {
        let mut history = self.record.seize();
        let uses = history.uses.iter_mut();
        uses.map(|earlier| earlier.end().cloned()).collect()
    }

    /// Drops `value` once no command uses the allocation: within this call if `may_block` and no
    /// user event could hold it up, and otherwise on the callback thread.
    #[inline]
    pub(crate) fn drop_when_idle(&self, value: KeepAlive, may_block: bool) {
        let Ok(ends) = self.ends() else {
            if gate::is_closed() || self.wait_idle().is_err() {
                // A leak is better than a free under a running kernel.
                std::mem::forget(value);
            }
            return;
        };
        for end in ends {
            if may_block && !gate::is_closed() {
                let _ = end.outlast();
            } else if !matches!(end.is_complete(), Ok(true)) {
                callback::drop_after(&end, value.clone());
            }
        }
    }

    /// How many trackers the allocation has.
    #[inline]
    pub(crate) fn holders(&self) -> usize {
        Arc::strong_count(&self.record)
    }

    /// Whether no command uses the allocation and none of it is mapped, without waiting.
    #[inline]
    pub(crate) fn is_idle(&self) -> Result<bool> {
        let mut history = self.record.seize();
        history.prune()?;
        Ok(history.uses.is_empty() && history.maps.is_empty())
    }

    /// Waits for every command that uses the allocation, which then needs no ordering.
    #[inline]
    pub(crate) fn wait_idle(&self) -> Result<()> {
        let mut history = self.record.seize();
        for earlier in &mut history.uses {
            earlier.end()?.outlast()?;
        }
        history.uses.clear();
        Ok(())
    }
}

impl Touch<'_> {
    /// Notes that the map which this stood for never came about.
    #[inline]
    pub(crate) fn forget_map(self) {
        let request = Request {
            touches: &[self],
            after: &[],
            keep_event: false,
            awaited: false,
            map: MapChange::Remove,
        };
        request.note_map(&mut self.tracker.record.seize());
    }

    /// Only meaningful while the queue's pass is held.
    #[inline]
    pub(crate) fn is_granted_to(&self, queue: &Queue) -> bool {
        self.tracker.record.grant.load(Ordering::SeqCst) | usize::from(!self.write)
            == queue.0.state().stretch.key() | 1
    }
}

#[inline]
fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

/// Returns once no command that skipped the records is still inside the driver.
#[inline]
fn wait_out_direct_calls(queue: &Queue) {
    queue.0.state().passes.wait_out();
}

impl Record {
    /// Locks the history and revokes the grant, so that no command can slip past it.
    fn seize(&self) -> MutexGuard<'_, History> {
        let history = lock(&self.history);
        if self.grant.swap(0, Ordering::AcqRel) != 0
            && let Some(holder) = history.uses.last()
        {
            wait_out_direct_calls(&holder.queue);
        }
        history
    }
}
