//! Staged transfers and pinned vectors: when they apply, their order, and failures half-way.

use std::thread;

use clbind::sys::*;
use clbind::{
    CommandQueueProperties, Context, Device, ErrorCode, ErrorKind, Float16, MemFlags, Queue,
    Result, Staging,
};
use clbind_mock::Timing;
use clbind_tests::{Mock, MockTest, TestResult, eventually, tests};

use crate::support::{open, open_as, refused};

pub const TESTS: &[MockTest] = tests![
    chunks_carry_every_byte_under_each_timing,
    by_default_only_large_transfers_to_a_discrete_gpu_are_staged,
    it_can_be_turned_off_which_frees_its_memory,
    pinned_memory_and_events_skip_it,
    its_threads_end_with_the_context,
    failing_to_pin_leaves_the_plain_call,
    a_refused_chunk_is_reported_and_leaves_nothing_in_flight,
    a_chunk_that_fails_on_the_device_is_reported,
    any_failing_call_gives_an_error_or_the_right_bytes,
    refusals_are_those_of_the_plain_call,
    it_waits_for_other_queues_and_its_wait_list,
    behind_a_user_event_it_blocks_nobody,
    pinned_vectors_are_aligned_zeroed_and_outlive_their_transfer,
];

/// Five chunks, of which the last is short.
const LARGE: usize = (4 << 20) + 4099;
const WRITE: &str = "clEnqueueWriteBuffer";
const READ: &str = "clEnqueueReadBuffer";

fn staged(opened: Result<(Context, Queue)>) -> Result<(Context, Queue)> {
    opened.inspect(|(context, _)| context.set_staging(Staging::Always))
}

/// Bytes whose period is prime, so that a misplaced chunk or piece shows.
fn pattern(len: usize) -> Vec<u8> {
    let period: Vec<_> = (1..=251).collect();
    let mut bytes = period.repeat(len.div_ceil(period.len()));
    bytes.truncate(len);
    bytes
}

/// How many commands `write` takes.
fn writes<T>(mock: Mock, write: impl FnOnce() -> Result<T>) -> Result<usize> {
    mock.clear();
    write().map(|_| mock.count(WRITE))
}

fn chunks_carry_every_byte_under_each_timing(mock: Mock) -> TestResult {
    // More chunks than the ring has slots.
    let data = pattern((34 << 20) + 77);
    for timing in [Timing::Immediate, Timing::OnFlush, Timing::OnWait] {
        let (context, queue) = staged(open_as(mock, (1, 1), timing))?;
        let mut buffer = context.buffer_from(&vec![0u8; data.len() + 9])?;
        assert_eq!(writes(mock, || queue.write(&mut buffer, 5, &data))?, 35);
        let all = queue.read_vec(&buffer)?;
        assert_eq!(mock.count(READ), 35);
        assert!(all == [&[0; 5], &data[..], &[0; 4]].concat());
    }
    Ok(())
}

fn by_default_only_large_transfers_to_a_discrete_gpu_are_staged(mock: Mock) -> TestResult {
    let data = vec![1u8; 64 << 20];
    let cores = thread::available_parallelism()?.get();
    let enough_cores = cores >= if cfg!(target_arch = "x86_64") { 2 } else { 4 };
    for (device, stages) in Device::all()?.into_iter().zip([false, enough_cores]) {
        let context = Context::new(&[device])?;
        let (queue, mut buffer) = (context.queue()?, context.buffer_from(&data)?);
        assert_eq!(
            mock.count("clEnqueueMapBuffer"),
            0,
            "one does not pay for pinning"
        );
        let commands = writes(mock, || queue.write(&mut buffer, 0, &data))?;
        assert_eq!(commands, if stages { 64 } else { 1 });
        assert_eq!(
            writes(mock, || queue.write(&mut buffer, 0, &data[..1 << 20]))?,
            1
        );

        let mut on_host = context
            .allocate(MemFlags::ALLOC_HOST_PTR)
            .buffer_from(&data[..LARGE])?;
        assert_eq!(
            writes(mock, || queue.write(&mut on_host, 0, &data[..LARGE]))?,
            1
        );
    }
    Ok(())
}

