//! Passes the failure of a user event on to the commands that wait for it.
//!
//! Drivers are never told that a user event has failed, so clbind keeps track of that itself.

use crate::Result;
use crate::objects::support::sync::lock;
use crate::objects::wait::check_status;
use std::sync::{Arc, Mutex};

/// Whether a user event has failed, or one that a command waits for through any chain of wait lists.
pub(crate) struct Outcome(Mutex<State>);

struct State {
    /// How many outcomes, or for a user event how many calls of `resolve`, this one still waits for.
    unresolved: usize,
    /// The negative status of the first failure, or zero.
    status: i32,
    /// The outcomes that wait for this one.
    dependents: Vec<Arc<Outcome>>,
}

impl Outcome {
    /// An outcome that waits for one call of [`resolve`](Self::resolve).
    pub(super) fn new() -> Arc<Self> {
        Arc::new(Self(Mutex::new(State {
            unresolved: 1,
            status: 0,
            dependents: Vec::new(),
        })))
    }

    /// Makes this outcome, which must be unresolved, fail if `other` does.
    pub(super) fn depend_on(self: &Arc<Self>, other: &Self) {
        let mut other = lock(&other.0);
        let mut own = lock(&self.0);
        if own.status == 0 {
            own.status = other.status;
        }
        if other.unresolved > 0 {
            own.unresolved += 1;
            other.dependents.push(self.clone());
        }
    }

    pub(super) fn resolve(self: Arc<Self>, status: i32) {
        // A chain of commands can be too long for recursion.
        let mut due = vec![(self, status)];
        while let Some((outcome, status)) = due.pop() {
            let mut state = lock(&outcome.0);
            if state.status == 0 {
                state.status = status;
            }
            state.unresolved -= 1;
            while state.unresolved == 0
                && let Some(dependent) = state.dependents.pop()
            {
                due.push((dependent, state.status));
            }
        }
    }

    /// Whether it has failed, or still may.
    pub(super) fn may_fail(&self) -> bool {
        let state = lock(&self.0);
        state.unresolved > 0 || state.status != 0
    }

    /// The failure so far. It is final once the command or the user event has ended.
    pub(super) fn check(&self) -> Result<()> {
        check_status(lock(&self.0).status)
    }
}
