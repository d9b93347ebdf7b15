//! A disk cache of built programs.

mod entry;
mod folder;
mod key;

use crate::{Context, Error, Program, Result};
use entry::Entry;
use folder::Folder;
use std::path::Path;

/// Keeps built programs in a folder, so that later processes skip the compiler.
///
/// An entry is used only for the same source, options, devices and driver versions. One that is
/// damaged, or that the driver rejects, is built again. Any number of threads and processes may
/// share a folder. Entries are never evicted; the folder may be deleted at any time.
///
/// ```no_run
/// # fn main() -> clbind::Result<()> {
/// # let context = clbind::Queue::preferred()?.context()?;
/// let cache = clbind::ProgramCache::open("kernel-cache")?;
/// let program = cache.build(&context, "kernel void nothing() {}", "")?;
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct ProgramCache {
    folder: Folder,
}

/// How [`ProgramCache::build_with_outcome`] came by its program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum CacheOutcome {
    /// It was loaded from the cache.
    Loaded,
    /// It was compiled, and is now in the cache.
    Stored,
    /// It was compiled, and is not cached: it includes a file or uses the date or time.
    Uncacheable,
    /// It was compiled, but could not be written to the cache.
    NotStored(Error),
}

impl ProgramCache {
    /// Uses `folder`, creating it if need be.
    ///
    /// What it holds is run, so on Unix it is made private to the user. It is refused if it is someone
    /// else's, or if it is open to others and holds other files. On Windows it keeps the access rights
    /// that it inherits: name one in the user's profile.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        Ok(Self {
            folder: Folder::open(folder.as_ref())?,
        })
    }

    /// Like [`Context::build`], from the cache if it can. A failure to store the program is not an error.
    pub fn build(&self, context: &Context, source: &str, options: &str) -> Result<Program> {
        Ok(self.build_with_outcome(context, source, options)?.0)
    }

    /// Like [`build`](Self::build), and says what the cache did.
    pub fn build_with_outcome(
        &self,
        context: &Context,
        source: &str,
        options: &str,
    ) -> Result<(Program, CacheOutcome)> {
        if key::has_other_inputs(source, options) {
            return Ok((context.build(source, options)?, CacheOutcome::Uncacheable));
        }
        let key = key::of(context, source, options)?;
        if let Some(program) = self.load(context, &key, options) {
            return Ok((program, CacheOutcome::Loaded));
        }
        let program = context.build(source, options)?;
        let outcome = self
            .store(&program, &key)
            .map_or_else(CacheOutcome::NotStored, |()| CacheOutcome::Stored);
        Ok((program, outcome))
    }

    fn load(&self, context: &Context, key: &[u8], options: &str) -> Option<Program> {
        let bytes = self.folder.read(key)?;
        let entry = Entry::decode(&bytes).filter(|entry| {
            entry.key == key && entry.binaries.len() == context.cached_devices().len()
        })?;
        let binaries: Vec<_> = context
            .cached_devices()
            .iter()
            .zip(entry.binaries)
            .collect();
        // SAFETY: the file is the user's own and its checksum holds, so these are the bytes that this
        // version of the driver made for these devices.
        let program = unsafe { context.program_from_binaries(&binaries) }.ok()?;
        program.build(&[], options).ok()?;
        program.assume_signatures(entry.signatures);
        Some(program)
    }

    fn store(&self, program: &Program, key: &[u8]) -> Result<()> {
        let (devices, binaries) = (program.devices()?, program.binaries()?);
        // The key lists the devices in the context's order, which need not be the program's.
        let binary_for = |device| {
            devices
                .iter()
                .zip(&binaries)
                .find(|(other, _)| *other == device)
                .map_or(&[][..], |(_, binary)| binary)
        };
        let binaries: Vec<_> = program
            .cached_context()
            .cached_devices()
            .iter()
            .map(binary_for)
            .collect();
        if binaries.iter().any(|binary| binary.is_empty()) {
            return crate::raw::error::refuse!(
                Unsupported,
                "the driver gives no binary for this program"
            );
        }
        self.folder.write(
            key,
            &Entry {
                key,
                binaries,
                signatures: program.signatures()?,
            }
            .encode(),
        )
    }
}
