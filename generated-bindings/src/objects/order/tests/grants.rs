//! Which commands take the direct path.

use super::super::Completion;
use super::super::grant::COMMANDS_BEFORE_GRANT;
use super::driver::Driver;

#[test]
fn a_grant_allows_what_its_queue_has_done_before() {
    let driver = Driver::new();
    let queue = driver.queue();
    let memory = driver.memory(8);
    let paths = [false, false, true, true, false]
        .map(|write| driver.is_direct(&queue, memory.access(write)));
    assert_eq!(paths, [false, true, false, true, true]);
    // A read on the ordered path does not narrow the grant, and neither does a second write.
    for write in [false, true] {
        driver
            .try_submit(
                &queue,
                &[memory.access(write), driver.memory(8).read()],
                Completion::Ignored,
            )
            .unwrap();
        assert!(driver.is_direct(&queue, memory.write()));
    }
}

#[test]
fn an_out_of_order_queue_gets_no_grant() {
    let driver = Driver::new();
    let queue = driver.queue_on(0, false);
    let memory = driver.memory(8);
    assert!((0..20).all(|_| !driver.is_direct(&queue, memory.write())));
}

#[test]
fn disjoint_views_are_direct_on_two_queues_and_nested_ones_on_one() {
    let driver = Driver::new();
    let [a, b] = [driver.queue(), driver.queue()];
    let whole = driver.memory(64);
    let [front, inner, back] = [0..32, 8..16, 32..64].map(|bytes| whole.view(bytes, None));
    for round in 0..3 {
        for (queue, view) in [(&a, &front), (&b, &back), (&a, &inner)] {
            assert_eq!(driver.is_direct(queue, view.write()), round > 0);
        }
    }
    assert!(!driver.kinds().contains(&"marker"));
}

#[test]
fn memory_that_has_changed_queues_earns_its_grant_again() {
    let driver = Driver::new();
    let [a, b] = [driver.queue(), driver.queue()];
    let memory = driver.memory(8);
    for turn in 0..40 {
        assert!(!driver.is_direct([&a, &b][turn / 2 % 2], memory.write()) || turn == 1);
    }
    let ordered = (0..100)
        .take_while(|_| !driver.is_direct(&a, memory.write()))
        .count();
    assert_eq!(ordered, COMMANDS_BEFORE_GRANT + 1);
}

#[test]
fn the_grant_of_a_dropped_view_is_cleared_away_but_its_commands_are_not_forgotten() {
    let driver = Driver::new();
    let queue = driver.queue();
    let whole = driver.memory(64);
    let mut last = 0;
    for start in 0..32 {
        let view = whole.view(start..64, None);
        driver.submit(&queue, view.write());
        last = driver.submit(&queue, view.write());
    }
    driver.submit(&queue, whole.view(0..32, None).write());
    driver.submit(&queue, whole.view(0..32, None).write());
    assert_eq!(whole.lock_history().segments.len(), 2);
    assert!(driver.precedes(
        last,
        driver.submit(&driver.queue(), whole.view(63..64, None).read())
    ));
}

#[test]
fn a_call_blocks_under_the_lock_only_on_an_idle_queue() {
    let driver = Driver::new();
    let queue = driver.queue();
    let memory = driver.memory(8);
    let blocks = |write| {
        let id = driver
            .try_submit(&queue, &[memory.access(write)], Completion::Blocking)
            .unwrap();
        let command = &driver.state().commands[id];
        assert_ne!(command.was_blocking, command.has_event);
        command.was_blocking
    };
    assert!(!blocks(true) && !blocks(true));
    driver.finish(&queue);
    assert!(blocks(true) && blocks(false));
    driver.submit(&queue, memory.write());
    assert!(!blocks(false));
    driver.finish(&queue);
    let _ticket = driver.context.user_events.begin_wait();
    assert!(!blocks(false));
}

#[test]
fn a_blocking_read_has_ended_but_a_blocking_write_need_not_have() {
    for write in [false, true] {
        let driver = Driver::new();
        let queue = driver.queue();
        let memory = driver.memory(8);
        driver.submit(&queue, memory.write());
        driver.finish(&queue);
        driver
            .try_submit(&queue, &[memory.access(write)], Completion::Blocking)
            .unwrap();
        driver.submit(&driver.queue(), memory.write());
        assert_eq!(driver.kinds().contains(&"marker"), write);
    }
}
