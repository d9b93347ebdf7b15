//! The thread on which closures run.
//!
//! Blocking or releasing an object inside a driver's callback is undefined, so the C functions that
//! drivers call only post a job for this thread.

use super::{RawEvent, check_status};
use crate::objects::support::handle::KeepAlive;
use crate::objects::support::sync::{lock, spawn};
use crate::raw::error::refuse;
use crate::{Result, sys};
use std::collections::{BTreeMap, VecDeque};
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// Some drivers never call back for a command that fails, so the thread also polls this often.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// How long [`with_late_drop`] keeps a value.
const DELAY: Duration = Duration::from_secs(1);

pub(crate) type Job = Box<dyn FnOnce() + Send>;
pub(crate) type OnStatus = Box<dyn FnOnce(Result<()>) + Send>;

/// A closure that waits for an event to reach a status.
struct Watch {
    event: RawEvent,
    status: i32,
    closure: OnStatus,
}

struct Work {
    /// `None` until the thread has started. Only a program that starts it compiles the function.
    catch_up: Option<fn()>,
    jobs: Vec<Job>,
    /// A driver may call back late or never, so it gets a watch's key instead of a pointer.
    watches: BTreeMap<usize, Watch>,
    last_key: usize,
    /// The values of [`with_late_drop`], each with the time from which it is dropped, the earliest first.
    delayed: VecDeque<(Instant, KeepAlive)>,
    /// Whether the process is ending. A delayed drop would then come while the driver is being unloaded.
    is_exiting: bool,
}

// A static is never dropped, but without `ManuallyDrop` every program would compile the code for it.
static WORK: ManuallyDrop<Mutex<Work>> = ManuallyDrop::new(Mutex::new(Work {
    catch_up: None,
    jobs: Vec::new(),
    watches: BTreeMap::new(),
    last_key: 0,
    delayed: VecDeque::new(),
    is_exiting: false,
}));
static WORK_CHANGED: Condvar = Condvar::new();

/// Starts the thread, unless it is running.
#[inline]
pub(super) fn start() -> Result<()> {
    let mut work = lock(&WORK);
    if work.catch_up.is_none() {
        if let Err(error) = spawn("clbind-callbacks", Box::new(serve)) {
            let refused = refuse!(System, "the callback thread could not be started: {error}");
            return refused.map_err(|refusal| refusal.caused_by(error));
        }
        work.catch_up = Some(wait_for_due_jobs);
    }
    Ok(())
}

/// Gives the thread, if it is running, time to run the closures of all events that have ended.
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub(crate) fn catch_up() {
    let catch_up = lock(&WORK).catch_up;
    if let Some(catch_up) = catch_up {
        catch_up();
    }
}

#[inline]
fn wait_for_due_jobs() {
    // A closure may block for ever, or be the caller.
    const PATIENCE: Duration = Duration::from_secs(1);
    let (done, is_done) = std::sync::mpsc::channel::<()>();
    post(Box::new(move || {
        poll_watches();
        post(Box::new(move || {
            lock(&WORK).is_exiting = true;
            drop(done);
        }));
    }));
    let _ = is_done.recv_timeout(PATIENCE);
}

/// Has the thread, which must have been started, run `job`.
#[inline]
pub(super) fn post(job: Job) {
    lock(&WORK).jobs.push(job);
    WORK_CHANGED.notify_one();
}

#[inline]
fn serve() {
    let mut last_poll = Instant::now();
    loop {
        let mut jobs = std::mem::take(&mut wait_for_work().jobs);
        if last_poll.elapsed() >= POLL_INTERVAL {
            last_poll = Instant::now();
            jobs.push(Box::new(poll_watches));
            jobs.push(Box::new(drop_delayed));
        }
        for job in jobs {
            // The panic hook has reported the panic. Dropping its payload could panic again.
            if let Err(payload) = catch_unwind(AssertUnwindSafe(job)) {
                let _ = catch_unwind(AssertUnwindSafe(|| drop(payload))).map_err(std::mem::forget);
            }
        }
    }
}

/// Sleeps until there is a job, or until it is time to poll.
#[inline]
fn wait_for_work() -> MutexGuard<'static, Work> {
    let work = lock(&WORK);
    if !work.jobs.is_empty() {
        return work;
    }
    let timeout = if work.watches.is_empty() && work.delayed.is_empty() {
        Duration::MAX
    } else {
        POLL_INTERVAL
    };
    let woken = WORK_CHANGED.wait_timeout(work, timeout);
    woken.unwrap_or_else(PoisonError::into_inner).0
}

