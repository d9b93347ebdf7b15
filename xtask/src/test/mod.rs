//! `cargo xtask test`: every test, on every driver that is found.

mod install;
mod report;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::Checkout;
use crate::Result;
use report::Report;

const SYSTEM_DRIVERS: &str = "/etc/OpenCL/vendors";
/// The packages that `cargo xtask` and `clbind-gen` are built from. They are tested apart from the rest, whose
/// dependencies would turn on other features of theirs and so have them all compiled again.
const TOOLS: [&str; 6] = [
    "clbind-commands",
    "clbind-gen",
    "clbind-generator",
    "clbind-kernels",
    "clbind-registry",
    "xtask",
];
const NOT_THOROUGH: &str = "--thorough was not given";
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

/// Run the tests, on each OpenCL driver found
///
/// The slow ones run only with --thorough, and otherwise show as skipped.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  cargo xtask test --install --icd /opt/vendor/etc/OpenCL/vendors"
)]
pub struct Options {
    /// First install the missing system packages with apt, or name them where there is no apt
    #[arg(long)]
    install: bool,
    /// Also run the slow checks: valgrind, misuse, every feature, the size of a debug build, standalone crates,
    /// and the tests on Khronos's files if CLBIND_REGISTRY_DIR names a folder of TAG.xml files
    #[arg(long)]
    thorough: bool,
    /// Fail if a driver or a tool is missing, or if a test that needs no GPU ran on no driver
    #[arg(long, requires = "thorough")]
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

    test_tools(checkout, options, &mut report)?;
    test_bindings(&drivers, options, &mut report)?;
    report.conclude(options.strict)
}

fn test_tools(checkout: &Checkout, options: &Options, report: &mut Report) -> Result {
    let tests = |arguments: &[&str]| {
        let mut cargo = cargo_test();
        cargo.args(TOOLS.iter().flat_map(|tool| ["--package", tool]));
        cargo.args(arguments);
        cargo
    };
    let ignored = |filter: &[&str]| tests(&[&["--tests", "--", "--ignored"], filter].concat());
    report.run("Generator tests", &mut tests(&[]))?;

    let lacks_curl = (!is_installed("curl")).then_some("curl is not installed");
    report.run_unless(lacks_curl, "Tests of fetch", &mut ignored(&["fetch::"]))?;

    // Wherever clang is installed, so is its library as a rule.
    let has_libclang = env::var_os("LIBCLANG_PATH").is_some() || is_installed("clang");
    let lacks_libclang =
        (!has_libclang).then_some("neither is clang installed nor LIBCLANG_PATH set");
    let mut quick = ignored(&["kernels::", "--skip", "compiled::", "--skip", "corpus::"]);
    report.run_unless(lacks_libclang, "Tests of the kernel generator", &mut quick)?;

    let not_thorough = (!options.thorough).then_some(NOT_THOROUGH);
    let mut slow = ignored(&[
        "--skip",
        "fetch::",
        "--skip",
        "khronos::",
        "--skip",
        "kernels::",
        "--skip",
        "install::",
    ]);
    report.run_unless(not_thorough, "Builds of standalone crates", &mut slow)?;
    report.run_unless(
        not_thorough.or(lacks_libclang),
        "Installing clbind-gen, and compiling its output",
        &mut ignored(&["install::", "compiled::"]),
    )?;

    // The tests run in another folder.
    let named =
        env::var_os("CLBIND_REGISTRY_DIR").and(checkout.project.downloads.canonicalize().ok());
    let lacks_files = named
        .is_none()
        .then_some("CLBIND_REGISTRY_DIR names no folder");
    report.run_unless(
        not_thorough.or(lacks_files),
        "Tests on Khronos's files",
        ignored(&["khronos::"]).envs(named.map(|folder| ("CLBIND_REGISTRY_DIR", folder))),
    )
}

fn test_bindings(drivers: &[PathBuf], options: &Options, report: &mut Report) -> Result {
    let first = drivers.first().map(PathBuf::as_path);
    report.run(&on("Binding tests", first), &mut binding_tests(first, &[]))?;
    for driver in drivers.iter().skip(1) {
        report.run(
            &on("Driver tests", Some(driver)),
            binding_tests(Some(driver), &[]).args(["--test", "drivers"]),
        )?;
    }

    // As an ICD Oclgrind hangs on calls that it lacks, so it wraps the program instead. It is not
    // made for several threads.
    let mut oclgrind = binding_tests(None, &["oclgrind"]);
    oclgrind.args(["--test", "drivers", "--", "--test-threads=1"]);
    // Should the wrapping not take, no other driver may stand in.
    oclgrind.env("CLBIND_DEVICE", "Oclgrind");
    let lacks_oclgrind = (!is_installed("oclgrind")).then_some("oclgrind is not installed");
    report.run_unless(lacks_oclgrind, "Driver tests on Oclgrind", &mut oclgrind)?;

    let not_thorough = (!options.thorough).then_some(NOT_THOROUGH);
    report.run_unless(
        not_thorough,
        "Misuse, other features, and the size of a debug build",
        binding_tests(first, &[]).args(["--tests", "--", "--ignored"]),
    )?;
    let lacks_valgrind = (!is_installed("valgrind")).then_some("valgrind is not installed");
    report.run_unless(
        not_thorough.or(lacks_valgrind),
        "Mock tests under valgrind",
        binding_tests(None, VALGRIND).args(["--test", "mock"]),
    )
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

fn cargo_test() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["test", "--no-fail-fast"]);
    cargo
}

/// Always for every package but the tools, so that all runs share one build with one set of features.
fn binding_tests(driver: Option<&Path>, runner: &[&str]) -> Command {
    let mut cargo = cargo_test();
    cargo.arg("--workspace");
    cargo.args(TOOLS.iter().flat_map(|tool| ["--exclude", tool]));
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
