//! Generated code that no longer fits its program never runs.

use super::kernels::{changes, computed, motion};
use crate::common::is_nvidia;
use crate::common::{CONTEXT, fails};
use clbind::ErrorKind;
use clbind::typed::{Build, Check, Source};
use clbind_tests::{DriverTest, TestResult, needs::*, tests};

/// OpenCL C does not count a `constant` variable as a constant expression, but most compilers do.
const FOLDS_VARIABLES: Need =
    Need::new("a compiler that folds constant variables", |_| !is_nvidia());

pub const TESTS: &[DriverTest] = tests![
    a_changed_type_is_named,
    a_changed_signature_is_named: CL12,
    a_macro_for_a_keyword_does_not_fool_the_checks: DOUBLES,
    the_checks_hold_with_warnings_off_or_as_errors,
    an_error_of_the_source_is_not_blamed_on_the_generated_code,
    an_option_may_change_a_constant,
    an_edit_may_not_change_a_constant: CL12 + FOLDS_VARIABLES,
    an_option_may_not_change_which_file_a_macro_names,
];

const COMMAND: &str = "run `clbind-gen kernels tests/drivers/typed/";

fn build_changes(options: &str) -> clbind::Result<changes::Kernels> {
    changes::Kernels::build_with(&CONTEXT, &Build::new().options(options))
}

#[track_caller]
fn assert_refused(options: &str, complaint: &str) {
    fails(
        build_changes(options),
        ErrorKind::Build,
        &[complaint, COMMAND],
    );
}

fn a_changed_type_is_named() -> TestResult {
    assert_refused("-DCHANGE=2", "`FAST` is not 1");
    assert_refused(
        "-DCHANGE=3",
        "the field `first` of `Record` is not `float` at offset 0",
    );
    assert_refused("-DCHANGE=4", "the field `ratio` of `Record`");
    assert_refused("-DCHANGE=5", "the field `ratio` of `Record`");
    assert_refused(
        "-DCHANGE=6",
        "the field `inner.ids` of `Record` is not `short[1]`",
    );
    assert_refused("-DCHANGE=15", "in_the_inner_padding");
    let words = ["`Record` has other fields", "in_the_padding", COMMAND];
    fails(build_changes("-DCHANGE=7"), ErrorKind::Build, &words);

    let in_front =
        changes::Kernels::build_with(&CONTEXT, &Build::new().prelude("#define CHANGE 4"));
    fails(in_front, ErrorKind::Build, &["the field `ratio`", COMMAND]);
    Ok(())
}

fn a_changed_signature_is_named() -> TestResult {
    for change in [8, 10, 11] {
        assert_refused(
            &format!("-DCHANGE={change}"),
            "the kernel `run` does not take `(global Record *records, ",
        );
    }
    assert_refused(
        "-DCHANGE=9",
        "parameter 2 of the kernel `run` is `height`, and not `width`",
    );
    assert_refused("-DCHANGE=12", "no kernel `run`");
    assert_refused(
        "-DCHANGE=13",
        "size of the kernel `run` is [2, 1, 1], and not none",
    );
    let larger = motion::Kernels::build_with(&CONTEXT, &Build::new().options("-DGROUP=8"));
    fails(
        larger,
        ErrorKind::Build,
        &["`sumMasses` is [8, 1, 1], and not [4, 1, 1]"],
    );
    Ok(())
}

fn a_macro_for_a_keyword_does_not_fool_the_checks() -> TestResult {
    let built =
        computed::Kernels::build_with(&CONTEXT, &Build::new().prelude("#define float double"));
    fails(
        built,
        ErrorKind::Build,
        &["the kernel `get_drag` does not take `(global float *out)`"],
    );
    Ok(())
}

fn the_checks_hold_with_warnings_off_or_as_errors() -> TestResult {
    build_changes("-Werror")?;
    assert_refused("-w -DCHANGE=7", "`Record` has other fields");
    Ok(())
}

fn an_error_of_the_source_is_not_blamed_on_the_generated_code() -> TestResult {
    let error = fails(
        build_changes("-DCHANGE=14"),
        ErrorKind::Build,
        &["changes.cl:57:", "undeclared"],
    );
    assert!(!error.to_string().contains("clbind-gen"), "{error}");
    Ok(())
}

/// This also shows that clbind and the generator compute the same fingerprint.
fn an_option_may_change_a_constant() -> TestResult {
    assert_eq!(changes::LIMIT, 10);
    build_changes("-DCHANGE=1")?;
    Ok(())
}

fn an_edit_may_not_change_a_constant() -> TestResult {
    const EDITED: Source = Source {
        command: "the command",
        files: &[(
            "edited.cl",
            b"#define N 4\n#define X 0.1f\nconstant float y = 2.5f;\nkernel void f(int i) {}",
        )],
        checks: &[
            Check::Constant("N", "4"),
            Check::Constant("X", "0.1f"),
            Check::Constant("y", "2.5f"),
        ],
        ..Source::EMPTY
    };
    EDITED.build(&CONTEXT, &Build::new())?.kernel("f")?;
    let stale = Source {
        checks: &[
            Check::Constant("N", "5"),
            Check::Constant("X", "0.2f"),
            Check::Constant("y", "2.0f"),
        ],
        ..EDITED
    };
    let defined_at_run_time = Source {
        checks: &[Check::Constant("N", "5")],
        ..EDITED
    };
    defined_at_run_time.build(&CONTEXT, &Build::new().options("-D N=4"))?;
    let words = [
        "`N` is not 5",
        "`X` is not 0.2f",
        "`y` is not 2.0f",
        "run `the command`",
    ];
    fails(
        stale.build(&CONTEXT, &Build::new()),
        ErrorKind::Build,
        &words,
    );
    Ok(())
}

fn an_option_may_not_change_which_file_a_macro_names() -> TestResult {
    let built = computed::Kernels::build_with(&CONTEXT, &Build::new().options("-Ddrag=real"));
    fails(
        built,
        ErrorKind::Build,
        &["`#include HEADER(drag)` may no longer mean drag.h", COMMAND],
    );
    Ok(())
}
