//! How far the code reaches that an attribute applies to.

use super::predicate::is_punct;
use proc_macro2::{TokenStream, TokenTree};
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Arm, Expr, Field, FieldValue, FnArg, ForeignItem, Pat, Stmt, Token, TraitItem, Variant};

type Grammar = fn(ParseStream) -> syn::Result<()>;

/// What can carry a `cfg` in a module, an `impl` or a block. `Stmt` covers most items.
const ITEMS: [Grammar; 3] = [
    self_ending::<Stmt>,
    self_ending::<TraitItem>,
    self_ending::<ForeignItem>,
];

/// What can carry a `cfg` in a list with commas.
const ELEMENTS: [Grammar; 8] = [
    self_ending::<Arm>,
    |input| element(input, Field::parse_named),
    |input| element(input, Field::parse_unnamed),
    |input| element(input, Variant::parse),
    |input| element(input, FieldValue::parse),
    |input| element(input, FnArg::parse),
    |input| element(input, Expr::parse),
    |input| element(input, Pat::parse_single),
];

/// How many of the `tokens` after an attribute it applies to, with any comma that follows them.
///
/// The grammars are tried in turn, because inside a macro nothing says which to expect. A macro's own
/// syntax is taken to be rows if it ends with a `;`, and otherwise gives `None`.
pub fn extent(tokens: &[TokenTree]) -> Option<usize> {
    if let Some(length) = parsed_length(tokens, &ITEMS) {
        return Some(length);
    }
    let Some(semicolon) = tokens.iter().position(|token| is_punct(token, ';')) else {
        return parsed_length(tokens, &ELEMENTS);
    };
    let row = &tokens[..=semicolon];
    // A `$` means that this is a macro's definition, where one token can stand for a whole item.
    let is_row = is_punct(tokens.last()?, ';') && !row.iter().any(is_or_holds_dollar);
    is_row.then_some(row.len())
}

fn is_or_holds_dollar(token: &TokenTree) -> bool {
    match token {
        TokenTree::Group(group) => group.stream().into_iter().any(|it| is_or_holds_dollar(&it)),
        token => is_punct(token, '$'),
    }
}

fn parsed_length(tokens: &[TokenTree], grammars: &[Grammar]) -> Option<usize> {
    let stream = TokenStream::from_iter(tokens.iter().cloned());
    grammars.iter().find_map(|grammar| {
        let count_rest = |input: ParseStream| {
            grammar(input)?;
            Ok(input.parse::<TokenStream>()?.into_iter().count())
        };
        Some(tokens.len() - count_rest.parse2(stream.clone()).ok()?)
    })
}

/// A construct whose own grammar says where it ends. One that is a block may also stand in a list.
fn self_ending<T: Parse>(input: ParseStream) -> syn::Result<()> {
    input.parse::<T>()?;
    input.parse::<Option<Token![,]>>().map(drop)
}

/// An element of a list, or the last expression of a block.
fn element<T>(input: ParseStream, parse: fn(ParseStream) -> syn::Result<T>) -> syn::Result<()> {
    parse(input)?;
    if !input.is_empty() {
        input.parse::<Token![,]>()?;
    }
    Ok(())
}
