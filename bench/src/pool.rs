//! Temporary buffers from a pool against creating them anew.

use crate::measure::{check, compare, way};
use crate::plain::{c, enqueue};
use crate::rig::Rig;
use crate::{Result, table};
use clbind::{Buffer, sys};
use std::ptr::null_mut;

pub fn run() -> Result {
    let rig = Rig::new()?;
    let pool = rig.context.pool(1 << 30);
    let program = rig.program()?;
    let (kernel, plain_kernel) = (program.kernel("saxpy")?, program.kernel("saxpy")?);
    let x = rig.context.buffer_from(&[1.0f32])?;
    let plain_x = rig.context.buffer_from(&[1.0f32])?;
    let (raw_kernel, raw_x) = (plain_kernel.as_raw(), plain_x.as_raw());
    // clbind zeroes a buffer when it is first needed, so every way includes a use.
    let use_once = |y: &mut Buffer<f32>| -> Result {
        // SAFETY: saxpy stays within one element.
        unsafe { rig.queue.launch(&kernel, 1, (y, &x, 2.0f32, 1u32))? };
        Ok(rig.queue.finish()?)
    };
    let columns = [
        "Size",
        "`Pool`",
        "`buffer_zeroed`",
        "Plain C",
        "Against the faster",
    ];
    table::start(
        "A zeroed temporary buffer and one small launch on it, until the queue has finished",
        &columns,
    );
    for size in [1 << 20, 16 << 20, 256 << 20] {
        let times = compare([
            way(|| use_once(&mut pool.buffer_zeroed(&rig.queue, size / 4)?)),
            way(|| use_once(&mut rig.context.buffer_zeroed(size / 4)?)),
            way(|| {
                let (context, flags) = (rig.context.as_raw(), sys::CL_MEM_READ_WRITE);
                let raw = c!(new rig.cl => clCreateBuffer(context, flags, size, null_mut()));
                enqueue!([rig] clEnqueueFillBuffer(raw, [0u32].as_ptr().cast(), 4, 0, size));
                rig.plain_saxpy(raw_kernel, [raw, raw_x], 1, &[], null_mut());
                rig.plain_finish();
                c!(rig.cl => clReleaseMemObject(raw));
                Ok(())
            }),
        ])?;
        for _ in 0..4 {
            let mut buffer = pool.buffer_zeroed::<u8>(&rig.queue, size)?;
            check("the pool", &rig.queue.read_vec(&buffer)?, &vec![0; size])?;
            rig.queue.fill(&mut buffer, .., 7)?;
        }
        table::race(&table::bytes(size), &times, &times[1..]);
    }
    Ok(())
}
