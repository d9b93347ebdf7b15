//! Building programs, and checking kernels' arguments.

use clbind::{
    Context, ContextProperties, Device, ErrorCode, ErrorKind, Local, MemFlags, MemProperties,
    Nullable,
};
use clbind_mock::{ArgumentInfo, KernelArgument, Timing};
use clbind_tests::{Mock, MockTest, TestResult, tests};

use crate::support::{commands, open, open_as, refused};

pub const TESTS: &[MockTest] = tests![
    a_failed_build_compilation_or_link_has_each_devices_whole_log,
    only_the_device_that_failed_is_reported,
    a_rejected_binary_names_its_device,
    a_binary_that_is_cut_short_is_rejected,
    built_in_kernels_launch,
    il_is_built_with_its_specialisation_constants,
    a_native_kernel_runs_late_on_its_buffers,
    empty_lists_reach_the_driver_as_null,
    arguments_arrive_in_their_places,
    a_wrong_argument_is_refused_before_the_driver_sees_it,
    without_argument_info_the_count_is_still_checked,
    argument_info_is_read_once,
    objects_of_another_context_are_refused_before_the_driver_sees_them,
];

fn two_devices() -> clbind::Result<Context> {
    Context::new(&Device::all()?[..2])
}

fn a_failed_build_compilation_or_link_has_each_devices_whole_log(mock: Mock) -> TestResult {
    let context = two_devices()?;
    let compiled = context.program("")?;
    compiled.compile(&[], "", &[])?;
    let logs = ["cpu", "gpu"].map(|device| format!("{device} error\n").repeat(10_000));
    mock.configure(|config| {
        for (device, log) in config.platforms[0].devices.iter_mut().zip(&logs) {
            device.build_failure = Some(log.clone());
        }
    });
    for (result, code) in [
        (
            context.build("", "").map(drop),
            ErrorCode::BUILD_PROGRAM_FAILURE,
        ),
        (
            context.program("")?.compile(&[], "", &[]),
            ErrorCode::COMPILE_PROGRAM_FAILURE,
        ),
        (
            context.link(&[], "", &[&compiled]).map(drop),
            ErrorCode::LINK_PROGRAM_FAILURE,
        ),
    ] {
        let error = refused(
            result,
            ErrorKind::Build,
            &["Mock 0 CPU", "Mock 0 GPU", "gpu error"],
        );
        assert_eq!(error.code(), Some(code));
        let reports = error.device_reports().iter();
        assert!(reports.map(|report| &report.log).eq(&logs));
    }
    Ok(())
}

fn only_the_device_that_failed_is_reported(mock: Mock) -> TestResult {
    mock.configure(|config| config.platforms[0].devices[1].build_failure = Some("no".into()));
    let error = refused(two_devices()?.build("", ""), ErrorKind::Build, &[]);
    let devices: Vec<_> = error
        .device_reports()
        .iter()
        .map(|report| &report.device)
        .collect();
    assert_eq!(devices, ["Mock 0 GPU"]);
    Ok(())
}

fn a_rejected_binary_names_its_device(mock: Mock) -> TestResult {
    let program = two_devices()?.build("kernel void a() {}", "")?;
    let (clone, statuses) = program.clone_through_binaries()?;
    assert_eq!(clone.kernel("a")?.function_name()?, "a");
    assert!(
        statuses
            .iter()
            .map(|(_, code)| *code)
            .eq([ErrorCode::SUCCESS; 2])
    );

    mock.configure(|config| config.platforms[0].devices[1].rejects_binaries = true);
    let error = refused(
        program.clone_through_binaries(),
        ErrorKind::Build,
        &["Mock 0 GPU"],
    );
    let codes: Vec<_> = error
        .device_reports()
        .iter()
        .map(|report| report.code)
        .collect();
    assert_eq!(codes, [ErrorCode::INVALID_BINARY]);
    Ok(())
}

fn a_binary_that_is_cut_short_is_rejected(_: Mock) -> TestResult {
    let (context, queue) = open()?;
    let binary = context
        .build("kernel void a() {}", "")?
        .binaries()?
        .remove(0);
    // SAFETY: the mock validates binaries.
    let loaded = unsafe { context.program_from_binaries(&[(&queue.device()?, &binary[..20])]) };
    refused(
        loaded,
        ErrorKind::Build,
        &["CL_INVALID_BINARY", "Mock 0 CPU"],
    );
    Ok(())
}

