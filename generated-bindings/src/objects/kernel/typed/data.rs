//! The types of fields that Rust lacks.

use crate::objects::vector::sealed::Sealed;
use crate::{OpenClType, Scalar};
use bytemuck::{Pod, Zeroable};
use std::fmt;

/// `N` bytes between the fields of a struct. Any two are equal, whatever a kernel has left in them.
#[derive(Clone, Copy, Eq)]
#[repr(transparent)]
pub struct Padding<const N: usize>([u8; N]);

// SAFETY: it is an array of bytes.
unsafe impl<const N: usize> Pod for Padding<N> {}
// SAFETY: it is an array of bytes.
unsafe impl<const N: usize> Zeroable for Padding<N> {}

impl<const N: usize> Default for Padding<N> {
    fn default() -> Self {
        Self([0; N])
    }
}

impl<const N: usize> PartialEq for Padding<N> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<const N: usize> fmt::Debug for Padding<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

/// The bits of OpenCL C's `half`. They are also what it is compared by.
///
/// With the `half` feature it converts to and from `half::f16`, and a pointer to it also takes
/// memory of that type.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(transparent)]
pub struct Half(pub u16);

// SAFETY: it is a `u16`.
unsafe impl Pod for Half {}
// SAFETY: it is a `u16`.
unsafe impl Zeroable for Half {}

impl Scalar for Half {}

impl OpenClType for Half {
    const NAME: &'static str = "half";
}

impl Sealed for Half {
    type Of2 = <u16 as Sealed>::Of2;
    type Of4 = <u16 as Sealed>::Of4;
    type Of8 = <u16 as Sealed>::Of8;
    type Of16 = <u16 as Sealed>::Of16;
    const VECTOR_NAMES: [&str; 5] = ["half2", "half3", "half4", "half8", "half16"];
}

impl fmt::Debug for Half {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Half({:#06X})", self.0)
    }
}

#[cfg(feature = "half")]
impl From<half::f16> for Half {
    #[inline]
    fn from(value: half::f16) -> Self {
        Self(value.to_bits())
    }
}

#[cfg(feature = "half")]
impl From<Half> for half::f16 {
    #[inline]
    fn from(value: Half) -> Self {
        Self::from_bits(value.0)
    }
}
