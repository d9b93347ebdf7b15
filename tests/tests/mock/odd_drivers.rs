//! Drivers whose oddities clbind copes with everywhere, without a quirk.

use clbind::*;
use clbind_mock::ArgumentInfo;
use clbind_tests::{Mock, MockTest, TestResult, tests};

use crate::support::{open, refused};

pub const TESTS: &[MockTest] = tests![
    a_type_of_device_that_is_called_invalid_is_absent,
    a_platform_that_fails_hides_no_other,
    the_sign_of_an_il_parameter_is_not_trusted,
    an_address_space_alone_is_checked,
    no_query_of_a_program_or_kernel_has_too_little_room,
    svm_needs_one_device_of_the_context,
    a_log_that_ignores_line_directives_names_the_file_on_opencl_1_1,
    a_drivers_program_is_built_only_once,
];

fn a_type_of_device_that_is_called_invalid_is_absent(mock: Mock) -> TestResult {
    let platform = Platform::all()?[0];
    mock.intercept(|call| {
        let types = DeviceType::from_raw(call.find("device_type")?.value);
        (types != DeviceType::ALL && types.contains(DeviceType::ACCELERATOR))
            .then_some(sys::CL_INVALID_VALUE)
    });
    assert_eq!(platform.devices(DeviceType::ACCELERATOR)?, []);
    let either = DeviceType::GPU | DeviceType::ACCELERATOR;
    let gpus = platform.devices(DeviceType::GPU)?;
    assert_eq!(platform.devices(either)?, gpus);
    assert_eq!(
        Context::builder()
            .build_for_type(platform, either)?
            .devices()?,
        gpus
    );
    let none = Context::builder().build_for_type(platform, DeviceType::ACCELERATOR);
    assert_eq!(none.unwrap_err().code(), Some(ErrorCode::DEVICE_NOT_FOUND));
    Ok(())
}

fn a_platform_that_fails_hides_no_other(mock: Mock) -> TestResult {
    // The loader asks each driver for its devices when it starts.
    // SAFETY: the call only counts the platforms.
    unsafe { sys::library()?.clGetPlatformIDs(0, std::ptr::null_mut(), &mut 0)? };
    mock.intercept(|call| {
        (call.command == "clGetDeviceIDs" && call.platform == 0)
            .then_some(sys::CL_OUT_OF_HOST_MEMORY)
    });
    assert_eq!(Device::all()?.len(), 2);
    assert_eq!(Device::preferred()?.name()?, "Mock 1 GPU");
    let failure = ["CL_OUT_OF_HOST_MEMORY"];
    refused(
        Platform::all()?[0].devices(DeviceType::ALL),
        ErrorKind::Driver,
        &failure,
    );
    refused(Device::find("Mock 0"), ErrorKind::NoDevice, &failure);
    Ok(())
}

fn il_kernel(mock: Mock, context: &Context) -> Result<Kernel> {
    mock.configure(|config| config.argument_info = ArgumentInfo::Always);
    let il = [
        &0x0723_0203u32.to_ne_bytes()[..],
        b"kernel void k(global int* out, int value) {}",
    ];
    // SAFETY: this is the mock's form of IL.
    let program = unsafe { context.program_from_il(&il.concat())? };
    program.build(&[], "")?;
    program.kernel("k")
}

fn the_sign_of_an_il_parameter_is_not_trusted(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    let kernel = &mut il_kernel(mock, &context)?;
    let out = context.buffer_zeroed::<u32>(1)?;
    // SAFETY: the kernel does nothing.
    unsafe {
        queue.launch(kernel, 1, (&out, 1u32))?;
        queue.launch(kernel, 1, (&out, 1i32))?;
        refused(
            queue.launch(kernel, 1, (&out, 1f32)),
            ErrorKind::KernelArgument,
            &["value"],
        );
        refused(
            queue.launch(kernel, 1, (&out, 1u64)),
            ErrorKind::KernelArgument,
            &["value"],
        );
    }
    Ok(())
}

