//! After a refusal, the error has the values and the limits. A call that succeeds asks for none.

use std::error::Error as _;
use std::io;

use clbind::{ErrorKind::*, *};
use clbind_tests::{Mock, MockTest, TestResult, tests};

use crate::support::{RGBA8, adding_kernel, commands, open, refused};

pub const TESTS: &[MockTest] = tests![
    of_a_launch,
    of_an_argument,
    of_an_allocation,
    of_a_staged_transfer,
    of_properties_and_queue_flags,
    of_profiling,
    a_command_that_succeeds_asks_nothing,
    the_source_is_the_systems_error,
    only_a_c_name_is_a_command,
];

fn of_a_launch(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    let source = "kernel void k(constant uchar* a, constant uchar* b) {}";
    let kernel = &context.build(source, "")?.kernel("k")?;
    mock.reply(
        sys::CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE,
        &100u64.to_ne_bytes(),
    );
    mock.reply(sys::CL_DEVICE_MAX_CONSTANT_ARGS, &1u32.to_ne_bytes());
    mock.reply(sys::CL_KERNEL_WORK_GROUP_SIZE, &32usize.to_ne_bytes());
    for (code, size, words) in [
        (
            ErrorCode::OUT_OF_RESOURCES,
            1,
            "a group has 64 work items, and this kernel's limit is 32",
        ),
        (
            ErrorCode::OUT_OF_RESOURCES,
            101,
            "argument 1 (`b`) has 101 bytes of constant memory, and the limit is 100",
        ),
        (
            ErrorCode::OUT_OF_RESOURCES,
            60,
            "120 bytes of constant memory together",
        ),
        (
            ErrorCode::INVALID_KERNEL_ARGS,
            1,
            "2 constant arguments, and the limit is 1",
        ),
        (
            ErrorCode::INVALID_WORK_GROUP_SIZE,
            1,
            "8 does not divide 20",
        ),
        (ErrorCode::INVALID_GLOBAL_WORK_SIZE, 1, "64 bits"),
        (
            ErrorCode::INVALID_PROGRAM_EXECUTABLE,
            1,
            "not built for Mock 0 CPU",
        ),
        (
            ErrorCode::from_raw(-9999),
            1,
            "[16, 20] work items in groups of [8, 8]",
        ),
    ] {
        let table = context.buffer_zeroed::<u8>(size)?;
        mock.fail("clEnqueueNDRangeKernel", 0, code.as_raw());
        let range = NdRange::new([16, 20]).local([8, 8]);
        // SAFETY: the kernel does nothing.
        let launched = unsafe { queue.launch(kernel, range, (&table, &table)) };
        let error = refused(launched, Driver, &["kernel `k`", words]);
        assert_eq!(error.code(), Some(code));
        assert_eq!(error.command(), Some("clEnqueueNDRangeKernel"));
    }
    Ok(())
}

fn of_an_argument(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    let source = "kernel void k(Point point, write_only image2d_t out) {}";
    let kernel = &context.build(source, "")?.kernel("k")?;
    let image = context.allocate(MemFlags::READ_ONLY).image(RGBA8, [1, 1])?;
    for (index, words) in ["of 12 bytes", "with the flag CL_MEM_READ_ONLY"]
        .into_iter()
        .enumerate()
    {
        mock.fail("clSetKernelArg", index, sys::CL_INVALID_ARG_VALUE);
        // SAFETY: the kernel does nothing.
        refused(
            unsafe { queue.launch(kernel, 1, ([0u32; 3], &image)) },
            Driver,
            &[words],
        );
    }
    Ok(())
}

fn of_an_allocation(mock: Mock) -> TestResult {
    const FULL: i32 = sys::CL_MEM_OBJECT_ALLOCATION_FAILURE;
    let (context, queue) = open()?;
    let all = queue.device()?.global_mem_size()?.to_string();
    mock.fail("clCreateBuffer", 0, FULL);
    refused(
        context.buffer_zeroed::<u32>(250),
        Driver,
        &["a buffer of 1000 bytes", &all],
    );
    mock.fail("clCreateImage", 0, FULL);
    refused(
        context.image(RGBA8, [10, 10]),
        Driver,
        &["an image of 400 bytes", &all],
    );
    mock.fail("clSVMAlloc", 0, FULL);
    refused(context.svm_zeroed::<u8>(77), Driver, &["77 bytes", &all]);
    let mut buffer = context.buffer_from(&[0u8; 123])?;
    mock.fail("clEnqueueFillBuffer", 0, FULL);
    refused(
        queue.fill(&mut buffer, .., 1),
        Driver,
        &["out of memory", "123", &all],
    );
    Ok(())
}

