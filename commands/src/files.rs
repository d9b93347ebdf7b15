//! Reading and writing single files.

use crate::Result;
use clbind_registry::MAX_BYTES;
use std::io::{ErrorKind, Read};
use std::path::Path;

/// Where a file is written before it takes its name. A run that is killed can leave one behind.
pub const SCRATCH: &str = ".clbind-partial";

/// Reads an input file, stopping one byte past the limit so that its parser refuses it.
pub fn read(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    fs_err::File::open(path)?
        .take(MAX_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// `None` in place of a "not found".
pub fn if_present<T>(outcome: std::io::Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => Ok(Some(outcome?)),
    }
}

/// Reads text with its line ends as LF, whatever git made of them.
pub fn read_text(path: &Path) -> std::io::Result<String> {
    Ok(String::from_utf8_lossy(&fs_err::read(path)?).replace("\r\n", "\n"))
}

/// Replaces `root/path` in one step: it is never seen half written.
pub fn write(root: &Path, path: &str, contents: impl AsRef<[u8]>) -> Result {
    let (scratch, path) = (root.join(SCRATCH), root.join(path));
    fs_err::create_dir_all(path.parent().unwrap_or(root))?;
    let written = fs_err::write(&scratch, contents).and_then(|()| fs_err::rename(&scratch, path));
    if written.is_err() {
        // The first error is the one to report.
        let _ = fs_err::remove_file(scratch);
    }
    Ok(written?)
}

/// The files under `root/folder`, as paths from `root` with `/` between their parts.
/// Build folders are passed over, and links to folders are not followed.
pub fn list(root: &Path, folder: &str) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    for entry in if_present(fs_err::read_dir(root.join(folder)))?
        .into_iter()
        .flatten()
    {
        let entry = entry?;
        let path = format!("{folder}/{}", entry.file_name().to_string_lossy());
        if !entry.file_type()?.is_dir() {
            paths.push(path);
        } else if entry.file_name() != "target" {
            paths.extend(list(root, &path)?);
        }
    }
    Ok(paths)
}

/// The SHA-256 of `bytes`, in hex.
pub fn sha256(bytes: &[u8]) -> String {
    hmac_sha256::Hash::hash(bytes)
        .map(|byte| format!("{byte:02x}"))
        .concat()
}
