//! Temporary buffers from a pool against creating them anew.

use crate::measure::{check, compare, way};
use crate::plain::{c, enqueue};
use crate::rig::Rig;
use crate::{Result, table};
use clbind::sys;

pub fn run() -> Result {
    let rig = Rig::new()?;
    let pool = rig.context.pool(1 << 30);
    let columns = [
        "Size",
        "`Pool`",
        "`buffer_zeroed`",
        "Plain C",
        "Against the faster",
    ];
    table::start(
        "A zeroed temporary buffer, until the queue has finished",
        &columns,
    );
    for size in [1 << 20, 16 << 20, 256 << 20] {
        let times = compare([
            way(|| {
                let buffer = pool.buffer_zeroed::<u8>(&rig.queue, size)?;
                rig.queue.finish()?;
                Ok(buffer)
            }),
            way(|| {
                let buffer = rig.context.buffer_zeroed::<u8>(size)?;
                // Zeroing waits for the first use, which the raw handle counts as.
                std::hint::black_box(buffer.as_raw());
                Ok(buffer)
            }),
            way(|| {
                let (context, flags) = (rig.context.as_raw(), sys::CL_MEM_READ_WRITE);
                let raw =
                    c!(new rig.cl => clCreateBuffer(context, flags, size, std::ptr::null_mut()));
                enqueue!([rig] clEnqueueFillBuffer(raw, [0u32].as_ptr().cast(), 4, 0, size));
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
