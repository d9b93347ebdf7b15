//! Recording copies and fills.

use super::recording::{Recording, record};
use crate::Result;
use crate::objects::memory::fill_plan::Step;
use crate::objects::memory::{Memory, SealedStorage, Storage};
use crate::objects::support::convert::bounded;
use crate::raw::error::refuse;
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
        let from = source.memory().bytes::<S::Element>(source_offset, len)?;
        let to = target.memory().bytes::<S::Element>(target_offset, len)?;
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
        let elements = bounded(range, target.memory().len::<S::Element>())?;
        let bytes = target
            .memory()
            .bytes::<S::Element>(elements.start, elements.len())?;
        self.fill_bytes(target, bytes, bytemuck::bytes_of(&value))
    }

    /// The ranges are of one length and within their memory, which is of one kind.
    fn copy_bytes(
        &mut self,
        source: &dyn SealedStorage,
        from: Range<usize>,
        target: &dyn SealedStorage,
        to: Range<usize>,
    ) -> Result<()> {
        if to.is_empty() {
            return Ok(());
        }
        let source = self.keep_memory(source)?;
        let target = self.keep_memory(target)?;
        source.check_apart(&from, target, &to)?;
        let accesses = [source.tracker.read(), target.tracker.write()];
        let source = source.location;
        let target = target.location;
        // SAFETY: the ranges are checked, and the memory is kept and of this context.
        self.add(&accesses, &|args| unsafe {
            #[cfg(feature = "cl20")]
            if target.pointer_calls.is_some() {
                return record!(args.clCommandSVMMemcpyKHR(
                    target.address(to.start),
                    source.address(from.start),
                    to.len()
                ));
            }
            record!(args.clCommandCopyBufferKHR(
                source.raw.cast(),
                target.raw.cast(),
                from.start,
                to.start,
                to.len()
            ))
        })
    }

    /// `bytes` lie within `storage`, and start and end at multiples of the element's size.
    fn fill_bytes(
        &mut self,
        storage: &dyn SealedStorage,
        bytes: Range<usize>,
        element: &[u8],
    ) -> Result<()> {
        let memory = self.keep_memory(storage)?;
        let target = memory.location;
        let mut plan = memory.plan_fill(bytes, element);
        let mut seed = None;
        while let Some(step) = plan.next() {
            match step {
                Step::Copy { bytes } => {
                    let seed = memory.fill_seed(self.queue(), &plan, &mut seed)?;
                    self.copy_bytes(seed, 0..bytes.len(), storage, bytes)?;
                }
                Step::Fill { bytes, width } => {
                    let pattern = plan.pattern();
                    let value = pattern.as_ptr().cast();
                    // SAFETY: the plan keeps within the checked range, and the driver copies the pattern.
                    self.add(&[memory.tracker.write()], &|args| unsafe {
                        #[cfg(feature = "cl20")]
                        if target.pointer_calls.is_some() {
                            return record!(args.clCommandSVMMemFillKHR(
                                target.address(bytes.start),
                                value,
                                width,
                                bytes.len()
                            ));
                        }
                        record!(args.clCommandFillBufferKHR(
                            target.raw.cast(),
                            value,
                            width,
                            bytes.start,
                            bytes.len()
                        ))
                    })?;
                }
            }
        }
        Ok(())
    }

    /// Checks that copies and fills of the memory can be recorded, and keeps it alive.
    fn keep_memory<'a>(&mut self, storage: &'a dyn SealedStorage) -> Result<&'a Memory> {
        let memory = storage.memory();
        self.context().check_same(&memory.context, "the memory")?;
        if memory
            .location
            .pointer_calls
            .is_some_and(|calls| !calls.is_svm)
        {
            return refuse!(
                Unsupported,
                "a command buffer has no copy or fill for unified shared memory; record a kernel instead"
            );
        }
        self.keep(storage.owner());
        Ok(memory)
    }
}
