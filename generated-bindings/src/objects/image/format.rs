//! Which formats exist, and the size of their pixels.

use crate::objects::support::check::refuse_with_code;
use crate::raw::error::refuse;
use crate::{ChannelDataType, ChannelOrder, Context, ImageFormat, Result};

impl ImageFormat {
    /// A format of these channels.
    #[inline]
    pub const fn new(channel_order: ChannelOrder, channel_data_type: ChannelDataType) -> Self {
        Self {
            channel_order,
            channel_data_type,
        }
    }

    /// The bytes of one pixel; `None` for a format that core OpenCL does not define.
    #[inline]
    pub fn pixel_size(&self) -> Option<usize> {
        use {ChannelDataType as Type, ChannelOrder as Order};
        let channel = match self.channel_data_type {
            Type::UNORM_SHORT_565 | Type::UNORM_SHORT_555 => return Some(2),
            Type::UNORM_INT_101010 => return Some(4),
            #[cfg(feature = "cl21")]
            Type::UNORM_INT_101010_2 => return Some(4),
            Type::SNORM_INT8 | Type::UNORM_INT8 | Type::SIGNED_INT8 | Type::UNSIGNED_INT8 => 1,
            Type::SNORM_INT16
            | Type::UNORM_INT16
            | Type::SIGNED_INT16
            | Type::UNSIGNED_INT16
            | Type::HALF_FLOAT => 2,
            Type::SIGNED_INT32 | Type::UNSIGNED_INT32 | Type::FLOAT => 4,
            _ => return None,
        };
        let channels = match self.channel_order {
            Order::R | Order::A | Order::INTENSITY | Order::LUMINANCE => 1,
            Order::RG | Order::RA | Order::RX => 2,
            Order::RGB | Order::RGX => 3,
            Order::RGBA | Order::BGRA | Order::ARGB | Order::RGBX => 4,
            #[cfg(feature = "cl12")]
            Order::DEPTH => 1,
            #[cfg(feature = "cl20")]
            Order::SRGB => 3,
            #[cfg(feature = "cl20")]
            Order::ABGR | Order::SRGBA | Order::SBGRA | Order::SRGBX => 4,
            _ => return None,
        };
        Some(channel * channels)
    }

    /// The bytes of one pixel, if the safe constructors can make an image of this format in `context`.
    #[inline]
    pub(super) fn checked_pixel_size(&self, context: &Context) -> Result<usize> {
        use {ChannelDataType as Type, ChannelOrder as Order};
        let Some(size) = self.pixel_size() else {
            return refuse!(
                Unsupported,
                "only `image_raw` takes a format outside core OpenCL ({self:?})"
            );
        };
        let orders: &[Order] = match self.channel_data_type {
            Type::UNORM_SHORT_565 | Type::UNORM_SHORT_555 | Type::UNORM_INT_101010 => {
                &[Order::RGB, Order::RGBX]
            }
            #[cfg(feature = "cl21")]
            Type::UNORM_INT_101010_2 => &[Order::RGBA],
            _ => &[self.channel_order],
        };
        if !orders.contains(&self.channel_order) {
            return refuse!(
                InvalidInput,
                "{:?} needs one of the orders {orders:?}, not {:?}",
                self.channel_data_type,
                self.channel_order
            );
        }
        if self.is_misread_in(context) {
            return refuse_with_code!(
                IMAGE_FORMAT_NOT_SUPPORTED,
                "this driver gives pixels of {:?} the wrong size",
                self.channel_order
            );
        }
        Ok(size)
    }

    /// Whether the driver takes a pixel to have another size than [`pixel_size`](Self::pixel_size).
    #[inline]
    pub(super) fn is_misread_in(&self, context: &Context) -> bool {
        context.quirks().padding_channel_takes_no_room
            && matches!(self.channel_order, ChannelOrder::RX | ChannelOrder::RGX)
    }
}
