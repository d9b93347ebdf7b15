//! The unset user events that a context's commands wait for, and the drops that they defer.
//!
//! The specification leaves it undefined to release an object while a command waits for an unset user
//! event. It names no context, and clbind reads the rule as applying within each.

use super::sync::{AtomicBool, Mutex, lock};
use crate::objects::support::handle::KeepAlive;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};

pub(crate) struct UserEvents {
    /// Whether `awaited` has an entry, for readers that do not lock.
    any_awaited: AtomicBool,
    awaited: Mutex<Awaited>,
}

/// The user events in the order in which commands began to wait for them. The first and the last
/// entry are always unset.
struct Awaited {
    entries: VecDeque<Entry>,
    first_ticket: usize,
}

struct Entry {
    is_set: bool,
    /// Dropped once this user event and all earlier ones are set.
    deferred: Vec<KeepAlive>,
}

/// Stands for one awaited user event, until that is set.
pub(crate) struct Ticket(usize);

impl UserEvents {
    pub(super) fn new() -> Self {
        Self {
            any_awaited: AtomicBool::new(false),
            awaited: Mutex::new(Awaited {
                entries: VecDeque::new(),
                first_ticket: 0,
            }),
        }
    }

    /// Whether a command waits for an unset user event. If not, every command so far will end
    /// without help from the host.
    #[inline]
    pub(crate) fn any_awaited(&self) -> bool {
        self.any_awaited.load(Acquire)
    }

    /// Notes that a command is about to be the first to wait for some unset user event.
    pub(crate) fn begin_wait(&self) -> Ticket {
        let mut awaited = lock(&self.awaited);
        let ticket = Ticket(awaited.first_ticket.wrapping_add(awaited.entries.len()));
        awaited.entries.push_back(Entry {
            is_set: false,
            deferred: Vec::new(),
        });
        self.any_awaited.store(true, Release);
        ticket
    }

    /// Notes that the user event has been set. The result holds what may be dropped now.
    #[inline]
    pub(crate) fn end_wait(&self, ticket: Ticket) -> Vec<KeepAlive> {
        let mut awaited = lock(&self.awaited);
        let Awaited {
            entries,
            first_ticket,
        } = &mut *awaited;
        entries[ticket.0.wrapping_sub(*first_ticket)].is_set = true;
        let mut due = Vec::new();
        while let Some(first) = entries.front_mut().filter(|first| first.is_set) {
            due.append(&mut first.deferred);
            entries.pop_front();
            *first_ticket = first_ticket.wrapping_add(1);
        }
        // Without this, set entries would pile up behind one that stays unset.
        let mut inherited = Vec::new();
        while let Some(last) = entries.back_mut() {
            // Moving the shorter list into the longer keeps the total time linear.
            if inherited.len() < last.deferred.len() {
                std::mem::swap(&mut inherited, &mut last.deferred);
            }
            inherited.append(&mut last.deferred);
            if !last.is_set {
                last.deferred = inherited;
                break;
            }
            entries.pop_back();
        }
        self.any_awaited.store(!entries.is_empty(), Release);
        due
    }

    /// Drops `value` once the user events that are awaited now have been set, or at once if none is.
    ///
    /// User events that are awaited later do not count. No command behind them can use the value,
    /// and a steady stream of them would keep it for ever.
    pub(crate) fn defer_drop<T: Send + Sync + 'static>(&self, value: T) {
        if self.any_awaited() {
            self.defer(Arc::new(value));
        }
    }

    fn defer(&self, value: KeepAlive) {
        if let Some(last) = lock(&self.awaited).entries.back_mut() {
            last.deferred.push(value);
        }
    }
}
