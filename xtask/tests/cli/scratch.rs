//! A copy of the checkout that a test may change.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

pub const LOCK: &str = "registry/cl.lock";

/// A small invented registry.
pub const TINY: &str = include_str!("../../../registry/tests/fixtures/tiny.xml");

/// The real checkout.
pub fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The text of every file under `root`, by its path from there.
pub fn contents(root: &Path) -> BTreeMap<PathBuf, String> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(root).into_iter().flatten() {
        let entry = entry.unwrap();
        let name = PathBuf::from(entry.file_name());
        if entry.path().is_dir() {
            files.extend(
                contents(&entry.path())
                    .into_iter()
                    .map(|(path, text)| (name.join(path), text)),
            );
        } else {
            files.insert(
                name,
                String::from_utf8_lossy(&fs::read(entry.path()).unwrap()).into_owned(),
            );
        }
    }
    files
}

pub struct Scratch {
    folder: TempDir,
}

impl Scratch {
    /// The parts of the checkout that the commands read, under a name with a space and an accent.
    pub fn new() -> Self {
        let scratch = Self {
            folder: TempDir::with_prefix("clbind caf\u{e9} ").unwrap(),
        };
        for file in [
            "Cargo.toml",
            "LICENSE-APACHE",
            "LICENSE-MIT",
            "NOTICE",
            "generated-bindings/Cargo.toml",
            LOCK,
        ] {
            scratch.write(
                file,
                fs::read_to_string(project().join(file))
                    .unwrap()
                    .replace("\r\n", "\n"),
            );
        }
        for folder in ["docs", "generated-bindings/src", "tests"].map(Path::new) {
            for (path, text) in contents(&project().join(folder)) {
                scratch.write(folder.join(path), text.replace("\r\n", "\n"));
            }
        }
        scratch
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(&path).parent().unwrap()).unwrap();
        fs::write(self.path(path), contents).unwrap();
    }

    /// Replaces the first `from` in a file.
    #[track_caller]
    pub fn edit(&self, path: &str, from: &str, to: &str) {
        assert!(self.read(path).contains(from), "{path} has no `{from}`");
        self.write(path, self.read(path).replacen(from, to, 1));
    }

    /// `cargo xtask` with these arguments, which are separated by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
        command
            .args(arguments.split(' '))
            .current_dir(self.path(""));
        command
            .env("CARGO_MANIFEST_DIR", self.path("xtask"))
            .env_remove("CLBIND_REGISTRY_DIR")
            .env("no_proxy", "*");
        command
    }

    /// Runs cargo on the standalone crate in `folder`, and expects neither an error nor a warning.
    #[track_caller]
    pub fn cargo(&self, folder: &str, arguments: &str) {
        // With the workspace's versions of the dependencies, few or none have to be downloaded.
        fs::copy(
            project().join("Cargo.lock"),
            self.path(folder).join("Cargo.lock"),
        )
        .unwrap();
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .arg("--quiet")
            .args(arguments.split(' '))
            .current_dir(self.path(folder));
        cargo.env("CARGO_TARGET_DIR", self.path("target"));
        cargo.env("RUSTDOCFLAGS", "-D warnings");
        let output = cargo.env("CARGO_INCREMENTAL", "0").output().unwrap();
        let printed = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.success() && !printed.contains("warning"),
            "cargo {arguments} in {folder}\n{printed}"
        );
    }

    /// Every file of the copy.
    pub fn snapshot(&self) -> BTreeMap<PathBuf, String> {
        contents(self.folder.path())
    }

    #[track_caller]
    fn run(&self, arguments: &str, status: i32) -> String {
        let output = self.command(arguments).output().unwrap();
        let printed = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
        assert_eq!(
            output.status.code(),
            Some(status),
            "xtask {arguments}\n{printed}"
        );
        printed
    }

    /// Expects success, and returns all that was printed.
    #[track_caller]
    pub fn succeeds(&self, arguments: &str) -> String {
        self.run(arguments, 0)
    }

    /// Expects an error that says `cause`, with every file left as it was.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, cause: &str) -> String {
        let before = self.snapshot();
        let printed = self.run(arguments, 1);
        assert!(
            printed.contains(cause),
            "xtask {arguments}: no `{cause}` in\n{printed}"
        );
        assert!(
            self.snapshot() == before,
            "xtask {arguments} failed, but changed files"
        );
        printed
    }
}
