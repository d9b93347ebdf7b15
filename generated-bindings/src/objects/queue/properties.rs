//! Which flags and properties a new queue may have.

use crate::objects::support::check::if_answered;
use crate::raw::error::refuse;
use crate::{CommandQueueProperties as Flags, Device, Result};

/// Refuses flags that the specification does not define, or not together.
pub(super) fn check_flags(device: &Device, flags: Flags) -> Result<()> {
    // Some drivers take these without listing them, and the others refuse them by themselves.
    let usual = Flags::OUT_OF_ORDER_EXEC_MODE_ENABLE.union(Flags::PROFILING_ENABLE);
    let other = flags.difference(usual);
    if other.is_empty() {
        return Ok(());
    }
    #[cfg(feature = "cl20")]
    let other = other.difference(check_on_device(device, flags)?);
    // An extension's flag is known by its name, or by the device's listing it.
    let listed = if_answered(device.queue_properties())?.unwrap_or(other);
    let unlisted = other.difference(listed);
    if !unlisted.is_empty() && !unlisted.is_defined() {
        return refuse!(InvalidInput, "a queue has no flag {unlisted:?}");
    }
    Ok(())
}

/// Checks the flags of an on-device queue, and gives them.
#[cfg(feature = "cl20")]
fn check_on_device(device: &Device, flags: Flags) -> Result<Flags> {
    let on_device = flags.intersection(Flags::ON_DEVICE.union(Flags::ON_DEVICE_DEFAULT));
    if on_device.is_empty() {
        return Ok(on_device);
    }
    if !flags.contains(Flags::ON_DEVICE.union(Flags::OUT_OF_ORDER_EXEC_MODE_ENABLE)) {
        return refuse!(
            InvalidInput,
            "an on-device queue needs ON_DEVICE and OUT_OF_ORDER_EXEC_MODE_ENABLE, but has {flags:?}"
        );
    }
    // Some drivers end the process instead of refusing.
    if device
        .cached_platform()
        .functions()
        .clCreateCommandQueueWithProperties
        .is_none()
        || matches!(if_answered(device.max_on_device_queues())?, Some(0))
    {
        return refuse!(Unsupported, "{} has no on-device queues", device.name()?);
    }
    Ok(on_device)
}

/// Refuses a value that the specification forbids for `key`. Vendors' keys are left to their drivers.
#[cfg(feature = "cl20")]
#[inline]
pub(super) fn check_property(device: &Device, flags: Flags, key: u64, value: u64) -> Result<()> {
    use crate::objects::support::check::{refuse_with_code, stated_limit};
    use crate::sys;
    const SIZE: u64 = sys::CL_QUEUE_SIZE as u64;
    match key {
        SIZE if !super::is_on_device(flags) => {
            refuse!(InvalidInput, "only an on-device queue has a size")
        }
        SIZE => {
            let limit = stated_limit(device.queue_on_device_max_size().map(u64::from))?;
            if value > limit {
                return refuse_with_code!(
                    INVALID_VALUE,
                    "an on-device queue of {value} bytes is over the device's limit of {limit} bytes"
                );
            }
            Ok(())
        }
        #[cfg(feature = "cl_khr_priority_hints")]
        sys::CL_QUEUE_PRIORITY_KHR => check_hint("priority", flags, value),
        #[cfg(feature = "cl_khr_throttle_hints")]
        sys::CL_QUEUE_THROTTLE_KHR => check_hint("throttle", flags, value),
        _ => Ok(()),
    }
}

/// Both hints have one bit each for high, medium and low.
#[cfg(all(
    feature = "cl20",
    any(feature = "cl_khr_priority_hints", feature = "cl_khr_throttle_hints")
))]
#[inline]
fn check_hint(name: &str, flags: Flags, value: u64) -> Result<()> {
    if !matches!(value, 1 | 2 | 4) {
        return refuse!(
            InvalidInput,
            "a queue's {name} is high, medium or low, not {value:#x}"
        );
    }
    if super::is_on_device(flags) {
        return refuse!(InvalidInput, "an on-device queue has no {name}");
    }
    Ok(())
}
