//! Threads that sleep until there is a job to share.

use crate::objects::support::sync::{lock, spawn};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

type Job<'a> = dyn Fn() + Sync + 'a;

/// Its threads end when it is dropped.
pub(super) struct Workers {
    shared: Arc<Shared>,
    threads: Vec<JoinHandle<()>>,
}

struct Shared {
    state: Mutex<State>,
    job_posted: Condvar,
    job_finished: Condvar,
}

struct State {
    /// Valid while `wanted` or `busy` is not zero.
    job: *const Job<'static>,
    /// How many more threads may take the job.
    wanted: usize,
    /// How many threads are running it.
    busy: usize,
    is_stopping: bool,
}

// SAFETY: the job is `Sync`.
unsafe impl Send for State {}

impl Workers {
    /// Starts `size` threads, unless the system refuses one.
    pub(super) fn new(size: usize) -> Option<Self> {
        let mut workers = Self {
            shared: Arc::new(Shared {
                state: Mutex::new(State {
                    job: &|| (),
                    wanted: 0,
                    busy: 0,
                    is_stopping: false,
                }),
                job_posted: Condvar::new(),
                job_finished: Condvar::new(),
            }),
            threads: Vec::new(),
        };
        while workers.threads.len() < size {
            let shared = workers.shared.clone();
            let thread = spawn("clbind-staging", Box::new(move || shared.serve()));
            workers.threads.push(thread.ok()?);
        }
        Some(workers)
    }

    /// Runs `own_job` here, and `job` on up to `helpers` threads, if they wake before that returns.
    /// Returns once all have.
    pub(super) fn run(&mut self, helpers: usize, job: &Job<'_>, own_job: &mut dyn FnMut()) {
        let mut state = lock(&self.shared.state);
        // SAFETY: only the lifetime changes, and no thread has the job when this function ends.
        state.job = unsafe { std::mem::transmute::<&Job<'_>, &Job<'static>>(job) };
        state.wanted = helpers;
        drop(state);
        self.shared.job_posted.notify_all();
        work(own_job);
        state = lock(&self.shared.state);
        state.wanted = 0;
        while state.busy > 0 {
            state = wait(&self.shared.job_finished, state);
        }
    }
}

impl Shared {
    fn serve(&self) {
        let mut state = lock(&self.state);
        while !state.is_stopping {
            let job = state.job;
            if state.wanted == 0 {
                state = wait(&self.job_posted, state);
                continue;
            }
            state.wanted -= 1;
            state.busy += 1;
            drop(state);
            // SAFETY: `run` waits for this thread.
            work(&mut unsafe { &*job });
            state = lock(&self.state);
            state.busy -= 1;
            if state.busy == 0 {
                self.job_finished.notify_one();
            }
        }
    }
}

/// With this ABI a panic aborts. Unwinding would free what the other threads and the driver still use.
#[allow(improper_ctypes_definitions)]
#[inline]
extern "C" fn work(job: &mut dyn FnMut()) {
    job();
}

#[inline]
fn wait<'a>(condition: &Condvar, state: MutexGuard<'a, State>) -> MutexGuard<'a, State> {
    condition
        .wait(state)
        .unwrap_or_else(PoisonError::into_inner)
}

impl Drop for Workers {
    #[inline]
    fn drop(&mut self) {
        lock(&self.shared.state).is_stopping = true;
        self.shared.job_posted.notify_all();
        while let Some(thread) = self.threads.pop() {
            let _ = thread.join();
        }
    }
}
