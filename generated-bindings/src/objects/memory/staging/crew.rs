//! Threads that sleep until there is a job to share.

use crate::objects::support::handle::lock;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{Builder, JoinHandle};

type Job<'a> = dyn Fn() + Sync + 'a;

/// Its threads end when it is dropped.
pub(super) struct Crew {
    shared: Arc<Shared>,
    threads: Vec<JoinHandle<()>>,
}

struct Shared {
    board: Mutex<Board>,
    called: Condvar,
    done: Condvar,
}

struct Board {
    /// Valid while a seat is open or busy.
    job: *const Job<'static>,
    open_seats: usize,
    busy_seats: usize,
    dismissed: bool,
}

// SAFETY: the job is `Sync`.
unsafe impl Send for Board {}

impl Crew {
    /// Starts `size` threads, unless the system refuses one.
    pub(super) fn new(size: usize) -> Option<Self> {
        let mut crew = Self {
            shared: Arc::new(Shared {
                board: Mutex::new(Board {
                    job: &|| (),
                    open_seats: 0,
                    busy_seats: 0,
                    dismissed: false,
                }),
                called: Condvar::new(),
                done: Condvar::new(),
            }),
            threads: Vec::new(),
        };
        while crew.threads.len() < size {
            let shared = crew.shared.clone();
            let builder = Builder::new().name(String::from("clbind-staging"));
            crew.threads
                .push(builder.spawn(move || shared.serve()).ok()?);
        }
        Some(crew)
    }

    /// Runs `lead` here, and `job` on up to `helpers` threads, if they wake before that returns.
    /// Returns once all have.
    pub(super) fn run(&mut self, helpers: usize, job: &Job<'_>, lead: &mut dyn FnMut()) {
        let mut board = lock(&self.shared.board);
        // SAFETY: only the lifetime changes, and no seat is open or busy when this function ends.
        board.job = unsafe { std::mem::transmute::<&Job<'_>, &Job<'static>>(job) };
        board.open_seats = helpers;
        drop(board);
        self.shared.called.notify_all();
        work(lead);
        board = lock(&self.shared.board);
        board.open_seats = 0;
        while board.busy_seats > 0 {
            board = wait(&self.shared.done, board);
        }
    }
}

impl Shared {
    fn serve(&self) {
        let mut board = lock(&self.board);
        while !board.dismissed {
            let job = board.job;
            if board.open_seats == 0 {
                board = wait(&self.called, board);
                continue;
            }
            board.open_seats -= 1;
            board.busy_seats += 1;
            drop(board);
            // SAFETY: `run` waits for this seat.
            work(&mut unsafe { &*job });
            board = lock(&self.board);
            board.busy_seats -= 1;
            if board.busy_seats == 0 {
                self.done.notify_one();
            }
        }
    }
}

/// With this ABI a panic aborts. Unwinding would free what the other seats and the driver still use.
#[allow(improper_ctypes_definitions)]
#[inline]
extern "C" fn work(job: &mut dyn FnMut()) {
    job();
}

#[inline]
fn wait<'a>(news: &Condvar, board: MutexGuard<'a, Board>) -> MutexGuard<'a, Board> {
    news.wait(board).unwrap_or_else(PoisonError::into_inner)
}

impl Drop for Crew {
    #[inline]
    fn drop(&mut self) {
        lock(&self.shared.board).dismissed = true;
        self.shared.called.notify_all();
        while let Some(thread) = self.threads.pop() {
            let _ = thread.join();
        }
    }
}
