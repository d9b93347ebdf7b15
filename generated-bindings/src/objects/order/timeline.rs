//! A queue's commands, numbered in the order in which the driver accepted them.

use super::spin_mutex::{SpinGuard, SpinMutex};
use super::sync::AtomicU64;
use super::{Call, ContextOrder, EnqueueArgs};
use crate::objects::support::convert::{count, pointer_or_null};
use crate::objects::support::handle::Reference;
use crate::objects::wait::{RawEvent, Status};
use crate::raw::error::refuse;
use crate::{Error, Result, sys};
use std::collections::VecDeque;
use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};

/// A timeline first looks for finished commands when it holds this many events.
const FIRST_SWEEP: usize = 16;

/// A queue, as far as ordering is concerned. It does not keep the driver's queue alive.
pub(crate) struct Timeline {
    pub(crate) context: Arc<ContextOrder>,
    queue: sys::cl_command_queue,
    pub(super) device: sys::cl_device_id,
    pub(crate) in_order: bool,
    /// Every command up to this index has ended, and its writes are visible. It changes under the lock.
    finished: AtomicU64,
    state: SpinMutex<State>,
    #[cfg(feature = "timeline")]
    track: Option<crate::objects::profiler::Track>,
}

// SAFETY: the two handles are only given to the driver, whose commands on queues are thread-safe.
unsafe impl Send for Timeline {}
// SAFETY: as for `Send`.
unsafe impl Sync for Timeline {}

struct State {
    /// The index of the latest command. The first command has index 1.
    last: u64,
    /// The index of the latest command whose call did not block.
    last_non_blocking: u64,
    /// The commands that have an event, oldest first. The first and the last are not known to have ended.
    pending: VecDeque<Pending>,
    sweep_at: usize,
    /// The commands that were to initialise memory, and failed.
    failures: Vec<(u64, Error)>,
    /// Whether the driver's queue may have been released.
    is_closed: bool,
}

struct Pending {
    index: u64,
    /// `None` once the command has ended. Leaving a gap keeps a removal from the middle cheap.
    event: Option<RawEvent>,
    initializes_memory: bool,
}

/// A command that the driver has accepted with an event.
pub(crate) struct Submission {
    pub(crate) index: u64,
    pub(crate) event: RawEvent,
}

/// A timeline whose lock is held, so that no other thread can enqueue on its queue.
pub(super) struct LockedTimeline<'a> {
    timeline: &'a Timeline,
    state: SpinGuard<'a, State>,
}

impl Timeline {
    /// # Safety
    /// `queue` must be a queue of `context` on `device`, and stay alive until [`close`](Self::close).
    pub(crate) unsafe fn new(
        context: Arc<ContextOrder>,
        queue: sys::cl_command_queue,
        device: sys::cl_device_id,
        in_order: bool,
    ) -> Arc<Self> {
        Arc::new(Self {
            // SAFETY: the queue's device is live.
            #[cfg(feature = "timeline")]
            track: unsafe {
                crate::objects::profiler::Track::new(context.cl, device, &context.quirks)
            },
            context,
            queue,
            device,
            in_order,
            finished: AtomicU64::new(0),
            state: SpinMutex::new(State {
                last: 0,
                last_non_blocking: 0,
                pending: VecDeque::new(),
                sweep_at: FIRST_SWEEP,
                failures: Vec::new(),
                is_closed: false,
            }),
        })
    }

