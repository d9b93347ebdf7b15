//! Markers and barriers on a driver that has only the commands of OpenCL 1.1.

use super::super::EnqueueArgs;
use crate::Result;
use crate::objects::support::functions_ref::FunctionsRef;
use crate::sys::{self, Functions};
use std::cell::RefCell;
use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

thread_local!(static CALLS: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) });

fn note(call: &'static str) -> i32 {
    CALLS.with_borrow_mut(|calls| calls.push(call));
    sys::CL_SUCCESS
}

extern "system" fn marker(_: sys::cl_command_queue, _: *mut sys::cl_event) -> i32 {
    note("marker")
}

extern "system" fn barrier(_: sys::cl_command_queue) -> i32 {
    note("barrier")
}

extern "system" fn wait(_: sys::cl_command_queue, _: u32, _: *const sys::cl_event) -> i32 {
    note("wait")
}

static FUNCTIONS: LazyLock<Functions> = LazyLock::new(|| {
    let mut resolve = |name: &'static std::ffi::CStr, _| match name.to_bytes() {
        b"clEnqueueMarker" => marker as *mut c_void,
        b"clEnqueueBarrier" => barrier as *mut c_void,
        b"clEnqueueWaitForEvents" => wait as *mut c_void,
        _ => null_mut(),
    };
    // SAFETY: each function has the signature of the command that it stands for.
    unsafe { Functions::load(&mut resolve) }
});

fn calls(
    command: fn(EnqueueArgs) -> Result<()>,
    wait_count: u32,
    has_event: bool,
) -> Vec<&'static str> {
    let mut event = null_mut();
    let args = EnqueueArgs {
        cl: FunctionsRef::new(&FUNCTIONS),
        queue: null_mut(),
        blocking: 0,
        wait_count,
        wait_list: null(),
        event: if has_event {
            &raw mut event
        } else {
            null_mut()
        },
        #[cfg(feature = "timeline")]
        track: None,
    };
    command(args).unwrap();
    CALLS.take()
}

#[test]
fn each_part_is_enqueued_only_if_it_is_asked_for() {
    assert_eq!(calls(EnqueueArgs::marker, 0, true), ["marker"]);
    assert_eq!(calls(EnqueueArgs::marker, 1, true), ["wait", "marker"]);
    assert_eq!(calls(EnqueueArgs::barrier, 0, false), ["barrier"]);
    assert_eq!(calls(EnqueueArgs::barrier, 1, false), ["wait"]);
}
