//! Boxes of pixels, checked against their image and their host memory.

use super::{Image, Kind};
use crate::Result;
use crate::objects::memory::extent;
use crate::objects::order::Access;
use crate::objects::support::boxes::{Part, split};
use crate::raw::error::refuse;

/// A box of an image's pixels. `..` converts to the whole image.
///
/// A coordinate that the kind of image does not use has origin 0 and size 1. The layers of a 1D
/// array are in the second coordinate, those of a 2D array in the third.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageRegion {
    origin: [usize; 3],
    size: Option<[usize; 3]>,
    row_pitch: usize,
    slice_pitch: usize,
}

impl ImageRegion {
    /// The whole of any image.
    pub const ALL: Self = Self {
        origin: [0; 3],
        size: None,
        row_pitch: 0,
        slice_pitch: 0,
    };

    /// The box of `size` pixels from `origin` on.
    #[inline]
    pub const fn new(origin: [usize; 3], size: [usize; 3]) -> Self {
        Self {
            origin,
            size: Some(size),
            ..Self::ALL
        }
    }

    /// For a read or write: the bytes of the host's slice from one step of the second coordinate to
    /// the next, and of the third. Zero, the default, leaves no gaps.
    #[inline]
    pub const fn host_pitches(self, row_pitch: usize, slice_pitch: usize) -> Self {
        Self {
            row_pitch,
            slice_pitch,
            ..self
        }
    }
}

impl From<std::ops::RangeFull> for ImageRegion {
    #[inline]
    fn from(_: std::ops::RangeFull) -> Self {
        Self::ALL
    }
}

/// A region that lies within its image.
pub(super) struct Checked {
    /// Drivers read a fourth coordinate, the level, for some mipmapped images.
    pub(super) origin: [usize; 4],
    pub(super) size: [usize; 3],
    /// Of one row of the region.
    pub(super) row_bytes: usize,
}

/// The bytes of the host's memory from one step of the second coordinate to the next, and of the third.
#[derive(Clone, Copy)]
pub(super) struct HostPitches {
    row: usize,
    slice: usize,
}

/// What the driver is told of one read or write.
pub(super) struct HostTransfer {
    pub(super) region: Checked,
    pub(super) row_pitch: usize,
    pub(super) slice_pitch: usize,
    /// The byte of the host's memory at which it starts.
    pub(super) start: usize,
}

