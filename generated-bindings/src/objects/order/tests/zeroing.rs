//! When new memory is zeroed, and what happens if that fails.

use super::super::Completion;
use super::super::initialize::{MOST_SEGMENTS, SMALLEST_CHUNK};
use super::driver::Driver;

const CHUNK: usize = SMALLEST_CHUNK;

#[test]
fn the_first_reader_waits_for_a_zeroing_and_later_ones_need_none() {
    let driver = Driver::new();
    let queue = driver.queue();
    let (memory, _) = driver.zeroed_memory(64, &driver.queue());
    assert!(driver.kinds().is_empty());
    for _ in 0..2 {
        assert_eq!(
            driver.wait_list(driver.submit(&queue, memory.read().only(&(0..1)))),
            [0]
        );
    }
    driver.finish(&queue);
    assert!(driver.is_direct(&queue, memory.read()));
    assert_eq!(
        driver.wait_list(driver.submit(&driver.queue(), memory.read())),
        []
    );
    assert_eq!(driver.state().zeroed, vec![0..64; 1]);
}

#[test]
fn only_what_is_not_overwritten_is_zeroed() {
    let size = 4 * CHUNK;
    // What is overwritten first, and what has been zeroed after that and after a read of everything.
    let cases = [
        (vec![0..size; 1], vec![], vec![]),
        (
            vec![0..CHUNK, CHUNK..size - 1, size - 1..size],
            vec![],
            vec![],
        ),
        (
            vec![CHUNK..2 * CHUNK; 1],
            vec![],
            vec![0..CHUNK, 2 * CHUNK..size],
        ),
        (vec![0..CHUNK - 1; 1], vec![0..size; 1], vec![0..size; 1]),
        (vec![size - 1..size; 1], vec![0..size; 1], vec![0..size; 1]),
    ];
    for (overwritten, at_once, in_the_end) in cases {
        let driver = Driver::new();
        let queue = driver.queue();
        let (memory, _) = driver.zeroed_memory(size, &driver.queue());
        for bytes in &overwritten {
            driver.submit(&queue, memory.overwrite(bytes));
        }
        driver.submit(&queue, memory.read().only(&overwritten[0]));
        assert_eq!(driver.state().zeroed, at_once);
        driver.submit(&queue, memory.read());
        assert_eq!(driver.state().zeroed, in_the_end);
    }
}

#[test]
fn scattered_chunks_do_not_split_the_history_without_end() {
    let driver = Driver::new();
    let queue = driver.queue();
    let (memory, _) = driver.zeroed_memory(400 * CHUNK, &driver.queue());
    let mut chunks = (0..200).map(|index| 2 * index * CHUNK..(2 * index + 1) * CHUNK);
    let first_zeroed = chunks.position(|bytes| {
        driver.submit(&queue, memory.overwrite(&bytes));
        !driver.state().zeroed.is_empty()
    });
    assert_eq!(first_zeroed, Some(MOST_SEGMENTS / 2 - 1));
}

#[test]
fn a_view_zeroes_only_its_own_bytes() {
    let driver = Driver::new();
    let (whole, zeroing) = driver.zeroed_memory(64, &driver.queue());
    let back = whole.view(40..64, Some(zeroing));
    let write = driver.submit(&driver.queue(), back.write());
    assert_eq!(driver.state().zeroed, vec![0..24; 1]);
    driver.submit(&driver.queue(), whole.alias().read());
    assert_eq!(driver.state().zeroed, [0..24, 0..40]);
    assert!(
        driver.precedes(write, write + 1),
        "a zeroing writes through the whole object"
    );
}

#[test]
fn after_a_failed_initialization_the_bytes_cannot_be_read_until_they_are_overwritten() {
    for (is_overwritten, is_finished) in
        [(false, false), (false, true), (true, false), (true, true)]
    {
        let driver = Driver::new();
        let queue = driver.queue();
        let (memory, _) = driver.zeroed_memory(2 * CHUNK, &driver.queue());
        let all = 0..2 * CHUNK;
        driver.submit(
            &queue,
            if is_overwritten {
                memory.overwrite(&all)
            } else {
                memory.write()
            },
        );
        driver.fail(0);
        if is_finished {
            driver.finish(&queue);
        }
        let reads = |queue, bytes| {
            driver
                .try_submit(queue, &[memory.read().only(&bytes)], Completion::Ignored)
                .is_ok()
        };
        let other = driver.queue();
        assert!(!reads(&queue, 0..1) && !reads(&other, 0..1) && memory.initialize_now().is_err());

        driver.submit(&queue, memory.overwrite(&(0..CHUNK)));
        assert!(reads(&queue, 0..CHUNK) && !reads(&queue, CHUNK..CHUNK + 1));
        driver.submit(&queue, memory.overwrite(&all));
        assert!(reads(&other, all));
    }
}

#[test]
fn another_queue_gets_no_grant_while_the_initialization_may_still_fail() {
    let driver = Driver::new();
    let queue = driver.queue();
    let (memory, _) = driver.zeroed_memory(64, &driver.queue());
    driver.submit(&driver.queue(), memory.overwrite(&(0..64)));
    for _ in 0..20 {
        let read = driver.submit(&queue, memory.read());
        assert!(driver.wait_list(read).contains(&0));
        queue.note_complete(read as u64);
    }
}

#[test]
fn while_a_user_event_is_awaited_the_service_queue_zeroes_and_waits_for_no_sibling() {
    let driver = Driver::new();
    let service = driver.queue();
    let queue = driver.queue();
    let (whole, zeroing) = driver.zeroed_memory(2 * CHUNK, &service);
    let front = whole.view(0..CHUNK, Some(zeroing));
    let _ticket = driver.context.user_events.begin_wait();
    let held_up = driver.submit(&queue, front.overwrite(&(0..CHUNK)));
    whole.initialize_now().unwrap();
    let state = driver.state();
    assert_eq!(state.zeroed, [0..CHUNK, CHUNK..2 * CHUNK]);
    for zeroing in [0, 2].map(|id| &state.commands[id]) {
        assert_eq!(
            (zeroing.kind, zeroing.queue, zeroing.status),
            ("zeroing", 0, 0)
        );
    }
    assert!(state.commands[held_up].status > 0);
}

#[test]
fn a_raw_handle_waits_for_the_first_write_once() {
    let driver = Driver::new();
    let (memory, _) = driver.zeroed_memory(64, &driver.queue());
    let write = driver.submit(&driver.queue(), memory.overwrite(&(0..64)));
    memory.initialize_now().unwrap();
    assert_eq!(driver.state().commands[write].status, 0);
    assert_eq!(driver.kinds().len(), 1);
    // Later calls do not even lock.
    let _locked = memory.lock_history();
    memory.initialize_now().unwrap();
}

#[test]
fn another_queue_earns_a_grant_once_the_zeroing_has_completed() {
    let driver = Driver::new();
    let [first, second] = [driver.queue(), driver.queue()];
    let (memory, _) = driver.zeroed_memory(64, &driver.queue());
    driver.submit(&first, memory.read());
    driver.finish(&first);
    assert!((0..20).any(|_| driver.is_direct(&second, memory.read())));
}
