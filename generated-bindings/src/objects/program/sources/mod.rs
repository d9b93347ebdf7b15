//! Programs of several named files, which need not exist on disk.
//!
//! OpenCL 1.1 has no embedded headers, and later drivers each look for them in their own way. So the
//! files become one text, with each header in the place of its `#include`. `#line` directives keep the
//! names and the numbers of the lines.
//!
//! No macro is expanded and no condition is evaluated here. That is left to the driver, which knows its
//! own macros, and lets the program be built again with other options.

mod file;
mod join;
mod lines;
mod log;
mod path;
#[cfg(test)]
mod tests;

#[cfg(feature = "cache")]
pub(crate) use lines::without_comments;

use super::create::SourceText;
use crate::{Context, Program, Result};
pub(crate) use join::OtherIncludes;

/// The OpenCL C of one program: named files, the headers that they include, and text in front of them.
///
/// Build it with [`Context::build_sources`], or through `ProgramCache`. It works on every driver, and
/// the build log names these files and their lines.
///
/// ```no_run
/// # fn main() -> clbind::Result<()> {
/// # let context = clbind::Queue::preferred()?.context()?;
/// # let radius = 2;
/// # macro_rules! include_str { ($path:literal) => { "" } }
/// let sources = clbind::Sources::new()
///     .prelude(format!("#define RADIUS {radius}"))
///     .file("blur.cl", include_str!("blur.cl"))
///     .header("lib/color.h", include_str!("lib/color.h"));
/// let program = context.build_sources(&sources, "")?;
/// # Ok(())
/// # }
/// ```
///
/// # Includes
///
/// The names are paths, with `/` or `\`. `#include "name"` looks among them beside the including file,
/// then in each `-I` folder of the options, and then at the top. `#include <name>` skips the first step.
/// Include guards, `#pragma once` and `__has_include` work as usual.
///
/// Any other include is left to the driver, which looks on disk if it is in an active branch. So is one
/// whose name comes from a macro.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Sources {
    prelude: String,
    texts: Vec<NamedText>,
    include_folders: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct NamedText {
    name: String,
    text: String,
    /// Whether it is only compiled where it is included.
    is_header: bool,
}

impl Sources {
    /// No sources yet.
    #[inline]
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file to compile. The files are compiled as one unit, in the order of these calls.
    pub fn file(self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.with(name.into(), text.into(), false)
    }

    /// Adds a file that is compiled only where an `#include` names it.
    pub fn header(self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.with(name.into(), text.into(), true)
    }

    /// Adds lines in front of all the files, after those of earlier calls. The log calls them `<prelude>`.
    pub fn prelude(mut self, text: impl AsRef<str>) -> Self {
        self.prelude += text.as_ref();
        if !self.prelude.ends_with('\n') {
            self.prelude.push('\n');
        }
        self
    }

    /// Adds a folder among the names, in which includes are looked for before the options' `-I` folders.
    pub(crate) fn include_folder(mut self, folder: impl Into<String>) -> Self {
        self.include_folders.push(folder.into());
        self
    }

    #[inline]
    fn with(mut self, name: String, text: String, is_header: bool) -> Self {
        self.texts.push(NamedText {
            name,
            text,
            is_header,
        });
        self
    }

    /// The one text that the driver gets for a build with `options`.
    #[inline]
    pub(crate) fn joined(
        &self,
        options: &str,
        other_includes: OtherIncludes,
    ) -> Result<SourceText> {
        let text = join::join(self, options, other_includes)?;
        Ok(SourceText {
            rewrite_log: Some(log::with_file_names),
            ..SourceText::new(&text)?
        })
    }
}

impl Context {
    /// Like [`build`](Self::build), for named files and their headers.
    #[inline]
    pub fn build_sources(&self, sources: &Sources, options: &str) -> Result<Program> {
        let source = sources.joined(options, OtherIncludes::Keep)?;
        self.build_text(None, source, options)
    }
}
