//! The direct path: a command whose queue holds a grant for each of its memory objects.

use super::timeline::{Submission, Timeline};
use super::{Access, EnqueueArgs};
use crate::Result;

/// How the caller will learn that a command has ended.
#[derive(Clone, Copy)]
pub(crate) enum Completion {
    /// The caller does not need to know.
    Ignored,
    /// The caller gets an event.
    Event,
    /// The caller waits at once, for an event or inside the driver's call.
    Blocking,
    /// The caller waits at once, and gets an event too.
    BlockingWithEvent,
}

impl Timeline {
    /// Makes `call` if its command needs no ordering, and otherwise returns `None`.
    ///
    /// `access` gives the command's accesses for the indices below `count`. Unlike an iterator, that lets
    /// the compiler unroll the loops over a launch's arguments.
    ///
    /// The inner `None` means that there is no event: the caller wants none, or the call has blocked.
    #[inline(always)]
    pub(crate) fn submit_direct<'a>(
        &self,
        count: usize,
        access: impl Fn(usize) -> Option<Access<'a>>,
        completion: Completion,
        mut call: impl FnMut(EnqueueArgs) -> Result<()>,
    ) -> Option<Result<Option<Submission>>> {
        let mut locked = self.lock();
        for index in 0..count {
            if let Some(access) = access(index)
                && !access.tracker.grant.allows(self, &locked, access.writes())
            {
                return None;
            }
        }
        // A call may block under the lock only if nothing else holds its command up.
        let blocks = matches!(completion, Completion::Blocking)
            && locked.is_idle()
            && !self.context.quirks.blocking_call_hides_failure;
        let submitted = if blocks || matches!(completion, Completion::Ignored) {
            locked.enqueue(blocks, call).map(|()| None)
        } else {
            locked.enqueue_with_event(&[], false, &mut call).map(Some)
        };
        if submitted.is_ok() {
            let mut writes = false;
            for index in 0..count {
                if let Some(access) = access(index) {
                    access.tracker.grant.note_use(&locked, access.writes());
                    writes |= access.writes();
                }
            }
            // A blocking write may return as soon as the driver has copied the host's data.
            if blocks && !writes {
                locked.retire_through(locked.last());
            }
        }
        Some(submitted)
    }
}
