//! The kind, size and layout of a new image.

use super::Kind;
use crate::objects::memory::extent;
use crate::raw::error::refuse;
use crate::{Context, ImageFormat, MemObject, Result};
#[cfg(feature = "cl12")]
use crate::{ImageDescription, MemObjectType, sys};
use std::borrow::Cow;

/// The kind and size of a new image: `[width, height]`, `[width, height, depth]` or, from `cl12`
/// on, an `ImageDescription`.
pub trait ImageShape: Sealed {}

pub trait Sealed {
    fn shape(&self) -> Result<Shape<'_>>;
}

#[allow(missing_debug_implementations, reason = "users cannot name this type")]
pub struct Shape<'a> {
    pub(super) kind: Kind,
    pub(super) extent: [usize; 3],
    pub(super) row_pitch: usize,
    pub(super) slice_pitch: usize,
    /// The buffer or image that holds the pixels.
    pub(super) backing: Option<&'a MemObject>,
    pub(super) has_levels_or_samples: bool,
    #[cfg(feature = "cl12")]
    pub(super) raw: sys::cl_image_desc,
}

impl ImageShape for [usize; 2] {}

impl Sealed for [usize; 2] {
    #[inline]
    fn shape(&self) -> Result<Shape<'_>> {
        Ok(Shape::packed(Kind::Plane, [self[0], self[1], 1]))
    }
}

impl ImageShape for [usize; 3] {}

impl Sealed for [usize; 3] {
    #[inline]
    fn shape(&self) -> Result<Shape<'_>> {
        Ok(Shape::packed(Kind::Volume, *self))
    }
}

#[cfg(feature = "cl12")]
impl ImageShape for ImageDescription<'_> {}

#[cfg(feature = "cl12")]
impl Sealed for ImageDescription<'_> {
    #[inline]
    fn shape(&self) -> Result<Shape<'_>> {
        let kind = Kind::of(self.image_type)?;
        if kind == Kind::LineInBuffer && self.buffer.is_none() {
            return refuse!(
                InvalidInput,
                "a 1D buffer image needs a buffer in its description"
            );
        }
        // The specification has drivers ignore the sizes that a kind does not use. Not all of them do.
        let used = |size, kinds: &[Kind]| if kinds.contains(&kind) { size } else { 0 };
        Ok(Shape {
            kind,
            extent: kind.extent(self.width, self.height, self.depth, self.array_size),
            row_pitch: self.row_pitch,
            slice_pitch: self.slice_pitch,
            backing: self
                .buffer
                .map(|object| object.memory_for_commands().map(|_| object))
                .transpose()?,
            has_levels_or_samples: self.num_mip_levels != 0 || self.num_samples != 0,
            raw: sys::cl_image_desc {
                // `to_raw` would ask for the buffer's handle as a user does, and so zero it now.
                buffer: self
                    .buffer
                    .map_or(std::ptr::null_mut(), |object| object.0.raw()),
                ..Self {
                    height: used(self.height, &[Kind::Plane, Kind::PlaneArray, Kind::Volume]),
                    depth: used(self.depth, &[Kind::Volume]),
                    array_size: used(self.array_size, &[Kind::LineArray, Kind::PlaneArray]),
                    buffer: None,
                    ..*self
                }
                .to_raw()
            },
        })
    }
}

impl<T: ImageShape> ImageShape for &T {}

impl<T: ImageShape> Sealed for &T {
    fn shape(&self) -> Result<Shape<'_>> {
        (**self).shape()
    }
}

#[cfg(feature = "cl12")]
impl<'a> ImageDescription<'a> {
    /// A 1D image.
    #[inline]
    pub fn image_1d(width: usize) -> Self {
        Self {
            image_type: MemObjectType::IMAGE1D,
            width,
            ..Self::default()
        }
    }

    /// An array of 1D images.
    #[inline]
    pub fn image_1d_array(width: usize, array_size: usize) -> Self {
        Self {
            image_type: MemObjectType::IMAGE1D_ARRAY,
            array_size,
            ..Self::image_1d(width)
        }
    }

    /// A 1D image whose pixels are the content of `buffer`.
    #[inline]
    pub fn image_1d_buffer(width: usize, buffer: &'a MemObject) -> Self {
        Self {
            image_type: MemObjectType::IMAGE1D_BUFFER,
            buffer: Some(buffer),
            ..Self::image_1d(width)
        }
    }

