//! What one file's directives say about including it.

use super::lines::{Line, split, split_word};
use super::path;
use crate::objects::quirks::WHOLE_SOURCE_IN_LOGS;

pub(super) struct File<'a> {
    /// Its name as a C string, with the quotes.
    pub(super) quoted_name: String,
    pub(super) path: Vec<&'a str>,
    pub(super) lines: Vec<Line<'a>>,
    pub(super) guard: Option<Guard>,
    /// A line and what it leaves unfinished, which would otherwise run on into the next file.
    pub(super) flaw: Option<(usize, &'static str)>,
}

/// An `#ifndef` around the whole file, which starts by defining its macro.
pub(super) struct Guard {
    pub(super) name: String,
    /// The indices of the `#ifndef` and of the `#endif` among the lines.
    pub(super) ends: [usize; 2],
}

/// What a directive does to the nesting of conditions.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Branch {
    If,
    Else,
    End,
}

impl Line<'_> {
    #[inline]
    pub(super) fn branch(&self) -> Option<Branch> {
        match self.directive()?.0 {
            "if" | "ifdef" | "ifndef" => Some(Branch::If),
            "elif" | "elifdef" | "elifndef" | "else" => Some(Branch::Else),
            "endif" => Some(Branch::End),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn is_pragma_once(&self) -> bool {
        self.directive() == Some(("pragma", "once")) || self.code.trim() == "_Pragma(\"once\")"
    }

    /// The macro that this line tests for being undefined, if it does nothing else.
    #[inline]
    fn undefined_macro(&self) -> Option<&str> {
        let operand = match self.directive()? {
            ("ifndef", operand) => operand,
            ("if", condition) => match split_word(condition.strip_prefix('!')?) {
                ("defined", operand) => operand.trim_start_matches('(').trim_end_matches(')'),
                _ => return None,
            },
            _ => return None,
        };
        match split_word(operand) {
            (name, "") => Some(name),
            _ => None,
        }
    }

    /// The macro that this line defines or undefines.
    #[inline]
    pub(super) fn changed_macro(&self) -> Option<&str> {
        match self.directive()? {
            ("define" | "undef", rest) => Some(split_word(rest).0),
            _ => None,
        }
    }
}

impl<'a> File<'a> {
    #[inline]
    pub(super) fn new(name: &'a str, text: &'a str) -> Self {
        let lines = split(text);
        Self {
            // A log must not take the file for the whole text.
            quoted_name: match WHOLE_SOURCE_IN_LOGS.contains(&name) {
                true => quoted(&format!("./{name}")),
                false => quoted(name),
            },
            path: path::resolve(&[], name),
            guard: find_guard(&lines),
            flaw: find_flaw(&lines),
            lines,
        }
    }

    #[inline]
    pub(super) fn folder(&self) -> &[&'a str] {
        &self.path[..self.path.len().saturating_sub(1)]
    }
}

/// `text` as a C string.
#[inline]
pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

#[inline]
fn find_guard(lines: &[Line<'_>]) -> Option<Guard> {
    let is_significant = |line: &Line<'_>| !line.code.trim().is_empty() && !line.is_pragma_once();
    let mut rest = lines
        .iter()
        .enumerate()
        .filter(|(_, line)| is_significant(line));
    let (start, test) = rest.next()?;
    let name = test.undefined_macro()?;
    let (directive, definition) = rest.next()?.1.directive()?;
    if directive != "define" || split_word(definition).0 != name {
        return None;
    }
    let mut depth = 0usize;
    while let Some((index, line)) = rest.next() {
        match (line.branch(), depth) {
            (Some(Branch::If), _) => depth += 1,
            (Some(Branch::Else), 0) => return None,
            (Some(Branch::End), 0) => {
                return rest.next().is_none().then(|| Guard {
                    name: name.into(),
                    ends: [start, index],
                });
            }
            (Some(Branch::End), _) => depth -= 1,
            _ => {}
        }
    }
    None
}

#[inline]
fn find_flaw(lines: &[Line<'_>]) -> Option<(usize, &'static str)> {
    let mut open = Vec::new();
    for line in lines {
        match line.branch() {
            _ if line.has_open_comment => return Some((line.number, "this comment is not closed")),
            Some(Branch::If) => open.push(line.number),
            Some(_) if open.is_empty() => return Some((line.number, "this directive has no #if")),
            Some(Branch::End) => drop(open.pop()),
            _ => {}
        }
    }
    Some((open.pop()?, "this condition has no #endif"))
}
