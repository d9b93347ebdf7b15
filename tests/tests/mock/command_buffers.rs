//! What a command buffer keeps, refuses and waits for.

use std::sync::{Arc, Mutex};

use clbind::sys::*;
use clbind::*;
use clbind_mock::Timing;
use clbind_tests::{Mock, MockTest, TestResult, eventually, tests};

use crate::failures::sweep;
use crate::support::{self, adding_kernel, refused};

pub const TESTS: &[MockTest] = tests![
    only_the_known_revisions_record,
    recording_makes_the_checks_of_the_queue,
    memory_is_kept_until_the_last_replay_has_ended,
    a_replay_is_refused_while_its_memory_is_mapped,
    a_replay_is_ordered_with_other_queues,
    simultaneous_use_is_asked_for_where_it_exists,
    a_driver_that_takes_one_replay_at_a_time_gets_one,
    replays_that_only_read_do_not_overlap,
    commands_wait_for_just_what_they_must,
    each_call_may_fail,
];

const ENQUEUE: &str = "clEnqueueCommandBufferKHR";

/// On a driver that runs commands as late as it can.
fn open(mock: Mock, revision: [u32; 3]) -> Result<(Context, Queue)> {
    mock.configure(|config| {
        config.advertise("cl_khr_command_buffer", revision);
        config.timing = Timing::OnWait;
    });
    support::open()
}

fn out_of_order(queue: &Queue) -> Result<Queue> {
    let flags = CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE;
    queue.context()?.queue_on(&queue.device()?, flags)
}

/// One zero, and commands that add 1 to it.
fn counter(mock: Mock, queue: &Queue) -> Result<(Buffer<u32>, CommandBuffer)> {
    let (context, mut recording) = (queue.context()?, queue.record()?);
    let mut data = context.buffer_zeroed(1)?;
    // SAFETY: it touches one element.
    unsafe { recording.launch(&adding_kernel(mock, &context)?, 1, (&mut data, 1u32))? };
    Ok((data, recording.finish()?))
}

fn only_the_known_revisions_record(mock: Mock) -> TestResult {
    for (revision, found) in [
        ([0, 9, 4], "0.9.4"),
        ([0, 9, 9], "0.9.9"),
        ([1, 0, 0], "1.0.0"),
    ] {
        let recording = open(mock, revision)?.1.record();
        refused(
            recording,
            ErrorKind::Unsupported,
            &[found, "0.9.5 to 0.9.8"],
        );
    }
    assert_eq!(mock.count("clCreateCommandBufferKHR"), 0);
    for patch in 5..=8 {
        open(mock, [0, 9, patch])?.1.record()?.finish()?;
    }
    Ok(())
}

fn recording_makes_the_checks_of_the_queue(mock: Mock) -> TestResult {
    let (context, queue) = open(mock, [0, 9, 8])?;
    let (elsewhere, other_queue) = support::open()?;
    let add = adding_kernel(mock, &context)?;
    let (mut data, floats) = (
        context.buffer_zeroed::<u32>(4)?,
        context.buffer_zeroed::<f32>(4)?,
    );
    let mut foreign = elsewhere.buffer_zeroed::<u32>(4)?;
    let mut recording = queue.record()?;
    mock.clear();
    // SAFETY: none of them is recorded.
    unsafe {
        let mistyped = recording.launch(&add, 4, (&floats, 1u32));
        refused(mistyped, ErrorKind::KernelArgument, &["add", "data", "f32"]);
        refused(
            recording.launch(&add, 4, (&data,)),
            ErrorKind::KernelArgument,
            &["amount"],
        );
        refused(
            recording.launch(&add, 4, (&foreign, 1u32)),
            ErrorKind::ContextMismatch,
            &[],
        );
        recording.launch(&add, 0, (&data, 1u32))?;
    }
    refused(
        recording.fill(&mut data, ..5, 1),
        ErrorKind::OutOfBounds,
        &[],
    );
    refused(
        recording.fill(&mut foreign, .., 1),
        ErrorKind::ContextMismatch,
        &[],
    );
    refused(
        recording.copy(&foreign, 0, &mut data, 0, 1),
        ErrorKind::ContextMismatch,
        &[],
    );
    refused(
        recording.copy(&data.clone(), 0, &mut data, 1, 2),
        ErrorKind::InvalidInput,
        &["overlap"],
    );
    refused(
        recording.copy(&data.clone(), 0, &mut data, 3, 2),
        ErrorKind::OutOfBounds,
        &[],
    );
    recording.fill(&mut data, 2..2, 1)?;
    assert!(
        !support::commands(mock)
            .iter()
            .any(|command| command.starts_with("clCommand"))
    );
    refused(
        other_queue.replay(&recording.finish()?),
        ErrorKind::ContextMismatch,
        &["command buffer"],
    );
    Ok(())
}

fn memory_is_kept_until_the_last_replay_has_ended(mock: Mock) -> TestResult {
    let (context, queue) = open(mock, [0, 9, 8])?;
    let add = adding_kernel(mock, &context)?;
    let (mut buffer, mut svm) = (context.buffer_zeroed::<u32>(1)?, context.svm_from(&[0u32])?);
    let raw = buffer.as_raw();
    let mut recording = queue.record()?;
    // SAFETY: each touches one element.
    unsafe {
        recording.launch(&add, 1, (&mut buffer, 1u32))?;
        recording.launch(&add, 1, (&mut svm, 1u32))?;
    }
    drop((add, buffer, svm));
    let commands = recording.finish()?;
    queue.replay(&commands)?;
    drop(commands);
    let has_svm = || mock.live().iter().any(|live| live.contains("clSVMAlloc"));
    assert_eq!(mock.pending(), [ENQUEUE]);
    assert!(mock.references(raw) > 0 && has_svm());
    assert!(eventually(|| {
        mock.complete();
        mock.references(raw) == 0 && !has_svm()
    }));
    Ok(())
}

