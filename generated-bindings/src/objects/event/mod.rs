//! Events: waiting, profiling, callbacks and futures.

mod user;

pub use user::UserEvent;

use crate::objects::callback;
use crate::objects::command::{Backoff, wait_list};
use crate::objects::family::Family;
use crate::objects::state::raw_query;
use crate::objects::support::convert::count;
use crate::objects::support::handle::{Kind, State, lock};
use crate::{Context, Error, ErrorCode, Event, ExecutionStatus, Platform, Queue, Result, sys};
use std::ffi::c_void;
use std::pin::Pin;
use std::sync::Mutex;
use std::task::{self, Poll, Waker};
use std::time::Duration;

pub(crate) struct EventState {
    source: Source,
    /// Not empty exactly while a callback is set to wake them.
    wakers: Mutex<Vec<Waker>>,
}

enum Source {
    Command(Queue),
    User(Context),
}

impl State for EventState {
    // The specification exempts events, and an unset one is kept by its `UserEvent`.
    const GATED: bool = false;

    #[inline]
    unsafe fn adopt(platform: Platform, raw: *mut c_void) -> Result<Self> {
        // SAFETY: the event is live, and each decoder is its query's.
        let source = unsafe {
            match raw_query!(platform.clGetEventInfo(raw, CL_EVENT_COMMAND_QUEUE))
                .optional_handle()?
            {
                Some(queue) => Source::Command(queue),
                None => Source::User(
                    raw_query!(platform.clGetEventInfo(raw, CL_EVENT_CONTEXT)).handle()?,
                ),
            }
        };
        Ok(Self {
            source,
            wakers: Mutex::default(),
        })
    }
}

/// Where a command's time went; see [`Event::profile`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Profile {
    /// From the call until the driver sent the command to the device.
    pub queued: Duration,
    /// From then until the device started it.
    pub submitted: Duration,
    /// From its start to its end.
    pub running: Duration,
}

impl Event {
    /// Blocks until the command has ended. If it failed, the error has its status as the code.
    pub fn wait(&self) -> Result<()> {
        // Oclgrind's flush would run later commands too, and on the callback thread at that.
        if self.cached_context().family() != Family::Oclgrind {
            self.flush()?;
        }
        self.poll_if_waiting_may_hang();
        // SAFETY: the list is this one live event.
        let waited = unsafe {
            self.cached_platform()
                .functions()
                .clWaitForEvents(1, &self.as_raw())
        };
        self.has_ended().and(waited)
    }

    /// Blocks until all `events`, of one context, have ended, and gives the first failure.
    #[doc(alias = "clWaitForEvents")]
    #[inline]
    pub fn wait_all(events: &[&Event]) -> Result<()> {
        let Some(context) = events.first().map(|first| first.cached_context()) else {
            return Ok(());
        };
        let list = wait_list(context, None, events)?;
        events
            .iter()
            .for_each(|event| event.poll_if_waiting_may_hang());
        // SAFETY: the events are live and of this context.
        let waited = unsafe {
            context
                .cl()
                .clWaitForEvents(count(list.len())?, list.as_ptr())
        };
        for event in events {
            event.has_ended()?;
        }
        waited
    }

    /// Lets the command end first where the driver's own wait can deadlock. That wait reports any failure.
    fn poll_if_waiting_may_hang(&self) {
        if self.queue().is_some_and(Queue::is_fragile) {
            let mut backoff = Backoff::new();
            while matches!(self.command_execution_status(), Ok(status) if status.as_raw() > sys::CL_COMPLETE)
            {
                backoff.pause();
            }
        }
    }

    /// Whether the command has completed, without blocking. A command that failed is an error.
    pub fn is_complete(&self) -> Result<bool> {
        self.flush()?;
        if !self.has_ended()? {
            return Ok(false);
        }
        // Seeing the status does not synchronise memory; waiting does.
        self.wait().map(|()| true)
    }

    /// The times of a command on a queue with profiling. Blocks until it has ended.
    #[doc(alias = "clGetEventProfilingInfo")]
    #[inline]
    pub fn profile(&self) -> Result<Profile> {
        self.wait()?;
        let between = |from: u64, to: u64| Duration::from_nanos(to.saturating_sub(from));
        let (submit, start) = (
            self.profiling_command_submit()?,
            self.profiling_command_start()?,
        );
        Ok(Profile {
            queued: between(self.profiling_command_queued()?, submit),
            submitted: between(submit, start),
            running: between(start, self.profiling_command_end()?),
        })
    }

