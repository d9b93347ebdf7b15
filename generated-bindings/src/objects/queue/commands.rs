//! The one way by which commands reach a queue.

use super::options::Detached;
use super::{After, Options, Scope, Scoped, WithEvent};
use crate::objects::event::WaitList;
use crate::objects::memory::Memory;
use crate::objects::order::{Access, Call, Completion, EnqueueArgs, Submission};
use crate::{Event, EventList, Queue, Result};

/// The commands of a [`Queue`], with the options that apply to them.
///
/// A queue derefs to its commands without options, so `queue.write(..)` just works. The options
/// are [`Queue::after`], [`with_event`](Self::with_event) and [`within`](Self::within), with `after` before
/// or behind the others:
///
/// ```no_run
/// # fn main() -> clbind::Result<()> {
/// let queue = clbind::Queue::preferred()?;
/// let context = queue.context()?;
/// let mut buffer = context.buffer_zeroed::<f32>(1024)?;
/// let start = context.user_event()?;
/// let filled = queue.after(&[&start]).with_event().fill(&mut buffer, .., 1.0)?;
/// start.complete()?;
/// filled.wait()
/// # }
/// ```
///
/// In the signatures below, `O::Output` is `()`, or the [`Event`] after `with_event` or `within`.
///
/// Commands that conflict on some memory run in the order of the calls, on whichever queues.
/// Those that borrow host memory wait for their end, except within a [`scope`](crate::scope).
#[derive(Debug)]
#[repr(C)]
#[must_use = "options do nothing until a command is called on them"]
pub struct Commands<O = ()> {
    pub(crate) queue: Queue,
    options: O,
}

impl std::ops::Deref for Queue {
    type Target = Commands;

    #[inline]
    fn deref(&self) -> &Commands {
        // SAFETY: `Commands<()>` is `repr(C)`, and a `Queue` followed by nothing.
        unsafe { &*std::ptr::from_ref(self).cast() }
    }
}

impl Queue {
    /// Makes a command wait for `events`.
    #[inline]
    pub fn after<'a>(&self, events: &'a (impl EventList + ?Sized)) -> Commands<After<'a>> {
        self.with(After(events.events()))
    }
}

impl Commands<WithEvent<'_>> {
    /// Makes a command wait for `events` too.
    pub fn after<'a>(&'a self, events: &'a (impl EventList + ?Sized)) -> Commands<WithEvent<'a>> {
        self.with(WithEvent([self.wait_list(), &events.events()].concat()))
    }
}

impl<'scope, 'env> Commands<Scoped<'_, 'scope, 'env>> {
    /// Makes a command wait for `events` too.
    pub fn after<'a>(
        &'a self,
        events: &'a (impl EventList + ?Sized),
    ) -> Commands<Scoped<'a, 'scope, 'env>> {
        self.with(Scoped {
            after: [self.wait_list(), &events.events()].concat(),
            scope: self.options.scope,
        })
    }
}

impl<O: Options<Output = ()>> Commands<O> {
    /// Makes a command return its [`Event`].
    pub fn with_event(&self) -> Commands<WithEvent<'_>> {
        self.with(WithEvent(self.wait_list().to_vec()))
    }

    /// Makes a transfer return its [`Event`] at once, and keep its slice until `scope` ends.
    pub fn within<'scope, 'env>(
        &self,
        scope: &'scope Scope<'scope, 'env>,
    ) -> Commands<Scoped<'_, 'scope, 'env>> {
        self.with(Scoped {
            after: self.wait_list().to_vec(),
            scope,
        })
    }

    /// Transfers that return at once. The caller must keep their memory alive until the event ends.
    pub(crate) fn detached(&self) -> Commands<Detached<'_>> {
        self.with(Detached(self.wait_list().to_vec()))
    }
}

/// Whether a command reads or writes a slice that the caller has lent it.
#[derive(Clone, Copy)]
pub(crate) enum HostMemory<'a> {
    Unused,
    /// With the memory on the other side of the copy.
    Borrowed(&'a Memory),
}

impl<O: Options> Commands<O> {
    pub(crate) fn with<P>(&self, options: P) -> Commands<P> {
        Commands {
            queue: self.queue.clone(),
            options,
        }
    }

    #[inline]
    pub(crate) fn wait_list(&self) -> &[&Event] {
        self.options.after()
    }

