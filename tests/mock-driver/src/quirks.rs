//! The faults of real drivers, under the names that clbind's `quirks.rs` gives them.
//!
//! Where the real driver would crash, hang or corrupt memory, the mock notes a fault instead.

use clbind::sys::*;

use crate::Call;
use crate::call::read;
use crate::objects::{Body, Object, handles_of};
use crate::state::{Outcome, State};

/// Tells whether a call meets the fault.
type Trigger = fn(&mut State, &Call) -> bool;

/// For a fault that is a wrong answer, which the command's own code gives; see `State::has_quirk`.
const IN_THE_COMMAND: Trigger = |_, _| false;

const QUIRKS: &[(&str, Trigger)] = &[
    ("all_memory_is_host_visible", |_, call| {
        call.command == "clCreateBuffer" && call.get("flags") as u64 & CL_MEM_ALLOC_HOST_PTR != 0
    }),
    ("allocation_limit_is_too_low", IN_THE_COMMAND),
    (
        "arg_info_breaks_kernel_without_parameters",
        |state, call| {
            call.command == "clBuildProgram"
                && call.text("options").contains("-cl-kernel-arg-info")
                && state
                    .program(call.get("program"))
                    .is_ok_and(|program| program.has_kernel_without_parameters())
        },
    ),
    ("binary_without_kernels_crashes", |state, call| {
        call.command == "clBuildProgram"
            && state.origin(call.get("program")).command == "clCreateProgramWithBinary"
            && (state.program(call.get("program"))).is_ok_and(|program| !program.has_kernels())
    }),
    ("blocking_call_hides_failure", |_, call| {
        call.command == "clEnqueueReadBuffer" && call.get("blocking_read") != 0
    }),
    ("buffer_image_argument_crashes", |state, call| {
        call.command == "clSetKernelArg"
            && call.get("arg_size") == size_of::<cl_mem>()
            && call.get("arg_value") != 0
            && state
                .memory(read(call.get("arg_value")))
                .is_ok_and(|memory| memory.kind == CL_MEM_OBJECT_IMAGE1D_BUFFER)
    }),
    ("buffer_image_commands_crash", |state, call| {
        is_copy_or_fill(call) && uses_image(state, call, CL_MEM_OBJECT_IMAGE1D_BUFFER)
    }),
    ("build_stops_at_first_failure", IN_THE_COMMAND),
    ("copy_within_2d_array_misses_layer", |state, call| {
        call.command == "clEnqueueCopyImage"
            && call.get("src_image") == call.get("dst_image")
            && uses_image(state, call, CL_MEM_OBJECT_IMAGE2D_ARRAY)
    }),
    ("fill_needs_event", |_, call| {
        call.command == "clEnqueueFillBuffer" && call.get("event") == 0
    }),
    ("fill_refuses_unaligned_sub_buffer", |state, call| {
        call.command == "clEnqueueFillBuffer"
            && uses_sub_buffer(state, call)
            && state
                .memory(call.get("buffer"))
                .is_ok_and(|memory| memory.address % 2 == 1)
    }),
    ("first_use_of_buffer_loses_sub_buffer", |state, call| {
        call.command == "clEnqueueFillBuffer"
            && state
                .pending
                .iter()
                .flat_map(|next| next.work.holds.clone())
                .collect::<Vec<_>>()
                .into_iter()
                .any(|held| {
                    state
                        .memory(held)
                        .is_ok_and(|memory| memory.parent == call.get("buffer"))
                })
    }),
    ("flush_runs_commands", |state, call| {
        call.command == "clFlush" && state.waits_for_user_event(call.get("command_queue"))
    }),
    ("image_1d_array_copies_only_to_its_kind", |state, call| {
        call.command == "clEnqueueCopyImage"
            && uses_image(state, call, CL_MEM_OBJECT_IMAGE1D_ARRAY)
            && uses_image(state, call, CL_MEM_OBJECT_IMAGE2D)
    }),
    ("image_1d_array_copy_skips_layers", |state, call| {
        ["clEnqueueCopyImageToBuffer", "clEnqueueCopyBufferToImage"].contains(&call.command)
            && uses_image(state, call, CL_MEM_OBJECT_IMAGE1D_ARRAY)
            && call.items("src_origin|dst_origin")[1] + call.items("region")[1] > 1
    }),
    ("image_3d_fill_blocks", |state, call| {
        call.command == "clEnqueueFillImage" && uses_image(state, call, CL_MEM_OBJECT_IMAGE3D)
    }),
    ("image_over_sub_buffer_goes_stale", |state, call| {
        call.command == "clCreateImage" && {
            let buffer = read::<cl_image_desc>(call.get("image_desc")).buffer as usize;
            buffer != 0 && state.memory(buffer).is_ok_and(|buffer| buffer.parent != 0)
        }
    }),
    ("image_slice_pitch_must_be_whole_rows", |_, call| {
        ["clEnqueueReadImage", "clEnqueueWriteImage"].contains(&call.command)
            && !call
                .get("slice_pitch|input_slice_pitch")
                .is_multiple_of(call.get("row_pitch|input_row_pitch"))
    }),
    ("map_completes_early", |_, call| {
        call.find("map_flags|flags").is_some()
            && call.command.contains("Map")
            && call.get("map_flags|flags") as u64 & CL_MAP_WRITE_INVALIDATE_REGION != 0
    }),
    ("launch_does_not_retain_buffer_image", |state, call| {
        call.command == "clReleaseMemObject"
            && uses_image(state, call, CL_MEM_OBJECT_IMAGE1D_BUFFER)
            && is_last_release_under_command(state, call.get("memobj"))
    }),
    ("launch_does_not_retain_sampler", |state, call| {
        call.command == "clReleaseSampler"
            && is_last_release_under_command(state, call.get("sampler"))
    }),
    ("library_drops_arg_info", IN_THE_COMMAND),
    ("link_drops_arg_info", IN_THE_COMMAND),
    ("link_failure_has_no_log", IN_THE_COMMAND),
    ("link_log_only_in_callback", IN_THE_COMMAND),
    ("linked_printf_crashes", |state, call| {
        call.command == "clCreateKernel"
            && state.origin(call.get("program")).command == "clLinkProgram"
            && state
                .program(call.get("program"))
                .is_ok_and(|program| program.calls_printf())
    }),
    ("migration_crashes_beside_sub_buffer", |state, call| {
        call.command == "clEnqueueMigrateMemObjects"
            && state
                .calls
                .iter()
                .any(|earlier| earlier.command == "clCreateSubBuffer")
    }),
    ("null_sampler_properties_crash", |_, call| {
        call.command == "clCreateSamplerWithProperties" && call.get("sampler_properties") == 0
    }),
    ("out_of_order_release_stops_device", |state, call| {
        call.command == "clReleaseCommandQueue" && {
            let queue = call.get("command_queue");
            is_out_of_order(state, queue) && state.pending.iter().any(|next| next.queue == queue)
        }
    }),
    ("out_of_order_wait_deadlocks", waits_for_out_of_order_queue),
    (
        "overlapping_sub_buffers_corrupt",
        creates_overlapping_sub_buffer,
    ),
    ("padding_channel_takes_no_room", |_, call| {
        call.command.starts_with("clCreateImage") && {
            let format: cl_image_format = read(call.get("image_format"));
            [CL_Rx, CL_RGx].contains(&format.image_channel_order)
        }
    }),
    ("parameter_stays_svm", |state, call| {
        call.command == "clSetKernelArg"
            && state.calls.iter().any(|earlier| {
                earlier.command == "clSetKernelArgSVMPointer"
                    && ["kernel", "arg_index"]
                        .iter()
                        .all(|name| earlier.get(name) == call.get(name))
            })
    }),
    ("pipe_size_wraps", |_, call| {
        call.command == "clCreatePipe"
            && call.get("pipe_packet_size") * call.get("pipe_max_packets") > u32::MAX as usize
    }),
    ("profiling_counts_ticks", IN_THE_COMMAND),
    ("queue_does_not_retain_sub_device", |state, call| {
        call.command == "clReleaseDevice" && {
            let device = call.get("device");
            let is_its_queue = |object: &Object| {
                object.references > 0
                    && matches!(object.body, Body::Queue(_))
                    && object.parents.contains(&device)
            };
            state.object(device).origin.is_some()
                && state.object(device).references == 1
                && state.objects.values().any(is_its_queue)
        }
    }),
    ("recorded_sampler_corrupts_heap", |state, call| {
        call.command == "clCommandNDRangeKernelKHR"
            && state
                .kernel(call.get("kernel"))
                .is_ok_and(|kernel| kernel.takes_sampler())
    }),
    ("rect_needs_room_for_last_pitch", |state, call| {
        buffer_rects(call).any(|(buffer, [origin, pitches])| {
            let size = state.memory(buffer).map_or(0, |memory| memory.size);
            (1..3).any(|axis| (origin[axis] + call.items("region")[axis]) * pitches[axis] > size)
        })
    }),
    ("region_counts_wrap", |_, call| {
        buffer_rects(call).any(|(_, [origin, pitches])| {
            origin
                .into_iter()
                .chain([pitches[1]])
                .any(|count| u32::try_from(count).is_err())
        })
    }),
    ("sub_buffer_list_is_not_locked", |state, call| {
        call.command == "clReleaseMemObject"
            && uses_sub_buffer(state, call)
            && is_last_release_under_command(state, call.get("memobj"))
    }),
    ("sub_buffer_migration_waits_for_buffer", |state, call| {
        call.command == "clEnqueueMigrateMemObjects" && uses_sub_buffer(state, call)
    }),
    ("sub_buffer_region_copy_crashes", |state, call| {
        is_copy_or_fill(call) && call.find("region").is_some() && uses_sub_buffer(state, call)
    }),
    ("svm_allocation_fails_at_random", IN_THE_COMMAND),
    ("typedef_hides_image_or_sampler", |_, call| {
        call.command == "clEnqueueNDRangeKernel"
    }),
    ("unlisted_image_format_is_accepted", |_, call| {
        call.command.starts_with("clCreateImage")
            && read::<cl_image_format>(call.get("image_format")).image_channel_order == CL_BGRA
    }),
    ("unmap_ends_every_map_of_address", IN_THE_COMMAND),
    ("unmap_misses_map_of_other_size", |state, call| {
        let is_map =
            |call: &Call| ["clEnqueueMapBuffer", "clEnqueueMapImage"].contains(&call.command);
        let part = |call: &Call, of_buffer, of_image| match call.find(of_image) {
            Some(_) => call.items(of_image).to_vec(),
            None => vec![call.get(of_buffer)],
        };
        is_map(call)
            && state.calls.iter().any(|other| {
                other.command == call.command
                    && other.get("buffer|image") == call.get("buffer|image")
                    && part(other, "offset", "origin") == part(call, "offset", "origin")
                    && part(other, "size", "region") != part(call, "size", "region")
            })
    }),
    ("unmap_takes_pending_map", |state, call| {
        call.command == "clEnqueueUnmapMemObject"
            && state.pending.iter().any(|next| {
                next.command == "clEnqueueMapBuffer"
                    && next.work.holds.contains(&call.get("memobj"))
                    && !call.items("event_wait_list").contains(&next.event)
            })
    }),
    ("warning_options_persist", |_, call| {
        ["clBuildProgram", "clCompileProgram"].contains(&call.command)
            && call
                .text("options")
                .split('"')
                .step_by(2)
                .flat_map(|unquoted| unquoted.split(' '))
                .any(|word| ["-w", "-Werror"].contains(&word))
    }),
];

