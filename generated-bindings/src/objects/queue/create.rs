//! Creating queues.

use super::QueueState;
use super::late_release::{LateRelease, release_late};
use super::properties::check_flags;
#[cfg(feature = "cl20")]
use crate::QueueProperties;
use crate::objects::order::ServiceQueue;
use crate::objects::support::handle::{Kind, Reference};
use crate::objects::support::sync::lock;
use crate::{CommandQueueProperties, Context, Device, Queue, Result, sys};
use std::sync::Arc;

/// `flags`, with profiling if a timeline is being recorded.
#[cfg(feature = "timeline")]
fn with_profiling(flags: CommandQueueProperties) -> Result<CommandQueueProperties> {
    Ok(
        match crate::objects::profiler::is_on()? && !super::is_on_device(flags) {
            true => flags | CommandQueueProperties::PROFILING_ENABLE,
            false => flags,
        },
    )
}

impl Queue {
    /// An in-order queue in a new context on [`Device::preferred`]; `context()` gives that context.
    #[inline]
    pub fn preferred() -> Result<Self> {
        Context::new(&[Device::preferred()?])?.queue()
    }
}

impl Context {
    /// Creates an in-order queue on the context's first device.
    #[inline]
    pub fn queue(&self) -> Result<Queue> {
        self.new_queue(
            &self.cached_devices()[0],
            CommandQueueProperties::empty(),
            None,
        )
    }

    /// Creates a queue on `device`: out of order, with profiling or on the device, as `flags` say.
    #[doc(alias = "clCreateCommandQueue")]
    #[inline]
    pub fn queue_on(&self, device: &Device, flags: CommandQueueProperties) -> Result<Queue> {
        self.new_queue(device, flags, self.late_release(flags))
    }

    #[inline]
    fn late_release(&self, flags: CommandQueueProperties) -> Option<LateRelease> {
        let is_needed = self.quirks().out_of_order_release_stops_device
            && flags.contains(CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE)
            && !super::is_on_device(flags);
        is_needed.then_some(release_late)
    }

    fn new_queue(
        &self,
        device: &Device,
        flags: CommandQueueProperties,
        late_release: Option<LateRelease>,
    ) -> Result<Queue> {
        let raw = (self.create_queue(device, flags))
            .map_err(|error| device.explain_queue(error, flags))?;
        // SAFETY: the queue is new, was made from these values, and comes with one reference.
        Ok(unsafe { self.own_queue(raw, device, flags, late_release) })
    }

    /// Creates a queue on `device` from a property list.
    #[cfg(feature = "cl20")]
    #[doc(alias = "clCreateCommandQueueWithProperties")]
    #[inline]
    pub fn queue_with(&self, device: &Device, properties: &QueueProperties) -> Result<Queue> {
        let mut flags = CommandQueueProperties::empty();
        let mut has_only_flags = true;
        for entry in properties.as_raw().chunks_exact(2) {
            match entry[0] == u64::from(sys::CL_QUEUE_PROPERTIES) {
                true => flags = CommandQueueProperties::from_raw(entry[1]),
                false => has_only_flags = false,
            }
        }
        if has_only_flags {
            return self.queue_on(device, flags);
        }
        if self.cl().clCreateCommandQueueWithProperties.is_none() {
            return Err(crate::Error::missing("clCreateCommandQueueWithProperties"));
        }
        self.check_has_device(device)?;
        properties.0.check()?;
        for entry in properties.as_raw().chunks_exact(2) {
            super::properties::check_property(device, flags, entry[0], entry[1])?;
        }
        #[cfg(feature = "timeline")]
        let properties = &properties.clone().properties(with_profiling(flags)?);
        let raw = (self.create_queue_with(device, flags, properties)).map_err(|error| {
            let error = device.explain_queue(error, flags);
            properties.0.explain(error, std::slice::from_ref(device))
        })?;
        // SAFETY: the queue is new, was made from these values, and comes with one reference.
        Ok(unsafe { self.own_queue(raw, device, flags, self.late_release(flags)) })
    }

    fn create_queue(
        &self,
        device: &Device,
        flags: CommandQueueProperties,
    ) -> Result<sys::cl_command_queue> {
        #[cfg(feature = "timeline")]
        let flags = with_profiling(flags)?;
        #[cfg(feature = "cl20")]
        if self.cl().clCreateCommandQueueWithProperties.is_some() {
            return self.create_queue_with(
                device,
                flags,
                &QueueProperties::new().properties(flags),
            );
        }
        self.check_has_device(device)?;
        check_flags(device, flags)?;
        // SAFETY: the context is live, and the device is one of its own.
        unsafe {
            self.cl()
                .clCreateCommandQueue(self.as_raw(), device.as_raw(), flags.as_raw())
        }
    }

    /// `flags` are those among the `properties`.
    #[cfg(feature = "cl20")]
    fn create_queue_with(
        &self,
        device: &Device,
        flags: CommandQueueProperties,
        properties: &QueueProperties,
    ) -> Result<sys::cl_command_queue> {
        self.check_has_device(device)?;
        check_flags(device, flags)?;
        // SAFETY: the device is the context's, and the list is terminated.
        unsafe {
            self.cl().clCreateCommandQueueWithProperties(
                self.as_raw(),
                device.as_raw(),
                properties.as_ptr(),
            )
        }
    }

    /// # Safety
    /// The caller must own a reference to `raw`, a queue of this context that was made from these values.
    unsafe fn own_queue(
        &self,
        raw: sys::cl_command_queue,
        device: &Device,
        flags: CommandQueueProperties,
        late_release: Option<LateRelease>,
    ) -> Queue {
        self.dropped_queues().sweep();
        // SAFETY: the state goes into the handle of the queue that it describes.
        unsafe {
            let mut state = QueueState::new(raw.cast(), self.clone(), device.clone(), flags);
            state.late_release = late_release;
            Queue::own(self.cached_platform(), raw.cast(), state)
        }
    }

    /// The context's own queue on `device`, made on first use.
    pub(crate) fn service_queue(&self, device: &Device) -> Result<Arc<ServiceQueue>> {
        let mut queues = lock(&self.0.state().service_queues);
        for queue in &*queues {
            if queue.device() == device.as_raw() {
                return Ok(queue.clone());
            }
        }
        let raw = self.create_queue(device, CommandQueueProperties::empty())?;
        // SAFETY: the queue is new, in order and on that device, and comes with one reference.
        let queue = Arc::new(unsafe {
            let reference = Reference::new(self.cl(), raw.cast(), Queue::release);
            ServiceQueue::new(self.order().clone(), reference, device.as_raw())
        });
        queues.push(queue.clone());
        Ok(queue)
    }

    /// The service queue on `device`, in the form that takes commands. They may use only new memory.
    pub(crate) fn service_commands(&self, device: &Device) -> Result<Queue> {
        let service = self.service_queue(device)?;
        let state = QueueState {
            timeline: service.timeline.clone(),
            device: device.clone(),
            is_on_device: false,
            is_service: true,
            late_release: None,
            context: self.clone(),
        };
        let reference = Reference::held_by(self.cl(), service.as_raw().cast(), None);
        // SAFETY: the state holds the context, which keeps its service queues alive.
        Ok(unsafe { Queue::from_reference(self.cached_platform(), reference, state) })
    }
}
