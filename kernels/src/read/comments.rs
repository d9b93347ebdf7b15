//! The comment that goes with a declaration.
//!
//! Clang's versions disagree on that, and all of them lose a comment that an `#if` separates from its
//! kernel. So the comments are found in the text.

use super::text::{comments_in, with_plain_blanks};
use crate::clang::{Cursor, Place};
use crate::model::Comment;
use clang_sys::{CXCursor_EnumConstantDecl, CXCursor_MacroDefinition, CXCursor_ParmDecl};
use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;

/// The comments of each file that has been asked about.
#[derive(Default)]
pub struct Comments(RefCell<HashMap<String, File>>);

struct File {
    text: Vec<u8>,
    comments: Vec<Range<usize>>,
}

/// How many bytes may lie between a comment and what it is about.
const MAX_GAP: usize = 500;

impl Comments {
    /// The comment above `cursor`, or else the one that ends its line.
    pub fn of(&self, cursor: Cursor) -> Comment {
        let is_in_list = matches!(cursor.kind(), CXCursor_ParmDecl | CXCursor_EnumConstantDecl);
        let may_lie_between = |gap: &str| match cursor.kind() {
            _ if is_in_list => gap.trim().is_empty(),
            CXCursor_MacroDefinition => gap.lines().rev().skip(1).all(is_conditional),
            _ => !gap.contains([';', '{', '}']) && gap.lines().all(is_conditional_or_code),
        };
        let above = self.find(cursor.start(), |file, start| {
            file.above(start, &may_lie_between)
        });
        above
            .or_else(|| self.find(cursor.end(), File::behind))
            .unwrap_or_default()
    }

    fn find(
        &self,
        place: Option<Place>,
        find: impl FnOnce(&File, usize) -> Option<Range<usize>>,
    ) -> Option<Comment> {
        let Place { file, offset } = place?;
        let mut files = self.0.borrow_mut();
        let file = files.entry(file).or_insert_with_key(|path| {
            // The build options are no file, and have no comments.
            let text = with_plain_blanks(std::fs::read(path).unwrap_or_default());
            File {
                comments: comments_in(&text),
                text,
            }
        });
        let comments = &file.comments[find(file, offset)?];
        let texts = comments.iter().map(|range| file.slice(range.clone()));
        Some(without_markers(texts))
    }
}

fn is_conditional(line: &str) -> bool {
    let directive = line.trim_start().strip_prefix('#').map(str::trim_start);
    directive.is_some_and(|name| {
        ["if", "el", "endif"]
            .iter()
            .any(|start| name.starts_with(start))
    })
}

fn is_conditional_or_code(line: &str) -> bool {
    is_conditional(line) || !line.trim_start().starts_with('#')
}

impl File {
    fn slice(&self, range: Range<usize>) -> String {
        String::from_utf8_lossy(&self.text[range]).replace("\r\n", "\n")
    }

    fn starts_its_line(&self, comment: usize) -> bool {
        let before = self.text[..self.comments[comment].start]
            .rsplit(|byte| *byte == b'\n')
            .next();
        before.unwrap_or_default().trim_ascii().is_empty()
    }

    /// The indices of the comments on the lines right above `start`.
    fn above(&self, start: usize, may_lie_between: &dyn Fn(&str) -> bool) -> Option<Range<usize>> {
        let last = self
            .comments
            .partition_point(|comment| comment.end <= start)
            .checked_sub(1)?;
        let end = self.comments[last].end;
        if start - end > MAX_GAP || !self.starts_its_line(last) {
            return None;
        }
        let gap = self.slice(end..start);
        let mut first = last;
        while first > 0 && self.starts_its_line(first - 1) {
            let between = self.slice(self.comments[first - 1].end..self.comments[first].start);
            if !between.trim().is_empty() || between.matches('\n').count() > 1 {
                break;
            }
            first -= 1;
        }
        // A comment that opens the file, and stands apart, is about the file.
        let opens_file = || {
            let before = &self.text[..self.comments[first].start];
            before.trim_ascii().is_empty()
        };
        let code = gap.trim_start();
        let stands_apart = gap[..gap.len() - code.len()].matches('\n').count() > 1;
        (may_lie_between(code) && !(stands_apart && opens_file())).then_some(first..last + 1)
    }

    /// The index of the comment that follows `end` on its line.
    fn behind(&self, end: usize) -> Option<Range<usize>> {
        let next = self.comments.partition_point(|comment| comment.start < end);
        let gap = &self.text[end.min(self.text.len())..self.comments.get(next)?.start];
        gap.iter()
            .all(|byte| b" \t,;){".contains(byte))
            .then_some(next..next + 1)
    }
}

/// The text of comments that follow each other, without their markers and their rules of `=` or `-`.
fn without_markers(comments: impl Iterator<Item = String>) -> Comment {
    let is_in_marker = |character| matches!(character, '/' | '*' | '!');
    let mut lines = Vec::new();
    for comment in comments {
        let is_block = comment.starts_with("/*");
        let text = match is_block {
            true => comment.trim_end_matches('/').trim_end_matches('*'),
            false => &comment,
        };
        let text = text.trim_start_matches(is_in_marker);
        let text = text.strip_prefix("< ").unwrap_or(text);
        let has_stars = text
            .lines()
            .skip(1)
            .all(|line| line.trim_start().starts_with('*') || line.trim().is_empty());
        for (index, line) in text.split('\n').enumerate() {
            let line = match index {
                0 if is_block => format!(" {}", line.trim_start()),
                1.. if has_stars => line.trim_start().trim_start_matches('*').to_owned(),
                1.. => format!(" {}", line.trim_start()),
                0 => line.to_owned(),
            };
            let is_rule = line
                .chars()
                .all(|character| "=-*/#_~+ \t\r".contains(character));
            lines.push(if is_rule {
                String::new()
            } else {
                line.trim_end().replace('\t', "    ")
            });
        }
    }
    let indent = |line: &String| line.len() - line.trim_start_matches(' ').len();
    let shared = lines
        .iter()
        .filter(|line| !line.is_empty())
        .map(indent)
        .min();
    let Some(shared) = shared else {
        return Comment::default();
    };
    Comment(
        lines
            .iter()
            .map(|line| line.get(shared..).unwrap_or_default().to_owned())
            .collect(),
    )
}
