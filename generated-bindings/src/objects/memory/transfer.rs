//! Reading, writing and copying ranges of elements.

use super::staging::{Lease, STAGE_FROM};
use super::{Linear, Storage, prefer_huge_pages};
use crate::objects::command::{Host, Slots, Touch};
use crate::{Borrows, Commands, Options, Result};
use std::ops::Range;

#[derive(Clone, Copy)]
pub(super) enum Direction {
    ToDevice,
    ToHost,
}

/// A transfer between `bytes` of `memory` and as many at `host`.
pub(super) struct Move<'a> {
    pub(super) direction: Direction,
    pub(super) memory: &'a Linear,
    pub(super) bytes: Range<usize>,
    pub(super) host: *mut u8,
}

impl Move<'_> {
    #[inline]
    pub(super) fn size(&self) -> usize {
        self.bytes.end - self.bytes.start
    }

    #[inline]
    pub(super) fn touch(&self) -> Touch<'_> {
        Touch {
            tracker: &self.memory.tracker,
            write: matches!(self.direction, Direction::ToDevice),
        }
    }

    /// # Safety
    /// The slots must be valid and of the memory's context, the bytes within it and not empty, and
    /// `host` valid for their length and the direction until the command has ended.
    #[inline]
    pub(super) unsafe fn enqueue(&self, slots: Slots) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match self.direction {
                Direction::ToDevice => self.memory.write(slots, &self.bytes, self.host.cast()),
                Direction::ToHost => self.memory.read(slots, &self.bytes, self.host.cast()),
            }
        }
    }
}

impl<O: Options> Commands<O> {
    /// Copies `data` into `target`, from element `offset` on.
    #[doc(alias = "clEnqueueWriteBuffer", alias = "clEnqueueSVMMemcpy")]
    pub fn write<'host, S: Storage>(
        &self,
        target: &mut S,
        offset: usize,
        data: &'host [S::Element],
    ) -> Result<O::Output>
    where
        O: Borrows<'host>,
    {
        let write = Move {
            direction: Direction::ToDevice,
            memory: target.linear(),
            bytes: target.linear().bytes::<S::Element>(offset, data.len())?,
            host: data.as_ptr().cast_mut().cast(),
        };
        // SAFETY: `Borrows` keeps the slice until the command has ended, and it is only read.
        unsafe { self.transfer(&write) }
    }

    /// Fills `out` from `source`, from element `offset` on.
    #[doc(alias = "clEnqueueReadBuffer")]
    pub fn read<'host, S: Storage>(
        &self,
        source: &S,
        offset: usize,
        out: &'host mut [S::Element],
    ) -> Result<O::Output>
    where
        O: Borrows<'host>,
    {
        let read = Move {
            direction: Direction::ToHost,
            memory: source.linear(),
            bytes: source.linear().bytes::<S::Element>(offset, out.len())?,
            host: out.as_mut_ptr().cast(),
        };
        // SAFETY: `Borrows` keeps the slice until the command has ended, and any bytes are a `Pod`.
        unsafe { self.transfer(&read) }
    }

    /// Copies `len` elements on the device. The two ranges must not overlap.
    #[doc(alias = "clEnqueueCopyBuffer")]
    pub fn copy<S: Storage>(
        &self,
        source: &S,
        source_offset: usize,
        target: &mut S,
        target_offset: usize,
        len: usize,
    ) -> Result<O::Output> {
        let (source, target) = (source.linear(), target.linear());
        self.copy_bytes(
            source,
            source.bytes::<S::Element>(source_offset, len)?,
            target,
            target.bytes::<S::Element>(target_offset, len)?,
        )
    }

    /// # Safety
    /// The bytes must be within the memory, and the host's valid for them until the command has ended.
    #[inline]
    pub(super) unsafe fn transfer(&self, whole: &Move<'_>) -> Result<O::Output> {
        if whole.size() == 0 {
            return self.nothing();
        }
        // An event stands for one command, whose type and times the caller may ask for.
        if O::BLOCKS && !O::EVENT && whole.size() >= STAGE_FROM {
            let queue = self.queue.0.state();
            let (memory, size) = (Some(whole.memory), whole.size());
            if let Some(lease) = Lease::new(&queue.context, &queue.device, memory, whole.host, size)
                // SAFETY: the caller's promise.
                && unsafe { lease.transfer(&self.queue, self.wait_list(), whole)? }
            {
                return self.direct_output();
            }
        }
        // SAFETY: the caller's promise, and `submit` checks the context.
        self.submit(&[whole.touch()], Host::Borrowed, |slots| unsafe {
            whole.enqueue(slots)
        })
    }

    /// The ranges are of one length and within their memory, which is of one kind.
    pub(crate) fn copy_bytes(
        &self,
        source: &Linear,
        from: Range<usize>,
        target: &Linear,
        to: Range<usize>,
    ) -> Result<O::Output> {
        if to.is_empty() {
            return self.nothing();
        }
        source.check_apart(&from, target, &to)?;
        let touches = [source.tracker.read(), target.tracker.write()];
        // SAFETY: the ranges are checked, and `submit` checks the context.
        self.submit(&touches, Host::Untouched, |slots| unsafe {
            target.copy(slots, &to, source, from.start)
        })
    }
}

impl<O: Options<Output = ()>> Commands<O> {
    /// Reads all of `source` into a new vector.
    pub fn read_vec<S: Storage>(&self, source: &S) -> Result<Vec<S::Element>> {
        let source = source.linear();
        let len = source.len::<S::Element>();
        let mut out = Vec::<S::Element>::new();
        if out.try_reserve_exact(len).is_err() {
            return crate::objects::support::convert::no_room(len, size_of::<S::Element>());
        }
        let read = Move {
            direction: Direction::ToHost,
            memory: source,
            bytes: 0..source.size(),
            host: out.as_mut_ptr().cast(),
        };
        prefer_huge_pages(read.host, read.size());
        // SAFETY: these options block, so the reserved elements are written when the length is set.
        unsafe {
            self.transfer(&read)?;
            out.set_len(len);
        }
        Ok(out)
    }
}
