//! Versions, revisions and the conditions that gate items.

use crate::c::lexer::{Token, Tokens};
use crate::error::Cause;
use crate::input::within_depth;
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
    let fits = parts
        .iter()
        .zip([10, 10, 12])
        .all(|(n, bits)| n >> bits == 0);
    fits.then_some(parts)
}

impl FromStr for Version {
    type Err = Cause;

    fn from_str(text: &str) -> Result<Self, Cause> {
        let [major, minor] =
            dotted(text).ok_or_else(|| format!("`{text}` is not a version like 1.2"))?;
        Ok(Self { major, minor })
    }
}

impl FromStr for Revision {
    type Err = Cause;

    fn from_str(text: &str) -> Result<Self, Cause> {
        let [major, minor, patch] =
            dotted(text).ok_or_else(|| format!("`{text}` is not a revision like 1.0.0"))?;
        Ok(Self {
            major,
            minor,
            patch,
        })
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

    /// Reads a preprocessor condition made of `defined`, `!`, `&&` and `||`.
    pub(crate) fn from_preprocessor(text: &str) -> Result<Self, Cause> {
        Tokens::parse(text, |tokens| preprocessor(tokens, "||"))?.within_depth()
    }

    /// The condition that all of `terms` hold.
    pub(crate) fn all(terms: Vec<Self>) -> Result<Option<Self>, Cause> {
        let all = (!terms.is_empty()).then(|| joined(terms, Self::All));
        all.map(Self::within_depth).transpose()
    }

    fn within_depth(self) -> Result<Self, Cause> {
        within_depth(self.height())?;
        Ok(self)
    }

    fn height(&self) -> usize {
        match self {
            Self::Name(_) => 0,
            Self::Not(inner) => 1 + inner.height(),
            Self::All(terms) | Self::Any(terms) => {
                1 + terms.iter().map(Self::height).max().unwrap_or(0)
            }
        }
    }
}

fn joined(mut terms: Vec<Depends>, join: fn(Vec<Depends>) -> Depends) -> Depends {
    if terms.len() == 1 {
        terms.remove(0)
    } else {
        join(terms)
    }
}

fn preprocessor(tokens: &mut Tokens<'_>, operator: &str) -> Result<Depends, Cause> {
    let any = operator == "||";
    let mut terms = Vec::new();
    loop {
        terms.push(if any {
            preprocessor(tokens, "&&")?
        } else {
            defined(tokens)?
        });
        if !tokens.eat(operator) {
            return Ok(joined(terms, if any { Depends::Any } else { Depends::All }));
        }
    }
}

fn defined(tokens: &mut Tokens<'_>) -> Result<Depends, Cause> {
    if tokens.eat("!") {
        return Ok(Depends::Not(Box::new(tokens.nested(defined)?)));
    }
    if tokens.peek() == Token::Symbol("(") {
        return tokens.bracketed(|tokens| preprocessor(tokens, "||"));
    }
    tokens.expect("defined")?;
    let bracketed = tokens.peek() == Token::Symbol("(");
    let name = if bracketed {
        tokens.bracketed(Tokens::name)?
    } else {
        tokens.name()?
    };
    Ok(Depends::Name(name))
}

fn sequence(tokens: &mut Tokens<'_>) -> Result<Depends, Cause> {
    let mut left = term(tokens)?;
    while let Token::Symbol(operator @ ("+" | ",")) = tokens.peek() {
        let mut terms = vec![left];
        while tokens.eat(operator) {
            terms.push(term(tokens)?);
        }
        left = joined(
            terms,
            if operator == "+" {
                Depends::All
            } else {
                Depends::Any
            },
        )
        .within_depth()?;
    }
    Ok(left)
}

fn term(tokens: &mut Tokens<'_>) -> Result<Depends, Cause> {
    if tokens.eat("!") {
        Ok(Depends::Not(Box::new(tokens.nested(term)?)))
    } else if tokens.peek() == Token::Symbol("(") {
        tokens.bracketed(sequence)
    } else {
        tokens.name().map(Depends::Name)
    }
}

impl FromStr for Depends {
    type Err = Cause;

    fn from_str(text: &str) -> Result<Self, Cause> {
        Tokens::parse(text, sequence)?.within_depth()
    }
}

impl fmt::Display for Depends {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (first, between, terms) = match self {
            Self::Name(name) => return f.write_str(name),
            Self::Not(inner) => ("!", "", std::slice::from_ref(&**inner)),
            Self::All(terms) => ("", "+", &terms[..]),
            Self::Any(terms) => ("", ",", &terms[..]),
        };
        for (index, term) in terms.iter().enumerate() {
            f.write_str(if index == 0 { first } else { between })?;
            match term {
                Self::All(_) | Self::Any(_) => write!(f, "({term})")?,
                _ => write!(f, "{term}")?,
            }
        }
        Ok(())
    }
}
