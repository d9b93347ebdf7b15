//! Creating images, by whichever commands the driver has.

use super::shape::{ImageShape, Shape};
use super::{Image, Kind};
use crate::objects::command::Tracker;
use crate::raw::error::refuse;
use crate::{Allocator, Context, ImageFormat, MemFlags, MemObject, Result, sys};
use bytemuck::Pod;
use std::ffi::c_void;
use std::ptr::null_mut;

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
            return self.copied_image(
                format,
                shape,
                &crate::objects::support::convert::zeroed_vec(size)?,
            );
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
