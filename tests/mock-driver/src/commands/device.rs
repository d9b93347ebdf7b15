//! Devices and sub-devices.

use clbind::sys::*;

use super::platform::{extension_names, extension_revisions, version_number, version_text};
use super::source::BUILT_IN_KERNELS;
use crate::call::read;
use crate::memory::BASE_ALIGNMENT;
use crate::objects::Body;
use crate::reply::{self, Reply, boolean, enumerate, text, value};
use crate::state::{Outcome, State, require};
use crate::{Call, DeviceConfig};

pub(super) const LARGEST_ALLOCATION: usize = 8 << 30;

#[derive(Clone, Copy)]
pub(crate) struct Device {
    /// Its root device's place in the platform's settings.
    pub index: usize,
    pub units: usize,
}

pub(super) fn config(state: &mut State, device: usize) -> Outcome<&DeviceConfig> {
    let index = state.device(device)?.index;
    Ok(&state.config.platforms[state.objects[&device].platform].devices[index])
}

pub(super) fn of_type(state: &mut State, platform: usize, kind: usize) -> Outcome<Vec<usize>> {
    let mut devices = state.platform_devices(platform)?.clone();
    match kind as cl_device_type {
        CL_DEVICE_TYPE_DEFAULT => devices.truncate(1),
        kind => devices.retain(|&device| config(state, device).is_ok_and(|c| c.kind & kind != 0)),
    }
    require(!devices.is_empty(), CL_DEVICE_NOT_FOUND)?;
    Ok(devices)
}

pub(super) fn list(state: &mut State, call: &Call) -> Outcome {
    let devices = of_type(state, call.get("platform"), call.get("device_type"))?;
    enumerate(call, &devices)
}

pub(super) fn partition(state: &mut State, call: &Call) -> Outcome {
    let parent = call.get("in_device");
    let Device { index, units } = *state.device(parent)?;
    let property = |index| read::<usize>(call.get("properties") + index * size_of::<usize>());
    let shares: Vec<_> = match property(0) as cl_device_partition_property {
        CL_DEVICE_PARTITION_EQUALLY if property(1) > 0 => vec![property(1); units / property(1)],
        CL_DEVICE_PARTITION_BY_COUNTS => (1..).map(property).take_while(|&n| n > 0).collect(),
        CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN => vec![units / 2; 2],
        _ => return Err(CL_INVALID_VALUE),
    };
    let possible = (1..=units).contains(&shares.iter().sum());
    require(possible, CL_DEVICE_PARTITION_FAILED)?;
    if call.get("out_devices") == 0 {
        return enumerate(call, &shares);
    }
    require(call.get("num_devices") >= shares.len(), CL_INVALID_VALUE)?;
    let devices = shares.into_iter().map(|units| {
        let body = Body::Device(Device { index, units });
        state.create(Some(call), "cl_device_id", vec![parent], body)
    });
    enumerate(call, &devices.collect::<Vec<_>>())
}

pub(super) fn timers(state: &mut State, call: &Call) -> Outcome {
    state.clock += 1;
    call.put("device_timestamp", state.clock);
    call.put("host_timestamp", state.clock);
    Ok(0)
}