fn of_a_staged_transfer(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    context.set_staging(Staging::Always);
    let closed = context
        .allocate(MemFlags::HOST_NO_ACCESS)
        .buffer_zeroed::<u8>(8 << 20)?;
    mock.intercept(|call| {
        (call.command == "clEnqueueReadBuffer").then_some(sys::CL_INVALID_OPERATION)
    });
    refused(queue.read_vec(&closed), Driver, &["CL_MEM_HOST_NO_ACCESS"]);
    Ok(())
}

fn of_properties_and_queue_flags(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    let device = queue.device()?;
    let builder = || Context::builder().properties(ContextProperties::new().terminate_khr(true));
    let words = [
        "CL_CONTEXT_TERMINATE_KHR needs the extension cl_khr_terminate_context",
        "Mock 0 CPU",
    ];
    mock.intercept(|call| {
        call.command
            .starts_with("clCreate")
            .then_some(sys::CL_INVALID_PROPERTY)
    });
    refused(
        builder().build(std::slice::from_ref(&device)),
        Driver,
        &words,
    );
    refused(
        builder().build_for_type(context.platform(), DeviceType::CPU),
        Driver,
        &words,
    );
    let priority = QueueProperties::new().priority_khr(QueuePriorityKhr::from_raw(1));
    refused(
        context.queue_with(&device, &priority),
        Driver,
        &["cl_khr_priority_hints"],
    );
    let filter = SamplerProperties::new().mip_filter_mode_khr(FilterMode::LINEAR);
    refused(
        context.sampler_with(&filter),
        Driver,
        &["cl_khr_mipmap_image"],
    );

    mock.reply(
        sys::CL_DEVICE_QUEUE_ON_HOST_PROPERTIES,
        &sys::CL_QUEUE_PROFILING_ENABLE.to_ne_bytes(),
    );
    let out_of_order = context.queue_on(
        &device,
        CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE,
    );
    refused(
        out_of_order,
        Driver,
        &["no queues with CL_QUEUE_OUT_OF_ORDER"],
    );

    mock.configure(|config| config.advertise("cl_khr_terminate_context", [1, 0, 0]));
    let error = refused(builder().build(&[device]), Driver, &[]);
    assert!(!error.to_string().contains("extension"), "{error}");
    Ok(())
}

fn of_profiling(_: Mock) -> TestResult {
    let (context, queue) = open()?;
    let timed = context.queue_on(&queue.device()?, CommandQueueProperties::PROFILING_ENABLE)?;
    let start = context.user_event()?;
    let marker = timed.after(&[&start]).marker()?;
    refused(
        start.profiling_command_end(),
        Driver,
        &["a user event has no times"],
    );
    refused(
        marker.profiling_command_end(),
        Driver,
        &["has not completed"],
    );
    Ok(start.complete()?)
}

fn a_command_that_succeeds_asks_nothing(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    let kernel = &adding_kernel(mock, &context)?;
    mock.clear();
    let mut data = context.buffer_from(&[0u32; 4])?;
    queue.write(&mut data, 0, &[1])?;
    // SAFETY: the buffer has an element for each work item.
    unsafe { queue.launch(kernel, NdRange::new(4).local(2), (&data, 1u32))? };
    assert_eq!(queue.read_vec(&data)?, [2, 1, 1, 1]);
    let is_question = |command: &&str| command.starts_with("clGet") && *command != "clGetEventInfo";
    assert_eq!(commands(mock).into_iter().find(is_question), None);
    Ok(())
}

fn the_source_is_the_systems_error(_: Mock) -> TestResult {
    let file = tempfile::NamedTempFile::new()?;
    let error = refused(ProgramCache::open(file.path().join("cache")), System, &[]);
    let source = error
        .source()
        .and_then(|source| source.downcast_ref::<io::Error>());
    assert_eq!(
        source.map(io::Error::kind),
        Some(io::ErrorKind::NotADirectory)
    );
    assert!(std::panic::catch_unwind(|| error.clone().source().is_some()).unwrap());
    Ok(())
}

fn only_a_c_name_is_a_command(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    let mut data = context.buffer_from(&[0u8])?;
    mock.fail_execution("clEnqueueFillBuffer", 0, sys::CL_OUT_OF_RESOURCES);
    let error = queue
        .with_event()
        .fill(&mut data, .., 1)?
        .wait()
        .unwrap_err();
    assert_eq!(
        (error.command(), error.code()),
        (None, Some(ErrorCode::OUT_OF_RESOURCES))
    );
    Ok(())
}
