//! Guards over memory that is mapped on the host.

use super::{Memory, Storage};
use crate::objects::event::WaitList;
use crate::objects::order::{Access, EnqueueArgs, Submission};
use crate::objects::support::convert::bounded;
use crate::objects::wait::Status;
use crate::raw::error::refuse;
use crate::{Commands, ErrorCode, Event, Options, Queue, Result, sys};
use std::ffi::c_void;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range, RangeBounds};

/// One map, which its allocation's history knows until it is unmapped.
pub(crate) struct Mapping<'a> {
    queue: Queue,
    memory: &'a Memory,
    write: bool,
    /// The index of the map command on its queue.
    index: u64,
    /// `None` once unmapped, and for a map of no bytes.
    address: Option<*mut c_void>,
}

// SAFETY: mapped memory is ordinary memory, and any thread may unmap it.
unsafe impl Send for Mapping<'_> {}
// SAFETY: a shared one only reads.
unsafe impl Sync for Mapping<'_> {}

impl<'a> Mapping<'a> {
    /// Makes `call`, a non-blocking map of `bytes` of `memory`, and waits for it.
    ///
    /// `zeroed` says that the map fetches nothing, so that its bytes are undefined until this has
    /// zeroed them.
    #[inline]
    pub(crate) fn open(
        queue: &Queue,
        after: &[&Event],
        memory: &'a Memory,
        access: Access<'_>,
        bytes: &Range<usize>,
        zeroed: bool,
        call: &mut dyn FnMut(EnqueueArgs) -> Result<*mut c_void>,
    ) -> Result<Self> {
        let wait_list = WaitList::for_queue(queue, after)?;
        let mut address = None;
        let submission = queue
            .timeline()
            .submit_map(access, bytes, &wait_list.events, &mut |args| {
                call(args).map(|mapped| address = Some(mapped))
            })
            .map_err(|error| {
                let error = queue.cached_device().explain_command(error, &[access]);
                memory.explain_host_access(error, access.writes())
            })?;
        let mut mapping = Self {
            queue: queue.clone(),
            memory,
            write: access.writes(),
            index: submission.index,
            address,
        };
        let event = Event::of_command(queue, submission, wait_list.outcome);
        // The map may have run in spite of an error, as it does behind a user event that has failed.
        let waited = event.wait_until_ended();
        let status = match waited {
            Ok(()) => Ok(Status::Complete),
            Err(_) => event.raw_event().poll(),
        };
        match status {
            Ok(Status::Complete) if zeroed => {
                let start = mapping.aligned(1, 0)?.cast::<u8>();
                // SAFETY: the map has completed, and has these bytes for writing.
                unsafe { start.write_bytes(0, bytes.len()) };
            }
            // An unmap would write back what was never fetched.
            Ok(Status::Failed(_)) if mapping.write => {
                mapping.address = None;
                queue.timeline().forget_map(&memory.tracker, mapping.index);
            }
            // The bytes may be undefined and cannot be zeroed, so the memory stays locked.
            _ if zeroed => mapping.address = None,
            _ => {}
        }
        waited.map(|()| mapping)
    }

    /// Stands for a map of no bytes, which OpenCL lacks.
    #[inline]
    fn empty(queue: &Queue, after: &[&Event], memory: &'a Memory) -> Result<Self> {
        queue
            .cached_context()
            .check_same(&memory.context, "the memory")?;
        Event::wait_all(after)?;
        Ok(Self {
            queue: queue.clone(),
            memory,
            write: false,
            index: 0,
            address: None,
        })
    }

    /// The address, if it and every pitch suit elements of that `alignment`.
    #[inline]
    pub(crate) fn aligned(&self, alignment: usize, pitches: usize) -> Result<*mut c_void> {
        match self.address {
            Some(address)
                if !address.is_null() && (address.addr() | pitches).is_multiple_of(alignment) =>
            {
                Ok(address)
            }
            _ => refuse!(
                BadReply,
                "the mapped memory is not aligned to the {alignment} bytes that its elements need"
            ),
        }
    }

    #[inline]
    pub(crate) fn unmap(mut self) -> Result<Event> {
        if self.address.is_none() {
            return self.queue.marker();
        }
        let submission = self.close()?;
        Ok(Event::of_command(&self.queue, submission, None))
    }

    /// If this fails, the memory stays mapped and so stays locked.
    #[inline]
    fn close(&mut self) -> Result<Submission> {
        let Some(address) = self.address else {
            return refuse!(InvalidInput, "the memory is not mapped");
        };
        let access = self.memory.tracker.access(self.write);
        let may_have_ended =
            !self.write && self.memory.context.quirks().unmap_ends_every_map_of_address;
        // SAFETY: the object is still borrowed, and this is the address of its map.
        let submission =
            self.queue
                .timeline()
                .submit_unmap(access, self.index, &mut |args| unsafe {
                    match self.memory.location.unmap(args, address) {
                        // The unmap of another reader at this address has ended this map too.
                        Err(error)
                            if may_have_ended && error.code() == Some(ErrorCode::INVALID_VALUE) =>
                        {
                            args.marker()
                        }
                        unmapped => unmapped,
                    }
                })?;
        self.address = None;
        Ok(submission)
    }
}

impl Drop for Mapping<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.address.is_some() {
            let _ = self.close();
        }
    }
}

