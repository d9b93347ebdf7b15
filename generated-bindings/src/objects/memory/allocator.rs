//! Creating buffers.

use super::flags::{HOST_ACCESS, KERNEL_ACCESS, check_compatible};
use super::owned_transfer::Parked;
use super::read_write::RangeCopy;
use super::{LARGEST_COPIED_ZEROS, Location, MemObjectState, shared_ranges, zeroed_tracker};
use crate::objects::order::Tracker;
use crate::objects::support::check::{largest_limit, refuse_with_code};
use crate::objects::support::convert::storage_size;
use crate::objects::transfer::{Direction, SMALLEST_STAGED};
use crate::raw::error::refuse;
use crate::{Buffer, Context, Device, Error, MemFlags, MemObject, Result, sys};
use bytemuck::Pod;
use std::ffi::c_void;
use std::ptr::null_mut;

/// Every device allows an allocation of this size, so the driver need not be asked for its limit.
const ALWAYS_ALLOWED: usize = 1 << 20;

/// Creates buffers and images with flags or properties; see [`Context::allocate`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Allocator<'a> {
    pub(crate) context: &'a Context,
    pub(crate) flags: MemFlags,
    #[cfg(feature = "cl30")]
    properties: Option<&'a crate::MemProperties>,
}

impl Context {
    /// Creates a buffer that holds a copy of `data`.
    pub fn buffer_from<T: Pod>(&self, data: &[T]) -> Result<Buffer<T>> {
        self.allocate(MemFlags::READ_WRITE).buffer_from(data)
    }

    /// Creates a buffer of `len` zeroed elements.
    ///
    /// It does not wait. The zeroing runs ahead of the first command that needs it, and not at all for
    /// what a write, a fill or a copy overwrites first.
    pub fn buffer_zeroed<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        self.allocate(MemFlags::READ_WRITE).buffer_zeroed(len)
    }

    /// Creates a buffer of `len` copies of `value`. The device fills a large one, and this does not wait.
    pub fn buffer_filled<T: Pod>(&self, len: usize, value: T) -> Result<Buffer<T>> {
        self.allocate(MemFlags::READ_WRITE)
            .buffer_filled(len, value)
    }

    /// Creates buffers and images with other flags than `READ_WRITE`.
    ///
    /// The safe constructors take the access flags and `ALLOC_HOST_PTR`, and set `COPY_HOST_PTR` and
    /// `USE_HOST_PTR` themselves.
    pub fn allocate(&self, flags: MemFlags) -> Allocator<'_> {
        Allocator {
            context: self,
            flags,
            #[cfg(feature = "cl30")]
            properties: None,
        }
    }

    /// Refuses `size` bytes for `what` if no device allows that much in one allocation.
    pub(crate) fn check_allocation(&self, what: &str, size: usize) -> Result<()> {
        if size <= ALWAYS_ALLOWED {
            return Ok(());
        }
        let query = match self.quirks().allocation_limit_is_too_low {
            true => Device::global_mem_size,
            false => Device::max_mem_alloc_size,
        };
        let limit = largest_limit(self.cached_devices(), query)?;
        if size as u64 > limit {
            return refuse_with_code!(
                INVALID_BUFFER_SIZE,
                "{what} of {size} bytes is over the device's limit of {limit} bytes for one allocation"
            );
        }
        Ok(())
    }
}

