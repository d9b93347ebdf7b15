//! Creating queues, and what they do apart from commands.

#[cfg(feature = "cl20")]
use crate::QueueProperties;
use crate::objects::command::OpenStretch;
use crate::objects::command::Passes;
use crate::objects::family::Family;
use crate::objects::gate;
use crate::objects::state::raw_query;
use crate::objects::support::handle::{Handle, Kind, State};
use crate::raw::error::refuse;
use crate::{CommandQueueProperties, Context, Device, Event, Platform, Queue, Result, sys};
use std::ffi::c_void;
use std::sync::Arc;

pub(crate) struct QueueState {
    pub(crate) context: Context,
    pub(crate) device: Device,
    pub(crate) in_order: bool,
    pub(crate) on_device: bool,
    /// One is held around each command that skips the records.
    pub(crate) passes: Passes,
    pub(crate) stretch: OpenStretch,
}

impl QueueState {
    fn new(context: Context, device: Device, properties: CommandQueueProperties) -> Self {
        let in_order = !properties.contains(CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE);
        Self {
            context,
            device,
            in_order,
            on_device: is_on_device(properties),
            passes: Passes::new(),
            stretch: OpenStretch::new(),
        }
    }
}

fn is_on_device(_flags: CommandQueueProperties) -> bool {
    #[cfg(feature = "cl20")]
    return _flags.contains(CommandQueueProperties::ON_DEVICE);
    #[cfg(not(feature = "cl20"))]
    false
}

/// Flushes a queue when it is dropped.
struct LateFlush(Queue);

impl Drop for LateFlush {
    #[inline]
    fn drop(&mut self) {
        let _ = self.0.flush();
    }
}

impl State for QueueState {
    const UNIQUE: bool = true;

    #[inline]
    unsafe fn adopt(platform: Platform, raw: *mut c_void) -> Result<Self> {
        // SAFETY: the queue is live, and each decoder is its query's.
        unsafe {
            Ok(Self::new(
                raw_query!(platform.clGetCommandQueueInfo(raw, CL_QUEUE_CONTEXT)).handle()?,
                raw_query!(platform.clGetCommandQueueInfo(raw, CL_QUEUE_DEVICE)).handle()?,
                CommandQueueProperties::from_raw(
                    raw_query!(platform.clGetCommandQueueInfo(raw, CL_QUEUE_PROPERTIES))
                        .unsigned()?,
                ),
            ))
        }
    }
}

/// The queue on which a context initialises new memory. A `Queue` would keep the context alive.
pub(crate) struct ServiceQueue(Handle<()>);

impl ServiceQueue {
    #[inline]
    pub(crate) fn as_raw(&self) -> sys::cl_command_queue {
        self.0.raw().cast()
    }
}

impl Kind for ServiceQueue {
    type State = ();

    #[inline]
    fn wrap(handle: Handle<()>) -> Self {
        Self(handle)
    }

    #[inline]
    unsafe fn retain(cl: &sys::Functions, raw: *mut c_void) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { Queue::retain(cl, raw) }
    }

    #[inline]
    unsafe fn release(cl: &sys::Functions, raw: *mut c_void) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { Queue::release(cl, raw) }
    }
}

impl Context {
    /// Creates an in-order queue on the context's first device.
    #[inline]
    pub fn queue(&self) -> Result<Queue> {
        self.queue_on(&self.cached_devices()[0], CommandQueueProperties::empty())
    }

    /// Creates a queue on `device`: out of order, with profiling or on the device, as `flags` say.
    #[doc(alias = "clCreateCommandQueue")]
    pub fn queue_on(&self, device: &Device, flags: CommandQueueProperties) -> Result<Queue> {
        #[cfg(feature = "cl20")]
        if self.cl().clCreateCommandQueueWithProperties.is_some() {
            return self.queue_with(device, &QueueProperties::new().properties(flags));
        }
        self.check_member(device)?;
        // SAFETY: the device is the context's, and the queue comes with one reference.
        unsafe {
            let raw =
                self.cl()
                    .clCreateCommandQueue(self.as_raw(), device.as_raw(), flags.as_raw())?;
            Ok(self.own_queue(raw, device, flags))
        }
    }

