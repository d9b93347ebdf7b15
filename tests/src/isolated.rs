//! The suite for the mock driver. OpenCL lists its platforms once a process, and some tests crash
//! when they fail, so each test has a process of its own.

use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use crate::Mock;
use crate::suite::{Test, TestResult, run, trial, with_time_limit};

/// A test that runs on the mock driver.
pub type MockTest = Test<fn(Mock) -> TestResult>;

/// Names the test that a child process is to run.
const CHILD: &str = "CLBIND_MOCK_TEST";

/// The `main` of the suite for the mock driver.
pub fn run_on_mock(modules: &[&'static [MockTest]]) -> ExitCode {
    let mut tests = modules.iter().copied().flatten();
    if let Ok(name) = env::var(CHILD) {
        let test = tests.find(|test| test.name() == name).expect("a test");
        return match with_time_limit(&name, || run_here(test)) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => {
                eprintln!("{error}");
                ExitCode::FAILURE
            }
        };
    }
    let has_loader = cfg!(target_os = "linux") && clbind::sys::library().is_ok();
    let missing = (!has_loader).then(|| String::from("an ICD loader on Linux"));
    let trials = tests.map(|test| trial(test.name(), missing.clone(), || run_apart(test.name())));
    run(trials.collect())
}

fn run_apart(name: &str) -> TestResult {
    let vendors = tempfile::tempdir()?;
    let library = format!("{}\n", Mock::library_path().display());
    fs::write(vendors.path().join("mock.icd"), library)?;
    let output = Command::new(env::current_exe()?)
        .env(CHILD, name)
        .env("OCL_ICD_VENDORS", vendors.path())
        .env("OCL_ICD_PLATFORM_SORT", "none")
        .env_remove("OCL_ICD_FILENAMES")
        .env_remove("CLBIND_DEVICE")
        .output()?;
    if output.status.success() {
        return Ok(());
    }
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    Err(format!("{}\n{stdout}{stderr}", output.status).into())
}

fn run_here(test: &MockTest) -> TestResult {
    let mock = Mock::load();
    (test.function)(mock)?;
    check_clean(mock)
}

/// Lets the device and clbind's callback thread finish, then fails on any leak or fault.
pub fn check_clean(mock: Mock) -> TestResult {
    eventually(|| {
        mock.complete();
        mock.leaks().is_empty()
    });
    let leaks = mock
        .leaks()
        .into_iter()
        .map(|leak| format!("leaked {leak}"));
    let problems: Vec<_> = mock.take_faults().into_iter().chain(leaks).collect();
    match problems.is_empty() {
        true => Ok(()),
        false => Err(problems.join("\n").into()),
    }
}

/// Waits up to ten seconds for another thread to make `condition` true, and tells whether it did.
pub fn eventually(mut condition: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !condition() {
        if start.elapsed() > Duration::from_secs(10) {
            return false;
        }
        thread::sleep(Duration::from_millis(1));
    }
    true
}
