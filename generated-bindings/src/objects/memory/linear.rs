//! Buffers and shared virtual memory as plain bytes, so that each command is written once.

#[cfg(feature = "cl_intel_unified_shared_memory")]
use super::usm::HostAccess;
use crate::Result;
use crate::objects::command::{Slots, Tracker, enqueue};
use crate::objects::support::convert::within;
use crate::raw::error::refuse;
use bytemuck::Pod;
use std::ffi::c_void;
use std::ops::Range;

/// A row of elements in device memory, such as a [`Buffer`](crate::Buffer) or shared virtual memory.
pub trait Storage: Sealed {
    /// The type of its elements.
    type Element: Pod;
}

pub trait Sealed {
    fn linear(&self) -> &Linear;
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Place {
    /// `raw` is a `cl_mem`.
    Object,
    /// `raw` is the address.
    #[cfg(feature = "cl20")]
    Svm,
    /// `raw` is the address.
    #[cfg(feature = "cl_intel_unified_shared_memory")]
    Usm(HostAccess),
}

/// Owns nothing: it is valid while the object that it came from is.
pub struct Linear {
    pub(crate) raw: *mut c_void,
    pub(crate) place: Place,
    pub(crate) tracker: Tracker,
}

// SAFETY: the pointer is only handed to the driver, whose commands are thread-safe.
unsafe impl Send for Linear {}
// SAFETY: as above.
unsafe impl Sync for Linear {}

impl Linear {
    #[inline]
    pub(crate) fn size(&self) -> usize {
        self.tracker.span.end - self.tracker.span.start
    }

    #[inline]
    pub(crate) fn len<T>(&self) -> usize {
        self.size() / size_of::<T>()
    }

    /// The bytes of `count` elements from `offset`, if they exist.
    #[inline]
    pub(crate) fn bytes<T>(&self, offset: usize, count: usize) -> Result<Range<usize>> {
        let elements = within(offset, count, self.len::<T>())?;
        Ok(elements.start * size_of::<T>()..elements.end * size_of::<T>())
    }

    /// Refuses a copy from `from` of this memory to `to` of `target` if they share bytes.
    #[inline]
    pub(super) fn check_apart(
        &self,
        from: &Range<usize>,
        target: &Self,
        to: &Range<usize>,
    ) -> Result<()> {
        if self.tracker.overlaps(from, &target.tracker, to) {
            return refuse!(InvalidInput, "the source and the target of a copy overlap");
        }
        Ok(())
    }

    /// Whether even a map for reading must keep commands away.
    #[inline]
    pub(super) fn maps_exclusively(&self) -> bool {
        match self.place {
            #[cfg(feature = "cl_intel_unified_shared_memory")]
            Place::Usm(HostAccess::Exclusive) => true,
            _ => false,
        }
    }

    #[cfg(any(feature = "cl20", feature = "cl_intel_unified_shared_memory"))]
    #[inline]
    pub(super) fn address(&self, offset: usize) -> *mut c_void {
        self.raw.wrapping_byte_add(offset)
    }
}

/// # Safety
/// The slots must be valid, and both ends valid for `size` bytes until the command has ended.
#[cfg(feature = "cl20")]
#[inline]
unsafe fn svm_copy(slots: Slots, to: *mut c_void, from: *const c_void, size: usize) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { enqueue!(slots.clEnqueueSVMMemcpy(slots.blocking, to, from, size)) }
}

/// # Safety
/// The slots must be valid, and both ends valid for `size` bytes until the command has ended.
#[cfg(feature = "cl_intel_unified_shared_memory")]
#[inline]
unsafe fn usm_copy(slots: Slots, to: *mut c_void, from: *const c_void, size: usize) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { enqueue!(slots.clEnqueueMemcpyINTEL(slots.blocking, to, from, size)) }
}

