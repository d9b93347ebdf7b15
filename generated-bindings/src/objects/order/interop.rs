//! Refuses commands on memory that their queue cannot reach: memory of another device, or memory
//! that a graphics API is using.

#![allow(dead_code, reason = "only extensions have such memory")]

use super::{Timeline, Tracker};
use crate::raw::error::refuse;
use crate::{Result, sys};

#[derive(Default)]
pub(super) struct Interop {
    /// The addresses and the names of the only devices that can reach the allocation. Empty for all.
    devices: Vec<(usize, String)>,
    import: Option<Import>,
}

/// How an allocation was imported from a graphics API.
struct Import {
    api: &'static str,
    /// The address of the `cl_mem` that the import created.
    object: usize,
    user: ImportUser,
}

/// Who may use imported memory.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ImportUser {
    GraphicsApi,
    /// An acquire or a release is under way.
    Neither,
    OpenCl,
}

impl Interop {
    pub(super) fn check_usable(&self, timeline: &Timeline) -> Result<()> {
        if let Some(Import { api, user, .. }) = self.import
            && user != ImportUser::OpenCl
        {
            return refuse!(
                NotAcquired,
                "this memory is shared with {api}, and is not acquired"
            );
        }
        let is_own = |(device, _): &(usize, String)| *device == timeline.device.addr();
        match &self.devices[..] {
            [(_, name), ..] if !self.devices.iter().any(is_own) => refuse!(
                ContextMismatch,
                "this memory was allocated for {name}, which is not the queue's device"
            ),
            _ => Ok(()),
        }
    }
}

impl Tracker {
    /// Refuses commands from the queues of devices that this was not called with. The allocation must be new.
    #[inline]
    pub(crate) fn confine_to(&self, device: sys::cl_device_id, name: String) {
        (self.lock_history().interop.devices).push((device.addr(), name));
    }

    /// Refuses every command until `object`, which is new, has been acquired from `api`.
    #[inline]
    pub(crate) fn mark_imported(&self, api: &'static str, object: sys::cl_mem) {
        self.lock_history().interop.import = Some(Import {
            api,
            object: object.addr(),
            user: ImportUser::GraphicsApi,
        });
    }

    /// Takes imported memory from the user `from`, so that nobody uses it until `end_handover`.
    #[inline]
    pub(crate) fn begin_handover(
        &self,
        from: ImportUser,
        api: &str,
        object: sys::cl_mem,
    ) -> Result<()> {
        let history = &mut *self.lock_history();
        // The direct path does not check who may use the memory.
        history.revoke_grants(self.bytes(), None);
        let is_mapped = history.is_mapped(self.bytes());
        match &mut history.interop.import {
            Some(import) if import.api == api && import.object == object.addr() => {
                if import.user != from {
                    return refuse!(InvalidInput, "the {api} object is already acquired");
                }
                if is_mapped {
                    return refuse!(
                        Mapped,
                        "the {api} object is mapped; drop the map's guard before releasing it"
                    );
                }
                import.user = ImportUser::Neither;
                Ok(())
            }
            _ => refuse!(
                InvalidInput,
                "the memory object was not itself imported from {api}"
            ),
        }
    }

    #[inline]
    pub(crate) fn end_handover(&self, to: ImportUser) {
        if let Some(import) = &mut self.lock_history().interop.import {
            import.user = to;
        }
    }
}
