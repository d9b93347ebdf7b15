//! The README's program, in a project of its own, on clbind as a user gets it.

use clbind_tests::{DriverTest, TestResult, UserProject, output_of, tests};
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
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(ROOT).env("CARGO_TARGET_DIR", BUILDS);
    output_of(cargo.args(package))?;
    let archive = format!("{BUILDS}/package/{CRATE}.crate");
    output_of(
        Command::new("tar")
            .current_dir(&folder)
            .args(["-xzf", &archive]),
    )?;

    let unpacked = folder.path().join(CRATE);
    for file in ["LICENSE-APACHE", "LICENSE-MIT", "NOTICE", "README.md"] {
        let packed = fs::read(unpacked.join(file)).map_err(|error| format!("{file}: {error}"))?;
        assert!(
            packed == fs::read(Path::new(ROOT).join(file))?,
            "{file} differs"
        );
    }
    run_readme_program(&format!("path = {unpacked:?}"))
}

fn a_git_dependency_runs_it() -> TestResult {
    // A repository of the working tree, so that uncommitted changes are tested too. Cargo keeps a
    // clone for each address, so that stays the same.
    let repository = format!("{BUILDS}/clbind.git");
    if fs::exists(&repository)? {
        fs::remove_dir_all(&repository)?;
    }
    output_of(Command::new("git").args(["init", "--bare", &repository]))?;
    for step in [&["add", "--all"][..], &["commit", "--message=Snapshot"]] {
        let mut git = Command::new("git");
        git.current_dir(ROOT).env("GIT_CONFIG_GLOBAL", "/dev/null");
        git.args(["--git-dir", &repository, "--work-tree", "."]);
        output_of(
            git.args(["-c", "user.name=test", "-c", "user.email="])
                .args(step),
        )?;
    }
    run_readme_program(&format!("git = {:?}", format!("file://{repository}")))
}

/// Runs it with the features that the README suggests, on the clbind that `source` names.
fn run_readme_program(source: &str) -> TestResult {
    let readme = fs::read_to_string(Path::new(ROOT).join("README.md"))?;
    let block = |language: &str| {
        let mut blocks = readme
            .split("```")
            .filter_map(|block| block.split_once('\n'));
        let found = blocks.find(|(info, _)| info.split(',').next() == Some(language));
        found
            .map(|(_, code)| code)
            .ok_or(format!("the README has no block of {language}"))
    };
    let program = block("rust")?;
    // The generated code is that of this very kernel.
    let kernel = block("c")?;
    assert!(kernel.ends_with(include_str!("../src/particles.cl")));
    // The program checks its own result.
    assert!(program.contains("assert"));
    let clbind = format!("{source}, default-features = false, features = ['cl12']");
    let project = UserProject::new(&clbind, "src/main.rs", program)?;
    fs::write(project.path().join("src/particles.cl"), kernel)?;
    fs::write(
        project.path().join("src/kernels.rs"),
        include_str!("../src/kernels.rs"),
    )?;
    output_of(project.cargo().arg("run")).map(drop)
}
