//! The commands that may still use each part of an allocation.

use super::grant::Grant;
use super::initialize::Content;
use super::interop::Interop;
use super::map::Map;
use super::range_map::RangeMap;
use super::timeline::Timeline;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// How many entries at the end of a list are searched for an earlier use by the same queue. A
/// limit keeps the time linear in the number of queues, and a missed entry is only redundant.
const LOOK_BACK: usize = 16;

pub(super) struct History {
    pub(super) segments: RangeMap<Segment>,
    pub(super) maps: Vec<Map>,
    pub(super) interop: Interop,
}

/// What is known about a run of bytes.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Segment {
    pub(super) content: Content,
    /// The latest write, which has waited for every use before it.
    write: Option<Use>,
    /// The reads since that write.
    pub(super) reads: Vec<Use>,
    /// The grants of the objects that cover these bytes. One queue holds them all.
    grants: Vec<HeldGrant>,
}

/// A command, named by its queue and its index there.
#[derive(Clone)]
pub(super) struct Use {
    pub(super) timeline: Arc<Timeline>,
    pub(super) index: u64,
}

#[derive(Clone)]
struct HeldGrant {
    timeline: Arc<Timeline>,
    grant: Arc<Grant>,
}

impl Use {
    #[inline]
    pub(super) fn is_on(&self, timeline: &Arc<Timeline>) -> bool {
        Arc::ptr_eq(&self.timeline, timeline)
    }

    /// Whether `other` has ended by the time that this command has.
    fn covers(&self, other: &Self) -> bool {
        self == other
            || (self.is_on(&other.timeline) && self.timeline.in_order && self.index > other.index)
    }

    fn has_ended(&self) -> bool {
        self.index <= self.timeline.finished()
            || (!self.timeline.in_order && self.timeline.lock().has_ended(self.index))
    }

    /// Adds this command to `list`, in place of one that it covers.
    pub(super) fn add_to(&self, list: &mut Vec<Self>) {
        let recent = list.len().saturating_sub(LOOK_BACK);
        for other in &mut list[recent..] {
            if other.covers(self) {
                return;
            }
            if self.covers(other) {
                other.index = self.index;
                return;
            }
        }
        list.push(self.clone());
    }
}

impl PartialEq for Use {
    fn eq(&self, other: &Self) -> bool {
        self.is_on(&other.timeline) && self.index == other.index
    }
}

impl PartialEq for HeldGrant {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.grant, &other.grant)
    }
}

impl Segment {
    fn record_write(&mut self, write: &Use) {
        // A revoked grant reports its uses late, so later ones of its queue may be here already.
        self.reads.retain(|read| read.covers(write));
        if !self.write.as_ref().is_some_and(|other| other.covers(write)) {
            self.write = Some(write.clone());
        }
    }

    fn record_read(&mut self, read: &Use) {
        // Pruning only when the list would have to grow keeps its total cost linear.
        if self.reads.len() == self.reads.capacity() {
            self.reads.retain(|earlier| !earlier.has_ended());
            self.reads.reserve(self.reads.len());
        }
        read.add_to(&mut self.reads);
    }
}

impl History {
    pub(super) fn new(size: usize) -> Self {
        Self {
            segments: RangeMap::new(size),
            maps: Vec::new(),
            interop: Interop::default(),
        }
    }

    /// Adds to `conflicts` the commands that a read or a write of `bytes` must wait for.
    pub(super) fn find_conflicts(
        &mut self,
        bytes: &Range<usize>,
        write: bool,
        conflicts: &mut Vec<Use>,
    ) {
        for run in self.segments.select(bytes) {
            if let Some(earlier) = &run.value.write {
                earlier.add_to(conflicts);
            }
            if write {
                for earlier in &run.value.reads {
                    earlier.add_to(conflicts);
                }
            }
        }
    }

    /// Records a command that waits for all that [`find_conflicts`](Self::find_conflicts) gave.
    pub(super) fn record(&mut self, bytes: &Range<usize>, write: bool, command: &Use) {
        for run in self.segments.select(bytes) {
            if write {
                run.value.record_write(command);
            } else {
                run.value.write.take_if(|earlier| earlier.has_ended());
                run.value.record_read(command);
            }
        }
        self.segments.merge(bytes);
    }

    /// Forgets the commands on `bytes` that are known to have ended.
    #[inline]
    pub(super) fn prune(&mut self, bytes: &Range<usize>) {
        for run in self.segments.select(bytes) {
            run.value.write.take_if(|earlier| earlier.has_ended());
            run.value.reads.retain(|earlier| !earlier.has_ended());
        }
        self.segments.merge(bytes);
    }

    /// Whether the latest command on some of `bytes` came from another queue than `timeline`.
    pub(super) fn has_changed_queues(
        &mut self,
        bytes: &Range<usize>,
        timeline: &Arc<Timeline>,
    ) -> bool {
        for run in self.segments.select(bytes) {
            if let Some(latest) = run.value.reads.last().or(run.value.write.as_ref())
                && !latest.is_on(timeline)
            {
                return true;
            }
        }
        false
    }

    /// Lets `timeline` use the object on the direct path. No other queue may hold a grant on its bytes.
    pub(super) fn grant(
        &mut self,
        grant: &Arc<Grant>,
        timeline: &Arc<Timeline>,
        write: bool,
        initialized_by: u64,
    ) {
        if grant.give(timeline, write, initialized_by) {
            for run in self.segments.select(&grant.bytes) {
                run.value.grants.push(HeldGrant {
                    timeline: timeline.clone(),
                    grant: grant.clone(),
                });
            }
        }
    }

    /// Revokes the grants on `bytes`, except those of `keeper`, and records the uses made under them.
    pub(super) fn revoke_grants(&mut self, bytes: &Range<usize>, keeper: Option<&Arc<Timeline>>) {
        let mut revoked = Vec::new();
        for run in self.segments.select(bytes) {
            for held in &run.value.grants {
                let is_kept = keeper.is_some_and(|keeper| Arc::ptr_eq(keeper, &held.timeline))
                    && !held.grant.is_abandoned.load(Relaxed);
                if !is_kept && held.grant.is_held() {
                    revoked.push((held.clone(), held.grant.revoke(&held.timeline)));
                }
            }
        }
        for (held, (last_write, last_read)) in &revoked {
            let bytes = &held.grant.bytes;
            for run in self.segments.select(bytes) {
                run.value.grants.retain(|other| other != held);
            }
            for (index, write) in [(*last_write, true), (*last_read, false)] {
                if index != 0 {
                    let timeline = held.timeline.clone();
                    self.record(bytes, write, &Use { timeline, index });
                }
            }
        }
    }
}
