//! Parts of memory objects. A few reach outside their object, and must be refused.

use super::Generator;
use crate::model::{Object, View};
use crate::operation::{Id, Region};

impl Generator<'_> {
    pub(super) fn pick_memory(&mut self, wanted: impl Fn(&View) -> bool) -> Option<Id> {
        self.pick(|object| matches!(object, Object::Memory(view) if wanted(view)))
    }

    pub(super) fn size_of(&self, memory: Id) -> usize {
        self.model.view(memory).range.len()
    }

    /// A length of up to `most`, which is often all of that.
    pub(super) fn len_within(&mut self, most: usize) -> usize {
        match self.rng.u8(..8) {
            0..3 => most,
            3 => self.rng.usize(..=most.min(8)),
            _ => self.rng.usize(most.min(1)..=most),
        }
    }

    /// Where `len` units start among `total`.
    pub(super) fn start_within(&mut self, total: usize, len: usize) -> usize {
        let last = total.saturating_sub(len);
        match self.rng.u8(..100) {
            0 => self.choose(&[last + 1, total, usize::MAX / 2, usize::MAX]),
            1..20 => 0,
            20..40 => last,
            _ => self.rng.usize(..=last),
        }
    }

    pub(super) fn bytes_of(&mut self, memory: Id, len: usize) -> Region {
        Region::Bytes {
            memory,
            offset: self.start_within(self.size_of(memory), len),
            len,
        }
    }

    pub(super) fn any_bytes(&mut self, memory: Id) -> Region {
        let len = self.len_within(self.size_of(memory));
        self.bytes_of(memory, len)
    }

    /// The size of a box that has about a quarter of `bytes` at most, which leaves room for its gaps.
    pub(super) fn rect_size(&mut self, bytes: usize) -> [usize; 3] {
        let height = self.rng.usize(1..6);
        let depth = self.choose(&[1, 1, 2, 3]);
        [
            self.rng.usize(1..=(bytes / (4 * height * depth)).max(1)),
            height,
            depth,
        ]
    }

    /// The pitches of rows and slices for a box of that size, with gaps that are multiples of `unit`.
    pub(super) fn pitches(&mut self, [width, height, _]: [usize; 3], unit: usize) -> [usize; 2] {
        let row = width + unit * self.rng.usize(..4);
        let slice = row * (height + self.rng.usize(..2));
        self.choose(&[[0, 0], [row, 0], [row, slice]])
    }

    pub(super) fn rect_of(&mut self, buffer: Id, size: [usize; 3]) -> Region {
        let pitches = self.pitches(size, size[0].div_ceil(3));
        let row_pitch = pitches[0].max(size[0]);
        let origin = [
            self.start_within(row_pitch, size[0]),
            self.rng.usize(..3),
            self.choose(&[0, 0, 1]),
        ];
        Region::Rect {
            buffer,
            origin,
            size,
            pitches,
        }
    }

    pub(super) fn extent_of(&self, image: Id) -> [usize; 3] {
        self.model
            .view(image)
            .image
            .map_or([0; 3], |pixels| pixels.shape.extent)
    }

    pub(super) fn pixel_count_within(&mut self, extent: [usize; 3]) -> [usize; 3] {
        if self.one_in(4) {
            extent
        } else {
            extent.map(|most| self.len_within(most).max(1))
        }
    }

    pub(super) fn pixels_of(&mut self, image: Id, size: [usize; 3]) -> Region {
        let extent = self.extent_of(image);
        let origin = std::array::from_fn(|axis| self.start_within(extent[axis], size[axis]));
        Region::Pixels {
            image,
            origin,
            size,
        }
    }

    /// Any kind of region that the object has.
    pub(super) fn region(&mut self, memory: Id) -> Region {
        if self.model.view(memory).image.is_some() {
            let size = self.pixel_count_within(self.extent_of(memory));
            self.pixels_of(memory, size)
        } else if self.model.view(memory).is_buffer() && self.one_in(4) {
            let size = self.rect_size(self.size_of(memory));
            self.rect_of(memory, size)
        } else {
            self.any_bytes(memory)
        }
    }
}
