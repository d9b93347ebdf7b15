//! Puts the names of the files into the log of a driver that ignores `#line`.

use super::lines::split;
use crate::objects::quirks::WHOLE_SOURCE_IN_LOGS;

const INCLUDED_FROM: &str = "In file included from ";

/// From this line of the joined text on, the lines are those of a file.
struct Start {
    line: usize,
    name: String,
    line_in_file: usize,
}

/// `log` with a file's name and line for each line number of `source`, which is the joined text.
///
/// That text starts with `#line`, so the log of a driver that heeds the directive stays as it is.
#[inline]
pub(super) fn with_file_names(log: &str, source: &str) -> String {
    let starts = find_starts(source);
    let rewrite = |message: &str| with_file_name(message, &starts).unwrap_or(message.into());
    log.split_inclusive('\n').map(rewrite).collect()
}

/// Rewrites a line of a log such as `<kernel>:12:5: error: ...`.
#[inline]
fn with_file_name(message: &str, starts: &[Start]) -> Option<String> {
    let (before, place) = match message.strip_prefix(INCLUDED_FROM) {
        Some(place) => (INCLUDED_FROM, place),
        None => ("", message),
    };
    let (name, place) = place.split_once(':')?;
    let (line, rest) = place.split_once(':')?;
    let line = line
        .parse()
        .ok()
        .filter(|_| WHOLE_SOURCE_IN_LOGS.contains(&name))?;
    let start = starts[..starts.partition_point(|start| start.line <= line)].last()?;
    let line_in_file = start.line_in_file.saturating_add(line - start.line);
    Some(format!("{before}{}:{line_in_file}:{rest}", start.name))
}

#[inline]
fn find_starts(source: &str) -> Vec<Start> {
    let mut starts = Vec::new();
    let mut name = String::new();
    for line in split(source) {
        if let Some((number, quoted_name)) = line.position() {
            if let Some(inner) = quoted_name.and_then(|name| name.get(1..name.len() - 1)) {
                name = inner.replace("\\\"", "\"").replace("\\\\", "\\");
            }
            starts.push(Start {
                line: line.next_number,
                name: name.clone(),
                line_in_file: number as usize,
            });
        }
    }
    starts
}
