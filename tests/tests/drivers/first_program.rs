//! The program that a user starts with. It needs only `cl11`, and is also built with just that.

use clbind::{Context, Device, DeviceType, Platform};

const SOURCE: &str = "kernel void saxpy(global float *y, global const float *x, float a) {
    y[get_global_id(0)] += a * x[get_global_id(0)];
}";

pub fn main() -> clbind::Result<()> {
    for platform in Platform::all()? {
        for device in platform.devices(DeviceType::ALL)? {
            println!("{}: {} units", device.name()?, device.max_compute_units()?);
        }
    }

    let context = Context::new(&[Device::preferred()?])?;
    let queue = context.queue()?;
    let saxpy = context.build(SOURCE, "")?.kernel("saxpy")?;
    let x = context.buffer_from(&[1.0f32, 2.0, 3.0])?;
    let mut y = context.buffer_zeroed::<f32>(3)?;
    queue.write(&mut y, 0, &[1.0, 1.0, 1.0])?;
    // SAFETY: saxpy touches one element of each buffer per work item.
    unsafe { queue.launch(&saxpy, 3, (&mut y, &x, 2.0f32))? };
    assert_eq!(queue.read_vec(&y)?, [3.0, 5.0, 7.0]);
    let mut tail = [0.0; 2];
    queue.read(&y, 1, &mut tail)?;
    queue.finish()?;
    assert_eq!(tail, [5.0, 7.0]);
    Ok(())
}
