//! Filling pixels with a colour of the type that their format demands.

use super::{Image, ImageRegion};
use crate::objects::order::enqueue;
use crate::objects::queue::HostMemory;
use crate::raw::error::refuse;
use crate::{ChannelDataType, ChannelOrder, Commands, ImageFormat, Options, Result};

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
        let color = color.words_for(format)?;
        // SAFETY: the region is checked, the driver copies the colour, and `submit` checks the context.
        self.submit(
            &[target.write_access(&region)],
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
