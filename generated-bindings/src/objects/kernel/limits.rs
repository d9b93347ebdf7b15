//! What a device allows one kernel: the size of a work-group, and local memory.

use super::Kernel;
use super::argument::{Arg, Value};
use crate::objects::support::check::{if_answered, refuse_with_code, stated_limit};
use crate::raw::error::refuse;
use crate::{Device, KernelHandle, Result, sys};

/// A kernel's limits on one device. A limit that the driver does not state is the largest number.
pub(super) struct Limits {
    /// The address of the device's handle.
    device: usize,
    local_memory: u64,
    /// The local memory of the kernel's own variables.
    own_local_memory: u64,
    /// The device's limit. The kernel's can be lower, but some drivers run larger groups than that says.
    work_group_size: u64,
    work_item_sizes: [usize; 3],
    /// From `reqd_work_group_size`, or else zeros.
    pub(super) required_size: [usize; 3],
}

/// The limit that a launch is past.
#[derive(Clone, Copy)]
pub(super) enum Excess {
    LocalMemory,
    NotTheRequiredSize,
    WorkGroupSize,
    WorkItemSizes,
}

/// For a device that is not among the context's, as when a driver names the parent of a sub-device.
static UNKNOWN: Limits = Limits {
    device: 0,
    local_memory: u64::MAX,
    own_local_memory: 0,
    work_group_size: u64::MAX,
    work_item_sizes: [usize::MAX; 3],
    required_size: [0; 3],
};

impl Limits {
    /// Once arguments are set, the driver counts them into the kernel's own local memory.
    pub(super) fn read(kernel: &KernelHandle, device: &Device, is_new: bool) -> Result<Self> {
        let item_sizes = device.device_info(sys::CL_DEVICE_MAX_WORK_ITEM_SIZES);
        let own_local_memory = if_answered(kernel.local_mem_size(device))?;
        let group_size = match device.max_work_group_size() {
            Ok(size) => Ok(size as u64),
            Err(error) => Err(error),
        };
        Ok(Self {
            device: device.as_raw().addr(),
            local_memory: stated_limit(device.local_mem_size())?,
            own_local_memory: if is_new {
                own_local_memory.unwrap_or(0)
            } else {
                0
            },
            work_group_size: stated_limit(group_size)?,
            work_item_sizes: if_answered(item_sizes.value())?.unwrap_or([usize::MAX; 3]),
            required_size: if_answered(kernel.compile_work_group_size(device))?.unwrap_or([0; 3]),
        })
    }

    /// The stated limit that a launch is past, if any. Some drivers would end the process.
    #[inline(always)]
    pub(super) fn excess(
        &self,
        work_group: Option<&[usize]>,
        arguments: &[Arg<'_>],
    ) -> Option<Excess> {
        let mut local_memory = self.own_local_memory;
        for argument in arguments {
            if let Value::Local(len) = argument.value {
                local_memory =
                    local_memory.saturating_add(len.saturating_mul(argument.of.size) as u64);
            }
        }
        if local_memory > self.local_memory {
            return Some(Excess::LocalMemory);
        }
        let [x, y, z] = match *work_group? {
            [x] => [x, 1, 1],
            [x, y] => [x, y, 1],
            [x, y, z] => [x, y, z],
            _ => return None,
        };
        let [required_x, required_y, required_z] = self.required_size;
        let [most_x, most_y, most_z] = self.work_item_sizes;
        if required_x != 0 && (x != required_x || y != required_y || z != required_z) {
            Some(Excess::NotTheRequiredSize)
        } else if x.saturating_mul(y).saturating_mul(z) as u64 > self.work_group_size {
            Some(Excess::WorkGroupSize)
        } else if x > most_x || y > most_y || z > most_z {
            Some(Excess::WorkItemSizes)
        } else {
            None
        }
    }
}

impl Kernel {
    #[inline(always)]
    pub(super) fn limits_on(&self, device: &Device) -> &Limits {
        for limits in &self.limits {
            if limits.device == device.0.raw::<()>().addr() {
                return limits;
            }
        }
        &UNKNOWN
    }

    /// Refuses a launch that is past one of `limits`.
    pub(super) fn check_limits(
        &self,
        limits: &Limits,
        work_group: Option<&[usize]>,
        arguments: &[Arg<'_>],
    ) -> Result<()> {
        let name = &self.name;
        let sizes = work_group.unwrap_or(&[]);
        match limits.excess(work_group, arguments) {
            None => Ok(()),
            Some(Excess::LocalMemory) => self.refuse_local_memory(limits, arguments),
            Some(Excess::NotTheRequiredSize) => refuse_with_code!(
                INVALID_WORK_GROUP_SIZE,
                "kernel `{name}` requires a work-group size of {:?}, not {sizes:?}",
                &limits.required_size[..]
            ),
            Some(Excess::WorkGroupSize) => refuse_with_code!(
                INVALID_WORK_GROUP_SIZE,
                "kernel `{name}`: the work-group size {sizes:?} is over the device's limit of {} work items",
                limits.work_group_size
            ),
            Some(Excess::WorkItemSizes) => refuse_with_code!(
                INVALID_WORK_ITEM_SIZE,
                "kernel `{name}`: the work-group size {sizes:?} is over the device's limits of {:?}",
                &limits.work_item_sizes[..]
            ),
        }
    }

    #[cold]
    fn refuse_local_memory(&self, limits: &Limits, arguments: &[Arg<'_>]) -> Result<()> {
        let mut total = u128::from(limits.own_local_memory);
        let mut parts = format!("{total} for its variables");
        for (index, argument) in arguments.iter().enumerate() {
            if let Value::Local(len) = argument.value {
                let bytes = len as u128 * argument.of.size as u128;
                total += bytes;
                parts += &format!(", {bytes} for {}", self.parameters[index].label(index));
            }
        }
        refuse!(
            OutOfBounds,
            "kernel `{}` needs {total} bytes of local memory, and the device has {}: {parts}",
            self.name,
            limits.local_memory
        )
    }
}
