//! Holds the crate's imports to the layers that `objects/mod.rs` lists.

use std::fs;
use std::path::{Path, PathBuf};

use clbind_tests::TestResult;

/// The layer of every module of `objects` that the table does not name.
const PUBLIC_OBJECTS: u32 = 6;

/// The public objects, which a module reaches through the crate's root.
const OBJECT_TYPES: &[&str] = &[
    "Buffer",
    "Commands",
    "Context",
    "Device",
    "Event",
    "Image",
    "Kernel",
    "MemObject",
    "Program",
    "Queue",
    "Sampler",
];

fn source_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../generated-bindings/src")
}

/// Each Rust file at or under `path`, with its code and without its comments.
fn code_under(path: &Path) -> TestResult<Vec<(PathBuf, String)>> {
    if path.is_file() {
        let text = fs::read_to_string(path)?;
        let code = text.lines().filter(|line| !line.trim().starts_with("//"));
        return Ok(vec![(path.to_owned(), code.collect::<Vec<_>>().join(" "))]);
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(path)? {
        files.extend(code_under(&entry?.path())?);
    }
    Ok(files)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
}

/// The names that follow `prefix` in `code`, alone or in braces.
fn names_after<'a>(code: &'a str, prefix: &str) -> Vec<&'a str> {
    let mut names = Vec::new();
    for rest in code.split(prefix).skip(1) {
        match rest.split_once('}') {
            Some((list, _)) if rest.starts_with('{') => names.extend(words(list)),
            _ => names.extend(words(rest).next()),
        }
    }
    names
}

fn layer_of(module: &str, table: &str) -> u32 {
    let listed = table.lines().find_map(|row| {
        let mut cells = row.strip_prefix("//! |")?.split('|');
        let layer = cells.next()?.trim().parse().ok()?;
        cells
            .next()?
            .contains(&format!("`{module}`"))
            .then_some(layer)
    });
    listed.unwrap_or(PUBLIC_OBJECTS)
}

#[test]
fn no_module_of_the_objects_imports_from_a_higher_layer() -> TestResult {
    let objects = source_folder().join("objects");
    let table = fs::read_to_string(objects.join("mod.rs"))?;
    assert_eq!(layer_of("support", &table), 1, "the table was not found");

    let mut upward = Vec::new();
    for entry in fs::read_dir(&objects)? {
        let path = entry?.path();
        let module = path.file_stem().unwrap_or_default().to_string_lossy();
        let layer = layer_of(&module, &table);
        for (file, code) in code_under(&path)? {
            let modules = names_after(&code, "crate::objects::").into_iter();
            let mut names: Vec<_> = modules
                .filter(|name| layer_of(name, &table) > layer)
                .collect();
            if layer < PUBLIC_OBJECTS {
                let types = names_after(&code, "crate::").into_iter();
                names.extend(types.filter(|name| OBJECT_TYPES.contains(name)));
            }
            upward.extend(
                names
                    .iter()
                    .map(|name| format!("{}: {name}", file.display())),
            );
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
    Ok(())
}

#[test]
fn the_raw_layer_knows_no_object() -> TestResult {
    let files = code_under(&source_folder().join("raw"))?;
    assert!(!files.is_empty());
    for (file, code) in files {
        for name in names_after(&code, "crate::") {
            let is_object = name == "objects" || OBJECT_TYPES.contains(&name);
            assert!(!is_object, "{} imports {name}", file.display());
        }
    }
    Ok(())
}
