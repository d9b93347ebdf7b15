//! Computes `y += a * x` on the preferred device.

use clbind::Queue;

const SOURCE: &str = "
kernel void saxpy(global float *y, global const float *x, float a) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}";

/// Runs the kernel on three numbers, and checks them.
pub fn main() -> clbind::Result<()> {
    let queue = Queue::preferred()?;
    let context = queue.context()?;
    let saxpy = context.build(SOURCE, "")?.kernel("saxpy")?;
    let x = context.buffer_from(&[1.0f32, 2.0, 3.0])?;
    let mut y = context.buffer_from(&[1.0f32; 3])?;
    // SAFETY: saxpy touches one element of each buffer per work item.
    unsafe { queue.launch(&saxpy, 3, (&mut y, &x, 2.0f32))? };
    let result = queue.read_vec(&y)?;
    assert_eq!(result, [3.0, 5.0, 7.0]);
    println!("{result:?} on {}", queue.device()?.name()?);
    Ok(())
}