/// Elements that are mapped for reading. It derefs to a slice, and unmaps when dropped.
///
/// Until then, commands that would write any of their buffer are refused, and so are maps that would
/// write these elements.
#[must_use = "dropping the guard unmaps the memory at once"]
pub struct Mapped<'a, T> {
    mapping: Mapping<'a>,
    len: usize,
    borrow: PhantomData<&'a [T]>,
}

/// Elements that are mapped for writing. It derefs to a slice, and unmaps when dropped.
///
/// Until then, commands that would touch any of their buffer are refused, and so are other maps of
/// these elements.
#[must_use = "dropping the guard unmaps the memory at once"]
pub struct MappedMut<'a, T>(Mapped<'a, T>, PhantomData<&'a mut [T]>);

impl<O: Options<Output = ()>> Commands<O> {
    /// Maps a range of elements for reading, and waits until they are there.
    #[doc(alias = "clEnqueueMapBuffer", alias = "clEnqueueSVMMap")]
    pub fn map<'a, S: Storage>(
        &self,
        source: &'a S,
        range: impl RangeBounds<usize>,
    ) -> Result<Mapped<'a, S::Element>> {
        self.map_elements(source.memory(), range, sys::CL_MAP_READ, false)
    }

    /// Maps a range of elements for reading and writing, and waits until they are there.
    pub fn map_mut<'a, S: Storage>(
        &self,
        target: &'a mut S,
        range: impl RangeBounds<usize>,
    ) -> Result<MappedMut<'a, S::Element>> {
        let flags = sys::CL_MAP_READ | sys::CL_MAP_WRITE;
        let mapped = self.map_elements(target.memory(), range, flags, false)?;
        Ok(MappedMut(mapped, PhantomData))
    }

    /// Maps a range of elements for overwriting, without fetching them: they read as zeros.
    #[cfg(feature = "cl12")]
    pub fn map_zeroed<'a, S: Storage>(
        &self,
        target: &'a mut S,
        range: impl RangeBounds<usize>,
    ) -> Result<MappedMut<'a, S::Element>> {
        let can_invalidate = self.queue.cached_platform().api_version()
            >= crate::Version::new(1, 2, 0)
            && !self.queue.cached_context().quirks().map_completes_early;
        let flags = if can_invalidate {
            sys::CL_MAP_WRITE_INVALIDATE_REGION
        } else {
            sys::CL_MAP_WRITE
        };
        let mapped = self.map_elements(target.memory(), range, flags, true)?;
        Ok(MappedMut(mapped, PhantomData))
    }

    fn map_elements<'a, T>(
        &self,
        memory: &'a Memory,
        range: impl RangeBounds<usize>,
        flags: sys::cl_map_flags,
        zeroed: bool,
    ) -> Result<Mapped<'a, T>> {
        let elements = bounded(range, memory.len::<T>())?;
        if elements.is_empty() {
            return Ok(Mapped {
                mapping: Mapping::empty(&self.queue, self.wait_list(), memory)?,
                len: 0,
                borrow: PhantomData,
            });
        }
        let bytes = memory.bytes::<T>(elements.start, elements.len())?;
        let is_exclusive = memory
            .location
            .pointer_calls
            .is_some_and(|calls| calls.maps_exclusively);
        let access = match zeroed && bytes.len() == memory.size() {
            true => memory.tracker.overwrite(&bytes),
            false => memory
                .tracker
                .access(flags != sys::CL_MAP_READ || is_exclusive),
        };
        let widens =
            flags == sys::CL_MAP_READ && memory.context.quirks().unmap_misses_map_of_other_size;
        let mapped = bytes.start..if widens { memory.size() } else { bytes.end };
        // SAFETY: the range is checked, and `open` checks the context.
        let mapping = Mapping::open(
            &self.queue,
            self.wait_list(),
            memory,
            access,
            &bytes,
            zeroed,
            &mut |args| unsafe { memory.location.map(args, &mapped, flags) },
        )?;
        mapping.aligned(align_of::<T>(), 0)?;
        Ok(Mapped {
            mapping,
            len: elements.len(),
            borrow: PhantomData,
        })
    }
}

impl<T> Mapped<'_, T> {
    /// Unmaps now, and reports a failure, which dropping cannot.
    #[doc(alias = "clEnqueueUnmapMemObject", alias = "clEnqueueSVMUnmap")]
    pub fn unmap(self) -> Result<Event> {
        self.mapping.unmap()
    }

    fn elements(&self) -> *mut [T] {
        let start = self
            .mapping
            .address
            .map_or(std::ptr::dangling_mut(), <*mut c_void>::cast);
        std::ptr::slice_from_raw_parts_mut(start, self.len)
    }
}

impl<T> MappedMut<'_, T> {
    /// Unmaps now, and reports a failure, which dropping cannot.
    pub fn unmap(self) -> Result<Event> {
        self.0.unmap()
    }
}

impl<T> Deref for Mapped<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the elements are mapped, aligned and initialised, and ordering refuses writers.
        unsafe { &*self.elements() }
    }
}

impl<T> Deref for MappedMut<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for MappedMut<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for reading, and ordering refuses every other use.
        unsafe { &mut *self.0.elements() }
    }
}

impl<T: fmt::Debug> fmt::Debug for Mapped<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl<T: fmt::Debug> fmt::Debug for MappedMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
