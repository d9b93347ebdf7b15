//! A package outside the workspace, as a user of clbind would have.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::TestResult;

/// A temporary package called `user`.
pub struct UserProject(TempDir);

impl UserProject {
    /// `clbind` holds the fields of that dependency, such as `path = "..."`. `source` is the text of
    /// the package's only file, which is `src/main.rs` or `src/lib.rs`.
    pub fn new(clbind: &str, file: &str, source: &str) -> TestResult<Self> {
        let folder = tempfile::tempdir()?;
        let manifest = format!(
            "package = {{ name = 'user', edition = '2024' }}\n\
             dependencies.clbind = {{ {clbind} }}\n\
             [workspace]"
        );
        fs::write(folder.path().join("Cargo.toml"), manifest)?;
        fs::create_dir(folder.path().join("src"))?;
        fs::write(folder.path().join(file), source)?;
        // The workspace's lock file fixes the versions, so cargo needs the network only for a crate
        // that it has not downloaded yet. With `--offline` it would fail on such a crate.
        let lock = concat!(env!("CARGO_MANIFEST_DIR"), "/../Cargo.lock");
        fs::copy(lock, folder.path().join("Cargo.lock"))?;
        Ok(Self(folder))
    }

    /// The field of a dependency that names the checkout's own clbind.
    pub fn path_to_clbind() -> String {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../generated-bindings");
        format!("path = {folder:?}")
    }

    /// The package's folder.
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Cargo in the package's folder. It builds in the `target` folder there.
    pub fn cargo(&self) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(self.path());
        cargo.env("CARGO_TARGET_DIR", self.path().join("target"));
        // The package is deleted afterwards, so saving for another build would be wasted.
        cargo.env("CARGO_INCREMENTAL", "0");
        cargo
    }
}

/// Runs a command that must succeed, and returns its standard output.
pub fn output_of(command: &mut Command) -> TestResult<String> {
    let output = command.output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?} failed:\n{said}");
    Ok(String::from_utf8(output.stdout)?)
}
