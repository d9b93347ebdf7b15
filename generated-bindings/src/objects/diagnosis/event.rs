//! Why an event has no times.

use crate::{CommandQueueProperties, Error, Event, ExecutionStatus, Result};

impl Event {
    #[cold]
    #[inline]
    pub(crate) fn explain_profiling(&self, error: Error) -> Error {
        error.because(self.lack_of_times().map(|cause| cause.map(String::from)))
    }

    #[inline]
    fn lack_of_times(&self) -> Result<Option<&'static str>> {
        let Some(queue) = self.command_queue()? else {
            return Ok(Some("a user event has no times"));
        };
        if !queue
            .properties()?
            .contains(CommandQueueProperties::PROFILING_ENABLE)
        {
            return Ok(Some(
                "the event's queue was created without `CommandQueueProperties::PROFILING_ENABLE`",
            ));
        }
        let is_complete = self.command_execution_status()? == ExecutionStatus::COMPLETE;
        Ok((!is_complete).then_some("the command has not completed; wait for its event first"))
    }
}
