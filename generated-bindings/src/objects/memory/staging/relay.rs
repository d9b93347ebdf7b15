//! One staged transfer, through a ring of pinned bays.
//!
//! The device moves a chunk at a time, and threads copy a piece at a time. Only the caller's thread
//! talks to the driver.

use super::copy::stream;
use crate::objects::command::{Backoff, Slots, with_event};
use crate::objects::memory::pinned::Pinned;
use crate::objects::memory::transfer::{Direction, Move};
use crate::{Context, Event, Queue, Result, sys};
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

/// What the device moves with one command, and a bay holds.
const CHUNK: usize = 1 << 20;
const BAYS: usize = 32;

/// Pinned memory for as many chunks as can be under way.
pub(super) struct Ring {
    memory: Pinned,
    /// Each transfer goes on where the last one ended: the device writes at a fraction of its speed to
    /// a bay that is still in a core's cache.
    next_bay: usize,
}

impl Ring {
    pub(super) fn new(context: &Context) -> Result<Self> {
        Ok(Self {
            memory: Pinned::new(context, BAYS * CHUNK)?,
            next_bay: 0,
        })
    }
}

pub(super) struct Relay<'a> {
    whole: &'a Move<'a>,
    ring: *mut u8,
    first_bay: usize,
    chunks: usize,
    pieces_per_chunk: usize,
    /// How many pieces threads have taken on.
    claimed: AtomicUsize,
    /// How many chunks the device has moved.
    moved: AtomicUsize,
    /// How many pieces have been copied to or from each bay, over all its chunks.
    copied: [AtomicUsize; BAYS],
    failed: AtomicBool,
}

// SAFETY: the counters give each byte of the ring and of the host's memory to one thread at a time.
unsafe impl Sync for Relay<'_> {}

impl<'a> Relay<'a> {
    /// # Safety
    /// `whole` must be fit to enqueue.
    pub(super) unsafe fn new(whole: &'a Move<'a>, ring: &'a mut Ring) -> Self {
        let (first_bay, chunks) = (ring.next_bay, whole.size().div_ceil(CHUNK));
        ring.next_bay = (first_bay + chunks) % BAYS;
        Self {
            whole,
            ring: ring.memory.start,
            first_bay,
            chunks,
            // Small pieces get a short transfer going. Large ones keep threads from faulting the same
            // huge page in at once.
            pieces_per_chunk: match chunks {
                ..32 => 8,
                32..128 => 2,
                _ => 1,
            },
            claimed: AtomicUsize::new(0),
            moved: AtomicUsize::new(0),
            copied: [const { AtomicUsize::new(0) }; BAYS],
            failed: AtomicBool::new(false),
        }
    }

    /// Copies pieces until none is left or the transfer has failed.
    pub(super) fn help(&self) {
        let mut backoff = Backoff::new();
        while self.claimed.load(Relaxed) < self.pieces(self.chunks) && !self.failed.load(Relaxed) {
            if self.copy_a_piece() {
                backoff = Backoff::new();
            } else {
                backoff.pause();
            }
        }
    }

    /// Makes the transfer, with or without help. No chunk is in flight afterwards.
    ///
    /// # Safety
    /// The slots must be `queue`'s, of the memory's context, and not block.
    pub(super) unsafe fn lead(&self, queue: &Queue, slots: Slots) -> Result<()> {
        let mut flights = [const { None }; BAYS];
        // SAFETY: the caller's promise, and the flights are outlasted.
        let result = unsafe { self.move_chunks(queue, slots, &mut flights) };
        self.failed.store(result.is_err(), Relaxed);
        for flight in &flights {
            let _ = flight.as_ref().map(Event::outlast);
        }
        self.help();
        result
    }

