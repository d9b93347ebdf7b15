//! Programs of named files, embedded headers and a prelude.

use std::fs;

use clbind::{ErrorKind::*, *};
use clbind_tests::{DriverTest, TestResult, needs::*, tests};

use crate::common::*;
use crate::programs::{STORE, stored};

pub const TESTS: &[DriverTest] = tests![
    headers_are_found_by_their_paths,
    a_header_takes_effect_as_often_as_it_asks,
    the_log_names_the_file_and_the_line,
    a_header_that_cannot_be_included_is_named,
    byte_order_marks_and_line_ends_change_nothing,
    the_cache_keeps_the_program_and_its_warnings: CL12,
    a_header_on_disk_is_read_and_not_cached: CL12,
];

fn value(sources: &Sources, options: &str) -> TestResult<u32> {
    stored(&CONTEXT.build_sources(&sources.clone().file("store.cl", STORE), options)?)
}

fn headers_are_found_by_their_paths() -> TestResult {
    let main = "#include \"a.h\"\n#include <a.h>\n#include <deep.h>\n\
        #if __has_include(\"lib/b.h\") && !__has_include(<absent.h>)\n#define VALUE (A + TOP + B + DEEP + N)\n#endif";
    let sources = Sources::new()
        .file("src/main.cl", main)
        .header("src/a.h", "#include \"../lib/b.h\"\n#define A 1")
        .header("a.h", "#define TOP 20")
        .header("lib\\b.h", "#define B 300")
        .header("include/deep.h", "#define DEEP 4000")
        .prelude("#define HALF 25000")
        .prelude("#define N (2 * HALF)");
    fails(
        CONTEXT.build_sources(&sources, ""),
        Build,
        &["src/main.cl:3:", "deep.h"],
    );
    assert_eq!(value(&sources, "-I include")?, 54321);
    Ok(())
}

fn a_header_takes_effect_as_often_as_it_asks() -> TestResult {
    let main = r#"
        #ifdef EARLY
        #include "once.h"
        #include "guarded.h"
        #else
        // #include "absent.h"
        #endif
        #ifdef __cplusplus
        #include <vector>
        #endif
        constant uint items[] = {
            #include "guarded.h"
            #include "once.h"
            #include "each.h"
            #include "each.h"
            #include "again.h"
            #undef AGAIN
            #include "again.h"
            #include "self.h"
        };
        #define VALUE (sizeof(items) / sizeof(uint))"#;
    let sources = Sources::new()
        .prelude("#ifdef EARLY\n#define ITEM\n#else\n#define ITEM 0,\n#endif")
        .file("main.cl", main)
        .header("once.h", "#pragma once\n#include \"guarded.h\"\nITEM")
        .header(
            "guarded.h",
            "#ifndef G\n#define G\n#include \"once.h\"\nITEM\n#endif",
        )
        .header("each.h", "0,")
        .header("again.h", "#ifndef AGAIN\n#define AGAIN\n0,\n#endif")
        .header(
            "self.h",
            "0,\n#ifndef INNER\n#define INNER\n#include \"self.h\"\n#endif",
        )
        .file("store.cl", STORE);
    let program = CONTEXT.build_sources(&sources, "-Werror")?;
    assert_eq!(stored(&program)?, 8);
    program.build(&[], "-DEARLY")?;
    assert_eq!(stored(&program)?, 6);
    Ok(())
}

fn the_log_names_the_file_and_the_line() -> TestResult {
    let main = "#if 0\n#include \"lib/größe.h\"\n#endif\nconstant int b = typo;\n\
        #include \"lib/größe.h\" /* two\nlines */\nconstant int c = typo;";
    let sources = Sources::new()
        .prelude("\nconstant int p = typo;")
        .file("my kernels/main.cl", main)
        .header("lib/größe.h", "#pragma once\n\nconstant int a = typo;")
        .file("input.cl", "constant int d = typo;");
    let places = [
        "<prelude>:2:",
        "my kernels/main.cl:4:",
        "lib/größe.h:3:",
        "main.cl:7:",
        "input.cl:1:",
    ];
    let error = fails(CONTEXT.build_sources(&sources, ""), Build, &places);
    assert!(error.device_reports()[0].log.contains(places[2]));

    let program = CONTEXT.build_sources(&sources, "-Dtypo=1")?;
    fails(program.build(&[], ""), Build, &places);
    assert!(program.build_log(&DEVICE)?.contains(places[2]));
    Ok(())
}

