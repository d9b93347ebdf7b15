//! Large transfers through a ring of pinned memory, which several threads fill or drain.
//!
//! A driver stages ordinary memory too, but on one thread, which is several times slower than the bus.

mod copy;
mod staged_transfer;
mod workers;

use super::{HostCopy, PinnedBlock};
use crate::Result;
use crate::objects::order::{EnqueueArgs, Timeline};
use crate::objects::support::sync::lock;
use staged_transfer::{RING_SIZE, Ring, StagedTransfer};
use std::ops::Range;
use std::sync::{Mutex, MutexGuard};
use workers::Workers;

/// A smaller transfer is over before the threads have woken.
pub(crate) const SMALLEST_STAGED: usize = 4 << 20;
/// From this size on, more than half of the threads are of use.
const ALL_THREADS_FROM: usize = 16 << 20;
/// Pinning the ring takes about as long as staging saves on this many bytes, so it waits for them.
const PIN_AFTER: usize = 128 << 20;
/// With fewer threads, the driver's own staging is as quick. Streaming stores halve the number.
const FEWEST_THREADS: usize = if cfg!(target_arch = "x86_64") { 2 } else { 4 };
const MOST_THREADS: usize = 8;

/// Whether a context stages large transfers; see [`Context::set_staging`](crate::Context::set_staging).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Staging {
    /// Where it is quicker: on a discrete GPU, with several cores. The default.
    Auto,
    /// Every transfer is one call to the driver.
    Never,
    /// On any device and any number of cores, from the first large transfer on.
    Always,
}

/// What a context needs for staging.
pub(crate) struct Stager {
    /// The addresses of the context's pinned vectors, which need no staging.
    pub(crate) pinned_ranges: Mutex<Vec<Range<usize>>>,
    /// Locked for the length of a staged transfer.
    state: Mutex<State>,
}

struct State {
    mode: Staging,
    /// How many threads copy, the caller's included. Zero until the cores have been counted.
    threads: usize,
    /// Bytes transferred without staging before the ring was allocated.
    unstaged_bytes: usize,
    resources: Option<(Workers, Ring)>,
}

/// The sole use of a context's ring and threads.
pub(crate) struct StagerGuard<'a>(MutexGuard<'a, State>);

impl Stager {
    pub(crate) fn new() -> Self {
        Self {
            pinned_ranges: Mutex::new(Vec::new()),
            state: Mutex::new(State {
                mode: Staging::Auto,
                threads: 0,
                unstaged_bytes: 0,
                resources: None,
            }),
        }
    }

    /// Changes the mode, and frees the ring and the threads.
    pub(crate) fn reset(&self, mode: Staging) {
        let mut state = lock(&self.state);
        state.mode = mode;
        state.unstaged_bytes = 0;
        state.resources = None;
    }

    /// Takes the ring for a copy of `size` bytes at `host`. `None` means that the plain call is
    /// better, or that staging cannot be set up.
    pub(crate) fn acquire(
        &self,
        host: *const u8,
        size: usize,
        crosses_a_bus: &dyn Fn() -> Result<bool>,
        pin: &dyn Fn(usize) -> Result<PinnedBlock>,
    ) -> Option<StagerGuard<'_>> {
        let mut state = self.state.try_lock().ok()?;
        let is_optional = state.mode == Staging::Auto;
        if state.mode == Staging::Never
            || self.is_pinned(host)
            || (is_optional && !crosses_a_bus().ok()?)
        {
            return None;
        }
        if state.threads == 0 {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            state.threads = cores.min(MOST_THREADS);
        }
        if is_optional && state.threads < FEWEST_THREADS {
            return None;
        }
        if state.resources.is_none() {
            state.unstaged_bytes = state.unstaged_bytes.saturating_add(size);
            if is_optional && state.unstaged_bytes < PIN_AFTER {
                return None;
            }
            // After a failure, as many bytes pass before the next attempt.
            state.unstaged_bytes = 0;
            let ring = Ring::new(pin(RING_SIZE).ok()?);
            state.resources = Some((Workers::new(state.threads - 1)?, ring));
        }
        Some(StagerGuard(state))
    }

    fn is_pinned(&self, host: *const u8) -> bool {
        lock(&self.pinned_ranges)
            .iter()
            .any(|bytes| bytes.contains(&host.addr()))
    }
}

impl StagerGuard<'_> {
    /// Makes the whole copy as the call of one ordered command, and ends it with a marker.
    ///
    /// Ordering holds its locks meanwhile, so no command gets between the chunks.
    ///
    /// # Safety
    /// `args` must be `timeline`'s, and the host's memory be valid for the copy until their event ends.
    pub(crate) unsafe fn enqueue(
        &mut self,
        timeline: &Timeline,
        args: EnqueueArgs,
        copy: &HostCopy<'_>,
    ) -> Result<()> {
        // Waiting for a user event under those locks could keep its setter from ever setting it.
        let may_wait = !timeline.context.user_events.any_awaited();
        let Some((workers, ring)) = self.0.resources.as_mut().filter(|_| may_wait) else {
            return (copy.enqueue_part)(args, 0..copy.size, copy.host);
        };
        let threads = if copy.size < ALL_THREADS_FROM {
            MOST_THREADS / 2
        } else {
            MOST_THREADS
        };
        let mut result = Ok(());
        // SAFETY: the host's memory is valid, and `run` returns only when every thread has left it.
        unsafe {
            let transfer = StagedTransfer::new(copy, ring);
            workers.run(threads - 1, &|| transfer.copy_pieces(), &mut || {
                result = transfer.drive(timeline, args)
            });
        }
        result.and_then(|()| args.marker())
    }
}
