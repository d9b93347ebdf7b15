//! A driver whose commands do nothing, and end only when they are waited for or told to.

#![cfg_attr(loom, allow(dead_code))]

use super::super::sync::AtomicUsize;
use super::super::*;
use crate::objects::quirks::Quirks;
use crate::objects::support::functions_ref::FunctionsRef;
use crate::objects::support::sync::lock;
use crate::sys::{self, Functions};
use std::ffi::c_void;
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};

/// A command's position among all that the driver has accepted.
pub(super) type Id = usize;

#[derive(Debug)]
pub(super) struct Command {
    pub(super) kind: &'static str,
    pub(super) queue: usize,
    pub(super) wait_list: Vec<Id>,
    pub(super) has_event: bool,
    pub(super) was_blocking: bool,
    pub(super) is_flushed: bool,
    pub(super) status: i32,
    /// The commands that have ended by the time that this one starts.
    after: Vec<bool>,
}

#[derive(Default)]
pub(super) struct State {
    pub(super) commands: Vec<Command>,
    in_order: Vec<bool>,
    pub(super) live_events: usize,
    pub(super) queries: usize,
    /// The bytes of each zeroing, counted in its object.
    pub(super) zeroed: Vec<Range<usize>>,
    pub(super) refuses_markers: bool,
    pub(super) refuses_queries: bool,
}

/// One context of the driver.
#[derive(Clone)]
pub(super) struct Driver {
    pub(super) context: Arc<ContextOrder>,
    state: Arc<Mutex<State>>,
    /// Touching this lets loom switch threads just before a call arrives, and orders nothing.
    calls: Arc<AtomicUsize>,
}

/// What a queue's or an event's handle points to.
struct Object(Driver, usize);

/// # Safety
/// `handle` must be a live handle of this driver.
unsafe fn object<'a, T>(handle: *mut T) -> &'a Object {
    // SAFETY: every handle is a leaked `Object`.
    unsafe { &*handle.cast() }
}

impl State {
    /// Ends a command, and all that it comes after.
    pub(super) fn complete(&mut self, id: Id) {
        for earlier in 0..=id {
            if earlier == id || self.commands[id].after[earlier] {
                self.commands[earlier].status = self.commands[earlier].status.min(sys::CL_COMPLETE);
            }
        }
    }

    fn flush(&mut self, queue: usize) {
        for command in &mut self.commands {
            command.is_flushed |= command.queue == queue;
        }
    }
}

impl Driver {
    pub(super) fn new() -> Self {
        Self::with(Quirks::default())
    }

