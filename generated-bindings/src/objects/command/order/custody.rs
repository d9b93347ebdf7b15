//! What extensions add to an allocation's record: who keeps it alive, and who may use it.

#![allow(dead_code, reason = "each extension feature uses its own part")]

use super::Tracker;
use crate::objects::support::handle::{KeepAlive, lock};
use crate::raw::error::refuse;
use crate::{Device, Queue, Result};
use std::any::Any;
use std::sync::{Arc, Weak};

#[derive(Default)]
pub(super) struct Custody {
    /// The value whose drop frees the allocation.
    owner: Option<Weak<dyn Any + Send + Sync>>,
    /// The only device that can reach it.
    device: Option<Device>,
    import: Option<Import>,
}

/// The object by which another API's memory was imported.
struct Import {
    api: &'static str,
    handle: usize,
    holder: Holder,
}

/// Who may use imported memory.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Holder {
    OtherApi,
    /// An acquire or a release is under way.
    Neither,
    OpenCl,
}

impl Custody {
    /// Refuses a command on `queue` that could not reach the memory.
    pub(super) fn admit(&self, queue: &Queue) -> Result<()> {
        if let Some(Import { api, holder, .. }) = self.import
            && holder != Holder::OpenCl
        {
            return refuse!(
                NotAcquired,
                "this memory is shared with {api}, and is not acquired"
            );
        }
        match &self.device {
            Some(device) if *device != queue.0.state().device => refuse!(
                ContextMismatch,
                "this memory was allocated for {}, which is not the queue's device",
                device.name()?
            ),
            _ => Ok(()),
        }
    }
}

impl Tracker {
    pub(crate) fn shares_root_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.record, &other.record)
    }

    /// The first owner stays: later ones are views of it.
    pub(crate) fn set_owner(&self, owner: &KeepAlive) {
        let custody = &mut lock(&self.record.history).custody;
        custody.owner.get_or_insert_with(|| Arc::downgrade(owner));
    }

    /// What keeps the root allocation from being freed.
    pub(crate) fn owner(&self) -> Option<KeepAlive> {
        lock(&self.record.history).custody.owner.as_ref()?.upgrade()
    }

    pub(crate) fn confine_to(&self, device: &Device) {
        self.record.seize().custody.device = Some(device.clone());
    }

    /// Refuses every command until `handle`, the root, has been acquired from `api`.
    pub(crate) fn mark_imported(&self, api: &'static str, handle: usize) {
        self.record.seize().custody.import = Some(Import {
            api,
            handle,
            holder: Holder::OtherApi,
        });
    }

    /// Takes imported memory from `from`, so that nobody holds it until `hand_to`.
    pub(crate) fn take_from(&self, from: Holder, api: &str, handle: usize) -> Result<()> {
        let history = &mut *self.record.seize();
        match &mut history.custody.import {
            Some(import) if (import.api, import.handle) == (api, handle) => {
                if import.holder != from {
                    return refuse!(InvalidInput, "the {api} object is already acquired");
                }
                if !history.maps.is_empty() {
                    return refuse!(
                        Mapped,
                        "the {api} object is mapped; drop the map's guard before releasing it"
                    );
                }
                import.holder = Holder::Neither;
                Ok(())
            }
            _ => refuse!(
                InvalidInput,
                "the memory object was not itself imported from {api}"
            ),
        }
    }

    pub(crate) fn hand_to(&self, holder: Holder) {
        if let Some(import) = &mut self.record.seize().custody.import {
            import.holder = holder;
        }
    }
}
