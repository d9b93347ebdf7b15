//! Filling with one element, of any size and on any driver.

use super::linear::Sealed;
use super::{Linear, Place, Storage};
use crate::objects::support::convert::bounded;
use crate::{Commands, Options, Queue, Result};
use std::ops::{Range, RangeBounds};

/// NVIDIA's driver hangs on fills of 2 GiB and more. A multiple of every pattern size.
#[cfg(feature = "cl12")]
pub(super) const LARGEST_FILL: usize = 1 << 30;

/// About how many bytes of repeated elements are uploaded to start a fill by copies.
const SEED_SIZE: usize = 64 << 10;

impl<O: Options> Commands<O> {
    /// Sets a range of elements to `value`.
    #[doc(alias = "clEnqueueFillBuffer", alias = "clEnqueueSVMMemFill")]
    pub fn fill<S: Storage>(
        &self,
        target: &mut S,
        range: impl RangeBounds<usize>,
        value: S::Element,
    ) -> Result<O::Output> {
        let target = target.linear();
        let elements = bounded(range, target.len::<S::Element>())?;
        self.fill_bytes(
            target,
            target.bytes::<S::Element>(elements.start, elements.len())?,
            bytemuck::bytes_of(&value),
        )
    }

    /// `bytes` lie within `target`, and start and end at multiples of the pattern's size.
    pub(crate) fn fill_bytes(
        &self,
        target: &Linear,
        bytes: Range<usize>,
        pattern: &[u8],
    ) -> Result<O::Output> {
        if bytes.is_empty() {
            return self.nothing();
        }
        #[cfg(feature = "cl12")]
        if self.queue.cl().clEnqueueFillBuffer.is_some()
            && let Some(pattern) = driver_pattern(pattern)
        {
            let mut rest = bytes;
            while rest.len() > LARGEST_FILL {
                self.part()
                    .fill_at_once(target, rest.start..rest.start + LARGEST_FILL, pattern)?;
                rest.start += LARGEST_FILL;
            }
            return self.fill_at_once(target, rest, pattern);
        }
        let seed = seed(&self.queue, target, &bytes, pattern)?;
        let (source, from, to) = spread(seed.linear(), target, bytes, &mut |source, from, to| {
            self.part().copy_bytes(source, from, target, to)
        })?;
        self.copy_bytes(source, from, target, to)
    }

    #[cfg(feature = "cl12")]
    fn fill_at_once(
        &self,
        target: &Linear,
        bytes: Range<usize>,
        pattern: &[u8],
    ) -> Result<O::Output> {
        let host = crate::objects::command::Host::Untouched;
        // SAFETY: the range is checked, and `submit` checks the context.
        self.submit(&[target.tracker.write()], host, |slots| unsafe {
            target.fill(slots, &bytes, pattern)
        })
    }
}

/// Repeats of `pattern` for the start of `bytes`, in memory of `target`'s kind that `queue` reaches.
#[inline]
pub(super) fn seed(
    queue: &Queue,
    target: &Linear,
    bytes: &Range<usize>,
    pattern: &[u8],
) -> Result<Box<dyn Sealed>> {
    let seed = pattern.repeat(SEED_SIZE.min(bytes.len()).div_ceil(pattern.len()));
    let context = queue.cached_context();
    Ok(match target.place {
        Place::Object => Box::new(context.buffer_from(&seed)?),
        #[cfg(feature = "cl20")]
        Place::Svm => Box::new(context.svm_from(&seed)?),
        #[cfg(feature = "cl_intel_unified_shared_memory")]
        Place::Usm(_) => {
            Box::new(context.usm_from(super::UsmKind::Device(&queue.0.state().device), &seed)?)
        }
    })
}

type Bytes = Range<usize>;

/// Copies `seed` in, and then doubles what is there until the range is full. The last copy's source
/// and ranges are returned instead, for the caller to make.
#[inline]
pub(super) fn spread<'a>(
    seed: &'a Linear,
    target: &'a Linear,
    bytes: Bytes,
    copy: &mut dyn FnMut(&Linear, Bytes, Bytes) -> Result<()>,
) -> Result<(&'a Linear, Bytes, Bytes)> {
    let (mut source, mut from, mut to) =
        (seed, 0..seed.size(), bytes.start..bytes.start + seed.size());
    while to.end < bytes.end {
        copy(source, from, to.clone())?;
        let next = (to.end - bytes.start).min(bytes.end - to.end);
        (source, from, to) = (
            target,
            bytes.start..bytes.start + next,
            to.end..to.end + next,
        );
    }
    Ok((source, from, to))
}

/// The pattern in a size that drivers take, a power of two up to 128, if it repeats at one.
#[cfg(feature = "cl12")]
#[inline]
pub(super) fn driver_pattern(pattern: &[u8]) -> Option<&[u8]> {
    let unit = &pattern[..1 << pattern.len().trailing_zeros().min(7)];
    pattern
        .chunks(unit.len())
        .all(|chunk| chunk == unit)
        .then_some(unit)
}

impl Linear {
    /// Zeroes new memory and waits, so that its raw handle too is ready for any queue.
    #[inline]
    pub(crate) fn zero(&self) -> Result<()> {
        self.zero_on(&self.tracker.context().service_queue()?)
    }

    #[inline]
    pub(super) fn zero_on(&self, queue: &Queue) -> Result<()> {
        // Only the fill's own event tells whether it failed: a marker behind it need not.
        self.enqueue_zeroing(&queue.with_event())?.wait()?;
        self.tracker.wait_idle()
    }

    #[inline]
    pub(super) fn enqueue_zeroing<O: Options>(&self, on: &Commands<O>) -> Result<O::Output> {
        // CPU drivers fill one pattern at a time, so the widest is the quickest. NVIDIA's is six times
        // slower with that than with a word.
        let on_cpu = on
            .queue
            .0
            .state()
            .device
            .device_type()?
            .contains(crate::DeviceType::CPU);
        let widest = if on_cpu { 7 } else { 2 };
        let pattern = &[0; 128][..1 << self.size().trailing_zeros().min(widest)];
        on.fill_bytes(self, 0..self.size(), pattern)
    }
}
