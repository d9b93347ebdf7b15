//! The one way by which commands reach a queue.

#[cfg(feature = "cl_khr_command_buffer")]
mod buffer;
mod marker;
mod options;
mod order;
mod pass;
#[cfg(feature = "cl_khr_command_buffer")]
mod recording;
mod scope;
mod stretch;

pub(crate) use marker::marker;
pub use options::{After, Borrows, Options, WithEvent};
pub(crate) use options::{Detached, required};
#[cfg(any(feature = "cl_khr_d3d11_sharing", feature = "cl_khr_gl_sharing"))]
pub(crate) use order::custody::Holder;
pub(crate) use order::{MapChange, Request, Touch, Tracker, wait_list, with_event};
pub(crate) use pass::{Backoff, Pass, Passes};
#[cfg(feature = "cl_khr_command_buffer")]
pub(crate) use recording::record;
pub use scope::{Scope, Scoped, scope};
pub(crate) use stretch::OpenStretch;
#[cfg(feature = "cl_khr_command_buffer")]
pub use {buffer::CommandBuffer, recording::Recording};

use crate::objects::gate;
use crate::{Event, Queue, Result, sys};
use std::ptr::{null, null_mut};

/// The commands of a [`Queue`], with the options that apply to them.
///
/// A queue derefs to its commands without options, so `queue.write(..)` just works. The options
/// are [`Queue::after`], [`with_event`](Self::with_event) and [`within`](Self::within):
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
/// Commands that touch the same allocation run in the order of the calls, on whichever queues.
/// Those that borrow host memory wait for their end, except within a [`scope`].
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
    pub fn after<'a>(&self, events: &'a [&'a Event]) -> Commands<After<'a>> {
        self.with(After(events))
    }
}

impl<O: Options<Output = ()>> Commands<O> {
    /// Makes a command return its [`Event`].
    pub fn with_event(&self) -> Commands<WithEvent<'_>> {
        self.with(WithEvent(self.options.after()))
    }

    /// Makes a transfer return its [`Event`] at once, and keep its slice until `scope` ends.
    pub fn within<'scope, 'env>(
        &self,
        scope: &'scope Scope<'scope, 'env>,
    ) -> Commands<Scoped<'_, 'scope, 'env>> {
        self.with(Scoped {
            after: self.options.after(),
            scope,
        })
    }

    /// Transfers that return at once. The caller must keep their memory alive until the event ends.
    pub(crate) fn detached(&self) -> Commands<Detached<'_>> {
        self.with(Detached(self.options.after()))
    }
}

/// The parameters that every `clEnqueue*` command shares.
#[derive(Clone, Copy)]
pub(crate) struct Slots {
    pub(crate) cl: &'static sys::Functions,
    pub(crate) queue: sys::cl_command_queue,
    pub(crate) blocking: sys::cl_bool,
    pub(crate) count: u32,
    pub(crate) list: *const sys::cl_event,
    pub(crate) event: *mut sys::cl_event,
}

impl Slots {
    /// No wait list and no event.
    #[inline]
    pub(crate) fn bare(queue: &Queue, blocking: bool) -> Self {
        Self {
            cl: queue.cl(),
            queue: queue.as_raw(),
            blocking: blocking.into(),
            count: 0,
            list: null(),
            event: null_mut(),
        }
    }
}

/// Calls a `clEnqueue*` command with its own parameters between the shared ones.
macro_rules! enqueue {
    ($slots:ident.$command:ident($($parameter:expr),* $(,)?)) => {
        $slots.cl.$command($slots.queue, $($parameter,)* $slots.count, $slots.list, $slots.event)
    };
}
pub(crate) use enqueue;

/// Whether a command reads or writes memory of the host's.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Host {
    Untouched,
    Borrowed,
}

impl<O: Options> Commands<O> {
    pub(crate) fn with<P>(&self, options: P) -> Commands<P> {
        Commands {
            queue: self.queue.clone(),
            options,
        }
    }

    pub(crate) fn wait_list(&self) -> &[&Event] {
        self.options.after()
    }

    /// For all but the last part of a command that takes several: the same wait list, and no event.
    pub(crate) fn part(&self) -> Commands<After<'_>> {
        self.with(After(self.options.after()))
    }

    /// Enqueues `call`, ordered after whatever else uses the memory in `touches`.
    #[inline]
    pub(crate) fn submit(
        &self,
        touches: &[Touch<'_>],
        host: Host,
        mut call: impl FnMut(Slots) -> Result<()>,
    ) -> Result<O::Output> {
        let blocking = host == Host::Borrowed && O::BLOCKS;
        if let Some(_pass) = self.pass()
            && touches.iter().all(|touch| touch.is_granted_to(&self.queue))
            && !(blocking && gate::is_closed())
        {
            call(Slots::bare(&self.queue, blocking))?;
            return self.options.output(None);
        }
        self.submit_ordered(touches, blocking, &mut call)
    }

    /// While this is held, a command whose memory is all granted to the queue may be made directly.
    #[inline]
    pub(crate) fn pass(&self) -> Option<Pass<'_>> {
        if O::EVENT || !self.options.after().is_empty() || self.queue.0.state().on_device {
            return None;
        }
        Some(self.queue.0.state().passes.take())
    }

    /// What a command that was made directly returns.
    #[inline]
    pub(crate) fn direct_output(&self) -> Result<O::Output> {
        self.options.output(None)
    }

    #[inline(never)]
    pub(crate) fn submit_ordered(
        &self,
        touches: &[Touch<'_>],
        blocking: bool,
        call: order::Call<'_>,
    ) -> Result<O::Output> {
        let request = Request {
            touches,
            after: self.options.after(),
            keep_event: O::EVENT,
            awaited: blocking,
            map: MapChange::None,
        };
        let event = request.enqueue(&self.queue, call)?;
        if blocking && let Some(event) = &event {
            event.outlast()?;
        }
        self.options.output(event)
    }

    /// Stands in for a command with nothing to do, which drivers refuse.
    pub(crate) fn nothing(&self) -> Result<O::Output> {
        if !O::EVENT && self.options.after().is_empty() {
            return self.direct_output();
        }
        // SAFETY: `submit` fills the slots.
        self.submit(&[], Host::Untouched, |slots| unsafe {
            marker::marker(slots)
        })
    }
}
