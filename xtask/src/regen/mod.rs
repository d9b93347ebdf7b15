//! `cargo xtask regen`

mod manifest;
mod plan;
mod source;

use crate::Result;
use crate::checkout::{Checkout, LOCK};
use crate::files::{list, read_text};
use clbind_registry::{Api, Lock, Overlay, Strictness};
use plan::{Files, Plan};
use std::path::PathBuf;
use std::process::Command;

/// The crate's manifest, from the root.
const MANIFEST: &str = "generated-bindings/Cargo.toml";

/// Generate the clbind crate, then build and test it
///
/// The registry is the one given as --registry, else the pinned release if it has been fetched,
/// else registry/cl.lock. Only files that change are written.
#[derive(clap::Args)]
pub struct Options {
    /// A cl.xml or a downloaded tag. Without --out, the lock and its pin move to it
    #[arg(long, value_name = "FILE")]
    registry: Option<PathBuf>,
    /// Write nothing, and fail if anything is out of date
    #[arg(long)]
    check: bool,
    /// Do not build and test the crate afterwards
    #[arg(long)]
    no_test: bool,
}

/// Brings the generated files up to date, or checks that they are.
pub fn run(checkout: &Checkout, options: &Options) -> Result {
    let lock = checkout.lock()?;
    let source = source::choose(checkout, options.registry.as_deref(), lock.as_ref())?;
    let (mut files, features) = generate(&source)?;
    files.insert(LOCK.to_owned(), source.to_string());
    if let Some(features) = features {
        let manifest = read_text(&checkout.root.join(MANIFEST))?;
        files.insert(MANIFEST.to_owned(), manifest::splice(&manifest, &features)?);
    }

    let mut generated = [
        list(&checkout.root, "generated-bindings/src")?,
        list(&checkout.root, "tests")?,
    ]
    .concat();
    generated.retain(|path| path.contains("/generated/"));
    let plan = Plan::new(&checkout.root, &files, generated)?;
    if options.check {
        return plan.check();
    }
    plan.apply()?;
    if options.no_test {
        Ok(())
    } else {
        test(checkout)
    }
}

/// The generated files by their path from the root, and the manifest's feature table.
fn generate(source: &Lock) -> Result<(Files, Option<String>)> {
    let api = Api::resolve(&source.registry, &Overlay::built_in()?, Strictness::Pinned)?;
    for gap in &api.gaps {
        eprintln!("note: {gap}");
    }
    let mut output = clbind_generator::generate(&api, &clbind_generator::Options::default())?;
    output.files.extend(clbind_generator::generate_mock(&api)?);
    Ok((output.files, Some(output.features)))
}

fn test(checkout: &Checkout) -> Result {
    eprintln!("Building and testing clbind");
    let cargo = std::env::var_os("CARGO").unwrap_or("cargo".into());
    let status = Command::new(cargo)
        .args(["test", "--package", "clbind"])
        .current_dir(&checkout.root)
        .status()?;
    if !status.success() {
        return Err("the crate was generated, but `cargo test --package clbind` failed".into());
    }
    Ok(())
}
