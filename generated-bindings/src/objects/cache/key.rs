//! Everything that a program's binary depends on.

use super::entry::put;
use super::environment::Environment;
use crate::objects::program::SourceText;
use crate::objects::program::sources::without_comments;
use crate::{Context, Result};

/// What an entry is found by. All of it is stored in the entry and compared.
pub(super) struct Key {
    /// The source, the options, the devices and their drivers.
    pub(super) program: Vec<u8>,
    pub(super) environment: u128,
}

impl Key {
    /// `None` if the build may read a file or the clock. When in doubt, it may.
    pub(super) fn of(
        context: &Context,
        source: &SourceText,
        options: &str,
    ) -> Result<Option<Self>> {
        let source = &*source.text.to_string_lossy();
        let environment = Environment::current();
        if environment.has_other_inputs || has_other_inputs(source, options) {
            return Ok(None);
        }
        let platform = context.platform();
        let mut fields = vec![platform.name()?, platform.version()?];
        for device in context.cached_devices() {
            // Each extension is a macro of the compiler's.
            fields.extend([
                device.vendor()?,
                device.name()?,
                device.version()?,
                device.driver_version()?,
                device.extensions()?,
            ]);
        }
        let mut program = Vec::new();
        for field in [source, options]
            .into_iter()
            .chain(fields.iter().map(String::as_str))
        {
            put(&mut program, field.as_bytes());
        }
        Ok(Some(Self {
            program,
            environment: environment.hash,
        }))
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        [&self.program[..], &self.environment.to_le_bytes()].concat()
    }
}

fn has_other_inputs(source: &str, options: &str) -> bool {
    // This trigraph is a backslash to only some compilers, so where a comment ends is not known.
    if source.contains("??/") {
        return true;
    }
    let code = without_comments(source)
        .replace("??=", "#")
        .replace("%:", "#");
    let starts_reading = |rest: &str| {
        ["include", "import", "embed"]
            .iter()
            .any(|name| rest.trim_start().starts_with(name))
    };
    uses_impure_name(&code)
        || code.split('#').skip(1).any(starts_reading)
        || options_have_other_inputs(options)
}

/// Whether `text` has a word of the compiler's that reads a file or the clock.
fn uses_impure_name(text: &str) -> bool {
    [
        "__has_include",
        "__has_embed",
        "__DATE__",
        "__TIME",
        ".incbin",
    ]
    .iter()
    .any(|name| text.contains(name))
}

fn has_option(options: &str, starts: &[&str]) -> bool {
    options.split_ascii_whitespace().any(|option| {
        let option = option.trim_start_matches(['"', '\'']).replace("--", "-");
        starts.iter().any(|start| option.starts_with(start))
    })
}

/// Whether `options` surely make a compiler read a file or the clock.
pub(super) fn names_a_file_or_the_clock(options: &str) -> bool {
    uses_impure_name(options) || has_option(options, &["-include", "-imacros"])
}

/// Whether `options` may do so, counting those that pass others on.
pub(super) fn options_have_other_inputs(options: &str) -> bool {
    names_a_file_or_the_clock(options) || has_option(options, &["-X", "-Wp,", "@"])
}

#[cfg(test)]
mod tests {
    use super::has_other_inputs;

    #[test]
    fn finds_every_spelling_of_an_include() {
        for source in [
            "#include \"a.h\"",
            "  #  include<a.h>",
            "#/* one */ /* two\n */include NAME",
            "#inc\\\nlude \"a.h\"",
            "#inc\\ \r\nlude \"a.h\"",
            "%:include \"a.h\"",
            "??=inc??/\nlude \"a.h\"",
            "#import \"a.h\"",
            "#if __has_include(\"a.h\")\n#endif",
            "constant char built[] = __TIME__;",
        ] {
            assert!(has_other_inputs(source, ""), "{source:?}");
        }
        for options in [
            "-include a.h",
            "--include=a.h",
            "-imacros a.h",
            "@options",
            "-DWHEN=__DATE__",
        ] {
            assert!(has_other_inputs("", options), "{options:?}");
        }
    }

    #[test]
    fn caches_a_source_that_only_mentions_one() {
        let source = "// Important: this includes the border.\n/* #include <old.h> */\n#define N 4\n#pragma unroll\n";
        assert!(!has_other_inputs(
            source,
            "-cl-fast-relaxed-math -D X=1 -I include -DINCLUDE_BORDER"
        ));
    }
}