fn an_address_space_alone_is_checked(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    mock.refuse(
        sys::CL_KERNEL_ARG_NAME,
        sys::CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
    );
    mock.refuse(
        sys::CL_KERNEL_ARG_TYPE_NAME,
        sys::CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
    );
    let kernel = &mut il_kernel(mock, &context)?;
    let out = context.buffer_zeroed::<f32>(1)?;
    // SAFETY: the kernel does nothing.
    unsafe {
        queue.launch(kernel, 1, (&out, 1f32))?;
        refused(
            queue.launch(kernel, 1, (64u64, 1u32)),
            ErrorKind::KernelArgument,
            &["argument 0", "global"],
        );
        refused(
            queue.launch(kernel, 1, (&out, &out)),
            ErrorKind::KernelArgument,
            &["argument 1"],
        );
    }
    Ok(())
}

/// Some drivers report such a query to the context's listener.
fn no_query_of_a_program_or_kernel_has_too_little_room(mock: Mock) -> TestResult {
    let (context, _) = open()?;
    let name = "long".repeat(50);
    let program = context.build(&format!("kernel void {name}({name}_t {name}) {{}}"), "")?;
    assert_eq!(program.kernel_names()?, name);
    assert_eq!(program.kernel(&name)?.arg_name(0)?, name);
    for command in ["clGetProgramInfo", "clGetKernelInfo", "clGetKernelArgInfo"] {
        assert!(
            mock.calls_to(command).iter().all(|call| call.status == 0),
            "{command}"
        );
    }
    Ok(())
}

fn svm_needs_one_device_of_the_context(mock: Mock) -> TestResult {
    mock.configure(|config| config.platforms[0].devices[0].version = Some((1, 2)));
    let devices = Platform::all()?[0].devices(DeviceType::ALL)?;
    let context = Context::new(&devices)?;
    let without = context.queue()?;
    let with = context.queue_on(&devices[1], CommandQueueProperties::empty())?;
    let copied = context.svm_from(&[1u32, 2])?;
    assert_eq!(with.read_vec(&copied)?, [1, 2]);
    assert_eq!(with.read_vec(&context.svm_zeroed::<u32>(2)?)?, [0, 0]);
    refused(
        without.read_vec(&copied),
        ErrorKind::ContextMismatch,
        &["Mock 0 GPU"],
    );
    refused(
        Context::on(&devices[0])?.svm_zeroed::<u8>(1),
        ErrorKind::Unsupported,
        &["Mock 0 CPU"],
    );
    Ok(())
}

fn a_drivers_program_is_built_only_once(mock: Mock) -> TestResult {
    let devices = Platform::all()?[0].devices(DeviceType::ALL)?;
    let program = Context::new(&devices)?.program("kernel void k(int x) {}")?;
    let first = program.as_raw();
    program.build(&devices[..1], "-DCPU")?;
    program.build(&devices[1..], "-DGPU")?;
    assert_eq!(program.as_raw(), first);

    let kernel = program.kernel("k")?;
    refused(
        program.build(&[], ""),
        ErrorKind::InvalidInput,
        &["kernels"],
    );
    drop(kernel);
    mock.clear();
    program.build(&devices[1..], "-DAGAIN")?;
    let builds = mock.calls_to("clBuildProgram");
    assert!(
        builds
            .iter()
            .all(|call| call.get("program") != first.addr())
    );
    assert!(program.build_options(&devices[0])?.contains("-DCPU"));
    assert!(program.build_options(&devices[1])?.contains("-DAGAIN"));
    assert_eq!(program.kernel("k")?.program()?, program);
    Ok(())
}

fn a_log_that_ignores_line_directives_names_the_file_on_opencl_1_1(mock: Mock) -> TestResult {
    mock.configure(|config| config.pose_as((1, 1)));
    let (context, queue) = open()?;
    let sources = Sources::new()
        .file("main.cl", "\n#include \"a.h\"")
        .header("a.h", "\n\nkernel void k(int x) {}");
    let program = context.build_sources(&sources, "")?;
    let line = 1 + program
        .source()?
        .lines()
        .take_while(|line| !line.contains("kernel"))
        .count();
    mock.reply(
        sys::CL_PROGRAM_BUILD_LOG,
        format!("<kernel>:{line}:5: odd\0").as_bytes(),
    );
    assert_eq!(program.build_log(&queue.device()?)?, "a.h:3:5: odd");

    let failure = Some(String::new());
    mock.configure(|config| config.platforms[0].devices[0].build_failure = failure);
    refused(
        context.build_sources(&sources, ""),
        ErrorKind::Build,
        &["a.h:3:5: odd"],
    );
    Ok(())
}
