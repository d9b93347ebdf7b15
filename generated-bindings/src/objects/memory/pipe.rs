//! Pipes: queues of packets between kernels.

use super::MemObjectState;
use crate::objects::kernel::{ArgType, Class};
use crate::objects::order::Tracker;
use crate::objects::support::convert::{allocation_size, count};
use crate::{Context, MemFlags, MemObject, Result, sys};
use bytemuck::Pod;

/// A queue of packets that only kernels read and write. It derefs to a [`MemObject`] for queries.
#[derive(Clone)]
pub struct Pipe {
    object: MemObject,
    pub(crate) packet: &'static ArgType,
}

impl Context {
    /// Creates a pipe with room for `max_packets` packets of `T`.
    #[doc(alias = "clCreatePipe")]
    pub fn pipe<T: Pod>(&self, max_packets: usize) -> Result<Pipe> {
        let tracker = Tracker::new(self.order(), allocation_size(max_packets, size_of::<T>())?);
        let packet_size = count(size_of::<T>())?;
        // SAFETY: the context is live, and the pipe comes with one reference.
        unsafe {
            let raw = self.cl().clCreatePipe(
                self.as_raw(),
                0,
                packet_size,
                count(max_packets)?,
                std::ptr::null(),
            )?;
            let state = MemObjectState::new(self, raw, MemFlags::READ_WRITE, tracker);
            Ok(Pipe::new::<T>(MemObject::own_new(state, None)))
        }
    }
}

impl Pipe {
    /// Wraps a pipe of `T` that was created elsewhere, adding a reference to it.
    ///
    /// # Safety
    /// `raw` must be a live pipe of `context`'s platform. Uses through any other handle to it must be
    /// ordered by the caller.
    pub unsafe fn from_raw<T: Pod>(context: &Context, raw: sys::cl_mem) -> Result<Self> {
        // SAFETY: `raw` is a live memory object of this platform.
        unsafe { MemObject::import(context, raw) }.map(Self::new::<T>)
    }

    fn new<T: Pod>(object: MemObject) -> Self {
        Self {
            object,
            packet: const { &ArgType::of::<T>(Class::Pipe) },
        }
    }
}

impl std::ops::Deref for Pipe {
    type Target = MemObject;

    #[inline]
    fn deref(&self) -> &MemObject {
        &self.object
    }
}

impl std::fmt::Debug for Pipe {
    #[inline]
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Pipe({:?})", self.0)
    }
}
