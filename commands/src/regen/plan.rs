//! The difference between what a folder holds and what it should, and the two things to do with it.

use crate::Result;
use crate::files::{SCRATCH, if_present, read_text, write};
use clbind_generator::Files;
use std::path::Path;

/// The writes and deletions that bring a folder up to date.
pub struct Plan<'a> {
    root: &'a Path,
    /// The files that are missing or differ, with their new text.
    pub stale: Vec<(&'a str, &'a str)>,
    /// The generated files that are no longer wanted.
    pub orphans: Vec<String>,
    unchanged: usize,
}

impl<'a> Plan<'a> {
    /// Compares `root` with `files`. `generated` lists the files there that an earlier run wrote.
    pub fn new(root: &'a Path, files: &'a Files, mut generated: Vec<String>) -> Result<Self> {
        let mut stale = Vec::new();
        for (path, text) in files {
            if if_present(read_text(&root.join(path)))?.as_ref() != Some(text) {
                stale.push((path.as_str(), text.as_str()));
            }
        }
        generated.retain(|path| !files.contains_key(path));
        generated.sort();
        Ok(Self {
            root,
            unchanged: files.len() - stale.len(),
            stale,
            orphans: generated,
        })
    }

    /// Fails, naming the files, unless there is nothing to do. `program` is the one to run again.
    pub fn check(&self, program: &str) -> Result {
        let stale = self
            .stale
            .iter()
            .map(|(path, _)| format!("\n  stale: {path}"));
        let list: String = stale
            .chain(
                self.orphans
                    .iter()
                    .map(|path| format!("\n  orphan: {path}")),
            )
            .collect();
        if !list.is_empty() {
            return Err(format!(
                "generated files are out of date; run `{program} regen` without --check{list}"
            )
            .into());
        }
        eprintln!("All {} files are up to date", self.unchanged);
        Ok(())
    }

    /// Carries it out. Each file is replaced whole, so a run that is killed leaves only stale
    /// files, which the next one finds.
    pub fn apply(&self) -> Result {
        if_present(fs_err::remove_file(self.root.join(SCRATCH)))?;
        // Deletions come first: where file names ignore case, an orphan can be a new file's twin.
        for orphan in &self.orphans {
            eprintln!("Removing {orphan}");
            fs_err::remove_file(self.root.join(orphan))?;
            let folders = Path::new(orphan)
                .ancestors()
                .skip(1)
                .filter(|folder| folder.parent().is_some());
            // This stops at the first folder that is not empty.
            let _ = folders
                .map(|folder| self.root.join(folder))
                .try_for_each(std::fs::remove_dir);
        }
        self.stale
            .iter()
            .try_for_each(|(path, text)| write(self.root, path, text))?;
        eprintln!(
            "Wrote {} files, removed {}, left {} as they were",
            self.stale.len(),
            self.orphans.len(),
            self.unchanged
        );
        Ok(())
    }
}
