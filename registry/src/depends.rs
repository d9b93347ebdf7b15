//! Versions, revisions and the conditions that gate items.

use crate::error::Cause;
use std::fmt;
use std::str::FromStr;

/// An OpenCL version, written `1.2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    /// The 1 of 1.2.
    pub major: u32,
    /// The 2 of 1.2.
    pub minor: u32,
}

/// An extension's revision, written `0.9.8`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Revision {
    /// The 0 of 0.9.8.
    pub major: u32,
    /// The 9 of 0.9.8.
    pub minor: u32,
    /// The 8 of 0.9.8.
    pub patch: u32,
}

/// Splits a dotted number. The bounds are those of the fields of a `cl_version`.
fn dotted<const N: usize>(text: &str) -> Option<[u32; N]> {
    let parts: Option<Vec<u32>> = text.split('.').map(|part| part.parse().ok()).collect();
    let parts: [u32; N] = parts?.try_into().ok()?;
    let fits = parts.iter().zip([10, 10, 12]).all(|(n, bits)| n >> bits == 0);
    fits.then_some(parts)
}

impl FromStr for Version {
    type Err = Cause;

    fn from_str(text: &str) -> Result<Self, Cause> {
        let [major, minor] = dotted(text).ok_or_else(|| format!("`{text}` is not a version like 1.2"))?;
        Ok(Self { major, minor })
    }
}

impl FromStr for Revision {
    type Err = Cause;

    fn from_str(text: &str) -> Result<Self, Cause> {
        let [major, minor, patch] =
            dotted(text).ok_or_else(|| format!("`{text}` is not a revision like 1.0.0"))?;
        Ok(Self { major, minor, patch })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}

/// A condition on features, extensions and, in a `condition`, preprocessor names such as `_WIN32`.
///
/// It is written as in the `depends` attribute, where `+` is and, `,` is or, and both bind equally,
/// left to right. `!` is not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Depends {
    /// This name is present.
    Name(String),
    /// Only preprocessor conditions have this.
    Not(Box<Depends>),
    /// All of two or more hold.
    All(Vec<Depends>),
    /// One of two or more holds.
    Any(Vec<Depends>),
}

impl Depends {
    /// Every name in it, in order.
    pub fn names(&self) -> Vec<&str> {
        match self {
            Self::Name(name) => vec![name],
            Self::Not(inner) => inner.names(),
            Self::All(terms) | Self::Any(terms) => terms.iter().flat_map(Self::names).collect(),
        }
    }
}
