//! The identity of a `cl.xml`.

use crate::error::Cause;
use std::fmt;
use std::str::FromStr;

/// Identifies a `cl.xml`. It is written `SHA256` or `SHA256 TAG COMMIT`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pin {
    /// The file's SHA-256, in lower-case hex.
    pub sha256: String,
    /// Where Khronos published it. A vendor's own copy has none.
    pub release: Option<Release>,
}

/// A release of Khronos's OpenCL-Docs repository.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Release {
    /// `v3.1.1`.
    pub tag: String,
    /// The commit that the tag names.
    pub commit: String,
}

impl Release {
    /// Whether `text` can be a tag, and so part of a file name and of an address.
    pub fn is_tag(text: &str) -> bool {
        text.starts_with(|first: char| first.is_ascii_alphanumeric())
            && text
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | '_'))
    }

    /// A release with a well-formed tag and commit.
    pub fn new(tag: &str, commit: &str) -> Result<Self, Cause> {
        if !Self::is_tag(tag) {
            return Err(format!("`{tag}` is not a tag"));
        }
        Ok(Self {
            tag: tag.to_owned(),
            commit: hex(commit, 40, "commit")?,
        })
    }
}

fn hex(text: &str, digits: usize, what: &str) -> Result<String, Cause> {
    if text.len() != digits || !text.chars().all(|c| c.is_ascii_hexdigit()) {
        return Err(format!("`{text}` is not a {what} of {digits} hex digits"));
    }
    Ok(text.to_ascii_lowercase())
}

impl FromStr for Pin {
    type Err = Cause;

    fn from_str(text: &str) -> Result<Self, Cause> {
        let (sha256, release) = match text.split_whitespace().collect::<Vec<_>>()[..] {
            [sha256] => (sha256, None),
            [sha256, tag, commit] => (sha256, Some(Release::new(tag, commit)?)),
            _ => return Err("a pin is a SHA-256, or that with a tag and a commit".to_owned()),
        };
        Ok(Self {
            sha256: hex(sha256, 64, "SHA-256")?,
            release,
        })
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.sha256)?;
        self.release
            .iter()
            .try_for_each(|release| write!(f, " {} {}", release.tag, release.commit))
    }
}
