//! Releases a queue a while after its last command has ended.
//!
//! On some drivers, the thread that has run a command still holds its queue when the event is complete,
//! and hangs if that is the last reference. No call waits for the thread to let go, not even `clFinish`.

use crate::Context;
use crate::objects::support::handle::{KeepAlive, Kind, Reference};
use crate::objects::wait::callback;
use std::sync::Arc;

/// Takes the reference to a dropped queue. The result must be kept until the queue's commands have ended.
pub(super) type LateRelease = fn(&Context, Reference) -> KeepAlive;

#[inline]
pub(super) fn release_late(context: &Context, queue: Reference) -> KeepAlive {
    let cl = context.cl();
    // The context holds its dropped queues, so they can hold only the driver's context.
    // SAFETY: the context is live, and the retain makes the reference that is released.
    let retained = unsafe {
        let retained = cl.clRetainContext(context.as_raw());
        retained.map(|()| Reference::new(cl, context.as_raw().cast(), Context::release))
    };
    callback::with_late_drop(Arc::new((queue, retained.ok())))
}
