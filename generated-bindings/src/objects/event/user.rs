//! Events that the host ends.
//!
//! A driver is only ever told that a user event has completed. The specification leaves the effect of
//! a failed one to the driver, and drivers then crash, or silently cancel unrelated commands.

use super::{EventState, Outcome, Source};
use crate::objects::order::Ticket;
use crate::objects::support::sync::lock;
use crate::objects::wait::RawEvent;
use crate::raw::error::refuse;
use crate::{Context, ErrorCode, Event, Result, sys};
use std::sync::{Arc, Mutex};

/// An event that commands can wait for until the host ends it. Dropping it unset [fails](Self::fail) it.
///
/// While a command waits for one, the dropped objects of its context, other than events, are only
/// released once it is set.
#[derive(Debug)]
#[must_use = "dropping a user event fails it"]
pub struct UserEvent {
    event: Event,
    has_outcome: bool,
}

/// How far a user event has got.
pub(super) enum Stage {
    Unset,
    /// It is unset, and a command waits for it.
    Awaited(Ticket),
    Set,
}

impl Context {
    /// Creates an event for the host to end.
    #[doc(alias = "clCreateUserEvent")]
    #[inline]
    pub fn user_event(&self) -> Result<UserEvent> {
        // SAFETY: the context is live, and the event comes with one reference.
        let raw = unsafe {
            RawEvent::own(
                self.cl(),
                self.cl().clCreateUserEvent(self.as_raw())?,
                false,
            )
        };
        let source = Source::User {
            stage: Arc::new(Mutex::new(Stage::Unset)),
            context: self.clone(),
        };
        let event = Event::new(EventState::new(raw, source, Some(Outcome::new())));
        // A wrapper that is made from the raw handle must share the stage and the outcome.
        event.0.register();
        Ok(UserEvent {
            event,
            has_outcome: false,
        })
    }
}

impl UserEvent {
    /// Lets the commands that wait for it run.
    #[doc(alias = "clSetUserEventStatus")]
    #[inline]
    pub fn complete(mut self) -> Result<()> {
        self.set(sys::CL_COMPLETE)
    }

    /// Ends it with a negative `code`, which becomes the error of every command that waits for it,
    /// directly or through other wait lists.
    ///
    /// Those commands still run, since OpenCL has no dependable way to cancel one. Their queues and
    /// their memory stay usable. A command that is enqueued behind a failed event is refused.
    #[inline]
    pub fn fail(mut self, code: ErrorCode) -> Result<()> {
        if code.as_raw() >= 0 {
            return refuse!(
                InvalidInput,
                "a user event fails with a negative code, not {}",
                code.as_raw()
            );
        }
        self.set(code.as_raw())
    }

    #[inline]
    fn set(&mut self, status: i32) -> Result<()> {
        let state = self.event.0.state();
        // The outcome comes first, so that whoever sees a command end also sees its failure.
        if !std::mem::replace(&mut self.has_outcome, true)
            && let Some(outcome) = &state.outcome
        {
            outcome.clone().resolve(status);
        }
        let Source::User { stage, context } = &state.source else {
            return Ok(());
        };
        if matches!(*lock(stage), Stage::Set) {
            return Ok(());
        }
        // SAFETY: this is a live user event, and it has no status yet.
        unsafe {
            context
                .cl()
                .clSetUserEventStatus(self.event.as_raw(), sys::CL_COMPLETE)?
        };
        let earlier = std::mem::replace(&mut *lock(stage), Stage::Set);
        if let Stage::Awaited(ticket) = earlier {
            drop(context.order().user_events.end_wait(ticket));
        }
        Ok(())
    }
}

impl Event {
    /// Notes that a command is about to wait for this event, which matters if it is an unset user event.
    pub(super) fn note_awaited(&self) {
        if let Source::User { stage, context } = &self.0.state().source {
            let mut stage = lock(stage);
            if matches!(*stage, Stage::Unset) {
                *stage = Stage::Awaited(context.order().user_events.begin_wait());
            }
        }
    }
}

impl std::ops::Deref for UserEvent {
    type Target = Event;

    #[inline]
    fn deref(&self) -> &Event {
        &self.event
    }
}

impl Drop for UserEvent {
    #[inline]
    fn drop(&mut self) {
        let _ = self.set(sys::CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    }
}
