//! Pipes: queues of packets between kernels.

use super::MemObjectState;
use crate::objects::kernel::{ArgType, Class};
use crate::objects::order::Tracker;
use crate::objects::quirks::LARGEST_WRAPPING_PIPE;
use crate::objects::support::check::{all_lack, largest_limit, refuse_with_code};
use crate::objects::support::convert::{allocation_size, count};
use crate::{Context, Error, MemFlags, MemObject, Result, sys};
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
        let size = allocation_size(max_packets, size_of::<T>())?;
        self.check_pipe(size_of::<T>(), size)?;
        let tracker = Tracker::new(self.order(), size);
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

    /// Refuses a pipe of `size` bytes in all that no device allows.
    #[inline]
    fn check_pipe(&self, packet_size: usize, size: usize) -> Result<()> {
        if self.cl().clCreatePipe.is_none() {
            return Err(Error::missing("clCreatePipe"));
        }
        let devices = self.cached_devices();
        // OpenCL 3.0 has a device without pipes answer zero, and earlier versions have no other query.
        if all_lack(devices, |device| Ok(device.pipe_max_packet_size()? != 0))? {
            return refuse_with_code!(INVALID_OPERATION, "no device of the context has pipes");
        }
        let limit = largest_limit(devices, |device| {
            Ok(device.pipe_max_packet_size()?.max(1).into())
        })?;
        if packet_size as u64 > limit {
            return refuse_with_code!(
                INVALID_PIPE_SIZE,
                "a pipe's packet of {packet_size} bytes is over the device's limit of {limit} bytes"
            );
        }
        if self.quirks().pipe_size_wraps && size as u64 > LARGEST_WRAPPING_PIPE {
            return refuse_with_code!(
                INVALID_PIPE_SIZE,
                "a pipe of {size} bytes is over this driver's limit of {LARGEST_WRAPPING_PIPE} bytes"
            );
        }
        self.check_allocation("a pipe", size)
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