/// The names of the faults that the mock can have.
pub fn quirk_names() -> impl Iterator<Item = &'static str> {
    QUIRKS.iter().map(|(name, _)| *name)
}

impl State {
    pub(crate) fn has_quirk(&self, name: &str) -> bool {
        self.config.quirks.contains(&name)
    }
}

/// Misbehaves if `call` meets one of the faults that are turned on.
pub(crate) fn act_out(state: &mut State, call: &Call) -> Outcome<()> {
    for &(name, trigger) in QUIRKS {
        if !state.has_quirk(name) || !trigger(state, call) {
            continue;
        }
        if name == "arg_info_breaks_kernel_without_parameters" {
            state.replies.insert(
                CL_PROGRAM_BUILD_LOG,
                Ok(b"ptxas fatal: syntax error\0".to_vec()),
            );
            return Err(CL_BUILD_PROGRAM_FAILURE);
        }
        state.fault(format!("{} met the fault {name}", call.command));
    }
    Ok(())
}

fn is_last_release_under_command(state: &mut State, object: usize) -> bool {
    state.object(object).references == 1
        && state
            .pending
            .iter()
            .any(|next| next.work.holds.contains(&object))
}

/// Each buffer of a command on a rectangle, with the origin and the three pitches there.
fn buffer_rects(call: &Call) -> impl Iterator<Item = (usize, [[usize; 3]; 2])> {
    let sides = [
        ("buffer", "buffer"),
        ("src_buffer", "src"),
        ("dst_buffer", "dst"),
    ];
    sides.into_iter().filter_map(|(buffer, side)| {
        let origin = call
            .optional_items(&format!("{side}_origin"))
            .try_into()
            .ok()?;
        let row = call.find(&format!("{side}_row_pitch"))?.value as usize;
        let slice = call.get(&format!("{side}_slice_pitch"));
        Some((call.get(buffer), [origin, [1, row, slice]]))
    })
}

