//! Moving memory to a queue's device, or to the host, ahead of its use.

use crate::objects::command::{Host, enqueue, marker};
use crate::objects::family::Family;
use crate::objects::support::convert::count;
use crate::raw::error::refuse;
use crate::{Commands, MemMigrationFlags, MemObject, MemObjectType, Options, Result};

impl<O: Options> Commands<O> {
    /// Moves buffers and images to the queue's device, or with `HOST` to the host.
    #[doc(alias = "clEnqueueMigrateMemObjects")]
    pub fn migrate(&self, objects: &[&MemObject], flags: MemMigrationFlags) -> Result<O::Output> {
        let flags = keeping_content(flags)?;
        if objects.is_empty() {
            return self.nothing();
        }
        let (mut touches, mut raw) = (Vec::new(), Vec::new());
        for object in objects {
            touches.push(object.tracker()?.write());
            // NVIDIA's driver refuses images and crashes on sub-buffers. Both still move when they are used.
            if self.queue.cached_context().family() != Family::Nvidia
                || (object.mem_type()? == MemObjectType::BUFFER
                    && object.associated_memobject()?.is_none())
            {
                raw.push(object.as_raw());
            }
        }
        // SAFETY: the objects are live, and `submit` checks their context.
        self.submit(&touches, Host::Untouched, |slots| unsafe {
            match count(raw.len())? {
                0 => marker(slots),
                count => enqueue!(slots.clEnqueueMigrateMemObjects(count, raw.as_ptr(), flags)),
            }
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
        let linear = super::linear::Sealed::linear(svm);
        let (mut pointer, size) = (linear.raw.cast_const(), linear.size());
        // SAFETY: this is one whole live allocation, and `submit` checks its context.
        self.submit(&[linear.tracker.write()], Host::Untouched, |slots| unsafe {
            enqueue!(slots.clEnqueueSVMMigrateMem(1, &mut pointer, &size, flags))
        })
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
