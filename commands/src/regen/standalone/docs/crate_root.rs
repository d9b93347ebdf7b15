//! What `lib.rs` says about the crate as a whole: its summary, its features and its default.

use super::super::edits::Edits;
use super::super::manifest::Manifest;
use crate::Result;

const TABLE_HEADER: &str = "//! | Feature | Adds |\n//! |---|---|\n";

/// The lint that `lib.rs` allows in builds with fewer features than the default.
const BROKEN_LINKS: &str = "allow(rustdoc::broken_intra_doc_links)";

/// The most extensions that the table names one by one.
const MAX_NAMED: usize = 8;

/// `root`, which is the text of `lib.rs`, made true of the crate that has this manifest.
pub fn rewrite(root: &str, manifest: &Manifest, has_objects: bool) -> Result<String> {
    let missing = || format!("the crate's docs need a table that starts with\n{TABLE_HEADER}");
    let mut edits = Edits::new(root);
    let summary = format!("//! {}.", manifest.description());
    edits.replace(0..root.find('\n').ok_or_else(missing)?, &summary);

    let start = root.find(TABLE_HEADER).ok_or_else(missing)? + TABLE_HEADER.len();
    let lines = root[start..].split_inclusive('\n');
    let rows = Vec::from_iter(lines.take_while(|line| line.starts_with("//! |")));
    let end = start + rows.concat().len();
    edits.replace(start..end, &feature_rows(&rows, manifest, has_objects));

    let mut line_start = end;
    for line in root[end..].lines() {
        let range = line_start..line_start + line.len();
        line_start = range.end + 1;
        if line.starts_with("#![") && line.contains(BROKEN_LINKS) {
            match manifest.versions().last() {
                Some(newest) => {
                    let attribute =
                        format!("#![cfg_attr(not(feature = {newest:?}), {BROKEN_LINKS})]");
                    edits.replace(range, &attribute);
                }
                None => edits.remove_with_comments(range),
            }
        }
    }
    Ok(edits.finish())
}

/// The table's rows, and a sentence about the default. A hand-written feature keeps its row of `old`.
fn feature_rows(old: &[&str], manifest: &Manifest, has_objects: bool) -> String {
    let quoted =
        |names: &[&str]| Vec::from_iter(names.iter().map(|name| format!("`{name}`"))).join(", ");
    let (versions, extensions) = (manifest.versions(), manifest.extensions());
    let mut text = String::new();
    if let Some(oldest) = versions.first() {
        let objects = has_objects.then(|| format!(" The objects need `{oldest}`."));
        text += &format!(
            "//! | {} | That version of OpenCL and those before it.{} |\n",
            quoted(&versions),
            objects.unwrap_or_default(),
        );
    }
    if let Some(first) = extensions.first() {
        let names = match extensions.len() {
            ..=MAX_NAMED => quoted(&extensions),
            _ => format!("`{first}` and so on"),
        };
        text += &format!("//! | {names}, `all-extensions` | One extension, or all |\n");
    }
    let hand_written = manifest.hand_written_features();
    let is_kept = |row: &&str| {
        row.split('`')
            .nth(1)
            .is_some_and(|name| hand_written.contains(&name))
    };
    text.extend(old.iter().copied().filter(is_kept));
    text + &match &manifest.default_features()[..] {
        [] => "//!\n//! No feature is on by default.\n".to_owned(),
        default => format!("//!\n//! The default is {}.\n", quoted(default)),
    }
}
