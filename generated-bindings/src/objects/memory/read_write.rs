//! Reading and writing ranges of elements.

use super::{Memory, Storage};
use crate::objects::order::{Access, EnqueueArgs};
use crate::objects::queue::HostMemory;
use crate::objects::support::convert::no_room;
use crate::objects::transfer::{
    Direction, HostCopy, SMALLEST_STAGED, StagerGuard, prefer_huge_pages,
};
use crate::{
    Borrows, Commands, Context, Device, DeviceType, Error, Event, MemFlags, Options, Queue, Result,
};
use std::ops::Range;

/// A copy between `bytes` of `memory` and as many bytes at `host`.
pub(super) struct RangeCopy<'a> {
    pub(super) direction: Direction,
    pub(super) memory: &'a Memory,
    pub(super) bytes: Range<usize>,
    pub(super) host: *mut u8,
}

impl RangeCopy<'_> {
    #[inline]
    fn size(&self) -> usize {
        self.bytes.end - self.bytes.start
    }

    #[inline]
    fn access(&self) -> Access<'_> {
        match self.direction {
            Direction::ToDevice => self.memory.tracker.overwrite(&self.bytes),
            Direction::ToHost => self.memory.tracker.read().only(&self.bytes),
        }
    }

    #[inline]
    fn explain(&self, error: Error) -> Error {
        self.memory
            .explain_host_access(error, self.direction == Direction::ToDevice)
    }

    /// Enqueues the `part` of the copy, with `host` as its other side.
    ///
    /// # Safety
    /// The memory must be of the queue's context, and `part` within the copy and not empty. `host`
    /// must be valid for that many bytes, in this direction, until the command has ended.
    #[inline]
    unsafe fn enqueue(&self, args: EnqueueArgs, part: Range<usize>, host: *mut u8) -> Result<()> {
        let bytes = self.bytes.start + part.start..self.bytes.start + part.end;
        // SAFETY: both sides are valid for these bytes until the command has ended.
        unsafe {
            match self.direction {
                Direction::ToDevice => self.memory.location.write(args, &bytes, host.cast()),
                Direction::ToHost => self.memory.location.read(args, &bytes, host.cast()),
            }
        }
    }

    /// Makes the copy through the staging ring, and waits for it.
    ///
    /// # Safety
    /// The bytes must be within the memory and not empty, and `host` valid for them and the direction.
    pub(super) unsafe fn stage(
        &self,
        mut stager: StagerGuard<'_>,
        queue: &Queue,
        after: &[&Event],
    ) -> Result<Event> {
        let copy = HostCopy {
            direction: self.direction,
            host: self.host,
            size: self.size(),
            // SAFETY: ordering has checked the context, and staging passes parts of the copy with their memory.
            enqueue_part: &|args, part, host| unsafe { self.enqueue(args, part, host) },
        };
        // SAFETY: the arguments are the queue's, and the wait below keeps the host's memory borrowed.
        let event = queue.submit_ordered(&[self.access()], after, &mut |args| unsafe {
            stager.enqueue(queue.timeline(), args, &copy)
        })?;
        drop(stager);
        event.wait_until_ended().map(|()| event)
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
        let write = RangeCopy {
            direction: Direction::ToDevice,
            memory: target.memory(),
            bytes: target.memory().bytes::<S::Element>(offset, data.len())?,
            host: data.as_ptr().cast_mut().cast(),
        };
        // SAFETY: `Borrows` keeps the slice until the command has ended, and it is only read.
        unsafe { self.copy_range(&write) }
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
        let read = RangeCopy {
            direction: Direction::ToHost,
            memory: source.memory(),
            bytes: source.memory().bytes::<S::Element>(offset, out.len())?,
            host: out.as_mut_ptr().cast(),
        };
        // SAFETY: `Borrows` keeps the slice until the command has ended, and any bytes are a `Pod`.
        unsafe { self.copy_range(&read) }
    }

    /// # Safety
    /// The bytes must be within the memory, and the host's valid for them until the command has ended.
    #[inline]
    unsafe fn copy_range(&self, copy: &RangeCopy<'_>) -> Result<O::Output> {
        let queue = &self.queue;
        if copy.size() == 0 {
            return self.empty_command();
        }
        // An event stands for one command, whose type and times the caller may ask for.
        if O::BLOCKS
            && !O::EVENT
            && copy.size() >= SMALLEST_STAGED
            && let Some(stager) = queue.cached_context().stager(
                queue.cached_device(),
                Some(copy.memory),
                copy.host,
                copy.size(),
            )
        {
            // SAFETY: the copy is valid, and not empty.
            return match unsafe { copy.stage(stager, queue, self.wait_list()) } {
                Ok(event) => self.output(event),
                Err(error) => Err(copy.explain(error)),
            };
        }
        let host = HostMemory::Borrowed(copy.memory);
        // SAFETY: the copy is valid and not empty, and ordering checks the context.
        let call = |args| unsafe { copy.enqueue(args, 0..copy.size(), copy.host) };
        match self.try_submit_directly(1, |_| Some(copy.access()), host, call) {
            Some(Err(error)) => Err(copy.explain(error)),
            Some(output) => output,
            None => self.submit(&[copy.access()], host, call),
        }
    }
}

impl<O: Options<Output = ()>> Commands<O> {
    /// Reads all of `source` into a new vector.
    pub fn read_vec<S: Storage>(&self, source: &S) -> Result<Vec<S::Element>> {
        let source = source.memory();
        let len = source.len::<S::Element>();
        let mut out = Vec::<S::Element>::new();
        if out.try_reserve_exact(len).is_err() {
            return no_room(len, size_of::<S::Element>());
        }
        let read = RangeCopy {
            direction: Direction::ToHost,
            memory: source,
            bytes: 0..source.size(),
            host: out.as_mut_ptr().cast(),
        };
        prefer_huge_pages(read.host, read.size());
        // SAFETY: these options block, so the reserved elements are written when the length is set.
        unsafe {
            self.copy_range(&read)?;
            out.set_len(len);
        }
        Ok(out)
    }
}

impl Context {
    /// Takes the staging ring for `size` bytes at `host`, unless the plain call is better. `memory` is
    /// the other side, if that exists yet.
    pub(super) fn stager(
        &self,
        device: &Device,
        memory: Option<&Memory>,
        host: *const u8,
        size: usize,
    ) -> Option<StagerGuard<'_>> {
        if self.order().user_events.any_awaited() {
            return None;
        }
        self.0.state().stager.acquire(
            host,
            size,
            &|| Ok(!self.quirks().all_memory_is_host_visible && crosses_a_bus(device, memory)?),
            &|size| self.pin(size),
        )
    }
}

/// Whether `device` is a GPU with memory of its own, and `memory` lies there.
fn crosses_a_bus(device: &Device, memory: Option<&Memory>) -> Result<bool> {
    if device.host_unified_memory()? || !device.device_type()?.contains(DeviceType::GPU) {
        return Ok(false);
    }
    let Some(Memory { location, .. }) = memory else {
        return Ok(true);
    };
    if let Some(calls) = location.pointer_calls {
        return Ok(calls.is_svm);
    }
    let flags = location.flags(device.cached_platform())?;
    Ok(!flags.intersects(MemFlags::USE_HOST_PTR.union(MemFlags::ALLOC_HOST_PTR)))
}
