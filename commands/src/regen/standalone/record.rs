//! The list of files that `--out` wrote in a folder, which are the only ones it may replace.

use super::super::plan::Plan;
use crate::Result;
use crate::files::{if_present, read_text, write};
use clbind_generator::Files;
use clbind_registry::Error;
use std::collections::BTreeSet;
use std::path::{Component, Path};

const FILE: &str = ".clbind-files";
const FORMAT: &str = "clbind-files 1";

/// Paths, each with the fingerprint of text that was written there. A file with other text is its user's.
#[derive(Default)]
pub struct Record(BTreeSet<(String, String)>);

impl Record {
    /// The record in `folder`, which is empty if there is none.
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let Some(text) = if_present(read_text(&path))? else {
            return Ok(Self::default());
        };
        let fault = |line, cause: String| Error::new(&path.display().to_string(), line, cause);
        let mut lines = (1..).zip(text.lines());
        if lines.next() != Some((1, FORMAT)) {
            return Err(fault(1, format!("it does not start with `{FORMAT}`")).into());
        }
        let is_inside = |path: &str| {
            Path::new(path)
                .components()
                .all(|part| matches!(part, Component::Normal(_)))
        };
        let entries = lines.map(|(number, line)| match line.split_once(' ') {
            Some((hash, path)) if is_inside(path) => Ok((path.to_owned(), hash.to_owned())),
            _ => Err(fault(
                number,
                "expected a fingerprint and a path inside the folder".to_owned(),
            )),
        });
        Ok(Self(entries.collect::<std::result::Result<_, _>>()?))
    }

    fn of(files: &Files) -> Self {
        Self(
            files
                .iter()
                .map(|(path, text)| (path.clone(), fingerprint(text)))
                .collect(),
        )
    }

    /// The recorded files that still hold what was written.
    pub fn intact(&self, folder: &Path) -> Result<Vec<String>> {
        let mut paths = Vec::new();
        for (path, hash) in &self.0 {
            if if_present(read_text(&folder.join(path)))?
                .is_some_and(|text| fingerprint(&text) == *hash)
            {
                paths.push(path.clone());
            }
        }
        Ok(paths)
    }

    /// Applies `plan`, unless it would replace someone else's file, and records `files`.
    pub fn carry_out(mut self, folder: &Path, plan: &Plan<'_>, files: &Files) -> Result {
        let ours = BTreeSet::from_iter(self.intact(folder)?);
        let exists = |path: &str| folder.join(path).symlink_metadata().is_ok();
        let theirs = plan
            .stale
            .iter()
            .filter(|(path, _)| !ours.contains(*path) && exists(path));
        let list: String = theirs
            .map(|(path, _)| format!("\n  {}", folder.join(path).display()))
            .collect();
        if !list.is_empty() {
            return Err(format!("these files were not generated, or have been edited since; move them or choose another folder:{list}").into());
        }
        // A file that was there before, and happens to be right, is still its user's.
        let written = BTreeSet::from_iter(plan.stale.iter().map(|(path, _)| *path));
        let mut new = Self::of(files);
        new.0
            .retain(|(path, _)| ours.contains(path) || written.contains(path.as_str()));
        if new.0 == self.0 {
            return plan.apply();
        }
        // While files are being replaced, each may hold its old text or its new.
        self.0.extend(new.0.iter().cloned());
        self.write(folder)?;
        plan.apply()?;
        new.write(folder)
    }

    fn write(&self, folder: &Path) -> Result {
        let lines: String = self
            .0
            .iter()
            .map(|(path, hash)| format!("{hash} {path}\n"))
            .collect();
        write(folder, FILE, format!("{FORMAT}\n{lines}"))
    }
}

/// XXH3 with 128 bits, in hex. It only has to notice an edit.
fn fingerprint(text: &str) -> String {
    format!("{:032x}", xxhash_rust::xxh3::xxh3_128(text.as_bytes()))
}
