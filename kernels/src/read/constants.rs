//! The numbers that the user's files name: macros, constant variables and members of enums.

use super::compiler::Compiler;
use super::of_kind;
use super::types::{Types, scalar};
use crate::Result;
use crate::clang::{Cursor, Number, Type};
use crate::model::{Constant, Scalar, Value};
use clang_sys::*;
use std::collections::{HashMap, HashSet};

/// Clang's number for the `constant` address space.
const CONSTANT_SPACE: u32 = 3;

pub fn read<'u>(
    users: &[Cursor<'u>],
    types: &Types<'u, '_>,
    compiler: &Compiler,
) -> Result<Vec<Constant>> {
    let mut constants = macros(users, types, compiler)?;
    for variable in of_kind(users, CXCursor_VarDecl) {
        let ty = variable.ty().canonical();
        if (ty.is_const() || ty.address_space() == CONSTANT_SPACE)
            && let Some((scalar, number)) = variable.evaluate().and_then(|number| typed(ty, number))
        {
            constants.push(constant(
                variable,
                &variable.tokens(),
                scalar,
                number,
                types,
            ));
        }
    }
    // An enum that a kernel reaches has its members as constants of its own type.
    let unreached =
        of_kind(users, CXCursor_EnumDecl).filter(|cursor| !types.outcomes.contains_key(cursor));
    for (integer, members) in unreached.filter_map(|cursor| types.enumerators(cursor)) {
        let are_ints = members
            .iter()
            .all(|member| i32::try_from(member.value).is_ok());
        constants.extend(members.into_iter().map(|member| Constant {
            name: member.name,
            comment: member.comment,
            scalar: if are_ints { Scalar::Int } else { integer },
            value: Value::Decimal(member.value),
        }));
    }
    let mut names = HashSet::new();
    constants.retain(|constant| names.insert(constant.name.clone()));
    Ok(constants)
}

/// The numeric macros, with the values that they have at the end of the file.
fn macros(users: &[Cursor], types: &Types, compiler: &Compiler) -> Result<Vec<Constant>> {
    let mut all = Vec::from_iter(
        of_kind(users, CXCursor_MacroDefinition).map(|cursor| (cursor, cursor.tokens())),
    );
    all.retain(|(_, tokens)| !tokens.is_empty());
    let unfit = unfit_to_evaluate(&all);
    let last = HashMap::<_, _>::from_iter(all.iter().map(|(cursor, tokens)| (&tokens[0], *cursor)));
    let candidates = Vec::from_iter(all.iter().filter(|(cursor, tokens)| {
        let name = &tokens[0];
        tokens.len() > 1
            && last[name] == *cursor
            && !cursor.is_function_like_macro()
            && !unfit.contains(&**name)
    }));
    let names = Vec::from_iter(candidates.iter().map(|(_, tokens)| tokens[0].clone()));
    let values = candidates.iter().zip(compiler.evaluate(&names, typed)?);
    Ok(values
        .filter_map(|((cursor, tokens), value)| {
            value.map(|(scalar, number)| constant(*cursor, tokens, scalar, number, types))
        })
        .collect())
}

/// The macros that would derail the parser, or give a value that means nothing on the host, and all
/// those that use them. Each of `macros` comes with its tokens, of which the first is its name.
fn unfit_to_evaluate<'t>(macros: &'t [(Cursor, Vec<String>)]) -> HashSet<&'t str> {
    let mut users_of = HashMap::<&str, Vec<&str>>::new();
    let mut pending = Vec::new();
    for (_, tokens) in macros {
        for token in &tokens[1..] {
            users_of.entry(token).or_default().push(&tokens[0]);
        }
        if !is_one_expression(&tokens[1..]) {
            pending.push(&*tokens[0]);
        }
    }
    // Each driver has its own `CLK_` values, and `__LINE__` and its like have no one value.
    let defined = HashSet::<&str>::from_iter(macros.iter().map(|(_, tokens)| &*tokens[0]));
    let varies =
        |name: &str| name.starts_with("CLK_") || name.starts_with("__") && name.ends_with("__");
    pending.extend(
        users_of
            .keys()
            .filter(|name| varies(name) && !defined.contains(*name)),
    );

    let mut unfit = HashSet::new();
    while let Some(name) = pending.pop() {
        if unfit.insert(name) {
            pending.extend(users_of.get(name).into_iter().flatten());
        }
    }
    unfit
}

fn is_one_expression(tokens: &[String]) -> bool {
    let mut closers = Vec::new();
    for token in tokens {
        match token.as_str() {
            "(" => closers.push(")"),
            "[" => closers.push("]"),
            closer @ (")" | "]") if closers.pop() != Some(closer) => return false,
            "," if closers.is_empty() => return false,
            "{" | "}" | ";" | "_Pragma" => return false,
            _ => {}
        }
    }
    closers.is_empty()
}

fn typed(ty: Type, number: Number) -> Option<(Scalar, Number)> {
    let ty = ty.canonical();
    let ty = if ty.kind() == CXType_Enum {
        ty.declaration().enum_integer()
    } else {
        ty
    };
    match scalar(ty)? {
        // Rust has no literal of that type, and a float holds every half.
        Scalar::Half => Some((Scalar::Float, number)),
        scalar => Some((scalar, number)),
    }
}

fn constant(
    cursor: Cursor,
    tokens: &[String],
    scalar: Scalar,
    number: Number,
    types: &Types,
) -> Constant {
    let is_hexadecimal = tokens
        .iter()
        .any(|token| token.starts_with("0x") || token.starts_with("0X"));
    let value = match number {
        Number::Integer(value @ 0..) if is_hexadecimal => Value::Hexadecimal(value),
        Number::Integer(value) => Value::Decimal(value),
        Number::Float(value) => Value::Float(value),
    };
    Constant {
        name: cursor.name(),
        comment: types.comments.of(cursor),
        scalar,
        value,
    }
}
