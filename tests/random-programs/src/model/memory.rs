//! Memory as plain bytes, and the bytes that a region stands for.

use super::order::Use;
use super::{Model, Object, Stop, Verdict};
use crate::operation::image::{Format, Shape};
use crate::operation::{Id, MemoryKind, Region};
use clbind::MemFlags;
use std::cell::RefCell;
use std::ops::Range;
use std::rc::{Rc, Weak};

#[derive(Default)]
pub struct Allocation {
    pub bytes: Vec<u8>,
    /// The commands on it that may still be held up by a user event.
    pub uses: Vec<Use>,
    /// Each with its [`View::alive`].
    pub sub_buffers: Vec<(Range<usize>, Weak<()>)>,
}

/// A buffer, a sub-buffer, shared memory or an image.
#[derive(Clone)]
pub struct View {
    pub allocation: Rc<RefCell<Allocation>>,
    pub range: Range<usize>,
    pub kind: MemoryKind,
    pub image: Option<Pixels>,
    pub is_sub_buffer: bool,
    /// Whatever keeps a sub-buffer alive holds a clone of this.
    pub alive: Rc<()>,
}

#[derive(Clone, Copy)]
pub struct Pixels {
    pub shape: Shape,
    pub format: Format,
    pub row_pitch: usize,
}

/// Some rows of a memory object, as ranges of its allocation.
#[derive(Clone)]
pub struct Rows {
    pub view: View,
    pub ranges: Vec<Range<usize>>,
}

/// The data that a seed stands for.
pub fn bytes(seed: u16, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(seed.into()).fill(&mut bytes);
    bytes
}

pub fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start.max(b.start) < a.end.min(b.end)
}

/// The rows of a box of bytes, or `None` if one ends beyond `usize`. A pitch of zero leaves no gaps.
pub fn rows_of_box(
    origin: [usize; 3],
    size: [usize; 3],
    pitches: [usize; 2],
) -> Option<Vec<Range<usize>>> {
    let row_pitch = pitches[0].max(size[0]);
    let slice_pitch = pitches[1].max(row_pitch * size[1]);
    let row = |index: usize| {
        let y = origin[1]
            .checked_add(index % size[1])?
            .checked_mul(row_pitch)?;
        let z = origin[2]
            .checked_add(index / size[1])?
            .checked_mul(slice_pitch)?;
        let start = origin[0].checked_add(y)?.checked_add(z)?;
        Some(start..start.checked_add(size[0])?)
    };
    (0..size[1] * size[2]).map(row).collect()
}

pub fn gather(bytes: &[u8], rows: &[Range<usize>]) -> Vec<u8> {
    let rows: Vec<_> = rows.iter().map(|row| &bytes[row.clone()]).collect();
    rows.concat()
}

pub fn scatter(bytes: &mut [u8], rows: &[Range<usize>], mut packed: &[u8]) {
    for row in rows {
        bytes[row.clone()].copy_from_slice(&packed[..row.len()]);
        packed = &packed[row.len()..];
    }
}

impl View {
    /// A new buffer without flags.
    pub fn plain(bytes: Vec<u8>) -> Self {
        Self {
            range: 0..bytes.len(),
            allocation: Rc::new(RefCell::new(Allocation {
                bytes,
                ..Allocation::default()
            })),
            kind: MemoryKind::Buffer { flags: 0 },
            image: None,
            is_sub_buffer: false,
            alive: Rc::default(),
        }
    }

    /// Whether it is shared memory, which has one handle and so follows Rust's rules for borrows.
    pub fn is_pointer(&self) -> bool {
        matches!(self.kind, MemoryKind::Svm { .. }) || self.is_usm()
    }

    pub fn is_usm(&self) -> bool {
        matches!(self.kind, MemoryKind::UsmHost | MemoryKind::UsmShared)
    }

    pub fn is_buffer(&self) -> bool {
        !self.is_pointer() && self.image.is_none()
    }

    pub fn has_any(&self, wanted: MemFlags) -> bool {
        matches!(self.kind, MemoryKind::Buffer { flags } if flags & wanted.as_raw() != 0)
    }

    pub fn shares_allocation(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.allocation, &other.allocation)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.shares_allocation(other) && overlap(&self.range, &other.range)
    }

    /// All of it, as the region of object `id`.
    pub fn whole(&self, id: Id) -> Region {
        match self.image {
            Some(pixels) => Region::Pixels {
                image: id,
                origin: [0; 3],
                size: pixels.shape.extent,
            },
            None => Region::Bytes {
                memory: id,
                offset: 0,
                len: self.range.len(),
            },
        }
    }

    /// The size of a region of it, with the first coordinate in bytes.
    pub fn size_of(&self, region: Region) -> [usize; 3] {
        let pixel = self.image.map_or(1, |pixels| pixels.format.pixel_size());
        match region {
            Region::Bytes { len, .. } => [len, 1, 1],
            Region::Rect { size, .. } | Region::Pixels { size, .. } => {
                [size[0] * pixel, size[1], size[2]]
            }
        }
    }

    fn locate(&self, region: Region) -> Option<Vec<Range<usize>>> {
        let (origin, pitches) = match region {
            Region::Bytes { offset, .. } => ([offset, 0, 0], [0; 2]),
            Region::Rect {
                origin, pitches, ..
            } => (origin, pitches),
            Region::Pixels { origin, size, .. } => {
                let Pixels {
                    shape,
                    format,
                    row_pitch,
                } = self.image?;
                if (0..3).any(|axis| origin[axis].saturating_add(size[axis]) > shape.extent[axis]) {
                    return None;
                }
                let x = origin[0] * format.pixel_size();
                (
                    [x, origin[1], origin[2]],
                    [row_pitch, row_pitch * shape.extent[1]],
                )
            }
        };
        let rows = rows_of_box(origin, self.size_of(region), pitches)?;
        let start = self.range.start;
        let fits = rows.last()?.end <= self.range.len();
        fits.then(|| {
            rows.iter()
                .map(|row| start + row.start..start + row.end)
                .collect()
        })
    }
}

impl Rows {
    pub fn len(&self) -> usize {
        self.ranges.iter().map(Range::len).sum()
    }

    /// From the first byte to the last.
    pub fn span(&self) -> Range<usize> {
        self.ranges[0].start..self.ranges[self.ranges.len() - 1].end
    }

    pub fn read(&self) -> Vec<u8> {
        gather(&self.view.allocation.borrow().bytes, &self.ranges)
    }

    pub fn write(&self, packed: &[u8]) {
        scatter(
            &mut self.view.allocation.borrow_mut().bytes,
            &self.ranges,
            packed,
        );
    }
}

impl Model {
    pub fn view(&self, id: Id) -> &View {
        match &self.objects[&id] {
            Object::Memory(view) => view,
            _ => panic!("object {id} is not memory"),
        }
    }

    pub(super) fn is_pointer(&self, id: Id) -> bool {
        matches!(&self.objects[&id], Object::Memory(view) if view.is_pointer())
    }

    /// A region that reaches outside its object is refused.
    pub(super) fn rows(&self, region: Region) -> Verdict<Rows> {
        let view = self.view(region.object()).clone();
        let ranges = view.locate(region).ok_or(Stop::Refused)?;
        Ok(Rows { view, ranges })
    }
}
