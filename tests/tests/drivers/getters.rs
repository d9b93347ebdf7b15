//! Every getter of every object.

use clbind::*;
use clbind_tests::{DriverTest, TestResult, needs::*, tests};

use crate::common::*;
use crate::images::SHAPES;

pub const TESTS: &[DriverTest] = tests![
    of_platform_device_and_context,
    of_a_sub_device: SUB_DEVICES,
    of_queues_and_events,
    of_buffers,
    of_images_and_samplers: IMAGES,
    of_a_pipe: PIPES,
    of_programs,
    of_a_kernel,
    of_sub_groups: SUB_GROUPS,
];

/// A driver may refuse a query that it does not know, but each reply that it gives must decode.
/// `expected` has what some must be, as they print by C names.
#[track_caller]
fn check(answers: Vec<(&str, Result<QueryValue>)>, expected: &[(&str, &str)]) {
    let is_refusal =
        |error: &Error| matches!(error.kind(), ErrorKind::Driver | ErrorKind::Unsupported);
    let undecoded: Vec<_> = answers
        .iter()
        .filter(|(_, answer)| answer.as_ref().is_err_and(|error| !is_refusal(error)))
        .collect();
    assert!(undecoded.is_empty(), "{undecoded:#?}");
    for (query, value) in expected {
        let (_, answer) = answers.iter().find(|(name, _)| name == query).expect(query);
        assert_eq!(
            format!("{:#}", answer.as_ref().expect(query)),
            *value,
            "{query}"
        );
    }
}

fn of_platform_device_and_context() -> TestResult {
    let driver = clbind_tests::Driver::find().ok_or("no device")?;
    check(
        CONTEXT.platform().describe(),
        &[("CL_PLATFORM_PROFILE", "FULL_PROFILE")],
    );
    check(
        DEVICE.describe(),
        &[
            ("CL_DEVICE_AVAILABLE", "CL_TRUE"),
            ("CL_DEVICE_NAME", driver.text(sys::CL_DEVICE_NAME).trim()),
            (
                "CL_DEVICE_MAX_MEM_ALLOC_SIZE",
                &driver.number(sys::CL_DEVICE_MAX_MEM_ALLOC_SIZE).to_string(),
            ),
            ("CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS", "3"),
            ("CL_DEVICE_PARENT_DEVICE", "NULL"),
        ],
    );
    check(
        CONTEXT.describe(),
        &[
            ("CL_CONTEXT_NUM_DEVICES", "1"),
            ("CL_CONTEXT_DEVICES", &format!("{:p}", driver.device)),
        ],
    );
    // Whatever the device answers through the C API, the getter must answer too.
    for (name, answer) in DEVICE.describe() {
        // NVIDIA's driver replies to this with text, which must be an error.
        if name == "CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR" && is_nvidia() {
            assert!(answer.is_err());
            continue;
        }
        let query = (0x1000..0x1100).find(|&query| enum_name(query.into()) == Some(name));
        assert!(
            answer.is_ok() || query.is_none_or(|query| driver.bytes(query).is_empty()),
            "{name}: {answer:?}"
        );
    }
    Ok(())
}

fn of_a_sub_device() -> TestResult {
    let parts = DEVICE.partition(&PartitionProperties::new().equally(1))?;
    check(
        parts[0].describe(),
        &[
            ("CL_DEVICE_MAX_COMPUTE_UNITS", "1"),
            ("CL_DEVICE_PARENT_DEVICE", &format!("{:p}", DEVICE.as_raw())),
        ],
    );
    Ok(())
}

fn of_queues_and_events() -> TestResult {
    let queue = CONTEXT.queue_on(&DEVICE, CommandQueueProperties::PROFILING_ENABLE)?;
    check(
        queue.describe(),
        &[("CL_QUEUE_PROPERTIES", "CL_QUEUE_PROFILING_ENABLE")],
    );
    let event = queue.with_event().write(&mut counting(1)?.0, 0, &[1])?;
    check(
        event.describe(),
        &[
            ("CL_EVENT_COMMAND_TYPE", "CL_COMMAND_WRITE_BUFFER"),
            ("CL_EVENT_COMMAND_EXECUTION_STATUS", "CL_COMPLETE"),
        ],
    );
    check(
        CONTEXT.user_event()?.describe(),
        &[
            ("CL_EVENT_COMMAND_QUEUE", "NULL"),
            ("CL_EVENT_COMMAND_EXECUTION_STATUS", "CL_SUBMITTED"),
        ],
    );
    Ok(())
}

