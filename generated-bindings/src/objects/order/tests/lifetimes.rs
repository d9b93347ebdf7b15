//! How long events, queues and deferred values are kept.

use super::super::{Completion, DroppedQueues, ServiceQueue};
use super::driver::{Driver, command};
use crate::objects::quirks::Quirks;
use crate::objects::support::handle::Reference;
use std::sync::Arc;

#[test]
fn the_events_of_finished_commands_do_not_pile_up() {
    for in_order in [false, true] {
        let driver = Driver::new();
        let queue = driver.queue_on(0, in_order);
        let memory = driver.memory(8);
        for _ in 0..300 {
            let id = driver
                .try_submit(&queue, &[memory.read()], Completion::Event)
                .unwrap();
            driver.state().complete(id);
            assert!(driver.state().live_events <= 17);
            assert!(
                memory.lock_history().segments.select(&(0..8))[0]
                    .value
                    .reads
                    .len()
                    <= 64
            );
        }
        driver.finish(&queue);
        assert_eq!(driver.state().live_events, 0);
    }
}

#[test]
fn pending_commands_are_polled_a_constant_number_of_times_each() {
    let driver = Driver::new();
    let queue = driver.queue();
    for _ in 0..400 {
        queue.submit_ordered(&[], &[], &mut command).unwrap();
    }
    assert!(driver.state().queries < 2 * 400);
}

#[test]
fn a_wait_releases_the_events_that_it_covers() {
    for (in_order, left) in [(true, 1), (false, 2)] {
        let driver = Driver::new();
        let queue = driver.queue_on(0, in_order);
        let indices = [(); 3].map(|()| queue.submit_ordered(&[], &[], &mut command).unwrap().index);
        queue.note_complete(indices[1]);
        assert_eq!(driver.state().live_events, left);
    }
}

#[test]
fn a_dropped_queue_is_still_waited_for_and_then_let_go() {
    let driver = Driver::new();
    let dropped = DroppedQueues::new();
    let memory = driver.memory(8);
    for _ in 0..10 {
        let queue = driver.queue();
        driver.submit(&queue, memory.read());
        dropped.close(&queue, None);
        assert!(queue.submit_ordered(&[], &[], &mut command).is_err());
    }
    assert!(driver.state().queries <= 3 * 10);
    let queue = driver.queue();
    let write = driver.submit(&queue, memory.write());
    assert_eq!(driver.wait_list(write).len(), 10);

    // One queue that never finishes keeps no other.
    (1..10).for_each(|id| driver.state().commands[id].status = 0);
    dropped.sweep();
    assert_eq!(driver.state().live_events, 1 + 1);
    dropped.wait();
    assert_eq!(driver.state().live_events, 1);
    assert_eq!(driver.state().commands[0].status, 0);

    driver.finish(&queue);
    dropped.close(&queue, None);
    assert_eq!(
        driver.kinds().len(),
        write + 1,
        "a finished queue needs no marker"
    );
}

#[test]
fn a_queue_that_refuses_its_last_marker_is_finished_at_once() {
    let driver = Driver::new();
    let queue = driver.queue();
    let memory = driver.memory(8);
    driver.submit(&queue, memory.write());
    let write = driver.submit(&queue, memory.write());
    driver.state().refuses_markers = true;
    DroppedQueues::new().close(&queue, None);
    assert_eq!(driver.state().commands[write].status, 0);
}

#[test]
fn memory_is_idle_once_its_own_commands_have_ended() {
    let driver = Driver::new();
    let queue = driver.queue();
    let whole = driver.memory(64);
    let [front, back] = [0..32, 32..64].map(|bytes| whole.view(bytes, None));
    driver.submit(&queue, front.read());
    let direct = driver.submit(&queue, front.read());
    assert!(back.is_idle().unwrap() && !whole.is_idle().unwrap());
    whole.wait_idle().unwrap();
    assert_eq!(driver.state().commands[direct].status, 0);
    assert!(whole.is_idle().unwrap() && !whole.submit_free(&mut command));
}

#[test]
fn a_value_is_dropped_after_the_commands_or_never() {
    let driver = Driver::new();
    let queue = driver.queue();
    let memory = driver.memory(8);
    let value = Arc::new(());
    let write = driver.submit(&queue, memory.write());
    driver.state().refuses_queries = true;
    memory.drop_when_idle(value.clone());
    driver.state().refuses_queries = false;
    // This driver has no callbacks, so the drop waits.
    memory.drop_when_idle(value.clone());
    assert_eq!(
        (
            Arc::strong_count(&value),
            driver.state().commands[write].status
        ),
        (2, 0)
    );
}

