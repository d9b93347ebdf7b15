//! The same work through each binding, as its own documentation does it. Each has its own context.

use crate::Result;
use crate::plain::c;
use crate::rig::{Rig, SAXPY};
use clbind::sys;
use opencl3::types::CL_BLOCKING;
use std::ptr::null_mut;

/// The columns of a table that compares all four.
pub const COLUMNS: [&str; 6] = [
    "Work",
    "clbind",
    "Plain C",
    "opencl3",
    "ocl",
    "Against the faster peer",
];

/// A queue, the saxpy kernel and its buffers `y` and `x`.
pub trait Binding {
    fn write(&mut self, data: &[f32]) -> Result;
    fn read(&mut self, out: &mut [f32]) -> Result;
    /// Makes `x` anew, with a copy of `data`.
    fn replace_x(&mut self, data: &[f32]) -> Result;
    /// Enqueues `y += 2 * x`, setting all four arguments.
    fn launch(&mut self) -> Result;
    fn compute_units(&self) -> Result<u32>;
    fn device_name(&self) -> Result<String>;

    fn read_vec(&mut self, len: usize) -> Result<Vec<f32>> {
        let mut out = vec![0.0; len];
        self.read(&mut out)?;
        Ok(out)
    }
}

/// All four, in the order of [`COLUMNS`], with buffers of `len` elements.
pub fn all(len: usize) -> Result<(Clbind, Plain, Opencl3, Ocl)> {
    let device = clbind::Device::preferred()?;
    Ok((
        Clbind::new(len)?,
        Plain(Clbind::new(len)?),
        Opencl3::new(&device, len)?,
        Ocl::new(&device, len)?,
    ))
}

/// An array of `$body` for each of [`all`], without dynamic dispatch inside it.
macro_rules! each {
    ($all:ident, |$binding:ident| $body:expr) => {
        $crate::bindings::each!($all, |$binding| $body, 0 1 2 3)
    };
    ($all:ident, |$binding:ident| $body:expr, $($index:tt)*) => {
        [$({ let $binding = &mut $all.$index; $body }),*]
    };
}
pub(crate) use each;

pub struct Clbind {
    pub rig: Rig,
    pub kernel: clbind::Kernel,
    pub y: clbind::Buffer<f32>,
    pub x: clbind::Buffer<f32>,
    pub len: usize,
}

impl Clbind {
    pub fn new(len: usize) -> Result<Self> {
        Self::on(Rig::new()?, len)
    }

    pub fn on(rig: Rig, len: usize) -> Result<Self> {
        Ok(Self {
            kernel: rig.program()?.kernel("saxpy")?,
            y: rig.context.buffer_zeroed(len)?,
            x: rig.context.buffer_zeroed(len)?,
            rig,
            len,
        })
    }

    #[inline]
    pub fn launch_with_event(&mut self) -> Result<clbind::Event> {
        let arguments = (&mut self.y, &self.x, 2.0f32, self.len as u32);
        let queue = self.rig.queue.with_event();
        // SAFETY: saxpy stays within `len` elements.
        Ok(unsafe { queue.launch(&self.kernel, self.len, arguments)? })
    }
}

impl Binding for Clbind {
    fn write(&mut self, data: &[f32]) -> Result {
        Ok(self.rig.queue.write(&mut self.y, 0, data)?)
    }

    fn read(&mut self, out: &mut [f32]) -> Result {
        Ok(self.rig.queue.read(&self.y, 0, out)?)
    }

    fn read_vec(&mut self, _: usize) -> Result<Vec<f32>> {
        Ok(self.rig.queue.read_vec(&self.y)?)
    }

    fn replace_x(&mut self, data: &[f32]) -> Result {
        self.x = self.rig.context.buffer_from(data)?;
        Ok(())
    }

    #[inline]
    fn launch(&mut self) -> Result {
        let arguments = (&mut self.y, &self.x, 2.0f32, self.len as u32);
        // SAFETY: saxpy stays within `len` elements.
        unsafe { self.rig.queue.launch(&self.kernel, self.len, arguments)? };
        Ok(())
    }

    #[inline]
    fn compute_units(&self) -> Result<u32> {
        Ok(self.rig.device.max_compute_units()?)
    }

    #[inline]
    fn device_name(&self) -> Result<String> {
        Ok(self.rig.device.name()?)
    }
}

