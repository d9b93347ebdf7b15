//! A context and a queue on the device under test.

use crate::Result;
use crate::plain::{c, enqueue};
use clbind::{Context, Device, Program, Queue, sys};
use std::ptr::null;

pub const SAXPY: &str = include_str!("saxpy.cl");

pub struct Rig {
    pub cl: &'static sys::Functions,
    pub device: Device,
    pub context: Context,
    pub queue: Queue,
}

impl Rig {
    pub fn new() -> Result<Self> {
        let device = Device::preferred()?;
        let context = Context::new(std::slice::from_ref(&device))?;
        Ok(Self {
            cl: context.platform().functions(),
            queue: context.queue()?,
            device,
            context,
        })
    }

    /// Another queue in the same context.
    pub fn sibling(&self) -> Result<Self> {
        Ok(Self {
            cl: self.cl,
            device: self.device.clone(),
            context: self.context.clone(),
            queue: self.context.queue()?,
        })
    }

    pub fn program(&self) -> Result<Program> {
        Ok(self.context.build(SAXPY, "")?)
    }

    #[inline]
    pub fn plain_write<T>(&self, buffer: sys::cl_mem, offset: usize, data: &[T]) {
        let (size, host) = (size_of_val(data), data.as_ptr().cast());
        enqueue!([self] clEnqueueWriteBuffer(buffer, sys::CL_TRUE, offset, size, host));
    }

    #[inline]
    pub fn plain_read<T>(&self, buffer: sys::cl_mem, offset: usize, out: &mut [T]) {
        let (size, host) = (size_of_val(out), out.as_mut_ptr().cast());
        enqueue!([self] clEnqueueReadBuffer(buffer, sys::CL_TRUE, offset, size, host));
    }

    /// Launches `y += 2 * x` after `wait`, with its event in `event` unless that is null.
    #[inline]
    pub fn plain_saxpy(
        &self,
        kernel: sys::cl_kernel,
        [y, x]: [sys::cl_mem; 2],
        len: usize,
        wait: &[sys::cl_event],
        event: *mut sys::cl_event,
    ) {
        let (a, count) = (2.0f32, len as u32);
        c!(self.cl => clSetKernelArg(kernel, 0, size_of_val(&y), (&raw const y).cast()));
        c!(self.cl => clSetKernelArg(kernel, 1, size_of_val(&x), (&raw const x).cast()));
        c!(self.cl => clSetKernelArg(kernel, 2, 4, (&raw const a).cast()));
        c!(self.cl => clSetKernelArg(kernel, 3, 4, (&raw const count).cast()));
        let list = if wait.is_empty() {
            null()
        } else {
            wait.as_ptr()
        };
        let (queue, waits) = (self.queue.as_raw(), wait.len() as u32);
        c!(self.cl => clEnqueueNDRangeKernel(queue, kernel, 1, null(), &len, null(), waits, list, event));
    }

    pub fn plain_finish(&self) {
        c!(self.cl => clFinish(self.queue.as_raw()));
    }
}
