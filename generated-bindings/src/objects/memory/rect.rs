//! Transfers of rectangles and boxes within buffers.

use super::Location;
use super::rect_parts::Step;
use crate::objects::order::{Access, EnqueueArgs, enqueue};
use crate::objects::queue::HostMemory;
use crate::raw::error::refuse;
use crate::{Borrows, Buffer, Commands, ErrorCode, MemFlags, Options, Result};
use bytemuck::Pod;
use std::ffi::c_void;
use std::ops::Range;

/// Where a rectangle or box lies in a row of elements. Everything counts elements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    /// The column, row and slice of its first element.
    pub origin: [usize; 3],
    /// From one row to the next; zero for the rectangle's own width.
    pub row_pitch: usize,
    /// From one slice to the next, a multiple of the row pitch; zero for the rectangle's own height in rows.
    pub slice_pitch: usize,
}

/// A rectangle that lies within its memory, in the driver's units.
pub(super) struct Checked {
    pub(super) origin: [usize; 3],
    pub(super) size: [usize; 3],
    pub(super) row_pitch: usize,
    pub(super) slice_pitch: usize,
    /// From its first byte to its last.
    pub(super) bytes: Range<usize>,
    /// In bytes, or `None` for the host's memory.
    pub(super) buffer_size: Option<usize>,
}

impl Rect {
    /// A rectangle whose rows and slices follow each other without gaps, from the first element on.
    pub const PACKED: Self = Self {
        origin: [0; 3],
        row_pitch: 0,
        slice_pitch: 0,
    };

    /// The rectangle at column `x` and row `y` of a matrix that is `row_pitch` elements wide.
    #[inline]
    pub const fn at(x: usize, y: usize, row_pitch: usize) -> Self {
        Self {
            origin: [x, y, 0],
            row_pitch,
            slice_pitch: 0,
        }
    }

    #[inline]
    fn check(self, size: [usize; 3], element: usize, len: usize, what: &str) -> Result<Checked> {
        let (row_pitch, slice_pitch, end) =
            extent(self.origin, size, self.row_pitch, self.slice_pitch)?;
        if end > len {
            return refuse!(
                OutOfBounds,
                "the rectangle needs {end} elements, but {what} has {len}"
            );
        }
        let Some(slice_bytes) = slice_pitch.checked_mul(element).filter(|&bytes| bytes != 0) else {
            return refuse!(
                OutOfBounds,
                "a slice pitch of {slice_pitch} elements of {element} bytes has no valid size"
            );
        };
        let [x, y, z] = self.origin;
        let [width, height, depth] = size;
        Ok(Checked {
            origin: [x * element, y, z],
            size: [width * element, height, depth],
            row_pitch: row_pitch * element,
            slice_pitch: slice_bytes,
            bytes: (x + y * row_pitch + z * slice_pitch) * element..end * element,
            buffer_size: None,
        })
    }

    fn check_in<T: Pod>(self, size: [usize; 3], buffer: &Buffer<T>, what: &str) -> Result<Checked> {
        Ok(Checked {
            buffer_size: Some(buffer.memory().size()),
            ..self.check(size, size_of::<T>(), buffer.len(), what)?
        })
    }
}

impl Checked {
    /// What a command that writes this box does to `memory`. A box without gaps overwrites its bytes.
    #[inline]
    fn write_access<'a>(&self, memory: &'a super::Memory) -> Access<'a> {
        match self.size.iter().product::<usize>() == self.bytes.len() {
            true => memory.tracker.overwrite(&self.bytes),
            false => memory.tracker.write(),
        }
    }

    /// Makes a box in a sub-buffer one in the buffer, where the sub-buffer starts at byte `start`.
    #[inline]
    fn move_by(&mut self, start: usize) {
        self.origin[0] += start;
        self.bytes = self.bytes.start + start..self.bytes.end + start;
    }

    /// The bytes of a row, counting through all slices.
    #[inline]
    fn row(&self, index: usize) -> Range<usize> {
        let [x, y, z] = self.origin;
        let [width, height, _] = self.size;
        let start =
            x + (y + index % height) * self.row_pitch + (z + index / height) * self.slice_pitch;
        start..start + width
    }
}

