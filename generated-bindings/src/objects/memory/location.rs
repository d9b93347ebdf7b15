//! Where memory is, and the driver's commands for memory of that kind.

use super::{shared_ranges, storage};
use crate::objects::order::{EnqueueArgs, enqueue};
use crate::objects::support::functions_ref::FunctionsRef;
use crate::objects::support::info::raw_query;
use crate::{Arg, Kernel, MemFlags, Platform, Queue, Result, sys};
use std::ffi::c_void;
use std::ops::Range;
use std::sync::Arc;

/// A `cl_mem`, or an address. It owns nothing.
#[derive(Clone, Copy)]
pub(crate) struct Location {
    pub(crate) raw: *mut c_void,
    /// `None` for a `cl_mem`.
    pub(crate) pointer_calls: Option<&'static PointerCalls>,
}

// SAFETY: the pointer is only handed to the driver, whose commands are thread-safe.
unsafe impl Send for Location {}
// SAFETY: as for `Send`.
unsafe impl Sync for Location {}

type Allocated = Result<Box<dyn storage::Sealed>>;
type KernelCopy = Result<Option<Arc<Kernel>>>;

/// The commands for a kind of memory that the driver knows by its address.
///
/// Each is unsafe in the same way as the method of [`Location`] that calls it.
#[allow(dead_code, reason = "some fields are read only with an extension")]
pub(crate) struct PointerCalls {
    /// Takes the target, the source and the size. Either side may be the host's memory.
    pub(crate) copy: unsafe fn(EnqueueArgs, *mut c_void, *const c_void, usize) -> Result<()>,
    /// Takes the target, the pattern and the size.
    pub(crate) fill: unsafe fn(EnqueueArgs, *mut c_void, &[u8], usize) -> Result<()>,
    pub(crate) map: unsafe fn(EnqueueArgs, sys::cl_map_flags, *mut c_void, usize) -> Result<()>,
    pub(crate) unmap: unsafe fn(EnqueueArgs, *mut c_void) -> Result<()>,
    pub(crate) set_kernel_arg:
        unsafe fn(FunctionsRef, sys::cl_kernel, u32, *const c_void) -> Result<()>,
    /// Gives the kernel to launch in place of this one, on drivers that need another.
    pub(crate) kernel_copy: fn(&Kernel, &[Arg<'_>]) -> KernelCopy,
    /// Makes new memory of this kind that the queue reaches, with a copy of the bytes.
    pub(crate) allocate_from: fn(&Queue, &[u8]) -> Allocated,
    /// Makes new memory of this kind that the queue reaches, with that many bytes of zeros.
    pub(crate) allocate_zeroed: fn(&Queue, usize) -> Allocated,
    /// Whether even a map for reading must keep commands away.
    pub(crate) maps_exclusively: bool,
    /// Whether it is core OpenCL's shared virtual memory.
    pub(crate) is_svm: bool,
}

impl Location {
    #[inline]
    pub(crate) fn of_object(raw: sys::cl_mem) -> Self {
        Self {
            raw: raw.cast(),
            pointer_calls: None,
        }
    }

    /// The flags of a live `cl_mem` of `platform`. Memory that is known by its address has none.
    pub(crate) fn flags(&self, platform: Platform) -> Result<MemFlags> {
        let raw = self.raw;
        if self.pointer_calls.is_some() {
            return Ok(MemFlags::empty());
        }
        // SAFETY: a location is only reached through the memory that owns it, and this query gives flags.
        let flags = unsafe { raw_query!(platform.clGetMemObjectInfo(raw, CL_MEM_FLAGS)) };
        Ok(MemFlags::from_raw(flags.unsigned()?))
    }

    #[inline]
    pub(crate) fn address(&self, offset: usize) -> *mut c_void {
        self.raw.wrapping_byte_add(offset)
    }

    /// # Safety
    /// The memory must be live and of the queue's context, and `bytes` within it and not empty. `host`
    /// must be valid for writing that many bytes until the command has ended.
    #[inline]
    pub(crate) unsafe fn read(
        &self,
        args: EnqueueArgs,
        bytes: &Range<usize>,
        host: *mut c_void,
    ) -> Result<()> {
        let size = bytes.end - bytes.start;
        // SAFETY: both sides are valid for `size` bytes until the command has ended.
        unsafe {
            let Some(calls) = self.pointer_calls else {
                return enqueue!(
                    args.clEnqueueReadBuffer(
                        self.raw.cast(),
                        args.blocking,
                        bytes.start,
                        size,
                        host
                    ),
                    Bytes(size)
                );
            };
            shared_ranges::check_outside(host)?;
            (calls.copy)(args, host, self.address(bytes.start), size)
        }
    }

    /// # Safety
    /// As for [`read`](Self::read), but `host` need only be valid for reading.
    #[inline]
    pub(crate) unsafe fn write(
        &self,
        args: EnqueueArgs,
        bytes: &Range<usize>,
        host: *const c_void,
    ) -> Result<()> {
        let size = bytes.end - bytes.start;
        // SAFETY: both sides are valid for `size` bytes until the command has ended.
        unsafe {
            let Some(calls) = self.pointer_calls else {
                return enqueue!(
                    args.clEnqueueWriteBuffer(
                        self.raw.cast(),
                        args.blocking,
                        bytes.start,
                        size,
                        host
                    ),
                    Bytes(size)
                );
            };
            shared_ranges::check_outside(host)?;
            (calls.copy)(args, self.address(bytes.start), host, size)
        }
    }

    /// Copies into `bytes` from byte `from` of `source` on.
    ///
    /// # Safety
    /// Both must be live memory of one kind and of the queue's context. The two ranges must lie within
    /// them, not be empty, and not overlap.
    #[inline]
    pub(crate) unsafe fn copy(
        &self,
        args: EnqueueArgs,
        bytes: &Range<usize>,
        source: &Self,
        from: usize,
    ) -> Result<()> {
        let size = bytes.len();
        // SAFETY: both ranges are valid, and apart.
        unsafe {
            match self.pointer_calls {
                None => enqueue!(
                    args.clEnqueueCopyBuffer(
                        source.raw.cast(),
                        self.raw.cast(),
                        from,
                        bytes.start,
                        size
                    ),
                    Bytes(size)
                ),
                Some(calls) => {
                    (calls.copy)(args, self.address(bytes.start), source.address(from), size)
                }
            }
        }
    }

    /// # Safety
    /// The memory must be live and of the queue's context. `bytes` must lie within it, not be empty,
    /// and start and end at multiples of the pattern's size, which is a power of two up to 128.
    #[inline]
    pub(crate) unsafe fn fill(
        &self,
        args: EnqueueArgs,
        bytes: &Range<usize>,
        pattern: &[u8],
    ) -> Result<()> {
        let size = bytes.len();
        // SAFETY: the range is valid, and the driver copies the pattern.
        unsafe {
            match self.pointer_calls {
                Some(calls) => (calls.fill)(args, self.address(bytes.start), pattern, size),
                #[cfg(feature = "cl12")]
                None => {
                    let value = pattern.as_ptr().cast();
                    enqueue!(
                        args.clEnqueueFillBuffer(
                            self.raw.cast(),
                            value,
                            pattern.len(),
                            bytes.start,
                            size
                        ),
                        Bytes(size)
                    )
                }
                #[cfg(not(feature = "cl12"))]
                None => Err(crate::Error::missing("clEnqueueFillBuffer")),
            }
        }
    }

    /// Whether the driver has a command for [`fill`](Self::fill).
    #[inline]
    pub(crate) fn can_fill(&self, _cl: &sys::Functions) -> bool {
        #[cfg(feature = "cl12")]
        if _cl.clEnqueueFillBuffer.is_some() {
            return true;
        }
        self.pointer_calls.is_some()
    }

    /// # Safety
    /// The memory must be live and of the queue's context, and `bytes` within it and not empty.
    #[inline]
    pub(crate) unsafe fn map(
        &self,
        args: EnqueueArgs,
        bytes: &Range<usize>,
        flags: u64,
    ) -> Result<*mut c_void> {
        let size = bytes.len();
        // SAFETY: the range is valid.
        unsafe {
            match self.pointer_calls {
                None => enqueue!(
                    args.clEnqueueMapBuffer(
                        self.raw.cast(),
                        args.blocking,
                        flags,
                        bytes.start,
                        size
                    ),
                    Bytes(size)
                ),
                Some(calls) => {
                    let address = self.address(bytes.start);
                    (calls.map)(args, flags, address, size).map(|()| address)
                }
            }
        }
    }

    /// # Safety
    /// The memory must be live, and `mapped` the address of one of its maps that is still open.
    #[inline]
    pub(crate) unsafe fn unmap(&self, args: EnqueueArgs, mapped: *mut c_void) -> Result<()> {
        // SAFETY: the address is mapped.
        unsafe {
            match self.pointer_calls {
                None => enqueue!(args.clEnqueueUnmapMemObject(self.raw.cast(), mapped)),
                Some(calls) => (calls.unmap)(args, mapped),
            }
        }
    }
}
