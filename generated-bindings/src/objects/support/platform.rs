//! The handle of a platform, through which every other handle reaches its driver.

use crate::sys::{self, PlatformTable};

/// An installed OpenCL driver.
#[derive(Clone, Copy)]
#[doc(alias = "cl_platform_id")]
pub struct Platform(pub(crate) &'static PlatformTable);

impl Platform {
    /// The raw handle.
    #[inline]
    pub fn as_raw(&self) -> sys::cl_platform_id {
        self.0.id
    }

    /// The C functions for this platform's objects. Those that it lacks are `None`.
    #[inline]
    pub fn functions(&self) -> &'static sys::Functions {
        &self.0.functions
    }

    /// Lets generated getters ask a platform for its platform, as they ask any other object.
    #[inline]
    pub(crate) fn cached_platform(&self) -> Self {
        *self
    }
}

impl PartialEq for Platform {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Platform {}

impl std::hash::Hash for Platform {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.as_raw().hash(hasher);
    }
}
