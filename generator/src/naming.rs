//! Rust identifiers for C names.

use heck::ToSnakeCase;
use proc_macro2::{Ident, Span};
use std::collections::HashSet;

const KEYWORDS: &[&str] = &[
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn",
    "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let",
    "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return",
    "static", "struct", "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use",
    "virtual", "where", "while", "yield",
];

/// What not even `r#` makes into an identifier, and the variants that would turn a binding into a pattern.
const NEVER: &[&str] = &[
    "_", "crate", "self", "Self", "super", "Err", "None", "Ok", "Some",
];

/// The identifier for a name that a [`Scope`] gave out.
pub(crate) fn ident(name: &str) -> Ident {
    if KEYWORDS.contains(&name) {
        Ident::new_raw(name, Span::call_site())
    } else {
        Ident::new(name, Span::call_site())
    }
}

fn starts_well(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
}

/// The names in use in one namespace.
#[derive(Clone, Default)]
pub(crate) struct Scope(HashSet<String>);

impl Scope {
    pub fn reserving(names: &[&str]) -> Self {
        Self(names.iter().map(|name| (*name).to_owned()).collect())
    }

    pub fn reserve<'n>(&mut self, names: impl IntoIterator<Item = &'n String>) {
        self.0.extend(names.into_iter().cloned());
    }

    /// `name`, with `_` put before a leading digit, and after it until it is free.
    pub fn claim(&mut self, name: &str) -> String {
        let mut name = if starts_well(name) {
            name.to_owned()
        } else {
            format!("_{name}")
        };
        while NEVER.contains(&name.as_str()) || !self.0.insert(name.clone()) {
            name.push('_');
        }
        name
    }

    /// The short name if it needs no mending, or else the full one.
    pub fn claim_either(&mut self, short: &str, full: &str) -> String {
        let fine = starts_well(short)
            && !KEYWORDS.contains(&short)
            && !NEVER.contains(&short)
            && !self.0.contains(short);
        self.claim(if fine { short } else { full })
    }

    pub fn claim_ident(&mut self, name: &str) -> Ident {
        ident(&self.claim(name))
    }
}

/// A command's name in snake case, less `cl`.
pub(crate) fn command_words(command: &str) -> String {
    let words = command.strip_prefix("cl").unwrap_or(command);
    words
        .replace("IDs", "Ids")
        .replace("2D", "2d")
        .replace("3D", "3d")
        .to_snake_case()
}
