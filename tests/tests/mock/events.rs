//! Waiting, callbacks, futures and user events. The mock faults a wait on a queue that was not
//! flushed, a blocking call or release in a callback, and a release under an unset user event.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, OnceLock, mpsc};

use clbind::{Context, ErrorCode, ErrorKind, Event, Queue, sys};
use clbind_mock::Timing;
use clbind_tests::{Mock, MockTest, TestResult, eventually, tests};

use crate::support::{block_on, commands, open, open_as, refused};

pub const TESTS: &[MockTest] = tests![
    waiting_and_polling_flush_first,
    a_complete_status_is_followed_by_a_wait,
    a_future_resolves_when_its_command_does,
    a_future_resolves_when_its_command_fails,
    a_future_ends_when_a_user_event_fails_without_a_callback,
    a_closure_runs_once_and_is_freed_whatever_the_outcome,
    a_closure_on_a_finished_event_may_block_and_release,
    a_closure_that_panics_stops_no_other,
    a_contexts_diagnostics_reach_its_listener,
    destruction_callbacks_run_children_first,
    dropping_an_unset_user_event_fails_what_waits_for_it,
    releases_wait_for_an_unset_user_event,
    a_panic_while_events_are_listed_releases_each_once,
    children_keep_their_parents_alive,
    a_context_in_a_static_lets_the_process_end,
];

fn waiting_and_polling_flush_first(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::OnFlush)?;
    queue.marker()?.wait()?;
    assert!(queue.marker()?.is_complete()?);
    Event::wait_all(&[&queue.marker()?, &context.queue()?.marker()?])?;
    context
        .queue()?
        .after(&[&queue.marker()?])
        .marker()?
        .wait()?;
    assert_eq!(mock.executed().len(), 6);
    Ok(())
}

fn a_complete_status_is_followed_by_a_wait(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    let transfer = queue.read_async(&context.buffer_from(&[1u8])?, 0, vec![0])?;
    mock.clear();
    assert_eq!(block_on(transfer, || panic!("it has ended"))?, [1]);
    assert!(commands(mock).contains(&"clWaitForEvents"));
    Ok(())
}

fn a_future_resolves_when_its_command_does(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::Held)?;
    let transfer = queue.read_async(&context.buffer_from(&[1u8, 2])?, 0, vec![0; 2])?;
    assert_eq!(mock.pending().len(), 1);
    assert_eq!(block_on(transfer, || mock.complete())?, [1, 2]);
    Ok(())
}

fn a_future_resolves_when_its_command_fails(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::Held)?;
    mock.fail_execution("clEnqueueReadBuffer", 0, sys::CL_OUT_OF_RESOURCES);
    let transfer = queue.read_async(&context.buffer_from(&[1u8])?, 0, vec![0])?;
    refused(
        block_on(transfer, || mock.complete()),
        ErrorKind::Driver,
        &["CL_OUT_OF_RESOURCES"],
    );
    mock.configure(|config| config.timing = Timing::Immediate);
    Ok(())
}

fn a_future_ends_when_a_user_event_fails_without_a_callback(mock: Mock) -> TestResult {
    mock.configure(|config| config.silent_failures = true);
    let user = open()?.0.user_event()?;
    let (event, mut user) = (Event::clone(&user), Some(user));
    let fail = || {
        user.take()
            .map_or((), |user| user.fail(ErrorCode::from_raw(-77)).unwrap())
    };
    refused(block_on(event, fail), ErrorKind::Driver, &["-77"]);
    Ok(())
}

fn a_closure_runs_once_and_is_freed_whatever_the_outcome(mock: Mock) -> TestResult {
    let (_, queue) = open_as(mock, (3, 1), Timing::Held)?;
    mock.fail_execution("clEnqueueMarkerWithWaitList", 1, sys::CL_OUT_OF_RESOURCES);
    mock.fail("clSetEventCallback", 2, sys::CL_OUT_OF_HOST_MEMORY);
    let (sender, calls) = mpsc::channel();
    let registered = [0, 1, 2].map(|index| {
        let sender = sender.clone();
        let report =
            move |result: clbind::Result<()>| sender.send((index, result.is_ok())).unwrap();
        queue
            .marker()
            .and_then(|marker| marker.on_complete(report))
            .is_ok()
    });
    assert_eq!(registered, [true, true, false]);
    drop(sender);
    mock.complete();
    // The list ends when every closure, and so every sender, has been dropped.
    let mut calls: Vec<_> = calls.iter().collect();
    calls.sort();
    assert_eq!(calls, [(0, true), (1, false)]);
    Ok(())
}

