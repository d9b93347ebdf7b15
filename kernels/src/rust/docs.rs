//! Comments from OpenCL C as rustdoc that shows the same text.
//!
//! A comment was not written as Markdown. Taken for it, its code would become a doctest, and its
//! brackets links or HTML. So a paragraph that has any such thing goes into a block of plain text.

use super::code::{Code, lines};
use crate::model::Comment;

impl Code {
    /// Documents the next item with `comment`. `summary`, which is Markdown, stands in for a missing one.
    pub fn docs(&mut self, comment: &Comment, summary: &str) {
        let lines = Vec::from_iter(comment.0.iter().map(|line| printable(line)));
        let paragraphs = lines
            .split(|line| line.trim().is_empty())
            .filter(|lines| !lines.is_empty());
        let mut markdown = Vec::new();
        for paragraph in paragraphs {
            let text = paragraph.join("\n");
            if paragraph.iter().all(|line| is_prose(line)) {
                markdown.push(text);
                continue;
            }
            // Rustdoc's lists show an item's first paragraph, unless that is a block.
            if markdown.is_empty() {
                markdown.push(summary.to_owned());
            }
            let longest_run = text.split(|character| character != '`').map(str::len).max();
            let fence = "`".repeat(longest_run.unwrap_or(0).max(2) + 1);
            markdown.push(format!("{fence}text\n{text}\n{fence}"));
        }
        if markdown.is_empty() {
            markdown.push(summary.to_owned());
        }
        for line in markdown.join("\n\n").lines() {
            self.lines(format!("/// {line}").trim_end());
        }
    }

    /// Documents the next item with Markdown of our own.
    pub fn summary(&mut self, summary: &str) {
        lines!(self, "/// {}", printable(summary));
    }
}

/// `text` without the control characters that rustc refuses in a comment, or that would end it.
pub fn printable(text: &str) -> String {
    let changes_direction =
        |character| matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    text.replace(
        |character: char| character.is_control() || changes_direction(character),
        "",
    )
}

/// Whether Markdown shows this line of a paragraph as it is, but for its `code`.
fn is_prose(line: &str) -> bool {
    let starts_block = line.starts_with([' ', '-', '+', '=', '#', '>', ':'])
        || line.starts_with(|first: char| first.is_ascii_digit())
            && line
                .trim_start_matches(|c: char| c.is_ascii_digit())
                .starts_with(['.', ')']);
    let has_whole_spans = line.matches('`').count().is_multiple_of(2) && !line.contains("``");
    let is_plain = |text: &str| {
        let has_emphasis = |word: &str| word.starts_with('_') || word.ends_with('_');
        !text.contains(['*', '[', ']', '<', '\\', '&', '~', '|'])
            && !text.contains("://")
            && !text
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .any(has_emphasis)
    };
    !starts_block && has_whole_spans && line.split('`').step_by(2).all(is_plain)
}