/// Only the raw handles of its objects are used.
pub struct Plain(pub Clbind);

impl Plain {
    #[inline]
    pub fn enqueue(&self, event: *mut sys::cl_event) {
        let Clbind {
            rig,
            kernel,
            y,
            x,
            len,
        } = &self.0;
        rig.plain_saxpy(kernel.as_raw(), [y.as_raw(), x.as_raw()], *len, &[], event);
    }

    #[inline]
    fn query<T>(&self, name: u32, place: &mut T) -> usize {
        let (rig, place, mut size) = (&self.0.rig, std::ptr::from_mut(place).cast(), 0);
        c!(rig.cl => clGetDeviceInfo(rig.device.as_raw(), name, size_of::<T>(), place, &mut size));
        size
    }
}

impl Binding for Plain {
    fn write(&mut self, data: &[f32]) -> Result {
        self.0.rig.plain_write(self.0.y.as_raw(), 0, data);
        Ok(())
    }

    fn read(&mut self, out: &mut [f32]) -> Result {
        self.0.rig.plain_read(self.0.y.as_raw(), 0, out);
        Ok(())
    }

    fn replace_x(&mut self, data: &[f32]) -> Result {
        let (rig, host) = (&self.0.rig, data.as_ptr().cast_mut().cast());
        let (context, flags) = (rig.context.as_raw(), sys::CL_MEM_COPY_HOST_PTR);
        let raw = c!(new rig.cl => clCreateBuffer(context, flags, size_of_val(data), host));
        // SAFETY: the buffer is live and initialised.
        self.0.x = unsafe { clbind::Buffer::from_raw(&rig.context, raw)? };
        c!(rig.cl => clReleaseMemObject(raw));
        Ok(())
    }

    #[inline]
    fn launch(&mut self) -> Result {
        self.enqueue(null_mut());
        Ok(())
    }

    #[inline]
    fn compute_units(&self) -> Result<u32> {
        let mut units = 0;
        self.query(sys::CL_DEVICE_MAX_COMPUTE_UNITS, &mut units);
        Ok(units)
    }

    #[inline]
    fn device_name(&self) -> Result<String> {
        let mut name = [0u8; 128];
        let size = self.query(sys::CL_DEVICE_NAME, &mut name);
        // SAFETY: C would not check either, and the names of the devices under test are ASCII.
        Ok(unsafe { String::from_utf8_unchecked(name[..size - 1].to_vec()) })
    }
}

pub struct Opencl3 {
    device: opencl3::device::Device,
    context: opencl3::context::Context,
    queue: opencl3::command_queue::CommandQueue,
    kernel: opencl3::kernel::Kernel,
    y: opencl3::memory::Buffer<f32>,
    x: opencl3::memory::Buffer<f32>,
    len: usize,
}

impl Opencl3 {
    pub fn context(device: &clbind::Device) -> Result<opencl3::context::Context> {
        let device = opencl3::device::Device::new(device.as_raw().cast());
        Ok(opencl3::context::Context::from_device(&device)?)
    }

    pub fn kernel(context: &opencl3::context::Context) -> Result<opencl3::kernel::Kernel> {
        let program = opencl3::program::Program::create_and_build_from_source(context, SAXPY, "")?;
        Ok(opencl3::kernel::Kernel::create(&program, "saxpy")?)
    }

    fn new(device: &clbind::Device, len: usize) -> Result<Self> {
        let context = Self::context(device)?;
        // SAFETY: there is no host pointer.
        let buffer = || unsafe { opencl3::memory::Buffer::create(&context, 0, len, null_mut()) };
        Ok(Self {
            device: opencl3::device::Device::new(context.default_device()),
            queue: opencl3::command_queue::CommandQueue::create_default(&context, 0)?,
            kernel: Self::kernel(&context)?,
            y: buffer()?,
            x: buffer()?,
            context,
            len,
        })
    }
}

impl Binding for Opencl3 {
    fn write(&mut self, data: &[f32]) -> Result {
        // SAFETY: the call blocks.
        unsafe {
            self.queue
                .enqueue_write_buffer(&mut self.y, CL_BLOCKING, 0, data, &[])?
        };
        Ok(())
    }

    fn read(&mut self, out: &mut [f32]) -> Result {
        // SAFETY: the call blocks.
        unsafe {
            self.queue
                .enqueue_read_buffer(&self.y, CL_BLOCKING, 0, out, &[])?
        };
        Ok(())
    }

