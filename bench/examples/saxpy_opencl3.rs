//! clbind's saxpy example with opencl3, for timing its build.

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device, get_all_devices};
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;

const SOURCE: &str = "
kernel void saxpy(global float *y, global const float *x, float a) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = Device::new(get_all_devices(CL_DEVICE_TYPE_ALL)?[0]);
    let context = Context::from_device(&device)?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let program = Program::create_and_build_from_source(&context, SOURCE, "")?;
    let saxpy = Kernel::create(&program, "saxpy")?;
    let (mut x, mut result) = ([1.0f32, 2.0, 3.0], [1.0f32; 3]);
    // SAFETY: each array and buffer has three elements, and saxpy touches one per work item.
    unsafe {
        let flags = CL_MEM_COPY_HOST_PTR;
        let x = Buffer::<f32>::create(&context, flags, 3, x.as_mut_ptr().cast())?;
        let y = Buffer::<f32>::create(&context, flags, 3, result.as_mut_ptr().cast())?;
        ExecuteKernel::new(&saxpy)
            .set_arg(&y)
            .set_arg(&x)
            .set_arg(&2.0f32)
            .set_global_work_size(3)
            .enqueue_nd_range(&queue)?;
        queue.enqueue_read_buffer(&y, CL_BLOCKING, 0, &mut result, &[])?;
    }
    assert_eq!(result, [3.0, 5.0, 7.0]);
    println!("{result:?} on {}", device.name()?);
    Ok(())
}
