//! The commands on registries, which work from the files that the program carries.

use crate::folder::{Folder, ROOT, printed_by};
use clap::Parser;
use clbind_commands::{Project, regen};
use std::path::Path;

/// Expects the program of `folder` to write the very crate that `cargo xtask regen --out` does.
pub fn assert_regenerates_as_the_checkout(folder: &Folder) {
    #[derive(Parser)]
    struct Regen {
        #[command(flatten)]
        options: regen::Options,
    }

    folder.succeeds("regen --out bindings");
    let bindings = folder.path("bindings");
    let check = Regen::parse_from(["regen", "--check", "--out", bindings.to_str().unwrap()]);
    regen::run(&Project::in_checkout(Path::new(ROOT)), &check.options).unwrap();
}

#[test]
fn regen_writes_the_same_crate_as_in_a_checkout() {
    assert_regenerates_as_the_checkout(&Folder::new());
}

#[test]
fn diff_knows_the_pinned_release() {
    let folder = Folder::new();
    let tiny = std::fs::read(format!("{ROOT}/registry/tests/fixtures/tiny.xml"));
    folder.write("tiny.xml", tiny.unwrap());
    let changes = folder.succeeds("diff tiny.xml lock");
    assert!(changes.contains("cl_khr_semaphore"), "{changes}");
    assert!(folder.read("tiny.xml").contains("<registry>"));
}

#[test]
fn only_kernels_needs_libclang_and_it_says_what_to_install() {
    let folder = Folder::new();
    folder.write("empty.cl", "kernel void nothing() {}");
    let run = |arguments, succeeds| {
        let mut command = folder.command(arguments);
        printed_by(command.env("LIBCLANG_PATH", folder.path("")), succeeds)
    };
    let printed = run("kernels empty.cl --out kernels.rs", false);
    assert!(printed.contains("apt install libclang-dev"), "{printed}");
    assert!(!folder.path("kernels.rs").exists());
    run("diff lock lock", true);
}

#[test]
fn messages_name_this_program() {
    let folder = Folder::new();
    folder.refuses("regen", "--out");
    folder.refuses("diff v1.0 lock", "`clbind-gen fetch TAG`");
    for command in ["kernels", "regen", "fetch", "diff"] {
        let help = folder.succeeds(&format!("{command} --help"));
        assert!(
            help.contains(&format!("\n  clbind-gen {command}")),
            "{help}"
        );
        assert!(!help.contains("xtask"), "{help}");
    }
}
