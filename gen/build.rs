//! Lists the project's files that the program carries, so that it needs no checkout.
//!
//! A package can hold only what is in its own folder, so `carried/` has a symbolic link to each of
//! them. `cargo package` replaces a link with what it points to.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// Each entry of `carried/`, and its path in a checkout. A folder with a file called `Cargo.toml`
/// would be left out of the package, hence the manifests' other names.
const LINKS: [(&str, &str); 7] = [
    ("src", "generated-bindings/src"),
    ("crate.toml", "generated-bindings/Cargo.toml"),
    ("workspace.toml", "Cargo.toml"),
    ("cl.lock", "registry/cl.lock"),
    ("LICENSE-APACHE", "LICENSE-APACHE"),
    ("LICENSE-MIT", "LICENSE-MIT"),
    ("NOTICE", "NOTICE"),
];

fn main() -> io::Result<()> {
    let folder = |variable| PathBuf::from(env::var_os(variable).expect("Cargo sets it"));
    let package = folder("CARGO_MANIFEST_DIR");
    // On Windows, git by default checks a link out as a small text file.
    let links_work = package.join("carried/src").is_dir();
    let mut entries = Vec::new();
    for (link, name) in LINKS {
        let path = match links_work {
            true => format!("carried/{link}"),
            false => format!("../{name}"),
        };
        println!("cargo::rerun-if-changed={path}");
        list(&package, &path, name, &mut entries)?;
    }
    entries.sort();
    let table = format!("&[{}]", entries.concat());
    fs::write(folder("OUT_DIR").join("carried.rs"), table)
}

/// Adds an entry for the file at `path`, or for each hand-written file in that folder.
fn list(package: &Path, path: &str, name: &str, entries: &mut Vec<String>) -> io::Result<()> {
    if !package.join(path).is_dir() {
        let text = format!("include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), '/', {path:?}))");
        entries.push(format!("({name:?}, {text}),\n"));
        return Ok(());
    }
    for entry in fs::read_dir(package.join(path))? {
        let file = entry?.file_name().to_string_lossy().into_owned();
        if file != "generated" && !file.starts_with('.') {
            let path = format!("{path}/{file}");
            list(package, &path, &format!("{name}/{file}"), entries)?;
        }
    }
    Ok(())
}
