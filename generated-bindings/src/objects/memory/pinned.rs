//! Host memory that a discrete GPU can reach by itself.

use crate::objects::support::convert::storage_size;
use crate::objects::support::sync::lock;
use crate::objects::transfer::PinnedBlock;
use crate::{Context, Result};
use bytemuck::Pod;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

/// A fixed number of elements in page-locked host memory. It derefs to a slice.
///
/// A discrete GPU copies to and from it at the full speed of its bus, with no work for the host, and
/// so also in the background. Pinning is slow and takes memory from the system's paging: keep one and
/// use it again.
///
/// ```no_run
/// # fn main() -> clbind::Result<()> {
/// # let queue = clbind::Queue::preferred()?;
/// # let context = queue.context()?;
/// let mut buffer = context.buffer_zeroed::<f32>(1 << 20)?;
/// let mut host = context.pinned_zeroed::<f32>(1 << 20)?;
/// host.fill(1.0);
/// queue.write(&mut buffer, 0, &host)?;
/// let host = queue.read_async(&buffer, 0, host)?.wait()?;
/// # Ok(())
/// # }
/// ```
pub struct PinnedVec<T> {
    elements: NonNull<[T]>,
    block: PinnedBlock,
    context: Context,
}

// SAFETY: it owns its elements.
unsafe impl<T: Send> Send for PinnedVec<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for PinnedVec<T> {}

impl Context {
    /// Allocates `size` uninitialised bytes of pinned memory, which must be dropped before the context.
    pub(super) fn pin(&self, size: usize) -> Result<PinnedBlock> {
        let queue = self.service_queue(&self.cached_devices()[0])?;
        // SAFETY: the queue is this context's. A pinned vector holds the context, and the context's
        // release frees the staging ring first.
        unsafe { PinnedBlock::new(self.as_raw(), queue, size) }
    }

    /// Allocates `len` zeroed elements of pinned host memory.
    pub fn pinned_zeroed<T: Pod>(&self, len: usize) -> Result<PinnedVec<T>> {
        let pinned = PinnedVec::<T>::uninit(self, len)?;
        // SAFETY: there is room for that many, and zeros are a `Pod`.
        unsafe { pinned.elements.cast::<T>().write_bytes(0, len) };
        Ok(pinned)
    }

    /// Allocates pinned host memory that holds a copy of `data`.
    pub fn pinned_from<T: Pod>(&self, data: &[T]) -> Result<PinnedVec<T>> {
        let pinned = PinnedVec::<T>::uninit(self, data.len())?;
        let start = pinned.elements.cast::<T>().as_ptr();
        // SAFETY: the new memory has room for them.
        unsafe { start.copy_from_nonoverlapping(data.as_ptr(), data.len()) };
        Ok(pinned)
    }
}

impl<T> PinnedVec<T> {
    fn uninit(context: &Context, len: usize) -> Result<Self> {
        // Drivers promise no alignment for a map, so there is room to move up to the next.
        let size = storage_size(len, size_of::<T>())?.max(1) + (align_of::<T>() - 1);
        let block = context.pin(size)?;
        let address = block.start.addr();
        lock(&context.0.state().stager.pinned_ranges).push(address..address + size);
        // SAFETY: the padding is within the block, which is not at zero.
        let start = unsafe {
            NonNull::new_unchecked(block.start.add(address.wrapping_neg() % align_of::<T>()))
        };
        Ok(Self {
            elements: NonNull::slice_from_raw_parts(start.cast(), len),
            block,
            context: context.clone(),
        })
    }
}

impl<T> Drop for PinnedVec<T> {
    fn drop(&mut self) {
        let address = self.block.start.addr();
        lock(&self.context.0.state().stager.pinned_ranges).retain(|bytes| bytes.start != address);
    }
}

impl<T> Deref for PinnedVec<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the elements are mapped, aligned, initialised and ours.
        unsafe { self.elements.as_ref() }
    }
}

impl<T> DerefMut for PinnedVec<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for reading.
        unsafe { self.elements.as_mut() }
    }
}

impl<T> AsRef<[T]> for PinnedVec<T> {
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T> AsMut<[T]> for PinnedVec<T> {
    fn as_mut(&mut self) -> &mut [T] {
        self
    }
}

impl<T: std::fmt::Debug> std::fmt::Debug for PinnedVec<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (**self).fmt(f)
    }
}
