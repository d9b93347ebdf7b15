//! OpenCL C's vector types, with the size and alignment that they have on the device.
//!
//! Each is also at the crate's root.

use bytemuck::{Pod, Zeroable};
use std::any::TypeId;
use std::fmt;
use std::ops::{Deref, DerefMut};

/// A type that OpenCL C has vectors of.
pub trait Scalar: OpenClType + Sealed {}

/// An element type that has a name in OpenCL C, for kernels that are written once for several types.
///
/// ```
/// use clbind::{Float4, OpenClType};
///
/// fn options<T: OpenClType>() -> String {
///     format!("-D T={}", T::NAME)
/// }
///
/// assert_eq!(options::<u32>(), "-D T=uint");
/// assert_eq!(options::<Float4>(), "-D T=float4");
/// ```
///
/// Implement it for a struct of your own with the name that your kernels give it.
pub trait OpenClType: Pod {
    /// The type's name in OpenCL C.
    const NAME: &'static str;
}

pub(crate) mod sealed {
    /// Each associated type is as aligned as that many lanes are long.
    pub trait Sealed {
        type Of2: Copy + Send + Sync;
        type Of4: Copy + Send + Sync;
        type Of8: Copy + Send + Sync;
        type Of16: Copy + Send + Sync;
        /// The names of its vectors of 2, 3, 4, 8 and 16 lanes.
        const VECTOR_NAMES: [&str; 5];
    }

    macro_rules! alignments {
    ($($name:ident = $bytes:literal)*) => {$(
        #[derive(Clone, Copy, Debug)]
        #[repr(align($bytes))]
        pub struct $name;
    )*};
}

    alignments!(A2 = 2 A4 = 4 A8 = 8 A16 = 16 A32 = 32 A64 = 64 A128 = 128);
}

use sealed::{A2, A4, A8, A16, A32, A64, A128, Sealed};

macro_rules! vectors {
    ($($name:ident: $lanes:literal in $stored:literal, $align:ident, $position:literal;)*) => {$(
        #[doc = concat!("A vector of ", $lanes, " lanes, as long and as aligned as ", $stored, " of them. It derefs to an array.")]
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct $name<T: Scalar> {
            align: [T::$align; 0],
            lanes: [T; $stored],
        }

        // SAFETY: the lanes are `Pod` and exactly fill the alignment, so there is no padding.
        unsafe impl<T: Scalar> Pod for $name<T> {}
        // SAFETY: as above.
        unsafe impl<T: Scalar> Zeroable for $name<T> {}

        impl<T: Scalar> $name<T> {
            /// A vector of these lanes.
            pub const fn new(lanes: [T; $lanes]) -> Self {
                Self { align: [], lanes: padded(lanes) }
            }

            /// A vector with `value` in every lane.
            pub const fn splat(value: T) -> Self {
                Self::new([value; $lanes])
            }

            /// The lanes.
            pub fn to_array(self) -> [T; $lanes] {
                *self
            }
        }

        impl<T: Scalar> OpenClType for $name<T> {
            const NAME: &'static str = T::VECTOR_NAMES[$position];
        }

        impl<T: Scalar> From<$name<T>> for [T; $lanes] {
            fn from(vector: $name<T>) -> Self {
                *vector
            }
        }

        impl<T: Scalar> From<[T; $lanes]> for $name<T> {
            fn from(lanes: [T; $lanes]) -> Self {
                Self::new(lanes)
            }
        }

        impl<T: Scalar> Default for $name<T> {
            fn default() -> Self {
                Self::zeroed()
            }
        }

        impl<T: Scalar> Deref for $name<T> {
            type Target = [T; $lanes];

            fn deref(&self) -> &[T; $lanes] {
                // SAFETY: at least that many lanes are stored.
                unsafe { &*self.lanes.as_ptr().cast() }
            }
        }

        impl<T: Scalar> DerefMut for $name<T> {
            fn deref_mut(&mut self) -> &mut [T; $lanes] {
                // SAFETY: at least that many lanes are stored.
                unsafe { &mut *self.lanes.as_mut_ptr().cast() }
            }
        }

        impl<T: Scalar + PartialEq> PartialEq for $name<T> {
            fn eq(&self, other: &Self) -> bool {
                **self == **other
            }
        }

        impl<T: Scalar + fmt::Debug> fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                (**self).fmt(f)
            }
        }
    )*};
}

vectors! {
    Vector2: 2 in 2, Of2, 0;
    Vector3: 3 in 4, Of4, 1;
    Vector4: 4 in 4, Of4, 2;
    Vector8: 8 in 8, Of8, 3;
    Vector16: 16 in 16, Of16, 4;
}

