//! The bytes behind memory objects and SVM, and how a box of them is addressed.

use std::alloc::{self, Layout};

use clbind::sys::*;

use crate::Call;
use crate::call::{copy, write_list};
use crate::state::{Outcome, require};

/// What fresh memory holds, so that a missing initialisation shows.
const POISON: u8 = 0xA5;
/// Larger blocks are address space only: they are neither poisoned nor filled.
pub(crate) const LARGEST_BACKED: usize = 1 << 30;
pub(crate) const BASE_ALIGNMENT: usize = 128;

/// A heap block, freed with its owner so that valgrind sees any later use.
pub(crate) struct Storage {
    pub address: usize,
    layout: Layout,
}

impl Storage {
    pub fn new(size: usize, alignment: usize) -> Self {
        let layout = Layout::from_size_align(size.max(1), alignment.max(BASE_ALIGNMENT));
        let layout = layout.expect("a checked size and alignment");
        // SAFETY: the size is not zero.
        let block = unsafe { alloc::alloc(layout) };
        assert!(!block.is_null(), "no memory for {size} bytes");
        if size <= LARGEST_BACKED {
            // SAFETY: the block has `size` bytes.
            unsafe { block.write_bytes(POISON, size) };
        }
        let address = block as usize;
        Self { address, layout }
    }

    pub fn size(&self) -> usize {
        self.layout.size()
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        // SAFETY: allocated in `new` with this layout.
        unsafe { alloc::dealloc(self.address as *mut u8, self.layout) }
    }
}

/// A block of SVM or USM.
pub(crate) struct Allocation {
    pub storage: Storage,
    pub origin: Call,
}

/// A buffer, image or pipe.
pub(crate) struct Memory {
    pub kind: cl_mem_object_type,
    pub flags: cl_mem_flags,
    pub address: usize,
    pub size: usize,
    /// The buffer whose bytes it shares, or 0.
    pub parent: usize,
    pub image: Option<Image>,
    pub maps: Vec<Map>,
    /// None where the bytes are the application's or the parent's.
    pub _storage: Option<Storage>,
}

#[derive(Clone, Copy)]
pub(crate) struct Image {
    pub format: cl_image_format,
    pub pixel_size: usize,
    /// In pixels. The layers of a 1D array count as its rows, as in origins and regions.
    pub extent: [usize; 3],
    pub pitches: [usize; 2],
}

pub(crate) struct Map {
    pub host: Block,
    pub device: Block,
    pub writes: bool,
    /// The copy that the host sees, where it does not see the object's own bytes.
    pub staging: Option<Storage>,
}

/// A box of bytes: rows, in slices.
#[derive(Clone, Copy)]
pub(crate) struct Block {
    pub address: usize,
    /// Bytes in a row, rows, slices.
    pub extent: [usize; 3],
    /// Bytes from row to row, and from slice to slice.
    pub pitches: [usize; 2],
}

impl Block {
    /// A pitch of 0 means tightly packed.
    pub fn new(address: usize, extent: [usize; 3], [row, slice]: [usize; 2]) -> Self {
        let row = if row == 0 { extent[0] } else { row };
        let slice = if slice == 0 { row * extent[1] } else { slice };
        Self {
            address,
            extent,
            pitches: [row, slice],
        }
    }

    pub fn linear(address: usize, size: usize) -> Self {
        Self::new(address, [size, 1, 1], [0, 0])
    }

    /// The same box, starting at `origin`: bytes, rows, slices.
    pub fn at(mut self, origin: [usize; 3]) -> Self {
        self.address += origin[0] + origin[1] * self.pitches[0] + origin[2] * self.pitches[1];
        self
    }

    /// The address after its last byte.
    pub fn end(self) -> usize {
        let [bytes, rows, slices] = self.extent;
        self.at([bytes, rows - 1, slices - 1]).address
    }

    fn rows(self) -> impl Iterator<Item = usize> {
        let [_, rows, slices] = self.extent;
        (0..rows * slices).map(move |row| self.at([0, row % rows, row / rows]).address)
    }

    pub fn copy_to(self, target: Self) {
        for (from, to) in self.rows().zip(target.rows()) {
            copy(from, to, self.extent[0]);
        }
    }

    pub fn fill(self, pattern: &[u8]) {
        let row = pattern.repeat(self.extent[0] / pattern.len());
        self.rows().for_each(|address| write_list(address, &row));
    }
}

impl Memory {
    /// A box within a buffer, whose address is given as an offset.
    pub fn block(&self, mut block: Block) -> Outcome<Block> {
        let fits = !block.extent.contains(&0) && block.end() <= self.size;
        require(fits, CL_INVALID_VALUE)?;
        block.address += self.address;
        Ok(block)
    }

    /// A box of pixels within an image.
    pub fn pixels(&self, origin: &[usize], region: &[usize]) -> Outcome<Block> {
        let image = self.image.ok_or(CL_INVALID_MEM_OBJECT)?;
        let fits = |axis: usize| origin[axis] + region[axis] <= image.extent[axis];
        require((0..3).all(fits), CL_INVALID_VALUE)?;
        let in_bytes = |pixels: &[usize]| [pixels[0] * image.pixel_size, pixels[1], pixels[2]];
        self.block(Block::new(0, in_bytes(region), image.pitches).at(in_bytes(origin)))
    }

    /// Row and slice pitch as the API names them, turned into those of a [`Block`].
    pub fn block_pitches(kind: cl_mem_object_type, [row, slice]: [usize; 2]) -> [usize; 2] {
        match kind {
            CL_MEM_OBJECT_IMAGE1D_ARRAY if slice != 0 => [slice, 0],
            _ => [row, slice],
        }
    }

    /// The row and slice pitch that the API reports for a block of this image.
    pub fn api_pitches(&self, row_bytes: usize, [row, slice]: [usize; 2]) -> [usize; 2] {
        match self.kind {
            CL_MEM_OBJECT_IMAGE1D_ARRAY => [row_bytes, row],
            CL_MEM_OBJECT_IMAGE2D_ARRAY | CL_MEM_OBJECT_IMAGE3D => [row, slice],
            _ => [row, 0],
        }
    }
}
