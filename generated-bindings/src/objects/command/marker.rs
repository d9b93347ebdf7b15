//! Markers and barriers, by whichever commands the driver has.

use super::{Commands, Host, Options, Slots};
use crate::{Event, Result};

impl<O: Options<Output = ()>> Commands<O> {
    /// An event that ends when the wait list has, or without one, when all earlier commands have.
    #[doc(alias = "clEnqueueMarkerWithWaitList", alias = "clEnqueueMarker")]
    pub fn marker(&self) -> Result<Event> {
        self.with_event().nothing()
    }
}

impl<O: Options> Commands<O> {
    /// Ends a command that was made in parts, all of which wrote `target`.
    #[cfg(feature = "cl12")]
    pub(crate) fn end_after(&self, target: super::Touch<'_>) -> Result<O::Output> {
        // SAFETY: `submit` fills the slots.
        self.submit(&[target], Host::Untouched, |slots| unsafe { marker(slots) })
    }

    /// Holds later commands back until the wait list has ended, or without one, all earlier commands.
    #[doc(
        alias = "clEnqueueBarrierWithWaitList",
        alias = "clEnqueueBarrier",
        alias = "clEnqueueWaitForEvents"
    )]
    pub fn barrier(&self) -> Result<O::Output> {
        // SAFETY: `submit` fills the slots.
        self.submit(&[], Host::Untouched, |slots| unsafe { barrier(slots) })
    }
}

/// # Safety
/// The slots must be valid.
pub(crate) unsafe fn marker(slots: Slots) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe {
        #[cfg(feature = "cl12")]
        if slots.cl.clEnqueueMarkerWithWaitList.is_some() {
            return super::enqueue!(slots.clEnqueueMarkerWithWaitList());
        }
        if slots.count > 0 {
            slots
                .cl
                .clEnqueueWaitForEvents(slots.queue, slots.count, slots.list)?;
        }
        if slots.event.is_null() {
            Ok(())
        } else {
            slots.cl.clEnqueueMarker(slots.queue, slots.event)
        }
    }
}

/// # Safety
/// The slots must be valid.
#[inline]
unsafe fn barrier(slots: Slots) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe {
        #[cfg(feature = "cl12")]
        if slots.cl.clEnqueueBarrierWithWaitList.is_some() {
            return super::enqueue!(slots.clEnqueueBarrierWithWaitList());
        }
        if slots.count == 0 {
            slots.cl.clEnqueueBarrier(slots.queue)?;
        }
        // OpenCL 1.1's way to wait for events is itself a barrier.
        marker(slots)
    }
}
