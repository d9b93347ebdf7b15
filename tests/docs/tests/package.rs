//! The README's program, in a project of its own, on clbind as a user gets it.

use clbind_tests::{DriverTest, TestResult, tests};
use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const BUILDS: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/package");
const CRATE: &str = concat!("clbind-", env!("CARGO_PKG_VERSION"));

const TESTS: &[DriverTest] = tests![the_unpacked_crate_runs_it, a_git_dependency_runs_it];

fn main() -> ExitCode {
    clbind_tests::run_on_driver(&[TESTS])
}

fn the_unpacked_crate_runs_it() -> TestResult {
    let folder = tempfile::tempdir()?;
    let package = ["package", "-p", "clbind", "--allow-dirty", "--no-verify"];
    run(cargo(ROOT.as_ref()).args(package))?;
    let archive = format!("{BUILDS}/package/{CRATE}.crate");
    run(Command::new("tar")
        .current_dir(&folder)
        .args(["-xzf", &archive]))?;

    let unpacked = folder.path().join(CRATE);
    for file in ["LICENSE-APACHE", "LICENSE-MIT", "NOTICE", "README.md"] {
        let packed = fs::read(unpacked.join(file)).map_err(|error| format!("{file}: {error}"))?;
        assert!(
            packed == fs::read(Path::new(ROOT).join(file))?,
            "{file} differs"
        );
    }
    run_readme_program("from-crate", &format!("path = {unpacked:?}"))
}

fn a_git_dependency_runs_it() -> TestResult {
    // A repository of the working tree, so that uncommitted changes are tested too. Cargo keeps a
    // clone for each address, so that stays the same.
    let repository = format!("{BUILDS}/clbind.git");
    if fs::exists(&repository)? {
        fs::remove_dir_all(&repository)?;
    }
    run(Command::new("git").args(["init", "--bare", &repository]))?;
    for step in [&["add", "--all"][..], &["commit", "--message=Snapshot"]] {
        let mut git = Command::new("git");
        git.current_dir(ROOT).env("GIT_CONFIG_GLOBAL", "/dev/null");
        git.args(["--git-dir", &repository, "--work-tree", "."]);
        run(git
            .args(["-c", "user.name=test", "-c", "user.email="])
            .args(step))?;
    }
    run_readme_program(
        "from-git",
        &format!("git = {:?}", format!("file://{repository}")),
    )
}

/// Runs it with the features that the README suggests, on the clbind that `source` names.
fn run_readme_program(name: &str, source: &str) -> TestResult {
    let readme = fs::read_to_string(Path::new(ROOT).join("README.md"))?;
    let block = readme.split("```").find(|block| block.starts_with("rust"));
    let (_, program) = block
        .and_then(|block| block.split_once('\n'))
        .ok_or("the README has no program")?;
    let manifest = format!(
        r#"package = {{ name = "{name}", edition = "2024" }}
        dependencies.clbind = {{ {source}, default-features = false, features = ["cl12"] }}"#
    );

    let project = tempfile::tempdir()?;
    let project = project.path();
    fs::create_dir(project.join("src"))?;
    fs::write(project.join("src/main.rs"), program)?;
    fs::write(project.join("Cargo.toml"), manifest)?;
    fs::copy(
        Path::new(ROOT).join("Cargo.lock"),
        project.join("Cargo.lock"),
    )?;
    // The program checks its own result.
    assert!(program.contains("assert"));
    run(cargo(project).arg("run"))
}

fn cargo(folder: &Path) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(folder).env("CARGO_TARGET_DIR", BUILDS);
    cargo
}

fn run(command: &mut Command) -> TestResult {
    let output = command.output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?} failed:\n{said}");
    Ok(())
}
