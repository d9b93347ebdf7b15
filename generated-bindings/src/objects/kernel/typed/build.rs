//! What a build of generated kernels can be given at run time.

use crate::{Context, Program, Result, Sources};
use std::fmt;

type Builder<'a> = Box<dyn Fn(&Context, &Sources, &str) -> Result<Program> + Send + Sync + 'a>;

/// What a generated `Kernels::build_with` adds to the build.
///
/// ```
/// let build = clbind::typed::Build::new()
///     .options("-cl-mad-enable -D RADIUS=3")
///     .prelude("#define WEIGHT(x) (1.0f / (1.0f + (x)))");
/// ```
///
/// Neither may change a kernel's signature or a struct. The build fails if one does.
#[derive(Default)]
#[must_use]
pub struct Build<'a> {
    pub(super) options: String,
    pub(super) prelude: String,
    /// A function, so that a program that names no cache compiles none.
    through_cache: Option<Builder<'a>>,
}

impl<'a> Build<'a> {
    /// A build that adds nothing.
    #[inline]
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds build options. A `-D` here takes the place of the generator's for the same macro.
    #[inline]
    pub fn options(mut self, options: &str) -> Self {
        self.options.extend([" ", options]);
        self
    }

    /// Adds lines in front of the source, after those of earlier calls.
    #[inline]
    pub fn prelude(mut self, text: &str) -> Self {
        self.prelude.extend([text, "\n"]);
        self
    }

    /// Takes the program from `cache` if it is there, and otherwise stores it there.
    #[cfg(feature = "cache")]
    #[inline]
    pub fn cache(mut self, cache: &'a crate::ProgramCache) -> Self {
        self.through_cache = Some(Box::new(|context, sources, options| {
            cache.build_sources(context, sources, options)
        }));
        self
    }

    /// Whether an option or the text in front defines the macro `name`.
    #[inline]
    pub(super) fn defines(&self, name: &str) -> bool {
        let starts_with_name = |text: &str| words(text).next() == Some(name);
        self.options.split("-D").skip(1).any(starts_with_name)
            || self.prelude.split("define ").skip(1).any(starts_with_name)
    }

    #[inline]
    pub(super) fn run(
        &self,
        context: &Context,
        sources: &Sources,
        options: &str,
    ) -> Result<Program> {
        match &self.through_cache {
            Some(build) => build(context, sources, options),
            None => context.build_sources(sources, options),
        }
    }
}

/// The identifiers and numbers in `text`.
#[inline]
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(|character: char| !character.is_alphanumeric() && character != '_');
    parts.filter(|word| !word.is_empty())
}

impl fmt::Debug for Build<'_> {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Build")
            .field("options", &self.options.trim_start())
            .field("prelude", &self.prelude)
            .field("cache", &self.through_cache.is_some())
            .finish()
    }
}
