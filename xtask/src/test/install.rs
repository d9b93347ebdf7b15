//! The system packages that the tests use.

use std::process::Command;

use super::is_installed;
use crate::Result;

/// Debian's name, and what it is.
const PACKAGES: [(&str, &str); 9] = [
    ("ocl-icd-libopencl1", "an OpenCL ICD loader"),
    ("ocl-icd-opencl-dev", "the loader's link library"),
    ("pocl-opencl-icd", "PoCL"),
    ("opencl-c-headers", "the OpenCL C headers"),
    ("libclang-dev", "libclang"),
    ("clang", "clang"),
    ("oclgrind", "Oclgrind"),
    ("clinfo", "clinfo"),
    ("valgrind", "valgrind"),
];

pub fn missing_packages() -> Result {
    if !is_installed("apt-get") {
        let names = PACKAGES.map(|(_, description)| description).join(", ");
        eprintln!("There is no apt here. For all tests to run, install: {names}.");
        return Ok(());
    }
    let mut missing = Vec::new();
    for (package, _) in PACKAGES {
        let query = ["--show", "--showformat=${db:Status-Status}", package];
        let status = Command::new("dpkg-query").args(query).output()?.stdout;
        if !status.starts_with(b"installed") {
            missing.push(package);
        }
    }
    if missing.is_empty() {
        return Ok(());
    }
    eprintln!("Installing {}", missing.join(" "));
    apt(&["update"])?;
    apt(&[
        &["install", "--yes", "--no-install-recommends"],
        &missing[..],
    ]
    .concat())
}

fn apt(arguments: &[&str]) -> Result {
    let is_root = Command::new("id").arg("-u").output()?.stdout == b"0\n";
    let program = if is_root { "env" } else { "sudo" };
    let mut command = Command::new(program);
    command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get"]);
    match command.args(arguments).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("apt-get {} ended with {status}", arguments.join(" ")).into()),
        Err(error) => Err(format!("cannot run {program} apt-get: {error}").into()),
    }
}
