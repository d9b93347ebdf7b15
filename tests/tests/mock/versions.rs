//! A build with every feature on older drivers, whose slots for newer commands are null.

use clbind::{
    AddressingMode, Context, Device, ErrorKind, FilterMode, ImageDescription, MemMigrationFlags,
    PartitionProperties, Platform, Version,
};
use clbind_mock::Timing;
use clbind_tests::{Mock, MockTest, TestResult, tests};

use crate::support::{RGBA8, adding_kernel, commands, open_as, refused};

pub const TESTS: &[MockTest] = tests![
    opencl_1_1_works_by_the_older_calls,
    opencl_1_2_works_by_the_older_calls,
    opencl_3_1_gets_no_deprecated_call,
    what_opencl_1_1_lacks_is_unsupported,
    what_opencl_1_2_lacks_is_unsupported,
    each_platform_has_the_calls_of_its_own_version,
    an_older_device_on_a_newer_platform_keeps_its_version,
    a_core_command_that_the_loader_lacks_comes_from_the_driver,
];

/// Does what every version can, and checks that these commands were among those used.
fn do_the_basics(mock: Mock, version: (u32, u32), expected: &str) -> TestResult {
    let (context, queue) = open_as(mock, version, Timing::OnWait)?;
    let sampler = context.sampler(false, AddressingMode::CLAMP_TO_EDGE, FilterMode::LINEAR)?;
    assert_eq!(sampler.filter_mode()?, FilterMode::LINEAR);
    assert_eq!(sampler.addressing_mode()?, AddressingMode::CLAMP_TO_EDGE);
    assert!(!sampler.normalized_coords()?);

    let pixels: Vec<u32> = (0..8).collect();
    let plane = context.image_from(RGBA8, [4, 2], &pixels)?;
    assert_eq!(queue.read_image_vec::<u32>(&plane, ..)?, pixels);
    let volume = context.image(RGBA8, [2, 2, 2])?;
    assert_eq!(queue.read_image_vec::<u32>(&volume, ..)?, [0; 8]);

    let mut data = context.buffer_zeroed::<u32>(50_000)?;
    let filled = queue.with_event().fill(&mut data, 1..40_000, 7)?;
    let other = context.queue()?;
    other.after(&[&filled]).barrier()?;
    other.barrier()?;
    // SAFETY: it touches one element.
    unsafe { other.launch_task(&adding_kernel(mock, &context)?, (&mut data, 3u32))? };
    other.after(&[&filled]).marker()?.wait()?;
    let expected_data = [vec![3], vec![7; 39_999], vec![0; 10_000]].concat();
    assert!(queue.read_vec(&data)? == expected_data);
    context.platform().unload_compiler()?;

    let called = commands(mock);
    for command in expected.split_whitespace() {
        assert!(called.contains(&command), "{command} was not called");
    }
    Ok(())
}

fn opencl_1_1_works_by_the_older_calls(mock: Mock) -> TestResult {
    let expected =
        "clCreateCommandQueue clCreateSampler clCreateImage2D clCreateImage3D clEnqueueTask
        clEnqueueMarker clEnqueueBarrier clEnqueueWaitForEvents";
    do_the_basics(mock, (1, 1), expected)?;
    assert_eq!(mock.last("clBuildProgram").text("options"), "");
    Ok(())
}

fn opencl_1_2_works_by_the_older_calls(mock: Mock) -> TestResult {
    let expected = "clCreateCommandQueue clCreateSampler clEnqueueTask clCreateImage
        clEnqueueFillBuffer clEnqueueMarkerWithWaitList clEnqueueBarrierWithWaitList";
    do_the_basics(mock, (1, 2), expected)
}

fn opencl_3_1_gets_no_deprecated_call(mock: Mock) -> TestResult {
    let expected = "clCreateCommandQueueWithProperties clCreateSamplerWithProperties";
    do_the_basics(mock, (3, 1), expected)?;
    let deprecated = "clCreateCommandQueue clCreateSampler clCreateImage2D clCreateImage3D
        clEnqueueTask clEnqueueMarker clEnqueueBarrier clEnqueueWaitForEvents clUnloadCompiler";
    for command in deprecated.split_whitespace() {
        assert_eq!(mock.count(command), 0, "{command}");
    }
    Ok(())
}

