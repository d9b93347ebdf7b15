//! Building, compiling and linking a program again, also one from the cache.

use std::thread;

use clbind::{ErrorKind::*, *};
use clbind_tests::{DriverTest, TestResult, needs::*, tests};

use crate::common::*;
use crate::programs::{STORE, compiled, stored};

pub const TESTS: &[DriverTest] = tests![
    a_launch_keeps_its_code_while_the_program_is_built_again,
    a_program_recovers_from_a_failed_build,
    a_compiled_program_is_compiled_again_after_a_link: CL12,
    threads_build_query_and_launch_one_program: THREADS,
    a_cache_hit_behaves_as_a_miss: CL12,
];

fn a_launch_keeps_its_code_while_the_program_is_built_again() -> TestResult {
    let queue = CONTEXT.queue()?;
    let program = CONTEXT.build(STORE, "-DVALUE=1")?;
    let mut out = CONTEXT.buffer_zeroed::<u32>(1)?;
    let store = program.kernel("store")?;
    let start = CONTEXT.user_event()?;
    launch!(queue.after(&[&start]), store, 1, (&mut out,))?;
    fails(program.build(&[], "-DVALUE=2"), InvalidInput, &["kernels"]);
    drop(store);
    program.build(&[], "-DVALUE=2")?;
    start.complete()?;
    assert_eq!(queue.read_vec(&out)?, [1]);
    assert_eq!(stored(&program)?, 2);
    Ok(())
}

fn a_program_recovers_from_a_failed_build() -> TestResult {
    let program = CONTEXT.program(STORE)?;
    for value in [3, 4] {
        fails(program.build(&[], ""), Build, &["VALUE"]);
        assert!(program.kernel("store").is_err());
        program.build(&[], &format!("-DVALUE={value}"))?;
        assert_eq!(stored(&program)?, value);
    }
    Ok(())
}

fn a_compiled_program_is_compiled_again_after_a_link() -> TestResult {
    let unit = compiled(STORE, "-DVALUE=5", &[])?;
    let first = CONTEXT.link(&[], "", &[&unit])?;
    unit.compile(&[], "-DVALUE=6", &[])?;
    let second = CONTEXT.link(&[], "", &[&unit])?;
    unit.build(&[], "-DVALUE=7")?;
    fails(first.build(&[], ""), InvalidInput, &["link"]);
    assert_eq!(
        [stored(&first)?, stored(&second)?, stored(&unit)?],
        [5, 6, 7]
    );
    Ok(())
}

fn threads_build_query_and_launch_one_program() -> TestResult {
    let program = CONTEXT.build(STORE, "-DVALUE=8")?;
    thread::scope(|scope| {
        for value in [8, 9] {
            let program = &program;
            scope.spawn(move || {
                for _ in 0..3 {
                    if let Err(error) = program.build(&[], &format!("-DVALUE={value}")) {
                        assert_eq!(error.kind(), InvalidInput, "{error}");
                    }
                    assert!(!program.binaries().unwrap()[0].is_empty());
                    assert!([8, 9].contains(&stored(program).unwrap()));
                }
            });
        }
    });
    Ok(())
}

fn a_cache_hit_behaves_as_a_miss() -> TestResult {
    let folder = tempfile::tempdir()?;
    let cache = ProgramCache::open(&folder)?;
    let source = format!("#warning mind the gap\n{STORE}");
    let mut answers = Vec::new();
    for expected in ["Stored", "Loaded"] {
        let (program, outcome) = cache.build_with_outcome(&CONTEXT, &source, "-DVALUE=10")?;
        assert_eq!(format!("{outcome:?}"), expected);
        answers.push([
            program.source()?,
            program.build_log(&DEVICE)?,
            program.build_options(&DEVICE)?,
            program.kernel("store")?.arg_type_name(0)?,
        ]);
        assert_eq!(stored(&program)?, 10);
        program.build(&[], "-DVALUE=11")?;
        assert_eq!(stored(&program)?, 11);
        program.compile(&[], "-DVALUE=12", &[])?;
        assert_eq!(stored(&CONTEXT.link(&[], "", &[&program])?)?, 12);
    }
    assert_eq!(answers[0], answers[1]);
    Ok(())
}
