//! Command buffers: replaying what a [`Recording`](super::Recording) recorded.

use super::{Commands, MapChange, Options, Request, Touch, Tracker};
use crate::objects::support::handle::KeepAlive;
use crate::{CommandBufferKhr, ErrorCode, Result};
use std::sync::Arc;

/// Recorded commands, ready for [`replay`](Commands::replay). See [`Queue::record`](crate::Queue::record).
///
/// It keeps all that they use alive until it is dropped and its last replay has ended.
pub struct CommandBuffer {
    pub(super) contents: Arc<Contents>,
}

pub(super) struct Contents {
    // Declared first, since the driver may use what is kept until this is released.
    pub(super) handle: CommandBufferKhr,
    pub(super) kept: Vec<KeepAlive>,
    /// Each object that a command touches, and whether one writes it.
    pub(super) touched: Vec<(Tracker, bool)>,
    /// Every replay counts as writing this, so no two overlap, whatever they touch.
    pub(super) replays: Tracker,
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
        let Contents {
            handle,
            touched,
            replays,
            ..
        } = &*commands.contents;
        let owner = self.queue.cached_context();
        owner.check_same(replays.context(), "the command buffer")?;
        let touches = touched
            .iter()
            .map(|&(ref tracker, write)| Touch { tracker, write });
        let request = Request {
            touches: &touches.chain([replays.write()]).collect::<Vec<_>>(),
            after: self.wait_list(),
            // The event shows a later drop, without a marker, that the replay has ended.
            keep_event: true,
            awaited: false,
            map: MapChange::None,
        };
        let mut outlasted = Vec::new();
        loop {
            // SAFETY: the buffer is finalised and of this context, and what it uses is kept and touched.
            let enqueued = request.enqueue(&self.queue, &mut |mut slots| unsafe {
                slots.cl.clEnqueueCommandBufferKHR(
                    1,
                    &raw mut slots.queue,
                    handle.as_raw(),
                    slots.count,
                    slots.list,
                    slots.event,
                )
            });
            match enqueued {
                // Before 0.9.8, a driver without simultaneous use refuses a buffer that is pending.
                Err(error) if error.code() == Some(ErrorCode::INVALID_OPERATION) => {
                    let earlier = replays.ends()?;
                    if earlier == outlasted {
                        return Err(error);
                    }
                    for replay in &earlier {
                        // Its failure is not this replay's.
                        let _ = replay.outlast();
                    }
                    outlasted = earlier;
                }
                enqueued => return self.options.output(enqueued?),
            }
        }
    }
}

impl Drop for CommandBuffer {
    fn drop(&mut self) {
        let contents = &self.contents;
        contents.replays.drop_when_idle(contents.clone(), false);
    }
}

impl std::fmt::Debug for CommandBuffer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "CommandBuffer({:p})", self.handle().as_raw())
    }
}
