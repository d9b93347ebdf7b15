//! Images of all six kinds.

mod commands;
mod create;
#[cfg(feature = "cl12")]
mod fill;
mod format;
mod limits;
mod map;
mod region;
mod shape;
#[cfg(feature = "cl12")]
mod zeroing;

#[cfg(feature = "cl12")]
pub use fill::Color;
pub use map::{MappedImage, MappedImageMut};
pub use region::ImageRegion;
pub use shape::ImageShape;

use crate::objects::memory::Memory;
use crate::objects::support::check::check_defined;
use crate::raw::error::refuse;
use crate::{Context, ImageFormat, MemObject, MemObjectType, Result, sys};

/// An image in device memory. It derefs to a [`MemObject`] for more queries.
///
/// Get one from [`image_from`](crate::Context::image_from) or [`image`](crate::Context::image) of a
/// context. A [`Queue`](crate::Queue) reads, writes and maps it.
///
/// A clone is another handle to the same pixels, and commands through either are ordered.
#[derive(Clone)]
pub struct Image {
    object: MemObject,
    pub(crate) kind: Kind,
    extent: [usize; 3],
    /// Bytes per pixel, as the driver reports it.
    pixel: usize,
}

#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(
    not(feature = "cl12"),
    allow(dead_code, reason = "OpenCL 1.1 has only 2D and 3D images")
)]
pub(crate) enum Kind {
    Line,
    LineArray,
    LineInBuffer,
    Plane,
    PlaneArray,
    Volume,
}

impl Kind {
    #[inline]
    fn of(image_type: MemObjectType) -> Result<Self> {
        Ok(match image_type {
            MemObjectType::IMAGE2D => Self::Plane,
            MemObjectType::IMAGE3D => Self::Volume,
            #[cfg(feature = "cl12")]
            MemObjectType::IMAGE1D => Self::Line,
            #[cfg(feature = "cl12")]
            MemObjectType::IMAGE1D_ARRAY => Self::LineArray,
            #[cfg(feature = "cl12")]
            MemObjectType::IMAGE1D_BUFFER => Self::LineInBuffer,
            #[cfg(feature = "cl12")]
            MemObjectType::IMAGE2D_ARRAY => Self::PlaneArray,
            other => return refuse!(InvalidInput, "{other:?} is not a kind of image"),
        })
    }

    /// Its name in OpenCL C, less `_t`.
    #[inline]
    pub(crate) fn name(self) -> &'static str {
        [
            "image1d",
            "image1d_array",
            "image1d_buffer",
            "image2d",
            "image2d_array",
            "image3d",
        ][self as usize]
    }

    /// The bounds of the three coordinates: an array's layers take the first that is free.
    #[inline]
    fn extent(self, width: usize, height: usize, depth: usize, layers: usize) -> [usize; 3] {
        match self {
            Self::Line | Self::LineInBuffer => [width, 1, 1],
            Self::LineArray => [width, layers, 1],
            Self::Plane => [width, height, 1],
            Self::PlaneArray => [width, height, layers],
            Self::Volume => [width, height, depth],
        }
    }
}

impl Image {
    /// Wraps an image that was created elsewhere, adding a reference to it.
    ///
    /// # Safety
    /// `raw` must be a live memory object of `context`'s platform, initialised before the host reads
    /// it. Uses through any other handle to the same memory must be ordered by the caller.
    #[inline]
    pub unsafe fn from_raw(context: &Context, raw: sys::cl_mem) -> Result<Self> {
        // SAFETY: `raw` is a live memory object of this platform.
        let object = unsafe { MemObject::import(context, raw)? };
        let kind = Kind::of(object.mem_type()?)?;
        let mut image = Self::new(object, kind, [0; 3])?;
        let layers = match kind {
            #[cfg(feature = "cl12")]
            Kind::LineArray | Kind::PlaneArray => image.array_size()?,
            _ => 1,
        };
        image.extent = kind.extent(image.width()?, image.height()?, image.depth()?, layers);
        Ok(image)
    }

    #[inline]
    fn new(object: MemObject, kind: Kind, extent: [usize; 3]) -> Result<Self> {
        let mut image = Self {
            object,
            kind,
            extent,
            pixel: 0,
        };
        image.pixel = image.element_size()?;
        if image.pixel == 0 {
            return refuse!(
                BadReply,
                "the driver reports an image with pixels of 0 bytes"
            );
        }
        Ok(image)
    }

    /// The buffer of a 1D buffer image, where a fill or a copy must use it in place of the image: on some
    /// drivers, and if the copy's `other` side is of the same allocation, which drivers may refuse.
    #[inline]
    #[cfg_attr(
        not(feature = "cl12"),
        allow(unused_variables, reason = "there are no 1D images")
    )]
    fn buffer_for_commands(&self, other: Option<&Memory>) -> Result<Option<Memory>> {
        #[cfg(feature = "cl12")]
        if self.kind == Kind::LineInBuffer
            && (self.memory().context.quirks().buffer_image_commands_crash
                || other
                    .is_some_and(|other| other.tracker.shares_allocation(&self.memory().tracker)))
        {
            return Ok(self.buffer()?.map(|buffer| Memory {
                location: crate::objects::memory::Location::of_object(buffer.0.raw()),
                ..self.memory().alias()
            }));
        }
        Ok(None)
    }

    /// The bounds of the three coordinates, 1 where one is unused. A 1D array's layers are in the
    /// second, a 2D array's in the third.
    #[inline]
    pub fn extent(&self) -> [usize; 3] {
        self.extent
    }
}

impl Context {
    /// The formats that the context's devices support for this kind of image and these access flags.
    #[doc(alias = "clGetSupportedImageFormats")]
    #[inline]
    pub fn image_formats(
        &self,
        flags: crate::MemFlags,
        image_type: MemObjectType,
    ) -> Result<Vec<ImageFormat>> {
        Kind::of(image_type)?;
        check_defined(flags.is_defined(), &flags, "memory flags")?;
        crate::objects::memory::flags::check_compatible(flags)?;
        // This flag says all that matters. With another access flag, some drivers count garbage.
        #[cfg(feature = "cl20")]
        let flags = match flags.contains(crate::MemFlags::KERNEL_READ_AND_WRITE) {
            true => crate::MemFlags::KERNEL_READ_AND_WRITE,
            false => flags,
        };
        // SAFETY: any bytes are a format, and the driver gets the room that it is told of.
        let formats = unsafe {
            crate::raw::library::reply::counted(&|room, formats, count| {
                self.cl().clGetSupportedImageFormats(
                    self.as_raw(),
                    flags.as_raw(),
                    image_type.as_raw(),
                    room,
                    formats,
                    count,
                )
            })?
        };
        let formats = formats.into_iter().map(ImageFormat::from_raw);
        Ok(formats
            .filter(|format| !format.is_misread_in(self))
            .collect())
    }
}

impl std::ops::Deref for Image {
    type Target = MemObject;

    #[inline]
    fn deref(&self) -> &MemObject {
        &self.object
    }
}

impl std::fmt::Debug for Image {
    #[inline]
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "Image({:?}, {} of {:?})",
            self.0,
            self.kind.name(),
            self.extent
        )
    }
}
