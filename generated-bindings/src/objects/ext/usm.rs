//! Intel's unified shared memory: allocations that are plain pointers on the device.

use crate::DeviceUnifiedSharedMemoryCapabilitiesIntel as Capabilities;
use crate::ext::IntelUnifiedSharedMemory;
use crate::objects::kernel::argument::{self, Arg, KernelArg};
use crate::objects::memory::{
    Location, Memory, PointerCalls, SealedStorage, Storage, shared_ranges, zeroed_tracker,
};
use crate::objects::order::enqueue;
use crate::objects::support::convert::storage_size;
use crate::objects::support::handle::Owner;
use crate::raw::error::refuse;
use crate::typed::pointers;
use crate::{Context, Device, Result};
use bytemuck::Pod;
use std::marker::PhantomData;
use std::ptr::null;
use std::sync::Arc;

/// Where unified shared memory lives, and so who can reach it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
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
/// Dropping it waits for the last command that uses it, and frees it. While a command of its context waits
/// for an unset user event, that happens on the callback thread instead.
#[doc(alias = "clMemFreeINTEL", alias = "clMemBlockingFreeINTEL")]
pub struct Usm<T> {
    block: Arc<Block>,
    element: PhantomData<fn() -> T>,
}

/// An allocation that commands may still use.
struct Block(Memory);

/// An allocation that is freed on drop.
struct Unused(Memory);

/// For memory that the host and the devices may access at the same time.
const CONCURRENT: PointerCalls = PointerCalls {
    // SAFETY: `Location` passes two valid ranges.
    copy: |args, to, from, size| unsafe {
        enqueue!(
            args.clEnqueueMemcpyINTEL(args.blocking, to, from, size),
            Bytes(size)
        )
    },
    // SAFETY: `Location` passes a valid range, and the driver copies the pattern.
    fill: |args, to, pattern, size| unsafe {
        enqueue!(
            args.clEnqueueMemFillINTEL(to, pattern.as_ptr().cast(), pattern.len(), size),
            Bytes(size)
        )
    },
    // The host reaches the memory as it is, so a map and an unmap only have to be ordered.
    map: |args, _, _, _| args.marker(),
    unmap: |args, _| args.marker(),
    // SAFETY: a launch passes a kernel that it has to itself, and a live allocation.
    set_kernel_arg: |cl, kernel, index, address| unsafe {
        cl.clSetKernelArgMemPointerINTEL(kernel, index, address)
    },
    kernel_copy: crate::Kernel::find_or_make_svm_copy,
    allocate_from: |queue, bytes| {
        let kind = UsmKind::Device(queue.cached_device());
        Ok(Box::new(queue.cached_context().usm_from(kind, bytes)?))
    },
    allocate_zeroed: |queue, size| {
        let kind = UsmKind::Device(queue.cached_device());
        Ok(Box::new(
            queue.cached_context().usm_zeroed::<u8>(kind, size)?,
        ))
    },
    maps_exclusively: false,
    is_svm: false,
};

/// For memory that the host may access only while no device does.
const EXCLUSIVE: PointerCalls = PointerCalls {
    maps_exclusively: true,
    ..CONCURRENT
};

/// For memory that the host cannot access.
const DEVICE_ONLY: PointerCalls = PointerCalls {
    map: |_, _, _, _| {
        refuse!(
            InvalidInput,
            "the host cannot map device memory; read or write it instead"
        )
    },
    ..CONCURRENT
};

impl Context {
    /// Allocates `len` zeroed elements of unified shared memory.
    #[doc(
        alias = "clHostMemAllocINTEL",
        alias = "clDeviceMemAllocINTEL",
        alias = "clSharedMemAllocINTEL"
    )]
    pub fn usm_zeroed<T: Pod>(&self, kind: UsmKind<'_>, len: usize) -> Result<Usm<T>> {
        let size = storage_size(len, size_of::<T>())?;
        Ok(Usm {
            block: Arc::new(Block::new(self, kind, size, align_of::<T>())?),
            element: PhantomData,
        })
    }

    /// Allocates unified shared memory that holds a copy of `data`.
    pub fn usm_from<T: Pod>(&self, kind: UsmKind<'_>, data: &[T]) -> Result<Usm<T>> {
        let mut usm = self.usm_zeroed(kind, data.len())?;
        let device = kind.device().unwrap_or(&self.cached_devices()[0]);
        self.service_commands(device)?.write(&mut usm, 0, data)?;
        usm.memory().tracker.initialize_now()?;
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

    /// Checks that the devices have such memory, and gives the commands for it.
    fn calls(self, context: &Context) -> Result<&'static PointerCalls> {
        let mut calls = &CONCURRENT;
        for device in self
            .device()
            .map_or(context.cached_devices(), std::slice::from_ref)
        {
            context.check_has_device(device)?;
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
                calls = &DEVICE_ONLY;
            } else if !capabilities.contains(Capabilities::CONCURRENT_ACCESS_INTEL) {
                calls = &EXCLUSIVE;
            }
        }
        Ok(calls)
    }
}

