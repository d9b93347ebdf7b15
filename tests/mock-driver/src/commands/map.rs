//! Maps. As on a discrete GPU, the host gets a copy unless the memory is the host's own.

use clbind::sys::*;

use super::transfer::{pixels, range};
use crate::Call;
use crate::memory::{Block, Map, Storage};
use crate::schedule::Work;
use crate::state::{Outcome, State};

/// Bytes between the rows and between the slices of a mapped image, so that a wrong pitch shows.
const PADDING: usize = 16;

pub(super) fn map(state: &mut State, call: &Call) -> Outcome {
    let (kind, device) = match call.find("buffer") {
        Some(_) => {
            let device = range(state, call, "buffer", "offset", call.get("size"))?;
            (CL_COMMAND_MAP_BUFFER, device)
        }
        None => (CL_COMMAND_MAP_IMAGE, pixels(state, call, "")?),
    };
    let flags = call.argument("map_flags").value;
    let misalignment = state.config.map_misalignment;
    let memory = state.memory(call.get("buffer|image"))?;
    let (mut host, mut staging) = (device, None);
    if memory.flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR) == 0 {
        let row = device.extent[0] + PADDING;
        let pitches = [row, row * device.extent[1] + PADDING];
        host = Block::new(misalignment, device.extent, pitches);
        host.address += staging.insert(Storage::new(host.end(), 0)).address;
    }
    let [row_pitch, slice_pitch] = memory.api_pitches(host.extent[0], host.pitches);
    call.put("image_row_pitch", row_pitch);
    call.put("image_slice_pitch", slice_pitch);
    memory.maps.push(Map {
        host,
        device,
        writes: flags != CL_MAP_READ,
        staging,
    });
    let work = Work::new(kind, move |_| {
        if flags != CL_MAP_WRITE_INVALIDATE_REGION {
            device.copy_to(host);
        }
    });
    state.submit(call, work).map(|_| host.address)
}

pub(super) fn unmap(state: &mut State, call: &Call) -> Outcome {
    let ends_every_map = state.has_quirk("unmap_ends_every_map_of_address");
    let maps = &mut state.memory(call.get("memobj"))?.maps;
    let is_it = |map: &Map| map.host.address == call.get("mapped_ptr");
    let Some(index) = maps.iter().position(is_it) else {
        if !ends_every_map {
            state.fault("unmapped a pointer that is not mapped".into());
        }
        return Err(CL_INVALID_VALUE);
    };
    let map = maps.remove(index);
    maps.retain(|other| !(ends_every_map && is_it(other)));
    let work = Work::new(CL_COMMAND_UNMAP_MEM_OBJECT, move |_| {
        if map.writes && map.staging.is_some() {
            map.host.copy_to(map.device);
        }
    });
    state.submit(call, work)
}
