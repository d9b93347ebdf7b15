//! Commands that were accepted run before the process ends, however it holds their queue.

use std::{mem, process, thread};

use clbind::{Event, Queue};
use clbind_tests::{DriverTest, TestResult, needs::*, tests};

use crate::common::*;

const LINUX: Need = Need::new("Linux", |_| cfg!(target_os = "linux"));

pub const TESTS: &[DriverTest] = tests![
    with_everything_dropped: CL12,
    with_a_queue_that_is_never_dropped: CL12 + LINUX,
    with_a_dropped_queue_of_a_static_context: CL12 + LINUX,
    with_a_queue_that_only_a_callback_holds: CL12 + LINUX + THREADS,
    with_commands_from_another_thread: CL12 + LINUX,
    by_process_exit: CL12 + LINUX,
    with_a_user_event_that_is_never_set,
];

/// Launches a kernel that prints, and that is new to the driver's cache, so that the driver may still
/// be compiling it when the process ends.
fn launch_printing(queue: &Queue) -> TestResult<Event> {
    let source = format!(
        r#"kernel void say(int zero) {{ printf("the kernel ran %d\n", zero + {}); }}"#,
        fastrand::u32(..1 << 30)
    );
    let kernel = queue.context()?.build(&source, "")?.kernel("say")?;
    Ok(launch!(queue.with_event(), kernel, 1, (0i32,))?)
}

fn prints_in_child(name: &str, words: &str, body: fn() -> TestResult) -> TestResult {
    if is_child() {
        return body();
    }
    let said = output_of_child(&format!("exit::{name}"), &[])?;
    assert!(said.contains(words), "{said}");
    Ok(())
}

fn with_everything_dropped() -> TestResult {
    prints_in_child("with_everything_dropped", "the kernel ran", || {
        launch_printing(&Queue::preferred()?).map(drop)
    })
}

fn with_a_queue_that_is_never_dropped() -> TestResult {
    prints_in_child(
        "with_a_queue_that_is_never_dropped",
        "the kernel ran",
        || launch_printing(&Queue::preferred()?).map(mem::forget),
    )
}

fn with_a_dropped_queue_of_a_static_context() -> TestResult {
    prints_in_child(
        "with_a_dropped_queue_of_a_static_context",
        "the kernel ran",
        || launch_printing(&CONTEXT.queue()?).map(drop),
    )
}

fn with_a_queue_that_only_a_callback_holds() -> TestResult {
    prints_in_child(
        "with_a_queue_that_only_a_callback_holds",
        "the callback ran",
        || {
            let event = launch_printing(&Queue::preferred()?)?;
            Ok(event.on_complete(|result| println!("the callback ran: {result:?}"))?)
        },
    )
}

fn with_commands_from_another_thread() -> TestResult {
    prints_in_child(
        "with_commands_from_another_thread",
        "the kernel ran",
        || {
            let worker = thread::spawn(|| launch_printing(&Queue::preferred()?).map(mem::forget));
            worker.join().unwrap()
        },
    )
}

fn by_process_exit() -> TestResult {
    prints_in_child("by_process_exit", "the kernel ran", || {
        let _event = launch_printing(&Queue::preferred()?)?;
        process::exit(0)
    })
}

fn with_a_user_event_that_is_never_set() -> TestResult {
    prints_in_child("with_a_user_event_that_is_never_set", "1 passed", || {
        let queue = CONTEXT.queue()?;
        let start = CONTEXT.user_event()?;
        queue.after(&start).barrier()?;
        mem::forget((queue, start));
        Ok(())
    })
}
