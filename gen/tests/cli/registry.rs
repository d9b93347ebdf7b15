//! The commands on registries, which work from the files that the program carries.

use crate::folder::{Folder, ROOT};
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
fn messages_name_this_program() {
    let folder = Folder::new();
    folder.refuses("regen", "--out");
    folder.refuses("diff v1.0 lock", "`clbind-gen fetch TAG`");
    for command in ["regen", "fetch", "diff"] {
        let help = folder.succeeds(&format!("{command} --help"));
        assert!(
            help.contains(&format!("\n  clbind-gen {command}")),
            "{help}"
        );
        assert!(!help.contains("xtask"), "{help}");
    }
}
