//! An OpenCL library whose commands return at once, so that only a binding's own cost is timed.
//!
//! It has one object of each kind, whose kernel is the benchmark's saxpy, and only the commands that
//! the benchmark's `calls` section reaches.

#![allow(non_snake_case, clippy::missing_safety_doc)]

use clbind::sys::*;
use std::ffi::c_void;

type Any = *mut c_void;

const HANDLE: Any = std::ptr::without_provenance_mut(8);

/// Where an info command puts its answer.
struct Reply(usize, Any, *mut usize);

impl Reply {
    #[inline(always)]
    unsafe fn with<T: ?Sized>(self, value: &T) -> cl_int {
        let (Self(room, place, reported), size) = (self, size_of_val(value));
        // SAFETY: OpenCL has its caller pass null, or a pointer with room for the value.
        unsafe {
            if !place.is_null() {
                if room < size {
                    return CL_INVALID_VALUE;
                }
                place.copy_from_nonoverlapping(std::ptr::from_ref(value).cast(), size);
            }
            if !reported.is_null() {
                *reported = size;
            }
        }
        CL_SUCCESS
    }
}

unsafe fn put<T>(place: *mut T, value: T) -> cl_int {
    if !place.is_null() {
        // SAFETY: OpenCL has its caller pass null, or a pointer with room for the value.
        unsafe { *place = value };
    }
    CL_SUCCESS
}

macro_rules! queries {
    ($($name:ident($($object:ident: $type:ty),*) { $($query:pat => $value:expr,)* })*) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(
            $($object: $type,)* query: u32, room: usize, place: Any, size: *mut usize,
        ) -> cl_int {
            match query {
                // SAFETY: OpenCL has its caller pass null, or a pointer with room for the value.
                $($query => unsafe { Reply(room, place, size).with($value) },)*
                _ => CL_INVALID_VALUE,
            }
        }
    )*};
}

queries! {
    clGetPlatformInfo(_platform: Any) {
        CL_PLATFORM_VERSION => "OpenCL 3.0 idle\0",
        CL_PLATFORM_NAME => "idle\0",
        CL_PLATFORM_EXTENSIONS => "\0",
    }
    clGetDeviceInfo(_device: Any) {
        CL_DEVICE_MAX_COMPUTE_UNITS => &132u32,
        CL_DEVICE_NAME => "A device that does nothing\0",
        CL_DEVICE_VERSION => "OpenCL 3.0 idle\0",
        CL_DEVICE_EXTENSIONS => "\0",
        CL_DEVICE_TYPE => &CL_DEVICE_TYPE_ACCELERATOR,
        CL_DEVICE_AVAILABLE => &CL_TRUE,
        CL_DEVICE_PLATFORM => &HANDLE,
        CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS => &3u32,
    }
    clGetContextInfo(_context: Any) {
        CL_CONTEXT_DEVICES => &HANDLE,
        CL_CONTEXT_NUM_DEVICES => &1u32,
        CL_CONTEXT_PROPERTIES => &[CL_CONTEXT_PLATFORM as usize, HANDLE.addr(), 0],
    }
    clGetCommandQueueInfo(_queue: Any) {
        CL_QUEUE_CONTEXT | CL_QUEUE_DEVICE => &HANDLE,
        CL_QUEUE_PROPERTIES => &0u64,
    }
    clGetMemObjectInfo(_memory: Any) {
        CL_MEM_CONTEXT => &HANDLE,
    }
    clGetProgramInfo(_program: Any) {
        CL_PROGRAM_CONTEXT | CL_PROGRAM_DEVICES => &HANDLE,
        CL_PROGRAM_NUM_DEVICES => &1u32,
        CL_PROGRAM_KERNEL_NAMES => "saxpy\0",
    }
    clGetProgramBuildInfo(_program: Any, _device: Any) {
        CL_PROGRAM_BUILD_STATUS => &CL_BUILD_SUCCESS,
    }
    clGetKernelInfo(_kernel: Any) {
        CL_KERNEL_NUM_ARGS => &4u32,
        CL_KERNEL_FUNCTION_NAME => "saxpy\0",
        CL_KERNEL_CONTEXT | CL_KERNEL_PROGRAM => &HANDLE,
    }
    clGetKernelArgInfo(_kernel: Any, index: u32) {
        CL_KERNEL_ARG_NAME => ["y\0", "x\0", "a\0", "len\0"][index as usize],
        CL_KERNEL_ARG_TYPE_NAME => ["float*\0", "float*\0", "float\0", "uint\0"][index as usize],
        CL_KERNEL_ARG_TYPE_QUALIFIER => &[0, CL_KERNEL_ARG_TYPE_CONST, 0, 0][index as usize],
        CL_KERNEL_ARG_ACCESS_QUALIFIER => &CL_KERNEL_ARG_ACCESS_NONE,
        CL_KERNEL_ARG_ADDRESS_QUALIFIER => {
            &[CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ADDRESS_PRIVATE][index as usize / 2]
        },
    }
    clGetEventInfo(_event: Any) {
        CL_EVENT_COMMAND_EXECUTION_STATUS => &CL_COMPLETE,
    }
}

