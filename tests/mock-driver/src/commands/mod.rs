//! What each command does. Commands that differ only in name or by a parameter share a behaviour.

mod buffer;
mod context;
mod device;
mod event;
mod gl;
mod image;
mod kernel;
mod map;
mod platform;
mod program;
mod source;
mod svm;
mod transfer;

use std::mem;

use clbind::sys::*;

pub(crate) use self::context::diagnose;
pub(crate) use self::device::Device;
pub(crate) use self::kernel::Kernel;
pub use self::kernel::{KernelArgument, Launch};
pub(crate) use self::program::Program;
use crate::call::{Call, Command};
use crate::objects::{Body, handles_of, is_handle_type};
use crate::reply::info;
use crate::schedule::Work;
use crate::state::{Outcome, State, require};

pub(crate) fn perform(state: &mut State, command: &Command, call: &Call) -> Outcome {
    let behaviour: fn(&mut State, &Call) -> Outcome = match call.command {
        "clGetPlatformIDs" | "clIcdGetPlatformIDsKHR" => platform::list,
        "clGetPlatformInfo" => return info(state, call, platform::info),
        "clGetExtensionFunctionAddress" | "clGetExtensionFunctionAddressForPlatform" => {
            platform::function_address
        }
        "clGetDeviceIDs" => device::list,
        "clGetDeviceInfo" => return info(state, call, device::info),
        "clCreateSubDevices" => device::partition,
        "clGetDeviceAndHostTimer" | "clGetHostTimer" => device::timers,

        "clCreateContext" | "clCreateContextFromType" => context::create,
        "clGetContextInfo" => return info(state, call, context::info),
        "clCreateCommandQueue"
        | "clCreateCommandQueueWithProperties"
        | "clCreateCommandQueueWithPropertiesKHR" => context::create_queue,
        "clGetCommandQueueInfo" => return info(state, call, context::queue_info),
        "clGetSamplerInfo" => return info(state, call, context::sampler_info),
        "clSetContextDestructorCallback"
        | "clSetMemObjectDestructorCallback"
        | "clSetProgramReleaseCallback" => on_destruction,

        "clCreateBuffer" | "clCreateBufferWithProperties" | "clCreateBufferWithPropertiesINTEL" => {
            buffer::create
        }
        "clCreateSubBuffer" => buffer::create_sub_buffer,
        "clCreatePipe" => buffer::create_pipe,
        "clGetMemObjectInfo" | "clGetPipeInfo" => return info(state, call, buffer::info),
        "clCreateImage" | "clCreateImageWithProperties" | "clCreateImage2D" | "clCreateImage3D" => {
            image::create
        }
        "clGetSupportedImageFormats" => image::formats,
        "clGetImageInfo" => return info(state, call, image::info),
        "clGetGLObjectInfo" => gl::object_info,
        "clGetGLTextureInfo" => return info(state, call, gl::texture_info),
        "clEnqueueMapBuffer" | "clEnqueueMapImage" => map::map,
        "clEnqueueUnmapMemObject" => map::unmap,

        "clSVMAlloc"
        | "clHostMemAllocINTEL"
        | "clDeviceMemAllocINTEL"
        | "clSharedMemAllocINTEL" => svm::allocate,
        "clSVMFree" | "clMemFreeINTEL" => svm::free,
        "clMemBlockingFreeINTEL" => svm::free_after_use,
        "clEnqueueSVMFree" => svm::enqueue_free,
        "clGetMemAllocInfoINTEL" => return info(state, call, svm::info),

        "clCreateProgramWithSource" => program::from_source,
        "clCreateProgramWithBinary" => program::from_binaries,
        "clCreateProgramWithIL" | "clCreateProgramWithILKHR" => program::from_il,
        "clCreateProgramWithBuiltInKernels" => program::from_built_in_kernels,
        "clBuildProgram" | "clCompileProgram" => program::build,
        "clLinkProgram" => program::link,
        "clGetProgramInfo" => program::info_or_binaries,
        "clGetProgramBuildInfo" => return info(state, call, program::build_info),

        "clCreateKernel" => kernel::create,
        "clCreateKernelsInProgram" => kernel::create_all,
        "clCloneKernel" => kernel::duplicate,
        "clSetKernelArg" | "clSetKernelArgSVMPointer" | "clSetKernelArgMemPointerINTEL" => {
            kernel::set_argument
        }
        "clGetKernelInfo" | "clGetKernelWorkGroupInfo" | "clGetKernelSubGroupInfo" => {
            return info(state, call, kernel::info);
        }
        "clGetKernelArgInfo" => return info(state, call, kernel::argument_info),
        "clGetKernelSuggestedLocalWorkSize" | "clGetKernelSuggestedLocalWorkSizeKHR" => {
            kernel::suggest_local_size
        }
        "clEnqueueNDRangeKernel" | "clEnqueueTask" | "clCommandNDRangeKernelKHR" => kernel::launch,
        "clEnqueueNativeKernel" => kernel::launch_native,

        "clCreateUserEvent" | "clCreateEventFromGLsyncKHR" | "clCreateEventFromEGLSyncKHR" => {
            event::create
        }
        "clSetUserEventStatus" => event::set_status,
        "clSetEventCallback" => event::set_callback,
        "clWaitForEvents" => event::wait,
        "clFlush" | "clFinish" => event::flush,
        "clGetEventInfo" => return info(state, call, event::info),
        "clGetEventProfilingInfo" => return info(state, call, event::profiling_info),
        "clEnqueueCommandBufferKHR" => replay,
        _ => {
            return match transfer::work(state, call)? {
                Some(work) => state.submit(call, work),
                None => default(state, command, call),
            };
        }
    };
    behaviour(state, call)
}

