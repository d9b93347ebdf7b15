//! `regen --out`: a crate that builds outside the workspace.

mod manifest;
mod raw_only;
mod record;

use super::plan::Plan;
use super::{CRATE, Options};
use crate::Result;
use crate::checkout::Checkout;
use crate::files::read_text;
use clbind_generator::{BANNER, Files, Output};
use record::Record;
use std::path::Path;

/// Brings the crate in `folder` up to date, or checks that it is.
pub fn run(
    checkout: &Checkout,
    folder: &Path,
    source: Files,
    output: Output,
    options: &Options,
) -> Result {
    let files = assemble(checkout, source, output, options)?;
    let record = Record::read(folder)?;
    let plan = Plan::new(folder, &files, record.intact(folder)?)?;
    if options.check {
        return plan.check();
    }
    record.carry_out(folder, &plan, &files)?;
    eprintln!("The crate is in {}", folder.display());
    Ok(())
}

/// Every file of the crate, by its path from the crate's folder.
fn assemble(
    checkout: &Checkout,
    mut files: Files,
    output: Output,
    options: &Options,
) -> Result<Files> {
    if options.raw_only {
        raw_only::cut_down(&mut files)?;
    }
    let name = options.name.as_deref().unwrap_or("clbind");
    let manifest = manifest::write(checkout, name, &output.features, &files, options)?;
    for (_, text) in files.iter_mut().filter(|(path, _)| path.ends_with(".rs")) {
        *text = format!(
            "// {BANNER}\n\n{}",
            text.replace("clbind::", &format!("{}::", name.replace('-', "_")))
        );
    }
    files.insert("Cargo.toml".to_owned(), format!("# {BANNER}\n\n{manifest}"));
    for licence in ["LICENSE-APACHE", "LICENSE-MIT", "NOTICE"] {
        files.insert(licence.to_owned(), read_text(&checkout.root.join(licence))?);
    }
    let prefix = format!("{CRATE}/");
    let in_crate =
        |(path, text): (String, String)| Some((path.strip_prefix(&prefix)?.to_owned(), text));
    files.extend(output.files.into_iter().filter_map(in_crate));
    Ok(files)
}

/// The features that the `cfg`s in some source text ask about.
fn features_in(source: &str) -> impl Iterator<Item = &str> {
    let opening = "feature = \"";
    let starts = source
        .match_indices(opening)
        .filter(|(at, _)| !source[..*at].ends_with('_'));
    starts.filter_map(|(at, _)| source[at + opening.len()..].split('"').next())
}
