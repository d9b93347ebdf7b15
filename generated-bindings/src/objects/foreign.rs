//! Wrapping an object from its raw handle alone, as the host of a plug-in passes it.
//!
//! Each `from_raw` needs the object's platform or context. These find that by asking the OpenCL library,
//! whose own functions reach any driver through the handle.

use crate::raw::error::refuse;
use crate::raw::library::reply;
use crate::{Buffer, Context, Image, Platform, Queue, Result, sys};
use bytemuck::Pod;
use std::ffi::c_void;
use std::ptr::null_mut;

/// The handle that the library's `$command` gives for the query `$name`.
macro_rules! related {
    ($command:ident($raw:expr, $name:ident)) => {{
        let mut handle = null_mut::<c_void>();
        let place = (&raw mut handle).cast();
        sys::library()?.$command(
            not_null($raw)?,
            sys::$name,
            size_of_val(&handle),
            place,
            null_mut(),
        )?;
        handle.cast()
    }};
}

fn not_null<T>(raw: *mut T) -> Result<*mut T> {
    if raw.is_null() {
        return refuse!(InvalidInput, "the handle is null");
    }
    Ok(raw)
}

impl Context {
    /// Wraps a context that was created elsewhere, adding a reference to it.
    ///
    /// # Safety
    /// `raw` must be null, which is an error, or a live context of the OpenCL library that clbind loads.
    #[inline]
    pub unsafe fn from_handle(raw: sys::cl_context) -> Result<Self> {
        let cl = sys::library()?;
        not_null(raw)?;
        // SAFETY: the context is live and keeps its devices alive, and each query gives handles.
        unsafe {
            let devices: Vec<sys::cl_device_id> = reply::array(&|room, place, size| {
                cl.clGetContextInfo(raw, sys::CL_CONTEXT_DEVICES, room, place, size)
            })?;
            let Some(&device) = devices.first() else {
                return refuse!(BadReply, "the driver reports a context without devices");
            };
            let platform = related!(clGetDeviceInfo(device, CL_DEVICE_PLATFORM));
            Self::from_raw(Platform::from_raw(platform)?, raw)
        }
    }
}

impl Queue {
    /// Wraps a queue that was created elsewhere, adding a reference to it.
    ///
    /// # Safety
    /// `raw` must be null, which is an error, or a live queue of the OpenCL library that clbind loads.
    #[inline]
    pub unsafe fn from_handle(raw: sys::cl_command_queue) -> Result<Self> {
        // SAFETY: the queue is live and keeps its device alive, and each query gives a handle.
        unsafe {
            let device = related!(clGetCommandQueueInfo(raw, CL_QUEUE_DEVICE));
            let platform = related!(clGetDeviceInfo(device, CL_DEVICE_PLATFORM));
            Self::from_raw(Platform::from_raw(platform)?, raw)
        }
    }
}

/// # Safety
/// `raw` must be null or a live memory object of the loaded library.
#[inline]
unsafe fn context_of(raw: sys::cl_mem) -> Result<Context> {
    // SAFETY: the object is live and keeps its context alive, and this query gives that.
    unsafe { Context::from_handle(related!(clGetMemObjectInfo(raw, CL_MEM_CONTEXT))) }
}

impl<T: Pod> Buffer<T> {
    /// Like [`from_raw`](Self::from_raw), without the context.
    ///
    /// # Safety
    /// `raw` must be null, which is an error, or a live memory object of the OpenCL library that clbind
    /// loads, initialised before the host reads it. Uses through any other handle to the same memory must
    /// be ordered by the caller.
    pub unsafe fn from_handle(raw: sys::cl_mem) -> Result<Self> {
        // SAFETY: the object is live and of that context, and the caller orders its other uses.
        unsafe { Self::from_raw(&context_of(raw)?, raw) }
    }
}

impl Image {
    /// Like [`from_raw`](Self::from_raw), without the context.
    ///
    /// # Safety
    /// As for [`Buffer::from_handle`].
    #[inline]
    pub unsafe fn from_handle(raw: sys::cl_mem) -> Result<Self> {
        // SAFETY: the object is live and of that context, and the caller orders its other uses.
        unsafe { Self::from_raw(&context_of(raw)?, raw) }
    }
}
