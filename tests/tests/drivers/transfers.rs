//! Non-blocking transfers, owned and scoped, and transfers from several threads.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::thread;

use clbind::{ErrorKind, Event, Queue, Result, scope};
use clbind_tests::{DriverTest, TestResult, eventually, needs::*, tests};

use crate::buffers::Watched;
use crate::common::*;

pub const TESTS: &[DriverTest] = tests![
    an_owned_transfer_gives_its_memory_back,
    a_dropped_read_keeps_its_memory_until_it_ends,
    a_forgotten_write_still_arrives,
    a_scope_waits_for_its_transfers,
    a_scope_waits_on_an_error_and_on_a_panic: THREADS,
    a_scope_reports_a_failed_transfer,
    threads_with_their_own_queues_never_see_a_torn_buffer: THREADS,
    threads_on_one_queue_never_see_a_torn_buffer: THREADS,
    threads_on_an_out_of_order_queue_never_see_a_torn_buffer: OUT_OF_ORDER + THREADS,
    launches_from_several_threads_all_count: THREADS,
];

fn an_owned_transfer_gives_its_memory_back() -> TestResult {
    let (queue, start, (mut buffer, _)) = (CONTEXT.queue()?, CONTEXT.user_event()?, counting(4)?);
    let write = queue
        .after(&[&start])
        .write_async(&mut buffer, 1, Arc::<[u32]>::from([7, 8]))?;
    let read = CONTEXT.queue()?.read_async(&buffer, 0, [0; 4])?;
    assert!(!read.event().is_complete()?);
    start.complete()?;
    assert_eq!(read.wait()?, [0, 7, 8, 3]);
    assert_eq!(*write.wait()?, [7, 8]);
    Ok(())
}

fn a_dropped_read_keeps_its_memory_until_it_ends() -> TestResult {
    for completes in [true, false] {
        let (context, alive) = (new_context()?, Arc::new(()));
        let (queue, start, buffer) = (
            context.queue()?,
            context.user_event()?,
            context.buffer_from(&[1u32; 1000])?,
        );
        drop(queue.after(&[&start]).read_async(
            &buffer,
            0,
            Watched(vec![0; 1000], alive.clone()),
        )?);
        assert_eq!(Arc::strong_count(&alive), 2);
        if completes {
            start.complete()?
        } else {
            drop(start)
        }
        assert!(eventually(|| Arc::strong_count(&alive) == 1), "{completes}");
    }
    Ok(())
}

fn a_forgotten_write_still_arrives() -> TestResult {
    let (queue, start, (mut buffer, _)) = (CONTEXT.queue()?, CONTEXT.user_event()?, counting(100)?);
    std::mem::forget(
        queue
            .after(&[&start])
            .write_async(&mut buffer, 0, [5; 100])?,
    );
    start.complete()?;
    assert_eq!(queue.read_vec(&buffer)?, [5; 100]);
    Ok(())
}

fn a_scope_waits_for_its_transfers() -> TestResult {
    let (queue, other, (mut buffer, _)) = (CONTEXT.queue()?, CONTEXT.queue()?, counting(4)?);
    let (data, mut out) = ([7, 8], [0; 4]);
    scope(|scope| {
        let (start, (head, tail)) = (CONTEXT.user_event()?, out.split_at_mut(2));
        let written = queue
            .after(&[&start])
            .within(scope)
            .write(&mut buffer, 1, &data)?;
        queue.within(scope).read(&buffer, 0, head)?;
        std::mem::forget(other.within(scope).read(&buffer, 2, tail)?);
        assert!(!written.is_complete()?);
        start.complete()
    })?;
    assert_eq!(out, [0, 7, 8, 3]);
    Ok(())
}

fn a_scope_waits_on_an_error_and_on_a_panic() -> TestResult {
    for panics in [false, true] {
        let (queue, (buffer, numbers), mut out) = (CONTEXT.queue()?, counting(4)?, [0; 4]);
        let start = CONTEXT.user_event()?;
        let started = Event::clone(&start);
        soon(|| start.complete());
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            scope(|scope| {
                queue
                    .after(&[&started])
                    .within(scope)
                    .read(&buffer, 0, &mut out)?;
                if panics {
                    resume_unwind(Box::new(()));
                }
                CONTEXT.buffer_zeroed::<()>(1)
            })
        }));
        assert_eq!(out[..], numbers);
        assert_eq!(
            outcome.ok().map(|result| result.unwrap_err().kind()),
            (!panics).then_some(ErrorKind::InvalidInput)
        );
    }
    Ok(())
}

fn a_scope_reports_a_failed_transfer() -> TestResult {
    let context = new_context()?;
    let (queue, buffer, mut out) = (context.queue()?, context.buffer_from(&[1])?, [0]);
    let outcome = scope(|scope| {
        let never_set = context.user_event()?;
        queue
            .after(&[&never_set])
            .within(scope)
            .read(&buffer, 0, &mut out)
            .map(drop)
    });
    assert!(outcome.is_err());
    Ok(())
}

/// Two threads keep giving the whole buffer one value, one of them slowly, while two read it.
fn never_torn(queue: impl Fn() -> Result<Queue> + Sync) -> TestResult {
    const LEN: usize = 256;
    let buffer = CONTEXT.buffer_zeroed::<u32>(LEN)?;
    let views = [buffer.sub_buffer(..)?, buffer];
    let work = |role: u32| -> Result<()> {
        let (queue, mut buffer) = (queue()?, views[role as usize % 2].clone());
        let slow = kernel("add_slowly");
        for round in 0..40 {
            // Spreads the rounds over the time that the kernels take.
            thread::sleep(std::time::Duration::from_millis(1));
            match role {
                0 => queue.write(&mut buffer, 0, &vec![round; LEN])?,
                1 => launch!(queue, slow, LEN, (&mut buffer, 3000u32))?,
                _ => {
                    let seen = queue.read_vec(&buffer)?;
                    assert!(seen == vec![seen[0]; LEN], "torn in round {round}");
                }
            }
        }
        queue.finish()
    };
    on_four_threads(work)
}

fn on_four_threads(work: impl Fn(u32) -> Result<()> + Sync) -> TestResult {
    thread::scope(|threads| {
        let work = &work;
        let running = [0, 1, 2, 3].map(|role| threads.spawn(move || work(role)));
        running
            .into_iter()
            .try_for_each(|thread| Ok(thread.join().unwrap()?))
    })
}

fn threads_with_their_own_queues_never_see_a_torn_buffer() -> TestResult {
    never_torn(|| CONTEXT.queue())
}

fn threads_on_one_queue_never_see_a_torn_buffer() -> TestResult {
    let queue = CONTEXT.queue()?;
    never_torn(|| Ok(queue.clone()))
}

fn threads_on_an_out_of_order_queue_never_see_a_torn_buffer() -> TestResult {
    let queue = out_of_order_queue()?;
    never_torn(|| Ok(queue.clone()))
}

fn launches_from_several_threads_all_count() -> TestResult {
    let (queues, buffer) = (
        [CONTEXT.queue()?, CONTEXT.queue()?],
        CONTEXT.buffer_zeroed::<u32>(4)?,
    );
    on_four_threads(|role| {
        let (queue, slow) = (&queues[role as usize % 2], kernel("add_slowly"));
        (0..50).try_for_each(|_| launch!(queue, slow, 4, (&buffer, 10u32)))
    })?;
    assert_eq!(queues[0].read_vec(&buffer)?, [2000; 4]);
    Ok(())
}
