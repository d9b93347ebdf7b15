//! What all the queues and memory of one context share.

use super::UserEvents;
use crate::objects::quirks::Quirks;
use crate::objects::support::functions_ref::FunctionsRef;
use crate::sys::Functions;

/// A context, as far as ordering is concerned. Its address tells it from other contexts.
pub(crate) struct ContextOrder {
    pub(crate) cl: FunctionsRef,
    pub(crate) quirks: Quirks,
    pub(crate) user_events: UserEvents,
}

impl ContextOrder {
    pub(crate) fn new(cl: &'static Functions, quirks: Quirks) -> Self {
        Self {
            cl: FunctionsRef::new(cl),
            quirks,
            user_events: UserEvents::new(),
        }
    }
}
