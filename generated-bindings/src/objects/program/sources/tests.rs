//! What needs no compiler to check. The driver tests compile the joined text.

use super::join::{OtherIncludes, join};
use super::log::with_file_names;
use super::{Sources, path};

fn joined(sources: &Sources) -> String {
    join(sources, "", OtherIncludes::Keep).unwrap()
}

#[test]
fn only_real_directives_include() {
    for (line, is_included) in [
        ("#include \"a.h\"", true),
        ("\t# /* why */ include<a.h> // and /* this", true),
        ("/* two\nlines */ #inc\\ \nlude \"./b/../a.h\"", true),
        ("char *s = \"/*\\\"\", c = '\"';\n#include \"a.h\"", true),
        ("#if 0\nit's text\n#endif\n#include \"a.h\"", true),
        ("// #include \"a.h\"", false),
        ("// joined \\\n#include \"a.h\"", false),
        ("/*\n#include \"a.h\"\n*/", false),
        ("int x; /*\n*/ #include \"a.h\"", false),
        ("#define TEXT \\\n#include \"a.h\"", false),
        ("#include \"b/a.h\"", false),
    ] {
        let sources = Sources::new().file("main.cl", line).header("a.h", "BODY");
        assert_eq!(joined(&sources).contains("BODY"), is_included, "{line}");
    }
}

#[test]
fn shared_headers_do_not_multiply() {
    for guard in [
        "#pragma once\nBODY",
        "// Licence\n#if !defined(NAME)\n#define NAME\nBODY\n#endif",
    ] {
        let mut sources = Sources::new().file("main.cl", "#include <40a>");
        for level in 1..=40 {
            for side in ["a", "b"] {
                let below = format!("#include <{0}a>\n#include <{0}b>\nint x;", level - 1);
                let text = guard.replace("NAME", &format!("H{level}{side}"));
                sources = sources.header(format!("{level}{side}"), text.replace("BODY", &below));
            }
        }
        assert_eq!(joined(&sources).matches("int x;").count(), 79);
    }
}

#[test]
fn a_log_that_counts_the_whole_text_gets_files_and_lines() {
    let sources = Sources::new()
        .prelude("\nIN_PRELUDE")
        .file(
            "main.cl",
            "#if 0\n#include \"a.h\"\n#endif\n#include \"a.h\"\nIN_MAIN\n#line 70\nMOVED",
        )
        .file("dir\\last.cl", "/*\n#line 9\n*/\nIN_LAST")
        .header("a.h", "#pragma once\r\n\r\nIN_HEADER");
    let text = joined(&sources);
    for (word, expected) in [
        ("IN_PRELUDE", "<prelude>:2"),
        ("IN_HEADER", "a.h:3"),
        ("IN_MAIN", "main.cl:5"),
        ("MOVED", "main.cl:70"),
        ("IN_LAST", "dir\\last.cl:4"),
    ] {
        let line = text[..text.rfind(word).unwrap()].matches('\n').count() + 1;
        let log = format!("<kernel>:{line}:5: error: x\n<kernel>:{line}:1: note: <kernel>: y");
        let rewritten = format!("{expected}:5: error: x\n{expected}:1: note: <kernel>: y");
        assert_eq!(with_file_names(&log, &text), rewritten);
    }
}

#[test]
fn bad_sources_are_named() {
    let main = || Sources::new().file("main.cl", "");
    for (sources, words) in [
        (Sources::new().header("a.h", ""), "no file to compile"),
        (
            main().header("./main.cl", "other"),
            "two different sources are named `./main.cl`",
        ),
        (main().header("a.h", "\n\0"), "a.h:2: the source has a NUL"),
        (main().header("", ""), "not the name of a file"),
        (main().header("a\nb", ""), "not the name of a file"),
    ] {
        let message = join(&sources, "", OtherIncludes::Keep)
            .unwrap_err()
            .to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn include_folders_come_in_any_spelling() {
    let folders = path::include_folders("-DI=1 -Ia  -I b\r\n-I\"c d\" -I \"e\"");
    assert_eq!(folders, ["a", "b", "c d", "e"]);
}