fn built_in_kernels_launch(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    // SAFETY: both buffers have one element a work item.
    mock.kernel("mock_copy", |launch| unsafe {
        launch.elements::<u8>(1).copy_from_slice(launch.elements(0))
    });
    let program = context.program_from_built_ins(&[], &["mock_blur", "mock_copy"])?;
    let (from, mut to) = (
        context.buffer_from(&[1u8, 2])?,
        context.buffer_zeroed::<u8>(2)?,
    );
    // SAFETY: as above.
    unsafe { queue.launch(&program.kernel("mock_copy")?, 2, (&from, &mut to))? };
    assert_eq!(queue.read_vec(&to)?, [1, 2]);
    refused(
        program.kernel("copy"),
        ErrorKind::Driver,
        &["`copy`", "mock_blur, mock_copy"],
    );
    Ok(())
}

fn empty_lists_reach_the_driver_as_null(mock: Mock) -> TestResult {
    let context = Context::builder()
        .properties(ContextProperties::new())
        .build(&Device::all()?[..1])?;
    let queue = context.queue_with(&context.devices()?[0], &clbind::QueueProperties::new())?;
    context.program("")?.compile(&[], "", &[])?;
    let no_properties = MemProperties::new();
    let allocator = context
        .allocate(MemFlags::READ_WRITE)
        .properties(&no_properties);
    queue
        .after(&[])
        .with_event()
        .fill(&mut allocator.buffer_from(&[0u8])?, .., 1)?;
    assert_eq!(mock.count("clCreateBufferWithProperties"), 0);
    for (command, parameters) in [
        (
            "clCompileProgram",
            "num_devices device_list num_input_headers input_headers header_include_names",
        ),
        (
            "clEnqueueFillBuffer",
            "num_events_in_wait_list event_wait_list",
        ),
    ] {
        for parameter in parameters.split(' ') {
            assert_eq!(
                mock.last(command).get(parameter),
                0,
                "{command}: {parameter}"
            );
        }
    }
    Ok(())
}

fn arguments_arrive_in_their_places(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    let source = "kernel void k(global int* a, global int* b, global int* c, local float* d, short e, write_only pipe int f) {}";
    let kernel = context.build(source, "")?.kernel("k")?;
    let buffer = context.buffer_from(&[0i32])?;
    let svm = context.svm_from(&[0i32])?;
    let pipe = context.pipe::<i32>(1)?;
    let arguments = (
        &buffer,
        Nullable::<i32>(None),
        &svm,
        Local::<f32>::new(5),
        -2i16,
        &pipe,
    );
    let range = clbind::NdRange::new([8, 4]).local([2, 4]).offset([1, 3]);
    // SAFETY: the kernel does nothing.
    unsafe { queue.launch(&kernel, range, arguments)? };
    let launch = mock.launches().remove(0);
    let expected = [
        KernelArgument::Object(buffer.as_raw().addr()),
        KernelArgument::Object(0),
        KernelArgument::Pointer(svm.as_ptr().addr()),
        KernelArgument::Local(20),
        KernelArgument::Value((-2i16).to_ne_bytes().into()),
        KernelArgument::Object(pipe.as_raw().addr()),
    ];
    assert_eq!(launch.arguments, expected);
    let sizes = ["global_work_size", "local_work_size", "global_work_offset"];
    assert_eq!(
        sizes.map(|name| launch.call.items(name)),
        [[8, 4], [2, 4], [1, 3]]
    );

    Ok(())
}

const SUM: &str = "kernel void sum(global int* data, local int* scratch) {}";

/// The mock, like PoCL and NVIDIA's driver, has argument info only if the build asks for it.
fn a_wrong_argument_is_refused_before_the_driver_sees_it(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    let sum = context.build(SUM, "")?.kernel("sum")?;
    let (ints, floats) = (context.buffer_from(&[0i32])?, context.buffer_from(&[0f32])?);
    let scratch = Local::<i32>::new(1);
    // SAFETY: the kernel does nothing.
    let results = unsafe {
        [
            (
                queue.launch(&sum, 1, (7u64, scratch)),
                ["`data`", "global int*", "u64"],
            ),
            (
                queue.launch(&sum, 1, (&floats, scratch)),
                ["`data`", "global int*", "f32"],
            ),
            (
                queue.launch(&sum, 1, (&ints, &ints)),
                ["`scratch`", "local int*", "i32"],
            ),
            (
                queue.launch(&sum, 1, (&ints,)),
                ["scratch", "takes 2", "got 1"],
            ),
        ]
    };
    for (result, [a, b, c]) in results {
        refused(result, ErrorKind::KernelArgument, &["`sum`", a, b, c]);
    }
    assert_eq!(mock.count("clSetKernelArg") + mock.launches().len(), 0);
    Ok(())
}

