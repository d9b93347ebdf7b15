//! Finding out when no command uses an object any more, so that it can be freed or used again.

use super::history::Use;
use super::ordered::{Dependencies, OrderedCommand};
use super::{Call, Tracker};
use crate::Result;
use crate::objects::support::handle::KeepAlive;
use crate::objects::wait::{RawEvent, callback};

impl Tracker {
    /// The commands that may still use the object.
    #[inline]
    fn uses(&self) -> Vec<Use> {
        let mut history = self.lock_history();
        history.revoke_grants(self.bytes(), None);
        history.prune(self.bytes());
        let mut uses = Vec::new();
        history.find_conflicts(self.bytes(), true, &mut uses);
        uses
    }

    /// Events, on flushed queues, that end no sooner than the commands that still use the object.
    #[inline]
    pub(crate) fn pending_events(&self) -> Result<Vec<RawEvent>> {
        let mut events = Vec::new();
        for command in &self.uses() {
            let mut locked = command.timeline.lock();
            if let Some(event) = locked.event_for(command.index)? {
                locked.flush()?;
                events.push(event);
            }
        }
        Ok(events)
    }

    /// Whether no command uses the object and none of it is mapped. It does not block.
    #[inline]
    pub(crate) fn is_idle(&self) -> Result<bool> {
        let is_mapped = self.lock_history().is_mapped(self.bytes());
        Ok(!is_mapped && self.pending_events()?.is_empty())
    }

    /// Runs `body` while no thread can enqueue a command on the object. It must not enqueue one itself.
    #[inline]
    pub(crate) fn without_new_commands<T>(&self, body: impl FnOnce() -> T) -> T {
        let mut history = self.lock_history();
        history.revoke_grants(self.bytes(), None);
        body()
    }

    /// Blocks until the commands that use the object now have ended, whether they fail or not.
    #[inline]
    pub(crate) fn wait_idle(&self) -> Result<()> {
        for event in &self.pending_events()? {
            let _ = event.wait_until_ended();
        }
        Ok(())
    }

    /// Drops `value` once no command uses the object: at once, or later on the callback thread.
    #[inline]
    pub(crate) fn drop_when_idle(&self, value: KeepAlive) {
        // One failed call need not mean that the next fails too.
        match self.pending_events().or_else(|_| self.pending_events()) {
            Ok(events) => events
                .iter()
                .for_each(|event| callback::drop_after(event, value.clone())),
            // A leak is better than a free under a running kernel.
            Err(_) => std::mem::forget(value),
        }
    }

    /// Makes `call`, which frees the allocation, behind every command that uses it and on the queue of
    /// the latest. A forgotten map does not hold it back. `false` means that nothing was enqueued.
    #[inline]
    #[allow(dead_code, reason = "only shared virtual memory is freed by a command")]
    pub(crate) fn submit_free(&self, call: Call<'_>) -> bool {
        let Some(Use { timeline, .. }) = self.uses().pop() else {
            return false;
        };
        let accesses = [self.write().only(&(0..0))];
        let submitted = OrderedCommand::lock(&timeline, &accesses)
            .and_then(|mut command| command.enqueue(Dependencies::for_map_or_free(), &[], call));
        let _ = timeline.lock().flush();
        submitted.is_ok()
    }
}
