//! Finding and choosing devices.

use crate::objects::support::check::if_answered;
use crate::raw::error::refuse;
use crate::{Device, DeviceType, Error, ErrorKind, Platform, Result};

impl Device {
    /// Every device of every platform, in the order that `CLBIND_DEVICE` counts in.
    ///
    /// A platform that fails to list its devices is passed over; [`Platform::devices`] gives its error.
    /// That is the result here only if no other platform has a device.
    pub fn all() -> Result<Vec<Self>> {
        let mut devices = Vec::new();
        let mut failure = None;
        for platform in &Platform::all()? {
            match platform.list_devices(DeviceType::ALL, &mut devices) {
                Err(error) if matches!(error.command(), Some("clGetDeviceIDs") | None) => {
                    failure = Some(error)
                }
                listed => listed?,
            }
        }
        match failure {
            Some(error) if devices.is_empty() => Err(error),
            _ => Ok(devices),
        }
    }

    /// The first available GPU, or else the first available device.
    ///
    /// The environment variable `CLBIND_DEVICE` overrides the choice, as in [`Device::find`].
    pub fn preferred() -> Result<Self> {
        if let Some(wanted) = std::env::var_os("CLBIND_DEVICE")
            && !wanted.is_empty()
        {
            return Self::find(&wanted.to_string_lossy());
        }
        let devices = Self::all()?;
        let mut fallback = None;
        for device in &devices {
            // A device that does not answer must not keep the others from being chosen.
            if matches!(if_answered(device.available())?, Some(true)) {
                if matches!(if_answered(device.device_type())?, Some(types) if types.contains(DeviceType::GPU))
                {
                    return Ok(device.clone());
                }
                fallback = fallback.or(Some(device));
            }
        }
        match fallback {
            Some(device) => Ok(device.clone()),
            None => Err(nothing_found("no OpenCL device is available", &devices)?),
        }
    }

    /// The device with this index in [`Device::all`], or else the first whose name, or whose
    /// platform's name, contains `wanted` in any case.
    pub fn find(wanted: &str) -> Result<Self> {
        let devices = Self::all()?;
        let part = wanted.trim_ascii();
        let matches = |name: Option<String>| {
            (name.unwrap_or_default().to_ascii_lowercase()).contains(&part.to_ascii_lowercase())
        };
        // A single digit is always an index, since almost every name contains some digit.
        match part.parse::<usize>() {
            Ok(index) if index < devices.len() => return Ok(devices[index].clone()),
            Ok(_) if part.len() == 1 => {}
            _ => {
                let mut by_platform = None;
                for device in &devices {
                    if matches(if_answered(device.name())?) {
                        return Ok(device.clone());
                    }
                    if by_platform.is_none()
                        && matches(if_answered(device.cached_platform().name())?)
                    {
                        by_platform = Some(device);
                    }
                }
                if let Some(device) = by_platform {
                    return Ok(device.clone());
                }
            }
        }
        Err(nothing_found(
            &format!("no OpenCL device matches {wanted:?}"),
            &devices,
        )?)
    }

    /// The device's clock and the host's, read at one moment, in nanoseconds.
    #[cfg(feature = "cl21")]
    #[doc(alias = "clGetDeviceAndHostTimer")]
    #[inline]
    pub fn device_and_host_timer(&self) -> Result<(u64, u64)> {
        let mut device = 0;
        let mut host = 0;
        // SAFETY: the device is live and both outputs are valid.
        unsafe {
            self.cached_platform().functions().clGetDeviceAndHostTimer(
                self.as_raw(),
                &mut device,
                &mut host,
            )?
        };
        Ok((device, host))
    }

    /// The host's clock as the device sees it, in nanoseconds.
    #[cfg(feature = "cl21")]
    #[doc(alias = "clGetHostTimer")]
    #[inline]
    pub fn host_timer(&self) -> Result<u64> {
        let mut host = 0;
        // SAFETY: the device is live and the output is valid.
        unsafe {
            self.cached_platform()
                .functions()
                .clGetHostTimer(self.as_raw(), &mut host)?
        };
        Ok(host)
    }
}

/// An error that lists what there is.
fn nothing_found(problem: &str, devices: &[Device]) -> Result<Error> {
    let platforms = Platform::all()?;
    if platforms.is_empty() {
        return refuse!(
            NoDevice,
            "{problem}: the OpenCL library finds no driver. Install your GPU vendor's, or a CPU one \
             (on Debian and Ubuntu: pocl-opencl-icd)."
        );
    }
    // The devices come platform by platform.
    let mut list = String::new();
    let mut index = 0;
    for platform in &platforms {
        let name = platform.name().unwrap_or_default();
        let first = index;
        while index < devices.len() && devices[index].cached_platform() == *platform {
            list += &format!(
                "\n  {index}: {} ({name})",
                devices[index].name().unwrap_or_default()
            );
            index += 1;
        }
        if index == first {
            list += &format!("\n  no device on {name}");
            if let Err(error) = platform.list_devices(DeviceType::ALL, &mut Vec::new()) {
                list += &format!(": {error}");
            }
        }
    }
    Ok(Error::new(
        ErrorKind::NoDevice,
        format_args!("{problem}. Found:{list}"),
    ))
}

impl std::fmt::Debug for Device {
    #[inline]
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        super::platform::debug_named(f, "Device", self.name(), self.0.raw())
    }
}
