//! Chooses the registry to generate from.

use crate::Result;
use crate::checkout::{Checkout, LOCK, Source};
use clbind_registry::Lock;
use std::path::Path;

/// Reads the named registry, else the pinned download, else the lock. The pin of the result is
/// the one that the lock should have.
pub fn choose(checkout: &Checkout, named: Option<&Path>, lock: Option<&Lock>) -> Result<Source> {
    let Some(lock) = lock else {
        return checkout
            .open(named.ok_or(format!("{LOCK} is missing: restore it, or give --registry"))?);
    };
    let release = lock.pin.release.as_ref();
    let download = release
        .map(|release| checkout.download(&release.tag))
        .filter(|path| path.exists());
    let Some(path) = named.or(download.as_deref()) else {
        eprintln!("Reading {LOCK}");
        return Ok(Source {
            file: LOCK.to_owned(),
            lock: lock.clone(),
        });
    };
    let mut source = checkout.open(path)?;
    let same_file = source.lock.pin.sha256 == lock.pin.sha256;
    if named.is_none() && !same_file {
        let path = path.display();
        return Err(format!("{path} does not have the pinned SHA-256: run `cargo xtask fetch`, or give it as --registry to use it as it is").into());
    }
    // A copy that was saved another way is still the pinned registry.
    if source.lock.pin.release.is_none() && (same_file || source.lock.registry == lock.registry) {
        source.lock.pin = lock.pin.clone();
    }
    Ok(source)
}