    pub(super) fn with(quirks: Quirks) -> Self {
        Self {
            context: Arc::new(ContextOrder::new(&FUNCTIONS, quirks)),
            state: Arc::default(),
            calls: Arc::new(AtomicUsize::new(0)),
        }
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub(super) fn queue(&self) -> Arc<Timeline> {
        self.queue_on(0, true)
    }

    pub(super) fn raw_queue(&self, in_order: bool) -> sys::cl_command_queue {
        let mut state = self.state();
        let handle = Box::into_raw(Box::new(Object(self.clone(), state.in_order.len())));
        state.in_order.push(in_order);
        handle.cast()
    }

    pub(super) fn queue_on(&self, device: usize, in_order: bool) -> Arc<Timeline> {
        let handle = self.raw_queue(in_order);
        // SAFETY: the handle is never freed.
        unsafe {
            Timeline::new(
                self.context.clone(),
                handle,
                std::ptr::without_provenance_mut(device),
                in_order,
            )
        }
    }

    pub(super) fn memory(&self, size: usize) -> Tracker {
        Tracker::new(&self.context, size)
    }

    /// Memory that must be zeroed, and the way to zero it and its views on `service`.
    pub(super) fn zeroed_memory(
        &self,
        size: usize,
        service: &Arc<Timeline>,
    ) -> (Tracker, Arc<dyn Zeroing>) {
        let zeroing = Arc::new(RecordedZeroing(self.clone(), service.clone()));
        (
            Tracker::zeroed(&self.context, size, zeroing.clone()),
            zeroing,
        )
    }

    /// Submits a command as the objects do: on the direct path if it can.
    pub(super) fn try_submit(
        &self,
        queue: &Arc<Timeline>,
        accesses: &[Access<'_>],
        completion: Completion,
    ) -> crate::Result<Id> {
        let mut id = 0;
        let mut call = |args| accept("command", args).map(|accepted| id = accepted);
        match queue.submit_direct(
            accesses.len(),
            |index| Some(accesses[index]),
            completion,
            &mut call,
        ) {
            Some(submitted) => drop(submitted?),
            None => drop(queue.submit_ordered(accesses, &[], &mut call)?),
        }
        Ok(id)
    }

    pub(super) fn submit(&self, queue: &Arc<Timeline>, access: Access<'_>) -> Id {
        self.try_submit(queue, &[access], Completion::Ignored)
            .unwrap()
    }

    /// Submits a command, and tells whether it took the direct path.
    pub(super) fn is_direct(&self, queue: &Arc<Timeline>, access: Access<'_>) -> bool {
        let id = self.submit(queue, access);
        !self.state().commands[id].has_event
    }

    pub(super) fn finish(&self, queue: &Timeline) {
        // SAFETY: the driver's queues are never freed.
        unsafe { queue.finish() }.unwrap();
    }

    /// Whether `earlier` is sure to have ended when `later` starts.
    pub(super) fn precedes(&self, earlier: Id, later: Id) -> bool {
        earlier < later && self.state().commands[later].after[earlier]
    }

    pub(super) fn wait_list(&self, id: Id) -> Vec<Id> {
        self.state().commands[id].wait_list.clone()
    }

    pub(super) fn kinds(&self) -> Vec<&'static str> {
        self.state()
            .commands
            .iter()
            .map(|command| command.kind)
            .collect()
    }

    pub(super) fn fail(&self, id: Id) {
        self.state().commands[id].status = sys::CL_OUT_OF_RESOURCES;
    }
}

/// The call of a command that does nothing.
pub(super) fn command(args: EnqueueArgs) -> crate::Result<()> {
    accept("command", args).map(drop)
}

/// Stands for any `clEnqueue*` call.
pub(super) fn accept(kind: &'static str, args: EnqueueArgs) -> crate::Result<Id> {
    // SAFETY: ordering passes a live queue, and a list of that many live events.
    let (Object(driver, queue), wait_list) = unsafe {
        let wait_list =
            (0..args.wait_count as usize).map(|index| object(*args.wait_list.add(index)).1);
        (object(args.queue), Vec::from_iter(wait_list))
    };
    driver.calls.fetch_add(1, Relaxed);
    let mut state = driver.state();
    crate::raw::error::check(
        kind,
        if state.refuses_markers && kind == "marker" {
            sys::CL_OUT_OF_HOST_MEMORY
        } else {
            0
        },
    )?;
    let id = state.commands.len();
    let mut after = vec![false; id];
    for (earlier, other) in state.commands.iter().enumerate() {
        let is_listed = wait_list.contains(&earlier);
        assert!(
            !is_listed || other.status >= 0,
            "a failed event is in a wait list"
        );
        assert!(
            !is_listed || other.queue == *queue || other.is_flushed || other.status == 0,
            "a queue was not flushed"
        );
        let is_implied = other.queue == *queue
            && (state.in_order[*queue] || (kind == "marker" && wait_list.is_empty()));
        if is_listed || is_implied || other.status == sys::CL_COMPLETE {
            after[earlier] = true;
            after
                .iter_mut()
                .zip(&other.after)
                .for_each(|(own, other)| *own |= other);
        }
    }
    state.commands.push(Command {
        kind,
        queue: *queue,
        wait_list,
        has_event: !args.event.is_null(),
        was_blocking: args.blocking != 0,
        is_flushed: false,
        status: sys::CL_QUEUED,
        after,
    });
    if !args.event.is_null() {
        state.live_events += 1;
        // SAFETY: ordering passes a place for the event.
        unsafe { *args.event = Box::into_raw(Box::new(Object(driver.clone(), id))).cast() };
    }
    Ok(id)
}

struct RecordedZeroing(Driver, Arc<Timeline>);

impl Zeroing for RecordedZeroing {
    fn zero(&self, bytes: Range<usize>, step: ZeroingStep<'_>) -> crate::Result<()> {
        step(&bytes, &mut |args| accept("zeroing", args).map(drop))?;
        self.0.state().zeroed.push(bytes);
        Ok(())
    }

