//! What every kind of device memory has in common, so that each command is written once.

use super::Location;
use crate::objects::order::Tracker;
use crate::objects::support::convert::within;
use crate::objects::support::handle::Owner;
use crate::raw::error::refuse;
use crate::{Context, Result};
use bytemuck::Pod;
use std::fmt;
use std::ops::Range;

/// A row of elements in device memory, such as a [`Buffer`](crate::Buffer) or shared virtual memory.
pub trait Storage: Sealed {
    /// The type of its elements.
    type Element: Pod;
}

#[allow(private_interfaces, reason = "users cannot name this trait")]
pub trait Sealed {
    fn memory(&self) -> &Memory;

    /// What frees the memory when it is dropped.
    fn owner(&self) -> &dyn Owner;
}

/// One object's memory, as untyped bytes. It lies inside the value that owns the driver's object.
#[allow(missing_debug_implementations, reason = "users cannot name this type")]
pub struct Memory {
    pub(crate) location: Location,
    /// The bytes that the user has. OpenCL has no empty memory, so the driver's object and the tracker
    /// then have one unused byte. An image has the size of its tracker, which need not be that of its pixels.
    pub(crate) size: usize,
    pub(crate) tracker: Tracker,
    /// Whether it has the `READ_ONLY` flag, which forbids kernels to write it.
    pub(crate) is_read_only: bool,
    /// Whether the driver would refuse to fill it, so that fills must be copies.
    pub(crate) refuses_fills: bool,
    /// Declared last, so that it outlives the events in the tracker.
    pub(crate) context: Context,
}

impl Memory {
    #[inline]
    pub(crate) fn size(&self) -> usize {
        self.size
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

    /// Writes the `Debug` form of the `kind` of storage that holds this memory as elements of `T`.
    pub(crate) fn debug_as<T>(&self, kind: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let element = std::any::type_name::<T>();
        let raw = self.location.raw;
        write!(f, "{kind}<{element}>({raw:p}, len {})", self.len::<T>())
    }

    /// Refuses a copy from `from` of this memory to `to` of `target` if they share bytes.
    #[inline]
    pub(crate) fn check_apart(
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

    /// The address of shared memory, once it is initialised, or null if that fails.
    #[inline]
    #[allow(dead_code, reason = "there is no shared memory before OpenCL 2.0")]
    pub(crate) fn address_for_user(&self) -> *mut std::ffi::c_void {
        match self.tracker.initialize_now() {
            Ok(()) => self.location.raw,
            Err(_) => std::ptr::null_mut(),
        }
    }

    /// The same memory with a tracker of its own. It is valid only while this one's owner lives.
    #[allow(dead_code, reason = "nothing in OpenCL 1.1 needs one")]
    #[inline]
    pub(crate) fn alias(&self) -> Self {
        Self {
            tracker: self.tracker.alias(),
            context: self.context.clone(),
            ..*self
        }
    }
}
