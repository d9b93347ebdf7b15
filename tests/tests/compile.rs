//! What a user's code compiles to: errors for misuse, and a working program with few features.

use std::fs;
use std::path::Path;
use std::process::Command;

#[test]
#[ignore = "slow: checks the crate again"]
fn misuse_does_not_compile() {
    trybuild::TestCases::new().compile_fail("tests/misuse/*.rs");
}

#[test]
#[ignore = "slow: builds the crate three times"]
fn the_first_program_runs_with_the_features_of_each_version() {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR"));
    let user = Path::new(env!("CARGO_TARGET_TMPDIR")).join("first-program");
    let manifest = format!(
        "package = {{ name = 'user', edition = '2024' }}\n\
         bin = [{{ name = 'user', path = {:?} }}]\n\
         dependencies.clbind = {{ path = {:?}, default-features = false }}\n[workspace]",
        tests.join("tests/drivers/first_program.rs"),
        tests.join("../generated-bindings"),
    );
    fs::create_dir_all(&user).unwrap();
    fs::write(user.join("Cargo.toml"), manifest).unwrap();
    for feature in ["clbind/cl11", "clbind/cl12", "clbind/default"] {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args([
            "run",
            "--quiet",
            "--offline",
            "--target-dir",
            "target",
            "--features",
            feature,
        ]);
        let output = cargo.current_dir(&user).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "with {feature}:\n{said}");
        assert!(String::from_utf8_lossy(&output.stdout).contains(" units"));
    }
}
