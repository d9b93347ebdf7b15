//! Buffers over a part of another.

use super::zeroing::MemoryZeroing;
use super::{Buffer, Location, MemObjectState, Memory};
use crate::objects::support::check::if_answered;
use crate::objects::support::convert::bounded;
use crate::raw::error::refuse;
use crate::{Context, MemFlags, MemObject, Result, sys};
use bytemuck::Pod;
use std::ops::{Range, RangeBounds};

impl<T: Pod> Buffer<T> {
    /// A buffer over some of these elements, which keeps them alive.
    ///
    /// Commands on sub-buffers that do not overlap run independently, and each can be mapped while
    /// the others are in use. The start must be a multiple of the devices' `mem_base_addr_align`, which
    /// counts bits. Some drivers corrupt sub-buffers that overlap, and there the second is refused.
    #[doc(alias = "clCreateSubBuffer")]
    pub fn sub_buffer(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        let elements = bounded(range, self.len())?;
        if elements.is_empty() {
            return self.memory().context.buffer_zeroed(0);
        }
        let bytes = self.memory().bytes::<T>(elements.start, elements.len())?;
        Buffer::new(create(self, bytes)?).cast()
    }
}

#[inline]
fn create(source: &MemObject, bytes: Range<usize>) -> Result<MemObject> {
    let memory = source.memory();
    let context = &memory.context;
    // OpenCL has no sub-buffers of sub-buffers, so the new one is cut from the same buffer as its source.
    let (raw_parent, source_start) = memory.outermost_buffer()?;
    let region = sys::cl_buffer_region {
        origin: source_start + bytes.start,
        size: bytes.len(),
    };
    check_aligned(region.origin, context)?;
    let host_pointer_flags =
        MemFlags::USE_HOST_PTR | MemFlags::ALLOC_HOST_PTR | MemFlags::COPY_HOST_PTR;
    let flags = source.flags()?.difference(host_pointer_flags);
    let is_from_parent = raw_parent == source.0.raw();

    let parent = source.0.state().parent.as_ref().unwrap_or(source);
    if context.quirks().first_use_of_buffer_loses_sub_buffer {
        parent.0.state().whole().initialize_now()?;
    }
    let mut keep = parent.0.keep_alive();
    if context.quirks().overlapping_sub_buffers_corrupt {
        let tracker = memory.tracker.view(bytes.clone(), None);
        keep = parent
            .0
            .state()
            .sub_buffers
            .claim(&tracker, context, keep)?;
    }
    // SAFETY: the parent is live, and the region is the kind of value that the type names.
    let raw = parent.0.state().change_sub_buffers(|| unsafe {
        let flags = if is_from_parent { 0 } else { flags.as_raw() };
        let region_type = sys::CL_BUFFER_CREATE_TYPE_REGION;
        context
            .cl()
            .clCreateSubBuffer(raw_parent, flags, region_type, (&raw const region).cast())
    })?;
    let zeroing = MemoryZeroing::shared(context, Location::of_object(raw), region.origin, None);
    let mut state = MemObjectState::new(
        context,
        raw,
        flags,
        memory.tracker.view(bytes, Some(zeroing)),
    );
    state.parent = Some(parent.clone());
    if context.quirks().sub_buffer_list_is_not_locked {
        state.release_later = Some(super::dropped_sub_buffers::release_later);
    }
    if parent.0.state().host_address != 0 {
        state.host_address = parent.0.state().host_address + region.origin;
        state.memory.refuses_fills = context.quirks().fill_refuses_unaligned_sub_buffer
            && check_aligned(state.host_address, context).is_err();
    }
    // SAFETY: the sub-buffer comes with one reference.
    Ok(unsafe { MemObject::own_new(state, Some(keep)) })
}

/// Some drivers take any start, although a kernel's vector loads would be misaligned.
#[inline]
fn check_aligned(start: usize, context: &Context) -> Result<()> {
    let mut alignment = usize::MAX;
    for device in context.cached_devices() {
        let bits = if_answered(device.mem_base_addr_align())?.unwrap_or(8);
        alignment = alignment.min((bits as usize / 8).max(1));
    }
    if !start.is_multiple_of(alignment) {
        return refuse!(
            InvalidInput,
            "a sub-buffer cannot start at byte {start}, which is no multiple of {alignment}"
        );
    }
    Ok(())
}

impl Memory {
    /// The buffer that this one is a sub-buffer of, or else this one, and the byte at which it starts there.
    #[inline]
    fn outermost_buffer(&self) -> Result<(sys::cl_mem, usize)> {
        let raw = self.location.raw.cast();
        // SAFETY: this is a live buffer of the context's platform.
        let object = unsafe { MemObject::from_raw(self.context.cached_platform(), raw)? };
        Ok(match object.associated_memobject()? {
            Some(parent) => (parent.0.raw(), object.offset()?),
            None => (raw, 0),
        })
    }

    /// The buffer that a copy of a rectangle or an image must name, and the byte at which this one starts there.
    #[inline]
    pub(crate) fn buffer_for_region_copy(&self) -> Result<(sys::cl_mem, usize)> {
        if self.context.quirks().sub_buffer_region_copy_crashes {
            return self.outermost_buffer();
        }
        Ok((self.location.raw.cast(), 0))
    }
}
