//! The benchmark behind docs/performance.md.

mod bindings;
mod builds;
mod calls;
mod features;
mod growth;
mod heap;
mod kernel_generation;
mod kernels;
mod measure;
mod plain;
mod plot;
mod pool;
mod programs;
mod rig;
mod sizes;
mod table;
mod transfers;

use clap::{Parser, ValueEnum};
use std::path::PathBuf;
use std::process::{Command, ExitCode};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Times clbind against plain C calls, opencl3 and ocl, and prints Markdown tables of medians, with
/// CPU time in brackets. CLBIND_DEVICE chooses the device.
#[derive(Parser)]
struct Arguments {
    /// What to time [default: everything]
    sections: Vec<Section>,
    /// Write the plot of the `sizes` section there, as SVG
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// clbind's sources, for `build`, `generate` and `kernels`
    #[arg(long, value_name = "DIR")]
    checkout: Option<PathBuf>,
    /// A cl.xml, for `generate`
    #[arg(long, value_name = "FILE", overrides_with = "registry")]
    registry: Option<PathBuf>,
    /// The part to play in a process that a section has started.
    #[arg(long, hide = true)]
    child: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Section {
    /// Large transfers, and the first ones of a context
    Transfers,
    /// Transfers from 4 bytes to 1 GiB, from ordinary and pinned memory
    Sizes,
    /// Temporary buffers
    Pool,
    /// Launches and queries on a driver that does nothing
    Calls,
    /// Time and memory with ten times the pending commands, user events, queues and buffers
    Growth,
    /// The program cache
    Programs,
    /// Images, rectangles, maps, SVM, events, callbacks, threads and names
    Features,
    /// A user's clean debug build
    Build,
    /// The generator
    Generate,
    /// The generator of typed kernels, on more and more of them
    Kernels,
}

fn main() -> ExitCode {
    std::sync::LazyLock::force(&programs::STARTING_VARIABLES);
    match run(&Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &Arguments) -> Result {
    match arguments.child.as_deref() {
        Some("calls") => return calls::inside(),
        Some(how) => return programs::inside(how),
        None => {}
    }
    let device = clbind::Device::preferred()?;
    let (name, driver) = (device.name()?, device.driver_version()?);
    let cores = std::thread::available_parallelism()?;
    println!("## {name}, driver {driver}, {cores} cores");

    let sections = match &arguments.sections[..] {
        [] => Section::value_variants(),
        chosen => chosen,
    };
    let registry = arguments.registry.as_ref().filter(|file| file.exists());
    for section in sections {
        match (section, &arguments.checkout, registry) {
            (Section::Transfers, ..) => transfers::run()?,
            (Section::Sizes, ..) => sizes::run(arguments.plot.as_deref())?,
            (Section::Pool, ..) => pool::run()?,
            (Section::Calls, ..) => calls::run()?,
            (Section::Growth, ..) => growth::run()?,
            (Section::Programs, ..) => programs::run()?,
            (Section::Features, ..) => features::run()?,
            (Section::Build, Some(checkout), _) => builds::build(checkout)?,
            (Section::Build, None, _) => println!("\nBuild: skipped, for want of --checkout."),
            (Section::Kernels, Some(checkout), _) => kernel_generation::run(checkout)?,
            (Section::Kernels, None, _) => println!("\nKernels: skipped, for want of --checkout."),
            (Section::Generate, Some(checkout), Some(file)) => builds::generate(checkout, file)?,
            (Section::Generate, ..) => println!(
                "\nGenerating: skipped, for want of --checkout and a --registry (`cargo xtask fetch` gets one)."
            ),
        }
    }
    Ok(())
}

/// What `command` prints. If it fails, the error has its complaints.
fn output(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    if !output.status.success() {
        let complaints = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{command:?} ended with {}:\n{complaints}", output.status).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
