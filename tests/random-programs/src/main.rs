//! Runs random programs over clbind's safe API on a real driver, and checks them against a model.
//!
//! | Module | Job |
//! |---|---|
//! | `operation` | What a program is made of, and its text |
//! | `model` | What each operation must give, and which ones a program may not make |
//! | `generate` | Makes programs from a seed |
//! | `execute` | Makes a program's calls, and compares their results with the model's |
//! | `child` | Runs a batch of programs in a process of its own, and tells how it failed |
//! | `shrink` | Makes a failing batch small |
//! | `search` | Runs batches until there have been enough calls, and reports |
//!
//! A new call needs a variant of `Operation`, and a case in `model`, `generate` and `execute`.

#![deny(unsafe_code)]

mod capabilities;
mod child;
mod execute;
mod generate;
mod model;
mod operation;
mod search;
mod shrink;

use capabilities::Capabilities;
use clap::Parser;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Runs random programs over clbind's safe API, and shrinks any that crashes, hangs or gives a wrong result
///
/// The device is the one that CLBIND_DEVICE and OCL_ICD_VENDORS pick.
#[derive(Parser)]
struct Options {
    /// The same seed gives the same programs on the same device [default: a fresh one]
    #[arg(long, default_value_t = fastrand::u32(..), hide_default_value = true)]
    seed: u32,
    /// Stop after at least this many calls
    #[arg(long, default_value_t = 100_000)]
    calls: usize,
    /// How many processes run at once
    #[arg(long, default_value = "1")]
    jobs: NonZeroUsize,
    /// Start no process after this time
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// Start no process after this many failures
    #[arg(long, default_value = "1")]
    failures: NonZeroUsize,
    /// Leave out the kinds of call whose names start with one of these
    #[arg(long, value_name = "KINDS", value_delimiter = ',')]
    without: Vec<String>,
    /// A call that takes longer than this has hung
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    hang_limit: Duration,
    /// How long to shrink each failure
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = seconds)]
    shrink_limit: Duration,
    /// Where to save the failures [default: the temporary folder]
    #[arg(long, value_name = "FOLDER", default_value_os_t = std::env::temp_dir(), hide_default_value = true)]
    save_in: PathBuf,
    /// Run a saved failure instead of random programs
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// How often to run the saved failure, in one process
    #[arg(long, default_value_t = 1, requires = "replay")]
    repeat: usize,
    #[arg(long, hide = true)]
    child: bool,
    #[arg(long, hide = true)]
    print_capabilities: bool,
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

fn main() -> ExitCode {
    let options = Options::parse();
    let result = if options.child {
        child::main()
    } else if options.print_capabilities {
        Capabilities::print()
    } else if let Some(file) = &options.replay {
        replay(file, &options)
    } else {
        search::run(&options)
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn replay(file: &Path, options: &Options) -> Result {
    let programs = operation::from_text(&fs_err::read_to_string(file)?)?;
    let capabilities = Capabilities::from_child()?;
    for program in &programs {
        let kept = model::Model::of(program, &capabilities).into_program();
        if let Some(left_out) = program.iter().find(|operation| !kept.contains(operation)) {
            return Err(format!("on this device, the model leaves out {left_out}").into());
        }
    }
    let batch = child::Batch {
        capabilities,
        programs: vec![&programs[..]; options.repeat].concat(),
        hang_limit: options.hang_limit,
    };
    match batch.run()? {
        Some(failure) => Err(failure.to_string().into()),
        None => {
            println!("The programs passed.");
            Ok(())
        }
    }
}