/// Refuses two boxes of one size in one buffer that share a byte. Not every driver does.
#[inline]
fn check_rows_apart(from: &Checked, to: &Checked) -> Result<()> {
    let rows = from.size[1] * from.size[2];
    let mut read = 0;
    let mut written = 0;
    while read < rows && written < rows {
        match (from.row(read), to.row(written)) {
            (a, b) if a.end <= b.start => read += 1,
            (a, b) if b.end <= a.start => written += 1,
            _ => return refuse!(InvalidInput, "the source and the target of a copy overlap"),
        }
    }
    Ok(())
}

/// Whether the driver has refused a copy for an overlap. Some see one between boxes that are apart.
pub(crate) fn sees_overlap<T>(submitted: &Result<T>) -> bool {
    matches!(submitted, Err(error) if error.code() == Some(ErrorCode::MEM_COPY_OVERLAP))
}

/// The two pitches, with zeros filled in, and the position just past the box's last unit.
#[inline]
pub(crate) fn extent(
    origin: [usize; 3],
    size: [usize; 3],
    row_pitch: usize,
    slice_pitch: usize,
) -> Result<(usize, usize, usize)> {
    if size.contains(&0) {
        return refuse!(
            InvalidInput,
            "the size {size:?} has a zero; an unused dimension is 1"
        );
    }
    let row_pitch = if row_pitch == 0 { size[0] } else { row_pitch };
    let layout = || {
        let rows = row_pitch.checked_mul(size[1])?;
        let slice_pitch = if slice_pitch == 0 { rows } else { slice_pitch };
        let last = |axis: usize, pitch: usize| {
            origin[axis].checked_add(size[axis] - 1)?.checked_mul(pitch)
        };
        let end = last(0, 1)?
            .checked_add(last(1, row_pitch)?)?
            .checked_add(last(2, slice_pitch)?)?
            .checked_add(1)?;
        Some((rows, slice_pitch, end))
    };
    match layout() {
        None => refuse!(
            OutOfBounds,
            "the size {size:?} at {origin:?} overflows with its pitches"
        ),
        Some(_) if row_pitch < size[0] => refuse!(
            InvalidInput,
            "the row pitch {row_pitch} is less than a row, {}",
            size[0]
        ),
        Some((rows, slice_pitch, _))
            if slice_pitch < rows || !slice_pitch.is_multiple_of(row_pitch) =>
        {
            refuse!(
                InvalidInput,
                "the slice pitch {slice_pitch} must be a multiple of the row pitch {row_pitch}, and at least {rows}"
            )
        }
        Some((_, slice_pitch, end)) => Ok((row_pitch, slice_pitch, end)),
    }
}

/// Calls a transfer command with both sides' origins and pitches.
macro_rules! between {
    ($args:ident.$command:ident($($first:expr),*; $a:ident, $b:ident $(; $host:expr)?)) => {
        enqueue!($args.$command(
            $($first,)* $a.origin.as_ptr(), $b.origin.as_ptr(), $a.size.as_ptr(),
            $a.row_pitch, $a.slice_pitch, $b.row_pitch, $b.slice_pitch, $($host)?
        ), Bytes($a.size.iter().product::<usize>()))
    };
}

