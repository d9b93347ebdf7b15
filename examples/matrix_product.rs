//! Multiplies two matrices, tile by tile in local memory, and times the kernel by profiling.

mod kernels;

use clbind::{CommandQueueProperties, Context, Device, Local, NdRange};
use kernels::matrix_product::{Kernels, MultiplyArgs};

fn main() -> clbind::Result<()> {
    multiply(1000)
}

/// Multiplies two matrices of `n` by `n` numbers.
pub fn multiply(n: usize) -> clbind::Result<()> {
    let device = Device::preferred()?;
    let context = Context::on(&device)?;
    let queue = context.queue_on(&device, CommandQueueProperties::PROFILING_ENABLE)?;
    let kernel = Kernels::build(&context)?.multiply;

    // Small whole numbers, so that every sum is exact.
    let matrix = |period| Vec::from_iter((0..n * n).map(|i| (i % period) as f32 - 3.0));
    let (a, b) = (matrix(7), matrix(11));
    let (a_buffer, b_buffer) = (context.buffer_from(&a)?, context.buffer_from(&b)?);
    let mut c_buffer = context.buffer_zeroed::<f32>(n * n)?;

    let tile = kernel.0.work_group_size(&device)?.isqrt().min(16);
    let range = NdRange::new([n.next_multiple_of(tile); 2]).local([tile; 2]);
    let arguments = MultiplyArgs {
        c: &mut c_buffer,
        a: &a_buffer,
        b: &b_buffer,
        n: n as u32,
        a_tile: Local::new(tile * tile),
        b_tile: Local::new(tile * tile),
    };
    // SAFETY: the kernel skips what lies outside the matrices, and each work item has its own element
    // of the product and of each tile.
    let launched = unsafe { queue.with_event().launch(&kernel, range, arguments)? };
    let time = launched.profile()?.running;
    let c = queue.read_vec(&c_buffer)?;

    // Comparing C v with A (B v) takes n² steps, where the product takes n³.
    let v = Vec::from_iter((1..=n).map(|i| i as f64));
    assert_eq!(apply(&c, &v), apply(&a, &apply(&b, &v)));

    let gflops = 2.0 * (n as f64).powi(3) / time.as_secs_f64() / 1e9;
    let name = device.name()?;
    println!("{n} x {n} in tiles of {tile}: {time:.1?}, {gflops:.1} GFLOPS on {name}");
    Ok(())
}

fn apply(matrix: &[f32], vector: &[f64]) -> Vec<f64> {
    let dot = |row: &[f32]| row.iter().zip(vector).map(|(&m, v)| f64::from(m) * v).sum();
    matrix.chunks(vector.len()).map(dot).collect()
}
