//! Paths that are the same wherever a project is checked out.

use crate::{Error, Result};
use std::path::{Component, Path, PathBuf};

/// The absolute path of `file`, with the links among its folders followed. None of it has to exist.
pub fn resolved(file: &Path) -> Result<PathBuf> {
    let absolute = std::path::absolute(file).map_err(Error::reading(file))?;
    let existing = absolute.ancestors().skip(1).find_map(|folder| {
        let rest = absolute.strip_prefix(folder).ok()?;
        Some(folder.canonicalize().ok()?.join(rest))
    });
    Ok(normalized(&existing.unwrap_or(absolute)))
}

/// An absolute path without `.` and `..`.
pub fn normalized(path: &Path) -> PathBuf {
    let mut normalized = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(normalized.pop()),
            part => normalized.push(part),
        }
    }
    normalized
}

/// The way from `folder` to `path`, with `/` between its parts. Both must be [`normalized`].
pub fn relative(path: &Path, folder: &Path) -> String {
    let mut ancestors = folder.ancestors().enumerate();
    let found =
        ancestors.find_map(|(climbs, ancestor)| Some((climbs, path.strip_prefix(ancestor).ok()?)));
    // On Windows there is no way from one drive to another.
    let Some((climbs, rest)) = found else {
        return path.display().to_string();
    };
    let mut parts = vec!["..".into(); climbs];
    parts.extend(rest.iter().map(|part| part.to_string_lossy()));
    if parts.is_empty() {
        ".".to_owned()
    } else {
        parts.join("/")
    }
}
