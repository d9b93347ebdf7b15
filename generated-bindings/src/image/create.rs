//! Creating images, by whichever commands the driver has.

use super::{Image, Kind};
use crate::command::Tracker;
use crate::error::refuse;
use crate::memory::extent;
use crate::{Allocator, Context, ImageFormat, MemFlags, MemObject, Result, sys};
#[cfg(feature = "cl12")]
use crate::{ImageDescription, MemObjectType};
use bytemuck::Pod;
use std::borrow::Cow;
use std::ffi::c_void;
use std::ptr::null_mut;

/// The kind and size of a new image: `[width, height]`, `[width, height, depth]` or, from `cl12`
/// on, an `ImageDescription`.
pub trait ImageShape: Sealed {}

pub trait Sealed {
    fn shape(&self) -> Result<Shape<'_>>;
}

pub struct Shape<'a> {
    kind: Kind,
    extent: [usize; 3],
    row_pitch: usize,
    slice_pitch: usize,
    /// The buffer or image that holds the pixels.
    backing: Option<(&'a MemObject, &'a Tracker)>,
    has_levels_or_samples: bool,
    #[cfg(feature = "cl12")]
    raw: sys::cl_image_desc,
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
        Ok(Shape {
            kind,
            extent: kind.extent(self.width, self.height, self.depth, self.array_size),
            row_pitch: self.row_pitch,
            slice_pitch: self.slice_pitch,
            backing: self
                .buffer
                .map(|object| object.tracker().map(|tracker| (object, tracker)))
                .transpose()?,
            has_levels_or_samples: self.num_mip_levels != 0 || self.num_samples != 0,
            raw: self.to_raw(),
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
struct Layout {
    row: usize,
    /// The number of rows in a slice.
    height: usize,
    row_pitch: usize,
    slice_pitch: usize,
    /// Of whole rows and whole slices.
    size: usize,
}

impl Layout {
    /// `data` without its gaps.
    #[inline]
    fn pack<'a>(&self, data: &'a [u8]) -> Cow<'a, [u8]> {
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
    fn packed(kind: Kind, extent: [usize; 3]) -> Self {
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
    fn layout(&self, format: ImageFormat) -> Result<Layout> {
        let Some(pixel) = format.pixel_size().filter(|_| !self.has_levels_or_samples) else {
            return refuse!(
                Unsupported,
                "only `image_raw` takes mip levels, samples or a format outside core OpenCL ({format:?})"
            );
        };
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
        let size = crate::convert::allocation_size(depth, slice_pitch)?;
        Ok(Layout {
            row,
            height,
            row_pitch,
            slice_pitch,
            size,
        })
    }
}

impl Context {
    /// Creates an image of zeroed pixels, or one over the buffer that its description names.
    pub fn image(&self, format: ImageFormat, shape: impl ImageShape) -> Result<Image> {
        self.allocate(MemFlags::empty()).image(format, shape)
    }

    /// Creates an image that holds a copy of `data`, whose elements may be pixels, channels or bytes.
    pub fn image_from<T: Pod>(
        &self,
        format: ImageFormat,
        shape: impl ImageShape,
        data: &[T],
    ) -> Result<Image> {
        self.allocate(MemFlags::READ_WRITE)
            .image_from(format, shape, data)
    }
}

impl Allocator<'_> {
    /// Creates an image of zeroed pixels, or one over the buffer that its description names.
    #[doc(
        alias = "clCreateImage",
        alias = "clCreateImage2D",
        alias = "clCreateImage3D"
    )]
    pub fn image(self, format: ImageFormat, shape: impl ImageShape) -> Result<Image> {
        self.blank_image(format, &shape.shape()?)
    }

    /// Creates an image that holds a copy of `data`, whose elements may be pixels, channels or bytes.
    pub fn image_from<T: Pod>(
        self,
        format: ImageFormat,
        shape: impl ImageShape,
        data: &[T],
    ) -> Result<Image> {
        self.copied_image(format, &shape.shape()?, bytemuck::cast_slice(data))
    }

    /// Creates an image of any format and flags, with `host` as `clCreateImage`'s pointer.
    ///
    /// # Safety
    /// As for [`buffer_raw`](Self::buffer_raw). Transfers take a pixel to be `element_size` bytes, so
    /// they must not be used on planar formats.
    pub unsafe fn image_raw(
        self,
        format: ImageFormat,
        shape: impl ImageShape,
        host: *mut c_void,
    ) -> Result<Image> {
        // SAFETY: the caller's promise.
        unsafe { self.create_image(format, &shape.shape()?, host) }
    }

    #[inline]
    fn blank_image(self, format: ImageFormat, shape: &Shape<'_>) -> Result<Image> {
        let size = shape.layout(format)?.size;
        let Some((backing, tracker)) = shape.backing else {
            return self.copied_image(format, shape, &crate::convert::zeroed_vec(size)?);
        };
        let is_buffer = backing.mem_type()? == crate::MemObjectType::BUFFER;
        if !is_buffer && shape.kind == Kind::LineInBuffer {
            return refuse!(
                InvalidInput,
                "the pixels of a 1D buffer image must be those of a buffer"
            );
        }
        if is_buffer && size > tracker.span.len() {
            return refuse!(
                OutOfBounds,
                "the image needs {size} bytes, but its buffer has {}",
                tracker.span.len()
            );
        }
        // SAFETY: the pixels are those of initialised memory.
        unsafe {
            self.vetted(MemFlags::empty())?
                .create_image(format, shape, null_mut())
        }
    }

    #[inline]
    fn copied_image(self, format: ImageFormat, shape: &Shape<'_>, data: &[u8]) -> Result<Image> {
        let layout = shape.layout(format)?;
        let size = layout.size;
        if shape.backing.is_some() {
            return refuse!(
                InvalidInput,
                "an image takes its pixels from a buffer or from a slice, not both"
            );
        }
        if data.len() < size {
            return refuse!(
                OutOfBounds,
                "the image needs {size} bytes, but the slice has {}",
                data.len()
            );
        }
        // Oclgrind ignores a description's pitches, and PoCL that of a 1D array's layers.
        let data = layout.pack(data);
        let shape = &Shape {
            row_pitch: 0,
            slice_pitch: 0,
            #[cfg(feature = "cl12")]
            raw: sys::cl_image_desc {
                image_row_pitch: 0,
                image_slice_pitch: 0,
                ..shape.raw
            },
            ..*shape
        };
        // SAFETY: the driver only reads the slice, which is long enough, during the call.
        unsafe {
            self.vetted(MemFlags::COPY_HOST_PTR)?.create_image(
                format,
                shape,
                data.as_ptr().cast_mut().cast(),
            )
        }
    }

    /// # Safety
    /// As for [`image_raw`](Self::image_raw).
    #[inline]
    unsafe fn create_image(
        self,
        format: ImageFormat,
        shape: &Shape<'_>,
        host: *mut c_void,
    ) -> Result<Image> {
        let (tracker, parent) = match shape.backing {
            Some((object, tracker)) => (tracker.clone(), object.0.as_parent()),
            // An image is mapped and ordered as a whole, so any span will do.
            None => (Tracker::new(self.context, 1), None),
        };
        self.context
            .check_same(tracker.context(), "the image's buffer")?;
        let (cl, context, flags, format) = (
            self.context.cl(),
            self.context.as_raw(),
            self.flags.as_raw(),
            &format.to_raw(),
        );
        let Shape {
            extent: [width, height, depth],
            row_pitch,
            slice_pitch,
            ..
        } = *shape;
        // SAFETY: the caller's promise, and the image comes with one reference.
        let object = unsafe {
            let raw: sys::cl_mem = match shape.kind {
                #[cfg(feature = "cl30")]
                _ if !self.properties.is_empty() => cl.clCreateImageWithProperties(
                    context,
                    self.properties.as_ptr(),
                    flags,
                    format,
                    &shape.raw,
                    host,
                ),
                #[cfg(feature = "cl12")]
                _ if cl.clCreateImage.is_some() => {
                    cl.clCreateImage(context, flags, format, &shape.raw, host)
                }
                _ if parent.is_some() || shape.has_levels_or_samples => {
                    Err(crate::Error::missing("clCreateImage"))
                }
                Kind::Plane => {
                    cl.clCreateImage2D(context, flags, format, width, height, row_pitch, host)
                }
                Kind::Volume => cl.clCreateImage3D(
                    context,
                    flags,
                    format,
                    width,
                    height,
                    depth,
                    row_pitch,
                    slice_pitch,
                    host,
                ),
                _ => Err(crate::Error::missing("clCreateImage")),
            }?;
            MemObject::tracked(raw, &tracker, parent)
        };
        Image::new(object, tracker, shape.kind, shape.extent)
    }
}
