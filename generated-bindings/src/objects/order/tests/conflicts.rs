//! Which commands wait for which.

use super::super::{Completion, DroppedQueues, ImportUser, Tracker};
use super::driver::{Driver, Id, accept, command};
use crate::ErrorKind;
use crate::objects::quirks::Quirks;
use std::ptr::without_provenance_mut;

#[test]
fn the_example_in_the_documentation_is_what_happens() {
    let driver = Driver::new();
    let [a, b] = [driver.queue(), driver.queue()];
    let [x, y] = [driver.memory(8), driver.memory(8)];
    assert!(!driver.is_direct(&a, x.write()));
    assert!(driver.is_direct(&a, x.write()));
    let copy = driver
        .try_submit(&b, &[x.read(), y.write()], Completion::Ignored)
        .unwrap();
    let read = driver.submit(&a, x.read());
    let fill = driver.submit(&a, x.write());
    assert_eq!(
        driver.kinds(),
        [
            "command", "command", "marker", "command", "command", "command"
        ]
    );
    assert_eq!(
        [copy, read, fill].map(|id| driver.wait_list(id)),
        [vec![2], vec![], vec![copy]]
    );
}

/// Runs random commands, and gives each with the positions of its objects and whether it writes them.
fn run_at_random(
    driver: &Driver,
    views: &[Tracker],
    seed: u64,
    completions: &[Completion],
) -> Vec<(Id, Vec<(usize, bool)>)> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut queues = [driver.queue(), driver.queue(), driver.queue_on(0, false)];
    let dropped = DroppedQueues::new();
    let mut commands = Vec::new();
    let mut queue = 0;
    for _ in 0..200 {
        // Staying on one queue for a while lets it earn grants.
        if rng.usize(..1 + seed as usize % 30) == 0 {
            queue = rng.usize(..queues.len());
        }
        match rng.usize(..40) {
            0 => driver.finish(&queues[queue]),
            1 if !commands.is_empty() => {
                let id = rng.usize(..driver.kinds().len());
                driver.state().complete(id);
            }
            2 => dropped.close(
                &std::mem::replace(&mut queues[queue], driver.queue_on(0, queue < 2)),
                None,
            ),
            _ => {
                let uses = Vec::from_iter(
                    (0..rng.usize(1..3)).map(|_| (rng.usize(..views.len()), rng.bool())),
                );
                let accesses =
                    Vec::from_iter(uses.iter().map(|&(view, write)| views[view].access(write)));
                let completion = completions[rng.usize(..completions.len())];
                let id = driver
                    .try_submit(&queues[queue], &accesses, completion)
                    .unwrap();
                let was_blocking = driver.state().commands[id].was_blocking;
                if was_blocking && uses.iter().all(|&(_, write)| !write) {
                    driver.state().complete(id);
                }
                commands.push((id, uses));
            }
        }
    }
    commands
}

fn views(driver: &Driver) -> Vec<Tracker> {
    let whole = driver.memory(64);
    let parts = [0..32, 32..64, 16..48, 0..8].map(|bytes| whole.view(bytes, None));
    parts.into_iter().chain([whole, driver.memory(8)]).collect()
}

fn conflict(views: &[Tracker], a: &[(usize, bool)], b: &[(usize, bool)]) -> bool {
    let place = |view: usize| {
        if view == 5 {
            64..72
        } else {
            views[view].bytes().clone()
        }
    };
    let overlap = |a: usize, b: usize| place(a).any(|byte| place(b).contains(&byte));
    a.iter().any(|&(a, a_writes)| {
        b.iter()
            .any(|&(b, b_writes)| (a_writes || b_writes) && overlap(a, b))
    })
}

#[test]
fn commands_that_conflict_run_in_order() {
    for seed in 0..60 {
        let driver = Driver::new();
        let views = views(&driver);
        let completions = [
            Completion::Ignored,
            Completion::Ignored,
            Completion::Event,
            Completion::Blocking,
        ];
        let commands = run_at_random(&driver, &views, seed, &completions);
        for (position, (later, uses)) in commands.iter().enumerate() {
            for (earlier, earlier_uses) in &commands[..position] {
                assert!(
                    driver.precedes(*earlier, *later) || !conflict(&views, earlier_uses, uses),
                    "seed {seed}: {earlier}, {later}"
                );
            }
        }
    }
}

