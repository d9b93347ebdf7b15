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
        #[cfg(feature = "cache")]
        super::cache::note_environment();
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
        check_device_types(types)?;
        let mut devices = Vec::new();
        match self.list_devices(types, &mut devices) {
            // Some drivers call a type invalid if they have no such device, even among other types.
            Err(error) if types != DeviceType::ALL && is_invalid_type(&error) => {
                for bit in 0..u64::BITS {
                    let one = types.intersection(DeviceType::from_raw(1 << bit));
                    if !one.is_empty()
                        && let Err(error) = self.list_devices(one, &mut devices)
                        && !is_invalid_type(&error)
                    {
                        return Err(error);
                    }
                }
            }
            listed => listed?,
        }
        Ok(devices)
    }

    /// Adds the devices of `types` that `devices` lacks.
    pub(crate) fn list_devices(&self, types: DeviceType, devices: &mut Vec<Device>) -> Result<()> {
        // SAFETY: the table is this platform's.
        let ids =
            unsafe { PlatformTable::device_ids(self.functions(), self.as_raw(), types.as_raw())? };
        for &raw in &ids {
            // SAFETY: a platform's root devices are always live.
            let device = unsafe { Device::share(*self, raw)? };
            if !devices.contains(&device) {
                devices.push(device);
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
}

/// Refuses a set of types that is empty, or has a bit that the specification does not define.
#[inline]
pub(super) fn check_device_types(types: DeviceType) -> Result<()> {
    // The default, CPU, GPU, accelerator and custom types.
    const DEFINED: DeviceType = DeviceType::from_raw(0b1_1111);
    if types.is_empty() || !(types == DeviceType::ALL || DEFINED.contains(types)) {
        return refuse!(InvalidInput, "{types:?} is not a set of device types");
    }
    Ok(())
}

#[inline]
pub(super) fn is_invalid_type(error: &Error) -> bool {
    matches!(
        error.code(),
        Some(ErrorCode::INVALID_DEVICE_TYPE | ErrorCode::INVALID_VALUE)
    )
}

impl fmt::Debug for Platform {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        debug_named(f, "Platform", self.name(), self.as_raw().cast())
    }
}

/// Writes `Kind("name", address)`, without the name if the driver gives none.
#[inline]
pub(super) fn debug_named(
    f: &mut fmt::Formatter<'_>,
    kind: &str,
    name: Result<String>,
    raw: *mut std::ffi::c_void,
) -> fmt::Result {
    match name {
        Ok(name) => write!(f, "{kind}({name:?}, {raw:p})"),
        Err(_) => write!(f, "{kind}({raw:p})"),
    }
}