fn without_argument_info_the_count_is_still_checked(mock: Mock) -> TestResult {
    mock.configure(|config| config.argument_info = ArgumentInfo::Never);
    let (context, queue) = open()?;
    let (sum, data) = (
        context.build(SUM, "")?.kernel("sum")?,
        context.buffer_from(&[0i32])?,
    );
    // SAFETY: the kernel does nothing.
    unsafe {
        refused(
            queue.launch(&sum, 1, (&data,)),
            ErrorKind::KernelArgument,
            &["`sum`", "takes 2"],
        );
        refused(
            queue.launch(&sum, 1, (&data, 1u8)),
            ErrorKind::Driver,
            &["`sum`", "argument 1"],
        );
        queue.launch(&sum, 1, (&data, Local::<i32>::new(1)))?;
    }
    assert_eq!(mock.launches().len(), 1);
    Ok(())
}

fn argument_info_is_read_once(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    let (sum, data) = (
        context.build(SUM, "")?.kernel("sum")?,
        context.buffer_from(&[0i32])?,
    );
    mock.clear();
    for _ in 0..3 {
        // SAFETY: the kernel does nothing.
        unsafe { queue.launch(&sum, 1, (&data, Local::<i32>::new(1)))? };
    }
    assert_eq!(
        (mock.launches().len(), mock.count("clGetKernelArgInfo")),
        (3, 0)
    );
    Ok(())
}

fn objects_of_another_context_are_refused_before_the_driver_sees_them(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    let sum = context.build(SUM, "")?.kernel("sum")?;
    let mut own = context.buffer_from(&[0i32])?;
    let devices = Device::all()?;
    // Of the same platform, and of the other.
    for device in [&devices[0], &devices[2]] {
        let other = Context::new(std::slice::from_ref(device))?;
        let (foreign, event, unit) = (
            other.buffer_from(&[0i32])?,
            other.user_event()?,
            other.program("")?,
        );
        mock.clear();
        for result in [
            queue.read_vec(&foreign).map(drop),
            queue.copy(&foreign, 0, &mut own, 0, 1),
            queue.map(&foreign, ..).map(drop),
            queue.after(&[&event]).barrier(),
            context.link(&[], "", &[&unit]).map(drop),
            // SAFETY: the kernel does nothing.
            unsafe { queue.launch(&sum, 1, (&foreign, Local::<i32>::new(1))) },
        ] {
            refused(result, ErrorKind::ContextMismatch, &["another context"]);
        }
        assert_eq!(commands(mock), [""; 0]);
    }
    refused(
        Context::new(&devices),
        ErrorKind::ContextMismatch,
        &["another platform"],
    );
    Ok(())
}

fn il_is_built_with_its_specialisation_constants(mock: Mock) -> TestResult {
    let il = b"\x03\x02\x23\x07kernel void from_il() {}";
    // SAFETY: the mock validates IL.
    let program = unsafe { open()?.0.program_from_il(il)? };
    program.specialize(7, 1u16)?;
    let call = mock.last("clSetProgramSpecializationConstant");
    assert_eq!((call.get("spec_id"), call.get("spec_size")), (7, 2));
    program.build(&[], "")?;
    assert_eq!(program.kernel("from_il")?.num_args()?, 0);
    assert_eq!(program.il()?, il);
    Ok(())
}

fn a_native_kernel_runs_late_on_its_buffers(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::OnWait)?;
    let (from, to) = (context.buffer_from(&[4u32])?, context.buffer_from(&[0u32])?);
    // SAFETY: each buffer has one element.
    unsafe { queue.launch_native(&[&from, &to], |data| *data[1] = *data[0] + 1)? };
    assert_eq!(mock.pending(), ["clEnqueueNativeKernel"]);
    assert_eq!(context.queue()?.read_vec(&to)?, [5]);
    Ok(())
}
