//! `regen --out`

use crate::scratch::{Scratch, TINY, contents};

fn source(scratch: &Scratch, folder: &str) -> String {
    contents(&scratch.path(folder).join("src/generated"))
        .into_values()
        .collect()
}

#[test]
fn a_subset_has_what_was_asked_for_and_what_that_depends_on() {
    let scratch = Scratch::new();
    let checkout = scratch.snapshot();
    scratch.succeeds(
        "regen --out out --name my-cl --api 1.2 --extensions cl_khr_gl_event,cl_khr_semaphore",
    );
    let mut after = scratch.snapshot();
    after.retain(|path, _| !path.starts_with("out"));
    assert!(after == checkout);

    let manifest: toml::Table = scratch.read("out/Cargo.toml").parse().unwrap();
    assert_eq!(manifest["package"]["name"].as_str(), Some("my-cl"));
    let mut features: Vec<_> = manifest["features"]
        .as_table()
        .unwrap()
        .keys()
        .filter(|name| name.starts_with("cl"))
        .collect();
    features.sort();
    assert_eq!(
        features,
        [
            "cl11",
            "cl12",
            "cl_khr_gl_event",
            "cl_khr_gl_sharing",
            "cl_khr_semaphore"
        ]
    );
    let source = source(&scratch, "out");
    for kept in [
        "clCreateImage",
        "clCreateFromGLBuffer",
        "clCreateEventFromGLsyncKHR",
        "CL_DEPTH_STENCIL",
    ] {
        assert!(source.contains(kept), "{kept}");
    }
    for cut in [
        "cl_pipe_properties",
        "CL_DEVICE_UUID",
        "clCreateCommandBufferKHR",
    ] {
        assert!(!source.contains(cut), "{cut}");
    }
}

#[test]
fn a_version_or_extension_that_does_not_exist_is_refused() {
    let scratch = Scratch::new();
    scratch.refuses(
        "regen --out out --extensions cl_khr_gl_shring",
        "the nearest is `cl_khr_gl_sharing`",
    );
    scratch.refuses(
        "regen --out out --api 1.3",
        "no version 1.3, only 1.0, 1.1, 1.2",
    );
}

#[test]
fn only_files_that_it_wrote_are_replaced_or_removed() {
    let scratch = Scratch::new();
    scratch.write("out/Cargo.toml", "mine");
    scratch.refuses("regen --out out --api 1.0", "Cargo.toml");
    scratch.refuses(
        "regen --out generated-bindings --api 1.0",
        "were not generated",
    );
    std::fs::remove_file(scratch.path("out/Cargo.toml")).unwrap();

    scratch.succeeds("regen --out out --api 2.0");
    scratch.succeeds("regen --out out --api 2.0 --check");
    let (mine, edited, unwanted) = ["mine", "cl20", "cl12"]
        .map(|name| format!("out/src/generated/sys/{name}.rs"))
        .into();
    scratch.write(&mine, scratch.read(&unwanted));
    scratch.write(&edited, "mine now");
    scratch.refuses("regen --out out --api 2.1", "cl20.rs");
    scratch.refuses("regen --out out --api 1.1 --check", "cl12.rs");
    scratch.succeeds("regen --out out --api 1.1");
    assert!(scratch.path(mine).exists() && !scratch.path(unwanted).exists());
    assert_eq!(scratch.read(&edited), "mine now");
}

#[test]
fn a_crate_from_an_earlier_layout_of_the_source_is_brought_up_to_date() {
    let scratch = Scratch::new();
    // A module that has since become a folder, and one that has moved to another.
    let earlier = ["raw/library.rs", "memory/pool.rs"];
    let earlier = earlier.map(|path| format!("generated-bindings/src/{path}"));
    earlier.iter().for_each(|path| scratch.write(path, ""));
    scratch.succeeds("regen --out old --api 1.1");
    assert!(scratch.path("old/src/memory/pool.rs").exists());

    for path in earlier {
        std::fs::remove_file(scratch.path(path)).unwrap();
    }
    scratch.succeeds("regen --out old --api 1.1");
    scratch.succeeds("regen --out new --api 1.1");
    assert!(contents(&scratch.path("old")) == contents(&scratch.path("new")));
    assert!(!scratch.path("old/src/memory").exists());
}

#[test]
fn a_list_of_files_cannot_reach_outside_its_folder() {
    let scratch = Scratch::new();
    scratch.write("out/.clbind-files", "clbind-files 1\n0 ../NOTICE\n");
    scratch.refuses(
        "regen --out out --api 1.0",
        ".clbind-files:2: expected a fingerprint and a path inside",
    );
}

#[test]
fn a_registry_gives_the_same_crate_however_it_was_saved() {
    let scratch = Scratch::new();
    scratch.write("clean.xml", TINY);
    scratch.write(
        "saved.xml",
        format!(
            "\u{feff}{}",
            TINY.replace("  ", "\t").replace('\n', "\r\n\r\n")
        ),
    );
    scratch.succeeds("regen --out clean --registry clean.xml");
    scratch.succeeds("regen --out saved --registry saved.xml");
    assert!(source(&scratch, "clean").contains("clKnitACME"));
    assert!(contents(&scratch.path("clean")) == contents(&scratch.path("saved")));
}
