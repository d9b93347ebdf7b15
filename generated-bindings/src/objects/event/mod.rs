//! Events: waiting, profiling, callbacks and futures.

mod list;
mod outcome;
mod profiling;
mod user;
mod wait_list;

pub use list::{AsEvent, EventList};
pub(crate) use outcome::Outcome;
pub use user::UserEvent;
pub(crate) use wait_list::WaitList;

use crate::objects::order::Submission;
use crate::objects::support::handle::{Handle, KeepAlive, Kind, Reference, State};
use crate::objects::support::info::raw_query;
use crate::objects::support::sync::lock;
use crate::objects::wait::{RawEvent, Status, callback};
use crate::raw::error::refuse;
use crate::{Context, ErrorCode, Event, ExecutionStatus, Platform, Queue, Result, sys};
use std::ffi::c_void;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{self, Poll, Waker};
use std::time::Duration;
use user::Stage;

pub(crate) struct EventState {
    raw: RawEvent,
    /// `None` if no user event can make it fail.
    outcome: Option<Arc<Outcome>>,
    /// Not empty exactly while a callback is set to wake them.
    wakers: Mutex<Vec<Waker>>,
    /// Declared last, so that the event is released before its queue and its context.
    source: Source,
}

#[derive(Clone)]
enum Source {
    /// A command, with its index on the queue's timeline. That is zero if clbind did not enqueue it.
    Command { queue: Queue, index: u64 },
    /// A user event, or a fence of another API. One that clbind did not create counts as set.
    User {
        stage: Arc<Mutex<Stage>>,
        context: Context,
    },
}

impl EventState {
    fn new(raw: RawEvent, source: Source, outcome: Option<Arc<Outcome>>) -> Self {
        Self {
            raw,
            outcome,
            wakers: Mutex::new(Vec::new()),
            source,
        }
    }
}

impl State for EventState {
    #[inline]
    unsafe fn adopt(platform: Platform, raw: *mut c_void) -> Result<Self> {
        if let Some(user_event) = Handle::<Self>::find(platform, raw) {
            let state = user_event.state();
            return Ok(Self::new(
                state.raw.clone(),
                state.source.clone(),
                state.outcome.clone(),
            ));
        }
        // SAFETY: the event is live, and each decoder is its query's. The handle that gets this state
        // has a reference, and whatever clones the `RawEvent` also keeps that handle.
        unsafe {
            let queue: Option<Queue> =
                raw_query!(platform.clGetEventInfo(raw, CL_EVENT_COMMAND_QUEUE))
                    .optional_handle()?;
            let must_poll = queue
                .as_ref()
                .is_some_and(|queue| queue.timeline().must_poll());
            let source = match queue {
                Some(queue) => Source::Command { queue, index: 0 },
                None => Source::User {
                    stage: Arc::new(Mutex::new(Stage::Set)),
                    context: raw_query!(platform.clGetEventInfo(raw, CL_EVENT_CONTEXT)).handle()?,
                },
            };
            Ok(Self::new(
                RawEvent::borrow(platform.functions(), raw.cast(), must_poll),
                source,
                None,
            ))
        }
    }
}