    /// Creates a queue on `device` from a property list.
    #[cfg(feature = "cl20")]
    #[doc(alias = "clCreateCommandQueueWithProperties")]
    pub fn queue_with(&self, device: &Device, properties: &QueueProperties) -> Result<Queue> {
        let (mut flags, mut more) = (CommandQueueProperties::empty(), false);
        for entry in properties.as_raw().chunks_exact(2) {
            match entry[0] == sys::CL_QUEUE_PROPERTIES.into() {
                true => flags = CommandQueueProperties::from_raw(entry[1]),
                false => more = true,
            }
        }
        if self.cl().clCreateCommandQueueWithProperties.is_none() && !more {
            return self.queue_on(device, flags);
        }
        self.check_member(device)?;
        // PoCL ends the process instead of refusing.
        if is_on_device(flags) && device.max_on_device_queues()? == 0 {
            return refuse!(Unsupported, "{} has no on-device queues", device.name()?);
        }
        // SAFETY: the device is the context's, the list is terminated, and the queue comes with one reference.
        unsafe {
            let raw = self.cl().clCreateCommandQueueWithProperties(
                self.as_raw(),
                device.as_raw(),
                properties.as_ptr(),
            )?;
            Ok(self.own_queue(raw, device, flags))
        }
    }

    /// # Safety
    /// The caller must own a reference to `raw`, a queue made from these values.
    #[inline]
    unsafe fn own_queue(
        &self,
        raw: sys::cl_command_queue,
        device: &Device,
        flags: CommandQueueProperties,
    ) -> Queue {
        let state = QueueState::new(self.clone(), device.clone(), flags);
        // SAFETY: the caller's promise.
        unsafe { Queue::own(self.cached_platform(), raw.cast(), None, state) }
    }

    /// The context's own queue, made on first use. No user event ever holds it up.
    pub(crate) fn service_queue(&self) -> Result<Queue> {
        let service = &self.0.state().service;
        // SAFETY: each handle is a live queue of this platform.
        unsafe {
            if let Some(kept) = service.get() {
                return Queue::share(self.cached_platform(), kept.0.raw());
            }
            let queue = self.queue()?;
            let kept = ServiceQueue::share(self.cached_platform(), queue.as_raw().cast())?;
            service.get_or_init(|| kept);
            Ok(queue)
        }
    }
}

impl Queue {
    /// An in-order queue in a new context on [`Device::preferred`]; `context()` gives that context.
    #[inline]
    pub fn preferred() -> Result<Self> {
        Context::new(&[Device::preferred()?])?.queue()
    }

    /// Sends the queued commands to the device without waiting for them.
    #[doc(alias = "clFlush")]
    pub fn flush(&self) -> Result<()> {
        self.check_on_host()?;
        // Oclgrind's flush runs the commands, so it would wait for the user event.
        if self.cached_context().family() == Family::Oclgrind && gate::is_closed() {
            gate::hold(Arc::new(LateFlush(self.clone())));
            return Ok(());
        }
        // SAFETY: the queue is live.
        unsafe { self.cl().clFlush(self.as_raw()) }
    }

    /// Waits until every queued command has finished.
    #[doc(alias = "clFinish")]
    #[inline]
    pub fn finish(&self) -> Result<()> {
        self.check_on_host()?;
        if self.is_fragile() {
            return self.marker()?.wait();
        }
        // SAFETY: the queue is live.
        unsafe { self.cl().clFinish(self.as_raw()) }
    }

    /// Makes this on-device queue its device's default one.
    #[cfg(feature = "cl21")]
    #[doc(alias = "clSetDefaultDeviceCommandQueue")]
    #[inline]
    pub fn make_device_default(&self) -> Result<()> {
        let QueueState {
            context, device, ..
        } = self.0.state();
        if !self.0.state().on_device {
            return refuse!(
                InvalidInput,
                "only an on-device queue can be a device's default queue"
            );
        }
        // SAFETY: the three objects are live and belong together.
        unsafe {
            self.cl().clSetDefaultDeviceCommandQueue(
                context.as_raw(),
                device.as_raw(),
                self.as_raw(),
            )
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
        // SAFETY: the caller's promise.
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

    /// Whether it is out of order on Intel's CPU runtime. Once a command of such a queue has failed, the
    /// driver crashes on its next use, its release or the exit. And a wait on it can deadlock with
    /// another thread's wait.
    #[inline]
    pub(crate) fn is_fragile(&self) -> bool {
        !self.0.state().in_order && self.cached_context().family() == Family::IntelCpu
    }

    /// Refuses a command that waits on `after` if the queue cannot take it.
    pub(crate) fn admit(&self, after: &[&Event]) -> Result<()> {
        self.check_on_host()?;
        if self.is_fragile() {
            for event in after {
                if event.queue().is_none() && !event.is_complete()? {
                    return refuse!(
                        Unsupported,
                        "on this driver an out-of-order queue cannot wait on an unset user event; wait on a marker behind it on an in-order queue"
                    );
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn check_on_host(&self) -> Result<()> {
        if self.0.state().on_device {
            return refuse!(
                InvalidInput,
                "an on-device queue takes commands only from kernels"
            );
        }
        Ok(())
    }

    /// The queue's context, without asking the driver.
    #[inline]
    pub(crate) fn cached_context(&self) -> &Context {
        &self.0.state().context
    }
}
