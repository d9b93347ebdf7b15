//! Builds the benchmark, which is a workspace of its own, and runs it.

use crate::{Checkout, Result};
use std::process::Command;

/// Time clbind against plain C calls, opencl3 and ocl, and print Markdown tables
///
/// CLBIND_DEVICE chooses the device. To measure on another machine, copy clbind-bench and libidle.so
/// from bench/target/release. `cargo xtask bench -- --help` lists the sections and options.
#[derive(clap::Args)]
pub struct Options {
    /// The benchmark's own arguments, such as the sections to run
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    arguments: Vec<String>,
}

pub fn run(checkout: &Checkout, options: &Options) -> Result {
    let folder = checkout.root.join("bench");
    let mut build = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    build.args(["build", "--release", "--target-dir", "target"]);
    build.args(["-p", "clbind-bench", "-p", "clbind-idle-driver"]);
    finish(build.current_dir(&folder))?;

    let mut bench = Command::new(folder.join("target/release/clbind-bench"));
    bench.arg("--checkout").arg(&checkout.root);
    if let Some(release) = checkout.project.lock()?.and_then(|lock| lock.pin.release) {
        bench
            .arg("--registry")
            .arg(checkout.project.download(&release.tag));
    }
    finish(bench.args(&options.arguments))
}

fn finish(command: &mut Command) -> Result {
    match command.status()? {
        status if status.success() => Ok(()),
        status => Err(format!("{} ended with {status}", command.get_program().display()).into()),
    }
}