    /// The same wait list and no event, for all but the last part of a command that takes several.
    pub(crate) fn without_event(&self) -> Commands<After<'_>> {
        self.with(After(self.wait_list().to_vec()))
    }

    /// Makes `call` behind the wait list, and behind the commands that conflict with `accesses`.
    ///
    /// By the time of the call, the memory is known to be of the queue's context.
    #[inline]
    pub(crate) fn submit(
        &self,
        accesses: &[Access<'_>],
        host: HostMemory<'_>,
        mut call: impl FnMut(EnqueueArgs) -> Result<()>,
    ) -> Result<O::Output> {
        let completion = Self::completion(host);
        let event = self
            .queue
            .submit(accesses, host, self.wait_list(), completion, &mut call)?;
        self.options.output(event)
    }

    /// Makes `call` if its command has no event and can take the direct path, and otherwise returns `None`.
    ///
    /// Unlike [`submit`](Self::submit) this is compiled into its caller, which halves the cost of a call.
    /// `access` gives the command's accesses for the indices below `count`, so they need not be stored.
    #[inline(always)]
    pub(crate) fn try_submit_directly<'a>(
        &self,
        count: usize,
        access: impl Fn(usize) -> Option<Access<'a>>,
        host: HostMemory<'_>,
        call: impl FnMut(EnqueueArgs) -> Result<()>,
    ) -> Option<Result<O::Output>> {
        let queue = &self.queue;
        if O::EVENT || !queue.allows_direct_path(self.wait_list()) {
            return None;
        }
        let completion = Self::completion(host);
        Some(
            match queue
                .timeline()
                .submit_direct(count, access, completion, call)?
            {
                Ok(None) => self.options.output(None),
                Ok(Some(submission)) => queue
                    .wait_for(submission)
                    .and_then(|()| self.options.output(None)),
                Err(error) => Err(error),
            },
        )
    }

    #[inline(always)]
    fn completion(host: HostMemory<'_>) -> Completion {
        match (
            O::EVENT,
            O::BLOCKS && matches!(host, HostMemory::Borrowed(_)),
        ) {
            (false, false) => Completion::Ignored,
            (true, false) => Completion::Event,
            (false, true) => Completion::Blocking,
            (true, true) => Completion::BlockingWithEvent,
        }
    }

    /// What a command returns that has been submitted in some other way.
    #[inline]
    pub(crate) fn output(&self, event: Event) -> Result<O::Output> {
        self.options.output(Some(event))
    }

    /// Stands in for a command with nothing to do, which drivers refuse.
    pub(crate) fn empty_command(&self) -> Result<O::Output> {
        if !O::EVENT && self.wait_list().is_empty() {
            return self.options.output(None);
        }
        self.submit(&[], HostMemory::Unused, EnqueueArgs::marker)
    }
}

impl Queue {
    fn submit(
        &self,
        accesses: &[Access<'_>],
        host: HostMemory<'_>,
        after: &[&Event],
        completion: Completion,
        call: Call<'_>,
    ) -> Result<Option<Event>> {
        let mut direct = None;
        if self.allows_direct_path(after) {
            direct = self.timeline().submit_direct(
                accesses.len(),
                |index| Some(accesses[index]),
                completion,
                &mut *call,
            );
        }
        let submitted = match direct {
            Some(Ok(None)) => return Ok(None),
            Some(Ok(Some(submission))) => Ok(Event::of_command(self, submission, None)),
            Some(Err(error)) => Err(error),
            None => self.submit_ordered(accesses, after, call),
        };
        let event = match (submitted, host) {
            (Err(error), HostMemory::Borrowed(memory)) => {
                return Err(memory.explain_host_access(error, accesses[0].writes()));
            }
            (submitted, _) => submitted?,
        };
        if let Completion::Blocking | Completion::BlockingWithEvent = completion {
            event.wait_until_ended()?;
        }
        Ok(Some(event))
    }

    #[inline(always)]
    fn allows_direct_path(&self, after: &[&Event]) -> bool {
        after.is_empty() && !self.is_on_device()
    }

    fn wait_for(&self, submission: Submission) -> Result<()> {
        Event::of_command(self, submission, None).wait_until_ended()
    }

    /// Makes `call` on the ordered path, without blocking.
    pub(crate) fn submit_ordered(
        &self,
        accesses: &[Access<'_>],
        after: &[&Event],
        call: Call<'_>,
    ) -> Result<Event> {
        let wait_list = WaitList::for_queue(self, after)?;
        // Some drivers allocate memory only when a command first uses it.
        let submission = match self
            .timeline()
            .submit_ordered(accesses, &wait_list.events, call)
        {
            Err(error) if self.cached_context().free_pooled_memory(&error) => self
                .timeline()
                .submit_ordered(accesses, &wait_list.events, call),
            submitted => submitted,
        };
        match submission {
            Ok(submission) => Ok(Event::of_command(self, submission, wait_list.outcome)),
            Err(error) => Err(self.cached_device().explain_command(error, accesses)),
        }
    }
}
