//! The test's side of the driver.

use std::ffi::{CStr, c_void};
use std::path::PathBuf;
use std::{env, mem, ptr, thread};

use clbind::sys::{cl_context, cl_event, cl_int, cl_uint};
use libloading::{Library, library_filename};

use crate::state::{Hook, State};
use crate::{Call, Config, Launch, Stall, commands, stall};

type WithState = fn(&mut dyn FnMut(&mut State));

/// Steers and observes the mock driver of this process.
#[derive(Clone, Copy)]
pub struct Mock {
    with_state: WithState,
}

/// A hook that gives `code` for the `nth` call, counted from 0, that `counts`.
fn at_nth(nth: usize, code: cl_int, counts: impl Fn(&Call) -> bool + Send + 'static) -> Hook {
    let mut seen = 0;
    Box::new(move |call| {
        seen += usize::from(counts(call));
        (counts(call) && seen == nth + 1).then_some(code)
    })
}

impl Mock {
    /// The driver's library, which Cargo builds beside the running test.
    pub fn library_path() -> PathBuf {
        let test = env::current_exe().expect("the test's own path");
        test.with_file_name(library_filename("clbind_mock"))
    }

    /// Loads the driver for good. An ICD loader that opens the same file gets the same driver.
    pub fn load() -> Self {
        // SAFETY: the library is this crate, from the same compilation, and is never unloaded.
        unsafe {
            let library = Library::new(Self::library_path()).expect("the mock driver's library");
            let with_state = *library.get("clbind_mock_with_state").expect("its control");
            mem::forget(library);
            Self { with_state }
        }
    }

    fn with<R>(self, action: impl FnOnce(&mut State) -> R) -> R {
        let (mut action, mut result) = (Some(action), None);
        (self.with_state)(&mut |state| result = action.take().map(|action| action(state)));
        result.expect("the action ran")
    }

    /// Changes the settings.
    pub fn configure(self, change: impl FnOnce(&mut Config)) {
        self.with(|state| change(&mut state.config));
    }

    /// Answers a query, on any object, with exactly these bytes.
    pub fn reply(self, query: cl_uint, bytes: &[u8]) {
        self.with(|state| state.replies.insert(query, Ok(bytes.to_vec())));
    }

    /// Answers a query, on any object, with an error.
    pub fn refuse(self, query: cl_uint, code: cl_int) {
        self.with(|state| state.replies.insert(query, Err(code)));
    }

    /// Runs `hook` inside every later call, while its pointers are valid. If the hook gives a
    /// code, success included, the call does nothing else. The hook must not call the driver.
    pub fn intercept(self, hook: impl FnMut(&Call) -> Option<cl_int> + Send + 'static) {
        self.with(|state| state.hooks.push(Box::new(hook)));
    }

    /// Fails the `nth` call of a command from now, counted from 0.
    pub fn fail(self, command: &'static str, nth: usize, code: cl_int) {
        self.intercept(at_nth(nth, code, move |call| call.command == command));
    }

    /// Fails this thread's `nth` call from now, counted from 0. Releases and address look-ups do not
    /// count, nor do direct frees: their callers could do nothing about a failure.
    pub fn fail_nth(self, nth: usize, code: cl_int) {
        let caller = thread::current().id();
        self.intercept(at_nth(nth, code, move |call| {
            let exempt = [
                "clRelease",
                "clGetExtensionFunctionAddress",
                "clSVMFree",
                "clMemFree",
            ];
            let counts = !exempt.iter().any(|start| call.command.starts_with(start));
            counts && thread::current().id() == caller
        }));
    }

    /// Accepts the `nth` call of a command from now, but ends its event with the negative `status`
    /// instead of running it.
    pub fn fail_execution(self, command: &'static str, nth: usize, status: cl_int) {
        let hook = at_nth(nth, status, move |call| call.command == command);
        self.with(|state| state.execution_hooks.push(hook));
    }

    /// Ends the pending command of `event` with the negative `status` now, ahead of earlier commands.
    pub fn fail_early(self, event: cl_event, status: cl_int) {
        self.with(|state| state.fail_early(event.addr(), status));
    }

