//! `cargo xtask test`: every test, on every driver that is found.

mod install;
mod report;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::Result;
use crate::checkout::Checkout;
use report::Report;

const SYSTEM_DRIVERS: &str = "/etc/OpenCL/vendors";
const VALGRIND: &[&str] = &[
    "valgrind",
    "--quiet",
    "--error-exitcode=99",
    "--trace-children=yes",
    "--leak-check=full",
    "--show-leak-kinds=definite",
    "--errors-for-leak-kinds=definite",
    "--read-inline-info=no",
];

/// Run all tests: on each OpenCL driver found, and those of the mock driver under valgrind too
///
/// Tests that read Khronos's files run when CLBIND_REGISTRY_DIR names a folder of TAG.xml files.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  cargo xtask test --install --icd /opt/vendor/etc/OpenCL/vendors"
)]
pub struct Options {
    /// First install the missing system packages with apt, or name them where there is no apt
    #[arg(long)]
    install: bool,
    /// Fail if a driver or a tool is missing, or if a test ran on no driver
    #[arg(long)]
    strict: bool,
    /// A further driver to test on: an .icd file, or a folder that has one. May be repeated
    #[arg(long, value_name = "PATH")]
    icd: Vec<PathBuf>,
}

/// Runs every suite, and fails at the end if any did.
pub fn run(checkout: &Checkout, options: &Options) -> Result {
    let mut drivers = Vec::new();
    for icd in &options.icd {
        // The tests run in another folder.
        drivers.push(fs_err::canonicalize(icd)?);
    }
    if options.install {
        install::missing_packages()?;
    }
    drivers.splice(..0, system_drivers());
    let mut report = Report::new(checkout)?;

    let first = drivers.first().map(PathBuf::as_path);
    report.run(&on("All tests", first), &mut cargo_test(first, &[]))?;
    let mut ignored = cargo_test(first, &[]);
    ignored.args(["--tests", "--", "--ignored"]);
    if env::var_os("CLBIND_REGISTRY_DIR").is_some() && checkout.downloads.is_dir() {
        ignored.env(
            "CLBIND_REGISTRY_DIR",
            fs_err::canonicalize(&checkout.downloads)?,
        );
    } else {
        ignored.args(["--skip", "khronos"]);
        report.skip(
            "Tests on Khronos's files",
            "CLBIND_REGISTRY_DIR names no folder",
        );
    }
    report.run("Slow tests", &mut ignored)?;

    for driver in drivers.iter().skip(1) {
        let mut suite = cargo_test(Some(driver), &[]);
        report.run(
            &on("Driver tests", Some(driver)),
            suite.args(["--test", "drivers"]),
        )?;
    }
    // As an ICD Oclgrind hangs on calls that it lacks, so it wraps the program instead. It is not
    // made for several threads.
    let wrapped = [
        (
            "Driver tests on Oclgrind",
            &["oclgrind"][..],
            &["drivers", "--", "--test-threads=1"][..],
        ),
        ("Mock tests under valgrind", VALGRIND, &["mock"]),
    ];
    for (title, runner, suite) in wrapped {
        match is_installed(runner[0]) {
            true => {
                let mut cargo = cargo_test(None, runner);
                // Should the wrapping not take, no other driver may stand in.
                cargo.env("CLBIND_DEVICE", "Oclgrind");
                report.run(title, cargo.arg("--test").args(suite))?;
            }
            false => report.skip(title, &format!("{} is not installed", runner[0])),
        }
    }
    report.conclude(options.strict)
}

/// The system's `.icd` files, PoCL's first.
fn system_drivers() -> Vec<PathBuf> {
    let entries = fs::read_dir(SYSTEM_DRIVERS).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
    files.retain(|file| file.extension() == Some(OsStr::new("icd")));
    files.sort_by_key(|file| (!file.ends_with("pocl.icd"), file.clone()));
    files
}

fn on(title: &str, driver: Option<&Path>) -> String {
    driver.map_or(title.into(), |driver| {
        format!("{title} on {}", driver.display())
    })
}

/// Always for the whole workspace, so that every run shares one build with one set of features.
fn cargo_test(driver: Option<&Path>, runner: &[&str]) -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["test", "--workspace", "--no-fail-fast"]);
    if !runner.is_empty() {
        cargo.args([
            "--config",
            &format!("target.'cfg(all())'.runner = {runner:?}"),
        ]);
    }
    cargo.envs(driver.map(|driver| ("OCL_ICD_VENDORS", driver)));
    cargo
}

fn is_installed(program: &str) -> bool {
    let mut probe = Command::new(program);
    probe.arg("--version").stdout(Stdio::null());
    probe.stderr(Stdio::null()).status().is_ok()
}
