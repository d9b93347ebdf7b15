//! Whichever call the driver fails, the program gets an error, and nothing is leaked or released twice.

use std::collections::BTreeSet;
use std::ptr::null_mut;
use std::sync::mpsc;

use clbind::{
    AddressingMode, CommandQueueProperties, Context, Device, ErrorCode, ErrorKind, FilterMode,
    Local, MemFlags, MemMigrationFlags, PartitionProperties, Platform, Queue, Rect, Result, sys,
};
use clbind_mock::{Timing, Version};
use clbind_tests::{Mock, MockTest, TestResult, check_clean, tests};

use crate::support::{RGBA8, adding_kernel, block_on, open_as, refused};

pub const TESTS: &[MockTest] = tests![
    each_call_on_buffers_may_fail,
    each_call_on_buffers_may_fail_on_opencl_1_1,
    each_call_on_images_may_fail,
    each_call_on_programs_and_kernels_may_fail,
    each_call_on_events_may_fail,
    each_call_on_svm_pipes_and_sub_devices_may_fail,
    each_call_of_the_first_enumeration_may_fail,
    a_command_that_fails_late_fails_its_wait_and_no_later_command,
];

const FAILURE: i32 = sys::CL_OUT_OF_HOST_MEMORY;

/// A program, which says when all that remains is to drop its objects.
pub type Program = fn(Mock, &mut dyn FnMut()) -> Result<()>;

/// Runs `program` once for each of its calls, and fails that one. `commands` must be among them.
pub fn sweep(mock: Mock, version: Version, program: Program, commands: &str) -> TestResult {
    drop(open_as(mock, version, Timing::OnWait)?);
    let mut failed_commands = BTreeSet::new();
    let failed_call = || mock.calls().into_iter().find(|call| call.status == FAILURE);
    for nth in 0.. {
        mock.clear();
        mock.fail_nth(nth, FAILURE);
        let mut failed_before_the_end = true;
        let result = program(mock, &mut || {
            failed_before_the_end = failed_call().is_some()
        });
        mock.behave();
        let Some(failed) = failed_call() else {
            result?;
            break;
        };
        let run = format!("with call {nth}, {}, failing", failed.command);
        match result {
            // The program goes on with the other platform's devices.
            _ if failed.command == "clGetDeviceIDs" => {}
            // Ordering asks again if a question about an earlier command is refused.
            Ok(()) if ["clGetEventInfo", "clWaitForEvents"].contains(&failed.command) => {}
            // `Drop` has nobody to report to.
            Ok(()) => assert!(!failed_before_the_end, "no error {run}"),
            // This command has no error code.
            Err(error) if failed.command == "clSVMAlloc" => {
                assert_eq!(error.kind(), ErrorKind::Driver)
            }
            Err(error) => assert_eq!(
                error.code(),
                Some(ErrorCode::from_raw(FAILURE)),
                "{run}: {error}"
            ),
        }
        check_clean(mock).map_err(|problems| format!("{run}: {problems}"))?;
        failed_commands.insert(failed.command);
    }
    for command in commands.split_whitespace() {
        assert!(
            failed_commands.contains(command),
            "{command} was not called"
        );
    }
    Ok(())
}

fn two_queues() -> Result<(Context, Queue, Queue)> {
    let context = Context::new(&[Device::preferred()?])?;
    let (first, second) = (context.queue()?, context.queue()?);
    Ok((context, first, second))
}

fn use_buffers(mock: Mock, done: &mut dyn FnMut()) -> Result<()> {
    let (context, first, second) = two_queues()?;
    let mut large = context.buffer_zeroed::<u32>(8192)?;
    let mut small = context
        .allocate(MemFlags::READ_WRITE)
        .buffer_in(vec![1u32; 64])?;
    let mut part = large.sub_buffer(32..128)?;
    // Enough commands on one queue for the direct path, so that the next queue needs a marker.
    for _ in 0..12 {
        first.write_async(&mut part, 0, [5, 6])?.wait()?;
    }
    first.copy(&small, 0, &mut part, 8, 1)?;
    first.copy(&small, 0, &mut part, 8, 1)?;
    second.fill(&mut part, 2..4, 7)?;
    first.copy(&part, 0, &mut small, 0, 4)?;
    let (corner, square) = (Rect::at(0, 0, 8), [2, 2, 1]);
    second.write_rect(&mut large, corner, &[9; 16], corner, square)?;
    first.copy_rect(&small, corner, &mut large, Rect::at(0, 2, 8), square)?;
    second.read_rect(&large, corner, &mut [0; 16], corner, square)?;
    let mut mapped = second.map_mut(&mut small, 4..5)?;
    mapped[0] = 8;
    mapped.unmap()?;
    first.write(&mut small, 5, &[3])?;
    let mut head = [0; 6];
    clbind::scope(|scope| second.within(scope).read(&small, 0, &mut head).map(drop))?;
    assert_eq!(head, [5, 6, 7, 7, 8, 3]);
    assert_eq!(first.read_async(&large, 16, vec![0; 2])?.wait()?, [5, 6]);
    assert_eq!(mock.take_faults(), [""; 0]);
    done();
    Ok(())
}