/// What a command does going by its name and signature alone.
pub(crate) fn default(state: &mut State, command: &Command, call: &Call) -> Outcome {
    let name = call.command;
    let first = call.arguments.first().map_or(0, |first| first.value) as usize;
    if name.starts_with("clRetain") {
        state.retain(first);
    } else if name.starts_with("clRelease") {
        state.release(first);
    } else if name.starts_with("clEnqueue") || name.starts_with("clCommand") {
        return state.submit(call, Work::new(event::command_type(name), |_| {}));
    } else if call.find("param_value").is_some() && name.starts_with("clGet") {
        return info(state, call, |_, _, _, _| Err(CL_INVALID_VALUE));
    } else if command.returns == "cl_mem" {
        return buffer::import(state, call);
    } else if command.returns == "cl_event" {
        return event::create(state, call);
    } else if is_handle_type(command.returns) {
        let mut parents = handles_of(call);
        let body = match command.returns {
            "cl_command_buffer_khr" => {
                // The queue to replay on comes first, also for a remapped buffer.
                parents.sort_by_key(|parent| state.objects[parent].c_type != "cl_command_queue");
                Body::CommandBuffer(Vec::new())
            }
            _ => Body::Plain,
        };
        return Ok(state.create(Some(call), command.returns, parents, body));
    } else if command.returns == "void*" && name.contains("Alloc") {
        return svm::allocate(state, call);
    } else if name.contains("Free") {
        let address = call.get("svm_pointer|ptr");
        if state.allocations.contains_key(&address) {
            svm::release(state, address);
        }
    }
    Ok(0)
}

/// The function that an argument points at, if any.
///
/// # Safety
/// `F` is the function pointer type of that parameter.
unsafe fn function<F: Copy>(call: &Call, name: &str) -> Option<F> {
    let address = call.get(name);
    // SAFETY: a non-null address of a function of type `F`.
    (address != 0).then(|| unsafe { mem::transmute_copy(&address) })
}

/// The call of `pfn_notify` with an object and `user_data`.
fn notification(call: &Call, object: usize) -> impl FnOnce() + Send + use<> {
    // SAFETY: all callers' commands take a callback of a handle and a pointer.
    let notify = unsafe { function::<extern "system" fn(usize, usize)>(call, "pfn_notify") };
    let user_data = call.get("user_data");
    move || notify.map_or((), |notify| notify(object, user_data))
}

fn on_destruction(state: &mut State, call: &Call) -> Outcome {
    let handle = call.get("context|memobj|program");
    let destructors = &mut state.object(handle).destructors;
    destructors.push(Box::new(notification(call, handle)));
    Ok(0)
}

/// Before revision 0.9.8 a pending buffer is refused, unless it was made for simultaneous use.
fn refuses_replay(state: &State, call: &Call) -> bool {
    let buffer = call.get("command_buffer");
    let mut advertised = state.config.platforms[call.platform].extensions.iter();
    let flags = state.origin(buffer).property(CL_COMMAND_BUFFER_FLAGS_KHR);
    advertised.any(|&(name, revision)| name == "cl_khr_command_buffer" && revision < [0, 9, 8])
        && flags.unwrap_or(0) as u64 & CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR == 0
        && state
            .pending
            .iter()
            .any(|next| next.work.holds.contains(&buffer))
}

fn replay(state: &mut State, call: &Call) -> Outcome {
    require(!refuses_replay(state, call), CL_INVALID_OPERATION)?;
    let recorded = state.command_buffer(call.get("command_buffer"))?.clone();
    let touches = recorded.iter().flat_map(|work| work.touches.clone());
    let touches: Vec<_> = touches.collect();
    let work = Work::new(CL_COMMAND_COMMAND_BUFFER_KHR, move |state| {
        recorded.iter().for_each(|work| (work.action)(state));
    });
    state.submit(call, work.touching(&touches))
}
