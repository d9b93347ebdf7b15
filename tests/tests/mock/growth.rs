//! Ten times the work takes about ten times the driver calls and the allocated bytes, and leaves no
//! more objects behind.
//!
//! These counts stand in for time, which the benchmark's `growth` section measures.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use clbind::{CommandQueueProperties, Context, Queue, Result};
use clbind_mock::Timing;
use clbind_tests::{Mock, MockTest, TestResult, tests};

use crate::support::open_as;

pub const TESTS: &[MockTest] = tests![
    pending_commands_on_two_queues,
    pending_commands_on_an_out_of_order_queue,
    pending_reads_of_parts_of_zeroed_memory,
    pending_user_events,
    dropped_queues_with_pending_commands,
    live_buffers_of_a_pool,
    dropped_queues_are_released_once_they_have_finished,
];

static ALLOCATED_BYTES: AtomicUsize = AtomicUsize::new(0);

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

struct CountingAllocator;

// SAFETY: each call goes to the system's allocator as it is.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED_BYTES.fetch_add(layout.size(), Relaxed);
        // SAFETY: the layout's size is not zero, which both allocators require.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: `alloc` got the block from the system's allocator, with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn assert_linear(mock: Mock, work: fn(&Context, &Queue, usize) -> Result<()>) -> TestResult {
    let cost = |count| -> Result<(usize, usize)> {
        let (context, queue) = open_as(mock, (3, 1), Timing::OnWait)?;
        mock.clear();
        ALLOCATED_BYTES.store(0, Relaxed);
        work(&context, &queue, count)?;
        let bytes = ALLOCATED_BYTES.load(Relaxed);
        Ok((mock.calls().len(), bytes))
    };
    let (few_calls, few_bytes) = cost(20)?;
    let (calls, bytes) = cost(200)?;
    assert!(
        few_calls >= 20 && calls <= 13 * few_calls,
        "{few_calls} calls, then {calls}"
    );
    assert!(bytes <= 15 * few_bytes, "{few_bytes} bytes, then {bytes}");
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

fn pending_reads_of_parts_of_zeroed_memory(mock: Mock) -> TestResult {
    assert_linear(mock, |context, queue, count| {
        let flags = CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE;
        let queue = context.queue_on(&queue.device()?, flags)?;
        let source = context.buffer_zeroed::<u8>(64 << 10)?;
        for index in 0..count {
            queue.copy(&source, index, &mut context.buffer_from(&[0u8])?, 0, 1)?;
        }
        Ok(())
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
