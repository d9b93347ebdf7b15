//! The commands that `clbind-gen` and `cargo xtask` share: their arguments, files and processes.

pub mod diff;
pub mod fetch;
mod files;
mod project;
pub mod regen;

pub use project::{CarriedFiles, Project};

use std::process::ExitCode;

/// What a command returns.
pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Prints a command's error, if any, and gives the program's exit status.
pub fn exit_status(outcome: Result) -> ExitCode {
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
