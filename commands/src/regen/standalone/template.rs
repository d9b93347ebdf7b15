//! The files of the project that a standalone crate is made from.

use super::super::MANIFEST;
use crate::{Project, Result};
use clbind_generator::Files;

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
    /// Reads what goes with `source`.
    pub fn read(project: &Project, source: Files) -> Result<Self> {
        let mut licences = Files::new();
        for name in ["LICENSE-APACHE", "LICENSE-MIT", "NOTICE"] {
            licences.insert(name.to_owned(), project.text(name)?);
        }
        Ok(Self {
            source,
            manifest: project.text(MANIFEST)?,
            workspace: project.text("Cargo.toml")?,
            licences,
        })
    }
}
