//! Recording copies and fills into a command buffer.

use super::fill::{LARGEST_FILL, driver_pattern, seed, spread};
use super::{Linear, Place, Storage};
use crate::objects::command::{Touch, record};
use crate::objects::support::convert::bounded;
use crate::{Recording, Result};
use std::ops::{Range, RangeBounds};

impl Recording {
    /// Records a copy of `len` elements. The two ranges must not overlap.
    #[doc(alias = "clCommandCopyBufferKHR", alias = "clCommandSVMMemcpyKHR")]
    pub fn copy<S: Storage>(
        &mut self,
        source: &S,
        source_offset: usize,
        target: &mut S,
        target_offset: usize,
        len: usize,
    ) -> Result<()> {
        let (source, target) = (source.linear(), target.linear());
        let from = source.bytes::<S::Element>(source_offset, len)?;
        let to = target.bytes::<S::Element>(target_offset, len)?;
        self.copy_bytes(source, from, target, to)
    }

    /// Records setting a range of elements to `value`.
    #[doc(alias = "clCommandFillBufferKHR", alias = "clCommandSVMMemFillKHR")]
    pub fn fill<S: Storage>(
        &mut self,
        target: &mut S,
        range: impl RangeBounds<usize>,
        value: S::Element,
    ) -> Result<()> {
        let target = target.linear();
        let elements = bounded(range, target.len::<S::Element>())?;
        let bytes = target.bytes::<S::Element>(elements.start, elements.len())?;
        self.fill_bytes(target, bytes, bytemuck::bytes_of(&value))
    }

    /// The ranges are of one length and within their memory, which is of one kind.
    fn copy_bytes(
        &mut self,
        source: &Linear,
        from: Range<usize>,
        target: &Linear,
        to: Range<usize>,
    ) -> Result<()> {
        if to.is_empty() {
            return Ok(());
        }
        source.check_apart(&from, target, &to)?;
        let touches = [self.admit(source, false)?, self.admit(target, true)?];
        // SAFETY: the ranges are checked, and the memory is kept and of this context.
        self.add(&touches, &|slots| unsafe {
            match target.place {
                Place::Object => record!(slots.clCommandCopyBufferKHR(
                    source.raw.cast(),
                    target.raw.cast(),
                    from.start,
                    to.start,
                    to.len()
                )),
                #[cfg(feature = "cl20")]
                Place::Svm => record!(slots.clCommandSVMMemcpyKHR(
                    target.address(to.start),
                    source.address(from.start),
                    to.len()
                )),
                #[cfg(feature = "cl_intel_unified_shared_memory")]
                Place::Usm(_) => no_usm_commands(),
            }
        })
    }

    /// `bytes` lie within `target`, and start and end at multiples of the pattern's size.
    fn fill_bytes(&mut self, target: &Linear, bytes: Range<usize>, pattern: &[u8]) -> Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        let touches = [self.admit(target, true)?];
        let Some(pattern) = driver_pattern(pattern) else {
            let seed = seed(self.queue(), target, &bytes, pattern)?;
            let (source, from, to) =
                spread(seed.linear(), target, bytes, &mut |source, from, to| {
                    self.copy_bytes(source, from, target, to)
                })?;
            return self.copy_bytes(source, from, target, to);
        };
        let (value, size) = (pattern.as_ptr().cast(), pattern.len());
        for start in bytes.clone().step_by(LARGEST_FILL) {
            let len = LARGEST_FILL.min(bytes.end - start);
            // SAFETY: as for a copy, and the driver copies the pattern.
            self.add(&touches, &|slots| unsafe {
                match target.place {
                    Place::Object => {
                        record!(slots.clCommandFillBufferKHR(
                            target.raw.cast(),
                            value,
                            size,
                            start,
                            len
                        ))
                    }
                    #[cfg(feature = "cl20")]
                    Place::Svm => {
                        record!(slots.clCommandSVMMemFillKHR(
                            target.address(start),
                            value,
                            size,
                            len
                        ))
                    }
                    #[cfg(feature = "cl_intel_unified_shared_memory")]
                    Place::Usm(_) => no_usm_commands(),
                }
            })?;
        }
        Ok(())
    }

    /// Checks the memory's context and keeps its handle.
    fn admit<'a>(&mut self, memory: &'a Linear, write: bool) -> Result<Touch<'a>> {
        let tracker = &memory.tracker;
        self.context().check_same(tracker.context(), "the memory")?;
        if memory.place == Place::Object {
            // SAFETY: the object is borrowed, and of this context.
            unsafe { self.keep_memory(memory.raw.cast())? };
        }
        Ok(Touch { tracker, write })
    }
}

#[cfg(feature = "cl_intel_unified_shared_memory")]
fn no_usm_commands() -> Result<()> {
    crate::raw::error::refuse!(
        Unsupported,
        "a command buffer has no copy or fill for unified shared memory; record a kernel instead"
    )
}
