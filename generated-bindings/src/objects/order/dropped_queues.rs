//! The queues of a context that were dropped before their commands had ended.

use super::sync::{Mutex, lock};
use super::timeline::{Submission, Timeline};
use crate::objects::support::handle::KeepAlive;
use crate::objects::wait::Status;
use std::collections::VecDeque;
use std::sync::Arc;

/// Each queue with an event that ends after its last command.
///
/// Dropping a queue does not wait. Its events keep the driver's queue alive, though, so they are
/// released as soon as that event is seen to have ended.
pub(crate) struct DroppedQueues(Mutex<VecDeque<DroppedQueue>>);

struct DroppedQueue {
    timeline: Arc<Timeline>,
    end: Submission,
    _kept: Option<KeepAlive>,
}

impl DroppedQueues {
    pub(crate) fn new() -> Self {
        Self(Mutex::new(VecDeque::new()))
    }

    /// Closes `timeline`. The driver's queue may be released afterwards. `kept` is dropped once its
    /// commands have ended.
    pub(crate) fn close(&self, timeline: &Arc<Timeline>, kept: Option<KeepAlive>) {
        if let Some(end) = timeline.close() {
            lock(&self.0).push_back(DroppedQueue {
                timeline: timeline.clone(),
                end,
                _kept: kept,
            });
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
            && let Some(queue) = queues.pop_front()
        {
            if let Ok(Status::Complete | Status::Failed(_)) = queue.end.event.poll() {
                queue.timeline.lock().retire_through(queue.end.index);
            } else {
                queues.push_back(queue);
                unfinished += 1;
            }
        }
    }

    /// Blocks until every dropped queue has finished.
    pub(crate) fn wait(&self) {
        let mut queues = std::mem::take(&mut *lock(&self.0));
        while let Some(queue) = queues.pop_front() {
            let _ = queue.end.event.wait_until_ended();
            queue.timeline.lock().retire_through(queue.end.index);
        }
    }
}
