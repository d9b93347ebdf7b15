//! One staged transfer, through a ring of pinned slots.
//!
//! The device moves a chunk at a time, and threads copy a piece at a time. Only the caller's thread
//! talks to the driver.

use super::copy::stream;
use crate::objects::order::{EnqueueArgs, Timeline};
use crate::objects::support::sync::Backoff;
use crate::objects::transfer::{Direction, HostCopy, PinnedBlock};
use crate::objects::wait::RawEvent;
use crate::{Result, sys};
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

/// What the device moves with one command, and a slot holds.
const CHUNK: usize = 1 << 20;
const SLOTS: usize = 32;
pub(super) const RING_SIZE: usize = SLOTS * CHUNK;

/// Pinned memory for as many chunks as can be under way.
pub(super) struct Ring {
    memory: PinnedBlock,
    /// Each transfer goes on where the last one ended: the device writes at a fraction of its speed to
    /// a slot that is still in a core's cache.
    next_slot: usize,
}

impl Ring {
    /// `memory` must have `RING_SIZE` bytes.
    pub(super) fn new(memory: PinnedBlock) -> Self {
        Self {
            memory,
            next_slot: 0,
        }
    }
}

pub(super) struct StagedTransfer<'a> {
    copy: &'a HostCopy<'a>,
    ring: *mut u8,
    first_slot: usize,
    chunks: usize,
    pieces_per_chunk: usize,
    /// How many pieces threads have taken on.
    claimed: AtomicUsize,
    /// How many chunks the device has moved.
    moved: AtomicUsize,
    /// How many pieces have been copied to or from each slot, over all its chunks.
    copied: [AtomicUsize; SLOTS],
    failed: AtomicBool,
}

// SAFETY: the counters give each byte of the ring and of the host's memory to one thread at a time.
unsafe impl Sync for StagedTransfer<'_> {}

impl<'a> StagedTransfer<'a> {
    /// # Safety
    /// The host's memory must be valid for the copy while the result lives.
    pub(super) unsafe fn new(copy: &'a HostCopy<'a>, ring: &'a mut Ring) -> Self {
        let first_slot = ring.next_slot;
        let chunks = copy.size.div_ceil(CHUNK);
        ring.next_slot = (first_slot + chunks) % SLOTS;
        Self {
            copy,
            ring: ring.memory.start,
            first_slot,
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
            copied: [const { AtomicUsize::new(0) }; SLOTS],
            failed: AtomicBool::new(false),
        }
    }

    /// Copies pieces until none is left or the transfer has failed.
    pub(super) fn copy_pieces(&self) {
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
    /// `args` must be `timeline`'s, and not block.
    pub(super) unsafe fn drive(&self, timeline: &Timeline, args: EnqueueArgs) -> Result<()> {
        let mut in_flight = [const { None }; SLOTS];
        // SAFETY: the arguments are the timeline's, and the loop below waits for what is left in flight.
        let result = unsafe { self.move_chunks(timeline, args, &mut in_flight) };
        self.failed.store(result.is_err(), Relaxed);
        for event in &in_flight {
            let _ = event.as_ref().map(RawEvent::wait_until_ended);
        }
        self.copy_pieces();
        result
    }

    /// # Safety
    /// As for [`drive`](Self::drive), and the ring must outlast what is left in `in_flight`.
    unsafe fn move_chunks(
        &self,
        timeline: &Timeline,
        args: EnqueueArgs,
        in_flight: &mut [Option<RawEvent>; SLOTS],
    ) -> Result<()> {
        let mut sent = 0usize;
        let mut moved = 0;
        let mut backoff = Backoff::new();
        while moved < self.chunks {
            // The next chunk can go once the copying has got this far: a write's slot must be full, and a
            // read's be empty.
            let due = match self.copy.direction {
                Direction::ToDevice => sent + 1,
                Direction::ToHost => (sent + 1).saturating_sub(SLOTS),
            };
            let sends = sent < self.chunks && (due == 0 || self.is_copied(due - 1));
            if sends {
                let (bytes, slot) = self.locate(sent, CHUNK);
                let mut raw = std::ptr::null_mut();
                let event = &raw mut raw;
                (self.copy.enqueue_part)(EnqueueArgs { event, ..args }, bytes, slot)?;
                sent += 1;
                // SAFETY: the command comes with one reference to its event, and the timeline is in use.
                unsafe {
                    in_flight[(sent - 1) % SLOTS] =
                        Some(RawEvent::own(args.cl.get(), raw, timeline.must_poll()));
                    timeline.flush()?;
                }
            }
            let oldest = &mut in_flight[moved % SLOTS];
            let has_ended = match oldest {
                Some(event) => event.execution_status()? <= sys::CL_COMPLETE,
                None => false,
            };
            if !has_ended {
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
                event.wait_until_ended()?;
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
        let (bytes, slot) = self.locate(piece, CHUNK / self.pieces_per_chunk);
        // SAFETY: the piece is this thread's, within the transfer, and the device is done with its slot.
        unsafe {
            let host = self.copy.host.add(bytes.start);
            let size = bytes.end - bytes.start;
            match self.copy.direction {
                Direction::ToDevice => stream(host, slot, size),
                Direction::ToHost => stream(slot, host, size),
            }
        }
        self.copied[piece / self.pieces_per_chunk % SLOTS].fetch_add(1, Release);
        true
    }

    /// How many chunks, from the first on, have a slot that the device is done with.
    fn copyable(&self) -> usize {
        let moved = self.moved.load(Acquire);
        match self.copy.direction {
            Direction::ToDevice => self.chunks.min(moved + SLOTS),
            Direction::ToHost => moved,
        }
    }

    #[inline]
    fn is_copied(&self, chunk: usize) -> bool {
        self.copied[chunk % SLOTS].load(Acquire) >= self.pieces(chunk / SLOTS + 1)
    }

    #[inline]
    fn pieces(&self, chunks: usize) -> usize {
        chunks * self.pieces_per_chunk
    }

    /// The transfer's bytes in a chunk or piece, and their place in the ring. A piece can have none.
    fn locate(&self, index: usize, size: usize) -> (Range<usize>, *mut u8) {
        let start = index * size;
        let end = self.copy.size;
        let in_ring = (self.first_slot * CHUNK + start) % RING_SIZE;
        (
            end.min(start)..end.min(start + size),
            self.ring.wrapping_add(in_ring),
        )
    }
}
