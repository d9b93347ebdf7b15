//! The Rust side: the declarations of `clbind::sys`, as a file that compiles by itself.

use std::fs;

use clbind_tests::TestResult;
use quote::ToTokens;
use syn::Item;

const FOLDER: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../generated-bindings/src/generated/sys"
);

/// Every constant, type and macro, whatever its feature.
pub fn source() -> TestResult<String> {
    let mut source = String::from("use core::ffi::{c_char, c_void}; use crate as sys;\n");
    for entry in fs::read_dir(FOLDER)? {
        let path = entry?.path();
        if path.ends_with("functions.rs") || path.ends_with("link.rs") {
            continue;
        }
        for mut item in syn::parse_file(&fs::read_to_string(path)?)?.items {
            let attributes = match &mut item {
                Item::Const(item) => &mut item.attrs,
                Item::Fn(item) => &mut item.attrs,
                Item::Struct(item) => &mut item.attrs,
                Item::Type(item) => &mut item.attrs,
                _ => continue,
            };
            attributes.retain(|attribute| attribute.path().is_ident("repr"));
            source += &format!("{}\n", item.to_token_stream());
        }
    }
    Ok(source)
}
