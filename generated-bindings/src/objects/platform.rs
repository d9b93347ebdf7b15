//! Platforms: one for each installed driver.

use crate::objects::support::handle::Kind;
use crate::raw::error::refuse;
use crate::sys::{self, PlatformTable};
use crate::{Device, DeviceType, Result, Version};
use std::fmt;

/// An installed OpenCL driver.
#[derive(Clone, Copy)]
#[doc(alias = "cl_platform_id")]
pub struct Platform(&'static PlatformTable);

impl Platform {
    /// Every platform; empty when the OpenCL library finds no driver.
    #[doc(alias = "clGetPlatformIDs")]
    pub fn all() -> Result<Vec<Self>> {
        let mut platforms = Vec::new();
        for table in sys::platforms()? {
            platforms.push(Self(table));
        }
        Ok(platforms)
    }

    /// The platform with this handle. It is only compared with those that exist, so any value is safe.
    #[inline]
    pub fn from_raw(raw: sys::cl_platform_id) -> Result<Self> {
        match sys::platforms()?.iter().find(|table| table.id == raw) {
            Some(table) => Ok(Self(table)),
            None => refuse!(
                InvalidInput,
                "{raw:p} is not a platform of the loaded OpenCL library"
            ),
        }
    }

    /// The raw handle.
    #[inline]
    pub fn as_raw(&self) -> sys::cl_platform_id {
        self.0.id
    }

    /// The C functions for this platform's objects. Those that it lacks are `None`.
    #[inline]
    pub fn functions(&self) -> &'static sys::Functions {
        &self.0.functions
    }

    /// The driver's address for the extension function `name`, or null.
    #[doc(
        alias = "clGetExtensionFunctionAddressForPlatform",
        alias = "clGetExtensionFunctionAddress"
    )]
    #[inline]
    pub fn function_address(&self, name: &std::ffi::CStr) -> *mut std::ffi::c_void {
        self.0.function_address(name)
    }

    /// The OpenCL version that decides which calls exist. A device can report a lower one.
    #[inline]
    pub fn api_version(&self) -> Version {
        self.0.version
    }

    /// The platform's devices of the given types; empty if it has none.
    #[doc(alias = "clGetDeviceIDs")]
    #[inline]
    pub fn devices(&self, types: DeviceType) -> Result<Vec<Device>> {
        let mut devices = Vec::new();
        self.list_devices(types, &mut devices)?;
        Ok(devices)
    }

    pub(crate) fn list_devices(&self, types: DeviceType, devices: &mut Vec<Device>) -> Result<()> {
        // NVIDIA's driver has no custom devices, but calls the type invalid.
        #[cfg(feature = "cl12")]
        if types == DeviceType::CUSTOM
            && crate::objects::family::Family::of(*self)? == crate::objects::family::Family::Nvidia
        {
            return Ok(());
        }
        // SAFETY: the table is this platform's, and its root devices are always live.
        unsafe {
            for &raw in &PlatformTable::device_ids(self.functions(), self.as_raw(), types.as_raw())?
            {
                devices.push(Device::share(*self, raw)?);
            }
        }
        Ok(())
    }

    /// Lets the driver free its compiler until the next build.
    #[doc(alias = "clUnloadPlatformCompiler", alias = "clUnloadCompiler")]
    #[inline]
    pub fn unload_compiler(&self) -> Result<()> {
        #[cfg(feature = "cl12")]
        if self.functions().clUnloadPlatformCompiler.is_some() {
            // SAFETY: the platform is live.
            return unsafe { self.functions().clUnloadPlatformCompiler(self.as_raw()) };
        }
        // SAFETY: the command has no parameters.
        unsafe { self.functions().clUnloadCompiler() }
    }

    /// The name under which generated code reaches any object's platform.
    #[inline]
    pub(crate) fn cached_platform(&self) -> Self {
        *self
    }
}

impl PartialEq for Platform {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Platform {}

impl std::hash::Hash for Platform {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.as_raw().hash(hasher);
    }
}

impl fmt::Debug for Platform {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Platform({:p})", self.as_raw())
    }
}