impl<'a> Allocator<'a> {
    /// Adds properties, which need an OpenCL 3.0 driver.
    #[cfg(feature = "cl30")]
    #[doc(
        alias = "clCreateBufferWithProperties",
        alias = "clCreateImageWithProperties"
    )]
    #[inline]
    pub fn properties(self, properties: &'a crate::MemProperties) -> Self {
        Self {
            properties: Some(properties),
            ..self
        }
    }

    /// Creates a buffer that holds a copy of `data`.
    #[doc(alias = "clCreateBuffer")]
    pub fn buffer_from<T: Pod>(self, data: &[T]) -> Result<Buffer<T>> {
        let size = storage_size(data.len(), size_of::<T>())?;
        // SAFETY: the slice has that many bytes.
        unsafe { self.copied_bytes(data.as_ptr().cast_mut().cast(), size) }?.cast()
    }

    /// Creates a buffer of `len` zeroed elements.
    pub fn buffer_zeroed<T: Pod>(self, len: usize) -> Result<Buffer<T>> {
        self.zeroed_bytes(storage_size(len, size_of::<T>())?)?
            .cast()
    }

    /// Creates a buffer of `len` copies of `value`.
    pub fn buffer_filled<T: Pod>(self, len: usize, value: T) -> Result<Buffer<T>> {
        if storage_size(len, size_of::<T>())? <= LARGEST_COPIED_ZEROS {
            return self.buffer_from(&vec![value; len]);
        }
        let mut buffer = self.buffer_zeroed(len)?;
        let queue = self
            .context
            .service_commands(&self.context.cached_devices()[0])?;
        queue.fill(&mut buffer, .., value)?;
        queue.flush()?;
        Ok(buffer)
    }

    /// Creates a buffer that lives in `memory`, which is dropped once the driver is done with it.
    ///
    /// The buffer is only as aligned as `memory`, so a kernel must not read it through a wider type.
    /// [`cast`](Buffer::cast) and the checks of a launch refuse that where they see it.
    pub fn buffer_in<T: Pod, H: AsMut<[T]> + Send + 'static>(self, memory: H) -> Result<Buffer<T>> {
        let allocator = self.with_safe_flags(MemFlags::USE_HOST_PTR)?;
        let mut memory = Parked::new(memory);
        let slice = memory.slice_mut();
        shared_ranges::check_outside(slice.cast())?;
        // SAFETY: nothing else reaches the parked slice, which outlives the buffer: if the callback
        // cannot be set, the unused buffer is dropped first.
        let buffer = unsafe { allocator.buffer_raw(slice.len(), slice.cast())? };
        let memory = std::sync::Arc::new(memory);
        let kept = memory.clone();
        match buffer.on_destroy(move || drop(kept)) {
            Ok(()) => Ok(buffer),
            Err(error) => {
                drop(buffer);
                self.context.order().user_events.defer_drop(memory);
                Err(error)
            }
        }
    }

    /// Creates a buffer of `len` elements without initialising them.
    ///
    /// # Safety
    /// No element may be read, mapped or copied before it is written, and the flags must not need a pointer.
    pub unsafe fn buffer_uninit<T: Pod>(self, len: usize) -> Result<Buffer<T>> {
        // SAFETY: these flags need no pointer, and the caller writes each element before its first use.
        unsafe { self.buffer_raw(len, null_mut()) }
    }

    /// Creates a buffer with any flags, and `host` as `clCreateBuffer`'s pointer.
    ///
    /// # Safety
    /// `host` must be what the flags call for, and with `USE_HOST_PTR` be left alone until the buffer
    /// is destroyed. No element may be read, mapped or copied before it is initialised.
    pub unsafe fn buffer_raw<T: Pod>(self, len: usize, host: *mut T) -> Result<Buffer<T>> {
        // SAFETY: `host` is what the flags call for.
        unsafe { self.create(storage_size(len, size_of::<T>())?, host.cast()) }?.cast()
    }

    /// The terminated list of properties, unless it is empty.
    #[cfg(feature = "cl30")]
    pub(crate) fn checked_properties(self) -> Result<Option<*const sys::cl_mem_properties>> {
        match self.properties {
            Some(list) if !list.as_raw().is_empty() => {
                list.0.check()?;
                Ok(Some(list.as_ptr()))
            }
            _ => Ok(None),
        }
    }

    /// Refuses flags whose meaning is not known to be safe, and adds `pointer_use`.
    pub(crate) fn with_safe_flags(self, pointer_use: MemFlags) -> Result<Self> {
        let safe = KERNEL_ACCESS | HOST_ACCESS | MemFlags::ALLOC_HOST_PTR;
        let other = self.flags.difference(safe);
        if !other.is_empty() {
            return refuse!(
                InvalidInput,
                "the safe constructors do not take {other:?}: use `buffer_from`, `buffer_in` or an unsafe one"
            );
        }
        let flags = self.flags | pointer_use;
        check_compatible(flags)?;
        Ok(Self { flags, ..self })
    }

    /// # Safety
    /// `host` must be readable for `size` bytes.
    unsafe fn copied_bytes(self, host: *mut u8, size: usize) -> Result<Buffer<u8>> {
        let context = self.context;
        let copying = self.with_safe_flags(MemFlags::COPY_HOST_PTR)?;
        // The other flags keep the buffer on the host, or forbid the host to write it.
        if size >= SMALLEST_STAGED
            && KERNEL_ACCESS.contains(self.flags)
            && let [device] = context.cached_devices()
            && let Some(stager) = context.stager(device, None, host, size)
        {
            // SAFETY: `host` has that many bytes, and the buffer is written before anyone else sees it.
            unsafe {
                let buffer = self.create(size, null_mut())?;
                let write = RangeCopy {
                    direction: Direction::ToDevice,
                    memory: buffer.memory(),
                    bytes: 0..size,
                    host,
                };
                // After a failure, copying at creation is still worth a try: it needs no room on the device yet.
                if write
                    .stage(stager, &context.service_commands(device)?, &[])
                    .is_ok()
                {
                    return Ok(buffer);
                }
            }
        }
        // SAFETY: the driver only reads the bytes, during the call.
        unsafe { copying.create(size, host.cast()) }
    }

    #[inline]
    fn zeroed_bytes(self, size: usize) -> Result<Buffer<u8>> {
        if size <= LARGEST_COPIED_ZEROS {
            return self.buffer_from(&vec![0; size]);
        }
        // SAFETY: these flags need no pointer, and the tracker has the buffer zeroed before it is read.
        unsafe {
            let raw = self
                .with_safe_flags(MemFlags::empty())?
                .create_raw(size, null_mut())?;
            Ok(self.own_buffer(
                raw,
                null_mut(),
                zeroed_tracker(self.context, Location::of_object(raw), size, None),
            ))
        }
    }

    /// # Safety
    /// As for [`buffer_raw`](Self::buffer_raw).
    unsafe fn create(self, size: usize, host: *mut c_void) -> Result<Buffer<u8>> {
        if size == 0 {
            return self.empty();
        }
        // SAFETY: `host` is what the flags call for, and the buffer comes with one reference.
        unsafe {
            Ok(self.own_buffer(
                self.create_raw(size, host)?,
                host,
                Tracker::new(self.context.order(), size),
            ))
        }
    }

    /// An empty buffer. It has a real one behind it, so that every command and query takes it.
    fn empty(self) -> Result<Buffer<u8>> {
        let flags = self.flags.difference(MemFlags::USE_HOST_PTR) | MemFlags::COPY_HOST_PTR;
        // SAFETY: the driver copies the one byte during the call, and the buffer comes with one reference.
        unsafe {
            let raw = Self { flags, ..self }.create_raw(1, [0u8].as_mut_ptr().cast())?;
            let mut state = MemObjectState::new(
                self.context,
                raw,
                flags,
                Tracker::new(self.context.order(), 1),
            );
            state.memory.size = 0;
            Ok(Buffer::new(MemObject::own_new(state, None)))
        }
    }

    /// # Safety
    /// `host` must be what the flags call for.
    unsafe fn create_raw(self, size: usize, host: *mut c_void) -> Result<sys::cl_mem> {
        // A vendor's flag, which only the unsafe constructors take, can lift the limit.
        if self.flags.as_raw() <= u16::MAX.into() {
            self.context.check_allocation("a buffer", size)?;
        }
        let cl = self.context.cl();
        let context = self.context.as_raw();
        let flags = self.flags.as_raw();
        // SAFETY: the context is live, the property list is terminated, and `host` suits the flags.
        let create = || unsafe {
            #[cfg(feature = "cl30")]
            if let Some(properties) = self.checked_properties()? {
                return cl.clCreateBufferWithProperties(context, properties, flags, size, host);
            }
            cl.clCreateBuffer(context, flags, size, host)
        };
        match create() {
            Err(error) if self.context.free_pooled_memory(&error) => create(),
            created => created,
        }
        .map_err(|error| self.explain(error, "a buffer", size))
    }

    /// Adds the cause to the driver's refusal of `size` bytes for `what`.
    #[cold]
    pub(crate) fn explain(self, error: Error, what: &str, size: usize) -> Error {
        let error = self.context.explain_allocation(error, what, size);
        #[cfg(feature = "cl30")]
        if let Some(list) = self.properties {
            return list.0.explain(error, self.context.cached_devices());
        }
        error
    }

    /// # Safety
    /// The caller must own a reference to `raw`, a buffer that this allocator made with `host`, and that
    /// `tracker` covers.
    unsafe fn own_buffer(
        self,
        raw: sys::cl_mem,
        host: *mut c_void,
        tracker: Tracker,
    ) -> Buffer<u8> {
        let mut state = MemObjectState::new(self.context, raw, self.flags, tracker);
        if self.flags.contains(MemFlags::USE_HOST_PTR) {
            state.host_address = host.addr();
        }
        // SAFETY: the caller hands over its reference.
        Buffer::new(unsafe { MemObject::own_new(state, None) })
    }
}
