//! The ordered path: a command that waits for each earlier command that it conflicts with.

use super::history::{History, Use};
use super::initialize::Attempt;
use super::sync::MutexGuard;
use super::timeline::{Submission, Timeline};
use super::tracker::Allocation;
use super::{Access, Call};
use crate::objects::wait::RawEvent;
use crate::{Result, sys};
use std::cell::Cell;
use std::sync::Arc;

/// A command on the ordered path, with the history of each of its allocations locked.
pub(super) struct OrderedCommand<'a> {
    timeline: &'a Arc<Timeline>,
    accesses: &'a [Access<'a>],
    /// Each allocation once, in the order of their addresses.
    histories: Vec<(*const Allocation, MutexGuard<'a, History>)>,
}

/// What a command must wait for, apart from its caller's wait list.
#[derive(Clone, Default)]
pub(super) struct Dependencies {
    /// Commands that must have ended, whether they fail or not.
    pub(super) conflicts: Vec<Use>,
    /// Commands that initialise its memory. If one fails, the command must fail too.
    pub(super) initializations: Vec<RawEvent>,
    /// Whether the command is a map, an unmap or a free. Some drivers complete such a command before
    /// the earlier ones of its in-order queue.
    pub(super) is_map_or_free: bool,
}

impl Dependencies {
    /// An empty set of dependencies for a map, an unmap or a free.
    pub(super) fn for_map_or_free() -> Self {
        Self {
            is_map_or_free: true,
            ..Self::default()
        }
    }
}

impl Timeline {
    /// Makes `call`, without blocking, behind `wait_list` and every command that it conflicts with.
    pub(crate) fn submit_ordered(
        self: &Arc<Self>,
        accesses: &[Access<'_>],
        wait_list: &[sys::cl_event],
        call: Call<'_>,
    ) -> Result<Submission> {
        let mut command = OrderedCommand::lock(self, accesses)?;
        for access in accesses {
            let history = command.history(access);
            history.check_unmapped(access)?;
            history.interop.check_usable(self)?;
        }
        let submission = command.enqueue(Dependencies::default(), wait_list, call)?;
        command.give_grants();
        Ok(submission)
    }

    /// Makes `call` with a wait list that has an event for each dependency that has not ended.
    pub(super) fn enqueue_after(
        self: &Arc<Self>,
        dependencies: Dependencies,
        wait_list: &[sys::cl_event],
        initializes_memory: bool,
        call: Call<'_>,
    ) -> Result<Submission> {
        let mut events = dependencies.initializations;
        for earlier in &dependencies.conflicts {
            if earlier.is_on(self) && self.in_order {
                continue;
            }
            let mut locked = earlier.timeline.lock();
            if let Some(event) = locked.event_for(earlier.index)? {
                events.push(event);
                if !earlier.is_on(self) {
                    locked.flush()?;
                }
            }
        }
        let mut wait_list = wait_list.to_vec();
        for event in &events {
            wait_list.push(event.as_raw());
        }
        let mut locked = self.lock();
        if !wait_list.is_empty() && self.context.user_events.any_awaited() {
            // This command may hold its queue up until the host sets a user event. A marker that came
            // later would be held up too, and with it whatever waits for the queue's earlier commands.
            locked.mark_if_needed()?;
        }
        let submission = locked.enqueue_with_event(&wait_list, initializes_memory, call)?;
        if dependencies.is_map_or_free && self.context.quirks.map_completes_early {
            locked.forget_last_event();
        }
        Ok(submission)
    }
}

impl<'a> OrderedCommand<'a> {
    pub(super) fn lock(timeline: &'a Arc<Timeline>, accesses: &'a [Access<'a>]) -> Result<Self> {
        let address = |access: &Access<'_>| Arc::as_ptr(&access.tracker.allocation);
        let mut sorted = Vec::<&Access<'_>>::with_capacity(accesses.len());
        for access in accesses {
            access.tracker.check_context(&timeline.context)?;
            let position = sorted.partition_point(|other| address(other) < address(access));
            if position == sorted.len() || address(sorted[position]) != address(access) {
                sorted.insert(position, access);
            }
        }
        let mut histories = Vec::with_capacity(sorted.len());
        for access in &sorted {
            histories.push((address(access), access.tracker.lock_history()));
        }
        Ok(Self {
            timeline,
            accesses,
            histories,
        })
    }

    pub(super) fn history(&mut self, access: &Access<'_>) -> &mut History {
        let address = Arc::as_ptr(&access.tracker.allocation);
        let position = self
            .histories
            .partition_point(|(other, _)| *other < address);
        &mut self.histories[position].1
    }

    /// Zeroes what the command needs, makes `call` behind its dependencies, and records it.
    pub(super) fn enqueue(
        &mut self,
        dependencies: Dependencies,
        wait_list: &[sys::cl_event],
        call: Call<'_>,
    ) -> Result<Submission> {
        loop {
            let attempt = Attempt {
                timeline: self.timeline,
                must_repeat: Cell::new(false),
            };
            let submitted = self.try_enqueue(&attempt, dependencies.clone(), wait_list, call);
            if !attempt.must_repeat.get() {
                return submitted;
            }
        }
    }

    fn try_enqueue(
        &mut self,
        attempt: &Attempt<'_>,
        mut dependencies: Dependencies,
        wait_list: &[sys::cl_event],
        call: Call<'_>,
    ) -> Result<Submission> {
        let timeline = self.timeline;
        let mut initializes_memory = false;
        for access in self.accesses {
            let object = access.tracker.bytes();
            let history = self.history(access);
            history.revoke_grants(object, Some(timeline));
            if history.has_changed_queues(object, timeline) {
                access.tracker.grant.postpone();
            }
            initializes_memory |= history.initialize_for(access, attempt, &mut dependencies)?;
        }
        // Zeroing for one access may conflict with another, so the search comes after all of it.
        for access in self.accesses {
            let object = access.tracker.bytes();
            self.history(access).find_conflicts(
                object,
                access.writes(),
                &mut dependencies.conflicts,
            );
        }
        let call = &mut |args| {
            if initializes_memory {
                attempt.check_not_held_up()?;
            }
            call(args)
        };
        let submission =
            timeline.enqueue_after(dependencies, wait_list, initializes_memory, call)?;
        let command = Use {
            timeline: timeline.clone(),
            index: submission.index,
        };
        for access in self.accesses {
            let history = self.history(access);
            history.note_overwritten(access, &command);
            history.record(access.tracker.bytes(), access.writes(), &command);
        }
        Ok(submission)
    }

    /// Lets the queue's later commands on the same objects take the direct path, where that is safe.
    fn give_grants(&mut self) {
        let timeline = self.timeline;
        if !timeline.in_order {
            return;
        }
        for access in self.accesses {
            let grant = &access.tracker.grant;
            let history = self.history(access);
            if grant.is_earned()
                && !history.is_mapped(&grant.bytes)
                && let Some(index) = history.initialized_by(&grant.bytes, timeline)
            {
                history.grant(grant, timeline, access.writes(), index);
            }
        }
    }
}