    fn replace_x(&mut self, data: &[f32]) -> Result {
        let (flags, host) = (sys::CL_MEM_COPY_HOST_PTR, data.as_ptr().cast_mut().cast());
        // SAFETY: the driver only reads the slice, during the call.
        self.x =
            unsafe { opencl3::memory::Buffer::create(&self.context, flags, data.len(), host)? };
        Ok(())
    }

    #[inline]
    fn launch(&mut self) -> Result {
        // SAFETY: the arguments are saxpy's, which stays within `len` elements.
        unsafe {
            opencl3::kernel::ExecuteKernel::new(&self.kernel)
                .set_arg(&self.y)
                .set_arg(&self.x)
                .set_arg(&2.0f32)
                .set_arg(&(self.len as u32))
                .set_global_work_size(self.len)
                .enqueue_nd_range(&self.queue)?
        };
        Ok(())
    }

    #[inline]
    fn compute_units(&self) -> Result<u32> {
        Ok(self.device.max_compute_units()?)
    }

    #[inline]
    fn device_name(&self) -> Result<String> {
        Ok(self.device.name()?)
    }
}

pub struct Ocl {
    device: ocl::Device,
    queue: ocl::Queue,
    kernel: ocl::Kernel,
    y: ocl::Buffer<f32>,
    x: ocl::Buffer<f32>,
}

impl Ocl {
    pub fn queue(device: &clbind::Device) -> Result<ocl::Queue> {
        use ocl::core::{DeviceId, PlatformId};
        // SAFETY: the handles are live, and all bindings use the same library.
        let (platform, device) = unsafe {
            let platform = PlatformId::from_raw(device.platform()?.as_raw().cast());
            (platform, DeviceId::from_raw(device.as_raw().cast()))
        };
        let device = ocl::Device::from(device);
        let context = ocl::Context::builder()
            .platform(platform.into())
            .devices(device)
            .build()?;
        Ok(ocl::Queue::new(&context, device, None)?)
    }

    pub fn kernel(queue: &ocl::Queue, len: usize) -> Result<ocl::Kernel> {
        let program = ocl::Program::builder().src(SAXPY).build(&queue.context())?;
        let unset = None::<&ocl::Buffer<f32>>;
        let mut kernel = ocl::Kernel::builder();
        kernel
            .program(&program)
            .name("saxpy")
            .queue(queue.clone())
            .global_work_size(len);
        Ok(kernel.arg(unset).arg(unset).arg(0f32).arg(0u32).build()?)
    }

    fn new(device: &clbind::Device, len: usize) -> Result<Self> {
        let queue = Self::queue(device)?;
        let buffer = || ocl::Buffer::builder().queue(queue.clone()).len(len).build();
        Ok(Self {
            device: queue.device(),
            kernel: Self::kernel(&queue, len)?,
            y: buffer()?,
            x: buffer()?,
            queue,
        })
    }
}

impl Binding for Ocl {
    fn write(&mut self, data: &[f32]) -> Result {
        Ok(self.y.write(data).enq()?)
    }

    fn read(&mut self, out: &mut [f32]) -> Result {
        Ok(self.y.read(out).enq()?)
    }

    fn replace_x(&mut self, data: &[f32]) -> Result {
        let builder = ocl::Buffer::builder().queue(self.queue.clone());
        self.x = builder.len(data.len()).copy_host_slice(data).build()?;
        Ok(())
    }

    #[inline]
    fn launch(&mut self) -> Result {
        self.kernel.set_arg(0, &self.y)?;
        self.kernel.set_arg(1, &self.x)?;
        self.kernel.set_arg(2, 2.0f32)?;
        self.kernel.set_arg(3, self.y.len() as u32)?;
        // SAFETY: saxpy stays within the buffers.
        unsafe { self.kernel.enq()? };
        Ok(())
    }

    #[inline]
    fn compute_units(&self) -> Result<u32> {
        use ocl::enums::{DeviceInfo, DeviceInfoResult};
        match self.device.info(DeviceInfo::MaxComputeUnits)? {
            DeviceInfoResult::MaxComputeUnits(units) => Ok(units),
            other => Err(format!("ocl answered {other}").into()),
        }
    }

    #[inline]
    fn device_name(&self) -> Result<String> {
        Ok(self.device.name()?)
    }
}
