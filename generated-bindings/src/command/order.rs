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

use super::stretch::{self, Stretch};
use super::{Slots, marker};
use crate::convert::{count, pointer_or_null};
use crate::error::refuse;
use crate::handle::{Parent, lock};
use crate::memory::Parts;
use crate::{Context, Event, Queue, Result, callback, gate, sys};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

/// From this many uses on, finished ones are looked for and dropped.
const PRUNE_FROM: usize = 32;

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

#[derive(Default)]
struct History {
    /// Oldest first.
    uses: Vec<Use>,
    left_by_pruning: usize,
    maps: Vec<Map>,
    #[cfg(any(
        feature = "cl_intel_unified_shared_memory",
        feature = "cl_khr_command_buffer",
        feature = "cl_khr_d3d11_sharing",
        feature = "cl_khr_gl_sharing"
    ))]
    custody: custody::Custody,
}

/// What the host has mapped, in bytes of the root.
#[derive(PartialEq)]
struct Map {
    bytes: Range<usize>,
    object: Range<usize>,
    write: bool,
}

struct Use {
    queue: Queue,
    /// `None` stands for the whole stretch.
    event: Option<Event>,
    stretch: Option<Stretch>,
    write: bool,
    /// Whether its end implies that of what it waited for. A failed user event ends its waiters early.
    firm: bool,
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
    pub(crate) fn drop_when_idle(&self, value: Parent, may_block: bool) {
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

/// An event behind all that is on an in-order queue.
fn mark(queue: &Queue) -> Result<Event> {
    // SAFETY: `with_event` fills the slots.
    with_event(queue, Slots::bare(queue, false), &mut |slots| unsafe {
        marker::marker(slots)
    })
}

/// An event that ends after `list` but does not fail with it: on Intel's CPU runtime a failure does
/// not pass to the next command of an in-order queue.
fn shield(queue: &Queue, list: &[sys::cl_event]) -> Result<Event> {
    let side = queue.owner().queue()?;
    let slots = Slots {
        count: count(list.len())?,
        list: list.as_ptr(),
        ..Slots::bare(&side, false)
    };
    // SAFETY: the events are live and of the queue's context.
    unsafe { marker::marker(slots)? };
    let behind = mark(&side)?;
    side.flush()?;
    Ok(behind)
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

impl Use {
    /// An event that ends no sooner than this use.
    fn end(&mut self) -> Result<&Event> {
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
    fn check_unmapped(&self, touch: &Touch<'_>, change: MapChange) -> Result<()> {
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
    fn collect(&mut self, queue: &Queue, write: bool, waits: &mut Vec<Event>) -> Result<()> {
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
    fn prune(&mut self) -> Result<()> {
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
    fn add(&mut self, new: Use) -> bool {
        if new.firm {
            self.uses
                .retain(|old| !new.write && (old.write || !old.is_in_order_on(&new.queue)));
        }
        let alone = new.firm && self.maps.is_empty() && self.uses.iter().all(|old| old.write);
        self.uses.push(new);
        alone
    }
}

/// What a command does to the host's maps of its first touch.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MapChange {
    None,
    Add,
    /// Also for a free, which goes ahead even under a forgotten guard.
    Remove,
}

/// A command, as far as ordering is concerned.
pub(crate) struct Request<'a> {
    pub(crate) touches: &'a [Touch<'a>],
    pub(crate) after: &'a [&'a Event],
    /// The caller gets the event, so other queues can wait on it instead of on a later marker.
    pub(crate) keep_event: bool,
    /// The caller waits for the command at once.
    pub(crate) awaited: bool,
    pub(crate) map: MapChange,
}

pub(crate) type Call<'a> = &'a mut dyn FnMut(Slots) -> Result<()>;

impl Request<'_> {
    /// Makes `call` without blocking. Nothing fails once the driver has accepted it.
    pub(crate) fn enqueue(&self, queue: &Queue, call: Call<'_>) -> Result<Option<Event>> {
        let _steady = (!self.after.is_empty() || gate::is_closed()).then(gate::keep_from_failing);
        queue.admit(self.after)?;
        let mut list = wait_list(queue.owner(), Some(queue), self.after)?;
        let mut records = self.seize_records(queue)?;
        let mut waits = Vec::new();
        for (_, history, write) in &mut records {
            history.collect(queue, *write, &mut waits)?;
        }
        for event in &waits {
            event.flush_unless_on(Some(queue))?;
            list.push(event.as_raw());
        }

        let firm = !gate::is_closed();
        if !firm && !list.is_empty() && queue.breaks_on_failure() {
            waits.push(shield(queue, &list)?);
            list = Vec::from_iter(waits.last().map(Event::as_raw));
        }
        if !firm {
            if !list.is_empty() {
                queue.0.state().stretch.end(&|| {
                    wait_out_direct_calls(queue);
                    mark(queue)
                })?;
            }
            // A blocking call that found the gate open must not end up behind this command.
            wait_out_direct_calls(queue);
        }
        // Memory that has just changed queues is likely to again, and then an exact event keeps the overlap.
        let exact = !firm
            || !queue.0.state().in_order
            || !waits.is_empty()
            || (self.keep_event && !self.awaited);
        let slots = Slots {
            count: count(list.len())?,
            list: pointer_or_null(&list),
            ..Slots::bare(queue, false)
        };
        let event = if self.keep_event || self.awaited || (exact && !records.is_empty()) {
            Some(with_event(queue, slots, call)?)
        } else {
            call(slots)?;
            None
        };

        for (record, history, write) in &mut records {
            self.note_map(history);
            let end = if exact || self.map == MapChange::Add {
                event.clone()
            } else {
                None
            };
            let stretch = end.is_none().then(|| queue.0.state().stretch.join());
            let key = stretch.as_ref().map(stretch::key);
            if history.add(Use {
                queue: queue.clone(),
                event: end,
                stretch,
                write: *write,
                firm,
            }) && let Some(key) = key
            {
                let grant = key | usize::from(*write);
                record.grant.store(grant, Ordering::Release);
            }
        }
        Ok(event)
    }

    /// Locks each record once, in the order of their addresses, and says whether it is written.
    fn seize_records(
        &self,
        queue: &Queue,
    ) -> Result<Vec<(&Record, MutexGuard<'_, History>, bool)>> {
        let mut touches = Vec::<&Touch<'_>>::with_capacity(self.touches.len());
        for touch in self.touches {
            queue.owner().check_same(
                touch.tracker.context(),
                "a buffer, image or other memory of this command",
            )?;
            let address = Arc::as_ptr(&touch.tracker.record);
            touches.insert(
                touches.partition_point(|other| Arc::as_ptr(&other.tracker.record) < address),
                touch,
            );
        }
        let mut records =
            Vec::<(&Record, MutexGuard<'_, History>, bool)>::with_capacity(touches.len());
        for touch in touches {
            let record = &*touch.tracker.record;
            if records
                .last()
                .is_none_or(|last| !std::ptr::eq(last.0, record))
            {
                records.push((record, record.seize(), false));
            }
            if let Some((_, history, write)) = records.last_mut() {
                *write |= touch.write;
                if self.map != MapChange::Remove {
                    history.check_unmapped(touch, self.map)?;
                    #[cfg(any(
                        feature = "cl_intel_unified_shared_memory",
                        feature = "cl_khr_command_buffer",
                        feature = "cl_khr_d3d11_sharing",
                        feature = "cl_khr_gl_sharing"
                    ))]
                    history.custody.admit(queue)?;
                }
            }
        }
        Ok(records)
    }