const fn padded<T: Pod, const N: usize, const STORED: usize>(lanes: [T; N]) -> [T; STORED] {
    // SAFETY: zeros are a valid `Pod`.
    let mut stored: [T; STORED] = unsafe { std::mem::zeroed() };
    stored.split_at_mut(N).0.copy_from_slice(&lanes);
    stored
}

macro_rules! scalars {
    ($($(#[$gate:meta])? $c:literal: $scalar:ty, $a2:ident $a4:ident $a8:ident $a16:ident => $v2:ident $v3:ident $v4:ident $v8:ident $v16:ident;)*) => {
        $(
            $(#[$gate])?
            impl Scalar for $scalar {}
            $(#[$gate])?
            impl OpenClType for $scalar {
                const NAME: &'static str = $c;
            }
            $(#[$gate])?
            impl Sealed for $scalar {
                type Of2 = $a2;
                type Of4 = $a4;
                type Of8 = $a8;
                type Of16 = $a16;
                const VECTOR_NAMES: [&str; 5] =
                    [concat!($c, 2), concat!($c, 3), concat!($c, 4), concat!($c, 8), concat!($c, 16)];
            }
            $(#[$gate])?
            #[doc = concat!("OpenCL C's `", $c, "2`.")]
            pub type $v2 = Vector2<$scalar>;
            $(#[$gate])?
            #[doc = concat!("OpenCL C's `", $c, "3`.")]
            pub type $v3 = Vector3<$scalar>;
            $(#[$gate])?
            #[doc = concat!("OpenCL C's `", $c, "4`.")]
            pub type $v4 = Vector4<$scalar>;
            $(#[$gate])?
            #[doc = concat!("OpenCL C's `", $c, "8`.")]
            pub type $v8 = Vector8<$scalar>;
            $(#[$gate])?
            #[doc = concat!("OpenCL C's `", $c, "16`.")]
            pub type $v16 = Vector16<$scalar>;
        )*

        /// The OpenCL C scalar and the number of lanes that a Rust type stands for, if any.
        #[inline]
        pub(crate) fn built_in(id: TypeId) -> Option<(&'static str, usize)> {
            $(
                $(#[$gate])?
                if let Some(lanes) = lanes_of::<$scalar>(id) {
                    return Some(($c, lanes));
                }
            )*
            None
        }

        /// OpenCL C's scalars, each with its size.
        pub(crate) const SCALARS: &[(&str, usize)] = &[$(($c, align_of::<$a2>() / 2)),*];
    };
}

scalars! {
    "char": i8, A2 A4 A8 A16 => Char2 Char3 Char4 Char8 Char16;
    "uchar": u8, A2 A4 A8 A16 => Uchar2 Uchar3 Uchar4 Uchar8 Uchar16;
    "short": i16, A4 A8 A16 A32 => Short2 Short3 Short4 Short8 Short16;
    "ushort": u16, A4 A8 A16 A32 => Ushort2 Ushort3 Ushort4 Ushort8 Ushort16;
    "int": i32, A8 A16 A32 A64 => Int2 Int3 Int4 Int8 Int16;
    "uint": u32, A8 A16 A32 A64 => Uint2 Uint3 Uint4 Uint8 Uint16;
    "long": i64, A16 A32 A64 A128 => Long2 Long3 Long4 Long8 Long16;
    "ulong": u64, A16 A32 A64 A128 => Ulong2 Ulong3 Ulong4 Ulong8 Ulong16;
    #[cfg(feature = "half")]
    "half": half::f16, A4 A8 A16 A32 => Half2 Half3 Half4 Half8 Half16;
    "float": f32, A8 A16 A32 A64 => Float2 Float3 Float4 Float8 Float16;
    "double": f64, A16 A32 A64 A128 => Double2 Double3 Double4 Double8 Double16;
}

fn lanes_of<T: Scalar>(id: TypeId) -> Option<usize> {
    let ids = [
        TypeId::of::<T>(),
        TypeId::of::<Vector2<T>>(),
        TypeId::of::<Vector3<T>>(),
        TypeId::of::<Vector4<T>>(),
        TypeId::of::<Vector8<T>>(),
        TypeId::of::<Vector16<T>>(),
    ];
    lanes_among(&ids, id)
}

#[inline]
fn lanes_among(ids: &[TypeId; 6], id: TypeId) -> Option<usize> {
    Some([1, 2, 3, 4, 8, 16][ids.iter().position(|candidate| *candidate == id)?])
}
