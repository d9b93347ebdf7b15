//! Pipes: queues of packets between kernels.

use crate::objects::command::Tracker;
use crate::objects::kernel::{ArgType, Class};
use crate::objects::support::convert::{allocation_size, count};
use crate::{Context, MemObject, Result, sys};
use bytemuck::Pod;

/// A queue of packets that only kernels read and write. It derefs to a [`MemObject`] for queries.
#[derive(Clone)]
pub struct Pipe {
    object: MemObject,
    pub(crate) tracker: Tracker,
    pub(crate) packet: &'static ArgType,
}

impl Context {
    /// Creates a pipe with room for `max_packets` packets of `T`.
    #[doc(alias = "clCreatePipe")]
    pub fn pipe<T: Pod>(&self, max_packets: usize) -> Result<Pipe> {
        let tracker = Tracker::new(self, allocation_size(max_packets, size_of::<T>())?);
        let (size, max_packets) = (count(size_of::<T>())?, count(max_packets)?);
        // SAFETY: the context is live, and the pipe comes with one reference.
        let object = unsafe {
            MemObject::tracked(
                self.cl()
                    .clCreatePipe(self.as_raw(), 0, size, max_packets, std::ptr::null())?,
                &tracker,
                None,
            )
        };
        Ok(Pipe::new::<T>(object, tracker))
    }
}

impl Pipe {
    /// Wraps a pipe of `T` that was created elsewhere, adding a reference to it.
    ///
    /// # Safety
    /// `raw` must be a live pipe of `context`'s platform. Uses through any other handle to it must be
    /// ordered by the caller.
    pub unsafe fn from_raw<T: Pod>(context: &Context, raw: sys::cl_mem) -> Result<Self> {
        // SAFETY: the caller's promise.
        let (object, tracker) = unsafe { MemObject::import(context, raw)? };
        Ok(Self::new::<T>(object, tracker))
    }

    fn new<T: Pod>(object: MemObject, tracker: Tracker) -> Self {
        Self {
            object,
            tracker,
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
        write!(f, "Pipe({:p})", self.as_raw())
    }
}
