//! What all suites share: lists of tests, skipping, and the record of what ran.

use std::error::Error;
use std::fs::OpenOptions;
use std::io::Write;
use std::process::{self, ExitCode};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use libtest_mimic::{Arguments, Completion, Trial};

use crate::needs::Need;

/// Long enough for a simulator or valgrind on a busy machine.
const TIME_LIMIT: Duration = Duration::from_secs(240);

/// What a test returns.
pub type TestResult<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

/// An entry of a list made by [`tests!`](crate::tests).
pub struct Test<F> {
    /// The function's whole path.
    pub path: &'static str,
    /// What the driver must have.
    pub needs: &'static [Need],
    /// The function.
    pub function: F,
}

impl<F> Test<F> {
    pub(crate) fn name(&self) -> &'static str {
        self.path
            .split_once("::")
            .map_or(self.path, |(_, name)| name)
    }
}

/// Lists test functions, each with what it needs: `tests![plain, special: IMAGES + CL12]`.
#[macro_export]
macro_rules! tests {
    ($($function:ident $(: $first:ident $(+ $more:ident)*)?),* $(,)?) => {
        &[$($crate::Test {
            path: concat!(module_path!(), "::", stringify!($function)),
            needs: &[$($first $(, $more)*)?],
            function: $function,
        }),*]
    };
}

/// A test that runs unless something is `missing`. Either way it is noted in the file that
/// `CLBIND_TEST_RECORD` names, for `cargo xtask test`.
pub fn trial(
    name: &'static str,
    missing: Option<String>,
    test: impl FnOnce() -> TestResult + Send + 'static,
) -> Trial {
    Trial::ignorable_test(name, move || {
        if let Some(path) = env::var_os("CLBIND_TEST_RECORD") {
            let suite = env::current_exe()?;
            let line = format!(
                "{}::{name}\t{}\n",
                suite_name(&suite),
                missing.as_deref().unwrap_or("")
            );
            let mut record = OpenOptions::new().create(true).append(true).open(path)?;
            record.write_all(line.as_bytes())?;
        }
        match missing {
            Some(missing) => Ok(Completion::ignored_with(format!("needs {missing}"))),
            None => Ok(test().map(|()| Completion::Completed)?),
        }
    })
}

/// A test executable's name, less Cargo's hash.
fn suite_name(executable: &std::path::Path) -> &str {
    let name = executable.file_name().and_then(|name| name.to_str());
    name.and_then(|name| name.split('-').next()).unwrap_or("")
}

/// Runs trials as the command line says.
pub fn run(trials: Vec<Trial>) -> ExitCode {
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// Ends the process if `test` hangs.
pub(crate) fn with_time_limit(name: &str, test: impl FnOnce() -> TestResult) -> TestResult {
    thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            if ended.recv_timeout(TIME_LIMIT) == Err(RecvTimeoutError::Timeout) {
                eprintln!("{name} has not ended after {TIME_LIMIT:?}");
                process::abort();
            }
        });
        test()
    })
}