fn a_closure_on_a_finished_event_may_block_and_release(_: Mock) -> TestResult {
    let (context, queue) = open()?;
    let (buffer, finished) = (context.buffer_from(&[5u8])?, queue.marker()?);
    let (sender, read) = mpsc::channel();
    finished.on_complete(move |_| drop(sender.send(queue.read_vec(&buffer))))?;
    drop(finished);
    assert_eq!(read.recv()??, [5]);
    Ok(())
}

fn a_closure_that_panics_stops_no_other(_: Mock) -> TestResult {
    let (finished, token) = (open()?.1.marker()?, Arc::new(()));
    let held = token.clone();
    finished.on_complete(move |_| resume_unwind(Box::new(held)))?;
    let (sender, called) = mpsc::channel();
    finished.on_complete(move |result| drop(sender.send(result)))?;
    called.recv()??;
    assert!(eventually(|| Arc::strong_count(&token) == 1));
    Ok(())
}

fn dropping_an_unset_user_event_fails_what_waits_for_it(_: Mock) -> TestResult {
    let (context, queue) = open()?;
    let (mut data, start) = (context.buffer_from(&[1u8])?, context.user_event()?);
    let filled = queue.after(&[&start]).with_event().fill(&mut data, .., 2)?;
    drop(start);
    refused(filled.wait(), ErrorKind::Driver, &[]);
    assert_eq!(queue.read_vec(&data)?, [2], "the command still runs");
    Ok(())
}

fn releases_wait_for_an_unset_user_event(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    let (mut data, mut svm) = (context.buffer_from(&[1u8])?, context.svm_zeroed::<u8>(1)?);
    let (raw, start) = (data.as_raw(), context.user_event()?);
    queue.after(&[&start]).fill(&mut data, .., 2)?;
    queue.fill(&mut svm, .., 2)?;
    drop((data, svm, queue, context));
    assert_eq!(mock.references(raw), 1);
    start.complete()?;
    assert_eq!(mock.references(raw), 0);
    Ok(())
}

fn a_panic_while_events_are_listed_releases_each_once(mock: Mock) -> TestResult {
    let (_, queue) = open()?;
    let marker = |index| match index {
        3 => resume_unwind(Box::new(())),
        _ => queue.marker().unwrap(),
    };
    assert!(catch_unwind(AssertUnwindSafe(|| (0..5).map(marker).collect::<Vec<_>>())).is_err());
    queue.finish()?;
    assert_eq!(mock.count("clReleaseEvent"), 3);
    Ok(())
}

fn children_keep_their_parents_alive(_: Mock) -> TestResult {
    let (event, part, kernel) = {
        let (context, queue) = open()?;
        let part = context.buffer_from(&[3u8; 256])?.sub_buffer(128..130)?;
        (
            queue.marker()?,
            part,
            context.build("kernel void a() {}", "")?.kernel("a")?,
        )
    };
    let queue = event.command_queue()?.ok_or("a queue")?;
    assert_eq!(queue.read_vec(&part)?, [3, 3]);
    assert_eq!(kernel.program()?.context()?, queue.context()?);
    Ok(())
}

fn a_context_in_a_static_lets_the_process_end(mock: Mock) -> TestResult {
    static KEPT: OnceLock<(Context, Queue)> = OnceLock::new();
    mock.allow_leaks();
    let opened = open_as(mock, (3, 1), Timing::Held)?;
    // With the callback thread running, and a command that never ends.
    let marker = KEPT.get_or_init(|| opened).1.marker()?;
    marker.on_complete(|_| {})?;
    assert!(!marker.is_complete()?);
    Ok(())
}

fn a_contexts_diagnostics_reach_its_listener(mock: Mock) -> TestResult {
    let (sender, heard) = mpsc::channel();
    let builder = Context::builder().on_error(move |text| drop(sender.send(text.to_owned())));
    let context = builder.build(&[clbind::Device::preferred()?])?;
    mock.diagnose(context.as_raw(), c"out of memory");
    drop(context);
    assert_eq!(heard.iter().collect::<Vec<_>>(), ["out of memory"]);
    Ok(())
}

fn destruction_callbacks_run_children_first(_: Mock) -> TestResult {
    let (sender, destroyed) = mpsc::channel();
    let report = |name| {
        let sender = sender.clone();
        move || sender.send(name).unwrap()
    };
    let (context, _) = open()?;
    let (buffer, program) = (context.buffer_from(&[0u8])?, context.program("")?);
    context.on_destroy(report("context"))?;
    buffer.on_destroy(report("buffer"))?;
    program.on_release(report("program"))?;
    drop((context, buffer, program, sender));
    assert_eq!(
        destroyed.iter().collect::<Vec<_>>(),
        ["buffer", "program", "context"]
    );
    Ok(())
}