const BUFFER_COMMANDS: &str =
    "clCreateContext clCreateBuffer clCreateSubBuffer clEnqueueWriteBuffer
    clEnqueueCopyBuffer clEnqueueReadBufferRect clEnqueueMapBuffer clEnqueueUnmapMemObject clFlush
    clWaitForEvents clSetMemObjectDestructorCallback";

fn each_call_on_buffers_may_fail(mock: Mock) -> TestResult {
    sweep(
        mock,
        (3, 1),
        use_buffers,
        &format!("{BUFFER_COMMANDS} clEnqueueFillBuffer"),
    )
}

fn each_call_on_buffers_may_fail_on_opencl_1_1(mock: Mock) -> TestResult {
    sweep(
        mock,
        (1, 1),
        use_buffers,
        &format!("{BUFFER_COMMANDS} clEnqueueMarker"),
    )
}

fn each_call_on_images_may_fail(mock: Mock) -> TestResult {
    let program: Program = |_, done| {
        let (context, first, second) = two_queues()?;
        let mut image = context.image(RGBA8, [4, 4])?;
        let mut other = context.image_from(RGBA8, [4, 4], &[1u32; 16])?;
        let mut buffer = context.buffer_zeroed::<u32>(16)?;
        let _sampler = context.sampler(false, AddressingMode::CLAMP, FilterMode::NEAREST)?;
        first.write_image(&mut image, .., &[2u32; 16])?;
        second.fill_image(&mut image, .., [1.0f32; 4])?;
        first.copy_image(&image, .., &mut other, [0; 3])?;
        second.copy_image_to_buffer(&other, .., &mut buffer, 0)?;
        first.copy_buffer_to_image(&buffer, 0, &mut image, ..)?;
        second.migrate(&[&image, &buffer], MemMigrationFlags::HOST)?;
        first.map_image::<u32>(&image, ..)?.unmap()?;
        assert_eq!(second.read_image_vec::<u32>(&image, ..)?, [u32::MAX; 16]);
        done();
        Ok(())
    };
    let commands =
        "clCreateImage clCreateSamplerWithProperties clEnqueueFillImage clEnqueueMapImage
        clEnqueueCopyImage clEnqueueMigrateMemObjects clEnqueueReadImage";
    sweep(mock, (3, 1), program, commands)
}

fn each_call_on_programs_and_kernels_may_fail(mock: Mock) -> TestResult {
    let program: Program = |mock, done| {
        let (context, first, second) = two_queues()?;
        let header = context.program("#define ONE 1")?;
        let unit = context.program("kernel void a(local int* x) {} kernel void b() {}")?;
        unit.compile(&[], "", &[("one.h", &header)])?;
        let linked = context.link(&[], "", &[&unit])?;
        let kernels = linked.clone_through_binaries()?.0.kernels()?;
        let _built_in = context.program_from_built_ins(&[], &["mock_copy"])?;
        let add = adding_kernel(mock, &context)?.try_clone()?;
        let mut data = context.buffer_from(&[1u32, 2])?;
        // SAFETY: `a` does nothing, and `add` touches one element a work item.
        unsafe {
            second.launch(&kernels[0], 1, (Local::<i32>::new(4),))?;
            first.launch(&add, 2, (&mut data, 10u32))?;
            first.launch(&add, 2, (&mut data, 10u32))?;
        }
        assert_eq!(second.read_vec(&data)?, [21, 22]);
        let _parent = add.program()?.context()?;
        done();
        Ok(())
    };
    let commands = "clCompileProgram clLinkProgram clCreateProgramWithBinary clBuildProgram
        clCreateKernelsInProgram clCloneKernel clGetKernelArgInfo clSetKernelArg clEnqueueNDRangeKernel";
    sweep(mock, (3, 1), program, commands)
}