#[test]
fn a_free_follows_every_use() {
    let driver = Driver::new();
    let memory = driver.memory(8);
    let reads = [(); 2].map(|()| driver.submit(&driver.queue(), memory.read()));
    assert!(memory.submit_free(&mut command));
    assert!(
        reads.iter().all(|&read| driver.precedes(read, 2)) && driver.state().commands[2].is_flushed
    );
}

#[test]
fn a_deferred_value_waits_for_exactly_the_user_events_before_it() {
    for seed in 0..200 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let driver = Driver::new();
        let user_events = &driver.context.user_events;
        let mut tickets = Vec::new();
        let mut values = Vec::new();
        for step in 0..60 {
            match rng.usize(..3) {
                0 => tickets.push((step, user_events.begin_wait())),
                1 if !tickets.is_empty() => {
                    drop(user_events.end_wait(tickets.remove(rng.usize(..tickets.len())).1))
                }
                _ => {
                    let value = Arc::new(());
                    values.push((step, Arc::downgrade(&value)));
                    user_events.defer_drop(value);
                }
            }
            assert_eq!(user_events.any_awaited(), !tickets.is_empty());
            for (deferred_at, value) in &values {
                assert_eq!(
                    value.strong_count() > 0,
                    tickets
                        .iter()
                        .any(|(awaited_at, _)| awaited_at < deferred_at),
                    "seed {seed}"
                );
            }
        }
    }
}

#[test]
fn a_flush_waits_for_the_user_event_only_where_it_would_run_the_commands() {
    for (has_quirk, is_awaited) in [(false, true), (true, false), (true, true)] {
        let driver = Driver::with(Quirks {
            flush_runs_commands: has_quirk,
            ..Quirks::default()
        });
        let queue = driver.queue();
        queue.submit_ordered(&[], &[], &mut command).unwrap();
        let ticket = is_awaited.then(|| driver.context.user_events.begin_wait());
        queue.lock().flush().unwrap();
        assert_eq!(
            driver.state().commands[0].is_flushed,
            !(has_quirk && is_awaited)
        );
        drop(ticket.map(|ticket| driver.context.user_events.end_wait(ticket)));
        assert!(driver.state().commands[0].is_flushed);
    }
}

#[test]
fn only_an_out_of_order_queue_of_a_faulty_driver_is_polled() {
    for (has_quirk, in_order) in [(false, false), (true, false), (true, true)] {
        let driver = Driver::with(Quirks {
            out_of_order_wait_deadlocks: has_quirk,
            ..Quirks::default()
        });
        assert_eq!(
            driver.queue_on(0, in_order).must_poll(),
            has_quirk && !in_order
        );
    }
}

#[test]
fn a_later_event_stands_in_for_one_that_has_failed() {
    let driver = Driver::new();
    let queue = driver.queue();
    let [_, failed, last] = [(); 3].map(|()| queue.submit_ordered(&[], &[], &mut command).unwrap());
    driver.fail(1);
    for _ in 0..2 {
        let event = queue.lock().event_for(failed.index).unwrap();
        assert_eq!(event.map(|event| event.as_raw()), Some(last.event.as_raw()));
    }
}

#[test]
fn a_dropped_queue_whose_last_command_has_failed_is_not_waited_for() {
    let driver = Driver::new();
    let queue = driver.queue();
    let memory = driver.memory(8);
    let write = driver.submit(&queue, memory.write());
    let dropped = DroppedQueues::new();
    dropped.close(&queue, None);
    driver.fail(write);
    assert_eq!(
        driver.wait_list(driver.submit(&driver.queue(), memory.read())),
        []
    );
}

#[test]
fn an_out_of_order_queue_that_has_finished_is_dropped_without_a_marker() {
    let driver = Driver::new();
    let queue = driver.queue_on(0, false);
    queue.submit_ordered(&[], &[], &mut command).unwrap();
    driver.finish(&queue);
    DroppedQueues::new().close(&queue, None);
    assert_eq!(driver.kinds(), ["command"]);
}

#[test]
fn dropping_a_service_queue_waits_for_its_commands() {
    let driver = Driver::new();
    let raw = driver.raw_queue(true);
    let device = std::ptr::without_provenance_mut(8);
    let reference = Reference::held_by(driver.context.cl.get(), raw.cast(), None);
    // SAFETY: the queue is in order, and is never freed.
    let service = unsafe { ServiceQueue::new(driver.context.clone(), reference, device) };
    assert_eq!((service.as_raw(), service.device()), (raw, device));
    let id = driver.submit(&service.timeline, driver.memory(8).write());
    drop(service);
    assert_eq!(driver.state().commands[id].status, 0);
}
