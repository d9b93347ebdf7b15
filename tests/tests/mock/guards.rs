//! The safeguards against races between threads. Each test holds one thread's call on its way into
//! the driver, acts on another thread meanwhile, and fails if its safeguard is taken out.

use std::thread::{self, ScopedJoinHandle};
use std::time::Duration;

use clbind::{Buffer, Context, ErrorKind, Queue, Result, Staging};
use clbind_mock::Timing;
use clbind_tests::{Mock, MockTest, TestResult, eventually, tests};

use crate::support::{open, open_as, refused};

pub const TESTS: &[MockTest] = tests![
    another_queue_waits_for_a_direct_call_that_is_under_way,
    a_map_waits_for_a_direct_call_that_is_under_way,
    a_user_event_does_not_hold_up_a_direct_call_that_was_under_way,
    a_failed_command_says_nothing_about_earlier_ones,
    histories_are_locked_in_one_order,
    a_blocking_call_does_not_hold_up_its_queue,
    nothing_gets_between_the_chunks_of_a_staged_transfer,
    staging_gives_way_to_a_user_event_that_comes_late,
    an_initialization_gives_way_to_a_user_event_that_comes_late,
    a_release_is_deferred_from_before_the_call_that_waits,
    a_pool_does_not_hand_out_memory_under_a_direct_command,
];

const FILL: &str = "clEnqueueFillBuffer";
const READ: &str = "clEnqueueReadBuffer";
/// Enough for a staged transfer.
const LARGE: usize = 5 << 20;

/// Gives a thread the time to do what it should not be able to, and tells whether it is still blocked.
fn stays_blocked<T>(thread: &ScopedJoinHandle<'_, T>) -> bool {
    thread::sleep(Duration::from_millis(200));
    !thread.is_finished()
}

/// A buffer that holds a 1, and whose next command on `queue` takes the direct path.
fn granted(context: &Context, queue: &Queue) -> Result<Buffer<u8>> {
    let mut data = context.buffer_from(&[0])?;
    queue.fill(&mut data, .., 1)?;
    queue.finish()?;
    Ok(data)
}

/// Runs `other` on a thread while a direct fill of `data` with 2 is on its way into the driver.
fn during_a_direct_fill<T: Send>(
    mock: Mock,
    queue: &Queue,
    data: &Buffer<u8>,
    other: impl FnOnce() -> T + Send,
) -> Result<T> {
    thread::scope(|scope| {
        let stall = mock.stall(FILL);
        let filler = scope.spawn(|| queue.fill(&mut data.clone(), .., 2));
        stall.wait_for_call();
        let other = scope.spawn(other);
        assert!(stays_blocked(&other));
        drop(stall);
        filler.join().unwrap()?;
        assert_eq!(mock.last(FILL).get("event"), 0, "the fill was direct");
        Ok(other.join().unwrap())
    })
}

fn another_queue_waits_for_a_direct_call_that_is_under_way(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::OnWait)?;
    let data = granted(&context, &queue)?;
    let reader = context.queue()?;
    let read = during_a_direct_fill(mock, &queue, &data, || reader.read_vec(&data))?;
    assert_eq!(read?, [2]);
    Ok(())
}

fn a_map_waits_for_a_direct_call_that_is_under_way(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::OnWait)?;
    let data = granted(&context, &queue)?;
    let mapped = during_a_direct_fill(mock, &queue, &data, || queue.map(&data, ..))??;
    assert_eq!(*mapped, [2]);
    refused(queue.fill(&mut data.clone(), .., 3), ErrorKind::Mapped, &[]);
    Ok(())
}

fn a_user_event_does_not_hold_up_a_direct_call_that_was_under_way(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::OnFlush)?;
    let data = granted(&context, &queue)?;
    let start = context.user_event()?;
    during_a_direct_fill(mock, &queue, &data, || queue.after(&[&start]).barrier())??;
    let read = context.queue()?.read_async(&data, 0, [0])?;
    assert!(read.event().is_complete()?, "a blocking read would hang");
    assert_eq!(read.wait()?, [2]);
    Ok(start.complete()?)
}

fn a_failed_command_says_nothing_about_earlier_ones(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::OnWait)?;
    let mut data = granted(&context, &queue)?;
    queue.fill(&mut data, .., 2)?;
    let marker = queue.marker()?;
    mock.fail_early(marker.as_raw(), clbind::sys::CL_OUT_OF_RESOURCES);
    assert_eq!(context.queue()?.read_vec(&data)?, [2]);
    Ok(())
}

fn histories_are_locked_in_one_order(mock: Mock) -> TestResult {
    let (context, _) = open()?;
    let buffers = [context.buffer_from(&[0u8])?, context.buffer_from(&[0u8])?];
    // A copy from `free` to `held` has to wait for `held`. It may hold `free` meanwhile only if that
    // comes first in the order, which is so in exactly one of the two rounds.
    let holds_the_source = |free: &Buffer<u8>, held: &Buffer<u8>| {
        thread::scope(|scope| {
            let stall = mock.stall(FILL);
            scope.spawn(|| context.queue()?.fill(&mut held.clone(), .., 1));
            stall.wait_for_call();
            let copier = scope.spawn(|| context.queue()?.copy(free, 0, &mut held.clone(), 0, 1));
            assert!(stays_blocked(&copier));
            let reader = scope.spawn(|| context.queue()?.read_vec(free));
            !eventually(|| reader.is_finished())
        })
    };
    let [first, second] = &buffers;
    assert_ne!(
        holds_the_source(first, second),
        holds_the_source(second, first)
    );
    Ok(())
}

