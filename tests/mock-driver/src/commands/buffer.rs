//! Buffers, sub-buffers, pipes and imported memory.

use clbind::sys::*;

use super::device::LARGEST_ALLOCATION;
use super::image;
use crate::Call;
use crate::call::{copy, read};
use crate::memory::{BASE_ALIGNMENT, Image, Memory, Storage};
use crate::objects::Body;
use crate::reply::{Reply, list, value};
use crate::state::{Outcome, State, require};

/// The size of a buffer made from another API's object.
const IMPORTED_SIZE: usize = 1024;

/// A memory object over `size` bytes: `shared` ones (a buffer and an offset), the application's, or
/// its own.
pub(super) fn new_memory(
    state: &mut State,
    call: &Call,
    (kind, image): (cl_mem_object_type, Option<Image>),
    size: usize,
    shared: Option<(usize, usize)>,
) -> Outcome {
    let flags = call.argument("flags").value;
    let host = call.optional("host_ptr");
    let takes_host = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) != 0;
    require(takes_host == (host != 0), CL_INVALID_HOST_PTR)?;
    let possible = (1..=LARGEST_ALLOCATION).contains(&size);
    require(possible, CL_INVALID_BUFFER_SIZE)?;
    let mut storage = None;
    let address = match shared {
        Some((parent, offset)) => {
            let parent = state.memory(parent)?;
            require(offset + size <= parent.size, CL_INVALID_VALUE)?;
            parent.address + offset
        }
        None if flags & CL_MEM_USE_HOST_PTR != 0 => host,
        None => storage.insert(Storage::new(size, 0)).address,
    };
    if flags & CL_MEM_COPY_HOST_PTR != 0 {
        copy(host, address, size);
    }
    let parent = shared.map_or(0, |(parent, _)| parent);
    let memory = Memory {
        kind,
        flags,
        address,
        size,
        parent,
        image,
        maps: Vec::new(),
        _storage: storage,
    };
    let held = if parent == 0 {
        call.get("context")
    } else {
        parent
    };
    Ok(state.create(Some(call), "cl_mem", vec![held], Body::Memory(memory)))
}

const BUFFER: (cl_mem_object_type, Option<Image>) = (CL_MEM_OBJECT_BUFFER, None);

pub(super) fn create(state: &mut State, call: &Call) -> Outcome {
    new_memory(state, call, BUFFER, call.get("size"), None)
}

pub(super) fn create_sub_buffer(state: &mut State, call: &Call) -> Outcome {
    let parent = call.get("buffer");
    require(state.memory(parent)?.parent == 0, CL_INVALID_MEM_OBJECT)?;
    let cl_buffer_region { origin, size } = read(call.get("buffer_create_info"));
    let aligned = origin.is_multiple_of(BASE_ALIGNMENT);
    require(aligned, CL_MISALIGNED_SUB_BUFFER_OFFSET)?;
    new_memory(state, call, BUFFER, size, Some((parent, origin)))
}

pub(super) fn create_pipe(state: &mut State, call: &Call) -> Outcome {
    let size = call.get("pipe_packet_size") * call.get("pipe_max_packets");
    require(size > 0, CL_INVALID_PIPE_SIZE)?;
    new_memory(state, call, (CL_MEM_OBJECT_PIPE, None), size, None)
}

/// Another API's buffer has 1024 bytes; its textures and surfaces are 16 by 16 RGBA images.
pub(super) fn import(state: &mut State, call: &Call) -> Outcome {
    let shape = match call.command.contains("Buffer") || call.find("size").is_some() {
        true => BUFFER,
        false => (CL_MEM_OBJECT_IMAGE2D, Some(image::IMPORTED)),
    };
    // The flags and pointers of a recorded call may be made up.
    let mut plain = call.clone();
    for argument in &mut plain.arguments {
        match argument.name {
            "flags" => argument.value &= !(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR),
            "host_ptr" => argument.value = 0,
            _ => {}
        }
    }
    new_memory(state, &plain, shape, IMPORTED_SIZE, None)
}

pub(super) fn info(state: &mut State, _: &Call, handle: usize, query: u32) -> Outcome<Reply> {
    let object = &state.objects[&handle];
    let origin = state.origin(handle);
    let Body::Memory(memory) = &object.body else {
        return Err(CL_INVALID_MEM_OBJECT);
    };
    Ok(match query {
        CL_MEM_TYPE => value(memory.kind),
        CL_MEM_FLAGS => value(memory.flags),
        CL_MEM_SIZE => value(memory.size),
        CL_MEM_HOST_PTR if memory.flags & CL_MEM_USE_HOST_PTR != 0 => value(memory.address),
        CL_MEM_HOST_PTR => value(0usize),
        CL_MEM_MAP_COUNT => value(memory.maps.len() as u32),
        CL_MEM_REFERENCE_COUNT => value(object.references),
        CL_MEM_CONTEXT => value(object.context),
        CL_MEM_ASSOCIATED_MEMOBJECT => value(memory.parent),
        CL_MEM_OFFSET if memory.parent == 0 => value(0usize),
        CL_MEM_OFFSET => {
            let (address, parent) = (memory.address, memory.parent);
            value(address - state.memory(parent)?.address)
        }
        CL_MEM_PROPERTIES if state.version_of(handle) >= (3, 0) => {
            list(origin.optional_items("properties"))
        }
        CL_PIPE_PACKET_SIZE => value(origin.optional("pipe_packet_size") as u32),
        CL_PIPE_MAX_PACKETS => value(origin.optional("pipe_max_packets") as u32),
        _ => return Err(CL_INVALID_VALUE),
    })
}
