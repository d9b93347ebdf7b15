//! Changes to parts of a source file, which leave its other comments and its layout as they are.

use std::ops::Range;

/// Stands for lines that were removed, until the blank lines around them have been dealt with.
const GAP: &str = "\0\n";

/// A text and the changes to it, which must be made from its start to its end.
pub struct Edits<'a> {
    text: &'a str,
    /// The new text, up to `copied` in the old.
    edited: String,
    copied: usize,
}

impl<'a> Edits<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            edited: String::new(),
            copied: 0,
        }
    }

    pub fn replace(&mut self, range: Range<usize>, new: &str) {
        self.edited += &self.text[self.copied..range.start.max(self.copied)];
        self.edited += new;
        self.copied = range.end;
    }

    /// Replaces `range` by `new`, whose later lines are indented as the first is.
    pub fn replace_indented(&mut self, range: Range<usize>, new: &str) {
        let new = new.replace('\n', &self.line_break(range.start));
        self.replace(range, &new);
    }

    /// The old text of `range`, less the indentation of its first line.
    pub fn unindented(&self, range: Range<usize>) -> String {
        let line_break = self.line_break(range.start);
        self.text[range].replace(&line_break, "\n")
    }

    /// Removes `range`, and its lines too if they hold no other code.
    pub fn remove(&mut self, range: Range<usize>) {
        let (start, rest) = (self.line_start(range.start), &self.text[range.end..]);
        let after = rest.split_inclusive('\n').next().unwrap_or_default();
        let ends_line = after.trim().is_empty() || after.trim_start().starts_with("//");
        if ends_line && self.text[start..range.start].trim().is_empty() {
            self.replace(start..range.end + after.len(), GAP);
        } else {
            let spaces = rest.len() - rest.trim_start_matches(' ').len();
            self.replace(range.start..range.end + spaces, "");
        }
    }

    /// Removes `range` with the lines of comment directly above it.
    pub fn remove_with_comments(&mut self, mut range: Range<usize>) {
        let mut start = self.line_start(range.start);
        if self.text[start..range.start].trim().is_empty() {
            for line in self.text[..start].split_inclusive('\n').rev() {
                let code = line.trim_start();
                if !code.starts_with("//") || code.starts_with("//!") {
                    break;
                }
                start -= line.len();
                range.start = start;
            }
        }
        self.remove(range);
    }

    /// A line break, and the indentation of the line on which `position` is.
    fn line_break(&self, position: usize) -> String {
        let line = &self.text[self.line_start(position)..position];
        format!("\n{}", &line[..line.len() - line.trim_start().len()])
    }

    fn line_start(&self, position: usize) -> usize {
        self.text[..position].rfind('\n').map_or(0, |at| at + 1)
    }

    /// The new text. A removal leaves no blank line beside another, or at either end of a block.
    pub fn finish(self) -> String {
        let edited = self.edited + &self.text[self.copied..];
        let mut text = String::new();
        let mut after_gap = false;
        // The empty string stands for the end of the file.
        for line in edited.split_inclusive('\n').chain([""]) {
            let at_start = text.is_empty() || text.ends_with("\n\n") || text.ends_with("{\n");
            if line == GAP || after_gap && at_start && line == "\n" {
                after_gap = true;
                continue;
            }
            let at_end = line.is_empty() || line.trim_start().starts_with('}');
            if after_gap && at_end && text.ends_with("\n\n") {
                text.pop();
            }
            text += line;
            after_gap = false;
        }
        text
    }
}