fn a_replay_is_refused_while_its_memory_is_mapped(mock: Mock) -> TestResult {
    let (_, queue) = open(mock, [0, 9, 8])?;
    let (data, commands) = counter(mock, &queue)?;
    queue.replay(&commands)?;
    let mapped = queue.map(&data, ..)?;
    refused(
        queue.replay(&commands),
        ErrorKind::Mapped,
        &["mapped for reading"],
    );
    assert_eq!(*mapped, [1]);
    drop(mapped);
    queue.replay(&commands)?;
    assert_eq!(queue.read_vec(&data)?, [2]);
    Ok(())
}

fn a_replay_is_ordered_with_other_queues(mock: Mock) -> TestResult {
    let (context, queue) = open(mock, [0, 9, 8])?;
    let (mut data, commands) = counter(mock, &queue)?;
    let (before, after) = (context.queue()?, context.queue()?);
    for start in [10, 20] {
        before.fill(&mut data, .., start)?;
        queue.replay(&commands)?;
        assert_eq!(after.read_vec(&data)?, [start + 1]);
    }
    Ok(())
}

fn simultaneous_use_is_asked_for_where_it_exists(mock: Mock) -> TestResult {
    let (_, queue) = open(mock, [0, 9, 6])?;
    let flag = [
        CL_COMMAND_BUFFER_FLAGS_KHR as usize,
        CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR as usize,
        0,
    ];
    for (capabilities, properties) in [
        (0, &[][..]),
        (CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR, &flag),
    ] {
        mock.reply(
            CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR,
            &capabilities.to_ne_bytes(),
        );
        drop(queue.record()?);
        assert_eq!(
            mock.last("clCreateCommandBufferKHR").items("properties"),
            properties
        );
    }
    Ok(())
}

fn a_driver_that_takes_one_replay_at_a_time_gets_one(mock: Mock) -> TestResult {
    let (_, queue) = open(mock, [0, 9, 7])?;
    let (data, commands) = counter(mock, &queue)?;
    for _ in 0..3 {
        queue.replay(&commands)?;
    }
    assert_eq!((mock.count(ENQUEUE), mock.pending()), (5, vec![ENQUEUE]));
    assert_eq!(queue.read_vec(&data)?, [3]);
    // A refusal for another reason is not tried for ever.
    mock.intercept(|call| (call.command == ENQUEUE).then_some(CL_INVALID_OPERATION));
    refused(
        queue.replay(&commands),
        ErrorKind::Driver,
        &["CL_INVALID_OPERATION"],
    );
    Ok(())
}

fn replays_that_only_read_do_not_overlap(mock: Mock) -> TestResult {
    let queue = out_of_order(&open(mock, [0, 9, 8])?.1)?;
    let mut recording = queue.record()?;
    recording.barrier()?;
    let commands = recording.finish()?;
    let first = queue.with_event().replay(&commands)?;
    queue.replay(&commands)?;
    assert_eq!(mock.pending(), [ENQUEUE; 2]);
    assert_eq!(
        mock.last(ENQUEUE).items("event_wait_list"),
        [first.as_raw().addr()]
    );
    Ok(queue.finish()?)
}

fn commands_wait_for_just_what_they_must(mock: Mock) -> TestResult {
    let (context, queue) = open(mock, [0, 9, 8])?;
    let lists = Arc::new(Mutex::new(Vec::new()));
    let seen = lists.clone();
    mock.intercept(move |call| {
        let first = call.find("sync_point_wait_list")?.value as *const u32;
        // SAFETY: the list has that many, and is valid during the call.
        let list =
            (0..call.get("num_sync_points_in_wait_list")).map(|index| unsafe { *first.add(index) });
        seen.lock().unwrap().push(list.collect::<Vec<_>>());
        None
    });
    let zero = || context.buffer_zeroed::<u32>(1);
    let (mut a, mut b, mut c) = (zero()?, zero()?, zero()?);
    // The mock numbers the commands from 1.
    let by_memory: [&[u32]; 7] = [&[], &[], &[1, 2], &[1], &[1, 3, 4], &[], &[6]];
    let in_order: [&[u32]; 7] = [&[], &[1], &[2], &[3], &[4], &[], &[6]];
    for (queue, expected) in [(out_of_order(&queue)?, by_memory), (queue, in_order)] {
        let mut recording = queue.record()?;
        recording.fill(&mut a, .., 1)?;
        recording.fill(&mut b, .., 2)?;
        recording.copy(&a, 0, &mut b, 0, 1)?;
        recording.copy(&a, 0, &mut c, 0, 1)?;
        recording.fill(&mut a, .., 3)?;
        recording.barrier()?;
        recording.fill(&mut b, .., 4)?;
        assert_eq!(std::mem::take(&mut *lists.lock().unwrap()), expected);
    }
    Ok(())
}

fn each_call_may_fail(mock: Mock) -> TestResult {
    drop(open(mock, [0, 9, 8])?);
    let program = |mock, done: &mut dyn FnMut()| {
        let (_, queue) = support::open()?;
        let (data, commands) = counter(mock, &queue)?;
        queue.replay(&commands)?;
        queue.replay(&commands)?;
        assert_eq!(queue.read_vec(&data)?, [2]);
        done();
        Ok(())
    };
    let commands = "clCommandNDRangeKernelKHR clFinalizeCommandBufferKHR clEnqueueCommandBufferKHR";
    sweep(mock, (3, 1), program, commands)
}
