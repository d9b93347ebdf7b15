//! The generated file on disk.

use crate::rust::BANNER;
use crate::{Error, Result};
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

/// The text at `path`, if there is any, whatever git or an editor made of its line ends and its start.
/// A file that the generator did not write is an error.
pub fn read(path: &Path) -> Result<Option<String>> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => return Ok(None),
        read => read.map_err(Error::reading(path))?,
    };
    let text = String::from_utf8_lossy(&bytes);
    let text = text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n");
    if !text.starts_with(BANNER) {
        return Err(Error::new(format!(
            "{} was not written by clbind-gen; move it, or choose another output",
            path.display()
        )));
    }
    Ok(Some(text))
}

/// Replaces the file at `path` in one step: it is never seen half written.
pub fn write(path: &Path, text: &str) -> std::io::Result<()> {
    // A link stays a link.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let scratch = path.with_extension(format!("{}.clbind-partial", std::process::id()));
    let mut file = fs::File::create_new(&scratch)?;
    let written = file.write_all(text.as_bytes());
    drop(file);
    written
        .and_then(|()| fs::rename(&scratch, &path))
        .inspect_err(|_| {
            // The first error is the one to report.
            let _ = fs::remove_file(&scratch);
        })
}