fn it_can_be_turned_off_which_frees_its_memory(mock: Mock) -> TestResult {
    let (context, queue) = staged(open())?;
    let (data, mut buffer) = (pattern(LARGE), context.buffer_zeroed(LARGE)?);
    let buffers = || {
        mock.live()
            .iter()
            .filter(|live| live.contains("cl_mem"))
            .count()
    };
    assert_eq!(writes(mock, || queue.write(&mut buffer, 0, &data))?, 5);
    assert_eq!(mock.last("clCreateBuffer").get("size"), 32 << 20);
    assert_eq!(writes(mock, || context.buffer_from(&data))?, 5);
    assert_eq!(mock.count("clEnqueueMapBuffer"), 0, "the ring is made once");

    context.set_staging(Staging::Never);
    assert_eq!(buffers(), 1);
    assert_eq!(writes(mock, || queue.write(&mut buffer, 0, &data))?, 1);
    Ok(())
}

fn pinned_memory_and_events_skip_it(mock: Mock) -> TestResult {
    let (context, queue) = staged(open())?;
    let (data, mut buffer) = (pattern(LARGE), context.buffer_zeroed(LARGE)?);
    let pinned = context.pinned_from(&data)?;
    assert_eq!(
        writes(mock, || queue.write(&mut buffer, 0, &pinned[1..]))?,
        1
    );
    assert_eq!(mock.last(WRITE).get("ptr"), pinned[1..].as_ptr().addr());
    assert_eq!(
        writes(mock, || queue.with_event().write(&mut buffer, 0, &data))?,
        1
    );
    assert_eq!(
        writes(mock, || queue.write_async(&mut buffer, 0, data)?.wait())?,
        1
    );
    Ok(())
}

fn its_threads_end_with_the_context(_: Mock) -> TestResult {
    let threads = || std::fs::read_dir("/proc/self/task").unwrap().count();
    let (context, queue) = staged(open())?;
    let before = threads();
    let buffer = context.buffer_from(&pattern(LARGE))?;
    queue.read_vec(&buffer)?;
    let helpers = thread::available_parallelism()?.get().min(8) - 1;
    assert_eq!(threads(), before + helpers);
    drop((context, queue, buffer));
    assert!(eventually(|| threads() == before));
    Ok(())
}

fn failing_to_pin_leaves_the_plain_call(mock: Mock) -> TestResult {
    let (context, queue) = staged(open())?;
    let (data, mut buffer) = (pattern(LARGE), context.buffer_zeroed(LARGE)?);
    for command in ["clCreateBuffer", "clEnqueueMapBuffer"] {
        mock.fail(command, 0, CL_OUT_OF_HOST_MEMORY);
        assert_eq!(writes(mock, || queue.write(&mut buffer, 0, &data))?, 1);
    }
    assert!(queue.read_vec(&buffer)? == data);
    assert_eq!(mock.count(READ), 5);
    Ok(())
}