#[test]
fn commands_with_events_wait_only_for_those_that_they_conflict_with() {
    for seed in 0..60 {
        let driver = Driver::new();
        let views = views(&driver);
        let commands = run_at_random(&driver, &views, seed, &[Completion::Event]);
        for (later, uses) in &commands {
            for earlier in driver.wait_list(*later) {
                let (_, earlier_uses) = commands
                    .iter()
                    .find(|(id, _)| *id == earlier)
                    .expect("a marker was waited for");
                assert!(
                    conflict(&views, earlier_uses, uses),
                    "seed {seed}: {earlier}, {later}"
                );
            }
        }
    }
}

#[test]
fn a_writer_waits_for_only_the_latest_reader_of_each_in_order_queue() {
    let driver = Driver::new();
    let queues = [driver.queue(), driver.queue(), driver.queue()];
    let memory = driver.memory(8);
    let reads = Vec::from_iter((0..30).map(|turn| driver.submit(&queues[turn % 3], memory.read())));
    let mut waits = driver.wait_list(driver.submit(&driver.queue(), memory.write()));
    waits.sort();
    assert_eq!(waits, reads[27..]);
}

#[test]
fn a_command_that_has_ended_or_failed_is_not_waited_for() {
    for fails in [false, true] {
        for in_order in [false, true] {
            let driver = Driver::new();
            let memory = driver.memory(8);
            let write = driver.submit(&driver.queue_on(0, in_order), memory.write());
            match fails {
                true => driver.fail(write),
                false => driver.state().complete(write),
            }
            let read = driver.submit(&driver.queue(), memory.read());
            // On an in-order queue, a marker stands in for a failed command, whose forerunners may still run.
            assert_eq!(
                driver.wait_list(read),
                Vec::from_iter((fails && in_order).then_some(1))
            );
        }
    }
}

#[test]
fn a_user_event_does_not_hold_up_what_its_queue_did_before() {
    let driver = Driver::new();
    let queue = driver.queue();
    let memory = driver.memory(8);
    let user_event = driver
        .queue()
        .submit_ordered(&[], &[], &mut command)
        .unwrap();
    driver.state().commands[0].is_flushed = true;
    let wait = || {
        queue
            .submit_ordered(&[], &[user_event.event.as_raw()], &mut command)
            .unwrap()
    };
    driver.submit(&queue, memory.write());
    assert!(driver.is_direct(&queue, memory.write()));
    wait();
    assert!(
        !driver.kinds().contains(&"marker"),
        "no user event is awaited yet"
    );

    let _ticket = driver.context.user_events.begin_wait();
    driver.submit(&queue, memory.write());
    queue.submit_ordered(&[], &[], &mut command).unwrap();
    assert!(
        !driver.kinds().contains(&"marker"),
        "that command waits for nothing"
    );
    let write = driver.submit(&queue, memory.write());
    wait();
    wait();
    assert_eq!(
        driver.kinds()[write..],
        ["command", "marker", "command", "command"]
    );
    assert_eq!(
        driver.wait_list(driver.submit(&driver.queue(), memory.read())),
        [write + 1]
    );
}

#[test]
fn a_map_keeps_commands_from_its_object_and_maps_from_its_bytes() {
    let driver = Driver::new();
    let queue = driver.queue();
    let whole = driver.memory(64);
    let [front, back] = [0..32, 32..64].map(|bytes| whole.view(bytes, None));
    let is_refused = |access| {
        driver
            .try_submit(&queue, &[access], Completion::Ignored)
            .is_err_and(|error| error.kind() == ErrorKind::Mapped)
    };
    let map = |access, bytes| {
        queue
            .submit_map(access, &bytes, &[], &mut command)
            .map(|map| map.index)
    };
    driver.submit(&queue, whole.write());

    let first = map(back.read(), 0..8).unwrap();
    assert!(is_refused(whole.write()) && is_refused(back.write()));
    assert!(!is_refused(whole.read()) && !is_refused(front.write()));
    assert!(!driver.is_direct(&queue, back.read()) && !driver.is_direct(&queue, back.read()));
    assert!(map(whole.write(), 39..41).is_err());
    let second = map(back.read(), 0..8).unwrap();
    let third = map(whole.write(), 40..48).unwrap();
    assert!(is_refused(front.read()) && map(back.read(), 8..9).is_err());

    queue.forget_map(&whole, third);
    queue
        .submit_unmap(back.read(), first, &mut command)
        .unwrap();
    driver.queue().forget_map(&back, second);
    assert!(is_refused(back.write()) && !back.is_idle().unwrap());
    queue
        .submit_unmap(back.read(), second, &mut command)
        .unwrap();
    assert!(!is_refused(whole.write()));
}

