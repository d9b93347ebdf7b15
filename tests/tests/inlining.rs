//! Guards the rule in docs/architecture.md on which functions are `#[inline]`.
//!
//! The time that a user's debug build takes follows the amount of LLVM IR, which unlike the time is the
//! same on every machine.

use std::fs;

use clbind_tests::{TestResult, UserProject, output_of};

/// About 5% more than Rust 1.95 gives on x86-64 Linux.
const MAX_IR_LINES: usize = 380_000;

#[test]
#[ignore = "thorough: it builds the crate again"]
fn a_debug_build_of_saxpy_stays_small() -> TestResult {
    let source = include_str!("../../generated-bindings/examples/saxpy.rs");
    let project = UserProject::new(&UserProject::path_to_clbind(), "src/main.rs", source)?;
    output_of(
        project
            .cargo()
            .arg("build")
            .env("RUSTFLAGS", "--emit=llvm-ir"),
    )?;

    let mut lines = [("clbind-", 0), ("user-", 0)];
    for entry in fs::read_dir(project.path().join("target/debug/deps"))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        for (prefix, count) in &mut lines {
            if name.starts_with(*prefix) && name.ends_with(".ll") {
                *count += fs::read_to_string(entry.path())?.lines().count();
            }
        }
    }
    let [(_, in_clbind), (_, in_program)] = lines;
    let total = in_clbind + in_program;
    println!("{total} lines of IR: {in_clbind} in clbind and {in_program} in the program");
    assert!(in_clbind > 0 && in_program > 0, "some IR was not found");
    assert!(
        total <= MAX_IR_LINES,
        "that is over {MAX_IR_LINES}: a function that few programs use should be #[inline] or generic"
    );
    Ok(())
}
