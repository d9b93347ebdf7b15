//! Reads, writes, copies and fills, enqueued or recorded in a command buffer.

use clbind::sys::*;

use super::event::command_type;
use super::image;
use crate::Call;
use crate::call::read_list;
use crate::memory::{Block, LARGEST_BACKED, Memory};
use crate::schedule::Work;
use crate::state::{Outcome, State, require};

/// The work of a call, if it is a transfer.
pub(super) fn work(state: &mut State, call: &Call) -> Outcome<Option<Work>> {
    let kind = command_type(call.command);
    let (from, to) = match kind {
        CL_COMMAND_READ_BUFFER | CL_COMMAND_WRITE_BUFFER => (
            range(state, call, "buffer", "offset", call.get("size"))?,
            Block::linear(call.get("ptr"), call.get("size")),
        ),
        CL_COMMAND_COPY_BUFFER => (
            range(state, call, "src_buffer", "src_offset", call.get("size"))?,
            range(state, call, "dst_buffer", "dst_offset", call.get("size"))?,
        ),
        CL_COMMAND_READ_BUFFER_RECT | CL_COMMAND_WRITE_BUFFER_RECT => (
            state
                .memory(call.get("buffer"))?
                .block(rectangle(call, "buffer", 0))?,
            rectangle(call, "host", call.get("ptr")),
        ),
        CL_COMMAND_COPY_BUFFER_RECT => (
            state
                .memory(call.get("src_buffer"))?
                .block(rectangle(call, "src", 0))?,
            state
                .memory(call.get("dst_buffer"))?
                .block(rectangle(call, "dst", 0))?,
        ),
        CL_COMMAND_READ_IMAGE | CL_COMMAND_WRITE_IMAGE => {
            let device = pixels(state, call, "")?;
            let pitches = ["row_pitch|input_row_pitch", "slice_pitch|input_slice_pitch"];
            let image = state.memory(call.get("image"))?;
            let pitches = Memory::block_pitches(image.kind, pitches.map(|name| call.get(name)));
            (device, Block::new(call.get("ptr"), device.extent, pitches))
        }
        CL_COMMAND_COPY_IMAGE => (pixels(state, call, "src_")?, pixels(state, call, "dst_")?),
        CL_COMMAND_COPY_IMAGE_TO_BUFFER => image_and_buffer(state, call, "src_", "dst_")?,
        CL_COMMAND_COPY_BUFFER_TO_IMAGE => image_and_buffer(state, call, "dst_", "src_")?,
        CL_COMMAND_SVM_MEMCPY => (
            Block::linear(call.get("src_ptr"), call.get("size")),
            Block::linear(call.get("dst_ptr"), call.get("size")),
        ),
        CL_COMMAND_FILL_BUFFER | CL_COMMAND_FILL_IMAGE | CL_COMMAND_SVM_MEMFILL => {
            return fill(state, call, kind).map(Some);
        }
        CL_COMMAND_SVM_MAP | CL_COMMAND_SVM_UNMAP => {
            let work = Work::new(kind, |_| {}).touching(&[call.get("svm_ptr")]);
            return Ok(Some(work));
        }
        _ => return Ok(None),
    };
    require(from.address != 0 && to.address != 0, CL_INVALID_VALUE)?;
    let inward = call.command.contains("Write") || kind == CL_COMMAND_COPY_BUFFER_TO_IMAGE;
    let (from, to) = if inward { (to, from) } else { (from, to) };
    let apart = from.end() <= to.address || to.end() <= from.address;
    let linear = matches!(kind, CL_COMMAND_COPY_BUFFER | CL_COMMAND_SVM_MEMCPY);
    require(apart || !linear, CL_MEM_COPY_OVERLAP)?;
    let work = Work::new(kind, move |_| from.copy_to(to));
    Ok(Some(work.touching(&[from.address, to.address])))
}

pub(super) fn range(
    state: &mut State,
    call: &Call,
    buffer: &str,
    offset: &str,
    size: usize,
) -> Outcome<Block> {
    let buffer = state.memory(call.get(buffer))?;
    buffer.block(Block::linear(call.get(offset), size))
}

/// The rectangle whose parameters start with `side`.
fn rectangle(call: &Call, side: &str, address: usize) -> Block {
    let triple = |name: &str| call.items(name).try_into().expect("three coordinates");
    let pitches = ["row", "slice"].map(|pitch| call.get(&format!("{side}_{pitch}_pitch")));
    Block::new(address, triple("region"), pitches).at(triple(&format!("{side}_origin")))
}

/// The region of the image whose parameters start with `side`.
pub(super) fn pixels(state: &mut State, call: &Call, side: &str) -> Outcome<Block> {
    let image = state.memory(call.get(&format!("{side}image")))?;
    image.pixels(call.items(&format!("{side}origin")), call.items("region"))
}

fn image_and_buffer(
    state: &mut State,
    call: &Call,
    image: &str,
    buffer: &str,
) -> Outcome<(Block, Block)> {
    let image = pixels(state, call, image)?;
    let packed = Block::new(call.get(&format!("{buffer}offset")), image.extent, [0, 0]);
    let buffer = state.memory(call.get(&format!("{buffer}buffer")))?;
    Ok((image, buffer.block(packed)?))
}

fn fill(state: &mut State, call: &Call, kind: cl_command_type) -> Outcome<Work> {
    let size = call.optional("size");
    let mut pattern = read_list(call.optional("pattern"), call.optional("pattern_size"));
    let target = match kind {
        CL_COMMAND_FILL_BUFFER => range(state, call, "buffer", "offset", size)?,
        CL_COMMAND_SVM_MEMFILL => Block::linear(call.get("svm_ptr|dst_ptr"), size),
        _ => pixels(state, call, "")?,
    };
    if kind == CL_COMMAND_FILL_IMAGE {
        let image = state.memory(call.get("image"))?.image;
        let format = image.ok_or(CL_INVALID_MEM_OBJECT)?.format;
        pattern = image::pixel(format, call.get("fill_color"))?;
    } else {
        let unit = pattern.len();
        let whole = size.is_multiple_of(unit) && call.optional("offset").is_multiple_of(unit);
        require(
            unit.is_power_of_two() && unit <= 128 && whole,
            CL_INVALID_VALUE,
        )?;
    }
    if size >= 2 << 30 {
        state.fault(format!("a fill of {size} bytes hangs"));
    }
    if kind == CL_COMMAND_FILL_BUFFER && (call.get("offset") + size) / pattern.len() > 1 << 31 {
        state.fault("a fill that ends beyond 2^31 patterns loses the context".into());
    }
    let buffer = state.memory(call.optional("buffer"));
    let backed = buffer.map_or(size, |buffer| buffer.size) <= LARGEST_BACKED;
    let work = Work::new(kind, move |_| {
        if backed {
            target.fill(&pattern);
        }
    });
    Ok(work.touching(&[target.address]))
}
