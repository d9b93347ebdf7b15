//! A user's folder, in which a test runs the program.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

/// The checkout.
pub const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

pub struct Folder {
    folder: TempDir,
    program: PathBuf,
}

impl Folder {
    /// An empty folder, under a name with a space and an accent.
    pub fn new() -> Self {
        Self::running(env!("CARGO_BIN_EXE_clbind-gen").into())
    }

    /// Likewise, for another copy of the program.
    pub fn running(program: PathBuf) -> Self {
        let folder = TempDir::with_prefix("clbind caf\u{e9} ").unwrap();
        Self { folder, program }
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), contents).unwrap();
    }

    /// The program with these arguments, which are separated by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(&self.program);
        command.args(arguments.split(' ')).current_dir(&self.folder);
        command.env_remove("CLBIND_REGISTRY_DIR");
        command.env_remove("CARGO_MANIFEST_DIR");
        command
    }

    /// Expects success, and returns all that was printed.
    #[track_caller]
    pub fn succeeds(&self, arguments: &str) -> String {
        printed_by(&mut self.command(arguments), true)
    }

    /// Expects an error that says `cause`.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, cause: &str) {
        let printed = printed_by(&mut self.command(arguments), false);
        assert!(printed.contains(cause), "no `{cause}` in\n{printed}");
    }
}

/// Runs a command that must succeed or must fail, and returns all that it printed.
#[track_caller]
pub fn printed_by(command: &mut Command, succeeds: bool) -> String {
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
    assert_eq!(output.status.success(), succeeds, "{command:?}\n{printed}");
    assert!(!printed.contains("panicked"), "{command:?}\n{printed}");
    printed
}
