//! Shared virtual memory: allocations whose addresses mean the same on host and device.

use super::flags::{KERNEL_ACCESS, check_compatible};
use super::storage::{Memory, Sealed, Storage};
use super::{Location, PointerCalls, shared_ranges, zeroed_tracker};
use crate::objects::order::enqueue;
use crate::objects::quirks::SVM_ALLOCATION_ATTEMPTS;
use crate::objects::support::check::if_answered;
use crate::objects::support::convert::storage_size;
use crate::objects::support::handle::Owner;
use crate::raw::error::refuse;
use crate::{Context, Device, DeviceSvmCapabilities, Error, ErrorCode, MemFlags, Result};
use bytemuck::Pod;
use std::marker::PhantomData;
use std::ptr::null_mut;
use std::sync::Arc;

/// Shared virtual memory that holds elements of `T`.
///
/// It takes the same commands as a buffer, and the host reaches it through their maps. Dropping it
/// frees it after the last command that uses it.
///
/// One device of the context must have shared virtual memory. The others' queues cannot use it.
#[doc(alias = "clSVMFree", alias = "clEnqueueSVMFree")]
pub struct Svm<T> {
    block: Arc<Block>,
    element: PhantomData<fn() -> T>,
}

/// An allocation that users still hold.
struct Block(Memory);

/// An allocation whose drop frees it behind its commands.
struct Released(Memory);

const CALLS: PointerCalls = PointerCalls {
    // SAFETY: `Location` passes two valid ranges.
    copy: |args, to, from, size| unsafe {
        enqueue!(
            args.clEnqueueSVMMemcpy(args.blocking, to, from, size),
            Bytes(size)
        )
    },
    // SAFETY: `Location` passes a valid range, and the driver copies the pattern.
    fill: |args, to, pattern, size| unsafe {
        enqueue!(
            args.clEnqueueSVMMemFill(to, pattern.as_ptr().cast(), pattern.len(), size),
            Bytes(size)
        )
    },
    // SAFETY: `Location` passes a valid range.
    map: |args, flags, address, size| unsafe {
        enqueue!(
            args.clEnqueueSVMMap(args.blocking, flags, address, size),
            Bytes(size)
        )
    },
    // SAFETY: `Location` passes a mapped address.
    unmap: |args, address| unsafe { enqueue!(args.clEnqueueSVMUnmap(address)) },
    // SAFETY: a launch passes a kernel that it has to itself, and a live allocation.
    set_kernel_arg: |cl, kernel, index, address| unsafe {
        cl.clSetKernelArgSVMPointer(kernel, index, address)
    },
    kernel_copy: crate::Kernel::find_or_make_svm_copy,
    allocate_from: |queue, bytes| Ok(Box::new(queue.cached_context().svm_from(bytes)?)),
    allocate_zeroed: |queue, size| Ok(Box::new(queue.cached_context().svm_zeroed::<u8>(size)?)),
    maps_exclusively: false,
    is_svm: true,
};

impl Context {
    /// Allocates `len` zeroed elements of coarse-grained shared virtual memory.
    pub fn svm_zeroed<T: Pod>(&self, len: usize) -> Result<Svm<T>> {
        self.svm_with(len, MemFlags::READ_WRITE)
    }

    /// Allocates coarse-grained shared virtual memory that holds a copy of `data`.
    pub fn svm_from<T: Pod>(&self, data: &[T]) -> Result<Svm<T>> {
        let mut svm = self.svm_zeroed(data.len())?;
        self.service_commands(capable_devices(self, MemFlags::READ_WRITE)?[0])?
            .write(&mut svm, 0, data)?;
        svm.memory().tracker.initialize_now()?;
        Ok(svm)
    }

    /// Allocates `len` zeroed elements with `flags`, such as `SVM_FINE_GRAIN_BUFFER` and `SVM_ATOMICS`.
    #[doc(alias = "clSVMAlloc")]
    pub fn svm_with<T: Pod>(&self, len: usize, flags: MemFlags) -> Result<Svm<T>> {
        let size = storage_size(len, size_of::<T>())?;
        Ok(Svm {
            block: Arc::new(Block::new(self, size, align_of::<T>(), flags)?),
            element: PhantomData,
        })
    }
}