fn a_header_that_cannot_be_included_is_named() -> TestResult {
    for (header, words) in [
        ("\n#include \"absent.h\"", ["a.h:2:", "absent.h"]),
        ("\n#include \"a.h\"", ["a.h:2:", "inside itself"]),
        ("\n#if 1\n", ["a.h:2:", "no #endif"]),
        ("\n/* open", ["a.h:2:", "not closed"]),
    ] {
        let sources = Sources::new()
            .file(
                "main.cl",
                "#ifndef SKIP\n#include \"a.h\"\n#endif\n#define VALUE 1",
            )
            .header("a.h", header);
        fails(CONTEXT.build_sources(&sources, ""), Build, &words);
        assert_eq!(value(&sources, "-DSKIP")?, 1);
    }
    Ok(())
}

fn byte_order_marks_and_line_ends_change_nothing() -> TestResult {
    let header = "#pragma once\n#define VALUE \\\n (N + sizeof(\"\u{FEFF}\")) // the end";
    for line_end in ["\r\n", "\r"] {
        let saved = |text: &str| format!("\u{FEFF}{}", text.replace('\n', line_end));
        let options = saved("-DN=M\n\t-w\n");
        let sources = Sources::new()
            .prelude(saved("#define M 5"))
            .file("main.cl", saved("#include \"a.h\"\n"))
            .header("a.h", saved(header));
        assert_eq!(value(&sources, &options)?, 9);
        let plain = ["#define M 5\n", header, "\n", STORE].map(saved).concat();
        assert_eq!(stored(&CONTEXT.build(&plain, &options)?)?, 9);
    }
    Ok(())
}

fn the_cache_keeps_the_program_and_its_warnings() -> TestResult {
    let folder = tempfile::tempdir()?;
    let cache = ProgramCache::open(&folder)?;
    // A driver's own cache may keep no warnings, so each run has a source of its own.
    let first = fastrand::u32(..1 << 30);
    for (value, expected) in [(first, "Stored"), (first, "Loaded"), (first + 1, "Stored")] {
        let header = format!(
            "#ifndef __OPENCL_VERSION__\n#include <stdint.h>\n#endif\n#warning mind the gap\n#define VALUE {value}"
        );
        let sources = Sources::new()
            .file("main.cl", format!("#include \"a.h\"\n{STORE}"))
            .header("a.h", header);
        let (program, outcome) = cache.build_sources_with_outcome(&CONTEXT, &sources, "")?;
        assert_eq!(format!("{outcome:?}"), expected);
        assert_eq!(stored(&program)?, value);
        let log = program.build_log(&DEVICE)?;
        assert!(
            log.contains("a.h:4:") && log.contains("mind the gap"),
            "{log}"
        );
    }
    Ok(())
}

fn a_header_on_disk_is_read_and_not_cached() -> TestResult {
    let folder = tempfile::tempdir()?;
    let cache = ProgramCache::open(folder.path().join("cache"))?;
    let options = format!("-I {}", folder.path().display());
    let sources = Sources::new().file("main.cl", format!("#include <disk.h>\n{STORE}"));
    fs::write(folder.path().join("disk.h"), "#define VALUE 3\n")?;
    let (program, outcome) = cache.build_sources_with_outcome(&CONTEXT, &sources, &options)?;
    assert!(matches!(outcome, CacheOutcome::Uncacheable), "{outcome:?}");
    assert_eq!(stored(&program)?, 3);
    Ok(())
}
