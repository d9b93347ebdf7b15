//! Platforms: one for each installed driver.

use crate::objects::support::handle::Kind;
use crate::raw::error::refuse;
use crate::sys::{self, PlatformTable};
use crate::{Device, DeviceType, Error, ErrorCode, Platform, Result, Version};
use std::fmt;

impl Platform {
    /// Every platform; empty when the OpenCL library finds no driver.
    #[doc(alias = "clGetPlatformIDs")]
    pub fn all() -> Result<Vec<Self>> {
        let mut platforms = Vec::new();
        for table in sys::platforms()? {
            platforms.push(Self::new(table));
        }
        Ok(platforms)
    }

    /// The platform with this handle. It is only compared with those that exist, so any value is safe.
    #[inline]
    pub fn from_raw(raw: sys::cl_platform_id) -> Result<Self> {
        match sys::platforms()?.iter().find(|table| table.id == raw) {
            Some(table) => Ok(Self::new(table)),
            None => refuse!(
                InvalidInput,
                "{raw:p} is not a platform of the loaded OpenCL library"
            ),
        }
    }

    /// The driver's address for the extension function `name`, or null.
    #[doc(
        alias = "clGetExtensionFunctionAddressForPlatform",
        alias = "clGetExtensionFunctionAddress"
    )]
    #[inline]
    pub fn function_address(&self, name: &std::ffi::CStr) -> *mut std::ffi::c_void {
        self.table().function_address(name)
    }

    /// The OpenCL version that decides which calls exist. A device can report a lower one.
    #[inline]
    pub fn api_version(&self) -> Version {
        self.table().version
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
        // SAFETY: the table is this platform's.
        let list = |types: DeviceType| unsafe {
            PlatformTable::device_ids(self.functions(), self.as_raw(), types.as_raw())
        };
        let ids = match list(types) {
            // Some drivers call a type invalid if they have no such device.
            Err(error) if is_absent_type(types, &error) => Vec::new(),
            ids => ids?,
        };
        for &raw in &ids {
            // SAFETY: a platform's root devices are always live.
            devices.push(unsafe { Device::share(*self, raw)? });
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
}

/// Whether `error` refuses `types` although that is one valid type of device.
fn is_absent_type(types: DeviceType, error: &Error) -> bool {
    let is_optional = types == DeviceType::ACCELERATOR;
    #[cfg(feature = "cl12")]
    let is_optional = is_optional || types == DeviceType::CUSTOM;
    is_optional
        && matches!(
            error.code(),
            Some(ErrorCode::INVALID_DEVICE_TYPE | ErrorCode::INVALID_VALUE)
        )
}

impl fmt::Debug for Platform {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Platform({:p})", self.as_raw())
    }
}
