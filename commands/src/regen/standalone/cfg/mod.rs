//! Takes out of the hand-written source the code that no build of a standalone crate compiles.
//!
//! That is the code behind a feature that the crate lacks, and the project's own tests. A file is
//! read as tokens, so that macros are covered too, and its text is cut at their positions.

mod extent;
mod modules;
mod predicate;
#[cfg(test)]
mod tests;

use super::edits::Edits;
use crate::Result;
use clbind_generator::Files;
use predicate::{Predicate, TEST_OPTIONS, is_punct, range, simplify, split_at_commas};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use std::collections::BTreeSet;

/// Evaluates the `cfg`s of `files`, and drops the files of the modules that go.
/// `has_feature` says, for a file's path and a feature, whether that file can see the feature on.
pub fn evaluate(files: &mut Files, has_feature: impl Fn(&str, &str) -> bool) -> Result {
    let mut dropped = Vec::new();
    for (path, text) in files.iter_mut().filter(|(path, _)| path.ends_with(".rs")) {
        let has_feature = |feature: &str| has_feature(path, feature);
        let may_have_tests = || TEST_OPTIONS.iter().any(|option| text.contains(option));
        if !text.contains("cfg") || !may_have_tests() && features_in(text).all(has_feature) {
            continue;
        }
        let mut file = File {
            path,
            text,
            has_feature: &has_feature,
            edits: Edits::new(text),
            dropped_modules: BTreeSet::new(),
            kept_modules: BTreeSet::new(),
        };
        let tokens = text.parse().map_err(|error| format!("{path}: {error}"))?;
        file.visit(tokens, modules::folder_of(path));
        // A module may be declared twice, under opposite conditions.
        dropped.extend(&file.dropped_modules - &file.kept_modules);
        *text = file.edits.finish();
    }
    files.retain(|path, _| !dropped.iter().any(|folder| modules::contains(folder, path)));
    Ok(())
}

/// The features that the `cfg`s in some source text ask about.
pub fn features_in(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices("feature").filter_map(|(at, word)| {
        let value = text[at + word.len()..].trim_start().strip_prefix('=')?;
        let name = value.trim_start().strip_prefix('"')?.split('"').next();
        // `target_feature` is about the processor.
        name.filter(|_| !text[..at].ends_with('_'))
    })
}

/// A file whose `cfg`s are being evaluated. Modules are known by their folders.
struct File<'a> {
    path: &'a str,
    text: &'a str,
    has_feature: &'a dyn Fn(&str) -> bool,
    edits: Edits<'a>,
    dropped_modules: BTreeSet<String>,
    kept_modules: BTreeSet<String>,
}

