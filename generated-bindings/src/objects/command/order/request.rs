//! Enqueues a command behind all that it conflicts with, and records it.

use super::history::{History, Map, Use};
use super::{Record, Touch, wait_out_direct_calls};
use crate::objects::command::{Slots, marker, stretch};
use crate::objects::gate;
use crate::objects::support::convert::{count, pointer_or_null};
use crate::{Context, Event, Queue, Result, sys};
use std::sync::atomic::Ordering;
use std::sync::{Arc, MutexGuard};

/// An event behind all that is on an in-order queue.
pub(super) fn mark(queue: &Queue) -> Result<Event> {
    // SAFETY: `with_event` fills the slots.
    with_event(queue, Slots::bare(queue, false), &mut |slots| unsafe {
        marker::marker(slots)
    })
}

/// An event that ends after `list` but does not fail with it: on Intel's CPU runtime a failure does
/// not pass to the next command of an in-order queue.
fn shield(queue: &Queue, list: &[sys::cl_event]) -> Result<Event> {
    let side = queue.cached_context().queue()?;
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
        let mut list = wait_list(queue.cached_context(), Some(queue), self.after)?;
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
        if !firm && !list.is_empty() && queue.is_fragile() {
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
            queue.cached_context().check_same(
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

    pub(super) fn note_map(&self, history: &mut History) {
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
        context.check_same(event.cached_context(), "an event of the wait list")?;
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
        gate::close_for(context.cached_platform(), &list);
    }
    Ok(list)
}
