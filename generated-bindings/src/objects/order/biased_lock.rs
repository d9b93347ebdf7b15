//! A lock around a call on some queue, which is free while only one queue uses it.
//!
//! A launch holds its queue's timeline, and must also keep other threads from the kernel's arguments.
//! A second atomic exchange would add a third to its cost. So the lock is *biased* towards the first
//! queue that uses it, whose timeline then stands in for it. The second queue ends the bias for good.

use super::Timeline;
use super::spin_mutex::{SpinGuard, SpinMutex};
use super::sync::{AtomicUsize, Mutex, lock};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};

const UNUSED: usize = 0;
const UNBIASED: usize = 1;

pub(crate) struct BiasedLock {
    /// `UNUSED`, then perhaps the address of a timeline, and in the end perhaps `UNBIASED`. It changes
    /// only under `favoured`, and away from an address only while that timeline is locked too.
    bias: AtomicUsize,
    favoured: Mutex<Option<Arc<Timeline>>>,
    unbiased: SpinMutex<()>,
}

/// Holds the lock, unless a timeline's lock stands in for it.
pub(crate) type BiasedGuard<'a> = Option<SpinGuard<'a, ()>>;

impl BiasedLock {
    pub(crate) fn new() -> Self {
        Self {
            bias: AtomicUsize::new(UNUSED),
            favoured: Mutex::new(None),
            unbiased: SpinMutex::new(()),
        }
    }

    /// Whether [`admit`](Self::admit) has nothing left to do for `timeline`.
    #[inline(always)]
    pub(crate) fn has_admitted(&self, timeline: &Arc<Timeline>) -> bool {
        let bias = self.bias.load(Acquire);
        bias == Arc::as_ptr(timeline).addr() || bias == UNBIASED
    }

    /// Lets `timeline` use the lock from now on. The caller must hold no timeline's lock.
    pub(crate) fn admit(&self, timeline: &Arc<Timeline>) {
        if self.has_admitted(timeline) {
            return;
        }
        let mut favoured = lock(&self.favoured);
        if self.bias.load(Acquire) == UNUSED {
            *favoured = Some(timeline.clone());
            self.bias.store(Arc::as_ptr(timeline).addr(), Release);
        } else if !self.has_admitted(timeline) {
            self.end_bias(&mut favoured);
        }
    }

    fn end_bias(&self, favoured: &mut Option<Arc<Timeline>>) {
        let timeline = favoured.take();
        // The timeline's lock waits for a call that relies on the bias.
        let _locked = timeline.as_deref().map(Timeline::lock);
        self.bias.store(UNBIASED, Release);
    }

    /// Takes the lock within a call that holds the lock of a timeline that has been admitted.
    #[inline(always)]
    pub(crate) fn lock_in_call(&self) -> BiasedGuard<'_> {
        match self.bias.load(Acquire) {
            UNBIASED => Some(self.unbiased.lock()),
            _ => None,
        }
    }

    /// Takes the lock outside any call on a queue, which ends the bias.
    #[inline]
    #[allow(dead_code, reason = "with few features only launches take the lock")]
    pub(crate) fn lock(&self) -> BiasedGuard<'_> {
        self.end_bias(&mut lock(&self.favoured));
        self.lock_in_call()
    }

    /// Runs `action` if the lock has never been used, and keeps it so meanwhile.
    #[allow(dead_code, reason = "only OpenCL 2.1 clones kernels")]
    pub(crate) fn if_unused<T>(&self, action: impl FnOnce() -> T) -> Option<T> {
        let _favoured = lock(&self.favoured);
        (self.bias.load(Acquire) == UNUSED).then(action)
    }
}
