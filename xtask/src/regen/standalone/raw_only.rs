//! Takes the objects out of the hand-written source.
//!
//! The raw layer is what `lib.rs` declares for every build. The objects are behind `cl11`.

use super::features_in;
use crate::Result;
use clbind_generator::Files;
use quote::ToTokens;
use syn::{Attribute, Item, parse_quote};

const ROOT: &str = "src/lib.rs";

/// The hand-written features that concern the raw layer.
pub const FEATURES: [&str; 2] = ["link", "trace"];

/// Leaves in `files` only the modules of the raw layer, and a root that declares only those.
pub fn cut_down(files: &mut Files) -> Result {
    let mut root = syn::parse_file(&files[ROOT]).map_err(|error| format!("{ROOT}: {error}"))?;
    root.items.retain(|item| match item {
        Item::Mod(item) => is_raw(&item.attrs),
        Item::Use(item) => is_raw(&item.attrs),
        _ => false,
    });
    root.attrs
        .retain(|attribute| !attribute.path().is_ident("doc"));
    root.attrs.insert(0, parse_quote!(#![doc = " The OpenCL C API in [`sys`], with typed constants, errors and name tables."]));
    let modules: Vec<String> = (root.items.iter())
        .filter_map(|item| match item {
            Item::Mod(module) => Some(format!("src/{}", module.ident)),
            _ => None,
        })
        .collect();
    let is_in = |path: &str, module: &String| {
        path.strip_prefix(module)
            .is_some_and(|rest| rest.starts_with(['.', '/']))
    };
    files.retain(|path, _| modules.iter().any(|module| is_in(path, module)));
    files.insert(ROOT.to_owned(), prettyplease::unparse(&root));
    Ok(())
}

fn is_raw(attributes: &[Attribute]) -> bool {
    let mut conditions = attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("cfg"));
    conditions.all(|cfg| {
        features_in(&cfg.to_token_stream().to_string()).all(|feature| FEATURES.contains(&feature))
    })
}