fn of_buffers() -> TestResult {
    let (buffer, _) = counting(6)?;
    check(
        buffer.describe(),
        &[
            ("CL_MEM_TYPE", "CL_MEM_OBJECT_BUFFER"),
            ("CL_MEM_SIZE", "24"),
            ("CL_MEM_ASSOCIATED_MEMOBJECT", "NULL"),
        ],
    );
    check(
        buffer.sub_buffer(..2)?.describe(),
        &[("CL_MEM_SIZE", "8"), ("CL_MEM_OFFSET", "0")],
    );
    Ok(())
}

fn of_images_and_samplers() -> TestResult {
    for shape in SHAPES {
        let (image, _) = shape.numbered(0)?;
        check(
            image.describe(),
            &[("CL_IMAGE_WIDTH", "7"), ("CL_IMAGE_ELEMENT_SIZE", "4")],
        );
        check(
            MemObject::describe(&image),
            &[("CL_MEM_TYPE", &format!("{:?}", shape.kind))],
        );
    }
    let sampler = CONTEXT.sampler(true, AddressingMode::REPEAT, FilterMode::LINEAR)?;
    check(
        sampler.describe(),
        &[
            ("CL_SAMPLER_NORMALIZED_COORDS", "CL_TRUE"),
            ("CL_SAMPLER_FILTER_MODE", "CL_FILTER_LINEAR"),
        ],
    );
    Ok(())
}

fn of_a_pipe() -> TestResult {
    let pipe = CONTEXT.pipe::<u64>(5)?;
    check(
        pipe.describe(),
        &[("CL_PIPE_PACKET_SIZE", "8"), ("CL_PIPE_MAX_PACKETS", "5")],
    );
    check(
        MemObject::describe(&pipe),
        &[("CL_MEM_TYPE", "CL_MEM_OBJECT_PIPE")],
    );
    Ok(())
}

fn of_programs() -> TestResult {
    let source = "kernel void only(void) {}";
    let program = CONTEXT.program(source)?;
    check(
        program.describe(),
        &[
            ("CL_PROGRAM_SOURCE", source),
            ("CL_PROGRAM_NUM_DEVICES", "1"),
        ],
    );
    check(
        program.describe_program_build_info(&DEVICE),
        &[("CL_PROGRAM_BUILD_STATUS", "CL_BUILD_NONE")],
    );
    program.build(&[], "")?;
    check(
        program.describe(),
        &[
            ("CL_PROGRAM_NUM_KERNELS", "1"),
            ("CL_PROGRAM_KERNEL_NAMES", "only"),
        ],
    );
    check(
        program.describe_program_build_info(&DEVICE),
        &[("CL_PROGRAM_BUILD_STATUS", "CL_BUILD_SUCCESS")],
    );
    Ok(())
}

fn of_a_kernel() -> TestResult {
    let kernel = kernel("add_from");
    check(
        kernel.describe(),
        &[
            ("CL_KERNEL_FUNCTION_NAME", "add_from"),
            ("CL_KERNEL_NUM_ARGS", "2"),
        ],
    );
    check(
        kernel.describe_kernel_work_group_info(&DEVICE),
        &[("CL_KERNEL_COMPILE_WORK_GROUP_SIZE", "0, 0, 0")],
    );
    check(kernel.describe_kernel_sub_group_info(&DEVICE), &[]);
    check(
        kernel.describe_kernel_arg_info(1),
        &[
            ("CL_KERNEL_ARG_NAME", "x"),
            ("CL_KERNEL_ARG_TYPE_NAME", "uint*"),
            (
                "CL_KERNEL_ARG_ADDRESS_QUALIFIER",
                "CL_KERNEL_ARG_ADDRESS_GLOBAL",
            ),
            ("CL_KERNEL_ARG_TYPE_QUALIFIER", "CL_KERNEL_ARG_TYPE_CONST"),
        ],
    );
    Ok(())
}

fn of_sub_groups() -> TestResult {
    let kernel = kernel("add");
    let size = kernel.max_sub_group_size_for_ndrange(&DEVICE, &[64])?;
    assert_eq!(
        kernel.sub_group_count_for_ndrange(&DEVICE, &[64])?,
        64usize.div_ceil(size)
    );
    let local = kernel.local_size_for_sub_group_count(&DEVICE, 1, 2)?;
    assert_eq!(kernel.sub_group_count_for_ndrange(&DEVICE, &local)?, 1);
    Ok(())
}
