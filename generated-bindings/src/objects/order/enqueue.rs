//! The arguments that every `clEnqueue*` command shares.

use crate::objects::support::functions_ref::FunctionsRef;
use crate::{Result, sys};

/// What ordering decides about a driver call: its queue, its wait list, and whether it blocks or
/// returns an event. Only `order` makes these, and they are valid during the call that receives them.
#[derive(Clone, Copy)]
pub(crate) struct EnqueueArgs {
    pub(crate) cl: FunctionsRef,
    pub(crate) queue: sys::cl_command_queue,
    pub(crate) blocking: sys::cl_bool,
    pub(crate) wait_count: u32,
    pub(crate) wait_list: *const sys::cl_event,
    /// Where the command's event goes, or null.
    pub(crate) event: *mut sys::cl_event,
}

/// Makes one `clEnqueue*` call with the shared arguments. On an error, nothing was enqueued.
pub(crate) type Call<'a> = &'a mut dyn FnMut(EnqueueArgs) -> Result<()>;

/// Calls a `clEnqueue*` command with its own arguments between the shared ones.
macro_rules! enqueue {
    ($args:ident.$command:ident($($argument:expr),* $(,)?)) => {
        $args.cl.$command($args.queue, $($argument,)* $args.wait_count, $args.wait_list, $args.event)
    };
}
pub(crate) use enqueue;

impl EnqueueArgs {
    /// Enqueues a marker, by whichever commands the driver has.
    pub(crate) fn marker(self) -> Result<()> {
        // SAFETY: a marker takes only the shared arguments, which are valid.
        unsafe {
            #[cfg(feature = "cl12")]
            if self.cl.clEnqueueMarkerWithWaitList.is_some() {
                return enqueue!(self.clEnqueueMarkerWithWaitList());
            }
            if self.wait_count > 0 {
                self.cl
                    .clEnqueueWaitForEvents(self.queue, self.wait_count, self.wait_list)?;
            }
            if !self.event.is_null() {
                self.cl.clEnqueueMarker(self.queue, self.event)?;
            }
        }
        Ok(())
    }

    /// Enqueues a barrier, by whichever commands the driver has.
    #[inline]
    pub(crate) fn barrier(self) -> Result<()> {
        // SAFETY: a barrier takes only the shared arguments, which are valid.
        unsafe {
            #[cfg(feature = "cl12")]
            if self.cl.clEnqueueBarrierWithWaitList.is_some() {
                return enqueue!(self.clEnqueueBarrierWithWaitList());
            }
            if self.wait_count == 0 {
                self.cl.clEnqueueBarrier(self.queue)?;
            }
        }
        // In OpenCL 1.1, the command that waits for a list of events is itself a barrier.
        self.marker()
    }
}
