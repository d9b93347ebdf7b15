//! Multiplies two matrices, tile by tile in local memory, and times the kernel by profiling.

use clbind::{CommandQueueProperties, Context, Device, Local, NdRange};

const SOURCE: &str = "
kernel void multiply(global float *c, global const float *a, global const float *b, uint n,
                     local float *a_tile, local float *b_tile) {
    size_t column = get_global_id(0), row = get_global_id(1);
    size_t x = get_local_id(0), y = get_local_id(1), tile = get_local_size(0);
    float sum = 0;
    for (size_t start = 0; start < n; start += tile) {
        a_tile[y * tile + x] = row < n && start + x < n ? a[row * n + start + x] : 0;
        b_tile[y * tile + x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (size_t k = 0; k < tile; k++)
            sum += a_tile[y * tile + k] * b_tile[k * tile + x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < n && column < n)
        c[row * n + column] = sum;
}";

fn main() -> clbind::Result<()> {
    multiply(1000)
}

/// Multiplies two matrices of `n` by `n` numbers.
pub fn multiply(n: usize) -> clbind::Result<()> {
    let device = Device::preferred()?;
    let context = Context::on(&device)?;
    let queue = context.queue_on(&device, CommandQueueProperties::PROFILING_ENABLE)?;
    let kernel = context.build(SOURCE, "")?.kernel("multiply")?;

    // Small whole numbers, so that every sum is exact.
    let matrix = |period| Vec::from_iter((0..n * n).map(|i| (i % period) as f32 - 3.0));
    let (a, b) = (matrix(7), matrix(11));
    let (a_buffer, b_buffer) = (context.buffer_from(&a)?, context.buffer_from(&b)?);
    let mut c_buffer = context.buffer_zeroed::<f32>(n * n)?;

    let tile = kernel.work_group_size(&device)?.isqrt().min(16);
    let range = NdRange::new([n.next_multiple_of(tile); 2]).local([tile; 2]);
    let scratch = Local::<f32>::new(tile * tile);
    let arguments = (
        &mut c_buffer,
        &a_buffer,
        &b_buffer,
        n as u32,
        scratch,
        scratch,
    );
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
