//! Zeroes new memory when a command first needs it, and never lets its old bytes be seen.

use super::history::{History, Use};
use super::ordered::Dependencies;
use super::range_map::overlap;
use super::sync::AtomicBool;
use super::timeline::Timeline;
use super::tracker::{Mode, Tracker};
use super::{Access, Call, ContextOrder};
use crate::objects::wait::RawEvent;
use crate::raw::error::refuse;
use crate::{Error, Result};
use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};

/// An upload in chunks needs no zeroing, so a command that overwrites at least this many bytes leaves
/// the rest of its object as it is. A smaller one zeroes the rest, which opens the direct path.
pub(super) const SMALLEST_CHUNK: usize = 64 << 10;
/// The rest is also zeroed once the object is in this many segments, which bounds the work of tracking.
pub(super) const MOST_SEGMENTS: usize = 64;

/// Whether bytes may be read.
#[derive(Clone, Default, PartialEq)]
pub(super) enum Content {
    /// They hold whatever the memory held before.
    Uninitialized,
    /// This command zeroes or overwrites them, and is not known to have completed.
    Initializing(Use),
    #[default]
    Initialized,
}

/// Takes one driver call of a zeroing, with the bytes of the object that it zeroes.
pub(crate) type ZeroingStep<'a> = &'a mut dyn FnMut(&Range<usize>, Call<'_>) -> Result<()>;

/// The way to zero one memory object, which depends on its kind.
pub(crate) trait Zeroing: Send + Sync {
    /// Passes to `step` the calls that together zero `bytes` of the object.
    fn zero(&self, bytes: Range<usize>, step: ZeroingStep<'_>) -> Result<()>;

    /// A queue that reaches the object, and whose commands never wait for a user event.
    fn service_queue(&self) -> Result<Arc<Timeline>>;
}

/// One attempt to enqueue a command, and the zeroing that it needs, on the command's own queue.
pub(super) struct Attempt<'a> {
    pub(super) timeline: &'a Arc<Timeline>,
    /// Set if [`check_not_held_up`](Self::check_not_held_up) has ended the attempt.
    pub(super) must_repeat: Cell<bool>,
}

impl Attempt<'_> {
    /// Refuses an initialisation if another thread's command has begun to wait for a user event
    /// since the queue was chosen. The timeline must be locked, so that no such command can get ahead later.
    pub(super) fn check_not_held_up(&self) -> Result<()> {
        if self.timeline.context.user_events.any_awaited() {
            self.must_repeat.set(true);
            return refuse!(InvalidInput, "a user event may hold the queue up");
        }
        Ok(())
    }
}

/// Where a zeroing runs.
#[derive(Clone, Copy)]
enum ZeroingQueue<'a> {
    /// The queue of the command that needs it.
    Own(&'a Attempt<'a>),
    /// The service queue, while no user event is awaited.
    Service,
    /// The service queue, while commands on the object may wait for a user event.
    ServiceBesideUserEvents,
}

impl Tracker {
    /// The tracker of a new allocation of `size` bytes, which must read as zeros.
    #[inline]
    pub(crate) fn zeroed(
        context: &Arc<ContextOrder>,
        size: usize,
        zeroing: Arc<dyn Zeroing>,
    ) -> Self {
        let mut tracker = Self::new(context, size);
        tracker.zeroing = Some(zeroing);
        tracker.is_initialized = AtomicBool::new(false);
        for run in tracker.lock_history().segments.select(&(0..size)) {
            run.value.content = Content::Uninitialized;
        }
        tracker
    }

    /// Blocks until all of the object is initialised, for a user who is about to bypass ordering.
    #[inline]
    pub(crate) fn initialize_now(&self) -> Result<()> {
        match &self.zeroing {
            Some(zeroing) if !self.is_initialized.load(Acquire) => self.zero_and_wait(&**zeroing),
            _ => Ok(()),
        }
    }

    #[inline]
    fn zero_and_wait(&self, zeroing: &dyn Zeroing) -> Result<()> {
        loop {
            let mut pending = Vec::new();
            let mut history = self.lock_history();
            for bytes in &history.uninitialized(self.bytes()) {
                // The zeroing must find the direct commands on the object too.
                history.revoke_grants(self.bytes(), None);
                let queue = match self.allocation.context.user_events.any_awaited() {
                    true => ZeroingQueue::ServiceBesideUserEvents,
                    false => ZeroingQueue::Service,
                };
                history.zero(self, zeroing, bytes, queue)?;
            }
            history.check_initializations(&self.read(), &mut pending)?;
            history.prune(self.bytes());
            drop(history);
            if pending.is_empty() {
                self.is_initialized.store(true, Release);
                return Ok(());
            }
            for event in &pending {
                // The next round reports a failure.
                let _ = event.wait_until_ended();
            }
        }
    }
}

