//! Chooses the registry to generate from.

use super::joined;
use crate::Result;
use crate::project::{LOCK, Project, Source};
use clbind_registry::Lock;
use std::path::Path;
use std::thread;

/// Reads the lock, and the named registry, else the pinned download, else the lock again. The pin of
/// that source is the one that the lock should have.
pub fn choose(project: &Project, named: Option<&Path>) -> Result<(Option<Lock>, Source)> {
    let (lock, named) = thread::scope(|threads| {
        let lock = threads.spawn(|| project.lock().map_err(|error| error.to_string()));
        let named = named.map(|path| project.open(path));
        (joined(lock.join()), named)
    });
    let Some(lock) = lock? else {
        return Ok((
            None,
            named.ok_or(format!("{LOCK} is missing: restore it, or give --registry"))??,
        ));
    };
    let mut source = match named {
        Some(source) => source?,
        None => pinned(project, &lock)?,
    };
    // A copy that was saved another way is still the pinned registry.
    let same_file = source.lock.pin.sha256 == lock.pin.sha256;
    if source.lock.pin.release.is_none() && (same_file || source.lock.registry == lock.registry) {
        source.lock.pin = lock.pin.clone();
    }
    Ok((Some(lock), source))
}

fn pinned(project: &Project, lock: &Lock) -> Result<Source> {
    let release = lock.pin.release.as_ref();
    let Some(path) = release
        .map(|release| project.download(&release.tag))
        .filter(|path| path.exists())
    else {
        return Ok(project.lock_as_source(lock.clone()));
    };
    let source = project.open(&path)?;
    if source.lock.pin.sha256 != lock.pin.sha256 {
        let path = path.display();
        return Err(format!("{path} does not have the pinned SHA-256: run `{} fetch`, or give it as --registry to use it as it is", project.program()).into());
    }
    Ok(source)
}
