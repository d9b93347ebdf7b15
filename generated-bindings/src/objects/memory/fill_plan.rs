//! Splits a fill into commands that every driver gets right.
//!
//! A driver's fill takes a pattern whose size is a power of two up to 128. Other elements, and all
//! fills before OpenCL 1.2, are copied from a *seed*: a small buffer that holds the element many times.

use std::ops::Range;

pub(crate) const WIDEST_PATTERN: usize = 128;
/// Some drivers hang on a fill of 2 GiB.
const LARGEST_FILL: usize = 1 << 30;
/// Some drivers count a fill's patterns from the start of the allocation, in a signed 32-bit number.
const MOST_PATTERNS: usize = 1 << 31;
/// A seed is a fixed share of its fill, within these bounds, which keeps the copies few and large.
const SEED_SHARE: usize = 32;
const SEED_SIZES: Range<usize> = 64 << 10..16 << 20;

/// One command of a fill.
#[derive(Debug, PartialEq)]
pub(crate) enum Step {
    /// A driver's fill of these bytes, with the first `width` bytes of [`FillPlan::pattern`].
    Fill { bytes: Range<usize>, width: usize },
    /// A copy into these bytes from the start of [`FillPlan::seed`].
    Copy { bytes: Range<usize> },
}

/// The steps of one fill, as an iterator.
pub(crate) struct FillPlan<'a> {
    rest: Range<usize>,
    /// Where the object starts in its allocation.
    origin: usize,
    /// The shortest part of the element that the rest repeats, if a driver's fill takes that, and else the element.
    unit: &'a [u8],
    can_fill: bool,
    preferred_width: usize,
    seed_size: usize,
}

impl<'a> FillPlan<'a> {
    /// `bytes` must start and end at multiples of the element's size. `has_fill` says whether the driver
    /// fills this memory.
    #[inline]
    pub(crate) fn new(
        has_fill: bool,
        origin: usize,
        bytes: Range<usize>,
        element: &'a [u8],
    ) -> Self {
        let head = &element[..WIDEST_PATTERN.min(1 << element.len().trailing_zeros())];
        let repeats = element.chunks(head.len()).all(|chunk| chunk == head);
        let can_fill =
            has_fill && repeats && (origin + bytes.end).div_ceil(MOST_PATTERNS) <= WIDEST_PATTERN;
        let unit = if repeats { head } else { element };
        let seed_size = match can_fill {
            true => WIDEST_PATTERN,
            false => (bytes.len() / SEED_SHARE).clamp(SEED_SIZES.start, SEED_SIZES.end),
        };
        Self {
            seed_size: seed_size.min(bytes.len()).next_multiple_of(unit.len()),
            rest: bytes,
            origin,
            unit,
            can_fill,
            preferred_width: 1,
        }
    }

    /// Uses patterns of at least this size where it can, at the price of further steps for the ends.
    #[inline]
    pub(crate) fn preferring(self, preferred_width: usize) -> Self {
        Self {
            preferred_width,
            ..self
        }
    }

    #[inline]
    pub(crate) fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    #[inline]
    pub(crate) fn pattern(&self) -> [u8; WIDEST_PATTERN] {
        let mut pattern = [0; WIDEST_PATTERN];
        for chunk in pattern.chunks_exact_mut(self.unit.len()) {
            chunk.copy_from_slice(self.unit);
        }
        pattern
    }

    #[inline]
    pub(crate) fn seed(&self) -> Vec<u8> {
        self.unit.repeat(self.seed_size / self.unit.len())
    }

    /// The narrowest pattern with which a fill may reach up to `end`.
    #[inline]
    fn narrowest(&self, end: usize) -> usize {
        let width = (self.origin + end)
            .div_ceil(MOST_PATTERNS)
            .next_power_of_two();
        width.max(self.unit.len())
    }

    #[inline]
    fn take(&mut self, size: usize) -> Range<usize> {
        let start = self.rest.start;
        self.rest.start += size.min(self.rest.len());
        start..self.rest.start
    }
}

impl Iterator for FillPlan<'_> {
    type Item = Step;

    #[inline]
    fn next(&mut self) -> Option<Step> {
        if self.is_done() {
            return None;
        }
        if !self.can_fill {
            return Some(Step::Copy {
                bytes: self.take(self.seed_size),
            });
        }
        let width = self.narrowest(self.rest.end).max(self.preferred_width);
        let misalignment = self.rest.start % width;
        if misalignment == 0 && self.rest.len() >= width {
            let bytes = self.take(LARGEST_FILL.min(self.rest.len() / width * width));
            return Some(Step::Fill { bytes, width });
        }
        // These few bytes lie before the first whole pattern, or after the last.
        let bytes = self.take(width - misalignment);
        let width = self.unit.len();
        Some(match self.narrowest(bytes.end) == width {
            true => Step::Fill { bytes, width },
            false => Step::Copy { bytes },
        })
    }
}

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    use super::{FillPlan, LARGEST_FILL, MOST_PATTERNS, Step};

    #[test]
    fn an_ordinary_fill_is_one_command() {
        let steps = Vec::from_iter(FillPlan::new(true, 0, 4..1000, &[1, 2, 3, 4]));
        assert_eq!(
            steps,
            [Step::Fill {
                bytes: 4..1000,
                width: 4
            }]
        );
    }

    #[test]
    fn the_steps_cover_the_bytes_and_keep_to_the_drivers_limits() {
        let elements: [&[u8]; 5] = [&[7], &[1, 2], &[1, 2, 3], &[5; 12], &[9; 256]];
        let places = [
            0,
            3,
            1000,
            (2 << 30) - 1,
            (2 << 30) + 5,
            (8 << 30) + 77,
            (17 << 30) + 1,
        ];
        for element in elements {
            for (start, end) in places
                .iter()
                .flat_map(|start| places.map(|end| (*start, end)))
            {
                for (has_fill, origin, preferred) in
                    [(true, 0, 1), (true, 3 << 30, 128), (false, 0, 1)]
                {
                    let bytes =
                        start / element.len() * element.len()..end / element.len() * element.len();
                    if bytes.is_empty() {
                        continue;
                    }
                    let plan = FillPlan::new(has_fill, origin, bytes.clone(), element)
                        .preferring(preferred);
                    let seed_size = plan.seed_size;
                    let unit = plan.unit.len();
                    let mut next = bytes.start;
                    for step in plan {
                        let (Step::Fill { bytes, .. } | Step::Copy { bytes }) = &step;
                        assert!(
                            bytes.start == next && !bytes.is_empty() && next % unit == 0,
                            "{step:?}"
                        );
                        next = bytes.end;
                        let is_within_limits = match step {
                            Step::Copy { ref bytes } => bytes.len() <= seed_size,
                            Step::Fill { ref bytes, width } => {
                                has_fill
                                    && (bytes.start | bytes.end) % width == 0
                                    && width % unit == 0
                                    && bytes.len() <= LARGEST_FILL
                                    && (origin + bytes.end) / width <= MOST_PATTERNS
                            }
                        };
                        assert!(is_within_limits, "{step:?}");
                    }
                    assert_eq!(next, bytes.end);
                }
            }
        }
    }
}
