//! Command buffers: commands that are recorded once and replayed many times.

mod launch;
mod memory;
mod recording;

pub use recording::Recording;

use crate::objects::order::Tracker;
use crate::objects::order::{EnqueueArgs, profiled};
use crate::objects::support::handle::KeepAlive;
use crate::objects::support::sync::lock;
use crate::{CommandBufferKhr, Commands, Context, ErrorCode, Options, Result};
use std::sync::{Arc, Mutex};

/// Recorded commands, ready for [`replay`](Commands::replay). See [`Queue::record`](crate::Queue::record).
///
/// It keeps all that they use alive until it is dropped and its last replay has ended.
pub struct CommandBuffer {
    contents: Arc<Contents>,
}

struct Contents {
    handle: CommandBufferKhr,
    /// The driver does not retain all that the commands use.
    kept: Vec<KeepAlive>,
    /// Each object that a command uses, and whether one writes it.
    objects: Vec<(Tracker, bool)>,
    /// Whether no command has been recorded.
    is_empty: bool,
    /// Every replay counts as writing this, so no two overlap, whatever they use.
    replays: Tracker,
    /// Keeps other threads' replays from getting between a wait and the replay that it was for.
    replaying: Mutex<()>,
    context: Context,
}

impl Drop for Contents {
    fn drop(&mut self) {
        // The handle comes first, since the driver may use what is kept until the handle is released.
        let released = (self.handle.clone(), self.kept.clone());
        self.context.order().user_events.defer_drop(released);
    }
}

impl CommandBuffer {
    /// The driver's object, for queries.
    pub fn handle(&self) -> &CommandBufferKhr {
        &self.contents.handle
    }
}

impl<O: Options> Commands<O> {
    /// Enqueues all of `commands` as one command, which is ordered as if it touched all their memory.
    ///
    /// The queue must be of the device that they were recorded for and, before revision 0.9.7, have
    /// the recording queue's properties. Replays of one buffer run one after another. Where the driver
    /// takes only one at a time, this blocks until the earlier one has ended.
    #[doc(alias = "clEnqueueCommandBufferKHR")]
    pub fn replay(&self, commands: &CommandBuffer) -> Result<O::Output> {
        let contents = &*commands.contents;
        self.queue
            .cached_context()
            .check_same(&contents.context, "the command buffer")?;
        // Some drivers ignore the wait list of a buffer without commands.
        if contents.is_empty {
            return self.empty_command();
        }
        let mut accesses = vec![contents.replays.write()];
        accesses.extend(
            contents
                .objects
                .iter()
                .map(|(tracker, write)| tracker.access(*write)),
        );
        let handle = contents.handle.as_raw();
        // SAFETY: the buffer is finalised and of this context, and what it uses is kept and ordered.
        let mut replay = |args: EnqueueArgs| unsafe {
            profiled!(
                args,
                args.cl.clEnqueueCommandBufferKHR(
                    1,
                    [args.queue].as_mut_ptr(),
                    handle,
                    args.wait_count,
                    args.wait_list,
                    args.event
                )
            )
        };
        // The ordered path makes an event, which lets a later drop see that the replay has ended.
        let mut submit = || {
            self.queue
                .submit_ordered(&accesses, self.wait_list(), &mut replay)
        };
        let _replaying = lock(&contents.replaying);
        let submitted = match submit() {
            // Before 0.9.8, a driver without simultaneous use refuses a buffer that is pending.
            Err(error) if error.code() == Some(ErrorCode::INVALID_OPERATION) => {
                contents.replays.wait_idle()?;
                submit()
            }
            submitted => submitted,
        };
        self.output(submitted?)
    }
}

impl Drop for CommandBuffer {
    fn drop(&mut self) {
        self.contents.replays.drop_when_idle(self.contents.clone());
    }
}

impl std::fmt::Debug for CommandBuffer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "CommandBuffer({:p})", self.handle().as_raw())
    }
}
