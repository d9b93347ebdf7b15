//! Host memory that a discrete GPU can reach by itself.

use crate::objects::queue::ServiceQueue;
use crate::objects::support::convert::allocation_size;
use crate::objects::support::handle::{Kind, lock};
use crate::raw::error::refuse;
use crate::{Context, MemObject, Result, sys};
use bytemuck::Pod;
use std::ops::{Deref, DerefMut};
use std::ptr::{NonNull, null, null_mut};

/// A buffer in the host's memory, mapped for as long as it lives. No other command touches the buffer,
/// and it does not keep its [`Context`] alive.
pub(super) struct Pinned {
    pub(super) start: *mut u8,
    memory: MemObject,
    queue: ServiceQueue,
}

// SAFETY: mapped memory is ordinary memory, and any thread may unmap it.
unsafe impl Send for Pinned {}
// SAFETY: a shared one only gives the address.
unsafe impl Sync for Pinned {}

impl Pinned {
    /// Leaves the bytes uninitialised.
    pub(super) fn new(context: &Context, size: usize) -> Result<Self> {
        let (cl, platform) = (context.cl(), context.cached_platform());
        let service = context.service_queue()?;
        let flags = sys::CL_MEM_READ_WRITE | sys::CL_MEM_ALLOC_HOST_PTR;
        let access = sys::CL_MAP_READ | sys::CL_MAP_WRITE;
        // SAFETY: the objects are live, the buffer comes with one reference, and the map blocks.
        unsafe {
            let queue = ServiceQueue::share(platform, service.as_raw().cast())?;
            let raw = cl.clCreateBuffer(context.as_raw(), flags, size, null_mut())?;
            let memory = MemObject::own(platform, raw.cast(), None, super::MemObjectState(None));
            let start = cl.clEnqueueMapBuffer(
                queue.as_raw(),
                raw,
                sys::CL_TRUE,
                access,
                0,
                size,
                0,
                null(),
                null_mut(),
            )?;
            if start.is_null() {
                return refuse!(BadReply, "the driver mapped memory at address zero");
            }
            Ok(Self {
                start: start.cast(),
                memory,
                queue,
            })
        }
    }
}

impl Drop for Pinned {
    #[inline]
    fn drop(&mut self) {
        let (cl, queue) = (
            self.memory.cached_platform().functions(),
            self.queue.as_raw(),
        );
        let (memory, start) = (self.memory.as_raw(), self.start.cast());
        // SAFETY: this is the buffer's one map, and nothing uses it any more.
        unsafe {
            let _ = cl.clEnqueueUnmapMemObject(queue, memory, start, 0, null(), null_mut());
            let _ = cl.clFinish(queue);
        }
    }
}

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
    block: Pinned,
    context: Context,
}

// SAFETY: it owns its elements.
unsafe impl<T: Send> Send for PinnedVec<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for PinnedVec<T> {}

impl Context {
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
        let size = allocation_size(len, size_of::<T>())? + (align_of::<T>() - 1);
        let block = Pinned::new(context, size)?;
        let address = block.start.addr();
        lock(&context.0.state().stage.pinned).push(address..address + size);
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
        lock(&self.context.0.state().stage.pinned).retain(|bytes| bytes.start != address);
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
