//! The commands for working in a checkout.

mod bench;
mod test;

use clap::{Parser, Subcommand};
use clbind_commands::{Project, Result, diff, exit_status, fetch, regen};
use std::path::PathBuf;
use std::process::ExitCode;

/// A checkout of the project.
struct Checkout {
    /// The folder with the workspace's manifest.
    root: PathBuf,
    project: Project,
}

impl Checkout {
    /// The checkout that cargo runs this from, or else the one that it was built in.
    fn find() -> Self {
        let package = std::env::var_os("CARGO_MANIFEST_DIR");
        let mut root = PathBuf::from(package.unwrap_or(env!("CARGO_MANIFEST_DIR").into()));
        root.pop();
        let project = Project::in_checkout(&root);
        Self { root, project }
    }
}

/// Generates, tests and upgrades the clbind crate. The manual is docs/generator.md.
#[derive(Parser)]
#[command(bin_name = "cargo xtask", after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  cargo xtask regen                  Generate, build and test the crate
  cargo xtask test --install         Install what the tests need, and run them
  cargo xtask fetch v3.1.0           Download a release of cl.xml
  cargo xtask diff v3.1.0 lock       List what has changed since";

#[derive(Subcommand)]
enum Command {
    Regen(regen::Options),
    Test(test::Options),
    Bench(bench::Options),
    Fetch(fetch::Options),
    Diff(diff::Options),
}

fn main() -> ExitCode {
    let checkout = Checkout::find();
    exit_status(match Arguments::parse().command {
        Command::Regen(options) => regen::run(&checkout.project, &options),
        Command::Test(options) => test::run(&checkout, &options),
        Command::Bench(options) => bench::run(&checkout, &options),
        Command::Fetch(options) => fetch::run(&checkout.project, &options),
        Command::Diff(options) => diff::run(&checkout.project, &options),
    })
}
