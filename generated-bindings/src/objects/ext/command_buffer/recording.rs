//! Recording commands into a command buffer.

use super::{CommandBuffer, Contents};
use crate::ext::KhrCommandBuffer;
use crate::objects::order::{Access, Tracker};
use crate::objects::support::convert::{count, pointer_or_null};
use crate::objects::support::handle::Owner;
use crate::{CommandBufferFlagsKhr, CommandBufferPropertiesKhr, Context, Queue, Result, sys};
use std::sync::Arc;

// Revision 0.9.8 moved these to the mutable-dispatch extension, but earlier drivers need them without it.
const CAPABILITY_SIMULTANEOUS_USE: u64 = 1 << 2;
const SIMULTANEOUS_USE: u64 = 1 << 0;

/// A command buffer that is being recorded. See [`Queue::record`].
///
/// Its commands take what the queue's take, with the same checks, and are ordered as they would be
/// on that queue. Nothing runs before a replay.
#[must_use = "a recording does nothing until it is finished and replayed"]
pub struct Recording {
    contents: Contents,
    pub(super) queue: Queue,
    /// The command that all later ones follow.
    fence: Option<sys::cl_sync_point_khr>,
    /// What the commands since then use, and whether they write it.
    unfenced: Vec<(sys::cl_sync_point_khr, Tracker, bool)>,
}

/// The parameters that every `clCommand*KHR` command shares.
#[derive(Clone, Copy)]
pub(super) struct RecordArgs {
    pub(super) cl: &'static sys::Functions,
    pub(super) buffer: sys::cl_command_buffer_khr,
    pub(super) count: u32,
    pub(super) list: *const sys::cl_sync_point_khr,
    pub(super) point: *mut sys::cl_sync_point_khr,
}

/// Calls a `clCommand*KHR` command with its own parameters between the shared ones.
macro_rules! record {
    ($args:ident.$command:ident($($parameter:expr),* $(,)?)) => {
        $args.cl.$command(
            $args.buffer,
            std::ptr::null_mut(),
            std::ptr::null(),
            $($parameter,)*
            $args.count,
            $args.list,
            $args.point,
            std::ptr::null_mut(),
        )
    };
}
pub(super) use record;

impl Queue {
    /// Starts recording commands for this queue, to replay them many times with one call each.
    ///
    /// It fails unless the device has `cl_khr_command_buffer` at a revision whose ABI is known.
    ///
    /// ```no_run
    /// # fn main() -> clbind::Result<()> {
    /// let queue = clbind::Queue::preferred()?;
    /// let mut buffer = queue.context()?.buffer_zeroed::<u32>(1024)?;
    /// let mut recording = queue.record()?;
    /// recording.fill(&mut buffer, .., 7)?;
    /// let commands = recording.finish()?;
    /// queue.replay(&commands)?;
    /// assert_eq!(queue.read_vec(&buffer)?, [7; 1024]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "clCreateCommandBufferKHR")]
    pub fn record(&self) -> Result<Recording> {
        Recording::new(self, KhrCommandBuffer::new(self.cached_device())?)
    }

    /// Like [`record`](Self::record), at whatever revision the driver has.
    ///
    /// # Safety
    /// The driver's commands must have the signatures of revision 0.9.8.
    pub unsafe fn record_unchecked(&self) -> Result<Recording> {
        // SAFETY: the driver's commands have the generated signatures.
        Recording::new(self, unsafe {
            KhrCommandBuffer::new_unchecked(self.cached_platform())?
        })
    }
}

impl Recording {
    fn new(queue: &Queue, table: KhrCommandBuffer) -> Result<Self> {
        let mut properties = CommandBufferPropertiesKhr::new();
        let capabilities = queue.cached_device().command_buffer_capabilities_khr()?;
        if capabilities.as_raw() & CAPABILITY_SIMULTANEOUS_USE != 0 {
            properties = properties.flags_khr(CommandBufferFlagsKhr::from_raw(SIMULTANEOUS_USE));
        }
        Ok(Self {
            contents: Contents {
                // SAFETY: there is one queue, and the device has the one flag.
                handle: unsafe { table.create_command_buffer(&[queue], &properties)? },
                kept: vec![queue.0.keep_alive()],
                objects: Vec::new(),
                is_empty: true,
                replays: Tracker::new(queue.cached_context().order(), 1),
                replaying: Default::default(),
                context: queue.cached_context().clone(),
            },
            queue: queue.clone(),
            fence: None,
            unfenced: Vec::new(),
        })
    }

