//! The arguments of `regen`.

use clbind_registry::Version;
use clbind_registry::c::is_identifier;
use std::path::PathBuf;

/// Generate the clbind crate, then build and test it
///
/// The registry is the one given as --registry, else the pinned release if it has been fetched,
/// else registry/cl.lock. Only files that change are written.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// A cl.xml or a downloaded tag. Without --out, the lock and its pin move to it
    #[arg(long, value_name = "FILE")]
    pub registry: Option<PathBuf>,
    /// More facts about the registry's items, such as the types of a vendor's queries. May be repeated
    #[arg(long, value_name = "FILE")]
    pub overlay: Vec<PathBuf>,
    /// Write nothing, and fail if anything is out of date
    #[arg(long)]
    pub check: bool,
    /// Do not build and test the crate afterwards
    #[arg(long)]
    pub no_test: bool,

    /// Write a standalone crate there, and neither build it nor touch the checkout
    #[arg(long, value_name = "DIR", help_heading = STANDALONE)]
    pub out: Option<PathBuf>,
    /// Keep the versions up to this one, and no extensions but --extensions
    #[arg(long, value_name = "VERSION", requires = "out", help_heading = STANDALONE)]
    pub api: Option<Version>,
    /// Keep only these extensions, and what they depend on
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = trimmed, requires = "out", help_heading = STANDALONE)]
    pub extensions: Vec<String>,
    /// The crate's name [default: clbind]
    #[arg(long, value_parser = crate_name, requires = "out", help_heading = STANDALONE)]
    pub name: Option<String>,
    /// Leave out the objects: keep `sys`, the typed constants, the errors and the name tables
    #[arg(long, requires = "out", help_heading = STANDALONE)]
    pub raw_only: bool,
}

const STANDALONE: &str = "A standalone crate";

const EXAMPLES: &str = "\
Examples:
  cargo xtask regen
  cargo xtask regen --check
  cargo xtask regen --registry v3.1.1
  cargo xtask regen --out ../cl12 --name cl12 --api 1.2 --extensions cl_khr_gl_sharing
  cargo xtask regen --out ../acme-cl --registry acme/cl.xml --overlay acme/overlay.toml";

fn trimmed(text: &str) -> Result<String, String> {
    Ok(text.trim().to_owned())
}

fn crate_name(name: &str) -> Result<String, String> {
    let plain = name.starts_with(char::is_alphabetic) && is_identifier(&name.replace('-', "_"));
    if !plain || syn::parse_str::<syn::Ident>(&name.replace('-', "_")).is_err() {
        return Err(
            "a crate's name is a letter and then letters, digits, `-` and `_`, and is no keyword"
                .to_owned(),
        );
    }
    Ok(name.to_owned())
}
