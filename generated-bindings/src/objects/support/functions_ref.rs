//! The form in which objects store the driver's function table.

use crate::sys::Functions;
use std::ptr::NonNull;

/// A `&'static Functions` whose type does not mention [`Functions`].
///
/// A debug build describes every type that a value can reach, anew in each codegen unit. The table has
/// over a hundred fields, so a plain reference in each object costs a user's build a tenth of its time.
#[derive(Clone, Copy)]
pub(crate) struct FunctionsRef(NonNull<()>);

// SAFETY: this stands for a shared reference to a table of function pointers.
unsafe impl Send for FunctionsRef {}
// SAFETY: as for `Send`.
unsafe impl Sync for FunctionsRef {}

impl FunctionsRef {
    #[inline]
    pub(crate) fn new(functions: &'static Functions) -> Self {
        Self(NonNull::from(functions).cast())
    }

    #[inline]
    pub(crate) fn get(self) -> &'static Functions {
        // SAFETY: the pointer was made from a reference of this type.
        unsafe { self.0.cast().as_ref() }
    }
}

impl std::ops::Deref for FunctionsRef {
    type Target = Functions;

    #[inline]
    fn deref(&self) -> &Functions {
        self.get()
    }
}