impl File<'_> {
    /// Edits `tokens`, which stand in the module whose folder is `folder`.
    fn visit(&mut self, tokens: TokenStream, folder: &str) {
        let tokens = Vec::from_iter(tokens);
        // `start` is where the current item or statement began.
        let (mut start, mut at) = (0, 0);
        while at < tokens.len() {
            let rest = &tokens[at..];
            if let Some(length) = self.disabled_length(rest) {
                let code = &rest[..length];
                let module = modules::declared(code, self.path, folder);
                self.dropped_modules.extend(module);
                self.edits.remove_with_comments(range(code));
                at += length;
                start = at;
            } else if let Some(attribute) = attribute(rest) {
                self.rewrite_attribute(attribute);
                at += attribute.len();
            } else if let Some((call, predicate)) = self.cfg_macro(rest) {
                self.edits.replace(range(call), &predicate);
                at += call.len();
            } else {
                let module = modules::declared(&tokens[start..=at], self.path, folder);
                let mut ends_item = is_punct(&rest[0], ';');
                if let TokenTree::Group(group) = &rest[0] {
                    self.visit(group.stream(), module.as_deref().unwrap_or(folder));
                    ends_item = group.delimiter() == Delimiter::Brace;
                }
                self.kept_modules.extend(module);
                at += 1;
                if ends_item {
                    start = at;
                }
            }
        }
    }

    /// If `tokens` begin with attributes of which one is a false `cfg`, the number of tokens in those
    /// attributes and the code that they apply to.
    fn disabled_length(&self, tokens: &[TokenTree]) -> Option<usize> {
        let (mut length, mut disabled) = (0, false);
        while let Some([_, TokenTree::Group(outer)]) = attribute(&tokens[length..]) {
            let condition = self.condition(outer, "cfg");
            disabled |= matches!(condition, Some((Predicate::Constant(false), _)));
            length += 2;
        }
        let code = disabled.then(|| extent::extent(&tokens[length..]))??;
        Some(length + code)
    }

    /// Simplifies a `cfg` or a `cfg_attr` on code that stays. A false `cfg` gets here only if the
    /// end of its code is unknown, and then becomes `cfg(false)`.
    fn rewrite_attribute(&mut self, attribute: &[TokenTree]) {
        let [opening @ .., TokenTree::Group(brackets)] = attribute else {
            return;
        };
        let contents = if let Some((predicate, _)) = self.condition(brackets, "cfg") {
            match predicate {
                Predicate::Constant(true) => Vec::new(),
                predicate => vec![format!("cfg({})", predicate.into_text())],
            }
        } else if let Some((predicate, attributes)) = self.condition(brackets, "cfg_attr") {
            match predicate {
                Predicate::Constant(true) => attributes,
                Predicate::Constant(false) => Vec::new(),
                Predicate::Variable(text) => {
                    vec![format!("cfg_attr({text}, {})", attributes.join(", "))]
                }
            }
        } else {
            return;
        };
        let (opening, range) = (&self.text[range(opening)], range(attribute));
        if contents.is_empty() {
            return self.edits.remove(range);
        }
        let lines = Vec::from_iter(contents.iter().map(|it| format!("{opening}[{it}]")));
        self.edits.replace_indented(range, &lines.join("\n"));
    }

    /// For `[name(predicate, more...)]` whose predicate changes, the new one and the text of the rest.
    fn condition(&self, brackets: &Group, name: &str) -> Option<(Predicate, Vec<String>)> {
        match &Vec::from_iter(brackets.stream())[..] {
            [TokenTree::Ident(ident), TokenTree::Group(list)] if ident == name => {
                let parts = split_at_commas(list.stream());
                let (predicate, more) = parts.split_first()?;
                let more = more.iter().map(|part| self.edits.unindented(range(part)));
                Some((
                    simplify(predicate, self.text, self.has_feature)?,
                    more.collect(),
                ))
            }
            _ => None,
        }
    }

    /// If `tokens` begin with a `cfg!(...)` whose predicate changes, that call and its new text.
    fn cfg_macro<'t>(&self, tokens: &'t [TokenTree]) -> Option<(&'t [TokenTree], String)> {
        match tokens.get(..3)? {
            call @ [TokenTree::Ident(name), bang, TokenTree::Group(list)]
                if name == "cfg" && is_punct(bang, '!') =>
            {
                let predicate = split_at_commas(list.stream()).pop()?;
                let text = match simplify(&predicate, self.text, self.has_feature)? {
                    Predicate::Constant(value) => value.to_string(),
                    Predicate::Variable(text) => format!("cfg!({text})"),
                };
                Some((call, text))
            }
            _ => None,
        }
    }
}

/// The `#[...]` or `#![...]` that `tokens` begin with. A doc comment is one too.
fn attribute(tokens: &[TokenTree]) -> Option<&[TokenTree]> {
    let is_inner = is_punct(tokens.get(1)?, '!');
    match tokens.get(..2 + usize::from(is_inner))? {
        attribute @ [pound, .., TokenTree::Group(brackets)]
            if is_punct(pound, '#') && brackets.delimiter() == Delimiter::Bracket =>
        {
            Some(attribute)
        }
        _ => None,
    }
}
