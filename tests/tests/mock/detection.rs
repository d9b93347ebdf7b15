//! The other tests trust the mock to notice mistakes. These make each mistake, through `sys`.

use std::ptr::{null, null_mut};

use clbind::sys::{self, Functions, cl_command_queue, cl_context};
use clbind_mock::Timing;
use clbind_tests::{Mock, MockTest, TestResult, tests};

pub const TESTS: &[MockTest] = tests![
    the_loader_lists_two_platforms_with_their_versions,
    a_leak_is_noticed,
    a_second_release_and_a_later_use_are_noticed,
    a_wait_without_a_flush_is_noticed,
    svm_freed_under_a_command_is_noticed,
    a_release_under_an_unset_user_event_is_noticed,
    a_release_in_a_callback_is_noticed,
    an_extension_function_of_another_platform_is_noticed,
];

/// Runs `test` with a context and a queue of the first device.
fn with_queue(
    test: impl FnOnce(&Functions, cl_context, cl_command_queue) -> TestResult,
) -> TestResult {
    let platform = &sys::platforms()?[0];
    let (cl, mut device) = (&platform.functions, null_mut());
    // SAFETY: there is room for one device, and each handle is released once.
    unsafe {
        cl.clGetDeviceIDs(
            platform.id,
            sys::CL_DEVICE_TYPE_ALL,
            1,
            &mut device,
            null_mut(),
        )?;
        let context = cl.clCreateContext(null(), 1, &device, None, null_mut())?;
        let queue = cl.clCreateCommandQueue(context, device, 0)?;
        test(cl, context, queue)?;
        cl.clReleaseCommandQueue(queue)?;
        Ok(cl.clReleaseContext(context)?)
    }
}

#[track_caller]
fn assert_one_fault(mock: Mock, part: &str) {
    let faults = mock.take_faults();
    assert!(faults.len() == 1 && faults[0].contains(part), "{faults:?}");
}

fn the_loader_lists_two_platforms_with_their_versions(mock: Mock) -> TestResult {
    mock.configure(|config| config.platforms[1].version = (1, 1));
    let versions = sys::platforms()?.iter().map(|platform| platform.version);
    let expected = [clbind::Version::new(3, 1, 0), clbind::Version::new(1, 1, 0)];
    assert_eq!(versions.collect::<Vec<_>>(), expected);
    assert!(mock.count("clIcdGetPlatformIDsKHR") > 0);
    Ok(())
}

fn a_leak_is_noticed(mock: Mock) -> TestResult {
    // SAFETY: the context is live.
    with_queue(|cl, context, _| Ok(unsafe { cl.clRetainContext(context) }?))?;
    assert_eq!(mock.leaks(), ["cl_context from clCreateContext"]);
    mock.allow_leaks();
    Ok(())
}

fn a_second_release_and_a_later_use_are_noticed(mock: Mock) -> TestResult {
    // SAFETY: the mock never frees a handle.
    with_queue(|cl, context, queue| unsafe {
        let buffer = cl.clCreateBuffer(context, 0, 4, null_mut())?;
        cl.clReleaseMemObject(buffer)?;
        assert!(cl.clReleaseMemObject(buffer).is_err());
        assert_one_fault(mock, "was released twice");
        assert!(
            cl.clEnqueueMigrateMemObjects(queue, 1, &buffer, 0, 0, null(), null_mut())
                .is_err()
        );
        assert_one_fault(mock, "was used after its release");
        Ok(())
    })
}

fn a_wait_without_a_flush_is_noticed(mock: Mock) -> TestResult {
    mock.configure(|config| config.timing = Timing::OnFlush);
    // SAFETY: the handles are live.
    with_queue(|cl, _, queue| unsafe {
        let mut event = null_mut();
        cl.clEnqueueMarker(queue, &mut event)?;
        assert_eq!(mock.pending(), ["clEnqueueMarker"]);
        cl.clWaitForEvents(1, &event)?;
        assert_one_fault(mock, "not flushed");
        Ok(cl.clReleaseEvent(event)?)
    })
}

fn svm_freed_under_a_command_is_noticed(mock: Mock) -> TestResult {
    mock.configure(|config| config.timing = Timing::OnWait);
    // SAFETY: the mock keeps a block that is freed too early.
    with_queue(|cl, context, queue| unsafe {
        let block = cl.clSVMAlloc(context, 0, 8, 0)?;
        cl.clEnqueueSVMMemFill(
            queue,
            block,
            [7u8].as_ptr().cast(),
            1,
            8,
            0,
            null(),
            null_mut(),
        )?;
        cl.clSVMFree(context, block)?;
        assert_one_fault(mock, "freed under clEnqueueSVMMemFill");
        cl.clFinish(queue)?;
        assert_eq!(block.cast::<[u8; 8]>().read(), [7; 8]);
        Ok(cl.clSVMFree(context, block)?)
    })
}

fn an_extension_function_of_another_platform_is_noticed(mock: Mock) -> TestResult {
    mock.configure(|config| config.advertise("cl_qcom_perf_hint", [1, 0, 0]));
    // SAFETY: the context is live, and both platforms are the mock's.
    with_queue(|cl, context, _| unsafe {
        cl.clSetPerfHintQCOM(context, 5)?;
        let call = mock.last("clSetPerfHintQCOM");
        assert_eq!((call.platform, call.get("perf_hint")), (0, 5));
        sys::platforms()?[1]
            .functions
            .clSetPerfHintQCOM(context, 5)?;
        assert_one_fault(mock, "wrong platform");
        Ok(())
    })
}

fn a_release_under_an_unset_user_event_is_noticed(mock: Mock) -> TestResult {
    // SAFETY: the handles are live.
    with_queue(|cl, context, queue| unsafe {
        let start = cl.clCreateUserEvent(context)?;
        cl.clEnqueueWaitForEvents(queue, 1, &start)?;
        cl.clReleaseMemObject(cl.clCreateBuffer(context, 0, 4, null_mut())?)?;
        assert_one_fault(mock, "under an unset user event");
        cl.clSetUserEventStatus(start, sys::CL_COMPLETE)?;
        Ok(cl.clReleaseEvent(start)?)
    })
}

fn a_release_in_a_callback_is_noticed(mock: Mock) -> TestResult {
    unsafe extern "system" fn release(event: sys::cl_event, _: i32, _: *mut std::ffi::c_void) {
        // SAFETY: the callback owns the event's reference.
        unsafe { sys::library().unwrap().clReleaseEvent(event).unwrap() };
    }
    // SAFETY: the handles are live.
    with_queue(|cl, _, queue| unsafe {
        let mut event = null_mut();
        cl.clEnqueueMarker(queue, &mut event)?;
        cl.clSetEventCallback(event, sys::CL_COMPLETE, Some(release), null_mut())?;
        assert_one_fault(mock, "in a callback");
        Ok(())
    })
}
