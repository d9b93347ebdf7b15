//! The thread on which closures run.
//!
//! Blocking or releasing objects inside a driver's callback is undefined, so the C trampolines only
//! post here. Those that a driver may never call, or call late, carry a number instead of a pointer.

use crate::objects::event::outcome;
use crate::objects::support::handle::lock;
use crate::raw::error::refuse;
use crate::{Event, ExecutionStatus, Result, sys};
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_void};
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

/// PoCL never calls back for a failed event, so the thread also looks for itself this often.
const POLL_EVERY: Duration = Duration::from_millis(100);

pub(crate) type Job = Box<dyn FnOnce() + Send>;
pub(crate) type OnMessage = Box<dyn Fn(&str) + Send + Sync>;

struct Watch {
    event: Event,
    status: ExecutionStatus,
    run: Box<dyn FnOnce(Result<()>) + Send>,
}

struct Board {
    started: bool,
    poll_now: bool,
    next_id: usize,
    jobs: Vec<Job>,
    watches: BTreeMap<usize, Watch>,
    listeners: Vec<(usize, Weak<OnMessage>)>,
}

// Statics are never dropped, but every build would compile the code for it.
static BOARD: ManuallyDrop<Mutex<Board>> = ManuallyDrop::new(Mutex::new(Board {
    started: false,
    poll_now: false,
    next_id: 0,
    jobs: Vec::new(),
    watches: BTreeMap::new(),
    listeners: Vec::new(),
}));
static NEWS: Condvar = Condvar::new();

/// The board, with the thread running, and a number that nothing on it has.
#[inline]
fn open_board() -> Result<(MutexGuard<'static, Board>, usize)> {
    let mut board = lock(&BOARD);
    if !board.started {
        if let Err(error) = std::thread::Builder::new()
            .name("clbind-callbacks".into())
            .spawn(serve)
        {
            return refuse!(System, "the callback thread could not be started: {error}");
        }
        board.started = true;
    }
    board.next_id = board.next_id.wrapping_add(1);
    let id = board.next_id;
    Ok((board, id))
}

#[inline]
fn post(job: Job) {
    lock(&BOARD).jobs.push(job);
    NEWS.notify_one();
}

#[inline]
fn serve() {
    let mut polled = Instant::now();
    loop {
        let mut board = lock(&BOARD);
        if board.jobs.is_empty() && !board.poll_now {
            let patience = if board.watches.is_empty() {
                Duration::MAX
            } else {
                POLL_EVERY
            };
            board = NEWS
                .wait_timeout(board, patience)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
        }
        let mut jobs = std::mem::take(&mut board.jobs);
        if std::mem::take(&mut board.poll_now) || polled.elapsed() >= POLL_EVERY {
            polled = Instant::now();
            jobs.push(Box::new(poll));
        }
        drop(board);
        for job in jobs {
            // The panic hook has reported it; dropping the payload could panic again.
            if let Err(payload) = catch_unwind(AssertUnwindSafe(job)) {
                let _ = catch_unwind(AssertUnwindSafe(|| drop(payload))).map_err(std::mem::forget);
            }
        }
    }
}

#[inline]
fn poll() {
    let watched: Vec<_> = lock(&BOARD)
        .watches
        .iter()
        .map(|(&id, watch)| (id, watch.event.clone(), watch.status))
        .collect();
    for (id, event, wanted) in watched {
        if let Ok(status) = event.command_execution_status()
            && status.as_raw() <= wanted.as_raw()
        {
            post(Box::new(move || fire(id, status.as_raw())));
        }
    }
}

/// Runs a watch, unless it has run already.
#[inline]
fn fire(id: usize, status: i32) {
    let watch = lock(&BOARD).watches.remove(&id);
    if let Some(Watch {
        event,
        status: wanted,
        run,
    }) = watch
    {
        // Only waiting makes the command's writes visible.
        run(outcome(status).and_then(|()| {
            if wanted == ExecutionStatus::COMPLETE {
                event.wait()
            } else {
                Ok(())
            }
        }));
    }
}

/// Has the thread look at its events now instead of at its next round.
#[inline]
pub(crate) fn look_for_failures() {
    lock(&BOARD).poll_now = true;
    NEWS.notify_one();
}