    /// A 2D image.
    #[inline]
    pub fn image_2d(width: usize, height: usize) -> Self {
        Self {
            image_type: MemObjectType::IMAGE2D,
            height,
            ..Self::image_1d(width)
        }
    }

    /// An array of 2D images.
    #[inline]
    pub fn image_2d_array(width: usize, height: usize, array_size: usize) -> Self {
        Self {
            image_type: MemObjectType::IMAGE2D_ARRAY,
            array_size,
            ..Self::image_2d(width, height)
        }
    }

    /// A 3D image.
    #[inline]
    pub fn image_3d(width: usize, height: usize, depth: usize) -> Self {
        Self {
            image_type: MemObjectType::IMAGE3D,
            depth,
            ..Self::image_2d(width, height)
        }
    }
}

/// Where a shape's pixels lie on the host or in a buffer, in bytes.
pub(super) struct Layout {
    pub(super) pixel: usize,
    pub(super) row: usize,
    /// The number of rows in a slice.
    pub(super) height: usize,
    pub(super) row_pitch: usize,
    pub(super) slice_pitch: usize,
    /// Of whole rows and whole slices.
    pub(super) size: usize,
}

impl Layout {
    /// `data` without its gaps.
    #[inline]
    pub(super) fn pack<'a>(&self, data: &'a [u8]) -> Cow<'a, [u8]> {
        if self.slice_pitch == self.row * self.height {
            return data.into();
        }
        let mut packed = Vec::new();
        for slice in data[..self.size].chunks(self.slice_pitch) {
            for row in slice.chunks(self.row_pitch).take(self.height) {
                packed.extend_from_slice(&row[..self.row]);
            }
        }
        packed.into()
    }
}

impl Shape<'_> {
    #[inline]
    pub(super) fn without_pitches(&self) -> Self {
        Self {
            row_pitch: 0,
            slice_pitch: 0,
            #[cfg(feature = "cl12")]
            raw: sys::cl_image_desc {
                image_row_pitch: 0,
                image_slice_pitch: 0,
                ..self.raw
            },
            ..*self
        }
    }

    #[inline]
    pub(super) fn packed(kind: Kind, extent: [usize; 3]) -> Self {
        #[cfg(feature = "cl12")]
        let description = match extent {
            [width, height, _] if kind == Kind::Plane => ImageDescription::image_2d(width, height),
            [width, height, depth] => ImageDescription::image_3d(width, height, depth),
        };
        Self {
            kind,
            extent,
            row_pitch: 0,
            slice_pitch: 0,
            backing: None,
            has_levels_or_samples: false,
            #[cfg(feature = "cl12")]
            raw: description.to_raw(),
        }
    }

    #[inline]
    pub(super) fn object_type(&self) -> crate::MemObjectType {
        match self.kind {
            Kind::Volume => crate::MemObjectType::IMAGE3D,
            #[cfg(feature = "cl12")]
            kind if kind != Kind::Plane => MemObjectType::from_raw(self.raw.image_type),
            _ => crate::MemObjectType::IMAGE2D,
        }
    }

    /// The layout of an image that a safe constructor can make in `context`.
    #[inline]
    pub(super) fn layout(&self, format: ImageFormat, context: &Context) -> Result<Layout> {
        if self.has_levels_or_samples {
            return refuse!(Unsupported, "only `image_raw` takes mip levels or samples");
        }
        let pixel = format.checked_pixel_size(context)?;
        let [width, height, depth] = self.extent;
        let Some(row) = width.checked_mul(pixel) else {
            return refuse!(
                OutOfBounds,
                "a row of {width} pixels of {pixel} bytes overflows"
            );
        };
        // The layers of a 1D array are a slice pitch apart.
        let (height, depth) = if self.kind == Kind::LineArray {
            (1, height)
        } else {
            (height, depth)
        };
        let (row_pitch, slice_pitch, _) = extent(
            [0; 3],
            [row, height, depth],
            self.row_pitch,
            self.slice_pitch,
        )?;
        let size = crate::objects::support::convert::allocation_size(depth, slice_pitch)?;
        self.check_extent(context)?;
        if self.backing.is_none() {
            context.check_allocation("an image", row * height * depth)?;
        }
        Ok(Layout {
            pixel,
            row,
            height,
            row_pitch,
            slice_pitch,
            size,
        })
    }
}
