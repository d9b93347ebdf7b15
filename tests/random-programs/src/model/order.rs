//! Which user events hold up which commands, so that no program blocks for ever by its own logic.

use super::memory::{Rows, overlap};
use super::objects::{Event, Queue};
use super::{EventKind, Expected, Model, Object, SUCCESS, Stop, Verdict, refuse_if, require};
use crate::operation::{Id, On};
use std::collections::BTreeSet;
use std::ops::Range;

pub type UserEvents = BTreeSet<Id>;

#[derive(Clone, Copy, PartialEq)]
pub enum UserEventStatus {
    Unset,
    Complete,
    /// Another thread completes it, and may have done so.
    CompleteLater,
    Failed,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Read,
    Write,
    /// Additions give the same sum in any order, so several threads may make them.
    Add,
}

/// What a command does to one memory object.
#[derive(Clone)]
pub struct Access {
    pub rows: Rows,
    pub mode: Mode,
    pub is_map: bool,
}

/// A command on some bytes of an allocation.
pub struct Use {
    object: Range<usize>,
    writes: bool,
    held_up_by: UserEvents,
}

impl Access {
    pub fn new(rows: &Rows, mode: Mode) -> Self {
        Self {
            rows: rows.clone(),
            mode,
            is_map: false,
        }
    }

    pub fn writes(&self) -> bool {
        self.mode != Mode::Read
    }
}

impl Model {
    pub fn unset_user_events(&self) -> Vec<Id> {
        let ids = self.user_events.keys().copied();
        ids.filter(|id| self.is_unset(*id)).collect()
    }

    pub(super) fn may_await_user_event(&self) -> bool {
        self.any(
            self.user_events.keys(),
            &[UserEventStatus::Unset, UserEventStatus::CompleteLater],
        )
    }

    fn is_unset(&self, id: Id) -> bool {
        self.user_events[&id] == UserEventStatus::Unset
    }

