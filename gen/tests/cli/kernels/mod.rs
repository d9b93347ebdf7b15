//! The `kernels` command. Its tests need libclang, so only `cargo xtask test` runs them unasked.

mod bad_input;
mod compiled;
mod corpus;
mod output;
mod saved_files;

use crate::folder::Folder;

const LOOM: &str = include_str!("../../fixtures/loom.cl");

/// The output for one file called `a.cl`. `options` follow the command.
#[track_caller]
fn generated(source: impl AsRef<[u8]>, options: &str) -> String {
    let folder = Folder::new();
    folder.write("a.cl", source);
    folder.succeeds(format!("kernels a.cl --out a.rs {options}").trim_end());
    folder.read("a.rs")
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in\n{text}");
    }
}