impl<T: Pod> Usm<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.memory().len::<T>()
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The address, for storing in structures that kernels follow.
    ///
    /// If the memory has yet to be zeroed, this does that first. It gives null if zeroing fails.
    pub fn as_ptr(&self) -> *mut T {
        self.memory().address_for_user().cast()
    }
}

impl Block {
    fn new(context: &Context, kind: UsmKind<'_>, size: usize, alignment: usize) -> Result<Self> {
        let calls = kind.calls(context)?;
        context.check_allocation("unified shared memory", size)?;
        let allocated = size.max(1);
        let alignment = shared_ranges::alignment_argument(alignment)?;
        let cl = context.cl();
        let raw_context = context.as_raw();
        // SAFETY: the device is the context's, and has the extension at a known revision.
        let raw = unsafe {
            match kind {
                UsmKind::Host => cl.clHostMemAllocINTEL(raw_context, null(), allocated, alignment),
                UsmKind::Device(device) => cl.clDeviceMemAllocINTEL(
                    raw_context,
                    device.as_raw(),
                    null(),
                    allocated,
                    alignment,
                ),
                UsmKind::Shared(device) => cl.clSharedMemAllocINTEL(
                    raw_context,
                    device.as_raw(),
                    null(),
                    allocated,
                    alignment,
                ),
            }
            .map_err(|error| context.explain_allocation(error, "unified shared memory", size))?
        };
        if raw.is_null() {
            return refuse!(
                BadReply,
                "the driver allocated {size} bytes at a null address"
            );
        }
        shared_ranges::add(raw, allocated);
        let location = Location {
            raw,
            pointer_calls: Some(calls),
        };
        let block = Self(Memory {
            location,
            size,
            tracker: zeroed_tracker(context, location, allocated, kind.device()),
            is_read_only: false,
            refuses_fills: false,
            context: context.clone(),
        });
        if let Some(device) = kind.device() {
            block.0.tracker.confine_to(device.as_raw(), device.name()?);
        }
        Ok(block)
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let Memory {
            tracker, context, ..
        } = &self.0;
        shared_ranges::remove(self.0.location.raw);
        // No command frees such memory, and a thread that did would often race the process's exit.
        if !context.order().user_events.any_awaited() {
            let _ = tracker.wait_idle();
        }
        tracker.drop_when_idle(Arc::new(Unused(self.0.alias())));
    }
}

impl Drop for Unused {
    fn drop(&mut self) {
        let context = &self.0.context;
        // SAFETY: the allocation is ours, and no command uses it.
        let _ = unsafe {
            context
                .cl()
                .clMemFreeINTEL(context.as_raw(), self.0.location.raw)
        };
    }
}

impl<T: Pod> Storage for Usm<T> {
    type Element = T;
}

#[allow(private_interfaces, reason = "users cannot name this trait")]
impl<T> SealedStorage for Usm<T> {
    #[inline]
    fn memory(&self) -> &Memory {
        &self.block.0
    }

    #[inline]
    fn owner(&self) -> &dyn Owner {
        &self.block
    }
}

impl<'a, T: Pod> From<&'a Usm<T>> for Arg<'a> {
    fn from(usm: &'a Usm<T>) -> Self {
        argument::global::<T>(usm, false)
    }
}

pointers!(Usm);

impl<T: Pod> KernelArg for &Usm<T> {
    fn as_arg(&self) -> Arg<'_> {
        Arg::from(*self)
    }
}

impl<T: Pod> KernelArg for &mut Usm<T> {
    fn as_arg(&self) -> Arg<'_> {
        argument::global::<T>(&**self, true)
    }
}

impl<T> std::fmt::Debug for Usm<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.memory().debug_as::<T>("Usm", f)
    }
}
