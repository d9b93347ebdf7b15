//! The C API through `sys`, without the objects.

use std::ptr::{null, null_mut};

use clbind::sys;
use clbind_tests::{Driver, DriverTest, TestResult, tests};

pub const TESTS: &[DriverTest] = tests![saxpy_gives_the_right_result];

fn saxpy_gives_the_right_result() -> TestResult {
    let source = c"kernel void saxpy(global float* y, global const float* x, float a) {
        size_t i = get_global_id(0);
        y[i] += a * x[i];
    }";
    let Driver { platform, device } = Driver::find().ok_or("no device")?;
    let cl = &platform.functions;
    let mut x: Vec<f32> = (0..1000u16).map(f32::from).collect();
    let mut y = vec![1.0f32; x.len()];
    let (count, size, a) = (x.len(), size_of_val(&*x), 2.0f32);
    // SAFETY: each pointer is to as much as its call is told, and the read blocks.
    unsafe {
        let context = cl.clCreateContext(null(), 1, &device, None, null_mut())?;
        let queue = cl.clCreateCommandQueue(context, device, 0)?;
        let program = cl.clCreateProgramWithSource(context, 1, &mut source.as_ptr(), null())?;
        cl.clBuildProgram(program, 0, null(), null(), None, null_mut())?;
        let kernel = cl.clCreateKernel(program, c"saxpy".as_ptr())?;
        let copied = sys::CL_MEM_COPY_HOST_PTR;
        let buffers = [
            cl.clCreateBuffer(context, copied, size, y.as_mut_ptr().cast())?,
            cl.clCreateBuffer(context, copied, size, x.as_mut_ptr().cast())?,
        ];
        for (index, buffer) in (0..).zip(&buffers) {
            cl.clSetKernelArg(
                kernel,
                index,
                size_of_val(buffer),
                (&raw const *buffer).cast(),
            )?;
        }
        cl.clSetKernelArg(kernel, 2, size_of_val(&a), (&raw const a).cast())?;
        cl.clEnqueueNDRangeKernel(
            queue,
            kernel,
            1,
            null(),
            &count,
            null(),
            0,
            null(),
            null_mut(),
        )?;
        let target = y.as_mut_ptr().cast();
        cl.clEnqueueReadBuffer(
            queue,
            buffers[0],
            sys::CL_TRUE,
            0,
            size,
            target,
            0,
            null(),
            null_mut(),
        )?;
        for buffer in buffers {
            cl.clReleaseMemObject(buffer)?;
        }
        cl.clReleaseKernel(kernel)?;
        cl.clReleaseProgram(program)?;
        cl.clReleaseCommandQueue(queue)?;
        cl.clReleaseContext(context)?;
    }
    assert_eq!(y, x.iter().map(|x| 2.0 * x + 1.0).collect::<Vec<_>>());
    Ok(())
}