    fn service_queue(&self) -> crate::Result<Arc<Timeline>> {
        Ok(self.1.clone())
    }
}

unsafe extern "system" fn marker(
    queue: sys::cl_command_queue,
    wait_count: u32,
    wait_list: *const sys::cl_event,
    event: *mut sys::cl_event,
) -> i32 {
    let args = EnqueueArgs {
        cl: FunctionsRef::new(&FUNCTIONS),
        queue,
        blocking: 0,
        wait_count,
        wait_list,
        event,
        #[cfg(feature = "timeline")]
        track: None,
    };
    accept("marker", args).map_or(sys::CL_OUT_OF_HOST_MEMORY, |_| 0)
}

unsafe extern "system" fn event_info(
    event: sys::cl_event,
    _: u32,
    _: usize,
    status: *mut i32,
    _: *mut usize,
) -> i32 {
    // SAFETY: the event is live.
    let Object(driver, id) = unsafe { object(event) };
    let mut state = driver.state();
    state.queries += 1;
    // SAFETY: ordering asks only for the status.
    unsafe { *status = state.commands[*id].status };
    if state.refuses_queries {
        sys::CL_OUT_OF_HOST_MEMORY
    } else {
        0
    }
}

unsafe extern "system" fn wait(_: u32, events: *const sys::cl_event) -> i32 {
    // SAFETY: ordering waits for one live event at a time.
    let Object(driver, id) = unsafe { object(*events) };
    let mut state = driver.state();
    let command = &state.commands[*id];
    if !command.is_flushed && command.status > 0 {
        // A real driver could hang here, and a panic cannot leave this function.
        std::process::abort();
    }
    state.complete(*id);
    0
}

unsafe extern "system" fn release_event(event: sys::cl_event) -> i32 {
    // SAFETY: an event has one reference, which is released once.
    unsafe { Box::from_raw(event.cast::<Object>()) }
        .0
        .state()
        .live_events -= 1;
    0
}

unsafe extern "system" fn flush(queue: sys::cl_command_queue) -> i32 {
    // SAFETY: queues are never freed.
    let Object(driver, queue) = unsafe { object(queue) };
    driver.state().flush(*queue);
    0
}

unsafe extern "system" fn finish(queue: sys::cl_command_queue) -> i32 {
    // SAFETY: queues are never freed.
    let Object(driver, queue) = unsafe { object(queue) };
    let mut state = driver.state();
    for id in 0..state.commands.len() {
        if state.commands[id].queue == *queue {
            state.complete(id);
        }
    }
    0
}

extern "system" fn count_nothing(_: sys::cl_command_queue) -> i32 {
    0
}

static FUNCTIONS: LazyLock<Functions> = LazyLock::new(|| {
    let mut resolve = |name: &'static std::ffi::CStr, _| match name.to_bytes() {
        b"clEnqueueMarkerWithWaitList" => marker as *mut c_void,
        b"clGetEventInfo" => event_info as *mut c_void,
        b"clWaitForEvents" => wait as *mut c_void,
        b"clReleaseEvent" => release_event as *mut c_void,
        b"clFlush" => flush as *mut c_void,
        b"clFinish" => finish as *mut c_void,
        b"clRetainCommandQueue" | b"clReleaseCommandQueue" => count_nothing as *mut c_void,
        _ => null_mut(),
    };
    // SAFETY: each function has the signature of the command that it stands for.
    unsafe { Functions::load(&mut resolve) }
});
