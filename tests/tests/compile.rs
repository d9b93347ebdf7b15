//! What a user's code compiles to: errors for misuse, and a working program with few features.

use clbind_tests::{TestResult, UserProject, output_of};

#[test]
#[ignore = "thorough: it checks the crate and the harness again"]
fn misuse_does_not_compile() {
    trybuild::TestCases::new().compile_fail("tests/misuse/*.rs");
}

#[test]
#[ignore = "thorough: it builds the crate three times"]
fn the_first_program_runs_with_the_features_of_each_version() -> TestResult {
    let clbind = UserProject::path_to_clbind() + ", default-features = false";
    let source = include_str!("drivers/first_program.rs");
    let project = UserProject::new(&clbind, "src/main.rs", source)?;
    for feature in ["clbind/cl11", "clbind/cl12", "clbind/default"] {
        let printed = output_of(project.cargo().args(["run", "--features", feature]))?;
        assert!(printed.contains(" units"), "with {feature}:\n{printed}");
    }
    Ok(())
}
