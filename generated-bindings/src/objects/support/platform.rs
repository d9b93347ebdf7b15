//! The handle of a platform, through which every other handle reaches its driver.

use crate::sys::{self, PlatformTable};
use std::ptr::NonNull;

/// An installed OpenCL driver.
#[derive(Clone, Copy)]
#[doc(alias = "cl_platform_id")]
pub struct Platform {
    /// A `&'static PlatformTable`, without its type for the reason that `FunctionsRef` gives.
    table: NonNull<()>,
}

// SAFETY: this stands for a shared reference to a table, which is `Sync`.
unsafe impl Send for Platform {}
// SAFETY: as for `Send`.
unsafe impl Sync for Platform {}

impl Platform {
    #[inline]
    pub(crate) fn new(table: &'static PlatformTable) -> Self {
        Self {
            table: NonNull::from(table).cast(),
        }
    }

    #[inline]
    pub(crate) fn table(self) -> &'static PlatformTable {
        // SAFETY: the pointer was made from a reference of this type.
        unsafe { self.table.cast().as_ref() }
    }

    /// The raw handle.
    #[inline]
    pub fn as_raw(&self) -> sys::cl_platform_id {
        self.table().id
    }

    /// The C functions for this platform's objects. Those that it lacks are `None`.
    #[inline]
    pub fn functions(&self) -> &'static sys::Functions {
        &self.table().functions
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
        self.table == other.table
    }
}

impl Eq for Platform {}

impl std::hash::Hash for Platform {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.as_raw().hash(hasher);
    }
}
