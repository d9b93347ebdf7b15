//! The `diff` command.

use crate::Result;
use crate::project::{Project, Source};
use clbind_registry::diff::Diff;
use std::io::Write;
use std::path::{Path, PathBuf};

/// List what differs between two registries, as Markdown
///
/// Added, removed and changed versions, extensions, commands, types and constants are listed, and
/// what breaks source or the ABI is marked.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// A cl.xml, a .lock file, a downloaded tag, or `lock` for the pinned release
    old: PathBuf,
    /// The same, for the newer registry
    new: PathBuf,
}

const EXAMPLES: &str = "\
Examples:
  cargo xtask diff v3.0.19 lock           From a downloaded release to the lock
  cargo xtask diff lock vendor/cl.xml     What a vendor's copy adds";

/// Prints the differences.
pub fn run(project: &Project, options: &Options) -> Result {
    let (old, new) = (project.open(&options.old)?, project.open(&options.new)?);
    let diff = Diff::between(&old.lock.registry, &new.lock.registry);
    let text = format!(
        "## OpenCL registry: `{}` to `{}`\n\n{diff}",
        title(&old),
        title(&new)
    );
    Ok(std::io::stdout().write_all(text.as_bytes())?)
}

fn title(source: &Source) -> String {
    let file = || {
        Path::new(&source.file)
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    source
        .lock
        .pin
        .release
        .as_ref()
        .map_or_else(file, |release| release.tag.clone())
}
