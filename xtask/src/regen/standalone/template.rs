//! The files of the project that a standalone crate is made from.

use super::super::MANIFEST;
use crate::Result;
use crate::files::read_text;
use clbind_generator::Files;
use std::path::Path;

/// Everything in a standalone crate that does not come from the registry.
pub struct Template {
    /// The hand-written source, by its paths from the crate's folder.
    pub source: Files,
    /// The text of the crate's manifest.
    pub manifest: String,
    /// The text of the workspace's manifest, from which the crate's inherits.
    pub workspace: String,
    /// The files that are copied as they are.
    pub licences: Files,
}

impl Template {
    /// Reads what goes with `source` from the workspace at `root`.
    pub fn read(root: &Path, source: Files) -> Result<Self> {
        let mut licences = Files::new();
        for name in ["LICENSE-APACHE", "LICENSE-MIT", "NOTICE"] {
            licences.insert(name.to_owned(), read_text(&root.join(name))?);
        }
        Ok(Self {
            source,
            manifest: read_text(&root.join(MANIFEST))?,
            workspace: read_text(&root.join("Cargo.toml"))?,
            licences,
        })
    }
}
