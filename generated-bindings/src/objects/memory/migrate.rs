//! Moving memory to a queue's device, or to the host, ahead of its use.

use crate::objects::order::enqueue;
use crate::objects::queue::HostMemory;
use crate::objects::support::convert::count;
use crate::raw::error::refuse;
use crate::{Commands, MemMigrationFlags, MemObject, Options, Result};

impl<O: Options> Commands<O> {
    /// Moves buffers and images to the queue's device, or with `HOST` to the host.
    #[doc(alias = "clEnqueueMigrateMemObjects")]
    pub fn migrate(&self, objects: &[&MemObject], flags: MemMigrationFlags) -> Result<O::Output> {
        let flags = keeping_content(flags)?;
        if objects.is_empty() {
            return self.empty_command();
        }
        let quirks = self.queue.cached_context().quirks();
        let mut accesses = Vec::new();
        let mut raw = Vec::new();
        for object in objects {
            accesses.push(object.memory_for_commands()?.tracker.write());
            // An object that is left where it is still moves when it is used.
            let stays = quirks.migration_crashes_beside_sub_buffer
                || (quirks.sub_buffer_migration_waits_for_buffer
                    && object.associated_memobject()?.is_some());
            // Some drivers lock each object of the list, so none may come twice.
            if !stays && !raw.contains(&object.0.raw()) {
                raw.push(object.0.raw());
            }
        }
        if raw.is_empty() {
            return self.submit(&accesses, HostMemory::Unused, |args| args.marker());
        }
        // SAFETY: the objects are live, and `submit` checks their context.
        self.submit(&accesses, HostMemory::Unused, |args| unsafe {
            enqueue!(args.clEnqueueMigrateMemObjects(count(raw.len())?, raw.as_ptr(), flags))
        })
    }

    /// Moves shared virtual memory to the queue's device, or with `HOST` to the host.
    #[cfg(feature = "cl21")]
    #[doc(alias = "clEnqueueSVMMigrateMem")]
    pub fn migrate_svm<T: bytemuck::Pod>(
        &self,
        svm: &crate::Svm<T>,
        flags: MemMigrationFlags,
    ) -> Result<O::Output> {
        let flags = keeping_content(flags)?;
        let memory = super::SealedStorage::memory(svm);
        let mut pointer = memory.location.raw.cast_const();
        let size = memory.tracker.size();
        // SAFETY: this is one whole live allocation, and `submit` checks its context.
        self.submit(
            &[memory.tracker.write()],
            HostMemory::Unused,
            |args| unsafe { enqueue!(args.clEnqueueSVMMigrateMem(1, &mut pointer, &size, flags)) },
        )
    }
}

#[inline]
fn keeping_content(flags: MemMigrationFlags) -> Result<u64> {
    if !MemMigrationFlags::HOST.contains(flags) {
        return refuse!(
            InvalidInput,
            "a migration takes only the HOST flag, since {flags:?} may leave the memory undefined"
        );
    }
    Ok(flags.as_raw())
}
