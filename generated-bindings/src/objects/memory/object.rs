//! The state of a `cl_mem`, which buffers, images and pipes share.

use super::dropped_sub_buffers::DroppedSubBuffers;
use super::sub_buffer_claims::SubBufferClaims;
use super::{Location, Memory};
use crate::objects::order::Tracker;
use crate::objects::support::handle::{Handle, KeepAlive, Kind, Reference, State};
use crate::objects::support::info::raw_query;
use crate::objects::wait::callback;
use crate::raw::error::refuse;
use crate::{Context, MemFlags, MemObject, Platform, Result, sys};
use std::ffi::c_void;

pub(crate) struct MemObjectState {
    /// The buffer that a sub-buffer was cut from, or the object that holds an image's pixels.
    pub(crate) parent: Option<MemObject>,
    pub(super) sub_buffers: SubBufferClaims,
    pub(super) dropped_sub_buffers: DroppedSubBuffers,
    /// What takes the parent and the reference of an object that may not be released at once.
    pub(crate) release_later: Option<fn(&MemObject, Reference)>,
    pub(super) pooled: Option<Pooled>,
    /// The address of the user's memory in which a buffer lives, or else zero.
    pub(super) host_address: usize,
    /// False for a handle from a getter or from `MemObject::from_raw`, which allows only queries.
    takes_commands: bool,
    /// It holds the context, since on some drivers a released context is invalid even while it has memory.
    pub(super) memory: Memory,
}

/// What a buffer from a pool has in addition.
pub(super) struct Pooled {
    /// The driver's buffer can be longer than the user's, and a raw handle reaches all of it.
    pub(super) whole: Tracker,
    /// The pool's own handle to the driver's buffer.
    pub(super) buffer: MemObject,
    /// Its drop gives the memory back to the pool.
    pub(super) _lease: KeepAlive,
}

impl MemObjectState {
    pub(crate) fn new(
        context: &Context,
        raw: sys::cl_mem,
        flags: MemFlags,
        tracker: Tracker,
    ) -> Self {
        Self {
            parent: None,
            sub_buffers: SubBufferClaims::new(),
            dropped_sub_buffers: DroppedSubBuffers::default(),
            release_later: None,
            pooled: None,
            host_address: 0,
            takes_commands: true,
            memory: Memory {
                location: Location::of_object(raw),
                size: tracker.size(),
                tracker,
                is_read_only: flags.contains(MemFlags::READ_ONLY),
                refuses_fills: false,
                context: context.clone(),
            },
        }
    }

    /// The tracker of all that the driver's object holds.
    pub(super) fn whole(&self) -> &Tracker {
        self.pooled
            .as_ref()
            .map_or(&self.memory.tracker, |pooled| &pooled.whole)
    }
}

impl State for MemObjectState {
    #[inline]
    unsafe fn adopt(platform: Platform, raw: *mut c_void) -> Result<Self> {
        // A getter can lead to the parent of a sub-buffer or an image, which may still need zeroing.
        let known = Handle::<Self>::find(platform, raw).map(MemObject);
        let (context, tracker) = match &known {
            Some(object) => (
                object.memory().context.clone(),
                object.0.state().whole().alias(),
            ),
            None => {
                // SAFETY: the object is live, and this query gives a context.
                let context: Context =
                    unsafe { raw_query!(platform.clGetMemObjectInfo(raw, CL_MEM_CONTEXT)) }
                        .handle()?;
                let tracker = Tracker::new(context.order(), 1);
                (context, tracker)
            }
        };
        Ok(Self {
            parent: known,
            takes_commands: false,
            ..Self::new(&context, raw.cast(), MemFlags::empty(), tracker)
        })
    }

    fn release(&mut self, reference: Reference) {
        let context = &self.memory.context;
        self.dropped_sub_buffers.release_all(context);
        match (self.release_later, &self.parent) {
            (Some(release_later), Some(parent)) => release_later(parent, reference),
            _ => context.release_child(reference),
        }
    }

    #[inline]
    fn prepare_for_raw_use(&self) -> Result<()> {
        self.whole().initialize_now()
    }
}

impl MemObject {
    /// Runs `callback` on clbind's callback thread once the driver has destroyed the memory.
    #[doc(alias = "clSetMemObjectDestructorCallback")]
    pub fn on_destroy(&self, callback: impl FnOnce() + Send + 'static) -> Result<()> {
        let cl = self.cached_platform().functions();
        // SAFETY: the object is live, and the driver calls back exactly once.
        unsafe {
            callback::on_destruction(Box::new(callback), &|notify, data| {
                cl.clSetMemObjectDestructorCallback(self.0.raw(), Some(notify), data)
            })
        }
    }

    /// Takes over a new object. `keep` stays alive until it has been released.
    ///
    /// # Safety
    /// The caller must own a reference to the object that `state` describes.
    pub(crate) unsafe fn own_new(state: MemObjectState, keep: Option<KeepAlive>) -> Self {
        let platform = state.memory.context.cached_platform();
        if let Some(parent) = &state.parent {
            parent.0.register();
        }
        // SAFETY: the caller hands over its reference.
        unsafe {
            let reference = Reference::new(
                platform.functions(),
                state.memory.location.raw,
                Self::release,
            );
            Self::from_reference(platform, reference.with_parent(keep), state)
        }
    }

    /// Adds a reference to foreign memory, and gives it a history of its own.
    ///
    /// # Safety
    /// `raw` must be a live memory object of `context`'s platform.
    #[inline]
    pub(crate) unsafe fn import(context: &Context, raw: sys::cl_mem) -> Result<Self> {
        // SAFETY: the object is live, and the retain makes the reference that `own_new` takes.
        unsafe {
            let foreign = Self::from_raw(context.cached_platform(), raw)?;
            context.check_same(&foreign.memory().context, "the memory object")?;
            let tracker = Tracker::new(context.order(), foreign.size()?.max(1));
            let state = MemObjectState::new(context, raw, foreign.flags()?, tracker);
            context.cl().clRetainMemObject(raw)?;
            Ok(Self::own_new(state, None))
        }
    }

    #[inline]
    pub(crate) fn memory(&self) -> &Memory {
        &self.0.state().memory
    }

    /// Whether the object starts at a multiple of `alignment`. Only the user's own memory may not.
    #[inline]
    pub(crate) fn is_aligned_to(&self, alignment: usize) -> bool {
        self.0.state().host_address.is_multiple_of(alignment)
    }

    /// The memory of an object that a user has passed as a plain `MemObject`.
    #[inline]
    #[allow(dead_code, reason = "no command of OpenCL 1.1 takes one")]
    pub(crate) fn memory_for_commands(&self) -> Result<&Memory> {
        if !self.0.state().takes_commands {
            return refuse!(
                InvalidInput,
                "this handle allows only queries; pass the buffer or image itself"
            );
        }
        Ok(self.memory())
    }
}