    /// Holds later commands back until all earlier ones have ended. Only a recording for an
    /// out-of-order queue needs one, between commands that share no memory that clbind knows of.
    #[doc(alias = "clCommandBarrierWithWaitListKHR")]
    pub fn barrier(&mut self) -> Result<()> {
        // SAFETY: a barrier takes only the shared parameters. Without a list, it waits for every earlier command.
        self.fence = Some(self.call(&[], &|args| unsafe {
            record!(args.clCommandBarrierWithWaitListKHR())
        })?);
        self.unfenced.clear();
        Ok(())
    }

    /// Ends the recording.
    #[doc(alias = "clFinalizeCommandBufferKHR")]
    pub fn finish(self) -> Result<CommandBuffer> {
        let handle = self.contents.handle.as_raw();
        // SAFETY: the buffer is live and still recording.
        unsafe { self.context().cl().clFinalizeCommandBufferKHR(handle)? };
        Ok(CommandBuffer {
            contents: Arc::new(self.contents),
        })
    }

    pub(super) fn queue(&self) -> &Queue {
        &self.queue
    }

    pub(super) fn context(&self) -> &Context {
        self.queue.cached_context()
    }

    /// Keeps an object for as long as the commands may run.
    pub(super) fn keep(&mut self, object: &dyn Owner) {
        self.contents.kept.push(object.keep_alive());
    }

    /// Records `call` after the commands that it must follow. The memory must be of this context.
    pub(super) fn add(
        &mut self,
        accesses: &[Access<'_>],
        call: &dyn Fn(RecordArgs) -> Result<()>,
    ) -> Result<()> {
        // Explicit even in order, so that it holds on whichever queue the replay is.
        let mut after = Vec::from_iter(self.fence);
        for (point, tracker, wrote) in &self.unfenced {
            let conflicts = |access: &Access<'_>| {
                (*wrote || access.writes()) && tracker.aliases(access.tracker)
            };
            if accesses.iter().any(conflicts) && after.last() != Some(point) {
                after.push(*point);
            }
        }
        let point = self.call(&after, call)?;
        let in_order = self.queue.timeline().in_order;
        if in_order {
            self.fence = Some(point);
        }
        for access in accesses {
            self.note(access);
            if access.writes() {
                // Whatever must follow an earlier command on these bytes now follows this one.
                self.unfenced
                    .retain(|(_, earlier, _)| !is_same_memory(earlier, access.tracker));
            }
            if !in_order {
                self.unfenced
                    .push((point, access.tracker.alias(), access.writes()));
            }
        }
        Ok(())
    }

    fn call(
        &mut self,
        after: &[sys::cl_sync_point_khr],
        call: &dyn Fn(RecordArgs) -> Result<()>,
    ) -> Result<sys::cl_sync_point_khr> {
        let mut point = 0;
        call(RecordArgs {
            cl: self.context().cl(),
            buffer: self.contents.handle.as_raw(),
            count: count(after.len())?,
            list: pointer_or_null(after),
            point: &raw mut point,
        })?;
        self.contents.is_empty = false;
        Ok(point)
    }

    /// Has every replay make this access.
    fn note(&mut self, access: &Access<'_>) {
        let objects = &mut self.contents.objects;
        match objects
            .iter_mut()
            .find(|(known, _)| is_same_memory(known, access.tracker))
        {
            Some((_, is_written)) => *is_written |= access.writes(),
            None => objects.push((access.tracker.alias(), access.writes())),
        }
    }
}

fn is_same_memory(a: &Tracker, b: &Tracker) -> bool {
    a.aliases(b) && a.bytes() == b.bytes()
}

impl std::fmt::Debug for Recording {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Recording({:p})", self.contents.handle.as_raw())
    }
}
