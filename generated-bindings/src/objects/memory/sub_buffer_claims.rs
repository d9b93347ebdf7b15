//! Keeps the sub-buffers of one buffer apart, on drivers that corrupt those that overlap.

use crate::objects::order::Tracker;
use crate::objects::support::handle::KeepAlive;
use crate::objects::support::sync::lock;
use crate::raw::error::refuse;
use crate::{Context, Result};
use std::any::Any;
use std::ops::Range;
use std::sync::{Arc, Mutex, Weak};

/// The sub-buffers that the driver may still have, in the order of their bytes. No two overlap.
pub(super) struct SubBufferClaims(Mutex<Vec<Claim>>);

struct Claim {
    bytes: Range<usize>,
    /// Alive until the sub-buffer has been released.
    holder: Weak<dyn Any + Send + Sync>,
}

impl SubBufferClaims {
    pub(super) fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    /// Reserves the bytes of `tracker` for a new sub-buffer, which must keep the result in place of `parent`.
    #[inline]
    pub(super) fn claim(
        &self,
        tracker: &Tracker,
        context: &Context,
        parent: KeepAlive,
    ) -> Result<KeepAlive> {
        let wanted = tracker.bytes();
        let mut claims = lock(&self.0);
        let first = claims.partition_point(|claim| claim.bytes.end <= wanted.start);
        let end = claims.partition_point(|claim| claim.bytes.start < wanted.end);
        for claim in &claims[first..end] {
            // Behind a user event, the wait below might never end.
            if claim.holder.strong_count() > 0 || context.order().user_events.any_awaited() {
                return refuse!(
                    Unsupported,
                    "this driver corrupts sub-buffers that overlap, and bytes {wanted:?} overlap the one at {:?}; drop that first",
                    claim.bytes
                );
            }
        }
        if first < end {
            // The driver keeps a released sub-buffer until its commands have ended.
            tracker.wait_idle()?;
        }
        let holder: KeepAlive = Arc::new(parent);
        let claim = Claim {
            bytes: wanted.clone(),
            holder: Arc::downgrade(&holder),
        };
        claims.splice(first..end, [claim]);
        Ok(holder)
    }
}