// For each of these: the slots must be valid and of this memory's context, the bytes within it and
// not empty, and host memory valid for their length until the command has ended.
impl Linear {
    #[inline]
    pub(crate) unsafe fn read(
        &self,
        slots: Slots,
        bytes: &Range<usize>,
        host: *mut c_void,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match self.place {
                Place::Object => enqueue!(slots.clEnqueueReadBuffer(
                    self.raw.cast(),
                    slots.blocking,
                    bytes.start,
                    bytes.len(),
                    host
                )),
                #[cfg(feature = "cl20")]
                Place::Svm => {
                    super::blocks::check_outside(host)?;
                    svm_copy(slots, host, self.address(bytes.start), bytes.len())
                }
                #[cfg(feature = "cl_intel_unified_shared_memory")]
                Place::Usm(_) => {
                    super::blocks::check_outside(host)?;
                    usm_copy(slots, host, self.address(bytes.start), bytes.len())
                }
            }
        }
    }

    #[inline]
    pub(crate) unsafe fn write(
        &self,
        slots: Slots,
        bytes: &Range<usize>,
        host: *const c_void,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match self.place {
                Place::Object => enqueue!(slots.clEnqueueWriteBuffer(
                    self.raw.cast(),
                    slots.blocking,
                    bytes.start,
                    bytes.len(),
                    host
                )),
                #[cfg(feature = "cl20")]
                Place::Svm => {
                    super::blocks::check_outside(host)?;
                    svm_copy(slots, self.address(bytes.start), host, bytes.len())
                }
                #[cfg(feature = "cl_intel_unified_shared_memory")]
                Place::Usm(_) => {
                    super::blocks::check_outside(host)?;
                    usm_copy(slots, self.address(bytes.start), host, bytes.len())
                }
            }
        }
    }

    /// `source` must be in the same kind of place, and not overlap.
    #[inline]
    pub(crate) unsafe fn copy(
        &self,
        slots: Slots,
        bytes: &Range<usize>,
        source: &Self,
        from: usize,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match self.place {
                Place::Object => enqueue!(slots.clEnqueueCopyBuffer(
                    source.raw.cast(),
                    self.raw.cast(),
                    from,
                    bytes.start,
                    bytes.len()
                )),
                #[cfg(feature = "cl20")]
                Place::Svm => svm_copy(
                    slots,
                    self.address(bytes.start),
                    source.address(from),
                    bytes.len(),
                ),
                #[cfg(feature = "cl_intel_unified_shared_memory")]
                Place::Usm(_) => usm_copy(
                    slots,
                    self.address(bytes.start),
                    source.address(from),
                    bytes.len(),
                ),
            }
        }
    }

    #[cfg(feature = "cl12")]
    #[inline]
    pub(crate) unsafe fn fill(
        &self,
        slots: Slots,
        bytes: &Range<usize>,
        pattern: &[u8],
    ) -> Result<()> {
        let (value, size) = (pattern.as_ptr().cast(), pattern.len());
        // SAFETY: the caller's promise; the driver copies the pattern.
        unsafe {
            match self.place {
                Place::Object => enqueue!(slots.clEnqueueFillBuffer(
                    self.raw.cast(),
                    value,
                    size,
                    bytes.start,
                    bytes.len()
                )),
                #[cfg(feature = "cl20")]
                Place::Svm => enqueue!(slots.clEnqueueSVMMemFill(
                    self.address(bytes.start),
                    value,
                    size,
                    bytes.len()
                )),
                #[cfg(feature = "cl_intel_unified_shared_memory")]
                Place::Usm(_) => enqueue!(slots.clEnqueueMemFillINTEL(
                    self.address(bytes.start),
                    value,
                    size,
                    bytes.len()
                )),
            }
        }
    }

    #[inline]
    pub(crate) unsafe fn map(
        &self,
        slots: Slots,
        bytes: &Range<usize>,
        flags: u64,
    ) -> Result<*mut c_void> {
        // SAFETY: the caller's promise.
        unsafe {
            match self.place {
                Place::Object => enqueue!(slots.clEnqueueMapBuffer(
                    self.raw.cast(),
                    slots.blocking,
                    flags,
                    bytes.start,
                    bytes.len()
                )),
                #[cfg(feature = "cl20")]
                Place::Svm => {
                    let address = self.address(bytes.start);
                    enqueue!(slots.clEnqueueSVMMap(slots.blocking, flags, address, bytes.len()))
                        .map(|()| address)
                }
                #[cfg(feature = "cl_intel_unified_shared_memory")]
                Place::Usm(HostAccess::Never) => refuse!(
                    InvalidInput,
                    "the host cannot map device memory; read or write it instead"
                ),
                // The host reaches it as it is, so a map only has to be ordered.
                #[cfg(feature = "cl_intel_unified_shared_memory")]
                Place::Usm(_) => {
                    crate::objects::command::marker(slots).map(|()| self.address(bytes.start))
                }
            }
        }
    }

    /// `mapped` must be what a map of this memory gave.
    #[inline]
    pub(crate) unsafe fn unmap(&self, slots: Slots, mapped: *mut c_void) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match self.place {
                Place::Object => enqueue!(slots.clEnqueueUnmapMemObject(self.raw.cast(), mapped)),
                #[cfg(feature = "cl20")]
                Place::Svm => enqueue!(slots.clEnqueueSVMUnmap(mapped)),
                #[cfg(feature = "cl_intel_unified_shared_memory")]
                Place::Usm(_) => crate::objects::command::marker(slots),
            }
        }
    }
}
