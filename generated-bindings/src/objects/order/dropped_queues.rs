//! The queues of a context that were dropped before their commands had ended.

use super::sync::{Mutex, lock};
use super::timeline::{Submission, Timeline};
use crate::objects::wait::Status;
use std::collections::VecDeque;
use std::sync::Arc;

/// Each queue with an event that ends after its last command.
///
/// Dropping a queue does not wait. Its events keep the driver's queue alive, though, so they are
/// released as soon as that event is seen to have ended.
pub(crate) struct DroppedQueues(Mutex<VecDeque<(Arc<Timeline>, Submission)>>);

impl DroppedQueues {
    pub(crate) fn new() -> Self {
        Self(Mutex::new(VecDeque::new()))
    }

    /// Closes `timeline`. The driver's queue may be released afterwards.
    pub(crate) fn close(&self, timeline: &Arc<Timeline>) {
        if let Some(end) = timeline.close() {
            lock(&self.0).push_back((timeline.clone(), end));
        }
        self.sweep();
    }

    /// Releases the events of queues that have finished, until it has met two that have not.
    ///
    /// Those two go to the back, so that each sweep is short and every queue gets its turn.
    pub(crate) fn sweep(&self) {
        let mut queues = lock(&self.0);
        let mut unfinished = 0;
        while unfinished < 2
            && let Some((timeline, end)) = queues.pop_front()
        {
            if let Ok(Status::Complete | Status::Failed(_)) = end.event.poll() {
                timeline.lock().retire_through(end.index);
            } else {
                queues.push_back((timeline, end));
                unfinished += 1;
            }
        }
    }

    /// Blocks until every dropped queue has finished.
    pub(crate) fn wait(&self) {
        let mut queues = std::mem::take(&mut *lock(&self.0));
        while let Some((timeline, end)) = queues.pop_front() {
            let _ = end.event.wait_until_ended();
            timeline.lock().retire_through(end.index);
        }
    }
}
