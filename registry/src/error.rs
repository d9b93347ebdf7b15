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
    /// The `file` of a fault that is found in a [`crate::Registry`], which does not know its file.
    pub(crate) const REGISTRY: &str = "registry";

    /// Names the registry's file, if the fault is in the registry.
    pub fn or_in(self, registry_file: &str) -> Self {
        match self.file.as_str() {
            Self::REGISTRY => Self::new(registry_file, self.line, self.cause),
            _ => self,
        }
    }

    /// A fault at `line` of `file`.
    pub fn new(file: &str, line: usize, cause: impl Into<Cause>) -> Self {
        Self {
            file: file.to_owned(),
            line,
            cause: cause.into(),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: ", self.file, self.line)?;
        // A cause quotes the input, which must not reach a terminal as control codes or by the megabyte.
        let mut characters = self.cause.chars();
        for character in characters.by_ref().take(600) {
            if character.is_control() {
                write!(f, "{}", character.escape_default())?;
            } else {
                write!(f, "{character}")?;
            }
        }
        characters.next().map_or(Ok(()), |_| f.write_str("..."))
    }
}

impl std::error::Error for Error {}

/// The number of edits between two names, whatever their case.
fn distance(a: &str, b: &str) -> usize {
    // It costs the product of the lengths, and no real name is this long.
    let folded = |text: &str| text.chars().take(100).collect::<String>().to_lowercase();
    strsim::osa_distance(&folded(a), &folded(b))
}

/// The candidate that is most like `name`, for "did you mean".
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    candidates
        .into_iter()
        .min_by_key(|candidate| distance(name, candidate))
}

/// "`name` `fault`", with the known name that it may be a misspelling of.
pub(crate) fn unknown<'a>(
    name: &str,
    fault: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Cause {
    match nearest(name, known).filter(|nearest| distance(name, nearest) <= name.len() / 2) {
        Some(nearest) => format!("`{name}` {fault}; did you mean `{nearest}`?"),
        None => format!("`{name}` {fault}"),
    }
}
