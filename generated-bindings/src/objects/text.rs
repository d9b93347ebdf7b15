//! Searching the short ASCII texts that drivers give.
//!
//! The standard library's searchers are large, and a debug build would compile them into every program.

/// What follows the first `part` in `text`, in any case.
pub(crate) fn after<'a>(text: &'a str, part: &str) -> Option<&'a str> {
    let mut rest = text.as_bytes();
    while let Some((head, tail)) = rest.split_at_checked(part.len()) {
        if head.eq_ignore_ascii_case(part.as_bytes()) {
            return text.get(text.len() - tail.len()..);
        }
        rest = &rest[1..];
    }
    None
}

/// `text` without `prefix`, if it has that.
#[inline]
pub(crate) fn without<'a>(text: &'a str, prefix: &str) -> &'a str {
    text.strip_prefix(prefix).unwrap_or(text)
}

/// Adds `entry` to a list that is separated by commas.
pub(crate) fn append(list: &mut String, entry: &str) {
    if !list.is_empty() {
        list.push_str(", ");
    }
    list.push_str(entry);
}