#[test]
fn an_unmap_waits_for_other_maps_only_where_the_driver_would_end_them() {
    for has_quirk in [false, true] {
        let driver = Driver::with(Quirks {
            unmap_takes_pending_map: has_quirk,
            ..Quirks::default()
        });
        let whole = driver.memory(64);
        let [front, back] = [0..32, 32..64].map(|bytes| whole.view(bytes, None));
        let queue = driver.queue();
        driver
            .queue()
            .submit_map(front.read(), &(0..8), &[], &mut command)
            .unwrap();
        driver
            .queue()
            .submit_map(back.read(), &(0..8), &[], &mut command)
            .unwrap();
        let own = queue
            .submit_map(front.read(), &(0..8), &[], &mut command)
            .unwrap();
        queue
            .submit_unmap(front.read(), own.index, &mut command)
            .unwrap();
        assert_eq!(driver.wait_list(3), Vec::from_iter(has_quirk.then_some(0)));
    }
}

#[test]
fn a_map_that_may_complete_early_says_nothing_about_earlier_commands() {
    for has_quirk in [false, true] {
        let driver = Driver::with(Quirks {
            map_completes_early: has_quirk,
            ..Quirks::default()
        });
        let [written, mapped] = [8, 8].map(|size| driver.memory(size));
        let queue = driver.queue();
        let write = driver.submit(&queue, written.write());
        let map = queue
            .submit_map(mapped.read(), &(0..8), &[], &mut command)
            .unwrap();
        let unmap = queue
            .submit_unmap(mapped.read(), map.index, &mut command)
            .unwrap();
        queue.note_complete(map.index);
        queue.note_complete(unmap.index);
        let read = driver.submit(&driver.queue(), written.read());
        assert_eq!(driver.precedes(write, read), has_quirk);
    }
}

#[test]
fn memory_that_a_queue_cannot_reach_is_refused() {
    let driver = Driver::new();
    let queue = driver.queue_on(1, true);
    let refusal = |memory: &Tracker| {
        driver
            .try_submit(&queue, &[memory.read()], Completion::Ignored)
            .err()
            .map(|error| error.kind())
    };
    assert_eq!(
        refusal(&Driver::new().memory(8)),
        Some(ErrorKind::ContextMismatch)
    );
    for (device, expected) in [(1, None), (2, Some(ErrorKind::ContextMismatch))] {
        let memory = driver.memory(8);
        memory.confine_to(without_provenance_mut(device), "a device".into());
        assert_eq!(refusal(&memory), expected);
    }

    let memory = driver.memory(8);
    let object = without_provenance_mut(5);
    memory.mark_imported("an API", object);
    assert_eq!(refusal(&memory), Some(ErrorKind::NotAcquired));
    assert!(
        queue
            .submit_map(memory.read(), &(0..8), &[], &mut command)
            .is_err()
    );
    assert!(
        memory
            .begin_handover(ImportUser::OpenCl, "an API", object)
            .is_err()
    );
    assert!(
        memory
            .begin_handover(ImportUser::GraphicsApi, "another API", object)
            .is_err()
    );
    assert!(
        memory
            .begin_handover(ImportUser::GraphicsApi, "an API", without_provenance_mut(6))
            .is_err()
    );
    memory
        .begin_handover(ImportUser::GraphicsApi, "an API", object)
        .unwrap();
    memory.end_handover(ImportUser::OpenCl);
    assert_eq!(refusal(&memory), None);
    memory
        .begin_handover(ImportUser::OpenCl, "an API", object)
        .unwrap();
    assert_eq!(
        refusal(&memory),
        Some(ErrorKind::NotAcquired),
        "the grant must be gone"
    );
}

#[test]
fn a_refused_call_leaves_no_trace() {
    let driver = Driver::new();
    let queue = driver.queue();
    let memory = driver.memory(8);
    let write = driver.submit(&queue, memory.write());
    driver.state().refuses_markers = true;
    let mut refused = |args| accept("marker", args).map(drop);
    assert!(
        queue
            .submit_direct(
                1,
                |_| Some(memory.write()),
                Completion::Ignored,
                &mut refused
            )
            .unwrap()
            .is_err()
    );
    assert!(
        driver
            .queue()
            .submit_ordered(&[memory.write()], &[], &mut refused)
            .is_err()
    );
    assert_eq!(
        driver.wait_list(driver.submit(&driver.queue(), memory.read())),
        [write]
    );
}
