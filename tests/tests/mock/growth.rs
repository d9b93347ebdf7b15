//! Ten times the work takes about ten times the driver calls, and leaves no more objects behind.
//!
//! Calls stand in for time, which the benchmark's `growth` section measures.

use clbind::{CommandQueueProperties, Context, Queue, Result};
use clbind_mock::Timing;
use clbind_tests::{Mock, MockTest, TestResult, tests};

use crate::support::open_as;

pub const TESTS: &[MockTest] = tests![
    pending_commands_on_two_queues,
    pending_commands_on_an_out_of_order_queue,
    pending_user_events,
    dropped_queues_with_pending_commands,
    live_buffers_of_a_pool,
    dropped_queues_are_released_once_they_have_finished,
];

fn assert_linear(mock: Mock, work: fn(&Context, &Queue, usize) -> Result<()>) -> TestResult {
    let calls = |count| -> Result<usize> {
        let (context, queue) = open_as(mock, (3, 1), Timing::OnWait)?;
        mock.clear();
        work(&context, &queue, count)?;
        Ok(mock.calls().len())
    };
    let small = calls(20)?;
    let large = calls(200)?;
    assert!(small >= 20 && large <= 13 * small, "{small}, then {large}");
    Ok(())
}

fn pending_commands_on_two_queues(mock: Mock) -> TestResult {
    assert_linear(mock, |context, queue, count| {
        let other = context.queue()?;
        let mut data = context.buffer_from(&[0u8])?;
        for _ in 0..count {
            queue.fill(&mut data, .., 1)?;
            other.fill(&mut data, .., 2)?;
        }
        Ok(())
    })
}

fn pending_commands_on_an_out_of_order_queue(mock: Mock) -> TestResult {
    assert_linear(mock, |context, queue, count| {
        let flags = CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE;
        let queue = context.queue_on(&queue.device()?, flags)?;
        let mut source = context.buffer_from(&[0u8])?;
        for _ in 0..count {
            queue.copy(&source, 0, &mut context.buffer_from(&[0u8])?, 0, 1)?;
        }
        queue.fill(&mut source, .., 1)
    })
}

fn pending_user_events(mock: Mock) -> TestResult {
    assert_linear(mock, |context, queue, count| {
        let mut data = context.buffer_from(&[0u8])?;
        let mut starts = Vec::new();
        for _ in 0..count {
            let start = context.user_event()?;

            queue.after(&[&start]).fill(&mut data, .., 1)?;
            starts.push(start);
        }
        starts.into_iter().try_for_each(clbind::UserEvent::complete)
    })
}

fn dropped_queues_with_pending_commands(mock: Mock) -> TestResult {
    assert_linear(mock, |context, _, count| {
        let source = context.buffer_from(&[0u8])?;
        for _ in 0..count {
            let mut target = context.buffer_from(&[0u8])?;
            context.queue()?.copy(&source, 0, &mut target, 0, 1)?;
        }
        Ok(())
    })
}

fn live_buffers_of_a_pool(mock: Mock) -> TestResult {
    assert_linear(mock, |context, queue, count| {
        let pool = context.pool(1 << 20);
        let mut live = Vec::new();
        for _ in 0..count {
            live.push(pool.buffer_zeroed::<u8>(queue, 64)?);
            queue.fill(&mut pool.buffer_zeroed::<u8>(queue, 64)?, .., 1)?;
        }
        Ok(())
    })
}

fn dropped_queues_are_released_once_they_have_finished(mock: Mock) -> TestResult {
    let (context, _) = open_as(mock, (3, 1), Timing::OnFlush)?;
    let source = context.buffer_from(&[0u8])?;
    let mut target = context.buffer_from(&[0u8])?;
    for _ in 0..100 {
        context.queue()?.copy(&source, 0, &mut target, 0, 1)?;
    }
    assert!(mock.live().len() < 10, "{:?}", mock.live());
    Ok(())
}