fn each_call_on_events_may_fail(mock: Mock) -> TestResult {
    let program: Program = |mock, done| {
        let (context, first, _) = two_queues()?;
        let flags = CommandQueueProperties::PROFILING_ENABLE
            | CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE;
        let second = context.queue_on(&Device::preferred()?, flags)?;
        context.on_destroy(|| {})?;
        let mut data = context.buffer_from(&[0u8; 4])?;
        let start = context.user_event()?;
        let filled = second
            .after(&[&start])
            .with_event()
            .fill(&mut data, .., 1)?;
        let marker = first.after(&[&filled]).marker()?;
        first.barrier()?;
        let (sender, called) = mpsc::channel();
        marker.on_complete(move |result| drop(sender.send(result)))?;
        start.complete()?;
        block_on(marker.clone(), || mock.complete())?;
        called.recv().expect("a call")?;
        filled.profile()?;
        first.finish()?;
        done();
        Ok(())
    };
    let commands =
        "clCreateUserEvent clSetUserEventStatus clSetEventCallback clGetEventInfo clFinish
        clEnqueueBarrierWithWaitList clGetEventProfilingInfo clSetContextDestructorCallback";
    sweep(mock, (3, 1), program, commands)
}

fn each_call_on_svm_pipes_and_sub_devices_may_fail(mock: Mock) -> TestResult {
    let program: Program = |mock, done| {
        let halves = Device::preferred()?.partition(&PartitionProperties::new().equally(4))?;
        let context = Context::new(&halves)?;
        let (first, second) = (context.queue()?, context.queue()?);
        let _pipe = context.pipe::<u32>(8)?;
        let (mut data, mut copy) = (context.svm_from(&[1u32, 2])?, context.svm_zeroed(3)?);
        let add = adding_kernel(mock, &context)?;
        // SAFETY: it touches one element a work item.
        unsafe { first.launch(&add, 2, (&mut data, 10u32))? };
        second.copy(&data, 0, &mut copy, 0, 2)?;
        let mapped = first.map(&copy, ..)?;
        assert_eq!(*mapped, [11, 12, 0]);
        mapped.unmap()?;
        done();
        Ok(())
    };
    let commands =
        "clCreateSubDevices clRetainDevice clCreatePipe clSVMAlloc clSetKernelArgSVMPointer
        clEnqueueSVMMemFill clEnqueueSVMMap clEnqueueSVMFree";
    sweep(mock, (3, 1), program, commands)
}

fn each_call_of_the_first_enumeration_may_fail(mock: Mock) -> TestResult {
    // SAFETY: only a count is asked for. This gets the loader's own calls out of the way.
    unsafe { sys::library()?.clGetPlatformIDs(0, null_mut(), &mut 0)? };
    let mut nth = 0;
    let platforms = loop {
        mock.behave();
        mock.clear();
        mock.fail_nth(nth, FAILURE);
        match Platform::all() {
            Ok(platforms) => break platforms,
            Err(error) => assert_eq!(error.code(), Some(ErrorCode::from_raw(FAILURE))),
        }
        nth += 1;
    };
    // A platform's query is tried twice, so that one failure does not hide the platform for good.
    assert!(mock.calls().iter().any(|call| call.status == FAILURE));
    assert_eq!(platforms.len(), 2);
    Ok(())
}

fn a_command_that_fails_late_fails_its_wait_and_no_later_command(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::OnFlush)?;
    let mut data = context.buffer_from(&[1u8; 4])?;
    mock.fail_execution("clEnqueueFillBuffer", 0, sys::CL_OUT_OF_RESOURCES);
    let filled = queue.with_event().fill(&mut data, .., 2)?;
    let error = refused(filled.wait(), ErrorKind::Driver, &["CL_OUT_OF_RESOURCES"]);
    assert_eq!(error.code(), Some(ErrorCode::OUT_OF_RESOURCES));
    assert_eq!(context.queue()?.read_vec(&data)?, [1; 4]);

    mock.fail_execution("clEnqueueReadBuffer", 0, sys::CL_OUT_OF_RESOURCES);
    refused(queue.read_vec(&data), ErrorKind::Driver, &[]);
    Ok(())
}
