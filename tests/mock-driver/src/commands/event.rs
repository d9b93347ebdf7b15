//! Events, waits and flushes.

use clbind::sys::*;

use super::function;
use crate::Call;
use crate::reply::{Reply, value};
use crate::schedule::Queue;
use crate::state::{Outcome, State, require};

/// The type of the event of an enqueuing or recording command. Those that do nothing here, such as
/// the acquiring of shared objects, count as migrations.
pub(super) fn command_type(command: &str) -> cl_command_type {
    let action = command.trim_start_matches("clEnqueue");
    let action = action.trim_start_matches("clCommand");
    match action.trim_end_matches("KHR") {
        "NDRangeKernel" => CL_COMMAND_NDRANGE_KERNEL,
        "Task" => CL_COMMAND_TASK,
        "ReadBuffer" => CL_COMMAND_READ_BUFFER,
        "WriteBuffer" => CL_COMMAND_WRITE_BUFFER,
        "CopyBuffer" => CL_COMMAND_COPY_BUFFER,
        "FillBuffer" => CL_COMMAND_FILL_BUFFER,
        "ReadBufferRect" => CL_COMMAND_READ_BUFFER_RECT,
        "WriteBufferRect" => CL_COMMAND_WRITE_BUFFER_RECT,
        "CopyBufferRect" => CL_COMMAND_COPY_BUFFER_RECT,
        "ReadImage" => CL_COMMAND_READ_IMAGE,
        "WriteImage" => CL_COMMAND_WRITE_IMAGE,
        "CopyImage" => CL_COMMAND_COPY_IMAGE,
        "FillImage" => CL_COMMAND_FILL_IMAGE,
        "CopyImageToBuffer" => CL_COMMAND_COPY_IMAGE_TO_BUFFER,
        "CopyBufferToImage" => CL_COMMAND_COPY_BUFFER_TO_IMAGE,
        "SVMMemcpy" | "MemcpyINTEL" => CL_COMMAND_SVM_MEMCPY,
        "SVMMemFill" | "MemFillINTEL" => CL_COMMAND_SVM_MEMFILL,
        "SVMMap" => CL_COMMAND_SVM_MAP,
        "SVMUnmap" => CL_COMMAND_SVM_UNMAP,
        "Marker" | "MarkerWithWaitList" => CL_COMMAND_MARKER,
        "Barrier" | "BarrierWithWaitList" | "WaitForEvents" => CL_COMMAND_BARRIER,
        _ => CL_COMMAND_MIGRATE_MEM_OBJECTS,
    }
}

/// A user event, or another API's fence, which has been passed already.
pub(super) fn create(state: &mut State, call: &Call) -> Outcome {
    let event = state.new_event(call, call.get("context"), 0, CL_COMMAND_USER);
    if call.command != "clCreateUserEvent" {
        state.end_event(event, CL_COMPLETE);
    }
    Ok(event)
}

pub(super) fn set_status(state: &mut State, call: &Call) -> Outcome {
    let (handle, status) = (call.get("event"), call.get("execution_status") as cl_int);
    let event = state.event(handle)?;
    require(event.queue == 0, CL_INVALID_EVENT)?;
    require(status <= CL_COMPLETE, CL_INVALID_VALUE)?;
    require(event.status > CL_COMPLETE, CL_INVALID_OPERATION)?;
    if status < CL_COMPLETE {
        state.fault("a user event was failed, which real drivers do not survive".into());
    }
    state.end_event(handle, status);
    Ok(0)
}

/// Commands take no time here, so callbacks of all three kinds come at the end.
pub(super) fn set_callback(state: &mut State, call: &Call) -> Outcome {
    // SAFETY: that is the parameter's type.
    let notify =
        unsafe { function::<extern "system" fn(usize, cl_int, usize)>(call, "pfn_notify") };
    let notify = notify.ok_or(CL_INVALID_VALUE)?;
    let (handle, user_data) = (call.get("event"), call.get("user_data"));
    let wanted = call.get("command_exec_callback_type") as cl_int;
    let event = state.event(handle)?;
    event.callbacks.push(Box::new(move |status| {
        notify(handle, if status < 0 { status } else { wanted }, user_data);
    }));
    if let status @ ..=CL_COMPLETE = event.status {
        state.end_event(handle, status);
    }
    Ok(0)
}

/// The specification has a wait flush the events' queues, but not every driver does.
pub(super) fn wait(state: &mut State, call: &Call) -> Outcome {
    require(call.get("num_events") > 0, CL_INVALID_VALUE)?;
    state.begin_wait(call.items("event_list").to_vec());
    Ok(0)
}

pub(super) fn flush(state: &mut State, call: &Call) -> Outcome {
    match call.command {
        "clFlush" => state.flush(call.get("command_queue")),
        _ => state.finish(call.get("command_queue")),
    }
    Ok(0)
}

pub(super) fn info(state: &mut State, _: &Call, handle: usize, query: u32) -> Outcome<Reply> {
    let event = state.event(handle)?;
    Ok(match query {
        CL_EVENT_COMMAND_QUEUE => value(event.queue),
        CL_EVENT_COMMAND_TYPE => value(event.kind),
        CL_EVENT_COMMAND_EXECUTION_STATUS => value(event.status),
        CL_EVENT_REFERENCE_COUNT => value(state.object(handle).references),
        CL_EVENT_CONTEXT => value(state.object(handle).context),
        _ => return Err(CL_INVALID_VALUE),
    })
}

/// The stages of a command are a microsecond apart.
pub(super) fn profiling_info(
    state: &mut State,
    _: &Call,
    handle: usize,
    query: u32,
) -> Outcome<Reply> {
    let event = state.event(handle)?;
    let (queue, status, queued_at) = (event.queue, event.status, event.queued_at);
    let profiles = |queue: &mut Queue| queue.properties & CL_QUEUE_PROFILING_ENABLE != 0;
    let available = status == CL_COMPLETE && state.queue(queue).is_ok_and(profiles);
    require(available, CL_PROFILING_INFO_NOT_AVAILABLE)?;
    let stages = CL_PROFILING_COMMAND_QUEUED..=CL_PROFILING_COMMAND_COMPLETE;
    require(stages.contains(&query), CL_INVALID_VALUE)?;
    let time = queued_at + 1000 * u64::from(query - stages.start());
    let in_ticks = state.has_quirk("profiling_counts_ticks");
    Ok(value(if in_ticks { time * 3 / 125 } else { time }))
}
