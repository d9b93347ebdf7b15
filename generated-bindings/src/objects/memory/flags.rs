//! Which memory flags go together.

use crate::raw::error::refuse;
use crate::{MemFlags, Result};

/// What kernels may do. Memory has at most one of these.
pub(crate) const KERNEL_ACCESS: MemFlags =
    (MemFlags::READ_WRITE.union(MemFlags::READ_ONLY)).union(MemFlags::WRITE_ONLY);

/// What the host may do. Memory has at most one of these.
#[cfg(feature = "cl12")]
pub(crate) const HOST_ACCESS: MemFlags =
    (MemFlags::HOST_READ_ONLY.union(MemFlags::HOST_WRITE_ONLY)).union(MemFlags::HOST_NO_ACCESS);
#[cfg(not(feature = "cl12"))]
pub(crate) const HOST_ACCESS: MemFlags = MemFlags::empty();

/// Refuses flags that the specification calls mutually exclusive.
pub(crate) fn check_compatible(flags: MemFlags) -> Result<()> {
    check_at_most_one(flags, KERNEL_ACCESS)?;
    check_at_most_one(flags, HOST_ACCESS)?;
    check_at_most_one(
        flags,
        MemFlags::USE_HOST_PTR.union(MemFlags::ALLOC_HOST_PTR),
    )?;
    check_at_most_one(flags, MemFlags::USE_HOST_PTR.union(MemFlags::COPY_HOST_PTR))
}

fn check_at_most_one(flags: MemFlags, group: MemFlags) -> Result<()> {
    let given = flags.intersection(group);
    if given.as_raw().count_ones() > 1 {
        return refuse!(InvalidInput, "the flags {given:?} exclude each other");
    }
    Ok(())
}
