//! Queues, and the commands that they take.

mod commands;
mod create;
mod late_release;
mod marker;
mod options;
mod properties;
mod scope;

pub use commands::Commands;
pub(crate) use commands::HostMemory;
pub use options::{After, Borrows, Options, WithEvent};
pub use scope::{Scope, Scoped, scope};

use crate::objects::order::Timeline;
use crate::objects::support::handle::{Reference, State};
use crate::objects::support::info::raw_query;
use crate::raw::error::refuse;
use crate::{CommandQueueProperties, Context, Device, Platform, Queue, Result, sys};
use std::ffi::c_void;
use std::sync::Arc;

pub(crate) struct QueueState {
    timeline: Arc<Timeline>,
    device: Device,
    is_on_device: bool,
    /// Whether this wraps the context's service queue, whose timeline outlives it.
    is_service: bool,
    /// Only a program that can make an out-of-order queue compiles the function.
    late_release: Option<late_release::LateRelease>,
    context: Context,
}

impl QueueState {
    /// # Safety
    /// `raw` must be a queue of `context` with these values, and the state must go into its handle.
    unsafe fn new(
        raw: *mut c_void,
        context: Context,
        device: Device,
        flags: CommandQueueProperties,
    ) -> Self {
        let in_order = !flags.contains(CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE);
        Self {
            // SAFETY: `release` closes the timeline before it gives the queue up.
            timeline: unsafe {
                Timeline::new(
                    context.order().clone(),
                    raw.cast(),
                    device.as_raw(),
                    in_order,
                )
            },
            device,
            is_on_device: is_on_device(flags),
            is_service: false,
            late_release: None,
            context,
        }
    }
}

fn is_on_device(_flags: CommandQueueProperties) -> bool {
    #[cfg(feature = "cl20")]
    return _flags.contains(CommandQueueProperties::ON_DEVICE);
    #[cfg(not(feature = "cl20"))]
    false
}

impl State for QueueState {
    const UNIQUE: bool = true;

    #[inline]
    unsafe fn adopt(platform: Platform, raw: *mut c_void) -> Result<Self> {
        // SAFETY: the queue is live, and each decoder is its query's.
        unsafe {
            let context =
                raw_query!(platform.clGetCommandQueueInfo(raw, CL_QUEUE_CONTEXT)).handle()?;
            let device =
                raw_query!(platform.clGetCommandQueueInfo(raw, CL_QUEUE_DEVICE)).handle()?;
            let flags =
                raw_query!(platform.clGetCommandQueueInfo(raw, CL_QUEUE_PROPERTIES)).unsigned()?;
            Ok(Self::new(
                raw,
                context,
                device,
                CommandQueueProperties::from_raw(flags),
            ))
        }
    }

    fn release(&mut self, reference: Reference) {
        if self.is_service {
            return;
        }
        let context = &self.context;
        if let Some(release_late) = self.late_release {
            let queue = release_late(context, reference);
            context
                .dropped_queues()
                .close(&self.timeline, Some(queue.clone()));
            context.order().user_events.defer_drop(queue);
        } else {
            context.dropped_queues().close(&self.timeline, None);
            context.release_child(reference);
        }
    }
}

impl Queue {
    /// Sends the queued commands to the device without waiting for them.
    #[doc(alias = "clFlush")]
    pub fn flush(&self) -> Result<()> {
        self.check_on_host()?;
        // SAFETY: the timeline is closed only when the last clone of this queue is dropped.
        unsafe { self.timeline().flush() }
    }

    /// Waits until every queued command has finished.
    #[doc(alias = "clFinish")]
    #[inline]
    pub fn finish(&self) -> Result<()> {
        self.check_on_host()?;
        // SAFETY: the timeline is closed only when the last clone of this queue is dropped.
        unsafe { self.timeline().finish()? };
        self.cached_context().dropped_queues().sweep();
        Ok(())
    }

    /// Makes this on-device queue its device's default one.
    #[cfg(feature = "cl21")]
    #[doc(alias = "clSetDefaultDeviceCommandQueue")]
    #[inline]
    pub fn make_device_default(&self) -> Result<()> {
        if !self.is_on_device() {
            return refuse!(
                InvalidInput,
                "only an on-device queue can be a device's default queue"
            );
        }
        let context = self.cached_context().as_raw();
        let device = self.cached_device().as_raw();
        // SAFETY: the three objects are live and belong together.
        unsafe {
            self.cl()
                .clSetDefaultDeviceCommandQueue(context, device, self.as_raw())
        }
    }

    /// Turns profiling on or off on an existing queue.
    ///
    /// # Safety
    /// No other thread may use the queue meanwhile, and the driver must implement this OpenCL 1.0
    /// command: many leave its slot empty, and the loader then crashes.
    #[doc(alias = "clSetCommandQueueProperty")]
    #[inline]
    pub unsafe fn set_profiling(&self, enable: bool) -> Result<()> {
        let flag = sys::CL_QUEUE_PROFILING_ENABLE;
        // SAFETY: the driver has the command, and this thread has the queue to itself.
        unsafe {
            self.cl().clSetCommandQueueProperty(
                self.as_raw(),
                flag,
                enable.into(),
                std::ptr::null_mut(),
            )
        }
    }

    #[inline]
    pub(crate) fn cl(&self) -> &'static sys::Functions {
        self.cached_platform().functions()
    }

    #[inline]
    pub(crate) fn timeline(&self) -> &Arc<Timeline> {
        &self.0.state().timeline
    }

    /// The queue's context, without asking the driver.
    #[inline]
    pub(crate) fn cached_context(&self) -> &Context {
        &self.0.state().context
    }

    /// The queue's device, without asking the driver.
    #[inline]
    pub(crate) fn cached_device(&self) -> &Device {
        &self.0.state().device
    }

    #[inline]
    pub(crate) fn is_on_device(&self) -> bool {
        self.0.state().is_on_device
    }

    pub(crate) fn check_on_host(&self) -> Result<()> {
        if self.is_on_device() {
            return refuse!(
                InvalidInput,
                "an on-device queue takes commands only from kernels"
            );
        }
        Ok(())
    }
}
