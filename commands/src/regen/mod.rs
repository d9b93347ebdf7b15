//! The `regen` command.

mod manifest;
mod options;
mod plan;
mod source;
mod standalone;
mod upgrade;

pub use options::Options;

use crate::Result;
use crate::files::read;
use crate::project::{LOCK, Project, Source};
use clbind_generator::{Exports, Files, Generator, Output};
use clbind_registry::{Api, Lock, Overlay, Strictness, decode};
use plan::Plan;
use std::path::Path;
use std::process::Command;
use std::thread;

/// The crate's folder, from the root.
const CRATE: &str = "generated-bindings";

/// The crate's manifest, from the root.
const MANIFEST: &str = "generated-bindings/Cargo.toml";

/// Brings the generated files up to date, or checks that they are.
pub fn run(project: &Project, options: &Options) -> Result {
    let overlay = thread::spawn(Overlay::built_in);
    let copy = project.clone();
    let hand_written =
        thread::spawn(move || hand_written(&copy).map_err(|error| error.to_string()));
    let (lock, source) = source::choose(project, options.registry.as_deref())?;
    let api = resolve(&source, lock.as_ref(), joined(overlay.join())?, options)?;
    let (hand_written, exports) = joined(hand_written.join())?;
    let generator = Generator::new(&api, &exports);
    if let Some(folder) = &options.out {
        let output = generate(&api, &generator, options)?;
        return standalone::run(project, hand_written, output, folder, options);
    }
    let root = project.root().ok_or("give the crate's folder as --out")?;
    if let Some(old) = lock.filter(|old| !options.check && old.registry != source.lock.registry) {
        upgrade::check(&old.registry, &source.lock.registry, &api)?;
    }

    let Output {
        mut files,
        features,
    } = generate(&api, &generator, options)?;
    files.extend(generator.mock_driver()?);
    files.extend(generator.porting_guide()?);
    files.extend(generator.wrapper_tests()?);
    let manifest = project.text(MANIFEST)?;
    files.insert(MANIFEST.to_owned(), manifest::splice(&manifest, &features)?);
    files.insert(LOCK.to_owned(), source.lock.to_string());
    let mut generated = [
        project.list(&format!("{CRATE}/src"))?,
        project.list("tests")?,
    ]
    .concat();
    generated.retain(|path| is_generated(path));
    let plan = Plan::new(root, &files, generated)?;
    if options.check {
        return plan.check(project.program());
    }
    plan.apply()?;
    if options.no_test { Ok(()) } else { test(root) }
}

/// The hand-written source of the crate, by its paths from the crate's folder, and what it exports.
fn hand_written(project: &Project) -> Result<(Files, Exports)> {
    let mut files = Files::new();
    for path in project.list(&format!("{CRATE}/src"))? {
        if !is_generated(&path) {
            files.insert(path[CRATE.len() + 1..].to_owned(), project.text(&path)?);
        }
    }
    let exports = Exports::of(&files)?;
    Ok((files, exports))
}

/// A folder called `generated` holds nothing but what this command writes.
fn is_generated(path: &str) -> bool {
    path.contains("/generated/")
}

/// What a thread returned. Its panic becomes this thread's.
fn joined<T>(outcome: thread::Result<T>) -> T {
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn resolve(
    source: &Source,
    lock: Option<&Lock>,
    mut overlay: Overlay,
    options: &Options,
) -> Result<Api> {
    for path in &options.overlay {
        let file = path.display().to_string();
        overlay.add(&file, &decode(&file, &read(path)?)?)?;
    }
    // The project's overlay must fit the release that is pinned, or is about to be.
    let pin = &source.lock.pin;
    let pinned = pin.release.is_some()
        && (options.out.is_none() || lock.is_some_and(|lock| lock.pin == *pin));
    let strictness = if pinned {
        Strictness::Pinned
    } else {
        Strictness::Other
    };
    let mut api = Api::resolve(&source.lock.registry, &overlay, strictness)
        .map_err(|error| error.or_in(&source.file))?;
    if options.api.is_some() || !options.extensions.is_empty() {
        api.cut_down(options.api, &options.extensions)?;
        let kept = api
            .owners
            .iter()
            .filter(|(id, _)| !api.omitted.contains(id));
        eprintln!(
            "Keeping {}",
            Vec::from_iter(kept.map(|(_, owner)| owner.name.as_str())).join(", ")
        );
    }
    Ok(api)
}

fn generate(api: &Api, generator: &Generator, options: &Options) -> Result<Output> {
    if !options.raw_only {
        api.gaps.iter().for_each(|gap| eprintln!("note: {gap}"));
    }
    eprintln!(
        "Generating {} commands and {} constants",
        api.commands.len(),
        api.constants.len()
    );
    Ok(generator.bindings(&clbind_generator::Options {
        raw_only: options.raw_only,
    })?)
}

fn test(root: &Path) -> Result {
    eprintln!("Building and testing clbind");
    let cargo = std::env::var_os("CARGO").unwrap_or("cargo".into());
    let status = Command::new(cargo)
        .args(["test", "--package", "clbind"])
        .current_dir(root)
        .status()?;
    if !status.success() {
        return Err("the crate was generated, but `cargo test --package clbind` failed".into());
    }
    Ok(())
}