fn is_copy_or_fill(call: &Call) -> bool {
    call.command.starts_with("clEnqueueCopy") || call.command.starts_with("clEnqueueFill")
}

fn uses_image(state: &mut State, call: &Call, kind: cl_mem_object_type) -> bool {
    handles_of(call)
        .into_iter()
        .any(|handle| state.memory(handle).is_ok_and(|memory| memory.kind == kind))
}

fn uses_sub_buffer(state: &mut State, call: &Call) -> bool {
    let mut handles = handles_of(call).into_iter();
    handles.any(|handle| {
        state
            .memory(handle)
            .is_ok_and(|memory| memory.image.is_none() && memory.parent != 0)
    })
}

fn waits_for_out_of_order_queue(state: &mut State, call: &Call) -> bool {
    let awaited = state.pending.iter().filter(|next| match call.command {
        "clFinish" => next.queue == call.get("command_queue"),
        "clWaitForEvents" => call.items("event_list").contains(&next.event),
        _ => false,
    });
    let queues: Vec<_> = awaited.map(|next| next.queue).collect();
    queues
        .into_iter()
        .any(|queue| is_out_of_order(state, queue))
}

fn is_out_of_order(state: &mut State, queue: usize) -> bool {
    state
        .queue(queue)
        .is_ok_and(|queue| queue.properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0)
}

fn creates_overlapping_sub_buffer(state: &mut State, call: &Call) -> bool {
    if call.command != "clCreateSubBuffer" {
        return false;
    }
    let parent = call.get("buffer");
    let cl_buffer_region { origin, size } = read(call.get("buffer_create_info"));
    let start = state.memory(parent).map_or(0, |parent| parent.address) + origin;
    state.objects.values().any(|object| match &object.body {
        Body::Memory(other) => {
            other.parent == parent
                && other.address < start + size
                && start < other.address + other.size
        }
        _ => false,
    })
}
