//! Splitting a device into sub-devices.

use crate::objects::quirks::Quirks;
use crate::objects::support::check::{if_answered, refuse_with_code, stated_limit};
use crate::objects::support::handle::{Kind, Reference};
use crate::objects::wait::callback;
use crate::raw::error::refuse;
use crate::raw::library::reply;
use crate::{
    Device, DeviceAffinityDomain, DevicePartitionProperty, PartitionProperties, Result, sys,
};
use std::sync::Arc;

impl Device {
    /// Splits the device into sub-devices, in the one way that `how` names.
    #[doc(alias = "clCreateSubDevices")]
    #[inline]
    pub fn partition(&self, how: &PartitionProperties) -> Result<Vec<Self>> {
        let platform = self.cached_platform();
        let cl = platform.functions();
        if cl.clCreateSubDevices.is_none() {
            return Err(crate::Error::missing("clCreateSubDevices"));
        }
        self.check_partition(how.as_raw())?;
        let quirks = Quirks::of(platform)?;
        // SAFETY: the list is terminated, and the driver gets the room that it is told of. Each
        // sub-device comes with one reference.
        unsafe {
            let made = reply::counted(&|room, devices, count| {
                cl.clCreateSubDevices(self.as_raw(), how.as_ptr(), room, devices, count)
            })?;
            let own = |raw: sys::cl_device_id| {
                let mut reference = Reference::new(cl, raw.cast(), Self::release)
                    .with_parent(Some(self.0.keep_alive()));
                if quirks.queue_does_not_retain_sub_device {
                    let owner = callback::with_late_drop(Arc::new(reference));
                    reference = Reference::held_by(cl, raw.cast(), Some(owner));
                }
                Self::from_reference(platform, reference, ())
            };
            Ok(made.into_iter().map(own).collect())
        }
    }

    #[inline]
    fn check_partition(&self, list: &[isize]) -> Result<()> {
        let [scheme, values @ .., _end] = list else {
            return refuse!(
                InvalidInput,
                "the partition properties name no way to split the device"
            );
        };
        let scheme = DevicePartitionProperty::from_raw(*scheme);
        if if_answered(self.partition_properties())?.is_some_and(|known| !known.contains(&scheme)) {
            return refuse_with_code!(
                INVALID_VALUE,
                "{} cannot be split by {scheme:?}",
                self.name()?
            );
        }
        match (scheme, values) {
            (DevicePartitionProperty::EQUALLY, &[units]) => self.check_counts(&[units]),
            (DevicePartitionProperty::BY_COUNTS, [counts @ .., 0]) if !counts.contains(&0) => {
                self.check_counts(counts)
            }
            (DevicePartitionProperty::BY_AFFINITY_DOMAIN, &[domain]) => {
                self.check_domain(DeviceAffinityDomain::from_raw(domain as u64))
            }
            (
                DevicePartitionProperty::EQUALLY
                | DevicePartitionProperty::BY_COUNTS
                | DevicePartitionProperty::BY_AFFINITY_DOMAIN,
                _,
            ) => refuse!(
                InvalidInput,
                "the partition properties name more than one way to split the device"
            ),
            #[cfg(feature = "cl_intel_device_partition_by_names")]
            _ if list[0] == sys::CL_DEVICE_PARTITION_BY_NAMES_INTEL => self.check_names(values),
            _ => Ok(()),
        }
    }

    /// `counts` are the compute units of sub-devices that must all exist at once.
    #[inline]
    fn check_counts(&self, counts: &[isize]) -> Result<()> {
        if counts.is_empty() || counts.contains(&0) {
            return refuse!(
                InvalidInput,
                "a partition needs a sub-device, and each needs a compute unit"
            );
        }
        let units: u64 = counts.iter().map(|&count| u64::from(count as u32)).sum();
        let most_units = stated_limit(self.max_compute_units().map(u64::from))?;
        if units > most_units {
            return refuse_with_code!(
                INVALID_DEVICE_PARTITION_COUNT,
                "the partition needs {units} compute units, and the device has {most_units}"
            );
        }
        let most_parts = stated_limit(self.partition_max_sub_devices().map(u64::from))?;
        if counts.len() as u64 > most_parts {
            return refuse_with_code!(
                INVALID_DEVICE_PARTITION_COUNT,
                "the partition has {} sub-devices, and the device's limit is {most_parts}",
                counts.len()
            );
        }
        Ok(())
    }

    #[inline]
    fn check_domain(&self, domain: DeviceAffinityDomain) -> Result<()> {
        let last = DeviceAffinityDomain::NEXT_PARTITIONABLE.as_raw();
        if !domain.as_raw().is_power_of_two() || domain.as_raw() > last {
            return refuse!(InvalidInput, "{domain:?} is not one affinity domain");
        }
        match if_answered(self.partition_affinity_domain())? {
            Some(known) if domain.as_raw() != last && !known.contains(domain) => refuse_with_code!(
                INVALID_VALUE,
                "{} cannot be split by {domain:?}, only by {known:?}",
                self.name()?
            ),
            _ => Ok(()),
        }
    }

    /// `list` has the indices of compute units, and then the value that ends them.
    #[cfg(feature = "cl_intel_device_partition_by_names")]
    #[inline]
    fn check_names(&self, list: &[isize]) -> Result<()> {
        let units = stated_limit(self.max_compute_units().map(u64::from))?;
        let [names @ .., -1] = list else {
            return refuse!(
                InvalidInput,
                "the partition properties name more than one way to split the device"
            );
        };
        let is_wrong =
            |index: usize| names[index] as u64 >= units || names[..index].contains(&names[index]);
        if names.is_empty() || (0..names.len()).any(is_wrong) {
            return refuse!(
                InvalidInput,
                "{names:?} must be different compute units among the device's {units}"
            );
        }
        Ok(())
    }
}
