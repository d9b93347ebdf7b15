//! Filling memory with one element, of any size and on any driver.

use super::fill_plan::{FillPlan, Step};
use super::storage::Sealed;
use super::{Memory, Storage};
use crate::objects::queue::HostMemory;
use crate::objects::support::convert::bounded;
use crate::{Commands, Options, Queue, Result};
use std::ops::{Range, RangeBounds};

impl<O: Options> Commands<O> {
    /// Sets a range of elements to `value`.
    #[doc(alias = "clEnqueueFillBuffer", alias = "clEnqueueSVMMemFill")]
    pub fn fill<S: Storage>(
        &self,
        target: &mut S,
        range: impl RangeBounds<usize>,
        value: S::Element,
    ) -> Result<O::Output> {
        let target = target.memory();
        let elements = bounded(range, target.len::<S::Element>())?;
        let bytes = target.bytes::<S::Element>(elements.start, elements.len())?;
        self.fill_bytes(target, bytes, bytemuck::bytes_of(&value))
    }

    /// `bytes` lie within `target`, and start and end at multiples of the element's size.
    pub(crate) fn fill_bytes(
        &self,
        target: &Memory,
        bytes: Range<usize>,
        element: &[u8],
    ) -> Result<O::Output> {
        let mut plan = target.plan_fill(bytes, element);
        let mut seed = None;
        while let Some(step) = plan.next() {
            if plan.is_done() {
                return self.fill_step(target, &plan, step, &mut seed);
            }
            self.without_event()
                .fill_step(target, &plan, step, &mut seed)?;
        }
        self.empty_command()
    }

    fn fill_step(
        &self,
        target: &Memory,
        plan: &FillPlan<'_>,
        step: Step,
        seed: &mut Option<Box<dyn Sealed>>,
    ) -> Result<O::Output> {
        match step {
            Step::Fill { bytes, width } => {
                let pattern = plan.pattern();
                let accesses = [target.tracker.overwrite(&bytes)];
                // SAFETY: the plan keeps within the checked range, and aligns each fill to its pattern.
                let mut fill =
                    |args| unsafe { target.location.fill(args, &bytes, &pattern[..width]) };
                if target.context.quirks().fill_needs_event {
                    return self.output(self.queue.submit_ordered(
                        &accesses,
                        self.wait_list(),
                        &mut fill,
                    )?);
                }
                self.submit(&accesses, HostMemory::Unused, fill)
            }
            Step::Copy { bytes } => {
                let seed = target.fill_seed(&self.queue, plan, seed)?;
                self.copy_bytes(seed.memory(), 0..bytes.len(), target, bytes)
            }
        }
    }
}

impl Memory {
    #[inline]
    pub(crate) fn plan_fill<'a>(&self, bytes: Range<usize>, element: &'a [u8]) -> FillPlan<'a> {
        FillPlan::new(
            !self.refuses_fills && self.location.can_fill(self.context.cl()),
            self.tracker.bytes().start,
            bytes,
            element,
        )
    }

    /// The plan's seed, in memory of this kind that `queue` reaches. It is made once, and kept in `seed`.
    #[inline]
    pub(crate) fn fill_seed<'a>(
        &self,
        queue: &Queue,
        plan: &FillPlan<'_>,
        seed: &'a mut Option<Box<dyn Sealed>>,
    ) -> Result<&'a dyn Sealed> {
        let made = match (seed.take(), self.location.pointer_calls) {
            (Some(made), _) => made,
            (None, Some(calls)) => (calls.allocate_from)(queue, &plan.seed())?,
            (None, None) => Box::new(queue.cached_context().buffer_from(&plan.seed())?),
        };
        Ok(&**seed.insert(made))
    }
}
