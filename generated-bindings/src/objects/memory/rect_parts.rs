//! Transfers a box in parts, on drivers that refuse some boxes or miscount them.

use super::rect::Checked;
use crate::objects::order::{Access, EnqueueArgs};
use crate::objects::queue::HostMemory;
use crate::objects::quirks::Quirks;
use crate::objects::support::boxes::{Part, split};
use crate::{Commands, Options, Result};

/// What one command copies between two sides.
pub(super) enum Step<'a> {
    Box([&'a Checked; 2]),
    /// That many bytes, from these two on.
    Row([usize; 2], usize),
}

impl Checked {
    /// The same bytes as `part` of this box, in the numbers that a driver is most likely to take.
    #[inline]
    fn part(&self, Part { offset, size }: Part) -> Self {
        let [width, height, depth] = size;
        let start = self.bytes.start + offset[1] * self.row_pitch + offset[2] * self.slice_pitch;
        // A pitch that is never stepped over is free to choose.
        let row_pitch = match (height, depth) {
            (1, 1) => width,
            (1, _) => self.slice_pitch,
            _ => self.row_pitch,
        };
        let slice_pitch = match depth {
            1 => row_pitch * height,
            _ => self.slice_pitch,
        };
        let in_slice = start % slice_pitch;
        let origin = match i32::try_from(start) {
            Ok(_) => [start, 0, 0],
            Err(_) => [
                in_slice % row_pitch,
                in_slice / row_pitch,
                start / slice_pitch,
            ],
        };
        let end = start + width + (height - 1) * row_pitch + (depth - 1) * slice_pitch;
        Self {
            origin,
            size,
            row_pitch,
            slice_pitch,
            bytes: start..end,
            buffer_size: self.buffer_size,
        }
    }

    #[inline]
    fn is_taken(&self, quirks: &Quirks) -> bool {
        let [columns, rows, slices] =
            std::array::from_fn(|axis| self.origin[axis] + self.size[axis]);
        let counts = [
            columns,
            rows,
            slices,
            self.row_pitch,
            self.slice_pitch / self.row_pitch,
        ];
        let wraps = counts
            .into_iter()
            .any(|count| u32::try_from(count).is_err());
        let padded_end = rows
            .saturating_mul(self.row_pitch)
            .max(slices.saturating_mul(self.slice_pitch));
        let lacks_room = self.buffer_size.is_some_and(|size| padded_end > size);
        !(quirks.region_counts_wrap && wraps || quirks.rect_needs_room_for_last_pitch && lacks_room)
    }
}

impl<O: Options> Commands<O> {
    /// Makes `call` for the box between `sides`, or else for each of its parts.
    pub(super) fn submit_box(
        &self,
        accesses: &mut [Access<'_>],
        host: HostMemory<'_>,
        sides: [&Checked; 2],
        call: &dyn Fn(EnqueueArgs, Step<'_>) -> Result<()>,
    ) -> Result<O::Output> {
        let quirks = self.queue.cached_context().quirks();
        if sides.iter().all(|side| side.is_taken(quirks)) {
            return self.submit(accesses, host, |args| call(args, Step::Box(sides)));
        }
        let is_taken = |part| sides.iter().all(|side| side.part(part).is_taken(quirks));
        let parts = split(sides[0].size, &is_taken);
        self.submit_parts(accesses, host, &parts, &|args, part| {
            let [a, b] = sides.map(|side| side.part(part));
            match part.is_one_row() {
                true => call(
                    args,
                    Step::Row([a.bytes.start, b.bytes.start], part.size[0]),
                ),
                false => call(args, Step::Box([&a, &b])),
            }
        })
    }

    /// Makes `call` for each of `parts`, which are not none. Each has all the options, so that borrowed
    /// memory is waited for even if a later part is refused.
    pub(crate) fn submit_parts(
        &self,
        accesses: &mut [Access<'_>],
        host: HostMemory<'_>,
        parts: &[Part],
        call: &dyn Fn(EnqueueArgs, Part) -> Result<()>,
    ) -> Result<O::Output> {
        let last = parts.len() - 1;
        for &part in &parts[..last] {
            // No part overwrites all that the whole does.
            for access in &mut *accesses {
                *access = access.tracker.access(access.writes());
            }
            self.submit(accesses, host, |args| call(args, part))?;
        }
        self.submit(accesses, host, |args| call(args, parts[last]))
    }
}