pub(super) fn info(state: &mut State, _: &Call, handle: usize, query: u32) -> Outcome<Reply> {
    let units = state.device(handle)?.units as u32;
    let device = config(state, handle)?.clone();
    let object = &state.objects[&handle];
    let platform = &state.config.platforms[object.platform];
    let version = device.version.unwrap_or(platform.version);
    // The core queries are numbered in the order of their versions.
    let since = match query {
        CL_DEVICE_LINKER_AVAILABLE..=CL_DEVICE_PRINTF_BUFFER_SIZE => (1, 2),
        CL_DEVICE_IMAGE_PITCH_ALIGNMENT..=CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT => (2, 0),
        CL_DEVICE_IL_VERSION..=CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS => (2, 1),
        CL_DEVICE_NUMERIC_VERSION..=CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED => (3, 0),
        _ => (1, 0),
    };
    require(version >= since, CL_INVALID_VALUE)?;
    Ok(match query {
        CL_DEVICE_TYPE => value(device.kind),
        CL_DEVICE_NAME => text(&device.name),
        CL_DEVICE_VENDOR => text("clbind"),
        CL_DEVICE_PROFILE => text("FULL_PROFILE"),
        CL_DRIVER_VERSION => text("1.0"),
        CL_DEVICE_VERSION => version_text(version),
        CL_DEVICE_NUMERIC_VERSION => version_number(version),
        CL_DEVICE_OPENCL_C_VERSION => text("OpenCL C 1.1 mock"),
        CL_DEVICE_EXTENSIONS => extension_names(platform),
        CL_DEVICE_EXTENSIONS_WITH_VERSION => extension_revisions(platform),
        CL_DEVICE_BUILT_IN_KERNELS => text(&BUILT_IN_KERNELS.join(";")),
        CL_DEVICE_IL_VERSION => text("SPIR-V_1.0"),
        CL_DEVICE_PLATFORM => value(state.platforms[object.platform]),
        CL_DEVICE_PARENT_DEVICE => value(object.origin.as_ref().map_or(0, |_| object.parents[0])),
        CL_DEVICE_REFERENCE_COUNT => value(object.references),
        CL_DEVICE_MAX_COMPUTE_UNITS | CL_DEVICE_PARTITION_MAX_SUB_DEVICES => value(units),
        CL_DEVICE_PARTITION_PROPERTIES => {
            reply::list(&[CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS])
        }
        CL_DEVICE_HOST_UNIFIED_MEMORY => boolean(device.kind != CL_DEVICE_TYPE_GPU),
        CL_DEVICE_AVAILABLE
        | CL_DEVICE_COMPILER_AVAILABLE
        | CL_DEVICE_LINKER_AVAILABLE
        | CL_DEVICE_ENDIAN_LITTLE
        | CL_DEVICE_IMAGE_SUPPORT
        | CL_DEVICE_PIPE_SUPPORT => boolean(true),
        CL_DEVICE_ADDRESS_BITS => value(usize::BITS),
        CL_DEVICE_MEM_BASE_ADDR_ALIGN => value(BASE_ALIGNMENT as u32 * 8),
        CL_DEVICE_MAX_MEM_ALLOC_SIZE if state.has_quirk("allocation_limit_is_too_low") => {
            value(2u64 << 20)
        }
        CL_DEVICE_MAX_MEM_ALLOC_SIZE => value(LARGEST_ALLOCATION as u64),
        CL_DEVICE_GLOBAL_MEM_SIZE => value(4 * LARGEST_ALLOCATION as u64),
        CL_DEVICE_LOCAL_MEM_SIZE => value(1u64 << 16),
        CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS => value(3u32),
        CL_DEVICE_MAX_WORK_GROUP_SIZE => value(256usize),
        CL_DEVICE_MAX_WORK_GROUP_SIZES => reply::list(&[256usize; 3]),
        CL_DEVICE_IMAGE2D_MAX_WIDTH..=CL_DEVICE_IMAGE3D_MAX_DEPTH
        | CL_DEVICE_IMAGE_MAX_BUFFER_SIZE
        | CL_DEVICE_IMAGE_MAX_ARRAY_SIZE => value(4096usize),
        CL_DEVICE_EXECUTION_CAPABILITIES => value(CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL),
        CL_DEVICE_QUEUE_ON_HOST_PROPERTIES | CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES => {
            value(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE)
        }
        CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES => value(CL_DEVICE_QUEUE_SUPPORTED),
        CL_DEVICE_SVM_CAPABILITIES => {
            value(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER)
        }
        CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR => value(0u64),
        CL_DEVICE_UUID => {
            let place = object.platform * 16 + state.device(handle)?.index;
            value([place as u8; 16])
        }
        _ => return Err(CL_INVALID_VALUE),
    })
}
