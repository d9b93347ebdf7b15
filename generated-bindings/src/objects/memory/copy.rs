//! Copying ranges of elements on the device.

use super::storage::Sealed;
use super::{Memory, Storage};
use crate::objects::queue::HostMemory;
use crate::objects::support::convert::bounded;
use crate::{Buffer, Commands, Options, Result};
use bytemuck::Pod;
use std::ops::{Range, RangeBounds};

impl<O: Options> Commands<O> {
    /// Copies `len` elements on the device. The two ranges must not overlap; see
    /// [`copy_within`](Self::copy_within) for that.
    #[doc(alias = "clEnqueueCopyBuffer")]
    pub fn copy<S: Storage>(
        &self,
        source: &S,
        source_offset: usize,
        target: &mut S,
        target_offset: usize,
        len: usize,
    ) -> Result<O::Output> {
        let from = source.memory().bytes::<S::Element>(source_offset, len)?;
        let to = target.memory().bytes::<S::Element>(target_offset, len)?;
        self.copy_bytes(source.memory(), from, target.memory(), to)
    }

    /// Copies the elements in `source` to element `target_offset` of the same memory, like
    /// `slice::copy_within`. Ranges that overlap go by way of temporary memory.
    pub fn copy_within<S: Storage>(
        &self,
        storage: &mut S,
        source: impl RangeBounds<usize>,
        target_offset: usize,
    ) -> Result<O::Output> {
        let memory = storage.memory();
        let source = bounded(source, memory.len::<S::Element>())?;
        let from = memory.bytes::<S::Element>(source.start, source.len())?;
        let to = memory.bytes::<S::Element>(target_offset, source.len())?;
        if !memory.tracker.overlaps(&from, &memory.tracker, &to) {
            return self.copy_bytes(memory, from, memory, to);
        }
        let size = from.len();
        let temporary: Box<dyn Sealed> = match memory.location.pointer_calls {
            Some(calls) => (calls.allocate_zeroed)(&self.queue, size)?,
            None => Box::new(memory.context.buffer_zeroed::<u8>(size)?),
        };
        self.without_event()
            .copy_bytes(memory, from, temporary.memory(), 0..size)?;
        self.copy_bytes(temporary.memory(), 0..size, memory, to)
    }

    /// The ranges are of one length and within their memory, which is of one kind.
    pub(crate) fn copy_bytes(
        &self,
        source: &Memory,
        from: Range<usize>,
        target: &Memory,
        to: Range<usize>,
    ) -> Result<O::Output> {
        if to.is_empty() {
            return self.empty_command();
        }
        source.check_apart(&from, target, &to)?;
        let accesses = [
            source.tracker.read().only(&from),
            target.tracker.overwrite(&to),
        ];
        // SAFETY: the ranges are checked, and `submit` checks the context.
        self.submit(&accesses, HostMemory::Unused, |args| unsafe {
            target
                .location
                .copy(args, &to, &source.location, from.start)
        })
    }
}

impl<O: Options<Output = ()>> Commands<O> {
    /// Creates a buffer with a copy of `source`, which the device makes. This does not wait.
    ///
    /// The new buffer has the default flags, whatever those of `source` are.
    pub fn duplicate<T: Pod>(&self, source: &Buffer<T>) -> Result<Buffer<T>> {
        let mut copy = self.queue.cached_context().buffer_zeroed(source.len())?;
        self.copy(source, 0, &mut copy, 0, source.len())?;
        Ok(copy)
    }
}
