//! Makes the hand-written documentation true of a standalone crate.

mod comment;
pub mod crate_root;
mod items;
mod links;

pub use items::Items;

/// The Rust source `text`, with doc comments that say nothing of the items that the crate lacks.
pub fn without_absent_items(text: &str, items: &Items) -> String {
    let lines = Vec::from_iter(text.lines());
    let mut new = String::new();
    for run in lines.chunk_by(|a, b| marker(a) == marker(b)) {
        let Some(marker) = marker(run[0]) else {
            new.extend(run.iter().flat_map(|line| [line, "\n"]));
            continue;
        };
        let contents = run.iter().map(|line| &line[marker.len()..]);
        let contents = contents.map(|line| line.strip_prefix(' ').unwrap_or(line));
        let markdown = Vec::from_iter(contents).join("\n");
        // An empty last line sets a re-export's documentation apart from the item's own.
        let body = markdown.trim_end_matches('\n');
        let cut = comment::without_absent_items(body, &|path| items.lacks(path));
        for line in [&cut, &markdown[body.len()..]].concat().split('\n') {
            new.extend([format!("{marker} {line}").trim_end(), "\n"]);
        }
    }
    new
}

/// The indentation and the `///` or `//!` of a line of documentation.
fn marker(line: &str) -> Option<&str> {
    let code = line.trim_start();
    let is_documentation = code.starts_with("///") || code.starts_with("//!");
    is_documentation.then(|| &line[..line.len() - code.len() + "///".len()])
}