#[track_caller]
fn lacks<T>(result: clbind::Result<T>, command: &str) {
    let error = refused(result, ErrorKind::Unsupported, &[command]);
    assert_eq!((error.command(), error.code()), (Some(command), None));
}

fn lacks_all_after_opencl_1_2(context: &Context) -> TestResult {
    lacks(context.svm_zeroed::<u8>(4), "clSVMAlloc");
    lacks(context.pipe::<u8>(4), "clCreatePipe");
    lacks(context.on_destroy(|| {}), "clSetContextDestructorCallback");
    lacks(context.devices()?[0].host_timer(), "clGetHostTimer");
    // SAFETY: the mock validates IL.
    lacks(
        unsafe { context.program_from_il(&[0; 4]) },
        "clCreateProgramWithIL",
    );
    lacks(
        context.program("")?.specialize(0, 1u8),
        "clSetProgramSpecializationConstant",
    );
    Ok(())
}

fn what_opencl_1_1_lacks_is_unsupported(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (1, 1), Timing::Immediate)?;
    let (mut image, program) = (context.image(RGBA8, [2, 2])?, context.program("")?);
    lacks(
        context.image(RGBA8, ImageDescription::image_1d(4)),
        "clCreateImage",
    );
    lacks(
        queue.fill_image(&mut image, .., [0.0f32; 4]),
        "clEnqueueFillImage",
    );
    lacks(
        queue.migrate(&[&image], MemMigrationFlags::HOST),
        "clEnqueueMigrateMemObjects",
    );
    lacks(program.compile(&[], "", &[]), "clCompileProgram");
    lacks(context.link(&[], "", &[&program]), "clLinkProgram");
    let halves = PartitionProperties::new().equally(4);
    lacks(queue.device()?.partition(&halves), "clCreateSubDevices");
    lacks_all_after_opencl_1_2(&context)
}

fn what_opencl_1_2_lacks_is_unsupported(mock: Mock) -> TestResult {
    let (context, _) = open_as(mock, (1, 2), Timing::Immediate)?;
    adding_kernel(mock, &context)?.try_clone()?;
    lacks_all_after_opencl_1_2(&context)
}

fn each_platform_has_the_calls_of_its_own_version(mock: Mock) -> TestResult {
    mock.configure(|config| config.platforms[0].version = (1, 2));
    let devices = Device::all()?;
    let (old, new) = (Context::new(&devices[..1])?, Context::new(&devices[2..])?);
    lacks(old.svm_zeroed::<u8>(4), "clSVMAlloc");
    assert_eq!(new.queue()?.read_vec(&new.svm_zeroed::<u8>(4)?)?, [0; 4]);
    assert_eq!(mock.last("clSVMAlloc").platform, 1);
    Ok(())
}

fn an_older_device_on_a_newer_platform_keeps_its_version(mock: Mock) -> TestResult {
    mock.configure(|config| config.platforms[0].devices[0].version = Some((1, 1)));
    let (context, queue) = open_as(mock, (3, 1), Timing::Immediate)?;
    assert_eq!(Platform::all()?[0].api_version(), Version::new(3, 1, 0));
    assert_eq!(queue.device()?.version()?, "OpenCL 1.1 mock");
    context.build("", "-w")?;
    assert_eq!(mock.last("clBuildProgram").text("options"), "-w");
    refused(
        context.svm_zeroed::<u8>(4),
        ErrorKind::Unsupported,
        &["Mock 0 CPU"],
    );
    Ok(())
}

/// Loaders from before OpenCL 3.1 do not export its one new command.
fn a_core_command_that_the_loader_lacks_comes_from_the_driver(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::Immediate)?;
    let (add, mut data) = (
        adding_kernel(mock, &context)?,
        context.buffer_zeroed::<u32>(8)?,
    );
    // SAFETY: the arguments fit.
    let local = unsafe { queue.suggested_local_size(&add, [8, 2], (&mut data, 1u32))? };
    assert_eq!(local, [4, 2, 1]);
    Ok(())
}
