//! What a device allows one kernel: the size of a work-group, and local memory.

use super::Kernel;
use super::argument::{Arg, Value};
use super::range::Work;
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
    required_size: [usize; 3],
}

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

    pub(super) fn requires_a_size(&self) -> bool {
        self.required_size[0] != 0
    }

    /// Whether no launch fits, whatever its arguments.
    pub(super) fn is_exceeded(&self) -> bool {
        self.own_local_memory > self.local_memory
    }
}

impl Kernel {
    /// Checks `work`, gives it the kernel's required work-group size if it has none, and rounds it up
    /// if it asks for that. The new global size is stored in `rounded`.
    #[inline(always)]
    pub(crate) fn complete<'a>(
        &'a self,
        device: &Device,
        mut work: Work<'a>,
        rounded: &'a mut [usize; 3],
    ) -> Result<Work<'a>> {
        if work.local.is_none() && self.requires_a_size {
            work.local = self.required_size(device, work.global.len());
        }
        if work.rounds_up {
            work.round_up(rounded)?;
        }
        work.check()?;
        Ok(work)
    }

    fn required_size(&self, device: &Device, dimensions: usize) -> Option<&[usize]> {
        for limits in &self.limits {
            if limits.device == device.as_raw().addr() && limits.requires_a_size() {
                return Some(&limits.required_size[..dimensions]);
            }
        }
        None
    }

    /// Refuses a launch on `device` that is past a stated limit. Some drivers would end the process.
    ///
    /// For a launch without a work-group size or local arguments, the compiler leaves only one test of a flag.
    #[inline(always)]
    pub(super) fn check_limits(
        &self,
        device: &Device,
        work_group: Option<&[usize]>,
        arguments: &[Arg<'_>],
    ) -> Result<()> {
        let mut passed = 0usize;
        for argument in arguments {
            if let Value::Local(len) = argument.value {
                passed = passed.saturating_add(len.saturating_mul(argument.of.size));
            }
        }
        if passed == 0 && work_group.is_none() && !self.exceeds_a_limit {
            return Ok(());
        }
        for limits in &self.limits {
            if limits.device != device.as_raw().addr() {
                continue;
            }
            if limits.own_local_memory.saturating_add(passed as u64) > limits.local_memory {
                return self.refuse_local_memory(limits, arguments);
            }
            if let Some(sizes) = work_group {
                return self.check_work_group(limits, sizes);
            }
        }
        Ok(())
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

    #[inline]
    fn check_work_group(&self, limits: &Limits, sizes: &[usize]) -> Result<()> {
        let size = |axis: usize| if axis < sizes.len() { sizes[axis] } else { 1 };
        let [x, y, z] = [size(0), size(1), size(2)];
        let [most_x, most_y, most_z] = limits.work_item_sizes;
        let [required_x, required_y, required_z] = limits.required_size;
        let name = &self.name;
        if required_x != 0 && (x != required_x || y != required_y || z != required_z) {
            return refuse_with_code!(
                INVALID_WORK_GROUP_SIZE,
                "kernel `{name}` requires a work-group size of [{required_x}, {required_y}, {required_z}], \
                 not {sizes:?}"
            );
        }
        if x.saturating_mul(y).saturating_mul(z) as u64 > limits.work_group_size {
            return refuse_with_code!(
                INVALID_WORK_GROUP_SIZE,
                "kernel `{name}`: the work-group size {sizes:?} is over the device's limit of {} work items",
                limits.work_group_size
            );
        }
        if x > most_x || y > most_y || z > most_z {
            return refuse_with_code!(
                INVALID_WORK_ITEM_SIZE,
                "kernel `{name}`: the work-group size {sizes:?} is over the device's limits of \
                 [{most_x}, {most_y}, {most_z}]"
            );
        }
        Ok(())
    }
}
