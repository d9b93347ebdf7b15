//! Events that the host ends.

use super::{EventState, Source};
use crate::objects::callback;
use crate::objects::gate;
use crate::objects::support::handle::Kind;
use crate::raw::error::refuse;
use crate::{Context, ErrorCode, Event, Result, sys};

/// An event that commands can wait on until the host ends it. Dropping it unset fails it.
///
/// While a command waits on one, dropped objects other than events are only released once it is set.
#[derive(Debug)]
pub struct UserEvent {
    event: Event,
    set: bool,
}

impl Context {
    /// Creates an event for the host to end.
    #[doc(alias = "clCreateUserEvent")]
    #[inline]
    pub fn user_event(&self) -> Result<UserEvent> {
        let state = EventState {
            source: Source::User(self.clone()),
            wakers: Default::default(),
        };
        // SAFETY: the context is live, and the event comes with one reference.
        let event = unsafe {
            Event::own(
                self.cached_platform(),
                self.cl().clCreateUserEvent(self.as_raw())?.cast(),
                None,
                state,
            )
        };
        gate::register(self.cached_platform(), event.as_raw());
        Ok(UserEvent { event, set: false })
    }
}

impl UserEvent {
    /// Lets the commands that wait on it run.
    #[doc(alias = "clSetUserEventStatus")]
    #[inline]
    pub fn complete(mut self) -> Result<()> {
        self.set(sys::CL_COMPLETE)
    }

    /// Fails it with a negative `code`, and with it the commands that wait on it.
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
        let _alone = (status < 0).then(gate::right_to_fail);
        // SAFETY: this is a live user event that has no status yet.
        unsafe {
            self.event
                .cached_platform()
                .functions()
                .clSetUserEventStatus(self.event.as_raw(), status)?
        };
        self.set = true;
        if status < 0 {
            callback::look_for_failures();
        }
        Ok(())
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
        if !self.set {
            let _ = self.set(sys::CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        }
        gate::open_for(self.event.cached_platform(), self.event.as_raw());
    }
}
