//! Contexts: the devices that share memory, programs and events.

use crate::objects::memory::Reclaim;
use crate::objects::order::{ContextOrder, DroppedQueues, ServiceQueue};
use crate::objects::quirks::Quirks;
use crate::objects::support::check::refuse_with_code;
use crate::objects::support::convert::count;
use crate::objects::support::handle::{Kind, Reference, State, same_platform};
use crate::objects::support::info::raw_query;
use crate::objects::transfer::{Stager, Staging};
use crate::objects::wait::listener::{Listener, Notify};
use crate::raw::error::refuse;
use crate::{Context, ContextProperties, Device, DeviceType, Platform, Result, sys};
use std::ffi::c_void;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

/// The process that last wrapped a context, or zero. No other has work to do at its exit.
pub(crate) static PROCESS_WITH_CONTEXTS: AtomicU32 = AtomicU32::new(0);

pub(crate) struct ContextState {
    /// Never empty.
    devices: Vec<Device>,
    order: Arc<ContextOrder>,
    dropped_queues: DroppedQueues,
    /// The process in which clbind created the context, if it did.
    creator: Option<u32>,
    pub(crate) service_queues: Mutex<Vec<Arc<ServiceQueue>>>,
    pub(crate) stager: Stager,
    pub(crate) pools: Mutex<Vec<Weak<dyn Reclaim>>>,
    listener: Option<Listener>,
}

impl ContextState {
    /// Whether it falls to clbind to let the context's commands finish. A foreign context is left to its
    /// creator, and a forked process has none of the driver's threads.
    pub(crate) fn is_own(&self) -> bool {
        self.creator == Some(std::process::id())
    }
}

impl State for ContextState {
    const UNIQUE: bool = true;

    #[inline]
    unsafe fn adopt(platform: Platform, raw: *mut c_void) -> Result<Self> {
        // SAFETY: the context is live, and this query gives devices.
        let devices: Vec<Device> =
            unsafe { raw_query!(platform.clGetContextInfo(raw, CL_CONTEXT_DEVICES)) }.handles()?;
        if devices.is_empty() {
            return refuse!(BadReply, "the driver reports a context without devices");
        }
        PROCESS_WITH_CONTEXTS.store(std::process::id(), Relaxed);
        Ok(Self {
            devices,
            order: Arc::new(ContextOrder::new(
                platform.functions(),
                Quirks::of(platform)?,
            )),
            dropped_queues: DroppedQueues::new(),
            creator: None,
            service_queues: Mutex::new(Vec::new()),
            stager: Stager::new(),
            pools: Mutex::new(Vec::new()),
            listener: None,
        })
    }

    fn release(&mut self, reference: Reference) {
        if self.is_own() {
            // The process may be about to end, and commands that were accepted must still run.
            self.dropped_queues.wait();
        }
        // What belongs to the context goes first.
        self.dropped_queues = DroppedQueues::new();
        self.stager.reset(Staging::Never);
        self.service_queues = Mutex::new(Vec::new());
        #[cfg(feature = "timeline")]
        crate::objects::profiler::collect();
        drop(reference);
    }
}

/// The options of a new context; see [`Context::builder`].
#[derive(Default)]
#[must_use]
pub struct ContextBuilder {
    properties: ContextProperties,
    on_error: Option<Result<Listener>>,
}

impl ContextBuilder {
    /// Sets the properties. The platform is filled in for you.
    #[inline]
    pub fn properties(mut self, properties: ContextProperties) -> Self {
        self.properties = properties;
        self
    }

    /// Receives the driver's diagnostics, on clbind's callback thread, while the context is alive.
    pub fn on_error(mut self, listener: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.on_error = Some(Listener::new(Box::new(listener)));
        self
    }

    /// Creates the context on `devices`, which must be of one platform.
    #[doc(alias = "clCreateContext")]
    pub fn build(self, devices: &[Device]) -> Result<Context> {
        let Some(platform) = devices.first().map(Device::cached_platform) else {
            return refuse!(InvalidInput, "a context needs at least one device");
        };
        let mut ids = Vec::new();
        let mut distinct = Vec::new();
        for device in devices {
            same_platform(platform, device.cached_platform(), "devices")?;
            // Some drivers keep duplicates, although the specification has them ignored.
            if !ids.contains(&device.as_raw()) {
                ids.push(device.as_raw());
                distinct.push(device.clone());
            }
        }
        // SAFETY: the devices are live and of this platform. `create` passes a terminated list, and a
        // callback whose data stays valid.
        self.create(
            platform,
            Some(distinct),
            &|properties, notify, data| unsafe {
                platform.functions().clCreateContext(
                    properties,
                    count(ids.len())?,
                    ids.as_ptr(),
                    notify,
                    data,
                )
            },
        )
    }

    /// Creates the context on all of `platform`'s devices of the given types.
    #[doc(alias = "clCreateContextFromType")]
    #[inline]
    pub fn build_for_type(self, platform: Platform, types: DeviceType) -> Result<Context> {
        super::platform::check_device_types(types)?;
        // A driver that calls one of the types invalid still has the devices of the others.
        if types != DeviceType::ALL
            && let Err(error) = platform.list_devices(types, &mut Vec::new())
            && super::platform::is_invalid_type(&error)
        {
            let devices = platform.devices(types)?;
            if devices.is_empty() {
                return refuse_with_code!(
                    DEVICE_NOT_FOUND,
                    "{} has no device of the type {types:?}",
                    platform.name()?
                );
            }
            return self.build(&devices);
        }
        // SAFETY: `create` passes a terminated list, and a callback whose data stays valid.
        self.create(platform, None, &|properties, notify, data| unsafe {
            platform
                .functions()
                .clCreateContextFromType(properties, types.as_raw(), notify, data)
        })
    }

