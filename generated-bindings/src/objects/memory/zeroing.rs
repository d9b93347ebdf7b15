//! The commands that zero a buffer or shared memory. Ordering decides when they run.

use super::Location;
use super::fill_plan::{FillPlan, Step, WIDEST_PATTERN};
use crate::objects::order::{Timeline, Tracker, Zeroing, ZeroingStep};
use crate::objects::support::handle::{Kind, Reference};
use crate::{Context, Device, DeviceType, MemObject, Result, sys};
use std::ops::Range;
use std::sync::Arc;

/// Up to this size, copying zeros into new memory as it is created is quicker than a later command.
pub(crate) const LARGEST_COPIED_ZEROS: usize = 16 << 10;

static ZEROS: [u8; WIDEST_PATTERN] = [0; WIDEST_PATTERN];

/// How to zero one object. It is used only while the object is alive.
pub(super) struct MemoryZeroing {
    context: Context,
    location: Location,
    /// Where the object starts in its allocation.
    origin: usize,
    /// A device that reaches the memory.
    device: Device,
}

/// The tracker of a new allocation that must read as zeros. `device` is the only one that reaches it, if any.
#[inline]
pub(crate) fn zeroed_tracker(
    context: &Context,
    location: Location,
    size: usize,
    device: Option<&Device>,
) -> Tracker {
    Tracker::zeroed(
        context.order(),
        size,
        MemoryZeroing::shared(context, location, 0, device),
    )
}

impl MemoryZeroing {
    #[inline]
    pub(super) fn shared(
        context: &Context,
        location: Location,
        origin: usize,
        device: Option<&Device>,
    ) -> Arc<dyn Zeroing> {
        Arc::new(Self {
            context: context.clone(),
            location,
            origin,
            device: device.unwrap_or(&context.cached_devices()[0]).clone(),
        })
    }

    /// A buffer with a copy of `zeros`. It bypasses the allocator, whose locks may not be taken here.
    #[inline]
    fn seed_buffer(&self, mut zeros: Vec<u8>) -> Result<Reference> {
        let cl = self.context.cl();
        let flags = sys::CL_MEM_READ_ONLY | sys::CL_MEM_COPY_HOST_PTR;
        // SAFETY: the driver reads the vector during the call, and the buffer comes with one reference.
        unsafe {
            let raw = cl.clCreateBuffer(
                self.context.as_raw(),
                flags,
                zeros.len(),
                zeros.as_mut_ptr().cast(),
            )?;
            Ok(Reference::new(cl, raw.cast(), MemObject::release))
        }
    }
}

impl Zeroing for MemoryZeroing {
    #[inline]
    fn zero(&self, bytes: Range<usize>, step: ZeroingStep<'_>) -> Result<()> {
        // A CPU writes one pattern at a time, so the widest is the quickest. A GPU can be six times
        // slower with that than with a word.
        let is_cpu = self.device.device_type()?.contains(DeviceType::CPU);
        let mut plan = FillPlan::new(
            self.location.can_fill(self.context.cl()),
            self.origin,
            bytes,
            &ZEROS[..1],
        )
        .preferring(if is_cpu { WIDEST_PATTERN } else { 4 });
        let target = self.location;
        let mut seed = None;
        let mut run = || {
            while let Some(next) = plan.next() {
                // SAFETY: the plan keeps within the object, and aligns each fill to its pattern. No copy
                // is longer than the seed, which for memory with a fill command is as long as `ZEROS`.
                unsafe {
                    match next {
                        Step::Fill { bytes, width } => step(&bytes, &mut |args| {
                            target.fill(args, &bytes, &ZEROS[..width])
                        })?,
                        Step::Copy { bytes }
                            if target.pointer_calls.is_some() && bytes.len() <= ZEROS.len() =>
                        {
                            step(&bytes, &mut |args| {
                                target.write(args, &bytes, ZEROS.as_ptr().cast())
                            })?;
                        }
                        Step::Copy { .. } if target.pointer_calls.is_some() => {
                            return crate::raw::error::refuse!(
                                Unsupported,
                                "shared memory beyond 256 GiB cannot be zeroed"
                            );
                        }
                        Step::Copy { bytes } => {
                            let buffer = seed
                                .take()
                                .map_or_else(|| self.seed_buffer(plan.seed()), Ok)?;
                            let source = Location::of_object(seed.insert(buffer).raw.cast());
                            step(&bytes, &mut |args| target.copy(args, &bytes, &source, 0))?;
                        }
                    }
                }
            }
            Ok(())
        };
        let result = run();
        if let Some(seed) = seed {
            self.context.release_child(seed);
        }
        result
    }

    #[inline]
    fn service_queue(&self) -> Result<Arc<Timeline>> {
        Ok(self.context.service_queue(&self.device)?.timeline.clone())
    }
}
