//! The links from Markdown to Rust items, in the forms ``[`Path`]`` and `[text](Path)`.

use std::ops::Range;

pub struct Link<'a> {
    /// Where the whole link stands.
    pub range: Range<usize>,
    /// What the reader sees.
    pub text: &'a str,
    /// The item, with no generics, brackets or prefix such as `fn@`.
    pub path: &'a str,
}

pub fn links(markdown: &str) -> impl Iterator<Item = Link<'_>> {
    let openings = markdown.match_indices('[').map(|(at, _)| at);
    openings
        .filter(|at| !is_in_code(markdown, *at))
        .filter_map(|at| link_at(markdown, at))
}

/// Whether `position` is between backticks.
pub fn is_in_code(markdown: &str, position: usize) -> bool {
    markdown[..position].matches('`').count() % 2 == 1
}

fn link_at(markdown: &str, start: usize) -> Option<Link<'_>> {
    let mut closings = markdown[start..]
        .match_indices(']')
        .map(|(at, _)| start + at);
    let closing = closings.find(|at| !is_in_code(markdown, *at))?;
    let text = &markdown[start + 1..closing];
    let (target, end) = match markdown[closing + 1..].strip_prefix('(') {
        Some(rest) => {
            let target = rest.split_once(')')?.0;
            (target, closing + "]()".len() + target.len())
        }
        None => (text.strip_prefix('`')?, closing + 1),
    };
    let target = target.rsplit('@').next()?;
    let path = target.split(['`', '<', '(', '!', '#']).next()?;
    // An address on the web has other characters than these.
    let is_path = !path.is_empty() && path.chars().all(is_in_path);
    is_path.then_some(Link {
        range: start..end,
        text,
        path,
    })
}

pub fn is_in_path(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == ':'
}