impl<T: Pod> Svm<T> {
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
    #[inline]
    fn new(context: &Context, size: usize, alignment: usize, flags: MemFlags) -> Result<Self> {
        // A failed allocation has no code, so the likely causes are ruled out first.
        check_flags(flags)?;
        let devices = capable_devices(context, flags)?;
        context.check_allocation("shared virtual memory", size)?;
        let allocated = size.max(1);
        let alignment = shared_ranges::alignment_argument(alignment)?;
        let attempts = match context.quirks().svm_allocation_fails_at_random {
            true => SVM_ALLOCATION_ATTEMPTS,
            false => 1,
        };
        let mut raw = null_mut();
        for _ in 0..attempts {
            // SAFETY: the context is live.
            raw = unsafe {
                context
                    .cl()
                    .clSVMAlloc(context.as_raw(), flags.as_raw(), allocated, alignment)?
            };
            if !raw.is_null() {
                break;
            }
        }
        if raw.is_null() {
            let cause = context.lack_of_room("shared virtual memory", size)?;
            return refuse!(Driver, "{cause}; clSVMAlloc refused it with {flags:?}");
        }
        shared_ranges::add(raw, allocated);
        let location = Location {
            raw,
            pointer_calls: Some(&CALLS),
        };
        let block = Self(Memory {
            location,
            size,
            tracker: zeroed_tracker(context, location, allocated, Some(devices[0])),
            is_read_only: flags.contains(MemFlags::READ_ONLY),
            refuses_fills: false,
            context: context.clone(),
        });
        if devices.len() < context.cached_devices().len() {
            for device in devices {
                block.0.tracker.confine_to(device.as_raw(), device.name()?);
            }
        }
        Ok(block)
    }
}

#[inline]
fn check_flags(flags: MemFlags) -> Result<()> {
    let allowed = KERNEL_ACCESS | MemFlags::SVM_FINE_GRAIN_BUFFER | MemFlags::SVM_ATOMICS;
    let other = flags.difference(allowed);
    if !other.is_empty() {
        return refuse!(
            InvalidInput,
            "shared virtual memory does not take {other:?}"
        );
    }
    if flags.contains(MemFlags::SVM_ATOMICS) && !flags.contains(MemFlags::SVM_FINE_GRAIN_BUFFER) {
        return refuse!(InvalidInput, "SVM_ATOMICS needs SVM_FINE_GRAIN_BUFFER");
    }
    check_compatible(flags)
}

/// The devices that have shared virtual memory with `flags`, or do not tell. There is at least one.
#[inline]
fn capable_devices(context: &Context, flags: MemFlags) -> Result<Vec<&Device>> {
    if context.cl().clSVMAlloc.is_none() {
        return Err(Error::missing("clSVMAlloc"));
    }
    let mut needed = DeviceSvmCapabilities::COARSE_GRAIN_BUFFER;
    if flags.contains(MemFlags::SVM_FINE_GRAIN_BUFFER) {
        needed |= DeviceSvmCapabilities::FINE_GRAIN_BUFFER;
    }
    if flags.contains(MemFlags::SVM_ATOMICS) {
        needed |= DeviceSvmCapabilities::ATOMICS;
    }
    let mut capable = Vec::new();
    for device in context.cached_devices() {
        match device.svm_capabilities() {
            // A device from before OpenCL 2.0, on a newer platform, does not know the query.
            Err(error) if error.code() == Some(ErrorCode::INVALID_VALUE) => {}
            answer => {
                if if_answered(answer)?.is_none_or(|capabilities| capabilities.contains(needed)) {
                    capable.push(device);
                }
            }
        }
    }
    match context.cached_devices() {
        _ if !capable.is_empty() => Ok(capable),
        [device] => refuse!(
            Unsupported,
            "{} has no shared virtual memory with {needed:?}",
            device.name()?
        ),
        _ => refuse!(
            Unsupported,
            "the context's devices have no shared virtual memory with {needed:?}"
        ),
    }
}

impl Drop for Block {
    #[inline]
    fn drop(&mut self) {
        self.0
            .context
            .order()
            .user_events
            .defer_drop(Released(self.0.alias()));
    }
}

impl Drop for Released {
    #[inline]
    fn drop(&mut self) {
        let Memory {
            tracker, context, ..
        } = &self.0;
        let mut raw = self.0.location.raw;
        shared_ranges::remove(raw);
        // SAFETY: the allocation is ours, and the free is ordered after every use.
        let is_queued = tracker.submit_free(&mut |args| unsafe {
            enqueue!(args.clEnqueueSVMFree(1, &mut raw, None, null_mut()))
        });
        // If even waiting fails, a leak is better than a free under a running kernel.
        if !is_queued && tracker.wait_idle().is_ok() {
            // SAFETY: the allocation is ours, and no command uses it.
            let _ = unsafe { context.cl().clSVMFree(context.as_raw(), raw) };
        }
    }
}

impl<T: Pod> Storage for Svm<T> {
    type Element = T;
}

#[allow(private_interfaces, reason = "users cannot name this trait")]
impl<T> Sealed for Svm<T> {
    #[inline]
    fn memory(&self) -> &Memory {
        &self.block.0
    }

    #[inline]
    fn owner(&self) -> &dyn Owner {
        &self.block
    }
}

impl<T> std::fmt::Debug for Svm<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.memory().debug_as::<T>("Svm", f)
    }
}
