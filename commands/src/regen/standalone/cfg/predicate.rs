//! What is left of a `cfg` predicate once some of its options are known to be unset.

use proc_macro2::{TokenStream, TokenTree};
use std::ops::Range;

/// The options that only the project's own tests set.
pub const TEST_OPTIONS: [&str; 2] = ["test", "loom"];

/// A predicate with every option that can never be set taken out.
pub enum Predicate {
    /// It has this value in every build.
    Constant(bool),
    /// It still depends on the build, and this is its source text.
    Variable(String),
}

impl Predicate {
    pub fn into_text(self) -> String {
        match self {
            Self::Constant(value) => value.to_string(),
            Self::Variable(text) => text,
        }
    }
}

/// Simplifies the predicate that `tokens` spell in `text`. It gives `None` if nothing changes.
///
/// A feature that the crate has stays in the predicate, since its user may still turn it off.
pub fn simplify(
    tokens: &[TokenTree],
    text: &str,
    has_feature: &dyn Fn(&str) -> bool,
) -> Option<Predicate> {
    let unset = Predicate::Constant(false);
    match tokens {
        [TokenTree::Ident(option)] => TEST_OPTIONS
            .iter()
            .any(|name| option == name)
            .then_some(unset),
        [TokenTree::Ident(key), _, TokenTree::Literal(value)] if key == "feature" => {
            (!has_feature(value.to_string().trim_matches('"'))).then_some(unset)
        }
        [TokenTree::Ident(operator), TokenTree::Group(list)] => {
            let mut changed = false;
            let mut operands = Vec::new();
            for operand in split_at_commas(list.stream()) {
                let simpler = simplify(&operand, text, has_feature);
                changed |= simpler.is_some();
                operands.push(simpler.unwrap_or(Predicate::Variable(text[range(&operand)].into())));
            }
            changed.then(|| combine(&operator.to_string(), operands))
        }
        _ => None,
    }
}

/// Applies `all`, `any` or `not`.
fn combine(operator: &str, operands: Vec<Predicate>) -> Predicate {
    // One true operand decides `any`, and one false operand decides `all`.
    let decisive = operator == "any";
    let mut variables = Vec::new();
    for operand in operands {
        match operand {
            Predicate::Constant(value) if operator == "not" => return Predicate::Constant(!value),
            Predicate::Constant(value) if value == decisive => return Predicate::Constant(value),
            Predicate::Constant(_) => {}
            Predicate::Variable(text) => variables.push(text),
        }
    }
    match variables.len() {
        0 => Predicate::Constant(!decisive),
        1 if operator != "not" => Predicate::Variable(variables.remove(0)),
        _ => Predicate::Variable(format!("{operator}({})", variables.join(", "))),
    }
}

/// The parts of a list, none of which is empty.
pub fn split_at_commas(list: TokenStream) -> Vec<Vec<TokenTree>> {
    let tokens = Vec::from_iter(list);
    let parts = tokens.split(|token| is_punct(token, ','));
    let parts = parts.filter(|part| !part.is_empty());
    parts.map(<[_]>::to_vec).collect()
}

pub fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

/// Where these tokens, of which there is at least one, stand in their text.
pub fn range(tokens: &[TokenTree]) -> Range<usize> {
    let [first, last] = [0, tokens.len() - 1].map(|at| tokens[at].span().byte_range());
    first.start..last.end
}