    /// # Safety
    /// As for [`lead`](Self::lead), and the ring must outlast what is left in `flights`.
    unsafe fn move_chunks(
        &self,
        queue: &Queue,
        slots: Slots,
        flights: &mut [Option<Event>; BAYS],
    ) -> Result<()> {
        let (mut sent, mut moved, mut backoff) = (0usize, 0, Backoff::new());
        while moved < self.chunks {
            // The next chunk can go once the copying has got this far: a write's bay must be full, and a
            // read's be empty.
            let due = match self.whole.direction {
                Direction::ToDevice => sent + 1,
                Direction::ToHost => (sent + 1).saturating_sub(BAYS),
            };
            let sends = sent < self.chunks && (due == 0 || self.is_copied(due - 1));
            if sends {
                let (bytes, bay) = self.locate(sent, CHUNK);
                let start = self.whole.bytes.start;
                let chunk = Move {
                    bytes: start + bytes.start..start + bytes.end,
                    host: bay,
                    ..*self.whole
                };
                // SAFETY: the caller's promise, and no thread touches the bay until the chunk has moved.
                let mut call = |slots| unsafe { chunk.enqueue(slots) };
                flights[sent % BAYS] = Some(with_event(queue, slots, &mut call)?);
                sent += 1;
                queue.flush()?;
            }
            let oldest = &mut flights[moved % BAYS];
            let landed = match oldest {
                Some(event) => event.command_execution_status()?.as_raw() <= sys::CL_COMPLETE,
                None => false,
            };
            if !landed {
                if sends || self.copy_a_piece() {
                    backoff = Backoff::new();
                    continue;
                }
                // Blocking now would hold up a chunk that is about to be ready.
                if oldest.is_none() || (sent < self.chunks && self.copyable() >= due) {
                    backoff.pause();
                    continue;
                }
            }
            if let Some(event) = oldest.take() {
                event.outlast()?;
                moved += 1;
                self.moved.store(moved, Release);
                backoff = Backoff::new();
            }
        }
        Ok(())
    }

    /// Says whether there was one that could be copied now.
    #[inline]
    fn copy_a_piece(&self) -> bool {
        let mut piece = self.claimed.load(Relaxed);
        loop {
            if piece >= self.pieces(self.copyable()) {
                return false;
            }
            match self
                .claimed
                .compare_exchange(piece, piece + 1, Relaxed, Relaxed)
            {
                Ok(_) => break,
                Err(next) => piece = next,
            }
        }
        let (bytes, bay) = self.locate(piece, CHUNK / self.pieces_per_chunk);
        // SAFETY: the piece is this thread's, within the transfer, and the device is done with its bay.
        unsafe {
            let (host, size) = (self.whole.host.add(bytes.start), bytes.end - bytes.start);
            match self.whole.direction {
                Direction::ToDevice => stream(host, bay, size),
                Direction::ToHost => stream(bay, host, size),
            }
        }
        self.copied[piece / self.pieces_per_chunk % BAYS].fetch_add(1, Release);
        true
    }

    /// How many chunks, from the first on, have a bay that the device is done with.
    fn copyable(&self) -> usize {
        let moved = self.moved.load(Acquire);
        match self.whole.direction {
            Direction::ToDevice => self.chunks.min(moved + BAYS),
            Direction::ToHost => moved,
        }
    }

    #[inline]
    fn is_copied(&self, chunk: usize) -> bool {
        self.copied[chunk % BAYS].load(Acquire) >= self.pieces(chunk / BAYS + 1)
    }

    #[inline]
    fn pieces(&self, chunks: usize) -> usize {
        chunks * self.pieces_per_chunk
    }

    /// The transfer's bytes in a chunk or piece, and their place in the ring. A piece can have none.
    fn locate(&self, index: usize, size: usize) -> (Range<usize>, *mut u8) {
        let (start, end) = (index * size, self.whole.size());
        let in_ring = (self.first_bay * CHUNK + start) % (BAYS * CHUNK);
        (
            end.min(start)..end.min(start + size),
            self.ring.wrapping_add(in_ring),
        )
    }
}