    /// Runs `callback` once, on clbind's callback thread, when the command completes or fails.
    ///
    /// It may call OpenCL and drop objects. While it blocks, other callbacks and futures wait.
    pub fn on_complete(&self, callback: impl FnOnce(Result<()>) + Send + 'static) -> Result<()> {
        self.on_status(ExecutionStatus::COMPLETE, callback)
    }

    /// Like [`on_complete`](Self::on_complete), once the command has reached `status`: `SUBMITTED`,
    /// `RUNNING` or `COMPLETE`.
    #[doc(alias = "clSetEventCallback")]
    pub fn on_status(
        &self,
        status: ExecutionStatus,
        callback: impl FnOnce(Result<()>) + Send + 'static,
    ) -> Result<()> {
        self.flush()?;
        callback::watch(self, status, Box::new(callback))
    }

    /// # Safety
    /// The caller must own a reference to `raw`, the event of a command on `queue`.
    pub(crate) unsafe fn of_command(queue: &Queue, raw: sys::cl_event) -> Self {
        let state = EventState {
            source: Source::Command(queue.clone()),
            wakers: Mutex::default(),
        };
        // SAFETY: the caller's promise.
        unsafe { Self::own(queue.cached_platform(), raw.cast(), None, state) }
    }

    /// Like `wait`, but outlasts the command even if waiting fails: for one that uses host memory.
    pub(crate) fn outlast(&self) -> Result<()> {
        let result = self.wait();
        // A driver that fails this many calls in a row has lost its device, and the command with it.
        let mut patience = 1000;
        while result.is_err() && patience > 0 {
            let _ = self.wait();
            match self.command_execution_status() {
                Ok(status) if status.as_raw() <= sys::CL_COMPLETE => break,
                Ok(_) => patience = 1000,
                Err(_) => patience -= 1,
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        result
    }

    /// Why the command has failed, if it has, without blocking.
    pub(crate) fn failure(&self) -> Result<Option<Error>> {
        let status = self.command_execution_status()?.as_raw();
        if status != sys::CL_COMPLETE {
            return Ok(outcome(status).err());
        }
        // Intel's runtime calls a failed command complete, and tells only those who wait.
        // SAFETY: the list is this one live event.
        match unsafe {
            self.cached_platform()
                .functions()
                .clWaitForEvents(1, &self.as_raw())
        } {
            Err(error)
                if error.code() == Some(ErrorCode::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) =>
            {
                Ok(Some(error))
            }
            waited => waited.map(|()| None),
        }
    }

    /// Whether the status is `COMPLETE`; a negative one is an error.
    #[inline]
    fn has_ended(&self) -> Result<bool> {
        let status = self.command_execution_status()?.as_raw();
        outcome(status).map(|()| status == sys::CL_COMPLETE)
    }

    /// On several drivers a command makes no progress before its queue is flushed.
    #[inline]
    pub(crate) fn flush(&self) -> Result<()> {
        self.flush_unless_on(None)
    }

    pub(crate) fn flush_unless_on(&self, waiter: Option<&Queue>) -> Result<()> {
        match self.queue() {
            Some(queue) if Some(queue) != waiter => queue.flush(),
            _ => Ok(()),
        }
    }

    /// The command's queue; `None` for a user event.
    pub(crate) fn queue(&self) -> Option<&Queue> {
        match &self.0.state().source {
            Source::Command(queue) => Some(queue),
            Source::User(_) => None,
        }
    }

    /// The event's context, without asking the driver.
    pub(crate) fn cached_context(&self) -> &Context {
        match &self.0.state().source {
            Source::Command(queue) => queue.cached_context(),
            Source::User(context) => context,
        }
    }

    #[inline]
    fn wake_all(&self) {
        let wakers = std::mem::take(&mut *lock(&self.0.state().wakers));
        wakers.into_iter().for_each(Waker::wake);
    }
}

/// A negative status as the error that it stands for.
pub(crate) fn outcome(status: i32) -> Result<()> {
    if status < 0 {
        Err(Error::driver("a queued command", status))
    } else {
        Ok(())
    }
}

/// Resolves, on any executor, when the command completes or fails.
impl Future for Event {
    type Output = Result<()>;

    #[inline]
    fn poll(self: Pin<&mut Self>, task: &mut task::Context<'_>) -> Poll<Result<()>> {
        if self.is_complete()? {
            return Poll::Ready(Ok(()));
        }
        let waker = task.waker().clone();
        let mut wakers = lock(&self.0.state().wakers);
        let watched = !wakers.is_empty();
        if !wakers.iter().any(|known| known.will_wake(&waker)) {
            wakers.push(waker);
        }
        drop(wakers);
        if !watched {
            let event = self.clone();
            self.on_complete(move |_| event.wake_all())
                .inspect_err(|_| self.wake_all())?;
        }
        Poll::Pending
    }
}