    #[inline]
    pub(super) fn lock(&self) -> LockedTimeline<'_> {
        LockedTimeline {
            timeline: self,
            state: self.state.lock(),
        }
    }

    #[inline]
    pub(super) fn finished(&self) -> u64 {
        self.finished.load(Acquire)
    }

    /// Whether a thread must poll this queue's events, since the driver's own wait may deadlock.
    #[inline]
    pub(crate) fn must_poll(&self) -> bool {
        !self.in_order && self.context.quirks.out_of_order_wait_deadlocks
    }

    /// Notes that a wait has seen command `index` complete.
    pub(crate) fn note_complete(&self, index: u64) {
        // The note only saves work later, so it is not worth waiting for another thread's call.
        if let Some(state) = self.state.try_lock() {
            let mut locked = LockedTimeline {
                timeline: self,
                state,
            };
            // An event that the timeline has forgotten says nothing about earlier commands.
            if locked.position_of(index).is_some() {
                locked.retire(index);
            }
        }
    }

    /// Sends the queue's commands to the device.
    ///
    /// # Safety
    /// The timeline must not be closed before this returns.
    pub(crate) unsafe fn flush(&self) -> Result<()> {
        let ContextOrder {
            cl,
            quirks,
            user_events,
        } = &*self.context;
        // SAFETY: the queue is alive, and the retain makes the reference that the late flush releases.
        unsafe {
            if !(quirks.flush_runs_commands && user_events.any_awaited()) {
                return cl.clFlush(self.queue);
            }
            cl.clRetainCommandQueue(self.queue)?;
            user_events.defer_drop(Reference::new(cl.get(), self.queue.cast(), |cl, queue| {
                cl.clFlush(queue.cast())
                    .and(cl.clReleaseCommandQueue(queue.cast()))
            }));
        }
        Ok(())
    }

    /// Blocks until every command so far has ended.
    ///
    /// # Safety
    /// The timeline must not be closed before this returns.
    #[inline]
    pub(crate) unsafe fn finish(&self) -> Result<()> {
        let mut locked = self.lock();
        let marker = self.must_poll().then(|| locked.mark()).transpose()?;
        let last = locked.last();
        drop(locked);
        // SAFETY: the queue is alive.
        unsafe {
            match marker {
                Some(marker) => self.flush().and_then(|()| marker.event.wait())?,
                None => self.context.cl.clFinish(self.queue)?,
            }
        }
        self.lock().retire_through(last);
        Ok(())
    }

    /// Ends the use of the driver's queue. If commands may still run, the result ends after them all.
    pub(super) fn close(&self) -> Option<Submission> {
        let mut locked = self.lock();
        let end = locked.end().unwrap_or_else(|_| {
            // Without an event there would be nothing to wait for later, so the wait is now.
            // SAFETY: the queue is alive until this function returns.
            let _ = unsafe { self.context.cl.clFinish(self.queue) };
            locked.retire_through(locked.last());
            None
        });
        locked.state.is_closed = true;
        end
    }
}

