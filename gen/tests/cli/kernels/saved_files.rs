//! Files as people really save and name them.

use super::{LOOM, assert_has, generated};
use crate::folder::{Folder, printed_by};

#[test]
#[ignore = "needs libclang"]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let awkward = include_str!("../../fixtures/awkward.cl");
    for source in [LOOM, awkward, "// First.\nkernel void f() {}"] {
        let saved = format!("\u{FEFF}{}", source.replace('\n', "\r\n"));
        assert_eq!(generated(saved, ""), generated(source, ""));
    }
}

#[test]
#[ignore = "needs libclang"]
fn lone_carriage_returns_end_lines() {
    assert_eq!(generated(LOOM.replace('\n', "\r"), ""), generated(LOOM, ""));
    let folder = Folder::new();
    folder.write("a.cl", "// A comment.\r#include \"a.h\"\r");
    folder.write("a.h", "kernel void f() {}");
    folder.succeeds("kernels a.cl --out a.rs");
    assert_has(&folder.read("a.rs"), &["include_bytes!(\"a.h\")"]);
}

#[test]
#[ignore = "needs libclang"]
fn comments_may_have_any_characters() {
    assert_has(
        &generated("// Größe, 数\u{202E}.\nkernel void f() {}", ""),
        &["/// Größe, 数.\n"],
    );
    assert_has(
        &generated(b"// Gr\xF6sse\nkernel void f() {}", ""),
        &["/// Gr\u{FFFD}sse\n"],
    );
}

#[test]
#[ignore = "needs libclang"]
fn paths_may_have_spaces_and_any_names() {
    let folder = Folder::new();
    folder.write("my kernels/2d blur.cl", "#include <the header.h>");
    folder.write("my kernels/loop.cl", "kernel void f() {}");
    folder.write("it's shared/the header.h", "kernel void included() {}");
    let mut command = folder.command("kernels");
    command.args([
        "my kernels/2d blur.cl",
        "my kernels/loop.cl",
        "--out",
        "my src/k.rs",
    ]);
    printed_by(command.args(["--", "-I", "it's shared"]), true);
    assert_has(
        &folder.read("my src/k.rs"),
        &[
            "pub mod _2d_blur {",
            "pub mod r#loop {",
            "pub included: IncludedKernel",
            r#"include_bytes!("../it's shared/the header.h")"#,
            r"--out 'my src/k.rs' -- '-Iit'\''s shared'",
        ],
    );
}
