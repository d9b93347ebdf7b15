//! Guards over pixels that are mapped on the host.

use super::{Image, ImageRegion, Kind};
use crate::objects::memory::Mapping;
use crate::objects::order::enqueue;
use crate::raw::error::refuse;
use crate::{Commands, Event, Options, Result, sys};
use bytemuck::Pod;
use std::marker::PhantomData;

/// Pixels that are mapped for reading, row by row: the gaps between rows are not the image's.
///
/// It unmaps when dropped. Until then, commands that would write the image are refused.
#[must_use = "dropping the guard unmaps the image at once"]
pub struct MappedImage<'a, T> {
    mapping: Mapping<'a>,
    first: *mut T,
    size: [usize; 3],
    row_len: usize,
    row_pitch: usize,
    slice_pitch: usize,
    /// The bytes from one step of the second coordinate to the next.
    step: usize,
    borrow: PhantomData<&'a [T]>,
}

// SAFETY: it stands for slices of `T`.
unsafe impl<T: Send + Sync> Send for MappedImage<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for MappedImage<'_, T> {}

/// Pixels that are mapped for writing. It derefs to a [`MappedImage`], and unmaps when dropped.
///
/// Until then, commands that would touch the image are refused.
#[must_use = "dropping the guard unmaps the image at once"]
pub struct MappedImageMut<'a, T>(MappedImage<'a, T>, PhantomData<&'a mut [T]>);

impl<O: Options<Output = ()>> Commands<O> {
    /// Maps a region for reading, as pixels, channels or bytes, and waits until it is there.
    #[doc(alias = "clEnqueueMapImage")]
    pub fn map_image<'a, T: Pod>(
        &self,
        source: &'a Image,
        region: impl Into<ImageRegion>,
    ) -> Result<MappedImage<'a, T>> {
        self.map_pixels(source, region.into(), sys::CL_MAP_READ)
    }

    /// Maps a region for reading and writing, and waits until it is there.
    pub fn map_image_mut<'a, T: Pod>(
        &self,
        target: &'a mut Image,
        region: impl Into<ImageRegion>,
    ) -> Result<MappedImageMut<'a, T>> {
        Ok(MappedImageMut(
            self.map_pixels(target, region.into(), sys::CL_MAP_READ | sys::CL_MAP_WRITE)?,
            PhantomData,
        ))
    }

    fn map_pixels<'a, T>(
        &self,
        image: &'a Image,
        region: ImageRegion,
        flags: sys::cl_map_flags,
    ) -> Result<MappedImage<'a, T>> {
        let region = image.check(region)?;
        if !image.pixel.is_multiple_of(size_of::<T>()) {
            return refuse!(
                InvalidInput,
                "a pixel of {} bytes does not hold whole elements of {} bytes",
                image.pixel,
                size_of::<T>()
            );
        }
        let mut row_pitch = 0;
        let mut slice_pitch = 0;
        let memory = image.memory();
        let mut mapped_size = region.size;
        if flags == sys::CL_MAP_READ && memory.context.quirks().unmap_misses_map_of_other_size {
            mapped_size = std::array::from_fn(|axis| image.extent[axis] - region.origin[axis]);
        }
        // SAFETY: the region is checked, and `open` checks the context.
        let mapping = Mapping::open(
            &self.queue,
            self.wait_list(),
            memory,
            memory.tracker.access(flags != sys::CL_MAP_READ),
            &(0..memory.size()),
            false,
            &mut |args| unsafe {
                let origin = region.origin.as_ptr();
                let size = mapped_size.as_ptr();
                enqueue!(
                    args.clEnqueueMapImage(
                        image.0.raw(),
                        args.blocking,
                        flags,
                        origin,
                        size,
                        &mut row_pitch,
                        &mut slice_pitch
                    ),
                    Bytes(region.bytes())
                )
            },
        )?;
        let step = if image.kind == Kind::LineArray {
            slice_pitch
        } else {
            row_pitch
        };
        let [_, height, depth] = region.size;
        if (height > 1 && step < region.row_bytes)
            || (depth > 1 && slice_pitch < step.max(region.row_bytes).saturating_mul(height))
        {
            return refuse!(
                BadReply,
                "the driver mapped {:?} pixels with pitches of {row_pitch} and {slice_pitch} bytes",
                region.size
            );
        }
        let first = mapping.aligned(align_of::<T>(), step | slice_pitch)?.cast();
        let row_len = region.row_bytes / size_of::<T>();
        Ok(MappedImage {
            mapping,
            first,
            size: region.size,
            row_len,
            row_pitch,
            slice_pitch,
            step,
            borrow: PhantomData,
        })
    }
}

impl<T> MappedImage<'_, T> {
    /// The size of the mapped region, in pixels.
    pub fn size(&self) -> [usize; 3] {
        self.size
    }

    /// The bytes from one row to the next.
    pub fn row_pitch(&self) -> usize {
        self.row_pitch
    }

    /// The bytes from one slice or layer to the next, also in a 1D array; zero for other 1D and 2D images.
    pub fn slice_pitch(&self) -> usize {
        self.slice_pitch
    }

    /// The row at the region's second coordinate `y` and third `z`, or `None` outside it.
    pub fn row(&self, y: usize, z: usize) -> Option<&[T]> {
        // SAFETY: the row is mapped, aligned and initialised, and ordering refuses writers.
        self.locate(y, z).map(|row| unsafe { &*row })
    }

    /// Every row, slice by slice.
    pub fn rows(&self) -> impl Iterator<Item = &[T]> {
        // SAFETY: as in `row`.
        self.locations().map(|row| unsafe { &*row })
    }

    /// Unmaps now, and reports a failure, which dropping cannot.
    pub fn unmap(self) -> Result<Event> {
        self.mapping.unmap()
    }

    fn locate(&self, y: usize, z: usize) -> Option<*mut [T]> {
        (y < self.size[1] && z < self.size[2]).then(|| {
            std::ptr::slice_from_raw_parts_mut(
                self.first
                    .wrapping_byte_add(y * self.step + z * self.slice_pitch),
                self.row_len,
            )
        })
    }

    fn locations(&self) -> impl Iterator<Item = *mut [T]> {
        let [_, height, depth] = self.size;
        (0..height * depth).filter_map(move |index| self.locate(index % height, index / height))
    }
}

impl<T> MappedImageMut<'_, T> {
    /// The row at the region's second coordinate `y` and third `z`, or `None` outside it.
    pub fn row_mut(&mut self, y: usize, z: usize) -> Option<&mut [T]> {
        // SAFETY: as for reading, and ordering refuses every other use.
        self.0.locate(y, z).map(|row| unsafe { &mut *row })
    }

    /// Every row, slice by slice.
    pub fn rows_mut(&mut self) -> impl Iterator<Item = &mut [T]> {
        // SAFETY: as in `row_mut`, and the pitches were checked to keep the rows apart.
        self.0.locations().map(|row| unsafe { &mut *row })
    }

    /// Unmaps now, and reports a failure, which dropping cannot.
    pub fn unmap(self) -> Result<Event> {
        self.0.unmap()
    }
}

impl<'a, T> std::ops::Deref for MappedImageMut<'a, T> {
    type Target = MappedImage<'a, T>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> std::fmt::Debug for MappedImage<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("MappedImage")
            .field("size", &self.size)
            .finish_non_exhaustive()
    }
}

impl<T> std::fmt::Debug for MappedImageMut<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}