    /// Holds up the next call of a command before the driver has seen it, until the result is dropped.
    pub fn stall(self, command: &'static str) -> Stall {
        let (stall, point) = stall::new(command);
        self.with(|state| state.stalls.push(point));
        stall
    }

    /// Gives the driver the fault of this name, and tells contexts that are created later to avoid it.
    pub fn enable_quirk(self, name: &'static str) {
        self.configure(|config| config.quirks.push(name));
        let names = self.with(|state| state.config.quirks.join(","));
        // SAFETY: a test calls this while it sets up, before it starts threads that use the environment.
        unsafe { env::set_var("CLBIND_QUIRKS", names) };
    }

    /// Removes all hooks, planned failures and set replies.
    pub fn behave(self) {
        self.with(|state| {
            state.hooks.clear();
            state.execution_hooks.clear();
            state.replies.clear();
        });
    }

    /// Has kernels of this name run `body`, once a launch. Otherwise a kernel does nothing.
    pub fn kernel(self, name: &str, body: impl FnMut(&Launch) + Send + 'static) {
        self.with(|state| state.kernel_bodies.insert(name.into(), Box::new(body)));
    }

    /// Reports an error to the callback that a context was created with, if any.
    pub fn diagnose(self, context: cl_context, text: &'static CStr) {
        self.with(|state| commands::diagnose(state, context as usize, text));
    }

    /// Runs the commands that have been flushed, as a device left to itself would.
    pub fn complete(self) {
        self.with(State::force_flushed);
    }

    /// The commands that have been enqueued and have not run.
    pub fn pending(self) -> Vec<&'static str> {
        self.with(|state| state.pending.iter().map(|next| next.command).collect())
    }

    /// The commands that have run since the last [`clear`](Self::clear), in that order.
    pub fn executed(self) -> Vec<&'static str> {
        self.with(|state| state.executed.clone())
    }

    /// The calls that have returned since the last [`clear`](Self::clear).
    pub fn calls(self) -> Vec<Call> {
        self.with(|state| state.calls.clone())
    }

    /// Those of [`calls`](Self::calls) that were of one command.
    pub fn calls_to(self, command: &str) -> Vec<Call> {
        let mut calls = self.calls();
        calls.retain(|call| call.command == command);
        calls
    }

    /// How often a command has been called since the last [`clear`](Self::clear).
    pub fn count(self, command: &str) -> usize {
        self.calls_to(command).len()
    }

    /// The latest call of a command, which must have been called.
    #[track_caller]
    pub fn last(self, command: &str) -> Call {
        let call = self.calls_to(command).pop();
        call.unwrap_or_else(|| panic!("{command} was not called"))
    }

    /// The kernel launches since the last [`clear`](Self::clear), with their arguments.
    pub fn launches(self) -> Vec<Launch> {
        self.with(|state| state.launches.clone())
    }

    /// Forgets the calls, launches and executed commands so far.
    pub fn clear(self) {
        self.with(|state| {
            state.calls.clear();
            state.launches.clear();
            state.executed.clear();
        });
    }

    /// How many references the application has to a handle.
    pub fn references<T>(self, handle: *mut T) -> u32 {
        self.with(|state| state.object(handle as usize).references)
    }

    /// The objects and SVM blocks that the application has not given back.
    pub fn live(self) -> Vec<String> {
        self.with(|state| state.live())
    }

    /// Declares that the test keeps objects to the end on purpose.
    pub fn allow_leaks(self) {
        self.with(|state| state.leaks_allowed = true);
    }

    /// What is [`live`](Self::live), unless that is allowed.
    pub fn leaks(self) -> Vec<String> {
        self.with(|state| {
            if state.leaks_allowed {
                Vec::new()
            } else {
                state.live()
            }
        })
    }

    /// Takes the faults noted so far.
    pub fn take_faults(self) -> Vec<String> {
        self.with(|state| mem::take(&mut state.faults))
    }

    /// The first platform's entry for a command, or null if that platform is too old for it. This
    /// stands in for a library's symbols where there is no ICD loader, as on macOS.
    pub fn resolve(self, command: &str) -> *const c_void {
        let address = self.with(|state| state.symbol(command));
        address.map_or(ptr::null(), |address| address as *const c_void)
    }
}
