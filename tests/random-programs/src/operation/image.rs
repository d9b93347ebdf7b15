//! The kinds and formats of images, and the bytes that a colour becomes.

use clbind::{ChannelDataType, ChannelOrder, Color, ImageDescription, ImageFormat, MemObjectType};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Image1d,
    Image1dArray,
    Image1dBuffer,
    Image2d,
    Image2dArray,
    Image3d,
}

/// An array's layers are in the first coordinate of the extent that is free.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub kind: Kind,
    pub extent: [usize; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Format(pub Order, pub DataType);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Order {
    R,
    Rg,
    Rgba,
    Bgra,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum DataType {
    U8,
    U16,
    U32,
    I16,
    Unorm8,
    F32,
}

impl Kind {
    pub const ALL: [Self; 6] = [
        Self::Image1d,
        Self::Image1dArray,
        Self::Image1dBuffer,
        Self::Image2d,
        Self::Image2dArray,
        Self::Image3d,
    ];

    /// Its name in OpenCL C, less `_t`.
    pub fn name(self) -> &'static str {
        self.facts().0
    }

    pub fn object_type(self) -> MemObjectType {
        self.facts().1
    }

    /// How many coordinates it uses.
    pub fn dimensions(self) -> usize {
        self.facts().2
    }

    fn facts(self) -> (&'static str, MemObjectType, usize) {
        match self {
            Self::Image1d => ("image1d", MemObjectType::IMAGE1D, 1),
            Self::Image1dArray => ("image1d_array", MemObjectType::IMAGE1D_ARRAY, 2),
            Self::Image1dBuffer => ("image1d_buffer", MemObjectType::IMAGE1D_BUFFER, 1),
            Self::Image2d => ("image2d", MemObjectType::IMAGE2D, 2),
            Self::Image2dArray => ("image2d_array", MemObjectType::IMAGE2D_ARRAY, 3),
            Self::Image3d => ("image3d", MemObjectType::IMAGE3D, 3),
        }
    }
}

impl Shape {
    /// The pitches are those of the second coordinate and of the third.
    pub fn description<'a>(self, [second, third]: [usize; 2]) -> ImageDescription<'a> {
        let [width, height, depth] = self.extent;
        let (packed, row_pitch, slice_pitch) = match self.kind {
            Kind::Image1d | Kind::Image1dBuffer => (ImageDescription::image_1d(width), 0, 0),
            Kind::Image1dArray => (ImageDescription::image_1d_array(width, height), 0, second),
            Kind::Image2d => (ImageDescription::image_2d(width, height), second, 0),
            Kind::Image2dArray => (
                ImageDescription::image_2d_array(width, height, depth),
                second,
                third,
            ),
            Kind::Image3d => (
                ImageDescription::image_3d(width, height, depth),
                second,
                third,
            ),
        };
        ImageDescription {
            image_type: self.kind.object_type(),
            row_pitch,
            slice_pitch,
            ..packed
        }
    }
}

impl Format {
    /// The one format that the kernels read and write.
    pub const FOR_KERNELS: Self = Self(Order::Rgba, DataType::U8);

    pub fn all() -> impl Iterator<Item = Self> {
        use {DataType::*, Order::*};
        let orders = [R, Rg, Rgba, Bgra].into_iter();
        orders.flat_map(|order| [U8, U16, U32, I16, Unorm8, F32].map(|data| Self(order, data)))
    }

    pub fn to_clbind(self) -> ImageFormat {
        let order = match self.0 {
            Order::R => ChannelOrder::R,
            Order::Rg => ChannelOrder::RG,
            Order::Rgba => ChannelOrder::RGBA,
            Order::Bgra => ChannelOrder::BGRA,
        };
        let data_type = match self.1 {
            DataType::U8 => ChannelDataType::UNSIGNED_INT8,
            DataType::U16 => ChannelDataType::UNSIGNED_INT16,
            DataType::U32 => ChannelDataType::UNSIGNED_INT32,
            DataType::I16 => ChannelDataType::SIGNED_INT16,
            DataType::Unorm8 => ChannelDataType::UNORM_INT8,
            DataType::F32 => ChannelDataType::FLOAT,
        };
        ImageFormat::new(order, data_type)
    }

    pub fn pixel_size(self) -> usize {
        self.pixel(&[0; 4]).len()
    }

    /// A fill's argument for these values of red, green, blue and alpha.
    pub fn color(self, rgba: &[u8]) -> Color {
        let rgba: [u8; 4] = std::array::from_fn(|channel| rgba[channel]);
        match self.1 {
            DataType::U8 | DataType::U16 | DataType::U32 => rgba.map(u32::from).into(),
            DataType::I16 => rgba.map(|value| -i32::from(value)).into(),
            DataType::Unorm8 => rgba.map(|value| f32::from(value) / 255.0).into(),
            DataType::F32 => rgba.map(f32::from).into(),
        }
    }

    /// What a fill with [`color`](Self::color) stores.
    pub fn pixel(self, rgba: &[u8]) -> Vec<u8> {
        let channels: &[usize] = match self.0 {
            Order::R => &[0],
            Order::Rg => &[0, 1],
            Order::Rgba => &[0, 1, 2, 3],
            Order::Bgra => &[2, 1, 0, 3],
        };
        let store = |value: u8| match self.1 {
            DataType::U8 | DataType::Unorm8 => vec![value],
            DataType::U16 => u16::from(value).to_ne_bytes().into(),
            DataType::U32 => u32::from(value).to_ne_bytes().into(),
            DataType::I16 => (-i16::from(value)).to_ne_bytes().into(),
            DataType::F32 => f32::from(value).to_ne_bytes().into(),
        };
        channels
            .iter()
            .flat_map(|&channel| store(rgba[channel]))
            .collect()
    }
}
