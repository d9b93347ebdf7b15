//! What may still use an allocation, and so what a new command must wait for.

use super::request::{MapChange, mark};
use super::{Touch, overlap};
use crate::objects::command::stretch::Stretch;
use crate::raw::error::refuse;
use crate::{Event, Queue, Result};
use std::ops::Range;

/// From this many uses on, finished ones are looked for and dropped.
const PRUNE_FROM: usize = 32;

#[derive(Default)]
pub(super) struct History {
    /// Oldest first.
    pub(super) uses: Vec<Use>,
    left_by_pruning: usize,
    pub(super) maps: Vec<Map>,
    #[cfg(any(
        feature = "cl_intel_unified_shared_memory",
        feature = "cl_khr_command_buffer",
        feature = "cl_khr_d3d11_sharing",
        feature = "cl_khr_gl_sharing"
    ))]
    pub(super) custody: super::custody::Custody,
}

/// What the host has mapped, in bytes of the root.
#[derive(PartialEq)]
pub(super) struct Map {
    pub(super) bytes: Range<usize>,
    pub(super) object: Range<usize>,
    pub(super) write: bool,
}

pub(super) struct Use {
    pub(super) queue: Queue,
    /// `None` stands for the whole stretch.
    pub(super) event: Option<Event>,
    pub(super) stretch: Option<Stretch>,
    pub(super) write: bool,
    /// Whether its end implies that of what it waited for. A failed user event ends its waiters early.
    pub(super) firm: bool,
}

impl Use {
    /// An event that ends no sooner than this use.
    pub(super) fn end(&mut self) -> Result<&Event> {
        let ended = self.stretch.as_ref().and_then(|stretch| stretch.get());
        let event = match (self.event.take(), ended) {
            (Some(event), _) => event,
            (None, Some(end)) => end.clone(),
            (None, None) => mark(&self.queue)?,
        };
        Ok(self.event.insert(event))
    }

    #[inline]
    fn is_in_order_on(&self, queue: &Queue) -> bool {
        queue.0.state().in_order && self.queue.0.identity() == queue.0.identity()
    }
}

impl History {
    pub(super) fn check_unmapped(&self, touch: &Touch<'_>, change: MapChange) -> Result<()> {
        for map in &self.maps {
            // To any command but another map, an object counts as mapped as a whole.
            let locked = match change {
                MapChange::Add => &map.bytes,
                _ => &map.object,
            };
            if (map.write || touch.write) && overlap(locked, &touch.tracker.span) {
                let bytes = &map.bytes;
                let purpose = if map.write { "writing" } else { "reading" };
                return refuse!(
                    Mapped,
                    "bytes {bytes:?} of this memory are mapped for {purpose}; drop the guard first"
                );
            }
        }
        Ok(())
    }

    /// Adds the events that a command on `queue` must wait for.
    pub(super) fn collect(
        &mut self,
        queue: &Queue,
        write: bool,
        waits: &mut Vec<Event>,
    ) -> Result<()> {
        self.left_by_pruning = self.left_by_pruning.min(self.uses.len());
        if self.uses.len() >= PRUNE_FROM + 2 * self.left_by_pruning {
            self.prune()?;
        }
        for earlier in self.uses.iter_mut().rev() {
            if earlier.is_in_order_on(queue) {
                // That command has already waited for all that this one would.
                if earlier.firm && (earlier.write || !write) {
                    break;
                }
            } else if write || earlier.write {
                let event = earlier.end()?;
                // A failed event in the wait list would fail every later command on this memory.
                if event.failure()?.is_none() {
                    waits.push(event.clone());
                }
            }
        }
        Ok(())
    }

    /// Drops the uses that have ended, so that many readers neither pile up nor keep their queues alive.
    pub(super) fn prune(&mut self) -> Result<()> {
        let mut index = 0;
        while let Some(earlier) = self.uses.get_mut(index) {
            let event = earlier.end()?;
            if event.failure()?.is_some() || event.is_complete()? {
                self.uses.remove(index);
            } else {
                index += 1;
            }
        }
        self.left_by_pruning = self.uses.len();
        Ok(())
    }

    /// Records `new`, and says whether its queue now has the memory to itself.
    pub(super) fn add(&mut self, new: Use) -> bool {
        if new.firm {
            self.uses
                .retain(|old| !new.write && (old.write || !old.is_in_order_on(&new.queue)));
        }
        let alone = new.firm && self.maps.is_empty() && self.uses.iter().all(|old| old.write);
        self.uses.push(new);
        alone
    }
}