    fn create(
        self,
        platform: Platform,
        devices: Option<Vec<Device>>,
        call: Create<'_>,
    ) -> Result<Context> {
        self.properties.0.check()?;
        let listener = self.on_error.transpose()?;
        let (notify, data) = match &listener {
            Some(listener) => listener.as_raw(),
            None => (None, std::ptr::null_mut()),
        };
        let properties = self.properties.platform(platform);
        let raw = match call(properties.as_ptr(), notify, data) {
            Ok(raw) => raw.cast(),
            Err(error) => {
                let mut devices = devices.unwrap_or_default();
                if devices.is_empty() {
                    let _ = platform.list_devices(DeviceType::ALL, &mut devices);
                }
                return Err(properties.0.explain(error, &devices));
            }
        };
        // SAFETY: the context is new, and its one reference is released or handed over.
        unsafe {
            let reference = Reference::new(platform.functions(), raw, Context::release);
            let mut state = ContextState::adopt(platform, raw)?;
            // Some drivers report the parent in place of its sub-devices.
            state.devices = devices.unwrap_or(state.devices);
            state.creator = Some(std::process::id());
            state.listener = listener;
            Ok(Context::from_reference(platform, reference, state))
        }
    }
}

type Create<'a> =
    &'a dyn Fn(*const sys::cl_context_properties, Notify, *mut c_void) -> Result<sys::cl_context>;

impl Context {
    /// Creates a context on `devices`, which must be of one platform.
    #[inline]
    pub fn new(devices: &[Device]) -> Result<Self> {
        Self::builder().build(devices)
    }

    /// Creates a context on one device.
    #[inline]
    pub fn on(device: &Device) -> Result<Self> {
        Self::new(std::slice::from_ref(device))
    }

    /// Starts a context with properties or an error listener.
    #[inline]
    pub fn builder() -> ContextBuilder {
        ContextBuilder::default()
    }

    /// The platform of the context's devices.
    #[inline]
    pub fn platform(&self) -> Platform {
        self.cached_platform()
    }

    /// Chooses whether large transfers are staged, and frees what staging holds.
    ///
    /// A staged `write`, `read`, `read_vec` or `buffer_from` goes through pinned chunks, which up to
    /// eight threads copy. The context makes the threads and 32 MiB of pinned memory once 128 MiB
    /// of such transfers have come, and keeps them until it is dropped. The transfer is ordered as one command.
    ///
    /// Transfers are not staged if they are under 4 MiB, use a [`PinnedVec`](crate::PinnedVec), do not
    /// block or return an event, nor while a command waits on a user event or another one is staged.
    #[inline]
    pub fn set_staging(&self, mode: Staging) {
        self.0.state().stager.reset(mode);
    }

    /// Runs `callback` on clbind's callback thread once the driver has destroyed the context.
    #[cfg(feature = "cl30")]
    #[doc(alias = "clSetContextDestructorCallback")]
    pub fn on_destroy(&self, callback: impl FnOnce() + Send + 'static) -> Result<()> {
        // SAFETY: the context is live, and the driver calls back exactly once.
        unsafe {
            crate::objects::wait::callback::on_destruction(Box::new(callback), &|notify, data| {
                self.cl()
                    .clSetContextDestructorCallback(self.as_raw(), Some(notify), data)
            })
        }
    }

    #[inline]
    pub(crate) fn cl(&self) -> &'static sys::Functions {
        self.cached_platform().functions()
    }

    #[inline]
    pub(crate) fn cached_devices(&self) -> &[Device] {
        &self.0.state().devices
    }

    pub(crate) fn check_has_device(&self, device: &Device) -> Result<()> {
        if self.cached_devices().contains(device) {
            return Ok(());
        }
        same_platform(
            self.cached_platform(),
            device.cached_platform(),
            "the device",
        )?;
        if !self.devices()?.contains(device) {
            return refuse!(ContextMismatch, "the device is not one of the context's");
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn order(&self) -> &Arc<ContextOrder> {
        &self.0.state().order
    }

    #[inline]
    pub(crate) fn quirks(&self) -> &Quirks {
        &self.order().quirks
    }

    #[inline]
    pub(crate) fn dropped_queues(&self) -> &DroppedQueues {
        &self.0.state().dropped_queues
    }

    /// Releases an object of this context, once no command waits for a user event that is unset now.
    pub(crate) fn release_child(&self, reference: Reference) {
        self.order().user_events.defer_drop(reference);
    }

    /// Refuses `what` unless it is of this context.
    #[inline]
    pub(crate) fn check_same(&self, other: &Context, what: &str) -> Result<()> {
        if !self.0.is(&other.0) && self != other {
            return refuse!(ContextMismatch, "{what} belongs to another context");
        }
        Ok(())
    }
}

impl std::fmt::Debug for ContextBuilder {
    #[inline]
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ContextBuilder")
            .field("properties", &self.properties)
            .finish_non_exhaustive()
    }
}
