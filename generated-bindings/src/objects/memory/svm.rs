//! Shared virtual memory: allocations whose addresses mean the same on host and device.

use super::linear::{Linear, Place, Sealed, Storage};
use crate::objects::command::{MapChange, Request, Tracker, enqueue};
use crate::objects::gate;
use crate::objects::support::convert::allocation_size;
use crate::raw::error::refuse;
use crate::{Context, DeviceSvmCapabilities, MemFlags, Result, sys};
use bytemuck::Pod;
use std::marker::PhantomData;
use std::sync::Arc;

/// Shared virtual memory that holds elements of `T`.
///
/// It takes the same commands as a buffer, and the host reaches it through their maps. Dropping it
/// frees it after the last command that uses it.
#[doc(alias = "clSVMFree", alias = "clEnqueueSVMFree")]
pub struct Svm<T> {
    block: Arc<Block>,
    element: PhantomData<fn() -> T>,
}

struct Block {
    linear: Linear,
    /// Whether the free must wait until no command waits on an unset user event.
    gated: bool,
}

impl Context {
    /// Allocates `len` zeroed elements of coarse-grained shared virtual memory.
    pub fn svm_zeroed<T: Pod>(&self, len: usize) -> Result<Svm<T>> {
        self.svm_with(len, MemFlags::READ_WRITE)
    }

    /// Allocates coarse-grained shared virtual memory that holds a copy of `data`.
    pub fn svm_from<T: Pod>(&self, data: &[T]) -> Result<Svm<T>> {
        let mut svm = Svm::allocate(self, data.len(), MemFlags::READ_WRITE)?;
        self.service_queue()?.write(&mut svm, 0, data)?;
        svm.linear().tracker.wait_idle()?;
        Ok(svm)
    }

    /// Allocates `len` zeroed elements with `flags`, such as `SVM_FINE_GRAIN_BUFFER` and `SVM_ATOMICS`.
    #[doc(alias = "clSVMAlloc")]
    pub fn svm_with<T: Pod>(&self, len: usize, flags: MemFlags) -> Result<Svm<T>> {
        let svm = Svm::allocate(self, len, flags)?;
        svm.linear().zero()?;
        Ok(svm)
    }
}

impl<T: Pod> Svm<T> {
    /// Leaves the memory uninitialised.
    fn allocate(context: &Context, len: usize, flags: MemFlags) -> Result<Self> {
        let size = allocation_size(len, size_of::<T>())?;
        let block = Arc::new(Block::new(context, size, align_of::<T>(), flags)?);
        #[cfg(feature = "cl_khr_command_buffer")]
        block.linear.tracker.set_owner(&(block.clone() as _));
        Ok(Self {
            block,
            element: PhantomData,
        })
    }

    /// The number of elements, which is never zero.
    #[allow(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.block.linear.len::<T>()
    }

    /// The address, for storing in structures that kernels follow.
    pub fn as_ptr(&self) -> *mut T {
        self.block.linear.raw.cast()
    }
}

impl Block {
    #[inline]
    fn new(context: &Context, size: usize, alignment: usize, flags: MemFlags) -> Result<Self> {
        if context.cl().clSVMAlloc.is_none() {
            return Err(crate::Error::missing("clSVMAlloc"));
        }
        let mut needed = DeviceSvmCapabilities::COARSE_GRAIN_BUFFER;
        if flags.contains(MemFlags::SVM_FINE_GRAIN_BUFFER) {
            needed |= DeviceSvmCapabilities::FINE_GRAIN_BUFFER;
        }
        if flags.contains(MemFlags::SVM_ATOMICS) {
            needed |= DeviceSvmCapabilities::ATOMICS;
        }
        // A failed allocation has no code, so the likely causes are ruled out first.
        for device in context.cached_devices() {
            let offered = match device.svm_capabilities() {
                // A device from before OpenCL 2.0, on a newer platform, does not know the query.
                Err(error) if error.code() == Some(crate::ErrorCode::INVALID_VALUE) => false,
                capabilities => capabilities?.contains(needed),
            };
            if !offered {
                return refuse!(
                    Unsupported,
                    "{} has no shared virtual memory with {needed:?}",
                    device.name()?
                );
            }
        }
        // Zero asks for the alignment of the largest OpenCL C type.
        let alignment = if alignment > 128 {
            crate::objects::support::convert::count(alignment)?
        } else {
            0
        };
        // SAFETY: the context is live.
        let raw = unsafe {
            context
                .cl()
                .clSVMAlloc(context.as_raw(), flags.as_raw(), size, alignment)?
        };
        if raw.is_null() {
            return refuse!(Driver, "clSVMAlloc refused {size} bytes with {flags:?}");
        }
        super::blocks::add(raw, size);
        Ok(Self {
            linear: Linear {
                raw,
                place: Place::Svm,
                tracker: Tracker::new(context, size),
            },
            gated: true,
        })
    }
}

impl Drop for Block {
    #[inline]
    fn drop(&mut self) {
        let Linear {
            mut raw,
            ref tracker,
            ..
        } = self.linear;
        // Behind a user event that then fails, the free would never run.
        if self.gated && gate::is_closed() {
            return gate::hold(Arc::new(Self {
                linear: Linear {
                    tracker: tracker.clone(),
                    ..self.linear
                },
                gated: false,
            }));
        }
        super::blocks::remove(raw);
        if let Some(queue) = tracker.last_queue() {
            let free = Request {
                touches: &[tracker.write()],
                after: &[],
                keep_event: false,
                awaited: false,
                map: MapChange::Remove,
            };
            // SAFETY: the allocation is ours, and the free is ordered after every use.
            let queued = free.enqueue(&queue, &mut |slots| unsafe {
                enqueue!(slots.clEnqueueSVMFree(1, &mut raw, None, std::ptr::null_mut()))
            });
            if queued.is_ok() {
                let _ = queue.flush();
                return;
            }
            // A leak is better than a free under a running kernel.
            if tracker.wait_idle().is_err() {
                return;
            }
        }
        let context: sys::cl_context = tracker.context().as_raw();
        // SAFETY: the allocation is ours, and no command uses it.
        let _ = unsafe { tracker.context().cl().clSVMFree(context, raw) };
    }
}

impl<T: Pod> Storage for Svm<T> {
    type Element = T;
}

impl<T> Sealed for Svm<T> {
    #[inline]
    fn linear(&self) -> &Linear {
        &self.block.linear
    }
}

impl<T> std::fmt::Debug for Svm<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let linear = &self.block.linear;
        write!(
            f,
            "Svm<{}>({:p}, len {})",
            std::any::type_name::<T>(),
            linear.raw,
            linear.len::<T>()
        )
    }
}
