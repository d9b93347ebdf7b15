//! The check before the lock moves to another registry.

use crate::Result;
use crate::project::LOCK;
use clbind_registry::diff::Diff;
use clbind_registry::{Api, Registry};

/// Refuses a registry whose signatures would be handed to drivers that have the old ones.
/// `api` is `new` with the overlay.
pub fn check(old: &Registry, new: &Registry, api: &Api) -> Result {
    let diff = Diff::between(old, new);
    let mut faults = String::new();
    for (owner, names) in diff.abi_breaks(old) {
        let names = Vec::from_iter(names).join(", ");
        if old.features.contains_key(owner) {
            eprintln!("warning: the ABI of {owner} has changed: {names}");
        } else if new.extensions.contains_key(owner) {
            let revision = old.extensions[owner].revision.unwrap_or_default();
            if api
                .abi_range(owner)
                .is_none_or(|range| range.admits(revision))
            {
                faults += &format!("\n  {owner} {revision}: {names}");
            }
        }
    }
    if !faults.is_empty() {
        return Err(format!(
            "signatures or layouts have changed, but the ABI ranges still admit the old revisions:{faults}\n\
             Give each extension a new revision in the registry, and start its range under [abi] in the overlay \
             after the old one. If the old registry was wrong and no driver follows it, delete {LOCK} instead."
        )
        .into());
    }
    eprintln!("Moving the lock, with {} changes", diff.changes.len());
    Ok(())
}