/// Has `sabotage` fail the first, a middle and the last chunk of each direction.
fn fail_chunks(mock: Mock, sabotage: fn(Mock, &'static str, usize, cl_int)) -> TestResult {
    let (context, queue) = staged(open_as(mock, (3, 0), Timing::OnWait))?;
    let data = pattern(LARGE);
    let mut buffer = context.buffer_from(&data)?;
    for chunk in [0, 2, 4] {
        sabotage(mock, WRITE, chunk, CL_OUT_OF_RESOURCES);
        let written = queue.write(&mut buffer, 0, &data);
        assert_eq!(mock.pending(), [""; 0]);
        sabotage(mock, READ, chunk, CL_OUT_OF_RESOURCES);
        let read = queue.read_vec(&buffer).map(drop);
        assert_eq!(mock.pending(), [""; 0]);
        for result in [written, read] {
            assert_eq!(
                result.unwrap_err().code(),
                Some(ErrorCode::OUT_OF_RESOURCES)
            );
        }
    }
    queue.write(&mut buffer, 0, &data)?;
    assert!(queue.read_vec(&buffer)? == data);
    Ok(())
}

fn a_refused_chunk_is_reported_and_leaves_nothing_in_flight(mock: Mock) -> TestResult {
    fail_chunks(mock, Mock::fail)
}

fn a_chunk_that_fails_on_the_device_is_reported(mock: Mock) -> TestResult {
    fail_chunks(mock, Mock::fail_execution)
}

fn any_failing_call_gives_an_error_or_the_right_bytes(mock: Mock) -> TestResult {
    let data = pattern(LARGE);
    for nth in 0.. {
        let (context, queue) = staged(open())?;
        mock.clear();
        mock.fail_nth(nth, CL_OUT_OF_RESOURCES);
        let copy = context
            .buffer_from(&data)
            .and_then(|buffer| queue.read_vec(&buffer));
        mock.behave();
        assert!(
            copy.as_ref().map_or(true, |copy| *copy == data),
            "call {nth}"
        );
        if mock.calls().iter().all(|call| call.status == 0) {
            assert!(nth > 20 && copy.is_ok());
            break;
        }
    }
    Ok(())
}

fn refusals_are_those_of_the_plain_call(_: Mock) -> TestResult {
    let (context, queue) = staged(open())?;
    let (data, mut buffer) = (pattern(LARGE), context.buffer_zeroed(LARGE)?);
    refused(
        queue.write(&mut buffer, 1, &data),
        ErrorKind::OutOfBounds,
        &[],
    );
    refused(
        staged(open())?.1.read_vec(&buffer),
        ErrorKind::ContextMismatch,
        &[],
    );
    let mut alias = buffer.clone();
    let _mapped = queue.map_mut(&mut alias, ..1)?;
    refused(queue.write(&mut buffer, 0, &data), ErrorKind::Mapped, &[]);
    Ok(())
}

fn it_waits_for_other_queues_and_its_wait_list(mock: Mock) -> TestResult {
    let (context, other) = staged(open_as(mock, (3, 0), Timing::OnWait))?;
    let unordered = CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE;
    let queue = context.queue_on(&context.devices()?[0], unordered)?;
    let (mut buffer, mut flag) = (context.buffer_zeroed(LARGE)?, context.buffer_zeroed(1)?);
    other.fill(&mut buffer, .., 7u8)?;
    assert!(queue.read_vec(&buffer)? == vec![7; LARGE]);

    let filled = other.with_event().fill(&mut flag, .., 1u8)?;
    mock.clear();
    queue
        .after(&[&filled])
        .write(&mut buffer, 0, &pattern(LARGE))?;
    let mut executed = mock.executed();
    executed.retain(|command| !command.contains("Marker"));
    assert_eq!(
        executed,
        [&["clEnqueueFillBuffer"][..], &[WRITE; 5]].concat()
    );
    assert!(other.read_vec(&buffer)? == pattern(LARGE));
    Ok(())
}

fn behind_a_user_event_it_blocks_nobody(mock: Mock) -> TestResult {
    let (context, queue) = staged(open())?;
    let (buffer, start) = (context.buffer_from(&pattern(LARGE))?, context.user_event()?);
    let (mut alias, event) = (buffer.clone(), (*start).clone());
    thread::scope(|scope| {
        let reader = scope.spawn(|| queue.after(&[&event]).read_vec(&buffer));
        assert!(eventually(|| mock.pending().contains(&READ)));
        // This needs the buffer's history, before the event is set.
        context.queue()?.fill(&mut alias, .., 0)?;
        start.complete()?;
        assert!(reader.join().unwrap()? == pattern(LARGE));
        Ok(())
    })
}

fn pinned_vectors_are_aligned_zeroed_and_outlive_their_transfer(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    let vectors = context.pinned_zeroed::<Float16>(3)?;
    assert!(vectors.as_ptr().is_aligned());
    assert_eq!(*vectors, [Float16::default(); 3]);
    refused(context.pinned_zeroed::<()>(1), ErrorKind::InvalidInput, &[]);
    refused(
        context.pinned_zeroed::<u64>(usize::MAX),
        ErrorKind::OutOfBounds,
        &[],
    );

    let (buffer, host) = (
        context.buffer_from(&[1, 2])?,
        context.pinned_zeroed::<u8>(2)?,
    );
    mock.configure(|config| config.timing = Timing::Held);
    drop(queue.read_async(&buffer, 0, host)?);
    assert_eq!(mock.count("clEnqueueUnmapMemObject"), 0);
    mock.configure(|config| config.timing = Timing::Immediate);
    mock.complete();
    assert!(eventually(|| mock.count("clEnqueueUnmapMemObject") == 1));
    Ok(())
}
