//! Both paths under every interleaving that loom can find, with the memory model of C++20.
//!
//! Run with `RUSTFLAGS="--cfg loom" cargo test -p clbind --lib interleavings`.

use super::super::{BiasedLock, Completion, DroppedQueues, Timeline, Tracker};
use super::driver::{Driver, Id, accept, command};
use loom::thread;
use std::sync::Arc;

/// Runs `test` on a driver, a queue, and memory whose grant that queue holds.
fn model(test: fn(Driver, Arc<Timeline>, Arc<Tracker>)) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(3);
    model.check(move || {
        let driver = Driver::new();
        let queue = driver.queue();
        let memory = Arc::new(driver.memory(64));
        driver.submit(&queue, memory.write());
        test(driver, queue, memory);
    });
}

fn spawn_write(
    driver: &Driver,
    queue: &Arc<Timeline>,
    memory: &Arc<Tracker>,
) -> thread::JoinHandle<Id> {
    let driver = driver.clone();
    let queue = queue.clone();
    let memory = memory.clone();
    thread::spawn(move || driver.submit(&queue, memory.write()))
}

fn assert_ordered(driver: &Driver, a: Id, b: Id) {
    assert!(
        driver.precedes(a, b) || driver.precedes(b, a),
        "{:#?}",
        driver.state().commands
    );
}

#[test]
fn a_direct_write_and_another_queues_read_never_overlap() {
    model(|driver, queue, memory| {
        let writer = spawn_write(&driver, &queue, &memory);
        let read = driver.submit(&driver.queue(), memory.read());
        assert_ordered(&driver, writer.join().unwrap(), read);
    });
}

#[test]
fn two_threads_on_the_direct_path_both_stay_apart_from_another_queue() {
    model(|driver, queue, memory| {
        let writers = [(); 2].map(|()| spawn_write(&driver, &queue, &memory));
        let read = driver.submit(&driver.queue(), memory.read());
        for writer in writers {
            assert_ordered(&driver, writer.join().unwrap(), read);
        }
    });
}

#[test]
fn a_view_on_another_queue_revokes_the_grant_of_the_whole() {
    model(|driver, queue, memory| {
        let writer = spawn_write(&driver, &queue, &memory);
        let read = driver.submit(&driver.queue(), memory.view(0..8, None).read());
        assert_ordered(&driver, writer.join().unwrap(), read);
    });
}

#[test]
fn no_direct_write_follows_a_map() {
    model(|driver, queue, memory| {
        let writer = thread::spawn({
            let driver = driver.clone();
            let queue = queue.clone();
            let memory = memory.clone();
            move || driver.try_submit(&queue, &[memory.write()], Completion::Ignored)
        });
        let mut map = 0;
        let mut call = |args| accept("map", args).map(|id| map = id);
        queue
            .submit_map(memory.read(), &(0..8), &[], &mut call)
            .unwrap();
        if let Ok(write) = writer.join().unwrap() {
            assert!(driver.precedes(write, map));
        }
    });
}

#[test]
fn opposite_copies_on_two_queues_neither_deadlock_nor_overlap() {
    model(|driver, queue, first| {
        let second = Arc::new(driver.memory(64));
        let other = driver.queue();
        driver.submit(&other, second.write());
        let copier = thread::spawn({
            let driver = driver.clone();
            let first = first.clone();
            let second = second.clone();
            move || {
                driver
                    .try_submit(&queue, &[second.read(), first.write()], Completion::Ignored)
                    .unwrap()
            }
        });
        let copy = driver
            .try_submit(&other, &[first.read(), second.write()], Completion::Ignored)
            .unwrap();
        assert_ordered(&driver, copier.join().unwrap(), copy);
    });
}

#[test]
fn a_queue_may_be_dropped_while_another_asks_it_for_a_marker() {
    model(|driver, queue, memory| {
        let write = driver.submit(&queue, memory.write());
        let closer = thread::spawn(move || DroppedQueues::new().close(&queue, None));
        let read = driver.submit(&driver.queue(), memory.read());
        closer.join().unwrap();
        assert!(driver.precedes(write, read));
    });
}

#[test]
fn two_first_readers_both_follow_one_zeroing() {
    model(|driver, queue, _| {
        let memory = Arc::new(driver.zeroed_memory(64, &driver.queue()).0);
        let reader = thread::spawn({
            let driver = driver.clone();
            let memory = memory.clone();
            move || driver.submit(&queue, memory.read())
        });
        let reads = [
            driver.submit(&driver.queue(), memory.read()),
            reader.join().unwrap(),
        ];
        assert_eq!(driver.state().zeroed.len(), 1);
        assert!(reads.iter().all(|&read| driver.precedes(1, read)));
    });
}

#[test]
fn a_finish_does_not_count_a_command_that_came_after_it() {
    model(|driver, queue, memory| {
        let writer = spawn_write(&driver, &queue, &memory);
        driver.finish(&queue);
        let write = writer.join().unwrap();
        driver
            .queue()
            .submit_ordered(&[memory.read()], &[], &mut command)
            .unwrap();
        let read = driver.kinds().len() - 1;
        assert!(driver.precedes(write, read));
    });
}

#[test]
fn a_biased_lock_keeps_calls_apart_while_its_bias_ends() {
    model(|driver, queue, _| {
        let lock = Arc::new(BiasedLock::new());
        // Loom fails the test if two threads can reach the cell at once.
        let cell = Arc::new(loom::cell::UnsafeCell::new(()));
        let callers = [queue, driver.queue()].map(|queue| {
            let lock = lock.clone();
            let cell = cell.clone();
            thread::spawn(move || {
                lock.admit(&queue);
                let _timeline = queue.lock();
                let _guard = lock.lock_in_call();
                cell.with_mut(|_| ());
            })
        });
        let guard = lock.lock();
        cell.with_mut(|_| ());
        drop(guard);
        for caller in callers {
            caller.join().unwrap();
        }
    });
}
