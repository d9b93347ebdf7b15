//! A disk cache of built programs.

mod entry;
mod environment;
mod folder;
mod key;

pub(crate) use environment::note_environment;

use crate::objects::program::SourceText;
use crate::objects::program::sources::OtherIncludes;
use crate::raw::error::refuse;
use crate::{Context, Error, ErrorKind, Program, Result, Sources};
use entry::Entry;
use folder::Folder;
use key::Key;
use std::ffi::CStr;
use std::path::Path;

/// Keeps built programs in a folder, so that later processes skip the compiler.
///
/// A program from the cache behaves as a compiled one does: it has its source, its log and its argument
/// info, and building it again compiles the source.
///
/// An entry is used only for the same source, options, devices, driver versions and environment. Drivers
/// take options from variables, so every variable counts, except well-known ones of shells, terminals and
/// job runners. Only a hash of them is stored. A program keeps its entries for the latest 16
/// environments, and nothing else is evicted.
///
/// An entry that is damaged, or that the driver rejects, is built again. Any number of threads and
/// processes may share a folder, and it may be deleted at any time.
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
    /// It was compiled, and is not cached: it includes a file from disk, or uses the date or time.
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
        let source = SourceText::new(source)?;
        match Key::of(context, &source, options)? {
            Some(key) => self.load_or_build(context, &key, None, &source, options),
            None => build_uncached(context, source, options),
        }
    }

    /// Like [`Context::build_sources`], from the cache if it can. The headers are part of the key.
    pub fn build_sources(
        &self,
        context: &Context,
        sources: &Sources,
        options: &str,
    ) -> Result<Program> {
        Ok(self
            .build_sources_with_outcome(context, sources, options)?
            .0)
    }

    /// Like [`build_sources`](Self::build_sources), and says what the cache did.
    pub fn build_sources_with_outcome(
        &self,
        context: &Context,
        sources: &Sources,
        options: &str,
    ) -> Result<(Program, CacheOutcome)> {
        let source = sources.joined(options, OtherIncludes::Keep)?;
        // Includes of other files are often in inactive branches, which only the compiler can tell.
        let sealed = sources.joined(options, OtherIncludes::Fail)?;
        let Some(key) = Key::of(context, &sealed, options)? else {
            return build_uncached(context, source, options);
        };
        match self.load_or_build(context, &key, Some(&sealed.text), &source, options) {
            Err(error) if error.kind() == ErrorKind::Build && sealed.text != source.text => {
                build_uncached(context, source, options)
            }
            built => built,
        }
    }

    /// On a miss, the compiler gets `sealed` in the place of `source`.
    fn load_or_build(
        &self,
        context: &Context,
        key: &Key,
        sealed: Option<&CStr>,
        source: &SourceText,
        options: &str,
    ) -> Result<(Program, CacheOutcome)> {
        if let Some(program) = self.load(context, key, source, options) {
            return Ok((program, CacheOutcome::Loaded));
        }
        let program = context.build_text(sealed, source.clone(), options)?;
        let outcome = self
            .store(&program, key)
            .map_or_else(CacheOutcome::NotStored, |()| CacheOutcome::Stored);
        Ok((program, outcome))
    }

    fn load(
        &self,
        context: &Context,
        key: &Key,
        source: &SourceText,
        options: &str,
    ) -> Option<Program> {
        let devices = context.cached_devices();
        let bytes = self.folder.read(key)?;
        let entry = Entry::decode(&bytes)
            .filter(|entry| entry.key == key.to_bytes() && entry.binaries.len() == devices.len())?;
        let binaries = Vec::from_iter(devices.iter().cloned().zip(entry.binaries));
        // SAFETY: the file is the user's own and its checksum holds, so these are the bytes that this
        // version of the driver made from this source for these devices.
        unsafe { context.program_from_cache(&binaries, source, options, entry.replies) }.ok()
    }

    fn store(&self, program: &Program, key: &Key) -> Result<()> {
        let context = program.cached_context();
        let kernels = program.kernel_handles(&mut program.lock_current())?;
        context.check_binary_is_loadable(&kernels)?;
        let mut replies = Program::kernel_replies(&kernels)?;
        program.add_build_replies(&mut replies)?;

        let devices = program.devices()?;
        let all = program.binaries()?;
        // The key lists the devices in the context's order, which need not be the program's.
        let mut binaries = Vec::new();
        for device in context.cached_devices() {
            let position = devices.iter().position(|other| other == device);
            match position.and_then(|position| all.get(position)) {
                Some(binary) if !binary.is_empty() => binaries.push(&binary[..]),
                _ => return refuse!(Unsupported, "the driver gives no binary for this program"),
            }
        }
        let entry = Entry {
            key: &key.to_bytes(),
            binaries,
            replies,
        };
        self.folder.write(key, &entry.encode())
    }
}

fn build_uncached(
    context: &Context,
    source: SourceText,
    options: &str,
) -> Result<(Program, CacheOutcome)> {
    Ok((
        context.build_text(None, source, options)?,
        CacheOutcome::Uncacheable,
    ))
}
