//! What `regen --out` keeps of the hand-written source and its documentation.

use crate::scratch::{Scratch, contents};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// The hand-written files of the crate in `folder`.
fn hand_written(scratch: &Scratch, folder: &str) -> BTreeMap<PathBuf, String> {
    let mut files = contents(&scratch.path(folder).join("src"));
    files.retain(|path, _| !path.starts_with("generated"));
    files
}

fn manifest(scratch: &Scratch, folder: &str) -> toml::Table {
    scratch
        .read(&format!("{folder}/Cargo.toml"))
        .parse()
        .unwrap()
}

/// Writes a subset to `out`, and checks that the features in its source and in its table of features
/// are its own. Returns the hand-written source, and the part of it that is `lib.rs`.
#[track_caller]
fn subset(scratch: &Scratch, options: &str) -> (String, String) {
    scratch.succeeds(&format!("regen --out out {options}"));
    let source: String = hand_written(scratch, "out").into_values().collect();
    let features = manifest(scratch, "out")["features"].clone();
    let features = features.as_table().unwrap();
    for rest in source.split("feature = \"").skip(1) {
        let (name, _) = rest.split_once('"').unwrap();
        // The names of `target_feature`s, such as `avx2`, are not the crate's.
        let is_foreign = source.contains(&format!("target_feature = \"{name}\""));
        assert!(features.contains_key(name) || is_foreign, "{name}");
    }
    assert!(!source.contains("cfg(test)") && !source.contains("#[test]"));

    let root = scratch.read("out/src/lib.rs");
    let (_, table) = root.split_once("| Feature | Adds |").unwrap();
    let cells = table.lines().filter_map(|row| row.split('|').nth(1));
    let mut listed = Vec::from_iter(cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)));
    listed.push("default");
    listed.sort();
    let mut expected = Vec::from_iter(features.keys());
    expected.sort();
    assert_eq!(listed, expected);
    (source, root)
}

#[test]
fn a_lower_version_has_neither_the_code_nor_the_links_of_later_ones() {
    let scratch = Scratch::new();
    let (source, root) = subset(&scratch, "--api 1.2");
    assert!(source.contains("pub struct ProgramCache") && source.contains("// SAFETY:"));
    assert!(!source.contains("pub struct Svm") && !source.contains("[`Svm`]"));
    assert!(root.contains("The default is `cl12`.") && root.contains("[`Buffer`]"));

    let (source, root) = subset(&scratch, "--api 1.1");
    assert!(source.contains("pub struct Buffer") && !source.contains("pub struct ProgramCache"));
    assert!(root.contains("The default is `cl11`."));
}

#[test]
fn an_extension_keeps_its_own_code_and_is_on_by_default() {
    let (source, root) = subset(
        &Scratch::new(),
        "--api 1.2 --extensions cl_khr_command_buffer",
    );
    assert!(source.contains("pub struct Recording") && !source.contains("pub struct Usm"));
    assert!(root.contains("The default is `cl12`, `cl_khr_command_buffer`."));
}

#[test]
fn a_crate_without_objects_does_not_mention_them() {
    let scratch = Scratch::new();
    for options in ["--raw-only --api 1.2", "--api 1.0"] {
        let (source, root) = subset(&scratch, options);
        assert!(source.contains("pub struct Error") && !source.contains("pub struct Platform("));
        assert!(root.contains("[`sys`]"));
        for word in ["objects", "Queue", "Buffer`]", "launch", "Safe"] {
            assert!(!root.contains(word), "{word} in\n{root}");
        }
        let manifest = manifest(&scratch, "out");
        assert!(manifest["dependencies"].get("bytemuck").is_none());
        assert!(manifest["features"].get("half").is_none());
    }
}

#[test]
fn a_subset_with_every_feature_loses_no_documentation() {
    let scratch = Scratch::new();
    scratch.succeeds("regen --out whole");
    let manifest = manifest(&scratch, "whole");
    let extensions = manifest["features"]["all-extensions"].as_array().unwrap();
    let extensions = Vec::from_iter(extensions.iter().filter_map(toml::Value::as_str));
    scratch.succeeds(&format!(
        "regen --out all --extensions {}",
        extensions.join(",")
    ));

    let all = hand_written(&scratch, "all");
    for (path, text) in hand_written(&scratch, "whole") {
        // These are the crate's summary and its default.
        let differs =
            |line: &str| line.contains("Khronos registry") || line.contains("The default is");
        let mut lines = text.lines().filter(|line| !differs(line));
        let lost = lines.find(|line| !all[&path].contains(line));
        assert_eq!(lost, None, "{}", path.display());
    }
}

#[test]
#[ignore = "thorough: it compiles and documents several crates"]
fn subsets_and_their_documentation_compile_without_a_warning() {
    let scratch = Scratch::new();
    for subset in [
        "--raw-only",
        "--api 1.0",
        "--api 1.1 --name old-cl",
        "--api 1.2",
        "--api 1.2 --extensions cl_khr_gl_event,cl_khr_command_buffer",
        "--api 1.1 --extensions cl_intel_unified_shared_memory,cl_khr_d3d11_sharing",
        "--api 1.2 --extensions cl_ext_image_from_buffer",
        "--extensions cl_intel_unified_shared_memory --raw-only",
    ] {
        scratch.succeeds(&format!("regen --out out {subset}"));
        scratch.cargo("out", "check");
        scratch.cargo("out", "check --all-features");
        scratch.cargo("out", "doc --no-deps --all-features");
    }
}
