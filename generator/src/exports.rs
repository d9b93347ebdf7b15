//! The names that the hand-written source exports beside generated items, read from that source.
//!
//! A `cfg` is not evaluated, so an item has the same name whichever features are enabled.

use crate::Files;
use proc_macro2::TokenTree;
use std::collections::BTreeSet;
use syn::{Item, UseTree, Visibility};

/// The module that the generator writes.
const GENERATED: &str = "generated";

/// The module whose items `sys` re-exports.
const LIBRARY: [&str; 2] = ["raw", "library"];

/// The names that generated items must leave to hand-written ones. The default has none.
#[derive(Clone, Debug, Default)]
pub struct Exports {
    /// The names at the crate's root.
    pub(crate) root: BTreeSet<String>,
    /// The names in `sys`.
    pub(crate) sys: BTreeSet<String>,
}

impl Exports {
    /// Finds the exports of `source`, which is the hand-written files by their path from the crate's
    /// folder. Only the few modules that are re-exported with `*` are parsed.
    pub fn of(source: &Files) -> Result<Self, String> {
        let mut root = glob(source, Vec::new())?;
        // A generated type keeps its name where the source re-exports it to add documentation.
        let mentions_generated = |text: &str| text.contains(&format!("{GENERATED}::"));
        for (path, _) in source.iter().filter(|(_, text)| mentions_generated(text)) {
            for (path, name) in parse(source, path)?.iter().flat_map(imports) {
                if let Some(name) = name.filter(|_| path.iter().any(|part| part == GENERATED)) {
                    root.remove(&name);
                }
            }
        }
        let sys = glob(source, LIBRARY.map(String::from).into())?;
        Ok(Self { root, sys })
    }
}

/// The hand-written names that `use module::*` brings in.
fn glob(source: &Files, module: Vec<String>) -> Result<BTreeSet<String>, String> {
    let mut names = BTreeSet::new();
    let mut visited = BTreeSet::new();
    let mut pending = vec![module];
    while let Some(module) = pending.pop() {
        if module.first().is_some_and(|first| first == GENERATED) || !visited.insert(module.clone())
        {
            continue;
        }
        // At the root even a private item hides a generated one.
        let is_visible =
            |vis: &Visibility| module.is_empty() || !matches!(vis, Visibility::Inherited);
        for item in items(source, &module)? {
            let (vis, name) = match &item {
                Item::Const(it) => (&it.vis, &it.ident),
                Item::Enum(it) => (&it.vis, &it.ident),
                Item::Fn(it) => (&it.vis, &it.sig.ident),
                Item::Mod(it) => (&it.vis, &it.ident),
                Item::Static(it) => (&it.vis, &it.ident),
                Item::Struct(it) => (&it.vis, &it.ident),
                Item::Trait(it) => (&it.vis, &it.ident),
                Item::Type(it) => (&it.vis, &it.ident),
                Item::Union(it) => (&it.vis, &it.ident),
                Item::Use(it) if is_visible(&it.vis) => {
                    for (path, name) in imports(&item) {
                        match name {
                            Some(name) => names.extend([name]),
                            None => pending.push(absolute(&module, path)),
                        }
                    }
                    continue;
                }
                // A macro is not expanded, so it is taken to define each name that it is given.
                Item::Macro(it) if it.ident.is_none() => {
                    names.extend(it.mac.tokens.clone().into_iter().flat_map(identifiers));
                    continue;
                }
                _ => continue,
            };
            names.extend(is_visible(vis).then(|| name.to_string()));
        }
    }
    Ok(names)
}

/// The items of the module at this path from the crate's root.
fn items(source: &Files, module: &[String]) -> Result<Vec<Item>, String> {
    let Some((name, parent)) = module.split_last() else {
        return parse(source, "src/lib.rs");
    };
    let files = [".rs", "/mod.rs"].map(|end| format!("src/{}{end}", module.join("/")));
    if let Some(file) = files.iter().find(|file| source.contains_key(*file)) {
        return parse(source, file);
    }
    let inline = items(source, parent)?
        .into_iter()
        .find_map(|item| match item {
            Item::Mod(item) if item.ident == name => Some(item.content?.1),
            _ => None,
        });
    inline.ok_or_else(|| {
        let module = module.join("::");
        format!("`{module}` is re-exported with `*`, but is no module of the crate; name each item instead")
    })
}