    fn any<'a>(&self, ids: impl IntoIterator<Item = &'a Id>, statuses: &[UserEventStatus]) -> bool {
        ids.into_iter()
            .any(|id| statuses.contains(&self.user_events[id]))
    }

    pub(super) fn has_failed(&self, event: &Event) -> bool {
        self.any(&event.depends_on, &[UserEventStatus::Failed])
    }

    /// The user events that must be set before a call can block on what `held_up_by` holds up.
    pub(super) fn in_the_way(&self, held_up_by: &UserEvents) -> Vec<Id> {
        // Another thread may have put one of its commands behind this thread's user events.
        if self.is_in_thread() {
            return self.unset_user_events();
        }
        held_up_by
            .iter()
            .copied()
            .filter(|id| self.is_unset(*id))
            .collect()
    }

    pub(super) fn queue_of(&self, id: Id) -> &Queue {
        match &self.objects[&id] {
            Object::Queue(queue) => queue,
            _ => panic!("object {id} is not a queue"),
        }
    }

    /// The event of an object that has one of clbind's, which a closure's result lacks.
    pub(super) fn event(&self, id: Id) -> Verdict<Event> {
        let event = self.awaitable(id)?;
        require(!matches!(event.kind, EventKind::Callback))?;
        Ok(event)
    }

    fn awaitable(&self, id: Id) -> Verdict<Event> {
        match &self.objects[&id] {
            Object::Event(event) => Ok(event.clone()),
            _ => Err(Stop::LeftOut),
        }
    }

    /// Checks a command, and gives the event that it would have.
    pub(super) fn check_command(
        &self,
        on: &On,
        accesses: &[Access],
        blocks: bool,
    ) -> Verdict<Event> {
        use UserEventStatus::{CompleteLater, Unset};
        self.require_unused(on.event)?;
        let mut event = self.behind_conflicts(self.queue_of(on.queue), accesses);
        let mut is_behind_failure = false;
        for &id in &on.after {
            let earlier = self.event(id)?;
            if self.has_failed(&earlier) {
                // An event need not know of a failure before all of its user events are set.
                require(!self.any(&earlier.depends_on, &[Unset, CompleteLater]))?;
                is_behind_failure = true;
            }
            event.held_up_by.extend(earlier.held_up_by);
            event.depends_on.extend(earlier.depends_on);
        }
        self.check_claims(accesses)?;
        let is_mapped = accesses.iter().any(|access| self.is_mapped(access));
        // A command in several parts can be refused after its first, which then holds up its queue.
        require(!(blocks || is_mapped) || self.in_the_way(&event.held_up_by).is_empty())?;
        refuse_if(is_behind_failure || is_mapped)?;
        Ok(event)
    }

    /// The event of a command that has no wait list.
    pub(super) fn behind_conflicts(&self, queue: &Queue, accesses: &[Access]) -> Event {
        let mut held_up_by = queue.held_up_by.borrow().clone();
        for access in accesses {
            let view = &access.rows.view;
            for earlier in &view.allocation.borrow().uses {
                // Even empty memory has a byte behind it.
                let is_shared = overlap(&earlier.object, &view.range) || view.range.is_empty();
                if is_shared && (earlier.writes || access.writes()) {
                    held_up_by.extend(&earlier.held_up_by);
                }
            }
        }
        held_up_by.retain(|id| self.is_unset(*id));
        Event {
            kind: EventKind::Plain,
            held_up_by,
            depends_on: UserEvents::new(),
        }
    }

    /// Notes a command that has passed its checks.
    pub(super) fn note_command(
        &mut self,
        queue: &Queue,
        accesses: &[Access],
        event: &Event,
        id: Option<Id>,
    ) {
        queue.held_up_by.replace(event.held_up_by.clone());
        for access in accesses {
            let view = &access.rows.view;
            let uses = &mut view.allocation.borrow_mut().uses;
            uses.push(Use {
                object: view.range.clone(),
                writes: access.writes(),
                held_up_by: event.held_up_by.clone(),
            });
            uses.retain(|command| self.any(&command.held_up_by, &[UserEventStatus::Unset]));
            self.bytes_touched += access.rows.len();
        }
        self.claim(accesses);
        self.objects
            .extend(id.map(|id| (id, Object::Event(event.clone()))));
    }

    pub(super) fn finish(&self, queue: Id) -> Verdict<Expected> {
        require(
            self.in_the_way(&self.queue_of(queue).held_up_by.borrow())
                .is_empty(),
        )?;
        SUCCESS
    }

    pub(super) fn user_event(&mut self, id: Id) -> Verdict<Expected> {
        require(!self.user_events.contains_key(&id))?;
        self.add(
            id,
            Object::Event(Event {
                kind: EventKind::User,
                held_up_by: [id].into(),
                depends_on: [id].into(),
            }),
        )?;
        self.user_events.insert(id, UserEventStatus::Unset);
        SUCCESS
    }

    pub(super) fn set(&mut self, id: Id, status: UserEventStatus) -> Verdict<Expected> {
        let Some(Object::Event(Event {
            kind: kind @ EventKind::User,
            ..
        })) = self.objects.get_mut(&id)
        else {
            return Err(Stop::LeftOut);
        };
        *kind = EventKind::Plain;
        self.user_events.insert(id, status);
        SUCCESS
    }

    pub(super) fn on_complete(
        &mut self,
        id: Id,
        event: Id,
        drops: Option<Id>,
    ) -> Verdict<Expected> {
        require(drops.is_none_or(|dropped| self.objects[&dropped].is_shared()))?;
        let event = Event {
            kind: EventKind::Callback,
            ..self.event(event)?
        };
        self.add(id, Object::Event(event))?;
        self.held_by_callbacks
            .extend(drops.and_then(|dropped| self.objects.remove(&dropped)));
        SUCCESS
    }

    pub(super) fn wait(&mut self, id: Id) -> Verdict<Expected> {
        let event = self.awaitable(id)?;
        require(self.in_the_way(&event.held_up_by).is_empty())?;
        if !self.objects[&id].is_shared() {
            self.objects.remove(&id);
        }
        match &event.kind {
            _ if self.has_failed(&event) => Ok(Expected::Error),
            EventKind::Transfer(data) => Ok(Expected::Data(data.to_vec())),
            _ => SUCCESS,
        }
    }

    /// The data of a poll is whether the event is ready.
    pub(super) fn poll(&self, id: Id) -> Verdict<Expected> {
        Ok(
            match self.any(&self.event(id)?.depends_on, &[UserEventStatus::Unset]) {
                true => Expected::Data(vec![false.into()]),
                false => Expected::Either,
            },
        )
    }
}
