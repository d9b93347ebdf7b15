//! `regen --out`: a crate that builds outside the workspace.

mod cfg;
mod docs;
mod edits;
mod manifest;
mod record;
mod template;

use template::Template;

use super::plan::Plan;
use super::{CRATE, Options};
use crate::{Project, Result};
use clbind_generator::{BANNER, Files, Output};
use manifest::Manifest;
use record::Record;
use std::path::Path;

const ROOT: &str = "src/lib.rs";

/// The feature behind which the crate's root declares the objects.
const OBJECTS: &str = "cl11";

/// The descriptions of the crates that are not the whole of clbind.
const WITHOUT_OBJECTS: &str =
    "OpenCL's C API, typed constants and errors, generated from the Khronos registry";
const SUBSET: &str = "Safe bindings for a part of OpenCL, generated from the Khronos registry";

/// Brings the crate in `folder` up to date, or checks that it is. `source` is its hand-written part.
pub fn run(
    project: &Project,
    source: Files,
    output: Output,
    folder: &Path,
    options: &Options,
) -> Result {
    let files = assemble(Template::read(project, source)?, output, options)?;
    let record = Record::read(folder)?;
    let plan = Plan::new(folder, &files, record.intact(folder)?)?;
    if options.check {
        return plan.check(project.program());
    }
    record.carry_out(folder, &plan, &files)?;
    eprintln!("The crate is in {}", folder.display());
    Ok(())
}

/// Every file of the crate, by its path from the crate's folder.
fn assemble(template: Template, output: Output, options: &Options) -> Result<Files> {
    let prefix = format!("{CRATE}/");
    let in_crate =
        |(path, text): (String, String)| Some((path.strip_prefix(&prefix)?.to_owned(), text));
    let generated = Files::from_iter(output.files.into_iter().filter_map(in_crate));
    let name = options.name.as_deref().unwrap_or("clbind");
    let mut manifest = Manifest::new(&template, name, &output.features, &options.extensions)?;

    let mut files = hand_written(&template.source, &generated, &mut manifest, options)?;
    for (_, text) in files.iter_mut().filter(|(path, _)| path.ends_with(".rs")) {
        text.insert_str(0, &format!("// {BANNER}\n\n"));
        if let Some(name) = &options.name {
            *text = text.replace("clbind::", &format!("{}::", name.replace('-', "_")));
        }
    }
    let manifest = manifest.into_text()?;
    files.insert("Cargo.toml".to_owned(), format!("# {BANNER}\n\n{manifest}"));
    files.extend(template.licences);
    files.extend(generated);
    Ok(files)
}

/// What the crate keeps of the hand-written `source`. `manifest` loses what only the rest needed.
fn hand_written(
    source: &Files,
    generated: &Files,
    manifest: &mut Manifest,
    options: &Options,
) -> Result<Files> {
    let has_objects = !options.raw_only && manifest.has_feature(OBJECTS);
    let mut files = source.clone();
    // A crate without objects keeps their feature, which also adds OpenCL 1.1 to the C API.
    cfg::evaluate(&mut files, |path, feature| match (path, feature) {
        (ROOT, OBJECTS) => has_objects,
        _ => manifest.has_feature(feature),
    })?;

    if options.raw_only || options.api.is_some() || !options.extensions.is_empty() {
        manifest.set_description(if has_objects { SUBSET } else { WITHOUT_OBJECTS });
        manifest.drop_unused([&files, generated]);
        let items = docs::Items::new(source, [&files, generated], manifest.dependencies())?;
        for (_, text) in files.iter_mut().filter(|(path, _)| path.ends_with(".rs")) {
            *text = docs::without_absent_items(text, &items);
        }
    }
    let root = docs::crate_root::rewrite(&files[ROOT], manifest, has_objects)?;
    files.insert(ROOT.to_owned(), root);
    Ok(files)
}