#[inline]
fn poll_watches() {
    let watched: Vec<_> = lock(&WORK)
        .watches
        .iter()
        .map(|(&key, watch)| (key, watch.event.clone(), watch.status))
        .collect();
    for (key, event, wanted) in watched {
        if let Ok(status) = event.execution_status()
            && status <= wanted
        {
            post(Box::new(move || run_watch(key, status)));
        }
    }
}

/// Runs a watch's closure, unless it has run already.
#[inline]
fn run_watch(key: usize, status: i32) {
    let Some(watch) = lock(&WORK).watches.remove(&key) else {
        return;
    };
    let mut result = check_status(status);
    if result.is_ok() && watch.status == sys::CL_COMPLETE {
        // Only a wait makes the command's writes visible.
        result = watch.event.wait();
    }
    (watch.closure)(result);
}

/// Runs `closure` once, when `event` reaches `status` or fails. On an error it is dropped unrun.
#[inline]
pub(crate) fn watch(event: &RawEvent, status: i32, closure: OnStatus) -> Result<()> {
    #[inline]
    extern "system" fn status_reached(_: sys::cl_event, status: i32, key: *mut c_void) {
        let key = key.addr();
        post(Box::new(move || run_watch(key, status)));
    }

    start()?;
    let mut work = lock(&WORK);
    let key = work.last_key.wrapping_add(1);
    work.last_key = key;
    let watch = Watch {
        event: event.clone(),
        status,
        closure,
    };
    work.watches.insert(key, watch);
    if work.watches.len() == 1 {
        WORK_CHANGED.notify_one();
    }
    // Some drivers call back before the registration returns.
    drop(work);
    let data = std::ptr::without_provenance_mut(key);
    // SAFETY: the event is live, and `status_reached` reads through none of its arguments.
    let registered = unsafe {
        event
            .cl()
            .clSetEventCallback(event.as_raw(), status, Some(status_reached), data)
    };
    registered.or_else(|error| {
        let unrun = lock(&WORK).watches.remove(&key);
        // If polling has got there first, the closure has run as promised.
        if unrun.is_some() { Err(error) } else { Ok(()) }
    })
}

/// Drops `value` once `event` has ended. It blocks only if the driver refuses a callback.
#[inline]
pub(crate) fn drop_after(event: &RawEvent, value: KeepAlive) {
    let kept = value.clone();
    let ended = event.clone();
    let closure = move |result: Result<()>| {
        // An error may be that of a wait or a query, with the command still running.
        if result.is_err() {
            let _ = ended.wait_until_ended();
        }
        drop(kept);
    };
    if watch(event, sys::CL_COMPLETE, Box::new(closure)).is_err() {
        let _ = event.wait_until_ended();
    }
}

/// Wraps `value`, so that the thread drops it a while after the result is dropped.
#[inline]
pub(crate) fn with_late_drop(value: KeepAlive) -> KeepAlive {
    struct LateDrop(KeepAlive);

    impl Drop for LateDrop {
        #[inline]
        fn drop(&mut self) {
            if start().is_ok() {
                let entry = (Instant::now() + DELAY, self.0.clone());
                lock(&WORK).delayed.push_back(entry);
                WORK_CHANGED.notify_one();
            }
        }
    }

    std::sync::Arc::new(LateDrop(value))
}

#[inline]
fn drop_delayed() {
    let mut work = lock(&WORK);
    if work.is_exiting {
        return;
    }
    let count = work
        .delayed
        .partition_point(|(time, _)| *time <= Instant::now());
    let due = Vec::from_iter(work.delayed.drain(..count));
    drop(work);
    drop(due);
}

type Destructor<T> = unsafe extern "system" fn(*mut T, *mut c_void);

/// Has `job` run when the driver calls the function that `register` hands to it.
///
/// # Safety
/// If `register` succeeds, the driver must call back at most once. If it fails, the driver must not.
pub(crate) unsafe fn on_destruction<T>(
    job: Job,
    register: &dyn Fn(Destructor<T>, *mut c_void) -> Result<()>,
) -> Result<()> {
    unsafe extern "system" fn destroyed<T>(_: *mut T, job: *mut c_void) {
        // SAFETY: this is the one call with the box that `on_destruction` gave up.
        post(*unsafe { Box::from_raw(job.cast::<Job>()) });
    }

    start()?;
    let job = Box::into_raw(Box::new(job));
    // SAFETY: the driver has refused the box, so it is still ours.
    register(destroyed::<T>, job.cast()).inspect_err(|_| drop(unsafe { Box::from_raw(job) }))
}