impl Image {
    /// What a command that writes every pixel of `region` does to this image.
    #[inline]
    pub(super) fn write_access(&self, region: &Checked) -> Access<'_> {
        let tracker = &self.memory().tracker;
        // An image over a buffer need not cover all of the buffer's bytes.
        match region.size == self.extent && self.0.state().parent.is_none() {
            true => tracker.overwrite(&(0..tracker.size())),
            false => tracker.write(),
        }
    }

    #[inline]
    pub(super) fn check(&self, region: ImageRegion) -> Result<Checked> {
        let origin = region.origin;
        let size = region.size.unwrap_or(self.extent);
        let name = self.kind.name();
        let used = self.kind.extent(0, 0, 0, 0).map(|bound| bound == 0);
        for axis in 0..3 {
            if !used[axis] && (origin[axis], size[axis]) != (0, 1) {
                return refuse!(
                    InvalidInput,
                    "an {name} does not use coordinate {axis}, which must have origin 0 and size 1, not {origin:?} and {size:?}"
                );
            }
            if size[axis] == 0 {
                return refuse!(InvalidInput, "the region's size {size:?} has a zero");
            }
            if origin[axis]
                .checked_add(size[axis])
                .is_none_or(|end| end > self.extent[axis])
            {
                return refuse!(
                    OutOfBounds,
                    "{size:?} pixels at {origin:?} do not fit in an {name} of {:?}",
                    self.extent
                );
            }
        }
        let row_bytes = crate::objects::support::convert::allocation_size(size[0], self.pixel)?;
        Ok(Checked {
            origin: [origin[0], origin[1], origin[2], 0],
            size,
            row_bytes,
        })
    }

    /// The region and the host's pitches, if `available` bytes of `what` hold it.
    #[inline]
    pub(super) fn check_host(
        &self,
        region: ImageRegion,
        available: usize,
        what: &str,
    ) -> Result<(Checked, HostPitches)> {
        let checked = self.check(region)?;
        let [_, height, depth] = checked.size;
        let row = checked.row_bytes;
        let (row_pitch, rows, slice_end) = extent([0; 3], [row, height, 1], region.row_pitch, 0)?;
        // Unlike a buffer's rectangle, an image's slice need not be a whole number of rows.
        let slice_pitch = match region.slice_pitch {
            0 => rows,
            pitch if pitch < rows => {
                return refuse!(
                    InvalidInput,
                    "the slice pitch {pitch} is less than {height} rows with a pitch of {row_pitch}"
                );
            }
            pitch => pitch,
        };
        let last_slice = slice_pitch.checked_mul(depth - 1);
        let Some(end) = last_slice.and_then(|start| start.checked_add(slice_end)) else {
            return refuse!(
                OutOfBounds,
                "{depth} slices with a pitch of {slice_pitch} bytes overflow"
            );
        };
        if end > available {
            return refuse!(
                OutOfBounds,
                "the region needs {end} bytes, but {what} has {available}"
            );
        }
        let pitches = HostPitches {
            row: row_pitch,
            slice: slice_pitch,
        };
        Ok((checked, pitches))
    }

    #[inline]
    pub(super) fn host_transfer(
        &self,
        whole: &Checked,
        pitches: HostPitches,
        part: Part,
    ) -> HostTransfer {
        let [_, height, depth] = part.size;
        // A pitch that is never stepped over can be of any size, which a driver might still compute with.
        let row_pitch = match (height, depth) {
            (1, 1) => whole.row_bytes,
            (1, _) => pitches.slice,
            _ => pitches.row,
        };
        let slice_pitch = match self.kind {
            // Some drivers step from layer to layer by the row pitch, and others by the slice pitch.
            Kind::LineArray => row_pitch,
            Kind::PlaneArray | Kind::Volume if depth == 1 => row_pitch * height,
            Kind::PlaneArray | Kind::Volume => pitches.slice,
            _ => 0,
        };
        let [x, y, z, level] = whole.origin;
        HostTransfer {
            region: Checked {
                origin: [x, y + part.offset[1], z + part.offset[2], level],
                size: part.size,
                row_bytes: whole.row_bytes,
            },
            row_pitch,
            slice_pitch,
            start: part.offset[1] * pitches.row + part.offset[2] * pitches.slice,
        }
    }

    /// The parts in which the driver reads or writes a region. Nearly always it is one.
    #[inline]
    pub(super) fn host_parts(&self, whole: &Checked, pitches: HostPitches) -> Vec<Part> {
        let quirks = self.memory().context.quirks();
        split(whole.size, &|part| {
            let HostTransfer {
                row_pitch,
                slice_pitch,
                ..
            } = self.host_transfer(whole, pitches, part);
            let wraps = u32::try_from(row_pitch.max(slice_pitch / row_pitch)).is_err();
            let has_whole_rows = slice_pitch.is_multiple_of(row_pitch);
            !(quirks.region_counts_wrap && wraps
                || quirks.image_slice_pitch_must_be_whole_rows && !has_whole_rows)
        })
    }
}

impl Checked {
    /// Its bytes in a 1D image.
    #[inline]
    pub(super) fn in_line(&self) -> std::ops::Range<usize> {
        let start = self.origin[0] * (self.row_bytes / self.size[0]);
        start..start + self.row_bytes
    }

    /// Its bytes without gaps, for a message or a trace.
    #[inline]
    pub(super) fn bytes(&self) -> usize {
        self.packed_size().unwrap_or(usize::MAX)
    }

    /// Its bytes without gaps.
    #[inline]
    pub(super) fn packed_size(&self) -> Result<usize> {
        Ok(extent([0; 3], [self.row_bytes, self.size[1], self.size[2]], 0, 0)?.2)
    }
}
