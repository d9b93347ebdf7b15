//! A queue that clbind makes for its own commands.

use super::{ContextOrder, Timeline};
use crate::objects::support::handle::Reference;
use crate::sys;
use std::sync::Arc;

/// An in-order queue for setting up new memory. Its commands never wait for a user event.
///
/// Unlike a user's queue it does not keep its context alive, so the context can own it.
pub(crate) struct ServiceQueue {
    pub(crate) timeline: Arc<Timeline>,
    reference: Reference,
}

impl ServiceQueue {
    /// # Safety
    /// `reference` must be to an in-order queue of `context` on `device`.
    pub(crate) unsafe fn new(
        context: Arc<ContextOrder>,
        reference: Reference,
        device: sys::cl_device_id,
    ) -> Self {
        // SAFETY: the queue is released only after `drop` has closed the timeline.
        let timeline = unsafe { Timeline::new(context, reference.raw.cast(), device, true) };
        Self {
            timeline,
            reference,
        }
    }

    #[inline]
    pub(crate) fn as_raw(&self) -> sys::cl_command_queue {
        self.reference.raw.cast()
    }

    #[inline]
    pub(crate) fn device(&self) -> sys::cl_device_id {
        self.timeline.device
    }

    /// Blocks until every command so far has ended.
    #[cfg(target_os = "linux")]
    pub(crate) fn finish(&self) -> crate::Result<()> {
        // SAFETY: the timeline is closed only when this queue is dropped.
        unsafe { self.timeline.finish() }
    }
}

impl Drop for ServiceQueue {
    fn drop(&mut self) {
        if let Some(end) = self.timeline.close() {
            let _ = end.event.wait_until_ended();
            self.timeline.note_complete(end.index);
        }
    }
}
