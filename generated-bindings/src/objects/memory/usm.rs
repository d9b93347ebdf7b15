//! Intel's unified shared memory: allocations that are plain pointers on the device.

use super::linear::{Linear, Place, Sealed, Storage};
use crate::DeviceUnifiedSharedMemoryCapabilitiesIntel as Capabilities;
use crate::ext::IntelUnifiedSharedMemory;
use crate::objects::command::Tracker;
use crate::objects::support::convert::{allocation_size, count};
use crate::raw::error::refuse;
use crate::{CommandQueueProperties, Context, Device, Queue, Result};
use bytemuck::Pod;
use std::marker::PhantomData;
use std::ptr::null;
use std::sync::Arc;

/// Where unified shared memory lives, and so who can reach it.
#[derive(Clone, Copy, Debug)]
pub enum UsmKind<'a> {
    /// On the host. The host can map it, and every device of the context can use it.
    Host,
    /// On this device, whose queues alone can use it. It cannot be mapped.
    Device(&'a Device),
    /// Moved by the driver between the host, which can map it, and this device.
    Shared(&'a Device),
}

/// Unified shared memory that holds elements of `T`.
///
/// It takes the same commands as a buffer; a map copies nothing. Where the device cannot access it
/// concurrently with the host, a map for reading excludes other uses as one for writing does.
///
/// Dropping it waits for the last command that uses it, and frees it. While any command waits on an
/// unset user event, that happens on the callback thread instead.
#[doc(alias = "clMemFreeINTEL", alias = "clMemBlockingFreeINTEL")]
pub struct Usm<T> {
    block: Arc<Block>,
    element: PhantomData<fn() -> T>,
}

/// How the host may access an allocation.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum HostAccess {
    Never,
    /// Only while no device does.
    Exclusive,
    Concurrent,
}

/// An allocation that commands may still use.
struct Block(Linear);

/// An allocation that is freed on drop.
struct Unused(Linear);

impl Context {
    /// Allocates `len` zeroed elements of unified shared memory.
    #[doc(
        alias = "clHostMemAllocINTEL",
        alias = "clDeviceMemAllocINTEL",
        alias = "clSharedMemAllocINTEL"
    )]
    pub fn usm_zeroed<T: Pod>(&self, kind: UsmKind<'_>, len: usize) -> Result<Usm<T>> {
        let usm = Usm::allocate(self, kind, len)?;
        usm.linear().zero_on(&kind.queue(self)?)?;
        Ok(usm)
    }

    /// Allocates unified shared memory that holds a copy of `data`.
    pub fn usm_from<T: Pod>(&self, kind: UsmKind<'_>, data: &[T]) -> Result<Usm<T>> {
        let mut usm = Usm::allocate(self, kind, data.len())?;
        kind.queue(self)?.write(&mut usm, 0, data)?;
        usm.linear().tracker.wait_idle()?;
        Ok(usm)
    }
}

impl<'a> UsmKind<'a> {
    fn device(self) -> Option<&'a Device> {
        match self {
            Self::Host => None,
            Self::Device(device) | Self::Shared(device) => Some(device),
        }
    }

    /// A queue that reaches such memory, and that no user event holds up.
    fn queue(self, context: &Context) -> Result<Queue> {
        match self.device() {
            Some(device) if *device != context.cached_devices()[0] => {
                context.queue_on(device, CommandQueueProperties::empty())
            }
            _ => context.service_queue(),
        }
    }

    /// Checks that the devices have such memory.
    fn host_access(self, context: &Context) -> Result<HostAccess> {
        let mut access = HostAccess::Concurrent;
        for device in self
            .device()
            .map_or(context.cached_devices(), std::slice::from_ref)
        {
            context.check_member(device)?;
            IntelUnifiedSharedMemory::new(device)?;
            let (name, capabilities) = match self {
                Self::Host => ("host", device.host_mem_capabilities_intel()?),
                Self::Device(_) => ("device", device.device_mem_capabilities_intel()?),
                Self::Shared(_) => (
                    "shared",
                    device.single_device_shared_mem_capabilities_intel()?,
                ),
            };
            if !capabilities.contains(Capabilities::ACCESS_INTEL) {
                return refuse!(
                    Unsupported,
                    "{} has no unified shared memory of the {name} kind",
                    device.name()?
                );
            }
            if matches!(self, Self::Device(_)) {
                access = HostAccess::Never;
            } else if !capabilities.contains(Capabilities::CONCURRENT_ACCESS_INTEL) {
                access = HostAccess::Exclusive;
            }
        }
        Ok(access)
    }
}

impl<T: Pod> Usm<T> {
    /// Leaves the memory uninitialised.
    fn allocate(context: &Context, kind: UsmKind<'_>, len: usize) -> Result<Self> {
        let size = allocation_size(len, size_of::<T>())?;
        Ok(Self {
            block: Block::new(context, kind, size, align_of::<T>())?,
            element: PhantomData,
        })
    }

    /// The number of elements, which is never zero.
    #[allow(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.block.0.len::<T>()
    }

    /// The address, for storing in structures that kernels follow.
    pub fn as_ptr(&self) -> *mut T {
        self.block.0.raw.cast()
    }
}

impl Block {
    fn new(
        context: &Context,
        kind: UsmKind<'_>,
        size: usize,
        alignment: usize,
    ) -> Result<Arc<Self>> {
        let place = Place::Usm(kind.host_access(context)?);
        // Zero asks for the alignment of the largest OpenCL C type.
        let alignment = if alignment > 128 {
            count(alignment)?
        } else {
            0
        };
        let (cl, owner) = (context.cl(), context.as_raw());
        // SAFETY: the device is the context's, and has the extension at a known revision.
        let raw = unsafe {
            match kind {
                UsmKind::Host => cl.clHostMemAllocINTEL(owner, null(), size, alignment),
                UsmKind::Device(device) => {
                    cl.clDeviceMemAllocINTEL(owner, device.as_raw(), null(), size, alignment)
                }
                UsmKind::Shared(device) => {
                    cl.clSharedMemAllocINTEL(owner, device.as_raw(), null(), size, alignment)
                }
            }?
        };
        if raw.is_null() {
            return refuse!(
                BadReply,
                "the driver allocated {size} bytes at a null address"
            );
        }
        super::blocks::add(raw, size);
        let tracker = Tracker::new(context, size);
        if let Some(device) = kind.device() {
            tracker.confine_to(device);
        }
        let block = Arc::new(Self(Linear {
            raw,
            place,
            tracker,
        }));
        block.0.tracker.set_owner(&(block.clone() as _));
        Ok(block)
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        super::blocks::remove(self.0.raw);
        let tracker = self.0.tracker.clone();
        let unused = Arc::new(Unused(Linear { tracker, ..self.0 }));
        // No command frees such memory, and a thread that did would often race the process's exit.
        self.0.tracker.drop_when_idle(unused, true);
    }
}

impl Drop for Unused {
    fn drop(&mut self) {
        let context = self.0.tracker.context();
        // SAFETY: the allocation is ours, and no command uses it.
        let _ = unsafe { context.cl().clMemFreeINTEL(context.as_raw(), self.0.raw) };
    }
}

impl<T: Pod> Storage for Usm<T> {
    type Element = T;
}

impl<T> Sealed for Usm<T> {
    #[inline]
    fn linear(&self) -> &Linear {
        &self.block.0
    }
}

impl<T> std::fmt::Debug for Usm<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (name, Block(linear)) = (std::any::type_name::<T>(), &*self.block);
        write!(
            f,
            "Usm<{name}>({:p}, len {})",
            linear.raw,
            linear.len::<T>()
        )
    }
}
