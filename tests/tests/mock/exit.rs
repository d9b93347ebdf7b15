//! What the end of the process waits for. The suite of the drivers tests the user's own queues.

use std::ffi::c_int;
use std::process;

use clbind_mock::Timing;
use clbind_tests::{Mock, MockTest, TestResult, tests};

use crate::support::open_as;

pub const TESTS: &[MockTest] = tests![the_fill_of_a_new_buffer_has_run];

unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> c_int;
}

/// Runs when a driver's own exit handlers would.
extern "C" fn abort_if_commands_are_pending() {
    let pending = Mock::load().pending();
    if !pending.is_empty() {
        eprintln!("pending at exit: {pending:?}");
        process::abort();
    }
}

fn the_fill_of_a_new_buffer_has_run(mock: Mock) -> TestResult {
    let (context, _) = open_as(mock, (3, 1), Timing::OnWait)?;
    let _buffer = context.buffer_filled(1 << 20, 7u8)?;
    assert_eq!(mock.pending(), ["clEnqueueFillBuffer"]);
    atexit(abort_if_commands_are_pending);
    process::exit(0)
}
