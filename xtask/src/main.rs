//! The project's commands: arguments, disk and processes.

mod bench;
mod checkout;
mod diff;
mod fetch;
mod files;
mod regen;
mod test;

use checkout::Checkout;
use clap::{Parser, Subcommand};
use std::process::ExitCode;

/// What a command returns. An error is printed, and the exit status is then 1.
type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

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
    let outcome = match Arguments::parse().command {
        Command::Regen(options) => regen::run(&checkout, &options),
        Command::Test(options) => test::run(&checkout, &options),
        Command::Bench(options) => bench::run(&checkout, &options),
        Command::Fetch(options) => fetch::run(&checkout, &options),
        Command::Diff(options) => diff::run(&checkout, &options),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
