//! Shared virtual memory, and Intel's unified shared memory.

use clbind::sys::*;

use super::device::LARGEST_ALLOCATION;
use super::function;
use crate::Call;
use crate::call::read_list;
use crate::memory::{Allocation, Storage};
use crate::reply::{Reply, value};
use crate::schedule::Work;
use crate::state::{Outcome, State, require};

pub(super) fn allocate(state: &mut State, call: &Call) -> Outcome {
    let size = call.get("size");
    let possible = (1..=LARGEST_ALLOCATION).contains(&size);
    require(possible, CL_INVALID_BUFFER_SIZE)?;
    if state.has_quirk("svm_allocation_fails_at_random") {
        let attempts = state
            .calls
            .iter()
            .filter(|earlier| earlier.command == call.command);
        require(attempts.count() % 3 == 0, CL_OUT_OF_RESOURCES)?;
    }
    let storage = Storage::new(size, call.optional("alignment").next_power_of_two());
    let (address, origin) = (storage.address, call.clone());
    state
        .allocations
        .insert(address, Allocation { storage, origin });
    state.hold(&[call.get("context")]);
    Ok(address)
}

/// The block that an address lies in.
fn containing(state: &State, address: usize) -> Option<&Allocation> {
    let (start, block) = state.allocations.range(..=address).next_back()?;
    (address - start < block.storage.size()).then_some(block)
}

fn is_touched(state: &State, block: usize, work: &Work) -> bool {
    let mut blocks = work.touches.iter().filter_map(|&at| containing(state, at));
    blocks.any(|touched| touched.storage.address == block)
}

pub(super) fn release(state: &mut State, address: usize) {
    let mut pending = state.pending.iter();
    if let Some(user) = pending.find(|next| is_touched(state, address, &next.work)) {
        // The block stays, so that the command does no harm.
        return state.fault(format!("memory was freed under {}", user.command));
    }
    match state.allocations.remove(&address) {
        Some(block) => state.let_go(&[block.origin.get("context")]),
        None if address == 0 => {}
        None => state.fault(format!("{address:#x} was freed twice, or never allocated")),
    }
}

pub(super) fn free(state: &mut State, call: &Call) -> Outcome {
    release(state, call.get("svm_pointer|ptr"));
    Ok(0)
}

/// Waits for the commands that use the block; the wait's end frees it.
pub(super) fn free_after_use(state: &mut State, call: &Call) -> Outcome {
    let address = call.get("ptr");
    let pending = state.pending.iter();
    let users = pending.filter(|next| is_touched(state, address, &next.work));
    let users: Vec<_> = users.map(|user| (user.queue, user.event)).collect();
    for &(queue, _) in &users {
        state.flush(queue);
    }
    state.begin_wait(users.into_iter().map(|(_, event)| event).collect());
    if let Some(block) = state.allocations.remove(&address) {
        state.let_go(&[block.origin.get("context")]);
        state.freed_after_wait = Some(block.storage);
    }
    Ok(0)
}

pub(super) fn enqueue_free(state: &mut State, call: &Call) -> Outcome {
    type Free = extern "system" fn(usize, cl_uint, *mut usize, usize);
    // SAFETY: that is the parameter's type.
    let free = unsafe { function::<Free>(call, "pfn_free_func") };
    let blocks = read_list(call.get("svm_pointers"), call.get("num_svm_pointers"));
    let (queue, user_data) = (call.get("command_queue"), call.get("user_data"));
    let work = Work::new(CL_COMMAND_SVM_FREE, move |state| {
        let mut blocks = blocks.clone();
        match free {
            None => blocks.into_iter().for_each(|block| release(state, block)),
            Some(free) => state.callbacks.push(Box::new(move || {
                free(
                    queue,
                    blocks.len() as cl_uint,
                    blocks.as_mut_ptr(),
                    user_data,
                );
            })),
        }
    });
    state.submit(call, work)
}

pub(super) fn info(state: &mut State, call: &Call, _: usize, query: u32) -> Outcome<Reply> {
    let block = containing(state, call.get("ptr")).ok_or(CL_INVALID_VALUE)?;
    Ok(match query {
        CL_MEM_ALLOC_BASE_PTR_INTEL => value(block.storage.address),
        CL_MEM_ALLOC_SIZE_INTEL => value(block.storage.size()),
        CL_MEM_ALLOC_DEVICE_INTEL => value(block.origin.optional("device")),
        CL_MEM_ALLOC_TYPE_INTEL => value(match block.origin.command {
            "clHostMemAllocINTEL" => CL_MEM_TYPE_HOST_INTEL,
            "clDeviceMemAllocINTEL" => CL_MEM_TYPE_DEVICE_INTEL,
            _ => CL_MEM_TYPE_SHARED_INTEL,
        }),
        _ => return Err(CL_INVALID_VALUE),
    })
}
