//! Installs the program both ways, and runs it once its sources are gone.

use crate::folder::{Folder, ROOT, printed_by};
use crate::registry::assert_regenerates_as_the_checkout;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

/// The program's package, and those of the project that it depends on.
const PACKAGES: &[&str] = &[
    "clbind-gen",
    "clbind-commands",
    "clbind-generator",
    "clbind-kernels",
    "clbind-registry",
];

#[test]
#[ignore = "thorough: it builds the program again"]
fn it_installs_from_git() {
    // A repository of the working tree, so that uncommitted changes are tested too.
    let repository = TempDir::new().unwrap();
    let steps: [&[&str]; 3] = [
        &["init", "--bare"],
        &["--work-tree=.", "add", "--all"],
        &["--work-tree=.", "commit", "--message=Snapshot"],
    ];
    for step in steps {
        let mut git = Command::new("git");
        git.current_dir(ROOT).env("GIT_DIR", repository.path());
        git.env("GIT_CONFIG_GLOBAL", "/dev/null");
        git.args(["-c", "user.name=test", "-c", "user.email="]);
        printed_by(git.args(step), true);
    }
    let address = format!("file://{}", repository.path().display());
    install_and_run(repository, &["--locked", "--git", &address, "clbind-gen"]);
}

#[test]
#[ignore = "thorough: it builds the program again"]
fn it_installs_from_its_packages() {
    let unpacked = TempDir::new().unwrap();
    let mut package = cargo(Path::new(ROOT), unpacked.path());
    package.args(["package", "--allow-dirty", "--no-verify"]);
    package.args(PACKAGES.iter().flat_map(|name| ["--package", name]));
    printed_by(&mut package, true);

    let mut arguments = Vec::new();
    for name in PACKAGES {
        let folder = format!("{name}-{}", env!("CARGO_PKG_VERSION"));
        let archive = format!("target/package/{folder}.crate");
        let mut tar = Command::new("tar");
        printed_by(tar.current_dir(&unpacked).args(["-xmzf", &archive]), true);
        let path = unpacked.path().join(&folder);
        arguments.push(match *name {
            "clbind-gen" => format!("--path={folder}"),
            _ => format!("--config=patch.crates-io.{name}.path={path:?}"),
        });
    }
    install_and_run(
        unpacked,
        &Vec::from_iter(arguments.iter().map(String::as_str)),
    );
}

fn install_and_run(sources: TempDir, arguments: &[&str]) {
    let installed = TempDir::new().unwrap();
    let mut install = cargo(sources.path(), sources.path());
    install.args(["install", "--debug", "--root"]);
    printed_by(install.arg(installed.path()).args(arguments), true);
    sources.close().unwrap();

    let folder = Folder::running(installed.path().join("bin/clbind-gen"));
    assert_regenerates_as_the_checkout(&folder);
    folder.write("empty.cl", "kernel void nothing() {}");
    folder.succeeds("kernels empty.cl --out kernels.rs");
    assert!(folder.read("kernels.rs").contains("pub struct NothingArgs"));
}

/// Cargo in `folder`, with its build folder in `scratch`. A build folder that is kept would not do:
/// Cargo takes a git checkout to be unchanged.
fn cargo(folder: &Path, scratch: &Path) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .current_dir(folder)
        .env("CARGO_TARGET_DIR", scratch.join("target"));
    cargo.env("CARGO_INCREMENTAL", "0");
    cargo
}
