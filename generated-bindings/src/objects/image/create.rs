//! Creating images, by whichever commands the driver has.

use super::shape::{ImageShape, Shape};
use super::{Image, Kind};
use crate::objects::memory::MemObjectState;
use crate::objects::order::Tracker;
use crate::objects::support::check::refuse_with_code;
use crate::raw::error::refuse;
use crate::{Allocator, Context, ImageFormat, MemFlags, MemObject, Result, sys};
use bytemuck::Pod;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;

/// Where a 3D image cannot be zeroed later, one up to this size gets its zeros from the host, which waits
/// for no running kernel.
#[cfg(feature = "cl12")]
const LARGEST_COPIED_VOLUME: usize = 16 << 20;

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
        // SAFETY: `host` is what the flags call for, and the caller initialises the pixels before their use.
        unsafe { self.create_image(format, &shape.shape()?, host) }
    }

    #[inline]
    fn blank_image(self, format: ImageFormat, shape: &Shape<'_>) -> Result<Image> {
        let layout = shape.layout(format, self.context)?;
        let allocator = self.with_safe_flags(MemFlags::empty())?;
        let Some(backing) = shape.backing else {
            // Pitches describe the host's memory, of which there is none.
            let shape = &shape.without_pitches();
            let size = shape.extent.iter().product::<usize>() * layout.pixel;
            #[cfg(feature = "cl12")]
            if shape.kind == Kind::Volume && self.context.quirks().image_3d_fill_blocks {
                if super::zeroing::can_zero_by_fill(self.context, format, size)
                    && size > LARGEST_COPIED_VOLUME
                {
                    return allocator.filled_with_zeros(format, shape);
                }
            } else if super::zeroing::can_zero_by_fill(self.context, format, size) {
                // SAFETY: these flags need no pointer, and the tracker has the image zeroed before it is read.
                return unsafe {
                    let raw = allocator.create_raw_image(format, shape, null_mut())?;
                    self.own_image(
                        raw,
                        shape,
                        super::zeroing::zeroed_tracker(self.context, raw, shape.extent),
                    )
                };
            }
            return self.copied_image(
                format,
                shape,
                &crate::objects::support::convert::zeroed_vec(size)?,
            );
        };
        self.context
            .check_same(&backing.memory().context, "the image's buffer")?;
        shape.check_backing(backing, self.flags, layout.pixel, layout.size)?;
        if self.context.quirks().image_over_sub_buffer_goes_stale
            && backing.0.state().parent.is_some()
        {
            return refuse!(
                Unsupported,
                "on this driver, an image over a sub-buffer misses writes to the whole buffer; make it over a buffer of its own"
            );
        }
        // The one row of a 1D buffer image needs no pitch.
        let shape = match shape.kind {
            Kind::LineInBuffer => &shape.without_pitches(),
            _ => shape,
        };
        // SAFETY: the pixels are those of initialised memory.
        unsafe { allocator.create_image(format, shape, null_mut()) }
    }

    /// Zeroes the image at once, for a fill that takes several commands. The flags must need no pointer.
    #[cfg(feature = "cl12")]
    #[inline]
    fn filled_with_zeros(self, format: ImageFormat, shape: &Shape<'_>) -> Result<Image> {
        // SAFETY: the flags need no pointer, and the image is given out only once its fill has completed.
        let mut image = unsafe { self.create_image(format, shape, null_mut())? };
        let queue = self
            .context
            .service_commands(&self.context.cached_devices()[0])?;
        queue
            .with_event()
            .fill_image(&mut image, .., super::Color::zero(format))?
            .wait()?;
        Ok(image)
    }

    #[inline]
    fn copied_image(self, format: ImageFormat, shape: &Shape<'_>, data: &[u8]) -> Result<Image> {
        let layout = shape.layout(format, self.context)?;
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
        // Some drivers ignore a description's pitches.
        let data = layout.pack(data);
        let shape = &shape.without_pitches();
        // SAFETY: the driver only reads the slice, which is long enough, during the call.
        unsafe {
            self.with_safe_flags(MemFlags::COPY_HOST_PTR)?.create_image(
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
        let tracker = match shape.backing {
            Some(backing) => {
                self.context
                    .check_same(&backing.memory().context, "the image's buffer")?;
                backing.memory().tracker.alias()
            }
            // An image is mapped and ordered as a whole, so one byte can stand for it.
            None => Tracker::new(self.context.order(), 1),
        };
        // SAFETY: `host` is what the flags call for, and the image comes with one reference.
        unsafe { self.own_image(self.create_raw_image(format, shape, host)?, shape, tracker) }
    }

    /// # Safety
    /// The caller must own a reference to `raw`, an image of this shape that this allocator made.
    #[inline]
    unsafe fn own_image(
        self,
        raw: sys::cl_mem,
        shape: &Shape<'_>,
        tracker: Tracker,
    ) -> Result<Image> {
        // An image inherits `READ_ONLY` from its buffer, and may not override it.
        let flags = match shape.backing {
            Some(backing) if backing.memory().is_read_only => MemFlags::READ_ONLY,
            _ => self.flags,
        };
        let mut state = MemObjectState::new(self.context, raw, flags, tracker);
        state.parent = shape.backing.cloned();
        if shape.kind == Kind::LineInBuffer
            && self.context.quirks().launch_does_not_retain_buffer_image
        {
            state.release_later = Some(|buffer, image| {
                let buffer = buffer.memory();
                let image = Arc::new(image);
                buffer.tracker.drop_when_idle(image.clone());
                buffer.context.order().user_events.defer_drop(image);
            });
        }
        // SAFETY: the caller hands over its reference.
        let object = unsafe {
            MemObject::own_new(state, shape.backing.map(|backing| backing.0.keep_alive()))
        };
        Image::new(object, shape.kind, shape.extent)
    }

    /// # Safety
    /// `host` must be what the flags call for, and the shape's buffer be of this context.
    #[inline]
    unsafe fn create_raw_image(
        self,
        format: ImageFormat,
        shape: &Shape<'_>,
        host: *mut c_void,
    ) -> Result<sys::cl_mem> {
        if self.context.quirks().unlisted_image_format_is_accepted
            && let Some(cause) = self.missing_format(shape.object_type(), format)?
        {
            return refuse_with_code!(IMAGE_FORMAT_NOT_SUPPORTED, "{cause}");
        }
        // SAFETY: `call_for_image` asks for what this function's caller has promised.
        unsafe { self.call_for_image(format, shape, host) }.map_err(|error| {
            let pixel = format.pixel_size().unwrap_or(1);
            let size = shape.extent.into_iter().fold(pixel, usize::saturating_mul);
            let error = self.explain(error, "an image", size);
            self.explain_format(error, shape.object_type(), format)
        })
    }

    /// # Safety
    /// As for [`create_raw_image`](Self::create_raw_image).
    #[inline]
    unsafe fn call_for_image(
        self,
        format: ImageFormat,
        shape: &Shape<'_>,
        host: *mut c_void,
    ) -> Result<sys::cl_mem> {
        let cl = self.context.cl();
        let context = self.context.as_raw();
        let flags = self.flags.as_raw();
        let format = &format.to_raw();
        let Shape {
            extent: [width, height, depth],
            row_pitch,
            slice_pitch,
            ..
        } = *shape;
        // SAFETY: the context is live, and `host` and the description suit the flags.
        unsafe {
            #[cfg(feature = "cl30")]
            if let Some(properties) = self.checked_properties()? {
                let shape = &shape.raw;
                return cl
                    .clCreateImageWithProperties(context, properties, flags, format, shape, host);
            }
            match shape.kind {
                #[cfg(feature = "cl12")]
                _ if cl.clCreateImage.is_some() => {
                    cl.clCreateImage(context, flags, format, &shape.raw, host)
                }
                _ if shape.backing.is_some() || shape.has_levels_or_samples => {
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
            }
        }
    }
}
