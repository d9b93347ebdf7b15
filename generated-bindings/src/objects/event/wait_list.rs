//! Checking the events that a command is about to wait for.

use super::Outcome;
use crate::objects::support::handle::same_platform;
use crate::objects::wait::Status;
use crate::{Context, Event, Platform, Queue, Result, sys};
use std::sync::Arc;

/// The events that a command's caller has told it to wait for.
pub(crate) struct WaitList {
    pub(crate) events: Vec<sys::cl_event>,
    /// The command's outcome, if a user event can still make it fail.
    pub(crate) outcome: Option<Arc<Outcome>>,
}

impl WaitList {
    pub(crate) fn for_queue(queue: &Queue, events: &[&Event]) -> Result<Self> {
        queue.check_on_host()?;
        Self::new(queue.cached_context(), Some(queue), events)
    }

    /// The raw list for a generated extension command, which may have several queues.
    #[inline]
    #[allow(dead_code, reason = "only extension features generate such commands")]
    pub(crate) fn for_extension(
        platform: Platform,
        events: &[&Event],
        name: &str,
    ) -> Result<Vec<sys::cl_event>> {
        let Some(first) = events.first() else {
            return Ok(Vec::new());
        };
        same_platform(platform, first.cached_platform(), name)?;
        Ok(Self::new(first.cached_context(), None, events)?.events)
    }

    fn new(context: &Context, queue: Option<&Queue>, events: &[&Event]) -> Result<Self> {
        let mut raw = Vec::with_capacity(events.len());
        for event in events {
            context.check_same(event.cached_context(), "an event of the wait list")?;
            if event.cached_queue() != queue {
                event.flush()?;
            }
            // Behind an event that has already failed, some drivers run a command and some hang.
            event.check_outcome()?;
            if let Status::Failed(error) = event.raw_event().poll()? {
                return Err(error);
            }
            raw.push(event.as_raw());
        }
        let mut outcome = None;
        for event in events {
            event.note_awaited();
            if let Some(earlier) = &event.0.state().outcome
                && earlier.may_fail()
            {
                outcome.get_or_insert_with(Outcome::new).depend_on(earlier);
            }
        }
        if let Some(outcome) = &outcome {
            outcome.clone().resolve(sys::CL_COMPLETE);
        }
        Ok(Self {
            events: raw,
            outcome,
        })
    }
}
