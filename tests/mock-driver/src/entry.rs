//! The way in: the exported symbols, and the one path that every call takes.

use std::cell::Cell;
use std::ffi::{c_char, c_void};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Condvar, LazyLock, Mutex, MutexGuard};
use std::time::Duration;
use std::{mem, ptr, thread};

use clbind::sys::*;

use crate::call::{Call, Command, read_text};
use crate::generated::COMMANDS;
use crate::state::{Outcome, State};

static STATE: LazyLock<Mutex<State>> = LazyLock::new(|| {
    Mutex::new(State {
        commands: COMMANDS,
        ..State::default()
    })
});
static PROGRESS: Condvar = Condvar::new();

thread_local! {
    static IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

fn lock() -> MutexGuard<'static, State> {
    STATE.lock().expect("the mock driver panicked")
}

pub(crate) fn command(name: &str) -> Option<&'static Command> {
    COMMANDS.iter().find(|command| command.name == name)
}

/// Where an ICD loader starts.
#[unsafe(export_name = "clGetExtensionFunctionAddress")]
extern "system" fn loader_entry(name: *const c_char) -> *const c_void {
    command(&read_text(name as usize)).map_or(ptr::null(), |command| command.entries[0].cast())
}

/// Lends the loaded driver's state to [`Mock`](crate::Mock), whose own copy of this crate has none.
#[unsafe(no_mangle)]
pub(crate) fn clbind_mock_with_state(action: &mut dyn FnMut(&mut State)) {
    let mut state = lock();
    action(&mut state);
    settle(state);
}

/// An argument's bits.
pub(crate) fn word<T: Copy>(value: T) -> u64 {
    let mut word = 0u64;
    // SAFETY: every parameter is an integer or a pointer, which fills the low bytes of a word.
    unsafe { (&raw mut word).cast::<T>().write(value) };
    word
}

/// Serves a call of `COMMANDS[index]`.
///
/// # Safety
/// The arguments are as OpenCL requires, and `R` is the command's return type.
pub(crate) unsafe fn enter<R: Copy>(platform: usize, index: usize, arguments: &[u64]) -> R {
    let result = serve(&COMMANDS[index], platform, arguments);
    // SAFETY: `R` is nothing, an integer or a pointer, held in the low bytes of the word.
    unsafe { (&raw const result).cast::<R>().read() }
}

fn serve(command: &'static Command, platform: usize, arguments: &[u64]) -> u64 {
    let mut state = lock();
    if let Some(index) = state
        .stalls
        .iter()
        .position(|stall| stall.command == command.name)
    {
        let stall = state.stalls.remove(index);
        drop(state);
        (stall.hold)();
        state = lock();
    }
    if state.config.fragile_enumeration && command.name == "clGetDeviceIDs" {
        state = enumerate_slowly(state);
    }
    let shallow = state.config.record_only && command.since.is_none();
    let mut call = Call::new(command, platform, arguments, shallow);
    let mut outcome = state.serve(command, &call, shallow);

    let awaited = mem::take(&mut state.awaited);
    let _freed = state.freed_after_wait.take();
    if IN_CALLBACK.get() && (!awaited.is_empty() || call.command.starts_with("clRelease")) {
        state.fault(format!("{} was called in a callback", call.command));
    }
    if !awaited.is_empty() {
        let waited;
        (state, waited) = wait(state, &awaited);
        // clFinish does not report the failure of the commands that it waited for.
        if call.command != "clFinish" {
            outcome = waited.and(outcome);
        }
    }
    match outcome {
        Ok(returned) => call.returned = returned,
        Err(code) => call.status = code,
    }
    if call.command == "clLinkProgram" && call.status != CL_SUCCESS {
        call.returned = mem::take(&mut state.failed_link);
    }
    call.put("errcode_ret", call.status);
    let result = match command.returns {
        "cl_int" => word(call.status),
        _ => word(call.returned),
    };
    state.calls.push(call);
    settle(state);
    result
}

fn wait(
    mut state: MutexGuard<'static, State>,
    events: &[usize],
) -> (MutexGuard<'static, State>, Outcome) {
    loop {
        settle(state);
        state = lock();
        if let Some(outcome) = state.end_wait(events) {
            return (state, outcome);
        }
        state = PROGRESS.wait(state).expect("the mock driver panicked");
    }
}

/// Runs the commands that are due, then the callbacks that they raised. As on some real drivers,
/// a callback thus runs inside whichever call made it due, the registering one included.
fn settle(mut state: MutexGuard<'static, State>) {
    state.run_due();
    let callbacks = mem::take(&mut state.callbacks);
    drop(state);
    PROGRESS.notify_all();
    let outer = IN_CALLBACK.replace(true);
    callbacks.into_iter().for_each(|callback| callback());
    IN_CALLBACK.set(outer);
}

fn enumerate_slowly(state: MutexGuard<'static, State>) -> MutexGuard<'static, State> {
    static UNDER_WAY: AtomicUsize = AtomicUsize::new(0);
    drop(state);
    let overlaps = UNDER_WAY.fetch_add(1, SeqCst) > 0;
    thread::sleep(Duration::from_millis(50));
    UNDER_WAY.fetch_sub(1, SeqCst);
    let mut state = lock();
    if overlaps {
        state.fault("two threads enumerated devices at once".into());
    }
    state
}
