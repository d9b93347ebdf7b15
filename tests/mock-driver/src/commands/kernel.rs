//! Kernels, their arguments and their launches.

use std::slice;

use bytemuck::Pod;
use clbind::sys::*;

use super::event::command_type;
use super::function;
use super::source::Signature;
use crate::Call;
use crate::call::{read, read_list, write_list};
use crate::objects::Body;
use crate::reply::{Reply, enumerate, text, value};
use crate::schedule::Work;
use crate::state::{Outcome, State, require};

#[derive(Clone)]
pub(crate) struct Kernel {
    program: usize,
    signature: Signature,
    arguments: Vec<Option<KernelArgument>>,
}

/// What a kernel was given for one parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum KernelArgument {
    /// The bytes of a scalar, vector or struct.
    Value(Vec<u8>),
    /// So many bytes of local memory.
    Local(usize),
    /// The handle of a memory object, sampler or queue; 0 for an absent buffer.
    Object(usize),
    /// An SVM or USM address.
    Pointer(usize),
}

/// One launch of a kernel.
#[derive(Clone, Debug)]
pub struct Launch {
    /// The kernel's name.
    pub kernel: String,
    /// Its arguments at the time of the launch.
    pub arguments: Vec<KernelArgument>,
    /// The launching call, with the work sizes.
    pub call: Call,
    /// Where each argument's bytes are, if it has any in global memory.
    addresses: Vec<usize>,
}

impl Launch {
    /// The value of a scalar, vector or struct argument.
    pub fn value<T: Pod>(&self, index: usize) -> T {
        match &self.arguments[index] {
            KernelArgument::Value(bytes) => bytemuck::pod_read_unaligned(bytes),
            other => panic!("argument {index} is {other:?}"),
        }
    }

    /// One element for each work item of the first dimension, of a buffer or SVM argument.
    ///
    /// # Safety
    /// Only within the kernel's body, once for each block of memory, which must be that long.
    #[expect(clippy::mut_from_ref, reason = "the memory is the device's")]
    pub unsafe fn elements<T: Pod>(&self, index: usize) -> &mut [T] {
        let count = self.call.optional_items("global_work_size").first();
        // SAFETY: the launch holds its memory objects; the rest is the caller's promise.
        unsafe { slice::from_raw_parts_mut(self.addresses[index] as *mut T, *count.unwrap_or(&1)) }
    }
}

impl Kernel {
    pub(crate) fn takes_sampler(&self) -> bool {
        self.signature
            .parameters
            .iter()
            .any(|parameter| parameter.type_name == "sampler_t")
    }
}

fn instantiate(state: &mut State, call: &Call, signature: Signature) -> usize {
    let program = call.get("program");
    let kernel = Kernel {
        program,
        arguments: vec![None; signature.parameters.len()],
        signature,
    };
    state.create(Some(call), "cl_kernel", vec![program], Body::Kernel(kernel))
}

pub(super) fn create(state: &mut State, call: &Call) -> Outcome {
    let mut kernels = state.program(call.get("program"))?.kernels()?.into_iter();
    let signature = kernels.find(|kernel| kernel.name == call.text("kernel_name"));
    Ok(instantiate(
        state,
        call,
        signature.ok_or(CL_INVALID_KERNEL_NAME)?,
    ))
}

pub(super) fn create_all(state: &mut State, call: &Call) -> Outcome {
    let signatures = state.program(call.get("program"))?.kernels()?;
    if call.get("kernels") == 0 {
        return enumerate(call, &vec![0usize; signatures.len()]);
    }
    require(
        call.get("num_kernels") >= signatures.len(),
        CL_INVALID_VALUE,
    )?;
    let kernels = signatures
        .into_iter()
        .map(|each| instantiate(state, call, each));
    enumerate(call, &kernels.collect::<Vec<_>>())
}

pub(super) fn duplicate(state: &mut State, call: &Call) -> Outcome {
    let kernel = state.kernel(call.get("source_kernel"))?.clone();
    Ok(state.create(
        Some(call),
        "cl_kernel",
        vec![kernel.program],
        Body::Kernel(kernel),
    ))
}

pub(super) fn set_argument(state: &mut State, call: &Call) -> Outcome {
    let kernel = state.kernel(call.get("kernel"))?;
    let (index, pointer) = (call.get("arg_index"), call.get("arg_value"));
    let parameter = kernel.signature.parameters.get(index);
    let parameter = parameter.ok_or(CL_INVALID_ARG_INDEX)?;
    let size = call.optional("arg_size");
    let opaque = matches!(&*parameter.type_name, "sampler_t" | "queue_t");
    let argument = match parameter.address_space {
        _ if call.command != "clSetKernelArg" => KernelArgument::Pointer(pointer),
        _ if size == 0 => return Err(CL_INVALID_ARG_SIZE),
        CL_KERNEL_ARG_ADDRESS_LOCAL => {
            require(pointer == 0, CL_INVALID_ARG_VALUE)?;
            KernelArgument::Local(size)
        }
        CL_KERNEL_ARG_ADDRESS_PRIVATE if !opaque => {
            require(pointer != 0, CL_INVALID_ARG_VALUE)?;
            KernelArgument::Value(read_list(pointer, size))
        }
        _ if size != size_of::<cl_mem>() => return Err(CL_INVALID_ARG_SIZE),
        _ => KernelArgument::Object(if pointer == 0 { 0 } else { read(pointer) }),
    };
    kernel.arguments[index] = Some(argument);
    Ok(0)
}