impl LockedTimeline<'_> {
    #[inline]
    pub(super) fn last(&self) -> u64 {
        self.state.last
    }

    /// Every command up to this index that was to initialise memory has done so.
    #[inline]
    pub(super) fn initialized_through(&self) -> u64 {
        if self.state.failures.is_empty() {
            self.timeline.finished()
        } else {
            0
        }
    }

    /// Whether a blocking call would have only its own command to wait for.
    #[inline]
    pub(super) fn is_idle(&self) -> bool {
        self.state.last_non_blocking <= self.timeline.finished()
            && !self.timeline.context.user_events.any_awaited()
    }

    #[inline]
    fn args(&self) -> Result<EnqueueArgs> {
        if self.state.is_closed {
            return refuse!(InvalidInput, "the queue has been dropped");
        }
        Ok(EnqueueArgs {
            cl: self.timeline.context.cl,
            queue: self.timeline.queue,
            blocking: sys::CL_FALSE,
            wait_count: 0,
            wait_list: null(),
            event: null_mut(),
            #[cfg(feature = "timeline")]
            track: self.timeline.track,
        })
    }

    /// Makes `call` without a wait list or an event.
    #[inline(always)]
    pub(super) fn enqueue(
        &mut self,
        blocking: bool,
        call: impl FnOnce(EnqueueArgs) -> Result<()>,
    ) -> Result<()> {
        call(EnqueueArgs {
            blocking: blocking.into(),
            ..self.args()?
        })?;
        let state = &mut *self.state;
        state.last += 1;
        if !blocking {
            state.last_non_blocking = state.last;
        }
        Ok(())
    }

    /// Makes `call` with a wait list and an event. Nothing fails once the driver has accepted it.
    pub(super) fn enqueue_with_event(
        &mut self,
        wait_list: &[sys::cl_event],
        initializes_memory: bool,
        call: Call<'_>,
    ) -> Result<Submission> {
        if self.state.pending.len() >= self.state.sweep_at {
            self.sweep()?;
        }
        let wait_count = count(wait_list.len())?;
        let mut raw = null_mut();
        self.enqueue(false, |args| {
            call(EnqueueArgs {
                wait_count,
                wait_list: pointer_or_null(wait_list),
                event: &raw mut raw,
                ..args
            })
        })?;
        // SAFETY: the driver has accepted the command, and so has given one reference to its event.
        let event = unsafe {
            RawEvent::own(
                self.timeline.context.cl.get(),
                raw,
                self.timeline.must_poll(),
            )
        };
        let index = self.last();
        self.state.pending.push_back(Pending {
            index,
            event: Some(event.clone()),
            initializes_memory,
        });
        Ok(Submission { index, event })
    }

    /// Treats the latest command as one without an event, so that its end says nothing about earlier ones.
    ///
    /// A command that initialises memory keeps its event, since readers must learn if it fails.
    pub(super) fn forget_last_event(&mut self) {
        let pending = &self.state.pending;
        if self.timeline.in_order && pending.back().is_some_and(|last| !last.initializes_memory) {
            self.remove(pending.len() - 1);
        }
    }

    fn mark(&mut self) -> Result<Submission> {
        self.enqueue_with_event(&[], false, &mut EnqueueArgs::marker)
    }

    /// A flushed event that ends after every command so far, or `None` if they have all ended.
    fn end(&mut self) -> Result<Option<Submission>> {
        if !self.timeline.in_order && self.last() > self.timeline.finished() {
            self.mark()?;
        }
        let Some(event) = self.event_for(self.last())? else {
            self.retire_through(self.last());
            return Ok(None);
        };
        self.flush()?;
        let index = self.last();
        Ok(Some(Submission { index, event }))
    }

    /// Enqueues a marker, unless every unfinished command already has an event behind it.
    pub(super) fn mark_if_needed(&mut self) -> Result<()> {
        let marked = self
            .state
            .pending
            .back()
            .map_or(self.timeline.finished(), |last| last.index);
        if self.timeline.in_order && marked < self.last() {
            self.mark()?;
        }
        Ok(())
    }

    pub(super) fn flush(&self) -> Result<()> {
        if self.state.is_closed {
            return Ok(());
        }
        // SAFETY: the timeline is open, and closing it needs this lock.
        unsafe { self.timeline.flush() }
    }

    /// The position of the first command from `index` on that has not ended.
    fn position_from(&self, index: u64) -> Option<usize> {
        let pending = &self.state.pending;
        let mut position = pending.partition_point(|pending| pending.index < index);
        // An out-of-order queue orders nothing, so there no later command can stand in for this one.
        while self.timeline.in_order && pending.get(position)?.event.is_none() {
            position += 1;
        }
        let found = pending.get(position)?;
        (found.event.is_some() && (self.timeline.in_order || found.index == index))
            .then_some(position)
    }

    fn position_of(&self, index: u64) -> Option<usize> {
        let position = self.position_from(index)?;
        (self.state.pending[position].index == index).then_some(position)
    }

    /// Whether command `index` is known to have ended, without asking the driver.
    pub(super) fn has_ended(&self, index: u64) -> bool {
        // On an out-of-order queue, every command that uses memory has an event.
        index <= self.timeline.finished()
            || (!self.timeline.in_order && self.position_of(index).is_none())
    }

    /// An event that ends no sooner than command `index`, or `None` if that command has ended.
    ///
    /// The event has not failed so far, so it is fit for a wait list.
    pub(super) fn event_for(&mut self, index: u64) -> Result<Option<RawEvent>> {
        let mut has_marked = false;
        while !self.has_ended(index) {
            if let Some(position) = self.position_from(index) {
                if let Some(event) = self.poll(position)? {
                    return Ok(Some(event));
                }
            } else if has_marked || self.state.is_closed {
                // A marker that has failed has still waited for the commands before it.
                self.retire_through(self.last());
            } else {
                self.mark()?;
                has_marked = true;
            }
        }
        Ok(None)
    }

    /// The event of command `index`, which initialises memory, or `None` if the command has ended.
    pub(super) fn pending_initialization(&mut self, index: u64) -> Result<Option<RawEvent>> {
        self.position_of(index)
            .map_or(Ok(None), |position| self.poll(position))
    }

    /// Why command `index`, which was to initialise memory, has failed, if it is known to have.
    pub(super) fn failed_initialization(&self, index: u64) -> Option<&Error> {
        let failure = self
            .state
            .failures
            .iter()
            .find(|(failed, _)| *failed == index);
        failure.map(|(_, error)| error)
    }

    /// Gives the event at `position` if its command is still pending, and otherwise retires it.
    fn poll(&mut self, position: usize) -> Result<Option<RawEvent>> {
        let pending = &mut self.state.pending[position];
        let index = pending.index;
        let Some(event) = &pending.event else {
            return Ok(None);
        };
        match event.poll()? {
            Status::Pending => return Ok(Some(event.clone())),
            Status::Complete => {
                pending.initializes_memory = false;
                self.retire(index);
            }
            // A command can fail before earlier ones have ended, so it says nothing about them.
            Status::Failed(_) => self.remove(position),
        }
        Ok(None)
    }

    /// Releases the events of commands that have ended, and closes the gaps.
    fn sweep(&mut self) -> Result<()> {
        let mut position = self.state.pending.len();
        while position > 0 {
            self.poll(position - 1)?;
            position = self.state.pending.len().min(position - 1);
        }
        for _ in 0..self.state.pending.len() {
            if let Some(pending @ Pending { event: Some(_), .. }) = self.state.pending.pop_front() {
                self.state.pending.push_back(pending);
            }
        }
        // Doubling keeps the total cost of sweeping linear.
        self.state.sweep_at = FIRST_SWEEP + 2 * self.state.pending.len();
        Ok(())
    }

    /// Notes that command `index` has completed.
    #[inline]
    pub(super) fn retire(&mut self, index: u64) {
        if self.timeline.in_order {
            self.retire_through(index);
        } else if let Some(position) = self.position_of(index) {
            self.remove(position);
        }
    }

    /// Notes that every command up to `index` has ended.
    pub(super) fn retire_through(&mut self, index: u64) {
        while self
            .state
            .pending
            .front()
            .is_some_and(|first| first.index <= index)
        {
            self.remove(0);
        }
        self.timeline
            .finished
            .store(index.max(self.timeline.finished()), Release);
    }

    /// Releases the event of a command that has ended, and keeps its failure if memory depends on it.
    fn remove(&mut self, position: usize) {
        let State {
            pending, failures, ..
        } = &mut *self.state;
        let ended = &mut pending[position];
        if let Some(event) = ended.event.take()
            && ended.initializes_memory
            // One query that the driver refuses is no reason to give the memory's content up.
            && let Ok(Status::Failed(error)) | Err(error) = event.poll().or_else(|_| event.poll())
        {
            failures.push((ended.index, error));
        }
        while let Some(Pending { event: None, .. }) = pending.front() {
            pending.pop_front();
        }
        while let Some(Pending { event: None, .. }) = pending.back() {
            pending.pop_back();
        }
    }
}
