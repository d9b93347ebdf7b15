//! Large transfers through pinned chunks, which several threads fill or drain.
//!
//! A driver stages pageable memory too, but on one thread, which is several times slower than the bus.

mod copy;
mod crew;
mod relay;

use super::transfer::Move;
use super::{Linear, Place};
use crate::objects::command::{MapChange, Request, Slots, marker};
use crate::objects::gate;
use crate::objects::state::raw_query;
use crate::objects::support::handle::lock;
use crate::{Context, Device, DeviceType, Event, Queue, Result, sys};
use crew::Crew;
use relay::{Relay, Ring};
use std::ops::Range;
use std::sync::{Mutex, MutexGuard};

/// Smaller transfers are over before the threads have woken.
pub(super) const STAGE_FROM: usize = 4 << 20;
/// From this size on, more than half of the threads are of use.
const ALL_THREADS_FROM: usize = 16 << 20;
/// Pinning takes about as long as staging saves on this many bytes, so it waits until they have come.
const PIN_AFTER: usize = 128 << 20;
/// With fewer, the driver's own staging is as quick. Streaming stores halve the number.
const FEWEST_THREADS: usize = if cfg!(target_arch = "x86_64") { 2 } else { 4 };
const MOST_THREADS: usize = 8;

/// Whether a context stages large transfers; see [`Context::set_staging`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Staging {
    /// Where it is quicker: on a discrete GPU, with several cores. The default.
    Auto,
    /// Every transfer is one call to the driver.
    Never,
    /// On any device and any number of cores, from the first large transfer on.
    Always,
}

/// A context's share of staging. Nothing in it keeps the context alive.
pub(crate) struct Stage {
    /// The addresses of the context's pinned vectors.
    pub(super) pinned: Mutex<Vec<Range<usize>>>,
    /// Locked for the length of a staged transfer.
    state: Mutex<State>,
}

struct State {
    mode: Staging,
    /// With the caller's; zero until the cores have been counted.
    threads: usize,
    /// The bytes that went unstaged for want of the equipment.
    forgone: usize,
    equipment: Option<(Crew, Ring)>,
}

impl Stage {
    pub(crate) fn new() -> Self {
        Self {
            pinned: Mutex::new(Vec::new()),
            state: Mutex::new(State {
                mode: Staging::Auto,
                threads: 0,
                forgone: 0,
                equipment: None,
            }),
        }
    }

    fn is_pinned(&self, host: *const u8) -> bool {
        for bytes in &*lock(&self.pinned) {
            if bytes.start <= host.addr() && host.addr() < bytes.end {
                return true;
            }
        }
        false
    }
}

impl Context {
    /// Chooses whether large transfers are staged, and frees what staging holds.
    ///
    /// A staged `write`, `read`, `read_vec` or `buffer_from` goes through pinned chunks, which up to
    /// eight threads copy. The context makes the threads and 32 MiB of pinned memory once 128 MiB
    /// of such transfers have come, and keeps them until it is dropped. The transfer is ordered as one command.
    ///
    /// Transfers are not staged if they are under 4 MiB, use a [`PinnedVec`](crate::PinnedVec), do not
    /// block or return an event, nor while a command waits on a user event or another one is staged.
    #[inline]
    pub fn set_staging(&self, mode: Staging) {
        let mut state = lock(&self.0.state().stage.state);
        (state.mode, state.forgone, state.equipment) = (mode, 0, None);
    }
}

/// The sole use of a context's equipment, which exists.
pub(super) struct Lease<'a>(MutexGuard<'a, State>);

