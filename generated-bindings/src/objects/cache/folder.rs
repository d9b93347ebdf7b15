//! The cache's folder: private to the user, and written atomically.

use super::key::Key;
use crate::{Error, ErrorKind, Result};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

/// Ends the name of every file that the cache makes, finished or not.
const SUFFIX: &str = ".clbind";

/// One program keeps its entries for this many environments. A variable that is new in each run would
/// otherwise fill the disk.
const MOST_ENVIRONMENTS: usize = 16;

#[derive(Clone, Debug)]
pub(super) struct Folder(PathBuf);

impl Folder {
    pub(super) fn open(path: &Path) -> Result<Self> {
        // Absolute, so that a later change of the working directory does not move the cache.
        let open =
            || std::path::absolute(path).and_then(|path| prepare(&path).map(|()| Self(path)));
        open().map_err(|error| failure(path, error))
    }

    /// `None` if there is no entry, or one that someone else could have written.
    pub(super) fn read(&self, key: &Key) -> Option<Vec<u8>> {
        let mut file = File::open(self.path(key)).ok()?;
        #[cfg(unix)]
        file.metadata().ok().filter(unix::is_private)?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok().map(|_| bytes)
    }

    /// Readers see the old file or the new one. What a crash leaves unwritten fails the checksum.
    pub(super) fn write(&self, key: &Key, bytes: &[u8]) -> Result<()> {
        let write = || {
            prepare(&self.0)?;
            let mut file = tempfile::Builder::new()
                .suffix(SUFFIX)
                .tempfile_in(&self.0)?;
            file.write_all(bytes)?;
            file.persist(self.path(key))?;
            // The entry is stored, whatever becomes of the others.
            let _ = self.remove_oldest(key);
            Ok(())
        };
        write().map_err(|error| failure(&self.0, error))
    }

    /// Removes the entries of `key`'s program for all but the latest environments.
    fn remove_oldest(&self, key: &Key) -> io::Result<()> {
        let prefix = name_prefix(key);
        let own = self.path(key);
        let mut others = Vec::new();
        for file in fs::read_dir(&self.0)? {
            let file = file?;
            let name = file.file_name();
            let name = name.to_string_lossy();
            if name.starts_with(&prefix) && name.ends_with(SUFFIX) && file.path() != own {
                others.push((file.metadata()?.modified()?, file.path()));
            }
        }
        others.sort();
        for (_, path) in others.iter().rev().skip(MOST_ENVIRONMENTS - 1) {
            fs::remove_file(path)?;
        }
        Ok(())
    }

    fn path(&self, key: &Key) -> PathBuf {
        let environment = key.environment as u64;
        (self.0).join(format!("{}{environment:016x}{SUFFIX}", name_prefix(key)))
    }
}

/// Starts the name of each entry of one program.
fn name_prefix(key: &Key) -> String {
    format!("{:016x}-", xxhash_rust::xxh64::xxh64(&key.program, 0))
}

fn prepare(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)?;
    #[cfg(unix)]
    unix::make_private(path)?;
    Ok(())
}

fn failure(path: &Path, error: io::Error) -> Error {
    Error::new(
        ErrorKind::System,
        format_args!("the program cache cannot use {}: {error}", path.display()),
    )
    .caused_by(error)
}

#[cfg(unix)]
mod unix {
    use std::fs::{self, Metadata, Permissions};
    use std::io;
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::path::Path;

    unsafe extern "C" {
        safe fn geteuid() -> u32;
    }

    pub(super) fn is_private(metadata: &Metadata) -> bool {
        metadata.uid() == geteuid() && metadata.mode() & 0o077 == 0
    }

    pub(super) fn make_private(folder: &Path) -> io::Result<()> {
        let metadata = fs::metadata(folder)?;
        if is_private(&metadata) {
            return Ok(());
        }
        if metadata.uid() != geteuid() {
            return Err(io::Error::other("it belongs to another user"));
        }
        // Closing a folder such as /tmp or a project's root would lock others out of it.
        for file in fs::read_dir(folder)? {
            if !file?
                .file_name()
                .as_encoded_bytes()
                .ends_with(super::SUFFIX.as_bytes())
            {
                return Err(io::Error::other(
                    "it is open to other users and holds other files; name a folder for the cache alone",
                ));
            }
        }
        fs::set_permissions(folder, Permissions::from_mode(0o700))
    }
}