fn a_blocking_call_does_not_hold_up_its_queue(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    let mut data = granted(&context, &queue)?;
    let start = context.user_event()?;
    queue.after(&[&start]).barrier()?;
    thread::scope(|scope| {
        let reader = scope.spawn(|| queue.read_vec(&data));
        assert!(eventually(|| mock.pending().contains(&READ)));
        let marker = scope.spawn(|| queue.marker());
        let has_returned = eventually(|| marker.is_finished());
        start.complete()?;
        assert!(has_returned, "the setter of the event would have hung");
        reader.join().unwrap()
    })?;
    Ok(queue.fill(&mut data, .., 3)?)
}

fn nothing_gets_between_the_chunks_of_a_staged_transfer(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    context.set_staging(Staging::Always);
    let mut data = context.buffer_zeroed::<u8>(LARGE)?;
    queue.fill(&mut data, .., 1)?;
    queue.finish()?;
    thread::scope(|scope| {
        let stall = mock.stall(READ);
        let reader = scope.spawn(|| queue.read_vec(&data));
        stall.wait_for_call();
        // The queue holds the buffer's grant, so this fill does not consult the history.
        let filler = scope.spawn(|| queue.fill(&mut data.clone(), .., 2));
        assert!(stays_blocked(&filler));
        drop(stall);
        assert!(reader.join().unwrap()? == vec![1; LARGE]);
        assert_eq!(mock.count(READ), 5);
        Ok(filler.join().unwrap()?)
    })
}

fn staging_gives_way_to_a_user_event_that_comes_late(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    let data = context.buffer_from(&vec![1u8; LARGE])?;
    context.set_staging(Staging::Always);
    let start = context.user_event()?;
    thread::scope(|scope| {
        // The reader has decided to stage by the time that it pins the ring.
        let stall = mock.stall("clEnqueueMapBuffer");
        let reader = scope.spawn(|| queue.read_vec(&data));
        stall.wait_for_call();
        queue.after(&[&start]).barrier()?;
        drop(stall);
        assert!(eventually(|| mock.pending().contains(&READ)));
        let marker = scope.spawn(|| queue.marker());
        let has_returned = eventually(|| marker.is_finished());
        start.complete()?;
        assert!(has_returned, "the setter of the event would have hung");
        assert!(reader.join().unwrap()? == vec![1; LARGE]);
        Ok(())
    })
}

fn a_release_is_deferred_from_before_the_call_that_waits(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    let other = context.buffer_from(&[0u8])?;
    let start = context.user_event()?;
    thread::scope(|scope| {
        let stall = mock.stall("clEnqueueBarrierWithWaitList");
        scope.spawn(|| queue.after(&[&start]).barrier());
        stall.wait_for_call();
        drop(other);
        assert_eq!(mock.count("clReleaseMemObject"), 0);
    });
    start.complete()?;
    assert_eq!(mock.count("clReleaseMemObject"), 1);
    Ok(())
}

fn a_pool_does_not_hand_out_memory_under_a_direct_command(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::OnWait)?;
    let pool = context.pool(1 << 20);
    let mut first = pool.buffer_zeroed::<u8>(&queue, 64)?;
    queue.fill(&mut first, .., 1)?;
    queue.finish()?;
    queue.fill(&mut first, .., 2)?;
    assert_eq!(mock.last(FILL).get("event"), 0, "the fill was direct");
    drop(first);
    let _second = pool.buffer_zeroed::<u8>(&queue, 64)?;
    assert_eq!(mock.count("clCreateBuffer"), 2);
    Ok(())
}

fn an_initialization_gives_way_to_a_user_event_that_comes_late(mock: Mock) -> TestResult {
    const SIZE: usize = 256 << 10;
    let (context, queue) = open_as(mock, (3, 1), Timing::OnWait)?;
    let other_queue = context.queue()?;
    // A first read is stalled before its zeroing, and a first write while it flushes the other queue.
    for (is_read, stalled) in [(true, "clGetDeviceInfo"), (false, "clFlush")] {
        let new = context.buffer_zeroed::<u8>(SIZE)?;
        let mut old = context.buffer_from(&vec![0u8; SIZE])?;
        other_queue.fill(&mut old, .., 1)?;
        let start = context.user_event()?;
        thread::scope(|scope| -> TestResult {
            let stall = mock.stall(stalled);
            let copier = scope.spawn(|| match is_read {
                true => queue.copy(&new, 0, &mut old.clone(), 0, SIZE),
                false => queue.copy(&old, 0, &mut new.clone(), 0, SIZE),
            });
            stall.wait_for_call();
            queue.after(&start).barrier()?;
            drop(stall);
            copier.join().unwrap()?;

            let raw_user = scope.spawn(|| new.as_raw().addr());
            let has_handle = eventually(|| raw_user.is_finished());
            start.complete()?;
            assert!(has_handle, "held up after a stall in {stalled}");
            Ok(())
        })?;
        assert!(queue.read_vec(&new)? == vec![u8::from(!is_read); SIZE]);
    }
    Ok(())
}
