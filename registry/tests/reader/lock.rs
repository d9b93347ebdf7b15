use crate::{line_of, lock_of, tiny};
use clbind_registry::{Lock, TypeKind};
use expect_test::expect_file;

#[test]
fn the_invented_registry_matches_its_snapshot() {
    expect_file!["../fixtures/tiny.lock"].assert_eq(&lock_of(tiny()).to_string());
}

#[test]
fn a_lock_reads_back_as_it_was_written() {
    let lock = lock_of(tiny());
    for text in [
        lock.to_string(),
        format!("\u{feff}{lock}").replace('\n', "\r\n"),
    ] {
        assert_eq!(Lock::parse("cl.lock", text.as_bytes()).unwrap(), lock);
    }
}

#[test]
fn a_lock_cut_at_any_byte_is_refused() {
    let text = lock_of(tiny()).to_string();
    for length in 0..text.trim_end().len() {
        assert!(
            Lock::parse("cl.lock", &text.as_bytes()[..length]).is_err(),
            "cut at {length}"
        );
    }
}

#[test]
fn a_damaged_lock_is_refused_at_the_damaged_line() {
    let clean = lock_of(tiny()).to_string();
    for (from, to, cause) in [
        ("clbind-lock 1", "clbind-lock 2", "version 2"),
        ("pin ab", "pin xb", "not a SHA-256"),
        (" v1.0 ", " ../v1.0 ", "not a tag"),
        ("foreign LoomHandle", "<<<<<<< HEAD", "`<<<<<<<`"),
        ("0x10DF", "0x10DG", "not a valid number"),
        ("use clRewind", "use clRewnid", "did you mean `clRewind`"),
        (" experimental", " tentative", "unknown field `tentative`"),
        (
            "typedef cl_uint cl_yarn_info",
            "typedef cl_unit cl_yarn_info",
            "`cl_unit` is not defined",
        ),
    ] {
        let text = clean.replacen(from, to, 1);
        let error = Lock::parse("cl.lock", text.as_bytes()).unwrap_err();
        assert!(error.cause.contains(cause), "{error}");
        assert_eq!(
            (&*error.file, error.line),
            ("cl.lock", line_of(&text, to)),
            "{error}"
        );
    }
}

#[test]
fn the_projects_lock_has_the_whole_of_v3_1_1() {
    let Lock { pin, registry } = Lock::parse("cl.lock", include_bytes!("../../cl.lock")).unwrap();
    assert_eq!(pin.release.unwrap().tag, "v3.1.1");
    let structs = registry
        .types
        .values()
        .filter(|ty| matches!(ty.kind, TypeKind::Struct(_)))
        .count();
    assert_eq!(
        (registry.commands.len(), registry.constants.len(), structs),
        (252, 1333, 18)
    );
    assert_eq!(
        (
            registry.features.len(),
            registry.extensions.len(),
            registry.macros.len()
        ),
        (8, 146, 21)
    );
    let since = |name: &str| {
        registry.commands[name]
            .deprecated
            .unwrap()
            .since
            .unwrap()
            .to_string()
    };
    assert_eq!(
        [since("clCreateImage2D"), since("clEnqueueTask")],
        ["1.2", "2.0"]
    );
}