impl History {
    /// Makes sure that the command will see no old bytes, and tells whether it initialises some itself.
    pub(super) fn initialize_for(
        &mut self,
        access: &Access<'_>,
        attempt: &Attempt<'_>,
        dependencies: &mut Dependencies,
    ) -> Result<bool> {
        let tracker = access.tracker;
        let Some(zeroing) = &tracker.zeroing else {
            return Ok(false);
        };
        // This also turns bytes that are to be overwritten after a failure back into uninitialised ones.
        let mut pending = Vec::new();
        self.check_initializations(access, &mut pending)?;
        // Other queues and raw handles wait for an initialisation, so no user event may hold one up.
        let may_be_held_up = attempt.timeline.context.user_events.any_awaited();
        let queue = match may_be_held_up {
            true => ZeroingQueue::ServiceBesideUserEvents,
            false => ZeroingQueue::Own(attempt),
        };

        let touched = access.touched_bytes();
        let uninitialized = self.uninitialized(tracker.bytes());
        let mut zeroes = may_be_held_up;
        if access.mode == Mode::Overwrite {
            zeroes |= touched.len() < SMALLEST_CHUNK
                || self.segments.select(tracker.bytes()).len() >= MOST_SEGMENTS;
        } else {
            zeroes |= uninitialized.iter().any(|bytes| overlap(bytes, &touched));
        }
        let mut has_zeroed = false;
        for bytes in &uninitialized {
            let is_overwritten = access.mode == Mode::Overwrite
                && touched.start <= bytes.start
                && bytes.end <= touched.end;
            if zeroes && (may_be_held_up || !is_overwritten) {
                self.zero(tracker, &**zeroing, bytes, queue)?;
                has_zeroed = true;
            }
        }
        if has_zeroed {
            pending.clear();
            self.check_initializations(access, &mut pending)?;
        }
        dependencies.initializations.append(&mut pending);
        Ok(access.mode == Mode::Overwrite && !self.uninitialized(&touched).is_empty())
    }

    /// Notes that `command`, which the driver has accepted, initialises the bytes that it overwrites.
    pub(super) fn note_overwritten(&mut self, access: &Access<'_>, command: &Use) {
        if access.mode == Mode::Overwrite && access.tracker.zeroing.is_some() {
            self.note_initializing(&access.touched_bytes(), command);
        }
    }

    /// The last command of `timeline` that must complete before `bytes` are initialised, or zero if
    /// they are already. `None` if that takes more than commands of this queue.
    pub(super) fn initialized_by(
        &mut self,
        bytes: &Range<usize>,
        timeline: &Arc<Timeline>,
    ) -> Option<u64> {
        let mut last = 0;
        for run in self.segments.select(bytes) {
            match &run.value.content {
                Content::Initialized => {}
                Content::Initializing(command) if command.is_on(timeline) => {
                    last = command.index.max(last)
                }
                _ => return None,
            }
        }
        Some(last)
    }

    /// Polls the commands that initialise the object. If the access reads the bytes of one, that
    /// command's event goes into `pending`, or its failure is the error.
    fn check_initializations(
        &mut self,
        access: &Access<'_>,
        pending: &mut Vec<RawEvent>,
    ) -> Result<()> {
        let touched = access.touched_bytes();
        if access.mode == Mode::Overwrite {
            // An overwrite makes up for a failure only within its own bytes, so the runs are split
            // there. A read must not split them, since a split copies the list of pending reads.
            self.segments.select(&touched);
        }
        for run in self.segments.select(access.tracker.bytes()) {
            let Content::Initializing(command) = run.value.content.clone() else {
                continue;
            };
            let is_touched = overlap(&run.bytes, &touched);
            let is_read = is_touched && access.mode != Mode::Overwrite;
            let mut locked = command.timeline.lock();
            match (
                locked.pending_initialization(command.index)?,
                locked.failed_initialization(command.index),
            ) {
                (Some(event), _) if is_read => {
                    locked.flush()?;
                    pending.push(event);
                }
                (None, None) => run.value.content = Content::Initialized,
                (None, Some(error)) if is_read => return Err(never_initialized(error)),
                (None, Some(_)) if is_touched => run.value.content = Content::Uninitialized,
                _ => {}
            }
        }
        Ok(())
    }

    /// The longest runs of uninitialised bytes within `bytes`.
    fn uninitialized(&mut self, bytes: &Range<usize>) -> Vec<Range<usize>> {
        let mut found = Vec::<Range<usize>>::new();
        for run in self.segments.select(bytes) {
            if run.value.content == Content::Uninitialized {
                match found.last_mut() {
                    Some(last) if last.end == run.bytes.start => last.end = run.bytes.end,
                    _ => found.push(run.bytes.clone()),
                }
            }
        }
        found
    }

    /// Enqueues the zeroing of `bytes` of the allocation.
    fn zero(
        &mut self,
        tracker: &Tracker,
        zeroing: &dyn Zeroing,
        bytes: &Range<usize>,
        queue: ZeroingQueue<'_>,
    ) -> Result<()> {
        let timeline = match queue {
            ZeroingQueue::Own(attempt) => attempt.timeline.clone(),
            _ => zeroing.service_queue()?,
        };
        let start = tracker.bytes().start;
        zeroing.zero(
            bytes.start - start..bytes.end - start,
            &mut |zeroed, call| {
                let zeroed = tracker.in_allocation(zeroed);
                // Like any write, a zeroing conflicts on its whole object. The service queue must not wait
                // for a user event, though, so beside one it conflicts only on the bytes that nothing has used.
                let written = match queue {
                    ZeroingQueue::ServiceBesideUserEvents => &zeroed,
                    _ => tracker.bytes(),
                };
                let mut dependencies = Dependencies::default();
                self.find_conflicts(written, true, &mut dependencies.conflicts);
                let call = &mut |args| {
                    if let ZeroingQueue::Own(attempt) = queue {
                        attempt.check_not_held_up()?;
                    }
                    call(args)
                };
                let command = Use {
                    index: timeline.enqueue_after(dependencies, &[], true, call)?.index,
                    timeline: timeline.clone(),
                };
                self.note_initializing(&zeroed, &command);
                self.record(written, true, &command);
                Ok(())
            },
        )
    }

    fn note_initializing(&mut self, bytes: &Range<usize>, command: &Use) {
        for run in self.segments.select(bytes) {
            if run.value.content == Content::Uninitialized {
                run.value.content = Content::Initializing(command.clone());
            }
        }
    }
}

#[cold]
fn never_initialized(cause: &Error) -> Error {
    let mut error = cause.clone();
    error.0.message = format!(
        "this memory cannot be read until it is overwritten, since its first write failed: {cause}"
    );
    error
}
