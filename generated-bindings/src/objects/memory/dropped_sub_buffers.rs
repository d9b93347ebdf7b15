//! Makes and frees sub-buffers while no command is being enqueued on their buffer.
//!
//! Some drivers walk a buffer's list of sub-buffers without a lock at each such command, and retain
//! every one for the command. Whichever thread makes the last release then takes it out of the list.
//! So clbind keeps a dropped sub-buffer until it holds the only reference.

use super::MemObjectState;
use crate::objects::support::handle::Reference;
use crate::objects::support::info::raw_query;
use crate::objects::support::sync::lock;
use crate::{Context, MemObject, Result};
use std::sync::Mutex;

/// The dropped sub-buffers of one buffer of the driver's that it may still use.
#[derive(Default)]
pub(super) struct DroppedSubBuffers(Mutex<Vec<Reference>>);

impl DroppedSubBuffers {
    /// For the drop of their buffer, on which no command can come any more.
    pub(super) fn release_all(&self, context: &Context) {
        while let Some(reference) = lock(&self.0).pop() {
            context.release_child(reference);
        }
    }
}

impl MemObjectState {
    /// Runs `change`, which may add a sub-buffer to this buffer, and frees those that are due.
    #[inline]
    pub(super) fn change_sub_buffers<T>(&self, change: impl FnOnce() -> T) -> T {
        let context = &self.memory.context;
        if !context.quirks().sub_buffer_list_is_not_locked {
            return change();
        }
        let mut dropped = lock(&self.dropped_sub_buffers().0);
        self.whole().without_new_commands(|| {
            if !context.order().user_events.any_awaited() {
                dropped.retain(|reference| !matches!(references(context, reference), Ok(1)));
            }
            change()
        })
    }

    /// A pool lends one buffer of the driver's to several users in turn.
    fn dropped_sub_buffers(&self) -> &DroppedSubBuffers {
        let owner = self
            .pooled
            .as_ref()
            .map_or(self, |pooled| pooled.buffer.0.state());
        &owner.dropped_sub_buffers
    }
}

/// Disposes of the reference to a dropped sub-buffer of `parent`.
#[inline]
pub(super) fn release_later(parent: &MemObject, reference: Reference) {
    let parent = parent.0.state();
    // The reference must not keep the buffer that holds it alive. The driver's own reference does that.
    lock(&parent.dropped_sub_buffers().0).push(reference.with_parent(None));
    parent.change_sub_buffers(|| ());
}

#[inline]
fn references(context: &Context, sub_buffer: &Reference) -> Result<u32> {
    let platform = context.cached_platform();
    let raw = sub_buffer.raw;
    // SAFETY: the reference keeps the sub-buffer alive, and this query gives a number.
    unsafe { raw_query!(platform.clGetMemObjectInfo(raw, CL_MEM_REFERENCE_COUNT)) }.unsigned()
}
