//! The `kernels` command.

use clbind_commands::Result;
use clbind_kernels::Generator;
use std::path::PathBuf;

/// Generate typed Rust from OpenCL C kernels
///
/// Each file is one program, and becomes a module that is named after it. This needs libclang 14 or
/// later. LIBCLANG_PATH names its folder, if that is not a usual one.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// The programs
    #[arg(required = true, value_name = "FILE.cl")]
    files: Vec<PathBuf>,
    /// The file to write. One that clbind-gen did not write is never replaced
    #[arg(long, value_name = "FILE.rs")]
    out: PathBuf,
    /// A module inside each program's, built with these further options. May be repeated
    #[arg(long, value_name = "NAME=OPTIONS", value_parser = variant)]
    variant: Vec<(String, String)>,
    /// Write nothing, and fail if the output is out of date
    #[arg(long)]
    check: bool,
    /// Options as for clBuildProgram, such as -D, -I and -cl-std
    #[arg(last = true, value_name = "BUILD OPTIONS")]
    options: Vec<String>,
}

const EXAMPLES: &str = "\
Examples:
  clbind-gen kernels src/particles.cl --out src/kernels.rs
  clbind-gen kernels src/*.cl --out src/kernels.rs --check -- -I include -D TILE=16
  clbind-gen kernels src/gemm.cl --out src/kernels.rs --variant float=-DT=float --variant double=-DT=double";

fn variant(text: &str) -> std::result::Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name, options)) if name.starts_with(char::is_alphanumeric) => {
            Ok((name.to_owned(), options.to_owned()))
        }
        _ => Err("a variant is a name, `=` and its options, such as double=-DT=double"),
    }
}

pub fn run(options: &Options) -> Result {
    let mut generator = options
        .files
        .iter()
        .fold(Generator::new(&options.out), Generator::file);
    for word in &options.options {
        // One word is either an option with spaces in its value, or a whole string of options.
        let holds_several = [" -D", " -I", " -cl-"]
            .iter()
            .any(|start| word.contains(start))
            || ["-D ", "-I "].iter().any(|start| word.starts_with(start))
            || word.is_empty();
        generator = if holds_several {
            generator.options(word)
        } else {
            generator.option(word)
        };
    }
    for (name, options) in &options.variant {
        generator = generator.variant(name, options);
    }
    let output = generator.generate()?;
    output
        .notes()
        .iter()
        .for_each(|note| eprintln!("note: {note}"));
    match options.check {
        true => Ok(output.check()?),
        false => Ok(output.write()?),
    }
}
