//! A short run with a fixed seed, on the driver under test.

use clbind_tests::{Driver, DriverTest, TestResult, tests};
use std::process::{Command, ExitCode};

const TESTS: &[DriverTest] = tests![random_programs_agree_with_the_model];

/// Oclgrind is not thread-safe, which also rules out the callback thread, and it interprets kernels.
const NOT_ON_OCLGRIND: &str = "--without=thread,user_event,on_complete,await,poll,read_async,write_async,odd,launch_slow,launch_print";

fn random_programs_agree_with_the_model() -> TestResult {
    let mut search = Command::new(env!("CARGO_BIN_EXE_random-programs"));
    search.args(["--seed=1", "--calls=20000", "--time-limit=10"]);
    search.args([
        "--shrink-limit=60",
        "--save-in",
        env!("CARGO_TARGET_TMPDIR"),
    ]);
    if Driver::find().is_some_and(|driver| {
        driver
            .text(clbind::sys::CL_DEVICE_VERSION)
            .contains("Oclgrind")
    }) {
        search.arg(NOT_ON_OCLGRIND);
    }
    let output = search.output()?;
    let report = String::from_utf8([output.stdout, output.stderr].concat())?;
    output.status.success().then_some(()).ok_or(report.into())
}

fn main() -> ExitCode {
    clbind_tests::run_on_driver(&[TESTS])
}
