//! Keeps the sub-buffers of one buffer apart on NVIDIA's driver, where overlapping ones read stale
//! data and crash when they are released.

use crate::Result;
use crate::objects::command::Tracker;
use crate::objects::gate;
use crate::objects::support::handle::{KeepAlive, lock};
use crate::raw::error::refuse;
use std::any::Any;
use std::ops::Range;
use std::sync::{Arc, Mutex, Weak};

/// The sub-buffers that the driver may still have. No two overlap.
#[derive(Default)]
pub(crate) struct Parts(Mutex<Vec<Part>>);

struct Part {
    /// In bytes of the root.
    bytes: Range<usize>,
    /// Alive until the sub-buffer has been released.
    claim: Weak<dyn Any + Send + Sync>,
}

/// Reserves the span of `tracker` for a new sub-buffer, which must keep the result in place of `root`.
#[inline]
pub(super) fn claim(tracker: &Tracker, root: Option<KeepAlive>) -> Result<KeepAlive> {
    let (mut parts, wanted) = (lock(&tracker.parts().0), &tracker.span);
    let is_in_the_way =
        |part: &Part| part.bytes.start < wanted.end && wanted.start < part.bytes.end;
    let mut replaces = false;
    for part in parts.iter().filter(|part| is_in_the_way(part)) {
        // Behind a user event, waiting for the commands of a released one might never end.
        if part.claim.strong_count() > 0 || gate::is_closed() {
            return refuse!(
                Unsupported,
                "NVIDIA's driver corrupts sub-buffers that overlap, and bytes {wanted:?} overlap the \
                 one at {:?}; drop that first",
                part.bytes
            );
        }
        replaces = true;
    }
    if replaces {
        // The driver keeps a released one until its commands have ended.
        tracker.wait_idle()?;
        parts.retain(|part| !is_in_the_way(part));
    }
    let claim: KeepAlive = Arc::new(root);
    parts.push(Part {
        bytes: wanted.clone(),
        claim: Arc::downgrade(&claim),
    });
    Ok(claim)
}
