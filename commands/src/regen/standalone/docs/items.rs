//! Which items a standalone crate has, judged by the names in its code.

use crate::Result;
use clbind_generator::Files;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::collections::HashSet;

/// The keywords that come before the name of an item.
const DEFINING: [&str; 9] = [
    "const", "enum", "fn", "mod", "static", "struct", "trait", "type", "union",
];

/// Tells whether a path in a doc comment still leads to an item.
///
/// Paths are not resolved as rustdoc would. An item is absent if the crate's code never uses its name,
/// or if its definition was cut out and nothing else defines that name.
pub struct Items {
    used: HashSet<String>,
    /// Names such as `Svm`, and methods such as `Context::svm_from`.
    removed: HashSet<String>,
    other_crates: Vec<String>,
}

impl Items {
    /// `original` is the hand-written source before any of it was cut, and `kept` all the source of
    /// the standalone crate.
    pub fn new(original: &Files, kept: [&Files; 2], dependencies: Vec<String>) -> Result<Self> {
        let (before, after) = (Names::of(&[original])?, Names::of(&kept)?);
        let standard = ["alloc", "core", "std"].map(String::from);
        Ok(Self {
            removed: &before.defined - &after.defined,
            used: after.used,
            other_crates: [dependencies, standard.into()].concat(),
        })
    }

    /// Whether the crate lacks the item at `path`, such as `crate::Context::svm_from`.
    pub fn lacks(&self, path: &str) -> bool {
        let mut names = Vec::from_iter(path.split("::"));
        if self.other_crates.iter().any(|name| name == names[0]) {
            return false;
        }
        names.retain(|name| !["", "Self", "crate", "self", "super"].contains(name));
        let is_absent = |name: &&str| !self.used.contains(*name) || self.removed.contains(*name);
        let is_removed_method = |pair: &[&str]| self.removed.contains(&pair.join("::"));
        names.iter().any(is_absent) || names.windows(2).any(is_removed_method)
    }
}

#[derive(Default)]
struct Names {
    used: HashSet<String>,
    defined: HashSet<String>,
}

impl Names {
    fn of(sources: &[&Files]) -> Result<Self> {
        let mut names = Self::default();
        let files = sources.iter().copied().flatten();
        for (path, text) in files.filter(|(path, _)| path.ends_with(".rs")) {
            names.add(
                text.parse().map_err(|error| format!("{path}: {error}"))?,
                &[],
            );
        }
        Ok(names)
    }

    /// `owners` are the words before the block that holds `tokens`, among which is an `impl`'s type.
    fn add(&mut self, tokens: TokenStream, owners: &[String]) {
        // The words of the current item so far.
        let mut words: Vec<String> = Vec::new();
        let mut follows_keyword = false;
        for token in tokens {
            let is_definition = std::mem::take(&mut follows_keyword);
            match token {
                TokenTree::Ident(name) => {
                    let name = name.to_string();
                    if is_definition {
                        let methods = owners.iter().map(|owner| format!("{owner}::{name}"));
                        self.defined.extend(methods.chain([name.clone()]));
                    }
                    follows_keyword = DEFINING.contains(&name.as_str());
                    self.used.insert(name.clone());
                    words.push(name);
                }
                TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                    self.add(group.stream(), &std::mem::take(&mut words));
                }
                TokenTree::Group(group) => self.add(group.stream(), &[]),
                TokenTree::Punct(punct) if punct.as_char() == ';' => words.clear(),
                _ => {}
            }
        }
    }
}
