//! Typed buffers.

use super::storage::{Memory, Sealed, Storage};
use crate::objects::support::handle::Owner;
use crate::raw::error::refuse;
use crate::{Context, MemObject, MemObjectType, Result, sys};
use bytemuck::Pod;
use std::fmt;
use std::marker::PhantomData;

/// Device memory that holds elements of `T`. It derefs to a [`MemObject`] for queries.
///
/// Get one from [`Context::buffer_from`] or [`Context::buffer_zeroed`]. A [`Queue`](crate::Queue)
/// reads, writes and maps it.
///
/// A clone is another handle to the same memory, and commands through either are ordered.
/// [`duplicate`](crate::Commands::duplicate) makes a copy.
///
/// A buffer may be empty. OpenCL has no such thing, so its raw handle and its `size` query are then
/// those of a buffer of one byte.
#[doc(alias = "cl_mem")]
pub struct Buffer<T> {
    object: MemObject,
    element: PhantomData<fn() -> T>,
}

impl<T: Pod> Buffer<T> {
    /// Wraps a buffer that was created elsewhere, adding a reference to it.
    ///
    /// # Safety
    /// `raw` must be a live memory object of `context`'s platform, initialised before the host reads
    /// it. Uses through any other handle to the same memory must be ordered by the caller.
    pub unsafe fn from_raw(context: &Context, raw: sys::cl_mem) -> Result<Self> {
        // SAFETY: `raw` is a live memory object of this platform.
        let object = unsafe { MemObject::import(context, raw)? };
        match object.mem_type()? {
            MemObjectType::BUFFER => Buffer::new(object).cast(),
            other => refuse!(
                InvalidInput,
                "the memory object is of type {other:?}, not a buffer"
            ),
        }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.memory().len::<T>()
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The same memory as elements of `U`, if its size is a multiple of theirs.
    ///
    /// A buffer from [`buffer_in`](crate::Allocator::buffer_in) must also be aligned for them.
    pub fn cast<U: Pod>(self) -> Result<Buffer<U>> {
        check_elements(&self.object, size_of::<U>(), align_of::<U>())?;
        Ok(Buffer {
            object: self.object,
            element: PhantomData,
        })
    }
}

impl Buffer<u8> {
    #[inline]
    pub(super) fn new(object: MemObject) -> Self {
        Self {
            object,
            element: PhantomData,
        }
    }
}

fn check_elements(buffer: &MemObject, element: usize, alignment: usize) -> Result<()> {
    if !buffer.is_aligned_to(alignment) {
        return refuse!(
            InvalidInput,
            "the buffer's host memory is aligned to {} bytes, and the elements need an alignment of {alignment}",
            1usize << buffer.0.state().host_address.trailing_zeros()
        );
    }
    let size = buffer.memory().size();
    if element == 0 || !size.is_multiple_of(element) {
        return refuse!(
            InvalidInput,
            "a buffer of {size} bytes does not hold whole elements of {element} bytes"
        );
    }
    Ok(())
}

impl<T: Pod> Storage for Buffer<T> {
    type Element = T;
}

#[allow(private_interfaces, reason = "users cannot name this trait")]
impl<T> Sealed for Buffer<T> {
    #[inline]
    fn memory(&self) -> &Memory {
        self.object.memory()
    }

    #[inline]
    fn owner(&self) -> &dyn Owner {
        self.object.0.owner()
    }
}

impl<T> std::ops::Deref for Buffer<T> {
    type Target = MemObject;

    fn deref(&self) -> &MemObject {
        &self.object
    }
}

impl<T> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        Self {
            object: self.object.clone(),
            element: PhantomData,
        }
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.memory().debug_as::<T>("Buffer", f)
    }
}
