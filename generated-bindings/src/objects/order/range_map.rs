//! A value for each byte of an allocation, stored once for each run of bytes that have equal values.

use std::ops::Range;

/// The runs in order. They are boxed so that splitting one moves few bytes.
#[allow(clippy::vec_box)]
pub(super) struct RangeMap<T> {
    size: usize,
    /// Empty until first used, which stands for one run with the default value.
    runs: Vec<Box<Run<T>>>,
}

pub(super) struct Run<T> {
    pub(super) bytes: Range<usize>,
    pub(super) value: T,
}

impl<T: Clone + Default + PartialEq> RangeMap<T> {
    pub(super) fn new(size: usize) -> Self {
        Self {
            size,
            runs: Vec::new(),
        }
    }

    /// The runs that make up exactly `bytes`.
    pub(super) fn select(&mut self, bytes: &Range<usize>) -> &mut [Box<Run<T>>] {
        if bytes.is_empty() {
            return &mut [];
        }
        let first = self.split_at(bytes.start);
        let end = self.split_at(bytes.end);
        &mut self.runs[first..end]
    }

    /// Joins the neighbouring runs in and around `bytes` that have equal values.
    pub(super) fn merge(&mut self, bytes: &Range<usize>) {
        let mut kept = self.position(bytes.start).saturating_sub(1);
        let mut next = kept + 1;
        while next < self.runs.len() && self.runs[next].bytes.start <= bytes.end {
            if self.runs[next].value == self.runs[kept].value {
                self.runs[kept].bytes.end = self.runs[next].bytes.end;
            } else {
                kept += 1;
                self.runs.swap(kept, next);
            }
            next += 1;
        }
        if kept + 1 < next {
            self.runs.drain(kept + 1..next);
        }
    }

    /// The position of the run that holds `byte`.
    fn position(&self, byte: usize) -> usize {
        self.runs.partition_point(|run| run.bytes.end <= byte)
    }

    /// Makes a run start at `byte`, and gives its position.
    fn split_at(&mut self, byte: usize) -> usize {
        if self.runs.is_empty() {
            self.runs.push(Box::new(Run {
                bytes: 0..self.size,
                value: T::default(),
            }));
        }
        let position = self.position(byte);
        if position == self.runs.len() || self.runs[position].bytes.start == byte {
            return position;
        }
        let run = &mut self.runs[position];
        let tail = Run {
            bytes: byte..run.bytes.end,
            value: run.value.clone(),
        };
        run.bytes.end = byte;
        self.runs.insert(position + 1, Box::new(tail));
        position + 1
    }

    #[cfg(all(test, not(loom)))]
    pub(super) fn len(&self) -> usize {
        self.runs.len()
    }
}

/// Whether two ranges share a byte.
#[inline]
pub(super) fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start.max(b.start) < a.end.min(b.end)
}