pub(super) fn launch(state: &mut State, call: &Call) -> Outcome {
    let kernel = state.kernel(call.get("kernel"))?.clone();
    let arguments: Option<Vec<_>> = kernel.arguments.into_iter().collect();
    let arguments = arguments.ok_or(CL_INVALID_KERNEL_ARGS)?;
    // A kernel does not retain its arguments: they must be alive now, and are held from here.
    let (mut holds, mut addresses) = (Vec::new(), Vec::new());
    for (argument, parameter) in arguments.iter().zip(&kernel.signature.parameters) {
        addresses.push(match *argument {
            KernelArgument::Object(handle) if handle != 0 => {
                let c_type = match &*parameter.type_name {
                    "sampler_t" => "cl_sampler",
                    "queue_t" => "cl_command_queue",
                    _ => "cl_mem",
                };
                state.usable(call.command, c_type, handle)?;
                holds.push(handle);
                state.memory(handle).map_or(0, |memory| memory.address)
            }
            KernelArgument::Pointer(address) => address,
            _ => 0,
        });
    }
    let launch = Launch {
        kernel: kernel.signature.name,
        arguments,
        call: call.clone(),
        addresses: addresses.clone(),
    };
    state.launches.push(launch.clone());
    let work = Work::new(command_type(call.command), move |state| {
        if let Some(body) = state.kernel_bodies.get_mut(&launch.kernel) {
            body(&launch);
        }
    });
    state.submit(call, Work { holds, ..work }.touching(&addresses))
}

pub(super) fn launch_native(state: &mut State, call: &Call) -> Outcome {
    // SAFETY: that is the parameter's type.
    let body = unsafe { function::<extern "system" fn(usize)>(call, "user_func") };
    let body = body.ok_or(CL_INVALID_VALUE)?;
    let (block, size) = (call.get("args"), call.get("cb_args"));
    // Words, so that the copy is aligned for the pointers in it.
    let mut copy = vec![0usize; size.div_ceil(size_of::<usize>())];
    write_list(copy.as_mut_ptr() as usize, &read_list::<u8>(block, size));
    let places = read_list::<usize>(call.get("args_mem_loc"), call.get("num_mem_objects"));
    for (place, &buffer) in places.into_iter().zip(call.items("mem_list")) {
        copy[(place - block) / size_of::<usize>()] = state.memory(buffer)?.address;
    }
    let run = move |_: &mut State| body(copy.clone().as_mut_ptr() as usize);
    state.submit(call, Work::new(CL_COMMAND_NATIVE_KERNEL, run))
}

pub(super) fn suggest_local_size(_: &mut State, call: &Call) -> Outcome {
    let global = call.items("global_work_size").iter();
    let local: Vec<usize> = global
        .map(|size| 1 << size.trailing_zeros().min(2))
        .collect();
    write_list(call.get("suggested_local_work_size"), &local);
    Ok(0)
}

pub(super) fn info(state: &mut State, _: &Call, handle: usize, query: u32) -> Outcome<Reply> {
    let kernel = state.kernel(handle)?;
    Ok(match query {
        CL_KERNEL_FUNCTION_NAME => text(&kernel.signature.name),
        CL_KERNEL_NUM_ARGS => value(kernel.arguments.len() as u32),
        CL_KERNEL_PROGRAM => value(kernel.program),
        CL_KERNEL_REFERENCE_COUNT => value(state.object(handle).references),
        CL_KERNEL_CONTEXT => value(state.object(handle).context),
        CL_KERNEL_WORK_GROUP_SIZE => value(256usize),
        CL_KERNEL_COMPILE_WORK_GROUP_SIZE => value([0usize; 3]),
        CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE | CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE => {
            value(32usize)
        }
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub(super) fn argument_info(
    state: &mut State,
    call: &Call,
    handle: usize,
    query: u32,
) -> Outcome<Reply> {
    let (kernel, when) = (state.kernel(handle)?.clone(), state.config.argument_info);
    let parameter = kernel.signature.parameters.get(call.get("arg_index"));
    let parameter = parameter.ok_or(CL_INVALID_ARG_INDEX)?;
    let available = state.program(kernel.program)?.has_argument_info(when);
    require(available, CL_KERNEL_ARG_INFO_NOT_AVAILABLE)?;
    Ok(match query {
        CL_KERNEL_ARG_ADDRESS_QUALIFIER => value(parameter.address_space),
        CL_KERNEL_ARG_ACCESS_QUALIFIER => value(parameter.access),
        CL_KERNEL_ARG_TYPE_NAME => text(&parameter.type_name),
        CL_KERNEL_ARG_TYPE_QUALIFIER => value(parameter.qualifiers),
        CL_KERNEL_ARG_NAME => text(&parameter.name),
        _ => return Err(CL_INVALID_VALUE),
    })
}
