//! Filling pixels with a colour of the type that their format demands.

use super::region::Checked;
use super::{Image, ImageRegion, Kind};
use crate::objects::order::enqueue;
use crate::objects::queue::HostMemory;
use crate::raw::error::refuse;
use crate::{ChannelDataType, ChannelOrder, Commands, ImageFormat, MemFlags, Options, Result};
use std::ptr::null_mut;

/// A colour as red, green, blue and alpha, or a depth. Arrays and `f32` convert to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Color {
    /// For normalised and floating-point channels.
    Float([f32; 4]),
    /// For `SIGNED_INT*` channels.
    Signed([i32; 4]),
    /// For `UNSIGNED_INT*` channels.
    Unsigned([u32; 4]),
    /// For depth images.
    Depth(f32),
}

macro_rules! colors {
    ($($variant:ident($value:ty)),*) => {$(
        impl From<$value> for Color {
            #[inline]
            fn from(value: $value) -> Self {
                Self::$variant(value)
            }
        }
    )*};
}

colors!(
    Float([f32; 4]),
    Signed([i32; 4]),
    Unsigned([u32; 4]),
    Depth(f32)
);

impl Color {
    /// The zero that `format` is filled with.
    #[inline]
    pub(super) fn zero(format: ImageFormat) -> Self {
        let integers = [Self::Signed([0; 4]), Self::Unsigned([0; 4])];
        let integer = integers
            .into_iter()
            .find(|zero| zero.words_for(format).is_ok());
        integer.unwrap_or(Self::Float([0.0; 4]))
    }

    /// Always four words, since some drivers read that many for a depth too.
    #[inline]
    fn words_for(self, format: ImageFormat) -> Result<crate::Uint4> {
        let data_type = format.channel_data_type;
        let needed = match data_type {
            _ if format.channel_order == ChannelOrder::DEPTH => "a single float",
            ChannelDataType::SIGNED_INT8
            | ChannelDataType::SIGNED_INT16
            | ChannelDataType::SIGNED_INT32 => "four signed integers",
            // By name, so that the integer types of extensions count too.
            _ if data_type
                .name()
                .is_some_and(|name| name.starts_with("CL_UNSIGNED_INT")) =>
            {
                "four unsigned integers"
            }
            _ => "four floats",
        };
        let (given, words) = match self {
            Self::Float(color) => ("four floats", bytemuck::cast(color)),
            Self::Signed(color) => ("four signed integers", bytemuck::cast(color)),
            Self::Unsigned(color) => ("four unsigned integers", bytemuck::cast(color)),
            Self::Depth(depth) => ("a single float", bytemuck::cast([depth; 4])),
        };
        if given != needed {
            return refuse!(
                InvalidInput,
                "an image of {} {data_type} is filled with {needed}, not {given}",
                format.channel_order
            );
        }
        Ok(words)
    }
}

impl<O: Options> Commands<O> {
    /// Sets a region of `target` to `color`, which must be of the type that its format demands.
    #[doc(alias = "clEnqueueFillImage")]
    pub fn fill_image(
        &self,
        target: &mut Image,
        region: impl Into<ImageRegion>,
        color: impl Into<Color>,
    ) -> Result<O::Output> {
        let region = target.check(region.into())?;
        let format = target.format()?;
        let color = color.into();
        if let Some(buffer) = target.buffer_for_commands(None)? {
            // The driver converts the colour, on an image of one pixel.
            let context = &target.memory().context;
            let queue = context.service_commands(self.queue.cached_device())?;
            let mut pixel = context.image(format, [1, 1])?;
            queue.fill_image(&mut pixel, .., color)?;
            return self.fill_bytes(
                &buffer,
                region.in_line(),
                &queue.read_image_vec(&pixel, ..)?,
            );
        }
        if target.kind == Kind::Volume && target.memory().context.quirks().image_3d_fill_blocks {
            return self.fill_by_copies(target, &region, color);
        }
        self.fill_pixels(target, &region, color)
    }

    /// Fills a 2D image, copies it to the region's first slice, and doubles the slices from there.
    fn fill_by_copies(
        &self,
        target: &mut Image,
        region: &Checked,
        color: Color,
    ) -> Result<O::Output> {
        let [x, y, z, _] = region.origin;
        let [width, height, depth] = region.size;
        let allocator = target.memory().context.allocate(MemFlags::READ_WRITE);
        // SAFETY: these flags need no pointer, and it is filled before it is read.
        let mut source =
            unsafe { allocator.image_raw(target.format()?, [width, height], null_mut())? };
        self.queue
            .fill_pixels(&source, &source.check(ImageRegion::ALL)?, color)?;
        let mut from = ImageRegion::ALL;
        let mut filled = 0;
        let mut slices = 1;
        while filled + slices < depth {
            self.without_event()
                .copy_image(&source, from, target, [x, y, z + filled])?;
            filled += slices;
            slices = filled.min(depth - filled);
            source = target.clone();
            from = ImageRegion::new([x, y, z], [width, height, slices]);
        }
        self.copy_image(&source, from, target, [x, y, z + filled])
    }

    fn fill_pixels(&self, target: &Image, region: &Checked, color: Color) -> Result<O::Output> {
        let color = color.words_for(target.format()?)?;
        // SAFETY: the region is checked, the driver copies the colour, and `submit` checks the context.
        self.submit(
            &[target.write_access(region)],
            HostMemory::Unused,
            |args| unsafe {
                enqueue!(
                    args.clEnqueueFillImage(
                        target.0.raw(),
                        color.as_ptr().cast(),
                        region.origin.as_ptr(),
                        region.size.as_ptr()
                    ),
                    Bytes(region.bytes())
                )
            },
        )
    }
}
