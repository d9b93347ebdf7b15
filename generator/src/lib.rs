//! Turns a resolved OpenCL API into Rust source text. It does no I/O.

mod companions;
mod context;
mod layout;
mod manifest;
mod mock;
mod naming;
mod objects;
mod raw;
mod render;
mod reserved;

use clbind_registry::Api;
use context::Context;
use layout::Layout;
use std::collections::BTreeMap;

pub use companions::generate_companions;
pub use mock::generate_mock;
pub use render::BANNER;

/// What to generate.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Leave out objects, getters, struct conversions, property lists and extension tables.
    pub raw_only: bool,
}

/// Everything that is generated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// Each file's text, by its path from the workspace's root.
    pub files: BTreeMap<String, String>,
    /// The lines of the manifest's `[features]` table that come from the registry.
    pub features: String,
}

/// Generates the bindings for `api`. An error is a fault of the generator's, not of its input.
pub fn generate(api: &Api, options: &Options) -> Result<Output, String> {
    let cx = Context::new(api);
    let mut layout = Layout::new(&cx);
    raw::add(&cx, &mut layout);
    if !options.raw_only {
        objects::add(&cx, &mut layout);
    }
    Ok(Output {
        files: render::all(&layout.into_files())?,
        features: manifest::features(&cx),
    })
}
