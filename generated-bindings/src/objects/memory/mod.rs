//! Device memory: what buffers, images and pipes have in common.

mod allocator;
#[cfg(any(feature = "cl20", feature = "cl_intel_unified_shared_memory"))]
mod blocks;
mod buffer;
mod fill;
mod linear;
mod map;
mod pages;
mod parts;
mod pending;
mod pinned;
#[cfg(feature = "cl20")]
mod pipe;
mod pool;
#[cfg(feature = "cl_khr_command_buffer")]
mod record;
mod rect;
mod staging;
#[cfg(feature = "cl20")]
mod svm;
mod transfer;
#[cfg(feature = "cl_intel_unified_shared_memory")]
mod usm;

pub use allocator::Allocator;
pub use buffer::Buffer;
#[cfg(any(feature = "cl20", feature = "cl_intel_unified_shared_memory"))]
pub(crate) use linear::Sealed as LinearMemory;
pub use linear::Storage;
pub(crate) use linear::{Linear, Place};
pub(crate) use map::Mapping;
pub use map::{Mapped, MappedMut};
pub(crate) use pages::prefer_huge_pages;
pub(crate) use parts::Parts;
pub use pending::Transfer;
pub use pinned::PinnedVec;
#[cfg(feature = "cl20")]
pub use pipe::Pipe;
pub use pool::Pool;
pub(crate) use pool::Reserve;
pub use rect::Rect;
pub(crate) use rect::extent;
pub(crate) use staging::Stage;
pub use staging::Staging;
#[cfg(feature = "cl20")]
pub use svm::Svm;
#[cfg(feature = "cl_intel_unified_shared_memory")]
pub use usm::{Usm, UsmKind};

use crate::objects::callback;
use crate::objects::command::Tracker;
use crate::objects::state::raw_query;
use crate::objects::support::handle::{KeepAlive, Kind, State};
use crate::{MemObject, Platform, Result, sys};
use std::ffi::c_void;

/// The tracker of memory that clbind orders. A handle from a getter has none, so it allows only queries.
#[cfg_attr(
    not(feature = "cl12"),
    allow(dead_code, reason = "it only keeps the context alive")
)]
pub(crate) struct MemObjectState(Option<Tracker>);

impl State for MemObjectState {
    #[inline]
    unsafe fn adopt(_: Platform, _: *mut c_void) -> Result<Self> {
        Ok(Self(None))
    }

    /// On Intel's driver a context is invalid once it is released, whatever memory it still has.
    #[inline]
    unsafe fn adopt_parent(platform: Platform, raw: *mut c_void) -> Result<Option<KeepAlive>> {
        // SAFETY: the object is live, and this query gives a context.
        let context: crate::Context =
            unsafe { raw_query!(platform.clGetMemObjectInfo(raw, CL_MEM_CONTEXT)) }.handle()?;
        Ok(context.0.as_parent())
    }
}

impl MemObject {
    /// Runs `callback` on clbind's callback thread once the driver has destroyed the memory.
    #[doc(alias = "clSetMemObjectDestructorCallback")]
    pub fn on_destroy(&self, callback: impl FnOnce() + Send + 'static) -> Result<()> {
        // SAFETY: the object is live, and the driver calls back exactly once.
        unsafe {
            callback::once(Box::new(callback), &|notify, data| {
                self.cached_platform()
                    .functions()
                    .clSetMemObjectDestructorCallback(self.as_raw(), Some(notify), data)
            })
        }
    }

    /// # Safety
    /// The caller must own a reference to `raw`, whose bytes `tracker` covers.
    #[inline]
    pub(crate) unsafe fn tracked(
        raw: sys::cl_mem,
        tracker: &Tracker,
        parent: Option<KeepAlive>,
    ) -> Self {
        // SAFETY: the caller's promise.
        let object = unsafe {
            Self::own(
                tracker.context().cached_platform(),
                raw.cast(),
                parent,
                MemObjectState(Some(tracker.clone())),
            )
        };
        #[cfg(feature = "cl_khr_command_buffer")]
        if let Some(owner) = object.0.as_parent() {
            tracker.set_owner(&owner);
        }
        object
    }

    /// Adds a reference to foreign memory, and gives it a record of its own.
    ///
    /// # Safety
    /// `raw` must be a live memory object of `context`'s platform.
    #[inline]
    pub(crate) unsafe fn import(
        context: &crate::Context,
        raw: sys::cl_mem,
    ) -> Result<(Self, Tracker)> {
        // SAFETY: the caller's promise; the retain makes the reference that `tracked` takes.
        unsafe {
            let foreign = Self::from_raw(context.cached_platform(), raw)?;
            context.check_same(&foreign.context()?, "the memory object")?;
            let tracker = Tracker::new(context, foreign.size()?.max(1));
            context.cl().clRetainMemObject(raw)?;
            Ok((Self::tracked(raw, &tracker, None), tracker))
        }
    }

    #[cfg(any(
        feature = "cl12",
        feature = "cl_khr_d3d11_sharing",
        feature = "cl_khr_gl_sharing"
    ))]
    #[inline]
    pub(crate) fn tracker(&self) -> Result<&Tracker> {
        match &self.0.state().0 {
            Some(tracker) => Ok(tracker),
            None => crate::raw::error::refuse!(
                InvalidInput,
                "this handle allows only queries; pass the buffer or image itself"
            ),
        }
    }
}

#[cfg(feature = "cl12")]
mod migrate;