/// Where a command's time went; see [`Event::profile`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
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
        // Where a flush runs the commands, it would run later ones too. The wait itself suffices there.
        if !self.cached_context().quirks().flush_runs_commands {
            self.flush()?;
        }
        self.raw_event().wait()?;
        self.note_complete()
    }

    /// Blocks until all `events`, of one context, have ended, and gives the first failure.
    #[doc(alias = "clWaitForEvents")]
    #[inline]
    pub fn wait_all(events: &(impl EventList + ?Sized)) -> Result<()> {
        let events = events.events();
        for event in &events {
            events[0]
                .cached_context()
                .check_same(event.cached_context(), "an event of the wait list")?;
            event.flush()?;
        }
        events
            .iter()
            .map(|event| event.wait())
            .fold(Ok(()), Result::and)
    }

    /// Whether the command has completed, without blocking. A command that failed is an error.
    pub fn is_complete(&self) -> Result<bool> {
        self.flush()?;
        match self.raw_event().poll()? {
            Status::Pending => Ok(false),
            Status::Complete => self.note_complete().map(|()| true),
            Status::Failed(error) => Err(error),
        }
    }

    /// How far the command has got. Once it has failed, this is its negative error code.
    ///
    /// Seeing `COMPLETE` does not make the command's writes visible; [`is_complete`](Self::is_complete) does.
    #[doc(alias = "CL_EVENT_COMMAND_EXECUTION_STATUS")]
    #[inline]
    pub fn command_execution_status(&self) -> Result<ExecutionStatus> {
        let mut status = self.raw_event().execution_status()?;
        if status == sys::CL_COMPLETE
            && let Err(error) = self.check_outcome()
        {
            status = error.code().map_or(status, ErrorCode::as_raw);
        }
        Ok(ExecutionStatus::from_raw(status))
    }

    /// The times of a command on a queue with profiling. Blocks until it has ended.
    #[doc(alias = "clGetEventProfilingInfo")]
    #[inline]
    pub fn profile(&self) -> Result<Profile> {
        self.wait()?;
        let between = |from: u64, to: u64| Duration::from_nanos(to.saturating_sub(from));
        let submit = self.profiling_command_submit()?;
        let start = self.profiling_command_start()?;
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
        if !(sys::CL_COMPLETE..=sys::CL_SUBMITTED).contains(&status.as_raw()) {
            return refuse!(
                InvalidInput,
                "a callback waits for SUBMITTED, RUNNING or COMPLETE, not {status}"
            );
        }
        self.flush()?;
        let event = self.clone();
        let closure =
            move |result: Result<()>| callback(result.and_then(|()| event.check_outcome()));
        callback::watch(self.raw_event(), status.as_raw(), Box::new(closure))
    }

    fn new(state: EventState) -> Self {
        let platform = state.source.context().cached_platform();
        let reference = Reference::held_by(platform.functions(), state.raw.as_raw().cast(), None);
        // SAFETY: the state's `RawEvent` keeps the event alive.
        unsafe { Self::from_reference(platform, reference, state) }
    }

    pub(crate) fn of_command(
        queue: &Queue,
        submission: Submission,
        outcome: Option<Arc<Outcome>>,
    ) -> Self {
        let source = Source::Command {
            queue: queue.clone(),
            index: submission.index,
        };
        Self::new(EventState::new(submission.event, source, outcome))
    }

    /// Like `wait`, but does not return before the command has ended even if waiting fails.
    pub(crate) fn wait_until_ended(&self) -> Result<()> {
        self.raw_event().retry_until_ended(&|| self.wait())
    }

    /// Drops `value` once the command, whose queue must have been flushed, has ended.
    #[inline]
    pub(crate) fn drop_after(&self, value: KeepAlive) {
        callback::drop_after(self.raw_event(), Arc::new((value, self.clone())));
    }

    /// Tells the timeline that the driver has completed the command, and gives the command's outcome.
    fn note_complete(&self) -> Result<()> {
        if let Source::Command { queue, index } = &self.0.state().source {
            queue.timeline().note_complete(*index);
        }
        self.check_outcome()
    }

    fn check_outcome(&self) -> Result<()> {
        match &self.0.state().outcome {
            Some(outcome) => outcome.check(),
            None => Ok(()),
        }
    }

    /// On several drivers a command makes no progress before its queue is flushed.
    pub(crate) fn flush(&self) -> Result<()> {
        self.cached_queue().map_or(Ok(()), Queue::flush)
    }

    #[inline]
    pub(crate) fn raw_event(&self) -> &RawEvent {
        &self.0.state().raw
    }

    /// The command's queue, without asking the driver. A user event has none.
    fn cached_queue(&self) -> Option<&Queue> {
        match &self.0.state().source {
            Source::Command { queue, .. } => Some(queue),
            Source::User { .. } => None,
        }
    }

    /// The event's context, without asking the driver.
    fn cached_context(&self) -> &Context {
        self.0.state().source.context()
    }

    #[inline]
    fn wake_all(&self) {
        let wakers = std::mem::take(&mut *lock(&self.0.state().wakers));
        wakers.into_iter().for_each(Waker::wake);
    }
}

impl Source {
    fn context(&self) -> &Context {
        match self {
            Self::Command { queue, .. } => queue.cached_context(),
            Self::User { context, .. } => context,
        }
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
        let is_watched = !wakers.is_empty();
        if !wakers.iter().any(|known| known.will_wake(&waker)) {
            wakers.push(waker);
        }
        drop(wakers);
        if !is_watched {
            let event = self.clone();
            self.on_complete(move |_| event.wake_all())
                .inspect_err(|_| self.wake_all())?;
        }
        Poll::Pending
    }
}
