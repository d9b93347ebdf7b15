//! The size of a pixel.

use crate::{ChannelDataType, ChannelOrder, ImageFormat};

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
}
