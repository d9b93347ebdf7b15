//! Host memory that a discrete GPU can reach by itself.

use crate::objects::order::{Call, ServiceQueue, enqueue};
use crate::objects::support::handle::Reference;
use crate::raw::error::refuse;
use crate::{Result, sys};
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;

/// A buffer in the host's memory, mapped for as long as it lives. No other command uses the buffer.
pub(crate) struct PinnedBlock {
    pub(crate) start: *mut u8,
    /// `None` only during the drop.
    buffer: Option<Reference>,
    queue: Arc<ServiceQueue>,
}

// SAFETY: mapped memory is ordinary memory, and any thread may unmap it.
unsafe impl Send for PinnedBlock {}
// SAFETY: a shared block only gives its address.
unsafe impl Sync for PinnedBlock {}

impl PinnedBlock {
    /// Allocates `size` uninitialised bytes.
    ///
    /// # Safety
    /// `context` must be the queue's context, and outlive the block.
    pub(crate) unsafe fn new(
        context: sys::cl_context,
        queue: Arc<ServiceQueue>,
        size: usize,
    ) -> Result<Self> {
        let cl = queue.timeline.context.cl.get();
        let flags = sys::CL_MEM_READ_WRITE | sys::CL_MEM_ALLOC_HOST_PTR;
        let access = sys::CL_MAP_READ | sys::CL_MAP_WRITE;
        let mut start = null_mut::<c_void>();
        // SAFETY: the context is live, the buffer comes with one reference, and the map lies within it.
        let buffer = unsafe {
            let raw = cl.clCreateBuffer(context, flags, size, null_mut())?;
            let buffer =
                Reference::new(cl, raw.cast(), |cl, raw| cl.clReleaseMemObject(raw.cast()));
            run(&queue, &mut |args| {
                start = enqueue!(args.clEnqueueMapBuffer(raw, args.blocking, access, 0, size))?;
                Ok(())
            })?;
            buffer
        };
        if start.is_null() {
            return refuse!(BadReply, "the driver mapped memory at address zero");
        }
        Ok(Self {
            start: start.cast(),
            buffer: Some(buffer),
            queue,
        })
    }
}

impl Drop for PinnedBlock {
    fn drop(&mut self) {
        if let Some(buffer) = self.buffer.take() {
            // SAFETY: this is the buffer's one map, and nothing uses it any more.
            let _ = run(&self.queue, &mut |args| unsafe {
                enqueue!(args.clEnqueueUnmapMemObject(buffer.raw.cast(), self.start.cast()))
            });
            self.queue.timeline.context.user_events.defer_drop(buffer);
        }
    }
}

/// Makes `call`, a map or an unmap, on `queue`, and waits for its command.
fn run(queue: &ServiceQueue, call: Call<'_>) -> Result<()> {
    let submission = queue.timeline.submit_untracked_map(call)?;
    // SAFETY: a service queue closes its timeline only when it is dropped.
    let flushed = unsafe { queue.timeline.flush() };
    flushed.and_then(|()| submission.event.wait_until_ended())?;
    queue.timeline.note_complete(submission.index);
    Ok(())
}
