//! Running a Rust closure as a command of a CPU device.

use crate::objects::order::enqueue;
use crate::objects::queue::HostMemory;
use crate::objects::support::convert::{count, pointer_or_null};
use crate::objects::support::sync::lock;
use crate::{Buffer, Commands, Event, Options, Result};
use bytemuck::Pod;
use std::ffi::c_void;
use std::sync::{Arc, Mutex};

type Closure = Box<dyn FnMut(&[*mut c_void]) + Send>;

struct Native {
    closure: Mutex<Closure>,
    buffers: usize,
}

impl<O: Options<Output = ()>> Commands<O> {
    /// Runs `body` once, as a command, with the address of each of `buffers`. The device's
    /// `execution_capabilities` must have `NATIVE_KERNEL`. A panic in `body` aborts the process.
    ///
    /// # Safety
    /// `body` runs on a thread of the driver's: it must not call OpenCL, drop its objects, or reach
    /// outside the buffers.
    #[doc(alias = "clEnqueueNativeKernel")]
    pub unsafe fn launch_native<T: Pod>(
        &self,
        buffers: &[&Buffer<T>],
        mut body: impl FnMut(&[*mut T]) + Send + 'static,
    ) -> Result<Event> {
        let closure = move |addresses: &[*mut c_void]| {
            // SAFETY: thin pointers have one layout.
            body(unsafe { &*(std::ptr::from_ref(addresses) as *const [*mut T]) })
        };
        let native = Arc::new(Native {
            closure: Mutex::new(Box::new(closure)),
            buffers: buffers.len(),
        });
        let accesses: Vec<_> = buffers
            .iter()
            .map(|buffer| buffer.memory().tracker.write())
            .collect();
        let handles: Vec<crate::sys::cl_mem> =
            buffers.iter().map(|buffer| buffer.0.raw()).collect();
        // The driver copies this block, with each handle replaced by its address.
        let mut block = vec![Arc::as_ptr(&native).cast_mut().cast::<c_void>()];
        block.extend(handles.iter().map(|handle| handle.cast::<c_void>()));
        let size = size_of_val(&*block);
        let start = block.as_mut_ptr();
        let places: Vec<*const c_void> = (1..=buffers.len())
            .map(|index| start.wrapping_add(index).cast_const().cast())
            .collect();
        // SAFETY: the caller has promised that the closure stays within the buffers and calls no OpenCL.
        // The places lie in the block, and `native` outlives the command.
        let event = self
            .with_event()
            .submit(&accesses, HostMemory::Unused, |args| unsafe {
                let handles = pointer_or_null(&handles);
                let places = pointer_or_null(&places).cast_mut();
                enqueue!(args.clEnqueueNativeKernel(
                    Some(run),
                    start.cast(),
                    size,
                    count(buffers.len())?,
                    handles,
                    places
                ))
            })?;
        let flushed = event.flush();
        event.drop_after(native);
        flushed?;
        Ok(event)
    }
}

#[inline]
unsafe extern "system" fn run(block: *mut c_void) {
    let block = block.cast::<*mut c_void>();
    // SAFETY: this is the driver's copy of the block above, which need not be aligned.
    unsafe {
        let native = &*block.read_unaligned().cast::<Native>();
        let addresses: Vec<_> = (1..=native.buffers)
            .map(|index| block.add(index).read_unaligned())
            .collect();
        lock(&native.closure)(&addresses);
    }
}
