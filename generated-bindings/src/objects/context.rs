//! Contexts: the devices that share memory, programs and events.

use crate::objects::callback::{self, Listener};
use crate::objects::family::Family;
use crate::objects::memory::{Reserve, Stage};
use crate::objects::queue::ServiceQueue;
use crate::objects::state::raw_query;
use crate::objects::support::convert::count;
use crate::objects::support::handle::{Kind, State, same_platform};
use crate::raw::error::refuse;
use crate::{Context, ContextProperties, Device, DeviceType, Platform, Result, sys};
use std::ffi::c_void;
use std::sync::{Mutex, OnceLock, Weak};

pub(crate) struct ContextState {
    /// Never empty.
    pub(crate) devices: Vec<Device>,
    pub(crate) service: OnceLock<ServiceQueue>,
    pub(crate) stage: Stage,
    pub(crate) pools: Mutex<Vec<Weak<dyn Reserve>>>,
    listener: Option<Listener>,
    family: Family,
    /// The most bytes that any of the devices has.
    local_memory: OnceLock<u64>,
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
        Ok(Self {
            devices,
            service: OnceLock::new(),
            stage: Stage::new(),
            pools: Mutex::new(Vec::new()),
            listener: None,
            family: Family::of(platform)?,
            local_memory: OnceLock::new(),
        })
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
        let (mut ids, mut members) = (Vec::new(), Vec::new());
        for device in devices {
            same_platform(platform, device.cached_platform(), "devices")?;
            // Some drivers keep duplicates, although the specification has them ignored.
            if !ids.contains(&device.as_raw()) {
                ids.push(device.as_raw());
                members.push(device.clone());
            }
        }
        // SAFETY: the devices are live and of this platform; `create` vouches for the rest.
        self.create(
            platform,
            Some(members),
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
        // SAFETY: `create` vouches for the list and the callback.
        self.create(platform, None, &|properties, notify, data| unsafe {
            platform
                .functions()
                .clCreateContextFromType(properties, types.as_raw(), notify, data)
        })
    }

    fn create(
        self,
        platform: Platform,
        members: Option<Vec<Device>>,
        call: Create<'_>,
    ) -> Result<Context> {
        let listener = self.on_error.transpose()?;
        let (notify, data) = match &listener {
            Some(listener) => listener.as_raw(),
            None => (None, std::ptr::null_mut()),
        };
        let raw = call(self.properties.platform(platform).as_ptr(), notify, data)?.cast();
        // SAFETY: the context is new, and its one reference is released or handed over.
        unsafe {
            let mut state = ContextState::adopt(platform, raw).inspect_err(|_| {
                let _ = Context::release(platform.functions(), raw);
            })?;
            // PoCL reports the parent in place of its sub-devices.
            state.devices = members.unwrap_or(state.devices);
            state.listener = listener;
            Ok(Context::own(platform, raw, None, state))
        }
    }
}

type Create<'a> = &'a dyn Fn(
    *const sys::cl_context_properties,
    callback::RawListener,
    *mut c_void,
) -> Result<sys::cl_context>;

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

    /// Runs `callback` on clbind's callback thread once the driver has destroyed the context.
    #[cfg(feature = "cl30")]
    #[doc(alias = "clSetContextDestructorCallback")]
    pub fn on_destroy(&self, callback: impl FnOnce() + Send + 'static) -> Result<()> {
        // SAFETY: the context is live, and the driver calls back exactly once.
        unsafe {
            callback::once(Box::new(callback), &|notify, data| {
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

    pub(crate) fn check_member(&self, device: &Device) -> Result<()> {
        if !self.cached_devices().contains(device) && !self.devices()?.contains(device) {
            return refuse!(ContextMismatch, "the device is not one of the context's");
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn family(&self) -> Family {
        self.0.state().family
    }

    /// Refuses more local memory than any device has, which PoCL would try to use.
    #[inline]
    pub(crate) fn check_local_memory(&self, bytes: usize) -> Result<()> {
        let known = &self.0.state().local_memory;
        let mut most = known.get().copied().unwrap_or(0);
        if most == 0 {
            for device in self.cached_devices() {
                most = most.max(device.local_mem_size()?);
            }
            known.get_or_init(|| most);
        }
        if bytes as u64 > most {
            return refuse!(
                OutOfBounds,
                "that makes {bytes} bytes of local memory, and the device has {most}"
            );
        }
        Ok(())
    }

    /// Refuses `what` unless it is of this context.
    #[inline]
    pub(crate) fn check_same(&self, other: &Context, what: &str) -> Result<()> {
        if self.0.identity() != other.0.identity() && self != other {
            return refuse!(ContextMismatch, "{what} belongs to another context");
        }
        Ok(())
    }
}
