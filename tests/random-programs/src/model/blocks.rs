//! Open maps, scopes and threads, and what each rules out while it lasts.
//!
//! The model runs threads one after another. That gives the right result because a thread leaves out
//! what would race with an earlier one: threads share bytes only to read them or to add to them.

use super::memory::overlap;
use super::objects::{Event, Queue};
use super::order::{Access, Mode};
use super::{Expected, Model, Object, SUCCESS, Stop, Verdict, require};
use crate::operation::{Id, Operation};
use std::collections::BTreeMap;

pub enum Block {
    /// `data` is what the mapped memory holds until the unmap.
    Map {
        /// None if it is of no bytes.
        accesses: Vec<Access>,
        queue: Queue,
        event: Option<Id>,
        data: Vec<u8>,
    },
    /// `data` is what the host's memory holds at the scope's end.
    Scope { event: Event, data: Vec<u8> },
    Thread {
        objects_outside: BTreeMap<Id, Object>,
    },
}

pub struct Claim {
    thread: usize,
    access: Access,
}

impl Access {
    /// Whether one of the two is refused while the other, a map, is open.
    fn excludes(&self, other: &Self) -> bool {
        // Only maps of buffers can share an object that one of them writes.
        let counts_bytes = |access: &Self| access.is_map && access.rows.view.is_buffer();
        let locked = |access: &Self| match self.is_map && other.is_map && counts_bytes(access) {
            true => access.rows.span(),
            false => access.rows.view.range.clone(),
        };
        (self.writes() || other.writes())
            && self.rows.view.shares_allocation(&other.rows.view)
            && overlap(&locked(self), &locked(other))
    }

    /// Whether the result depends on which of the two comes first.
    fn races_with(&self, other: &Self) -> bool {
        if self.is_map || other.is_map || self.rows.view.is_pointer() {
            return self.excludes(other);
        }
        (self.mode != other.mode || self.mode == Mode::Write)
            && self.rows.view.shares_allocation(&other.rows.view)
            && overlap(&self.rows.span(), &other.rows.span())
    }
}

impl Model {
    /// How many blocks are open.
    pub fn depth(&self) -> usize {
        self.blocks.len()
    }

    pub fn is_in_thread(&self) -> bool {
        self.blocks
            .iter()
            .any(|block| matches!(block, Block::Thread { .. }))
    }

    /// Whether an unmap will make the event `id`.
    pub(super) fn is_reserved(&self, id: Id) -> bool {
        self.blocks
            .iter()
            .any(|block| matches!(block, Block::Map { event, .. } if *event == Some(id)))
    }

    pub(super) fn is_mapped(&self, wanted: &Access) -> bool {
        self.blocks
            .iter()
            .any(|block| matches!(block, Block::Map { accesses, .. } if accesses.iter().any(|access| access.excludes(wanted))))
    }

    pub(super) fn check_claims(&self, accesses: &[Access]) -> Verdict {
        let mut others = self
            .claims
            .iter()
            .filter(|claim| claim.thread != self.threads);
        let races = |claim: &Claim| {
            accesses
                .iter()
                .any(|access| access.races_with(&claim.access))
        };
        require(!self.is_in_thread() || !others.any(races))
    }

    pub(super) fn claim(&mut self, accesses: &[Access]) {
        if self.is_in_thread() {
            let thread = self.threads;
            self.claims.extend(
                accesses
                    .iter()
                    .cloned()
                    .map(|access| Claim { thread, access }),
            );
        }
    }

    pub(super) fn thread(&mut self) -> Verdict<Expected> {
        require(!self.is_in_thread() && self.unset_user_events().is_empty())?;
        if self.last_thread_end != Some(self.steps.len()) {
            self.claims.clear();
        }
        self.threads += 1;
        let objects_outside = self.objects.clone();
        self.objects.retain(|_, object| object.is_shared());
        self.blocks.push(Block::Thread { objects_outside });
        SUCCESS
    }

    pub(super) fn end(&mut self) -> Verdict<Expected> {
        // A block must end, so the user events that stand in its way are dropped, as a `?` would.
        let in_the_way = match self.blocks.last().ok_or(Stop::LeftOut)? {
            Block::Map { .. } => Vec::new(),
            Block::Scope { event, .. } => self.in_the_way(&event.held_up_by),
            Block::Thread { .. } => self.unset_user_events(),
        };
        for object in in_the_way {
            self.apply(Operation::Drop { object });
        }
        match self.blocks.pop().ok_or(Stop::LeftOut)? {
            Block::Map {
                accesses,
                queue,
                event: id,
                data,
            } => {
                let event = self.behind_conflicts(&queue, &accesses);
                self.note_command(&queue, &accesses, &event, id);
                return Ok(Expected::Data(data));
            }
            Block::Scope { event, .. } if self.has_failed(&event) => return Ok(Expected::Error),
            Block::Scope { data, .. } => return Ok(Expected::Data(data)),
            Block::Thread { objects_outside } => {
                self.objects = objects_outside;
                self.last_thread_end = Some(self.steps.len() + 1);
            }
        }
        SUCCESS
    }
}
