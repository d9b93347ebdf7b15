//! The paths by which sources include each other.

/// The parts of `path` inside `folder`, without `.`, and with `..` only at the start.
///
/// An absolute path starts with an empty part.
#[inline]
pub(super) fn resolve<'a>(folder: &[&'a str], path: &'a str) -> Vec<&'a str> {
    let is_absolute = path.starts_with(['/', '\\']);
    let mut parts = if is_absolute {
        vec![""]
    } else {
        folder.to_vec()
    };
    for part in path.split(['/', '\\']) {
        match (part, parts.last()) {
            ("" | ".", _) | ("..", Some(&"")) => {}
            ("..", Some(&last)) if last != ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts
}

/// The folders that the `-I` options name, in their order.
#[inline]
pub(super) fn include_folders(options: &str) -> Vec<String> {
    let mut is_quoted = false;
    let words = options.split(|character: char| {
        is_quoted ^= character == '"';
        !is_quoted && (character.is_whitespace() || character == '\u{FEFF}')
    });
    let mut words = (words.filter(|word| !word.is_empty())).map(|word| word.replace('"', ""));
    let mut folders = Vec::new();
    while let Some(word) = words.next() {
        match word.strip_prefix("-I") {
            Some("") => folders.extend(words.next()),
            Some(folder) => folders.push(folder.into()),
            None => {}
        }
    }
    folders
}

/// The name in `"name"` or `<name>` at the start of `text`, whether it is in quotes, and the rest.
#[inline]
pub(super) fn split_header_name(text: &str) -> Option<(&str, bool, &str)> {
    let is_quoted = text.starts_with('"');
    let (name, rest) = match is_quoted {
        true => text[1..].split_once('"')?,
        false => text.strip_prefix('<')?.split_once('>')?,
    };
    Some((name, is_quoted, rest))
}
