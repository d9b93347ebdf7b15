//! Splits OpenCL C into lines as its preprocessor does.

/// A line, together with those that a backslash or a comment joins to it.
pub(super) struct Line<'a> {
    /// As it was written, with its last line break.
    pub(super) text: &'a str,
    /// The number of its first line in the file, from 1.
    pub(super) number: usize,
    /// The number of the line that follows it.
    pub(super) next_number: usize,
    /// The text without line breaks, and with a space for each comment.
    pub(super) code: String,
    /// Whether the file ends inside a comment that begins here.
    pub(super) has_open_comment: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Inside {
    Code,
    /// A string or a character, with its quote. An unclosed one ends with its line.
    Literal(char),
    LineComment,
    BlockComment,
}

/// The lines of `text`, whose line breaks must be `\n`.
#[inline]
pub(super) fn split(text: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    let mut rest = text;
    let mut number = 1;
    while !rest.is_empty() {
        let line = take_line(&mut rest, number);
        number = line.next_number;
        lines.push(line);
    }
    lines
}

#[inline]
fn take_line<'a>(rest: &mut &'a str, number: usize) -> Line<'a> {
    let start = *rest;
    let mut code = String::new();
    let mut inside = Inside::Code;
    while let Some(character) = take_character(rest) {
        match (inside, character) {
            (Inside::BlockComment, '*') if take_if(rest, '/') => inside = Inside::Code,
            (Inside::BlockComment, _) => {}
            (_, '\n') => break,
            (Inside::LineComment, _) => {}
            (Inside::Code, '/') if take_if(rest, '/') => inside = Inside::LineComment,
            (Inside::Code, '/') if take_if(rest, '*') => {
                code.push(' ');
                inside = Inside::BlockComment;
            }
            (Inside::Code, '"' | '\'') => {
                code.push(character);
                inside = Inside::Literal(character);
            }
            (Inside::Literal(quote), '\\') => {
                code.push(character);
                code.extend([quote, '\\'].into_iter().find(|&next| take_if(rest, next)));
            }
            (Inside::Literal(quote), _) if character == quote => {
                code.push(character);
                inside = Inside::Code;
            }
            _ => code.push(character),
        }
    }
    let text = &start[..start.len() - rest.len()];
    Line {
        text,
        number,
        next_number: number + text.matches('\n').count(),
        code,
        has_open_comment: inside == Inside::BlockComment,
    }
}

/// Passes over each backslash at the end of a line. Compilers also take one with blanks after it.
#[inline]
fn take_character(rest: &mut &str) -> Option<char> {
    while let Some(after) = rest.strip_prefix('\\')
        && let Some(next_line) = after.trim_start_matches([' ', '\t']).strip_prefix('\n')
    {
        *rest = next_line;
    }
    let mut characters = rest.chars();
    let character = characters.next()?;
    *rest = characters.as_str();
    Some(character)
}

#[inline]
fn take_if(rest: &mut &str, wanted: char) -> bool {
    let mut after = *rest;
    let is_next = take_character(&mut after) == Some(wanted);
    if is_next {
        *rest = after;
    }
    is_next
}

impl Line<'_> {
    /// The name of the line's directive, and what follows it.
    #[inline]
    pub(super) fn directive(&self) -> Option<(&str, &str)> {
        Some(split_word(self.code.trim_start().strip_prefix('#')?))
    }

    /// What a `#line` directive gives the next line: its number, and perhaps a file's name in quotes.
    #[inline]
    pub(super) fn position(&self) -> Option<(u32, Option<&str>)> {
        let (number, name) = match self.directive()? {
            ("line", rest) => split_word(rest),
            // The output of a preprocessor has the number alone, and flags after the name.
            other => other,
        };
        let end = name.rfind('"').filter(|&end| end > 0);
        Some((number.parse().ok()?, end.map(|end| &name[..=end])))
    }
}

/// The identifier or number that `text` starts with, and the rest. Neither has blanks around it.
#[inline]
pub(super) fn split_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    let end = text.find(|c: char| !c.is_alphanumeric() && c != '_');
    let (word, rest) = text.split_at(end.unwrap_or(text.len()));
    (word, rest.trim_start())
}

/// `text` with `\n` for each line break.
#[inline]
pub(super) fn with_plain_line_breaks(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// What the preprocessor sees of `source`: whole lines without comments.
#[cfg(feature = "cache")]
#[inline]
pub(crate) fn without_comments(source: &str) -> String {
    let source = with_plain_line_breaks(source);
    Vec::from_iter(split(&source).into_iter().map(|line| line.code)).join("\n")
}
