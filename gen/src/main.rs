//! The generator as a program that installs, and needs no checkout.

mod kernels;

use clap::{Parser, Subcommand};
use clbind_commands::{CarriedFiles, Project, diff, exit_status, fetch, regen};
use std::process::ExitCode;

const CARRIED: CarriedFiles = include!(concat!(env!("OUT_DIR"), "/carried.rs"));

/// Generates typed Rust from OpenCL C kernels, and OpenCL bindings from the Khronos registry.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Kernels(kernels::Options),
    /// Generate a standalone clbind crate, whole or cut down
    ///
    /// The registry is the one given as --registry, else the pinned release, which is built in.
    /// Only files that change are written.
    #[command(
        mut_arg("out", |out| out.required(true).help("The crate's folder")),
        mut_arg("registry", |registry| registry.help("A cl.xml or a downloaded tag")),
        mut_arg("no_test", |no_test| no_test.hide(true)),
        after_help = "Examples:
  clbind-gen regen --out cl12 --name cl12 --api 1.2 --extensions cl_khr_gl_sharing
  clbind-gen regen --out acme-cl --registry acme/cl.xml --overlay acme/overlay.toml"
    )]
    Regen(regen::Options),
    #[command(after_help = "Examples:
  clbind-gen fetch              The pinned release
  clbind-gen fetch v3.1.0       Another one, for `diff` or `regen --registry v3.1.0`")]
    Fetch(fetch::Options),
    #[command(after_help = "Examples:
  clbind-gen diff v3.0.19 lock           From a downloaded release to the pinned one
  clbind-gen diff lock vendor/cl.xml     What a vendor's copy adds")]
    Diff(diff::Options),
}

fn main() -> ExitCode {
    let project = Project::carried(CARRIED);
    exit_status(match Arguments::parse().command {
        Command::Kernels(options) => kernels::run(&options),
        Command::Regen(options) => regen::run(&project, &options),
        Command::Fetch(options) => fetch::run(&project, &options),
        Command::Diff(options) => diff::run(&project, &options),
    })
}
