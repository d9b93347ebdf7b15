//! Lists the README and the pages under `docs/`, so that a new page is tested without being named.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    println!("cargo::rerun-if-changed=../../docs");
    println!("cargo::rerun-if-changed=../../README.md");

    let mut modules = String::new();
    for entry in fs::read_dir(&root)?.chain(fs::read_dir(root.join("docs"))?) {
        let path = entry?.path();
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some(page) = file.strip_suffix(".md") {
            let module = page.to_lowercase().replace('-', "_");
            modules += &format!("#[doc = include_str!({path:?})] mod {module}_md {{}}\n");
        }
    }
    let folder = env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
    fs::write(Path::new(&folder).join("pages.rs"), modules)
}