fn parse(source: &Files, path: &str) -> Result<Vec<Item>, String> {
    let text = source
        .get(path)
        .ok_or_else(|| format!("{path} is missing"))?;
    let file = syn::parse_file(text).map_err(|error| format!("{path}: {error}"))?;
    Ok(file.items)
}

/// For each thing that a `use` imports, the path before it and its name. A `*` has no name.
fn imports(item: &Item) -> Vec<(Vec<String>, Option<String>)> {
    let Item::Use(item) = item else {
        return Vec::new();
    };
    let mut imports = Vec::new();
    let mut pending = vec![(Vec::new(), &item.tree)];
    while let Some((path, tree)) = pending.pop() {
        match tree {
            UseTree::Path(it) => {
                pending.push(([path, vec![it.ident.to_string()]].concat(), &it.tree))
            }
            UseTree::Group(it) => pending.extend(it.items.iter().map(|tree| (path.clone(), tree))),
            UseTree::Name(it) if it.ident == "self" => {
                imports.push((path.clone(), path.last().cloned()))
            }
            UseTree::Name(it) => imports.push((path, Some(it.ident.to_string()))),
            UseTree::Rename(it) => imports.push((path, Some(it.rename.to_string()))),
            UseTree::Glob(_) => imports.push((path, None)),
        }
    }
    imports
}

/// The path from the crate's root for a `path` that is written in `module`.
fn absolute(module: &[String], path: Vec<String>) -> Vec<String> {
    let mut absolute = module.to_vec();
    for part in path {
        match part.as_str() {
            "crate" => absolute.clear(),
            "super" => drop(absolute.pop()),
            "self" => {}
            _ => absolute.push(part),
        }
    }
    absolute
}

fn identifiers(token: TokenTree) -> Vec<String> {
    match token {
        TokenTree::Ident(name) => vec![name.to_string()],
        TokenTree::Group(group) => group.stream().into_iter().flat_map(identifiers).collect(),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::Exports;

    fn exports(root: &str) -> Result<Exports, String> {
        let source = [
            ("src/lib.rs", root),
            ("src/raw/library.rs", "pub fn load() {} fn open() {}"),
            (
                "src/objects/mod.rs",
                "use std::sync::Arc;
                 struct Private;
                 pub use {docs::Yarn, needle::{Eye, Point as Tip}, self::skein::*};
                 #[cfg(feature = \"cl20\")]
                 pub use inline::*;
                 mod inline { pub enum Knot {} pub use super::*; }",
            ),
            ("src/objects/docs.rs", "pub use crate::generated::Yarn;"),
            (
                "src/objects/skein.rs",
                "macro_rules! skeins { ($($name:ident)*) => { $(pub type $name = Private;)* } }
                 skeins! { Skein2 Skein4 }",
            ),
        ];
        Exports::of(&source.map(|(path, text)| (path.into(), text.into())).into())
    }

    #[test]
    fn globs_are_followed_to_every_name_that_is_written_by_hand() {
        let exports = exports("struct Hidden; pub use objects::*; pub use generated::*;").unwrap();
        assert_eq!(
            Vec::from_iter(exports.root),
            ["Eye", "Hidden", "Knot", "Skein2", "Skein4", "Tip"]
        );
        assert_eq!(Vec::from_iter(exports.sys), ["load"]);
    }

    #[test]
    fn a_glob_that_cannot_be_followed_is_an_error() {
        let error = exports("pub use bytemuck::*;").unwrap_err();
        assert!(error.starts_with("`bytemuck` is re-exported"), "{error}");
    }
}
