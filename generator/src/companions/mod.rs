//! What is generated beside the crate: the porting guide and the tests that need the registry.

mod porting;
mod wrapper_tests;

use crate::context::Context;
use crate::render::{self, File};
use clbind_registry::Api;
use std::collections::BTreeMap;

/// Generates the porting guide and the generated tests, by their path from the workspace's root.
pub fn generate_companions(api: &Api) -> Result<BTreeMap<String, String>, String> {
    let cx = &Context::new(api);
    let rows = &porting::rows(cx);
    let mut files = render::all(&[
        File {
            path: "tests/tests/porting/generated/mod.rs".into(),
            emit: Box::new(|| porting::test(rows)),
        },
        File {
            path: "tests/tests/mock/generated/mod.rs".into(),
            emit: Box::new(|| wrapper_tests::all(cx)),
        },
    ])?;
    files.insert("docs/porting.md".into(), porting::guide(cx, rows));
    Ok(files)
}
