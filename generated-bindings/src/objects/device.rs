//! Finding, choosing and partitioning devices.

use crate::raw::error::refuse;
use crate::{Device, DeviceType, Error, ErrorKind, Platform, Result};

impl Device {
    /// Every device of every platform, in the order that `CLBIND_DEVICE` counts in.
    pub fn all() -> Result<Vec<Self>> {
        let mut devices = Vec::new();
        for platform in &Platform::all()? {
            platform.list_devices(DeviceType::ALL, &mut devices)?;
        }
        Ok(devices)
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
            if device.available()? {
                if device.device_type()?.contains(DeviceType::GPU) {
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
        let matches = |name: String| {
            name.to_ascii_lowercase()
                .contains(&part.to_ascii_lowercase())
        };
        // One digit is always an index: a name that happens to contain it would be a surprise.
        match part.parse::<usize>() {
            Ok(index) if index < devices.len() => return Ok(devices[index].clone()),
            Ok(_) if part.len() == 1 => {}
            _ => {
                let mut by_platform = None;
                for device in &devices {
                    if matches(device.name()?) {
                        return Ok(device.clone());
                    }
                    if by_platform.is_none() && matches(device.cached_platform().name()?) {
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

    /// Splits the device into sub-devices.
    #[cfg(feature = "cl12")]
    #[doc(alias = "clCreateSubDevices")]
    #[inline]
    pub fn partition(&self, how: &crate::PartitionProperties) -> Result<Vec<Self>> {
        use crate::objects::support::handle::{Kind, Reference};
        if how.as_raw().is_empty() {
            return refuse!(
                InvalidInput,
                "the partition properties name no way to split the device"
            );
        }
        let platform = self.cached_platform();
        // SAFETY: the list is terminated, and the driver gets the room that it is told of. Each
        // sub-device comes with one reference.
        unsafe {
            let made = crate::raw::library::reply::counted(&|room, devices, count| {
                platform.functions().clCreateSubDevices(
                    self.as_raw(),
                    how.as_ptr(),
                    room,
                    devices,
                    count,
                )
            })?;
            Ok(made
                .into_iter()
                .map(|raw| Reference::new(platform.functions(), raw.cast(), Self::release))
                .map(|reference| {
                    Self::from_reference(
                        platform,
                        reference.with_parent(Some(self.0.keep_alive())),
                        (),
                    )
                })
                .collect())
        }
    }

    /// The device's clock and the host's, read at one moment, in nanoseconds.
    #[cfg(feature = "cl21")]
    #[doc(alias = "clGetDeviceAndHostTimer")]
    #[inline]
    pub fn device_and_host_timer(&self) -> Result<(u64, u64)> {
        let (mut device, mut host) = (0, 0);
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
    let (mut list, mut index) = (String::new(), 0);
    for platform in &platforms {
        let (name, first) = (platform.name()?, index);
        while index < devices.len() && devices[index].cached_platform() == *platform {
            list += &format!("\n  {index}: {} ({name})", devices[index].name()?);
            index += 1;
        }
        if index == first {
            list += &format!("\n  no device on {name}");
        }
    }
    Ok(Error::new(
        ErrorKind::NoDevice,
        format_args!("{problem}. Found:{list}"),
    ))
}