impl<'a> Lease<'a> {
    /// `None` where the plain call is better for `size` bytes at `host`, or staging cannot be set up.
    /// `memory` is what they go to or come from, if that exists yet.
    pub(super) fn new(
        context: &'a Context,
        device: &Device,
        memory: Option<&Linear>,
        host: *const u8,
        size: usize,
    ) -> Option<Self> {
        let stage = &context.0.state().stage;
        let mut guard = stage.state.try_lock().ok()?;
        let state = &mut *guard;
        if state.mode == Staging::Never || gate::is_closed() || stage.is_pinned(host) {
            return None;
        }
        let optional = state.mode == Staging::Auto;
        if optional && !matches!(crosses_a_bus(device, memory), Ok(true)) {
            return None;
        }
        if state.threads == 0 {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            state.threads = cores.min(MOST_THREADS);
        }
        if optional && state.threads < FEWEST_THREADS {
            return None;
        }
        if state.equipment.is_none() {
            state.forgone = state.forgone.saturating_add(size);
            if optional && state.forgone < PIN_AFTER {
                return None;
            }
            // After a failure, as many bytes pass before the next attempt.
            state.forgone = 0;
            let ring = Ring::new(context).ok()?;
            state.equipment = Some((Crew::new(state.threads - 1)?, ring));
        }
        Some(Self(guard))
    }

    /// Makes the transfer, as one use of its allocation, and waits for it. `false` means that
    /// a user event got in the way, and the plain call is still to be made.
    ///
    /// # Safety
    /// As for [`Move::enqueue`], but the context is checked here.
    pub(super) unsafe fn transfer(
        mut self,
        queue: &Queue,
        after: &[&Event],
        whole: &Move<'_>,
    ) -> Result<bool> {
        let request = Request {
            touches: &[whole.touch()],
            after,
            keep_event: false,
            awaited: false,
            map: MapChange::None,
        };
        let mut staged = false;
        // The allocation's record stays locked during the call, so nothing gets between the chunks.
        request.enqueue(queue, &mut |slots| {
            // Whoever sets a user event may need that record first. With the pass, no command that waits
            // on one can get ahead of a chunk.
            let _pass = queue.pass();
            if !gate::is_closed() {
                // SAFETY: the caller's promise, and `enqueue` has checked the context.
                unsafe { self.relay(queue, slots, whole)? };
                staged = true;
            }
            if slots.event.is_null() && staged {
                return Ok(());
            }
            // SAFETY: `enqueue` fills the slots.
            unsafe { marker(slots) }
        })?;
        Ok(staged)
    }

    /// # Safety
    /// As for [`Move::enqueue`].
    unsafe fn relay(&mut self, queue: &Queue, slots: Slots, whole: &Move<'_>) -> Result<()> {
        let Some((crew, ring)) = &mut self.0.equipment else {
            unreachable!("a lease has the equipment")
        };
        let mut result = Ok(());
        let threads = match whole.size() {
            ..ALL_THREADS_FROM => MOST_THREADS / 2,
            _ => MOST_THREADS,
        };
        // SAFETY: the caller's promise.
        unsafe {
            let relay = Relay::new(whole, ring);
            crew.run(threads - 1, &|| relay.help(), &mut || {
                result = relay.lead(queue, slots)
            });
        }
        result
    }
}

/// Whether `device` is a GPU with memory of its own, and `memory` lies there.
fn crosses_a_bus(device: &Device, memory: Option<&Linear>) -> Result<bool> {
    if device.host_unified_memory()? || !device.device_type()?.contains(DeviceType::GPU) {
        return Ok(false);
    }
    let raw = match memory.map(|memory| (memory.place, memory.raw)) {
        Some((Place::Object, raw)) => raw,
        #[cfg(feature = "cl_intel_unified_shared_memory")]
        Some((Place::Usm(_), _)) => return Ok(false),
        _ => return Ok(true),
    };
    let platform = device.cached_platform();
    // SAFETY: the buffer is live, and this query gives flags.
    let flags: sys::cl_mem_flags =
        unsafe { raw_query!(platform.clGetMemObjectInfo(raw, CL_MEM_FLAGS)) }.unsigned()?;
    Ok(flags & (sys::CL_MEM_USE_HOST_PTR | sys::CL_MEM_ALLOC_HOST_PTR) == 0)
}