    fn note_map(&self, history: &mut History) {
        let Touch { tracker, write } = self.touches[0];
        let map = Map {
            bytes: tracker.span.clone(),
            object: tracker.object.clone(),
            write,
        };
        match (
            self.map,
            history.maps.iter().position(|other| *other == map),
        ) {
            (MapChange::Add, _) => history.maps.push(map),
            (MapChange::Remove, Some(index)) => drop(history.maps.swap_remove(index)),
            _ => {}
        }
    }
}

/// Makes `call` with a place for its event.
pub(crate) fn with_event(queue: &Queue, slots: Slots, call: Call<'_>) -> Result<Event> {
    let mut raw = std::ptr::null_mut();
    call(Slots {
        event: &raw mut raw,
        ..slots
    })?;
    // SAFETY: the command was accepted, so the driver has left one reference to its event.
    Ok(unsafe { Event::of_command(queue, raw) })
}

/// Checks and flushes the events that a command on `queue` is about to wait on.
pub(crate) fn wait_list(
    context: &Context,
    queue: Option<&Queue>,
    events: &[&Event],
) -> Result<Vec<sys::cl_event>> {
    let mut list = Vec::with_capacity(events.len());
    for event in events {
        context.check_same(event.owner(), "an event of the wait list")?;
        event.flush_unless_on(queue)?;
        // Behind an event that has already failed, PoCL 3 never ends a command and PoCL 7 runs it.
        if queue.is_some()
            && let Some(error) = event.failure()?
        {
            return Err(error);
        }
        list.push(event.as_raw());
    }
    if queue.is_some() && events.iter().any(|event| event.queue().is_none()) {
        gate::close_for(context.driver(), &list);
    }
    Ok(list)
}
