//! Platforms, and the extensions that they advertise.

use clbind::sys::*;

use super::Device;
use crate::entry::command;
use crate::objects::Body;
use crate::reply::{self, Reply, enumerate, text, value};
use crate::state::{Outcome, State, require};
use crate::{Call, PlatformConfig, Version};

pub(super) fn list(state: &mut State, call: &Call) -> Outcome {
    for platform in state.platforms.len()..state.config.platforms.len() {
        let handle = state.create(None, "cl_platform_id", Vec::new(), Body::Plain);
        let devices = (0..state.config.platforms[platform].devices.len()).map(|index| {
            let body = Body::Device(Device { index, units: 8 });
            state.create(None, "cl_device_id", vec![handle], body)
        });
        state.object(handle).body = Body::Platform(devices.collect());
        state.platforms.push(handle);
    }
    enumerate(call, &state.platforms)?;
    require(!state.platforms.is_empty(), CL_PLATFORM_NOT_FOUND_KHR).map(|()| 0)
}

pub(super) fn info(state: &mut State, _: &Call, handle: usize, query: u32) -> Outcome<Reply> {
    let index = state.objects[&handle].platform;
    let platform = &state.config.platforms[index];
    let numbered = platform.version >= (3, 0);
    Ok(match query {
        CL_PLATFORM_PROFILE => text("FULL_PROFILE"),
        CL_PLATFORM_VERSION => version_text(platform.version),
        CL_PLATFORM_NAME => text(&format!("Mock {index}")),
        CL_PLATFORM_VENDOR => text("clbind"),
        CL_PLATFORM_EXTENSIONS => extension_names(platform),
        CL_PLATFORM_ICD_SUFFIX_KHR => text("MOCK"),
        CL_PLATFORM_HOST_TIMER_RESOLUTION if platform.version >= (2, 1) => value(1u64),
        CL_PLATFORM_NUMERIC_VERSION if numbered => version_number(platform.version),
        CL_PLATFORM_EXTENSIONS_WITH_VERSION if numbered => extension_revisions(platform),
        _ => return Err(CL_INVALID_VALUE),
    })
}

/// Like many drivers, this one has an address for extensions that it does not advertise.
pub(super) fn function_address(state: &mut State, call: &Call) -> Outcome {
    let name = call.text("func_name");
    let platform = match call.optional("platform") {
        0 => call.platform,
        handle => state.objects[&handle].platform,
    };
    let version = state.config.platforms[platform].version;
    let found = command(name).filter(|command| command.since <= Some(version));
    let found = found.filter(|_| !state.config.unresolved.contains(&name));
    Ok(found.map_or(0, |command| command.entries[platform] as usize))
}

fn packed([major, minor, patch]: [u32; 3]) -> cl_version {
    major << 22 | minor << 12 | patch
}

pub(super) fn version_text((major, minor): Version) -> Reply {
    text(&format!("OpenCL {major}.{minor} mock"))
}

pub(super) fn version_number((major, minor): Version) -> Reply {
    value(packed([major, minor, 0]))
}

pub(super) fn extension_names(platform: &PlatformConfig) -> Reply {
    let names: Vec<_> = platform.extensions.iter().map(|(name, _)| *name).collect();
    text(&names.join(" "))
}

pub(super) fn extension_revisions(platform: &PlatformConfig) -> Reply {
    let mut bytes = Vec::new();
    for &(name, revision) in &platform.extensions {
        let end = bytes.len() + size_of::<cl_name_version>();
        bytes.extend(packed(revision).to_ne_bytes());
        bytes.extend(name.bytes());
        bytes.resize(end, 0);
    }
    reply::list(&bytes)
}
