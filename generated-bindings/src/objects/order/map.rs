//! Keeps commands away from memory that the host has mapped.

use super::history::{History, Use};
use super::ordered::{Dependencies, OrderedCommand};
use super::range_map::overlap;
use super::timeline::{Submission, Timeline};
use super::{Access, Call, Tracker};
use crate::raw::error::refuse;
use crate::{Result, sys};
use std::ops::Range;
use std::sync::Arc;

/// A map that has been enqueued, and not unmapped. Its ranges count bytes of the allocation.
pub(super) struct Map {
    bytes: Range<usize>,
    object: Range<usize>,
    write: bool,
    command: Use,
}

impl Map {
    fn check_apart(&self, locked: &Range<usize>, wanted: &Range<usize>, write: bool) -> Result<()> {
        if (self.write || write) && overlap(locked, wanted) {
            let purpose = if self.write { "writing" } else { "reading" };
            return refuse!(
                Mapped,
                "bytes {:?} of this memory are mapped for {purpose}; drop the guard first",
                self.bytes
            );
        }
        Ok(())
    }
}

impl History {
    /// Refuses a command that conflicts with a map. To a command, an object is mapped as a whole.
    pub(super) fn check_unmapped(&self, access: &Access<'_>) -> Result<()> {
        for map in &self.maps {
            map.check_apart(&map.object, access.tracker.bytes(), access.writes())?;
        }
        Ok(())
    }

    pub(super) fn is_mapped(&self, bytes: &Range<usize>) -> bool {
        self.maps.iter().any(|map| overlap(&map.object, bytes))
    }

    #[inline]
    fn remove_map(&mut self, timeline: &Arc<Timeline>, index: u64) {
        self.maps
            .retain(|map| !(map.command.is_on(timeline) && map.command.index == index));
    }
}

impl Timeline {
    /// Makes `call`, a non-blocking map of `bytes` of the object, and refuses conflicting commands
    /// from then on. `access` must be of the whole object, which cannot be zeroed while it is mapped.
    #[inline]
    pub(crate) fn submit_map(
        self: &Arc<Self>,
        access: Access<'_>,
        bytes: &Range<usize>,
        wait_list: &[sys::cl_event],
        call: Call<'_>,
    ) -> Result<Submission> {
        let accesses = [access];
        let object = access.tracker.bytes();
        let bytes = access.tracker.in_allocation(bytes);
        let mut command = OrderedCommand::lock(self, &accesses)?;
        let history = command.history(&access);
        for map in &history.maps {
            map.check_apart(&map.bytes, &bytes, access.writes())?;
        }
        history.interop.check_usable(self)?;
        // The direct path does not look for maps, so even this queue loses its grants.
        history.revoke_grants(object, None);
        let submission = command.enqueue(Dependencies::for_map_or_free(), wait_list, call)?;
        command.history(&access).maps.push(Map {
            bytes,
            object: object.clone(),
            write: access.writes(),
            command: Use {
                timeline: self.clone(),
                index: submission.index,
            },
        });
        Ok(submission)
    }

    /// Makes `call`, which unmaps what command `map_index` of this queue has mapped.
    #[inline]
    pub(crate) fn submit_unmap(
        self: &Arc<Self>,
        access: Access<'_>,
        map_index: u64,
        call: Call<'_>,
    ) -> Result<Submission> {
        // An unmap reads none of the object's content.
        let accesses = [access.only(&(0..0))];
        let mut command = OrderedCommand::lock(self, &accesses)?;
        let mut dependencies = Dependencies::for_map_or_free();
        if self.context.quirks.unmap_takes_pending_map {
            for map in &command.history(&access).maps {
                if overlap(&map.bytes, access.tracker.bytes()) {
                    map.command.add_to(&mut dependencies.conflicts);
                }
            }
        }
        let submission = command.enqueue(dependencies, &[], call)?;
        command.history(&access).remove_map(self, map_index);
        Ok(submission)
    }

    /// Makes `call`, a map or an unmap of memory that no other command uses.
    pub(crate) fn submit_untracked_map(self: &Arc<Self>, call: Call<'_>) -> Result<Submission> {
        self.enqueue_after(Dependencies::for_map_or_free(), &[], false, call)
    }

    /// Notes that command `map_index` of this queue has failed, and so has mapped nothing.
    #[inline]
    pub(crate) fn forget_map(self: &Arc<Self>, tracker: &Tracker, map_index: u64) {
        tracker.lock_history().remove_map(self, map_index);
    }
}
