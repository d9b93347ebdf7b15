//! Generates typed Rust for clbind from OpenCL C kernels.
//!
//! This is `clbind-gen kernels` as a library. A build script calls it like this:
//!
//! ```no_run
//! fn main() -> clbind_kernels::Result<()> {
//!     let folder = std::path::PathBuf::from(std::env::var_os("OUT_DIR").unwrap());
//!     clbind_kernels::Generator::new(folder.join("kernels.rs"))
//!         .file("src/particles.cl")
//!         .options("-I include -D TILE=16")
//!         .generate()?
//!         .write_for_cargo()
//! }
//! ```
//!
//! The crate then has `mod kernels { include!(concat!(env!("OUT_DIR"), "/kernels.rs")); }`.
//!
//! libclang 14 or later is loaded when it is first needed. `LIBCLANG_PATH` names its folder.

#![allow(clippy::needless_doctest_main, reason = "a build script has a `main`")]

mod clang;
mod command;
mod error;
mod model;
mod options;
mod output;
mod paths;
mod read;
mod rust;

pub use error::{Error, Result};

use clang::Clang;
use model::Definitions;
use options::BuildOptions;
use rust::{Module, module_name};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

/// Which files to read, and how. Paths start at the current folder.
#[derive(Clone, Debug)]
#[must_use]
pub struct Generator {
    files: Vec<PathBuf>,
    out: PathBuf,
    options: Vec<String>,
    variants: Vec<(String, Vec<String>)>,
}

/// Rust source that has not been written yet.
#[derive(Clone, Debug)]
#[must_use]
pub struct Output {
    path: PathBuf,
    command: String,
    text: String,
    notes: Vec<String>,
    inputs: Vec<PathBuf>,
}

impl Generator {
    /// A generator of the file `out`.
    pub fn new(out: impl Into<PathBuf>) -> Self {
        Self {
            files: Vec::new(),
            out: out.into(),
            options: Vec::new(),
            variants: Vec::new(),
        }
    }

    /// Adds a program, which becomes a module that is named after the file.
    pub fn file(mut self, path: impl Into<PathBuf>) -> Self {
        self.files.push(path.into());
        self
    }

    /// Adds build options for every program, spelled as for `clBuildProgram`.
    pub fn options(mut self, options: &str) -> Self {
        self.options.extend(options::split(options));
        self
    }

    /// Adds one build option as it is, with any spaces and quotes in it.
    pub fn option(mut self, option: impl Into<String>) -> Self {
        self.options.push(option.into());
        self
    }

    /// Adds a variant: a module inside each program's, which is built with these further options.
    pub fn variant(mut self, name: impl Into<String>, options: &str) -> Self {
        self.variants.push((name.into(), options::split(options)));
        self
    }

    /// Reads the programs. It writes nothing.
    pub fn generate(&self) -> Result<Output> {
        self.check_names()?;
        let command = command::of(self)?;
        let clang = Clang::load()?;
        let mut definitions = Definitions::default();
        let mut modules = Vec::new();
        let plain = self.variants.is_empty().then_some((None, &[][..]));
        let variants = self
            .variants
            .iter()
            .map(|(name, options)| (Some(name.as_str()), &options[..]));
        let variants = Vec::from_iter(variants.chain(plain));
        for file in &self.files {
            for (variant, options) in &variants {
                let options = BuildOptions::parse(&[&self.options, *options].concat())?;
                let program = read::program(&clang, file, options, &mut definitions);
                modules.push(Module {
                    name: module_name(&stem(file)),
                    variant: variant.map(module_name),
                    program: program.map_err(|error| match variant {
                        Some(name) => Error::new(format!("in the variant `{name}`, {error}")),
                        None => error,
                    })?,
                });
            }
        }

        let mut notes = Vec::new();
        let mut inputs = BTreeSet::new();
        for module in &modules {
            notes.extend(
                module
                    .program
                    .notes
                    .iter()
                    .map(|note| format!("{}: {note}", module.path())),
            );
            inputs.extend(module.program.files.iter().map(|file| file.path.clone()));
        }
        Ok(Output {
            text: rust::file(
                &modules,
                &definitions,
                &command,
                &paths::resolved(&self.out)?,
            ),
            path: self.out.clone(),
            inputs: Vec::from_iter(inputs),
            command,
            notes,
        })
    }

    fn check_names(&self) -> Result<()> {
        if self.files.is_empty() {
            return Err(Error::new("there is no file to read".to_owned()));
        }
        check_distinct(
            self.files
                .iter()
                .map(|file| (stem(file), file.display().to_string())),
        )?;
        let variants = self.variants.iter();
        check_distinct(variants.map(|(name, _)| (name.clone(), format!("the variant `{name}`"))))
    }
}

fn stem(file: &Path) -> String {
    file.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// Refuses two names that give one module. Each comes with the words for what has it.
fn check_distinct(names: impl Iterator<Item = (String, String)>) -> Result<()> {
    let mut modules = HashMap::new();
    for (name, owner) in names {
        let module = module_name(&name);
        if let Some(other) = modules.insert(module.clone(), owner.clone()) {
            return Err(Error::new(format!(
                "{other} and {owner} would both be the module `{module}`; rename one of them"
            )));
        }
    }
    Ok(())
}

impl Output {
    /// The Rust source.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// For each kernel that is left out, a sentence that says why.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The files that were read.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.inputs
    }

    /// Writes the file, unless it is up to date. It refuses to replace a file that it did not write.
    pub fn write(&self) -> Result<()> {
        if output::read(&self.path)?.as_ref() == Some(&self.text) {
            return Ok(());
        }
        output::write(&self.path, &self.text).map_err(Error::writing(&self.path))
    }

    /// Like [`write`](Self::write), in a build script. Cargo is told to show the notes, and to run
    /// the script again when an input changes.
    pub fn write_for_cargo(&self) -> Result<()> {
        for input in &self.inputs {
            println!("cargo::rerun-if-changed={}", input.display());
        }
        for note in &self.notes {
            println!("cargo::warning={note}");
        }
        self.write()
    }

    /// Fails unless the file is up to date.
    pub fn check(&self) -> Result<()> {
        let state = match output::read(&self.path)? {
            Some(text) if text == self.text => return Ok(()),
            Some(_) => "is out of date",
            None => "is missing",
        };
        Err(Error::new(format!(
            "{} {state}; run `{}`",
            self.path.display(),
            self.command
        )))
    }
}
