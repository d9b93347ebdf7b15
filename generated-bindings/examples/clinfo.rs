//! Prints every query of every platform and device.
//!
//! `cargo run --example clinfo --features all-extensions` includes the extensions' queries.
//! `-- --raw` prints `CL_NAME<TAB>value` lines instead, with a blank line after each object.

use clbind::{DeviceType, ErrorCode, Platform, QueryValue};
use std::io::{self, Write};
use std::process::ExitCode;

type Answers = Vec<(&'static str, clbind::Result<QueryValue>)>;

fn main() -> ExitCode {
    let raw = match &Vec::from_iter(std::env::args_os().skip(1))[..] {
        [] => false,
        [flag] if flag == "--raw" => true,
        _ => {
            eprintln!("usage: clinfo [--raw]");
            return ExitCode::FAILURE;
        }
    };
    let Err(error) = list(raw, &mut io::stdout().lock()) else {
        return ExitCode::SUCCESS;
    };
    if error
        .downcast_ref::<io::Error>()
        .is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe)
    {
        eprintln!("clinfo: {error}");
    }
    ExitCode::FAILURE
}

/// Prints all platforms and their devices.
pub fn list(raw: bool, out: &mut dyn Write) -> Result<(), Box<dyn std::error::Error>> {
    let platforms = Platform::all()?;
    if platforms.is_empty() {
        eprintln!("No OpenCL driver is installed.");
    }
    let mut print = |heading: String, answers: Answers| {
        // This is how a driver says that it does not have a query.
        let known = answers.into_iter().filter(|(_, answer)| {
            !answer
                .as_ref()
                .is_err_and(|error| error.code() == Some(ErrorCode::INVALID_VALUE))
        });
        if raw {
            print_raw(known.collect(), out)
        } else {
            print_readably(&heading, known.collect(), out)
        }
    };
    for (number, platform) in platforms.iter().enumerate() {
        print(format!("Platform {number}"), platform.describe())?;
        for (index, device) in platform.devices(DeviceType::ALL)?.iter().enumerate() {
            print(
                format!("Platform {number}, device {index}"),
                device.describe(),
            )?;
        }
    }
    Ok(())
}

fn print_raw(answers: Answers, out: &mut dyn Write) -> io::Result<()> {
    for (name, answer) in answers {
        match answer {
            Ok(value) => writeln!(
                out,
                "{name}\t{}",
                format!("{value:#}").replace(['\n', '\t'], " ")
            )?,
            Err(error) => eprintln!("{name}: {error}"),
        }
    }
    writeln!(out)
}

fn print_readably(heading: &str, answers: Answers, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{heading}")?;
    for (name, answer) in answers {
        let words = name
            .trim_start_matches("CL_")
            .trim_start_matches("PLATFORM_")
            .trim_start_matches("DEVICE_");
        let mut label = words.to_lowercase().replace('_', " ");
        let lines = match answer {
            Ok(QueryValue::List(items)) if matches!(items.first(), Some(QueryValue::Fields(_))) => {
                items.iter().map(QueryValue::to_string).collect()
            }
            Ok(value) => vec![value.to_string()],
            Err(error) => vec![format!("({error})")],
        };
        for line in lines {
            writeln!(out, "  {:<46} {line}", std::mem::take(&mut label))?;
        }
    }
    writeln!(out)
}
