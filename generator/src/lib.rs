//! Turns a resolved OpenCL API into Rust source text. It does no I/O.

mod context;
mod exports;
mod layout;
mod manifest;
mod mock_driver;
mod naming;
mod objects;
mod porting;
mod raw;
mod render;
mod reserved;
mod wrapper_tests;

use clbind_registry::Api;
use context::Context;
use layout::Layout;
use std::collections::BTreeMap;

pub use exports::Exports;
pub use render::BANNER;

/// Each file's text, by its path, with `/` between the parts.
pub type Files = BTreeMap<String, String>;

/// What to generate.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Leave out objects, getters, struct conversions, property lists and extension tables.
    pub raw_only: bool,
}

/// The generated part of the crate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// Each file's text, by its path from the workspace's root.
    pub files: Files,
    /// The lines of the manifest's `[features]` table that come from the registry.
    pub features: String,
}

/// An API whose items have been given their Rust names.
///
/// Paths are from the workspace's root. An error is a fault of the generator's, not of its input.
pub struct Generator<'a>(Context<'a>);

impl<'a> Generator<'a> {
    /// Names the items of `api`, clear of what the hand-written source exports.
    pub fn new(api: &'a Api, exports: &Exports) -> Self {
        Self(Context::new(api, exports))
    }

    /// Generates the bindings.
    pub fn bindings(&self, options: &Options) -> Result<Output, String> {
        let cx = &self.0;
        let mut layout = Layout::new(cx);
        raw::add(cx, &mut layout);
        if !options.raw_only {
            objects::add(cx, &mut layout);
        }
        Ok(Output {
            files: render::all(&layout.into_files())?,
            features: manifest::features(cx),
        })
    }

    /// Generates the entries of the tests' mock driver.
    pub fn mock_driver(&self) -> Result<Files, String> {
        mock_driver::files(&self.0)
    }

    /// Generates the porting guide, and the test that everything it names exists.
    pub fn porting_guide(&self) -> Result<Files, String> {
        porting::files(&self.0)
    }

    /// Generates a test for each extension wrapper.
    pub fn wrapper_tests(&self) -> Result<Files, String> {
        wrapper_tests::files(&self.0)
    }
}