impl<O: Options> Commands<O> {
    /// Copies a box of `size` elements from `data` into `target`.
    #[doc(alias = "clEnqueueWriteBufferRect")]
    pub fn write_rect<'host, T: Pod>(
        &self,
        target: &mut Buffer<T>,
        to: Rect,
        data: &'host [T],
        from: Rect,
        size: [usize; 3],
    ) -> Result<O::Output>
    where
        O: Borrows<'host>,
    {
        let device = to.check_in(size, target, "the buffer")?;
        let host = from.check(size, size_of::<T>(), data.len(), "the slice")?;
        let memory = target.memory();
        let data = data.as_ptr().cast::<c_void>();
        // SAFETY: both boxes are checked, and `Borrows` keeps the slice until the command has ended.
        let write = |args: EnqueueArgs, step: Step<'_>| unsafe {
            match step {
                Step::Box([device, host]) => {
                    between!(args.clEnqueueWriteBufferRect(target.0.raw(), args.blocking; device, host; data))
                }
                Step::Row([to, from], len) => {
                    memory
                        .location
                        .write(args, &(to..to + len), data.byte_add(from))
                }
            }
        };
        let accesses = &mut [device.write_access(memory)];
        self.submit_box(
            accesses,
            HostMemory::Borrowed(memory),
            [&device, &host],
            &write,
        )
    }

    /// Copies a box of `size` elements from `source` into `out`.
    #[doc(alias = "clEnqueueReadBufferRect")]
    pub fn read_rect<'host, T: Pod>(
        &self,
        source: &Buffer<T>,
        from: Rect,
        out: &'host mut [T],
        to: Rect,
        size: [usize; 3],
    ) -> Result<O::Output>
    where
        O: Borrows<'host>,
    {
        let device = from.check_in(size, source, "the buffer")?;
        let host = to.check(size, size_of::<T>(), out.len(), "the slice")?;
        let memory = source.memory();
        let out = out.as_mut_ptr().cast::<c_void>();
        // SAFETY: both boxes are checked, and `Borrows` keeps the slice until the command has ended.
        let read = |args: EnqueueArgs, step: Step<'_>| unsafe {
            match step {
                Step::Box([device, host]) => {
                    between!(args.clEnqueueReadBufferRect(source.0.raw(), args.blocking; device, host; out))
                }
                Step::Row([from, to], len) => {
                    memory
                        .location
                        .read(args, &(from..from + len), out.byte_add(to))
                }
            }
        };
        let accesses = &mut [memory.tracker.read()];
        self.submit_box(
            accesses,
            HostMemory::Borrowed(memory),
            [&device, &host],
            &read,
        )
    }

    /// Copies a box of `size` elements on the device. The boxes must not overlap, and in two views of
    /// one allocation, such as a buffer and its sub-buffer, they must not interleave either.
    #[doc(alias = "clEnqueueCopyBufferRect")]
    pub fn copy_rect<T: Pod>(
        &self,
        source: &Buffer<T>,
        from: Rect,
        target: &mut Buffer<T>,
        to: Rect,
        size: [usize; 3],
    ) -> Result<O::Output> {
        let from_rect = from;
        let to_rect = to;
        let mut from = from.check_in(size, source, "the source")?;
        let mut to = to.check_in(size, target, "the target")?;
        if source.0 == target.0 {
            check_rows_apart(&from, &to)?;
        } else {
            source
                .memory()
                .check_apart(&from.bytes, target.memory(), &to.bytes)?;
        }
        let (raw_source, source_start) = source.memory().buffer_for_region_copy()?;
        let (raw_target, target_start) = target.memory().buffer_for_region_copy()?;
        // Within one object, drivers take only one pair of pitches.
        if raw_source != raw_target
            || (from.row_pitch, from.slice_pitch) == (to.row_pitch, to.slice_pitch)
        {
            let accesses = &mut [
                source.memory().tracker.read(),
                to.write_access(target.memory()),
            ];
            from.move_by(source_start);
            to.move_by(target_start);
            // SAFETY: both boxes are checked, and `submit_box` checks the context.
            let copy = |args: EnqueueArgs, step: Step<'_>| unsafe {
                match step {
                    Step::Box([from, to]) => {
                        between!(args.clEnqueueCopyBufferRect(raw_source, raw_target; from, to))
                    }
                    Step::Row([from, to], len) => {
                        let source = Location::of_object(raw_source);
                        Location::of_object(raw_target).copy(args, &(to..to + len), &source, from)
                    }
                }
            };
            let submitted = self.submit_box(accesses, HostMemory::Unused, [&from, &to], &copy);
            if raw_source != raw_target || !sees_overlap(&submitted) {
                return submitted;
            }
        }
        // SAFETY: it is written before it is read.
        let mut between = unsafe { self.scratch(size)? };
        self.without_event()
            .copy_rect(source, from_rect, &mut between, Rect::PACKED, size)?;
        self.copy_rect(&between, Rect::PACKED, target, to_rect, size)
    }

    /// Sets a box of `size` elements to `value`, by way of a temporary buffer of that size.
    pub fn fill_rect<T: Pod>(
        &self,
        target: &mut Buffer<T>,
        to: Rect,
        size: [usize; 3],
        value: T,
    ) -> Result<O::Output> {
        to.check_in(size, target, "the buffer")?;
        // SAFETY: it is filled before it is used.
        let mut filled = unsafe { self.scratch(size)? };
        self.queue.fill(&mut filled, .., value)?;
        self.copy_rect(&filled, Rect::PACKED, target, to, size)
    }

    /// # Safety
    /// The buffer must be written before it is read.
    pub(crate) unsafe fn scratch<T: Pod>(&self, size: [usize; 3]) -> Result<Buffer<T>> {
        let allocator = self.queue.cached_context().allocate(MemFlags::READ_WRITE);
        // SAFETY: these flags need no pointer, and the caller writes the buffer first.
        unsafe { allocator.buffer_uninit(size.iter().product()) }
    }
}
