//! How far a user event reaches. The mock notes a fault if it is told that one has failed.

use clbind::{ErrorCode, Event, ExecutionStatus, Staging};
use clbind_tests::{Mock, MockTest, TestResult, tests};

use crate::support::{block_on, open};

pub const TESTS: &[MockTest] = tests![
    other_contexts_release_and_stage_as_usual,
    a_failure_reaches_what_waits_for_it_and_nothing_else,
    a_release_waits_only_for_earlier_user_events,
];

fn other_contexts_release_and_stage_as_usual(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    let start = context.user_event()?;
    queue.after(&[&start]).barrier()?;

    let before = mock.live().len();
    let (other, other_queue) = open()?;
    other.set_staging(Staging::Always);
    other_queue.read_vec(&other.buffer_zeroed::<u8>(4 << 20)?)?;
    assert_eq!(mock.count("clEnqueueReadBuffer"), 4);
    drop((other, other_queue));
    assert_eq!(mock.live().len(), before);
    Ok(start.complete()?)
}

fn a_failure_reaches_what_waits_for_it_and_nothing_else(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    let mut data = context.buffer_from(&[0u8; 2])?;
    let start = context.user_event()?;
    let user_event = Event::clone(&start);
    let direct = queue
        .after(&[&start])
        .with_event()
        .fill(&mut data, ..1, 1)?;
    let indirect = context.queue()?.after(&[&direct]).marker()?;
    let later = queue.with_event().fill(&mut data, 1.., 2)?;
    let code = ErrorCode::from_raw(-77);
    start.fail(code)?;

    for event in [user_event, direct, indirect] {
        assert_eq!(event.wait().unwrap_err().code(), Some(code));
        assert_eq!(event.is_complete().unwrap_err().code(), Some(code));
        let status = event.command_execution_status()?;
        assert_eq!(status, ExecutionStatus::from_raw(-77));
        let awaited = block_on(event, || mock.complete());
        assert_eq!(awaited.unwrap_err().code(), Some(code));
    }
    later.wait()?;
    assert_eq!(queue.read_vec(&data)?, [1, 2]);
    Ok(())
}

fn a_release_waits_only_for_earlier_user_events(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    let data = context.buffer_from(&[0u8])?;
    let [earlier, later] = [context.user_event()?, context.user_event()?];
    queue.after(&[&earlier]).barrier()?;
    drop(data);
    queue.after(&[&later]).barrier()?;

    earlier.complete()?;
    assert_eq!(mock.count("clReleaseMemObject"), 1);
    // The mock objects, since it cannot know that the buffer was dropped before that wait began.
    assert_eq!(mock.take_faults().len(), 1);
    Ok(later.complete()?)
}
