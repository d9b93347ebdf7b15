//! Images: formats, creation and fill colours.

use clbind::sys::*;

use super::buffer::new_memory;
use crate::Call;
use crate::call::{read, read_list};
use crate::memory::{Block, Image, Memory};
use crate::reply::{Reply, enumerate, value};
use crate::state::{Outcome, State, require};

/// Each channel order with its number of channels.
const ORDERS: [(cl_channel_order, usize); 4] = [(CL_R, 1), (CL_DEPTH, 1), (CL_RG, 2), (CL_RGBA, 4)];
/// Each channel type with its size.
const CHANNELS: [(cl_channel_type, usize); 5] = [
    (CL_UNORM_INT8, 1),
    (CL_UNSIGNED_INT8, 1),
    (CL_SIGNED_INT32, 4),
    (CL_UNSIGNED_INT32, 4),
    (CL_FLOAT, 4),
];

pub(super) const IMPORTED: Image = Image {
    format: format(CL_RGBA, CL_UNORM_INT8),
    pixel_size: 4,
    extent: [16, 16, 1],
    pitches: [64, 1024],
};

const fn format(order: cl_channel_order, channel: cl_channel_type) -> cl_image_format {
    cl_image_format {
        image_channel_order: order,
        image_channel_data_type: channel,
    }
}

/// The number and the size of a format's channels.
fn channels(format: cl_image_format) -> Outcome<(usize, usize)> {
    let find = |table: &[(u32, usize)], key| {
        let row = table.iter().find(|row| row.0 == key);
        row.map(|row| row.1).ok_or(CL_IMAGE_FORMAT_NOT_SUPPORTED)
    };
    let count = find(&ORDERS, format.image_channel_order)?;
    Ok((count, find(&CHANNELS, format.image_channel_data_type)?))
}

pub(super) fn formats(_: &mut State, call: &Call) -> Outcome {
    let all = ORDERS.map(|(order, _)| CHANNELS.map(|(channel, _)| format(order, channel)));
    enumerate(call, all.as_flattened())
}

fn description(call: &Call) -> cl_image_desc {
    if let Some(description) = call.find("image_desc") {
        return read(description.value as usize);
    }
    cl_image_desc {
        image_type: match call.command {
            "clCreateImage2D" => CL_MEM_OBJECT_IMAGE2D,
            _ => CL_MEM_OBJECT_IMAGE3D,
        },
        image_width: call.get("image_width"),
        image_height: call.get("image_height"),
        image_depth: call.optional("image_depth"),
        image_array_size: 0,
        image_row_pitch: call.get("image_row_pitch"),
        image_slice_pitch: call.optional("image_slice_pitch"),
        num_mip_levels: 0,
        num_samples: 0,
        buffer: std::ptr::null_mut(),
    }
}

pub(super) fn create(state: &mut State, call: &Call) -> Outcome {
    let format = read(call.get("image_format"));
    let (count, channel_size) = channels(format)?;
    let desc = description(call);
    let [rows, slices] = match desc.image_type {
        CL_MEM_OBJECT_IMAGE1D | CL_MEM_OBJECT_IMAGE1D_BUFFER => [1, 1],
        CL_MEM_OBJECT_IMAGE1D_ARRAY => [desc.image_array_size, 1],
        CL_MEM_OBJECT_IMAGE2D => [desc.image_height, 1],
        CL_MEM_OBJECT_IMAGE2D_ARRAY => [desc.image_height, desc.image_array_size],
        CL_MEM_OBJECT_IMAGE3D => [desc.image_height, desc.image_depth],
        _ => return Err(CL_INVALID_IMAGE_DESCRIPTOR),
    };
    let extent = [desc.image_width, rows, slices];
    let possible = extent.iter().all(|size| (1..=4096).contains(size));
    require(possible, CL_INVALID_IMAGE_SIZE)?;
    let shared = (!desc.buffer.is_null()).then_some((desc.buffer as usize, 0));
    if let Some((buffer, _)) = shared {
        state.usable(call.command, "cl_mem", buffer)?;
    }
    let given = [desc.image_row_pitch, desc.image_slice_pitch];
    let pitches_apply = shared.is_some() || call.get("host_ptr") != 0;
    require(
        pitches_apply || given == [0, 0],
        CL_INVALID_IMAGE_DESCRIPTOR,
    )?;
    let pixel_size = count * channel_size;
    let bytes = [extent[0] * pixel_size, rows, slices];
    let pitches = Block::new(0, bytes, Memory::block_pitches(desc.image_type, given)).pitches;
    let image = Image {
        format,
        pixel_size,
        extent,
        pitches,
    };
    let size = pitches[1] * slices;
    new_memory(state, call, (desc.image_type, Some(image)), size, shared)
}

/// The bytes of a pixel of the colour at `address`.
pub(super) fn pixel(format: cl_image_format, address: usize) -> Outcome<Vec<u8>> {
    let (count, size) = channels(format)?;
    let given = if format.image_channel_order == CL_DEPTH {
        1
    } else {
        4
    };
    let colour = read_list::<[u8; 4]>(address, given);
    let channels = colour[..count]
        .iter()
        .map(|&channel| match format.image_channel_data_type {
            CL_UNORM_INT8 => vec![(f32::from_ne_bytes(channel) * 255.0).round() as u8],
            _ => channel[..size].to_vec(),
        });
    Ok(channels.flatten().collect())
}

pub(super) fn info(state: &mut State, _: &Call, handle: usize, query: u32) -> Outcome<Reply> {
    let has_arrays = state.version_of(handle) >= (1, 2);
    let memory = state.memory(handle)?;
    let image = memory.image.ok_or(CL_INVALID_MEM_OBJECT)?;
    let [width, rows, slices] = image.extent;
    let [height, depth, layers] = match memory.kind {
        CL_MEM_OBJECT_IMAGE1D_ARRAY => [0, 0, rows],
        CL_MEM_OBJECT_IMAGE2D => [rows, 0, 0],
        CL_MEM_OBJECT_IMAGE2D_ARRAY => [rows, 0, slices],
        CL_MEM_OBJECT_IMAGE3D => [rows, slices, 0],
        _ => [0; 3],
    };
    let [row_pitch, slice_pitch] = memory.api_pitches(width * image.pixel_size, image.pitches);
    let format = image.format;
    Ok(match query {
        CL_IMAGE_FORMAT => value([format.image_channel_order, format.image_channel_data_type]),
        CL_IMAGE_ELEMENT_SIZE => value(image.pixel_size),
        CL_IMAGE_ROW_PITCH => value(row_pitch),
        CL_IMAGE_SLICE_PITCH => value(slice_pitch),
        CL_IMAGE_WIDTH => value(width),
        CL_IMAGE_HEIGHT => value(height),
        CL_IMAGE_DEPTH => value(depth),
        CL_IMAGE_ARRAY_SIZE if has_arrays => value(layers),
        CL_IMAGE_BUFFER if has_arrays => value(memory.parent),
        CL_IMAGE_NUM_MIP_LEVELS | CL_IMAGE_NUM_SAMPLES if has_arrays => value(0u32),
        _ => return Err(CL_INVALID_VALUE),
    })
}
