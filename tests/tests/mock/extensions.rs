//! When an extension's table exists, and what its wrappers refuse.

use clbind::ext::{KhrCommandBuffer, KhrGlSharing, KhrSemaphore, KhrTerminateContext};
use clbind::*;
use clbind_tests::{Mock, MockTest, TestResult, tests};

use crate::wrappers::{Fixture, advertise_everything};

pub const TESTS: &[MockTest] = tests![
    a_table_exists_only_where_it_is_advertised,
    another_revision_is_refused_unless_overridden,
    a_draft_with_no_revision_is_refused,
    a_command_with_no_address_is_named,
    another_platforms_object_never_reaches_the_driver,
    empty_lists_are_null_and_uneven_ones_are_refused,
    the_gl_query_names_its_own_platform,
];

fn first_device(platform: usize) -> TestResult<Device> {
    Ok(Platform::all()?[platform]
        .devices(DeviceType::ALL)?
        .remove(0))
}

#[track_caller]
fn assert_unsupported<T>(table: Result<T>, words: &[&str]) {
    let error = table.map(drop).unwrap_err();
    assert_eq!((error.kind(), error.code()), (ErrorKind::Unsupported, None));
    assert!(
        words.iter().all(|word| error.to_string().contains(word)),
        "{error}"
    );
}

fn a_table_exists_only_where_it_is_advertised(mock: Mock) -> TestResult {
    mock.configure(|config| {
        config.platforms[1]
            .extensions
            .push(("cl_khr_semaphore", [1, 0, 1]))
    });
    let (without, with) = (first_device(0)?, first_device(1)?);
    assert_eq!(KhrSemaphore::new(&with)?.platform(), with.platform()?);
    assert!(
        with.supports(Extension::KHR_SEMAPHORE)? && !without.supports(Extension::KHR_SEMAPHORE)?
    );
    assert_unsupported(
        KhrSemaphore::new(&without),
        &["cl_khr_semaphore", "advertise"],
    );
    assert_unsupported(
        KhrSemaphore::for_platform(without.platform()?),
        &["cl_khr_semaphore"],
    );
    Ok(())
}

fn another_revision_is_refused_unless_overridden(mock: Mock) -> TestResult {
    mock.configure(|config| config.advertise("cl_khr_command_buffer", [0, 9, 0]));
    mock.configure(|config| config.advertise("cl_khr_semaphore", [2, 0, 0]));
    let device = first_device(0)?;
    assert_unsupported(
        KhrCommandBuffer::new(&device),
        &["cl_khr_command_buffer", "0.9.0", "0.9.5"],
    );
    assert_unsupported(KhrSemaphore::new(&device), &["2.0.0", "1.x"]);
    // SAFETY: no command is called.
    unsafe { KhrCommandBuffer::new_unchecked(device.platform()?)? };
    mock.configure(|config| config.advertise("cl_khr_command_buffer", [0, 9, 5]));
    KhrCommandBuffer::new(&device)?;
    Ok(())
}

fn a_draft_with_no_revision_is_refused(mock: Mock) -> TestResult {
    advertise_everything(mock);
    mock.configure(|config| config.pose_as((1, 2)));
    let device = first_device(0)?;
    assert_unsupported(KhrCommandBuffer::new(&device), &["no revision"]);
    KhrGlSharing::new(&device)?;
    Ok(())
}

fn a_command_with_no_address_is_named(mock: Mock) -> TestResult {
    advertise_everything(mock);
    mock.configure(|config| config.unresolved.push("clTerminateContextKHR"));
    assert_unsupported(
        KhrTerminateContext::new(&first_device(0)?),
        &["cl_khr_terminate_context", "clTerminateContextKHR"],
    );
    Ok(())
}

fn another_platforms_object_never_reaches_the_driver(mock: Mock) -> TestResult {
    advertise_everything(mock);
    let platforms = Platform::all()?;
    let (ours, theirs) = (
        Fixture::new(mock, platforms[0], 0)?,
        Fixture::new(mock, platforms[1], 1)?,
    );
    let table = KhrSemaphore::for_platform(ours.platform)?;
    mock.clear();
    let single =
        table.create_semaphore_with_properties(theirs.object(0), &SemaphorePropertiesKhr::new());
    // SAFETY: the call is refused.
    let listed = unsafe {
        table.enqueue_wait_semaphores(
            ours.object(0),
            &[ours.object(0), theirs.object(0)],
            &[],
            &[],
        )
    };
    let queried = ours.object::<Program>(0).build_log(theirs.object(0));
    for error in [
        single.unwrap_err(),
        listed.unwrap_err(),
        queried.unwrap_err(),
    ] {
        assert_eq!(error.kind(), ErrorKind::ContextMismatch, "{error}");
    }
    assert_eq!(mock.calls().len(), 0);
    Ok(())
}

fn empty_lists_are_null_and_uneven_ones_are_refused(mock: Mock) -> TestResult {
    advertise_everything(mock);
    let fixture = Fixture::new(mock, Platform::all()?[0], 0)?;
    let table = KhrSemaphore::for_platform(fixture.platform)?;
    // SAFETY: the objects are alive, and the mock's semaphores guard no memory.
    let signal = |payloads| unsafe {
        table.enqueue_signal_semaphores(fixture.object(0), &[fixture.object(0)], payloads, &[])
    };
    signal(&[])?;
    let call = mock.last("clEnqueueSignalSemaphoresKHR");
    let passed = [
        "num_sema_objects",
        "sema_payload_list",
        "num_events_in_wait_list",
        "event_wait_list",
    ]
    .map(|name| call.get(name));
    assert_eq!(passed, [1, 0, 0, 0]);
    assert_eq!(signal(&[1, 2]).unwrap_err().kind(), ErrorKind::InvalidInput);
    Ok(())
}

fn the_gl_query_names_its_own_platform(mock: Mock) -> TestResult {
    advertise_everything(mock);
    let device = first_device(1)?;
    mock.reply(
        sys::CL_DEVICES_FOR_GL_CONTEXT_KHR,
        &device.as_raw().addr().to_ne_bytes(),
    );
    let found = device
        .platform()?
        .devices_for_gl_context_khr(&ContextProperties::new())?;
    assert_eq!(
        (found, mock.last("clGetGLContextInfoKHR").platform),
        (vec![device], 1)
    );
    Ok(())
}
