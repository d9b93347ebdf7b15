//! Contexts, queues and samplers.

use std::ffi::{CStr, c_char};

use clbind::sys::*;

use super::{device, function};
use crate::Call;
use crate::objects::{Body, handles_of};
use crate::reply::{Reply, list, value};
use crate::schedule::Queue;
use crate::state::{Outcome, State, require};

pub(super) fn create(state: &mut State, call: &Call) -> Outcome {
    let devices = match call.find("devices") {
        Some(devices) => devices.items.clone(),
        None => {
            let named = call.property(CL_CONTEXT_PLATFORM);
            let platform = named.unwrap_or(state.platforms[call.platform]);
            device::of_type(state, platform, call.get("device_type"))?
        }
    };
    require(!devices.is_empty(), CL_INVALID_VALUE)?;
    let platform_of = |device: &usize| state.objects[device].platform;
    let platform = platform_of(&devices[0]);
    let together = devices.iter().all(|other| platform_of(other) == platform);
    require(together, CL_INVALID_DEVICE)?;
    let body = Body::Context(devices.clone());
    Ok(state.create(Some(call), "cl_context", devices, body))
}

pub(crate) fn diagnose(state: &mut State, context: usize, text: &'static CStr) {
    type Notify = extern "system" fn(*const c_char, usize, usize, usize);
    let origin = state.origin(context);
    let user_data = origin.get("user_data");
    // SAFETY: that is the parameter's type.
    if let Some(notify) = unsafe { function::<Notify>(origin, "pfn_notify") } {
        state
            .callbacks
            .push(Box::new(move || notify(text.as_ptr(), 0, 0, user_data)));
    }
}

pub(super) fn info(state: &mut State, _: &Call, handle: usize, query: u32) -> Outcome<Reply> {
    Ok(match query {
        CL_CONTEXT_REFERENCE_COUNT => value(state.object(handle).references),
        CL_CONTEXT_NUM_DEVICES => value(state.context_devices(handle)?.len() as u32),
        CL_CONTEXT_DEVICES => list(state.context_devices(handle)?),
        CL_CONTEXT_PROPERTIES => list(state.origin(handle).items("properties")),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub(super) fn create_queue(state: &mut State, call: &Call) -> Outcome {
    let devices = state.context_devices(call.get("context"))?;
    require(devices.contains(&call.get("device")), CL_INVALID_DEVICE)?;
    let properties = match call.command {
        "clCreateCommandQueue" => call.get("properties"),
        _ => call.property(CL_QUEUE_PROPERTIES).unwrap_or(0),
    } as cl_command_queue_properties;
    let body = Body::Queue(Queue { properties });
    Ok(state.create(Some(call), "cl_command_queue", handles_of(call), body))
}

pub(super) fn queue_info(state: &mut State, _: &Call, handle: usize, query: u32) -> Outcome<Reply> {
    let origin = state.origin(handle);
    Ok(match query {
        CL_QUEUE_CONTEXT => value(origin.get("context")),
        CL_QUEUE_DEVICE => value(origin.get("device")),
        CL_QUEUE_REFERENCE_COUNT => value(state.object(handle).references),
        CL_QUEUE_PROPERTIES => value(state.queue(handle)?.properties),
        CL_QUEUE_PROPERTIES_ARRAY if state.version_of(handle) >= (3, 0) => {
            list(origin.items("properties"))
        }
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub(super) fn sampler_info(
    state: &mut State,
    _: &Call,
    handle: usize,
    query: u32,
) -> Outcome<Reply> {
    let origin = state.origin(handle);
    let setting = |parameter, default| {
        let direct = origin.find(parameter).map(|found| found.value as usize);
        value(
            direct
                .or(origin.property(query))
                .map_or(default, |set| set as u32),
        )
    };
    Ok(match query {
        CL_SAMPLER_CONTEXT => value(origin.get("context")),
        CL_SAMPLER_REFERENCE_COUNT => value(state.objects[&handle].references),
        CL_SAMPLER_NORMALIZED_COORDS => setting("normalized_coords", CL_TRUE),
        CL_SAMPLER_ADDRESSING_MODE => setting("addressing_mode", CL_ADDRESS_CLAMP),
        CL_SAMPLER_FILTER_MODE => setting("filter_mode", CL_FILTER_NEAREST),
        _ => return Err(CL_INVALID_VALUE),
    })
}