/// Commands that only fill their last parameter. The numbers stand for those before it.
macro_rules! commands {
    ($($name:ident($($ignored:literal)*) -> $kind:ident;)*) => {$(
        commands!(@$kind $name $(commands!(@word $ignored)),*);
    )*};
    (@word $ignored:literal) => { usize };
    (@object $name:ident $($word:ty),*) => {
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name($(_: $word,)* status: *mut cl_int) -> Any {
            // SAFETY: OpenCL has its caller pass null, or a pointer with room for the value.
            unsafe { put(status, CL_SUCCESS) };
            HANDLE
        }
    };
    (@event $name:ident $($word:ty),*) => {
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name($(_: $word,)* event: *mut Any) -> cl_int {
            // SAFETY: OpenCL has its caller pass null, or a pointer with room for the value.
            unsafe { put(event, HANDLE) }
        }
    };
}

commands! {
    clCreateContext(1 2 3 4 5) -> object;
    clCreateCommandQueue(1 2 3) -> object;
    clCreateCommandQueueWithProperties(1 2 3) -> object;
    clCreateBuffer(1 2 3 4) -> object;
    clCreateProgramWithSource(1 2 3 4) -> object;
    clCreateKernel(1 2) -> object;
    clEnqueueNDRangeKernel(1 2 3 4 5 6 7 8) -> event;
    clEnqueueReadBuffer(1 2 3 4 5 6 7 8) -> event;
    clEnqueueWriteBuffer(1 2 3 4 5 6 7 8) -> event;
    clEnqueueFillBuffer(1 2 3 4 5 6 7 8) -> event;
    clEnqueueMarkerWithWaitList(1 2 3) -> event;
}

macro_rules! successes {
    ($($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        pub extern "C" fn $name() -> cl_int {
            CL_SUCCESS
        }
    )*};
}

successes! {
    clBuildProgram clSetKernelArg clFlush clFinish clWaitForEvents
    clRetainDevice clRetainContext clRetainCommandQueue clRetainMemObject clRetainProgram
    clRetainKernel clRetainEvent clReleaseDevice clReleaseContext clReleaseCommandQueue
    clReleaseMemObject clReleaseProgram clReleaseKernel clReleaseEvent
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetPlatformIDs(_: u32, list: *mut Any, count: *mut u32) -> cl_int {
    // SAFETY: OpenCL has its caller pass null, or a pointer with room for the value.
    unsafe { put(list, HANDLE) | put(count, 1) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetDeviceIDs(
    _: Any,
    _: u64,
    room: u32,
    list: *mut Any,
    count: *mut u32,
) -> cl_int {
    // SAFETY: OpenCL has its caller pass null, or a pointer with room for the value.
    unsafe { clGetPlatformIDs(room, list, count) }
}

#[unsafe(no_mangle)]
pub extern "C" fn clGetExtensionFunctionAddressForPlatform() -> Any {
    std::ptr::null_mut()
}
