//! Messages about an input file.

use std::fmt;

/// What is wrong with a piece of text, before it is known where the text came from.
pub type Cause = String;

/// A fault in an input file, or a remark about it. It prints as `file:line: cause`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The file, as the user named it.
    pub file: String,
    /// The line, counted from 1.
    pub line: usize,
    /// What is wrong.
    pub cause: Cause,
}

impl Error {
    /// A fault at `line` of `file`.
    pub fn new(file: &str, line: usize, cause: impl Into<Cause>) -> Self {
        Self { file: file.to_owned(), line, cause: cause.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.line, self.cause)
    }
}

impl std::error::Error for Error {}