/// Runs `run` once when `event` reaches `status` or fails. On an error it is dropped without running.
#[inline]
pub(crate) fn watch(
    event: &Event,
    status: ExecutionStatus,
    run: Box<dyn FnOnce(Result<()>) + Send>,
) -> Result<()> {
    #[inline]
    extern "system" fn reached(_: sys::cl_event, status: i32, id: *mut c_void) {
        let id = id.addr();
        post(Box::new(move || fire(id, status)));
    }

    let (mut board, id) = open_board()?;
    board.watches.insert(
        id,
        Watch {
            event: event.clone(),
            status,
            run,
        },
    );
    if board.watches.len() == 1 {
        NEWS.notify_one();
    }
    // Some drivers call back before the registration returns.
    drop(board);
    let data = std::ptr::without_provenance_mut(id);
    // SAFETY: the event is live, and the trampoline reads through nothing.
    let set = unsafe {
        event.cached_platform().functions().clSetEventCallback(
            event.as_raw(),
            status.as_raw(),
            Some(reached),
            data,
        )
    };
    set.or_else(|error| {
        let unrun = lock(&BOARD).watches.remove(&id);
        // If polling got there first, the closure has run as promised.
        if unrun.is_some() { Err(error) } else { Ok(()) }
    })
}

/// Drops `memory` once `event` has ended, without blocking unless the driver refuses a callback.
#[inline]
pub(crate) fn drop_after(event: &Event, memory: Arc<dyn Send + Sync>) {
    let kept = memory.clone();
    if event.on_complete(move |_| drop(kept)).is_err() {
        let _ = event.outlast();
    }
}

type Destructor<T> = unsafe extern "system" fn(*mut T, *mut c_void);

/// Has `job` run when the driver calls the function that `register` hands it.
///
/// # Safety
/// If `register` succeeds the driver must call back at most once, and otherwise never.
pub(crate) unsafe fn once<T>(
    job: Job,
    register: &dyn Fn(Destructor<T>, *mut c_void) -> Result<()>,
) -> Result<()> {
    unsafe extern "system" fn called<T>(_: *mut T, job: *mut c_void) {
        // SAFETY: this is the one call with the box that `once` gave up.
        post(*unsafe { Box::from_raw(job.cast::<Job>()) });
    }

    drop(open_board()?);
    let job = Box::into_raw(Box::new(job));
    // SAFETY: the driver has refused the box, so it is still ours.
    register(called::<T>, job.cast()).inspect_err(|_| drop(unsafe { Box::from_raw(job) }))
}

pub(crate) type RawListener =
    Option<unsafe extern "system" fn(*const c_char, *const c_void, usize, *mut c_void)>;

/// Passes a context's diagnostics to a closure, until it is dropped.
pub(crate) struct Listener {
    id: usize,
    /// Stored, so that only a program that listens compiles it.
    notify: RawListener,
    _closure: Arc<OnMessage>,
}

impl Listener {
    #[inline]
    pub(crate) fn new(closure: OnMessage) -> Result<Self> {
        let closure = Arc::new(closure);
        let (mut board, id) = open_board()?;
        board
            .listeners
            .retain(|(_, other)| other.strong_count() > 0);
        board.listeners.push((id, Arc::downgrade(&closure)));
        Ok(Self {
            id,
            notify: Some(heard),
            _closure: closure,
        })
    }

    /// The callback and its data, as `clCreateContext` takes them.
    #[inline]
    pub(crate) fn as_raw(&self) -> (RawListener, *mut c_void) {
        (self.notify, std::ptr::without_provenance_mut(self.id))
    }
}

#[inline]
unsafe extern "system" fn heard(
    text: *const c_char,
    details: *const c_void,
    _: usize,
    id: *mut c_void,
) {
    // Oclgrind passes the user's data in the place of the details.
    let id = if id.is_null() { details } else { id };
    let closure = lock(&BOARD)
        .listeners
        .iter()
        .find(|(other, _)| *other == id.addr())
        .and_then(|(_, closure)| closure.upgrade());
    if let Some(closure) = closure {
        let text = if text.is_null() {
            c""
        } else {
            // SAFETY: the driver passes a C string that is valid during the call.
            unsafe { CStr::from_ptr(text) }
        };
        let text = text.to_string_lossy().into_owned();
        post(Box::new(move || closure(&text)));
    }
}
