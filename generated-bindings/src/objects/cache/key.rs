//! Everything that a program's binary depends on.

use super::entry::put;
use crate::{Context, Result};

/// Variables through which drivers take further build options.
const DRIVER_OPTIONS: [&str; 3] = [
    "POCL_EXTRA_BUILD_FLAGS",
    "AMD_OCL_BUILD_OPTIONS",
    "AMD_OCL_BUILD_OPTIONS_APPEND",
];

/// The whole key is stored in the entry and compared, so no hash collision can give a wrong binary.
pub(super) fn of(context: &Context, source: &str, options: &str) -> Result<Vec<u8>> {
    let platform = context.platform();
    let mut fields = vec![platform.name()?, platform.version()?];
    for device in context.cached_devices() {
        fields.extend([
            device.vendor()?,
            device.name()?,
            device.version()?,
            device.driver_version()?,
        ]);
    }
    fields.extend(driver_options());
    let mut key = Vec::new();
    for field in [source, options]
        .into_iter()
        .chain(fields.iter().map(String::as_str))
    {
        put(&mut key, field.as_bytes());
    }
    Ok(key)
}

fn driver_options() -> [String; 3] {
    DRIVER_OPTIONS.map(|name| {
        std::env::var_os(name)
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    })
}

/// Whether the build may read a file or the clock. When in doubt, it may.
pub(super) fn has_other_inputs(source: &str, options: &str) -> bool {
    let options = format!("{options} {}", driver_options().join(" "));
    let source = splice_lines(
        &source
            .replace("??/", "\\")
            .replace("??=", "#")
            .replace("%:", "#"),
    );
    let is_impure = |text: &str| {
        ["__has_include", "__has_embed", "__DATE__", "__TIME"]
            .iter()
            .any(|name| text.contains(name))
    };
    let starts_reading = |rest: &str| {
        ["include", "import", "embed"]
            .iter()
            .any(|name| skip_blanks(rest).starts_with(name))
    };
    let reads_a_file = |option: &str| {
        let option = option.trim_start_matches(['"', '\'']).replace("--", "-");
        ["-include", "-imacros", "-X", "-Wp,", "@"]
            .iter()
            .any(|start| option.starts_with(start))
    };
    is_impure(&source)
        || is_impure(&options)
        || source
            .match_indices('#')
            .any(|(at, _)| starts_reading(&source[at + 1..]))
        || options.split_ascii_whitespace().any(reads_a_file)
}

/// Joins the lines that end in a backslash, which compilers also take with blanks after it.
fn splice_lines(source: &str) -> String {
    let mut spliced = String::with_capacity(source.len());
    for line in source.replace("\r\n", "\n").split_inclusive(['\n', '\r']) {
        spliced += line.trim_end().strip_suffix('\\').unwrap_or(line);
    }
    spliced
}

fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        match text
            .strip_prefix("/*")
            .and_then(|comment| comment.split_once("*/"))
        {
            Some((_, rest)) => text = rest,
            None => return text,
        }
    }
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
        let source = "// Important: this includes the border.\n#define N 4\n#pragma unroll\n";
        assert!(!has_other_inputs(
            source,
            "-cl-fast-relaxed-math -D X=1 -I include -DINCLUDE_BORDER"
        ));
    }
}
