//! Typed buffers and their sub-buffers.

use super::linear::{Linear, Place, Sealed, Storage};
use crate::objects::command::Tracker;
use crate::objects::family::Family;
use crate::objects::support::convert::{allocation_size, bounded};
use crate::raw::error::refuse;
use crate::{Context, MemObject, MemObjectType, Result, sys};
use bytemuck::Pod;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Range, RangeBounds};

/// Device memory that holds elements of `T`. It derefs to a [`MemObject`] for queries.
///
/// Get one from [`Context::buffer_from`] or [`Context::buffer_zeroed`]. A [`Queue`](crate::Queue)
/// reads, writes and maps it.
///
/// A clone is another handle to the same memory, and commands through either are ordered.
#[doc(alias = "cl_mem")]
pub struct Buffer<T> {
    pub(crate) linear: Linear,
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
        // SAFETY: the caller's promise.
        let (object, tracker) = unsafe { MemObject::import(context, raw)? };
        match object.mem_type()? {
            MemObjectType::BUFFER => Buffer::new(object, tracker).cast(),
            other => refuse!(
                InvalidInput,
                "the memory object is of type {other:?}, not a buffer"
            ),
        }
    }

    /// The number of elements, which is never zero.
    #[allow(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.linear.len::<T>()
    }

    /// The same memory as elements of `U`, if its size is a multiple of theirs.
    pub fn cast<U: Pod>(self) -> Result<Buffer<U>> {
        check_whole(self.linear.size(), size_of::<U>())?;
        Ok(Buffer {
            linear: self.linear,
            object: self.object,
            element: PhantomData,
        })
    }

    /// A buffer over some of these elements, which keeps them alive.
    ///
    /// Its start must be a multiple of the devices' `mem_base_addr_align`, which counts bits. On
    /// NVIDIA's driver it must not overlap another sub-buffer that is alive.
    #[doc(alias = "clCreateSubBuffer")]
    pub fn sub_buffer(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        let elements = bounded(range, self.len())?;
        allocation_size(elements.len(), size_of::<T>())?;
        carve(
            &self.object,
            &self.linear.tracker,
            self.linear.bytes::<T>(elements.start, elements.len())?,
        )?
        .cast()
    }
}

impl Buffer<u8> {
    #[inline]
    pub(crate) fn new(object: MemObject, tracker: Tracker) -> Self {
        Self {
            linear: Linear {
                raw: object.as_raw().cast(),
                place: Place::Object,
                tracker,
            },
            object,
            element: PhantomData,
        }
    }
}

impl Linear {
    /// The buffer that a copy of a rectangle or an image names, and at which byte this one starts in it.
    /// Older PoCL crashes on a sub-buffer there, so it gets the root.
    #[inline]
    pub(crate) fn for_shaped_copy(&self) -> Result<(sys::cl_mem, usize)> {
        let context = self.tracker.context();
        if matches!(context.family(), Family::Pocl(..7)) {
            // SAFETY: only buffers take part in such copies, and this one is live.
            let object =
                unsafe { MemObject::from_raw(context.cached_platform(), self.raw.cast())? };
            if let Some(root) = object.associated_memobject()? {
                return Ok((root.as_raw(), object.offset()?));
            }
        }
        Ok((self.raw.cast(), 0))
    }
}

#[inline]
fn check_whole(size: usize, element: usize) -> Result<()> {
    if !size.is_multiple_of(element) {
        return refuse!(
            InvalidInput,
            "a buffer of {size} bytes does not hold whole elements of {element} bytes"
        );
    }
    Ok(())
}

#[inline]
fn carve(object: &MemObject, tracker: &Tracker, bytes: Range<usize>) -> Result<Buffer<u8>> {
    // OpenCL has no sub-buffers of sub-buffers, so the new one is cut from the root.
    let root = object.associated_memobject()?;
    let start = if root.is_some() { object.offset()? } else { 0 };
    let flags = if root.is_some() {
        access_flags(object)?
    } else {
        0
    };
    let region = sys::cl_buffer_region {
        origin: start + bytes.start,
        size: bytes.len(),
    };
    check_aligned(region.origin, tracker.context())?;
    let (root, tracker) = (root.as_ref().unwrap_or(object), tracker.part(bytes));
    let parent = match tracker.context().family() {
        Family::Nvidia => Some(super::parts::claim(&tracker, object.0.as_root())?),
        _ => object.0.as_root(),
    };
    // SAFETY: the region is the kind of value that the type names, and the buffer comes with one reference.
    unsafe {
        let region_type = sys::CL_BUFFER_CREATE_TYPE_REGION;
        let cl = object.cached_platform().functions();
        let raw = cl.clCreateSubBuffer(
            root.as_raw(),
            flags,
            region_type,
            (&raw const region).cast(),
        )?;
        Ok(Buffer::new(
            MemObject::tracked(raw, &tracker, parent),
            tracker,
        ))
    }
}

/// NVIDIA's driver and Oclgrind take any start, although a kernel's vector loads would be misaligned.
#[inline]
fn check_aligned(start: usize, context: &Context) -> Result<()> {
    let mut alignment = usize::MAX;
    for device in context.cached_devices() {
        alignment = alignment.min((device.mem_base_addr_align()? as usize / 8).max(1));
    }
    if !start.is_multiple_of(alignment) {
        return refuse!(
            InvalidInput,
            "a sub-buffer cannot start at byte {start}, which is no multiple of {alignment}"
        );
    }
    Ok(())
}

/// A sub-buffer's flags less those about the host pointer, which only a root may be given.
#[inline]
fn access_flags(object: &MemObject) -> Result<sys::cl_mem_flags> {
    Ok(object.flags()?.as_raw()
        & !(sys::CL_MEM_USE_HOST_PTR | sys::CL_MEM_ALLOC_HOST_PTR | sys::CL_MEM_COPY_HOST_PTR))
}

impl<T: Pod> Storage for Buffer<T> {
    type Element = T;
}

impl<T> Sealed for Buffer<T> {
    #[inline]
    fn linear(&self) -> &Linear {
        &self.linear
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
        let linear = Linear {
            tracker: self.linear.tracker.clone(),
            ..self.linear
        };
        Self {
            linear,
            object: self.object.clone(),
            element: PhantomData,
        }
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Buffer<{}>({:p}, len {})",
            std::any::type_name::<T>(),
            self.linear.raw,
            self.linear.len::<T>()
        )
    }
}
