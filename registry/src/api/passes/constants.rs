//! The type and the value of every constant, and the groups that each belongs to.

use super::groups::ERROR_CODES;
use super::{Resolver, fault, find};
use crate::Value;
use crate::api::{Constant, Notation, Number, Ty};
use crate::c::{self, BinaryOp, Expr, PointerWidth, Scalar};
use crate::error::{Cause, Error};
use crate::model::Line;
use crate::overlay::Site;
use std::collections::HashMap;

/// A constant's type, and the groups that it is in.
#[derive(PartialEq)]
struct Typing<'a> {
    ty: Ty,
    groups: Vec<&'a str>,
}

pub(super) fn evaluate(resolver: &mut Resolver) -> Result<(), Error> {
    let registry = resolver.registry;
    let mut stated = stated_typings(resolver)?;
    let constants = registry
        .constants
        .values()
        .map(|c| (&c.name, &c.value, Some(c.block.as_str()), c.line));
    let macros = registry.macros.values().filter(|m| m.params.is_none());
    for (name, expr, block, line) in
        constants.chain(macros.map(|m| (&m.name, &m.body, None, m.line)))
    {
        let value = resolver
            .wide
            .value(name)
            .map_err(|cause| fault(line, name, cause))?;
        let mut typing = infer(resolver, name, expr, block, &value);
        if let Some((site, stated)) = stated.remove(name.as_str()) {
            let fits = fits(resolver, &value, &stated.ty).then_some(stated);
            if let Some(stated) =
                site.check(fits.ok_or_else(|| "its value does not fit that type".to_owned()))?
            {
                site.check_needed(stated != typing || stated.groups == [ERROR_CODES])?;
                typing = stated;
            }
        }
        add(resolver, name, expr, typing, line)?;
    }
    Ok(())
}

fn add<'a>(
    resolver: &mut Resolver<'a>,
    name: &'a str,
    expr: &Expr,
    typing: Typing<'a>,
    line: Line,
) -> Result<(), Error> {
    let value =
        number(resolver, name, expr, &typing.ty).map_err(|cause| fault(line, name, cause))?;
    let (mut gate, owner) = resolver.owned(name);
    // What nothing requires comes with its type, rather than dragging a newer type into every build.
    if let (None, Some(ty)) = (
        owner,
        typing.ty.name().map(|name| &resolver.api.types[name]),
    ) && !ty.gate.terms().is_empty()
    {
        gate = ty.gate.clone();
    }
    resolver.need(&typing.ty, &gate);
    for group in typing.groups {
        resolver.join(group, name);
    }
    let mut hints = resolver
        .ownership
        .get(name)
        .into_iter()
        .flat_map(|owned| &owned.hints);
    let deprecated = hints.find_map(|hint| hint.deprecated);
    resolver.api.constants.insert(
        name.to_owned(),
        Constant {
            ty: typing.ty,
            value,
            gate,
            owner,
            deprecated,
        },
    );
    Ok(())
}

/// What the overlay says of constants' types.
fn stated_typings<'a>(
    resolver: &mut Resolver<'a>,
) -> Result<HashMap<&'a str, (Site<'a>, Typing<'a>)>, Error> {
    let mut stated = Vec::new();
    for (site, ty) in resolver.entries(|facts| &facts.constant_types) {
        if let Some(ty) = site.check(c::parse_type(ty).and_then(|ty| resolver.ty(&ty)))? {
            stated.push((
                site,
                Typing {
                    ty,
                    groups: Vec::new(),
                },
            ));
        }
    }
    for (site, _) in resolver.entries(|facts| &facts.errors) {
        stated.push((site, error_typing(resolver)));
    }
    for (site, group) in resolver.entries(|facts| &facts.groups) {
        if let Some(ty) = site.check(resolver.group_type(site.name, group))? {
            let typing = || Typing {
                ty: ty.clone(),
                groups: vec![site.name],
            };
            stated.extend(
                group
                    .members
                    .iter()
                    .map(|member| (site.inner(member), typing())),
            );
        }
    }
    for (site, _) in &stated {
        site.check(find(&resolver.registry.constants, "constant", site.name))?;
    }
    Ok(stated
        .into_iter()
        .map(|entry| (entry.0.name, entry))
        .collect())
}

fn error_typing<'a>(resolver: &Resolver) -> Typing<'a> {
    Typing {
        ty: resolver.usual_name(Scalar::I32),
        groups: vec![ERROR_CODES],
    }
}

/// No attribute gives a constant's type. The best hint is its `<require>` block's comment, then the
/// name of its `<enums>` block, then its value.
fn infer<'a>(
    resolver: &Resolver<'a>,
    name: &str,
    expr: &'a Expr,
    block: Option<&'a str>,
    value: &Value,
) -> Typing<'a> {
    let hints = resolver
        .ownership
        .get(name)
        .map_or(&[][..], |owned| &owned.hints);
    let in_block = |prefix| block.is_some_and(|block| block.starts_with(prefix));
    let is_error = in_block("ErrorCodes") || hints.iter().any(|hint| hint.error);
    if is_error && fits(resolver, value, &Ty::Scalar(Scalar::I32)) {
        return error_typing(resolver);
    }
    let suits = |ty: &&str| fits(resolver, value, &Ty::Named((*ty).to_owned()));
    let mut groups: Vec<&str> = hints
        .iter()
        .flat_map(|hint| &hint.types)
        .map(String::as_str)
        .filter(suits)
        .collect();
    if block.is_none() {
        groups.clear();
    } else if groups.is_empty() {
        groups.extend(block.filter(suits));
    }
    let ty = match (groups.first(), expr, value) {
        (Some(ty), ..) => Ty::Named((*ty).to_owned()),
        (_, Expr::Cast(ty, _), _) if resolver.api.types.contains_key(ty) => Ty::Named(ty.clone()),
        // Outside the blocks of limits, a number is a token or a mask, and a shift is never negative.
        (_, _, Value::Int(int, Scalar::I32))
            if !in_block("Constants")
                && (*int >= 0 || matches!(expr, Expr::Binary(BinaryOp::Shl, ..))) =>
        {
            resolver.usual_name(Scalar::U32)
        }
        (_, _, Value::Int(_, scalar) | Value::Float(_, scalar)) => resolver.usual_name(*scalar),
    };
    Typing { ty, groups }
}

/// Whether `ty` is an integer type with enough bits for `value`.
fn fits(resolver: &Resolver, value: &Value, ty: &Ty) -> bool {
    let (Some(value), Some(scalar)) = (value.as_int(), resolver.integer(ty)) else {
        return false;
    };
    let bits = scalar.bits(PointerWidth::Bits64);
    (-(1 << (bits - 1))..1 << (bits - u32::from(!scalar.is_unsigned()))).contains(&value)
}

fn number(resolver: &mut Resolver, name: &str, expr: &Expr, ty: &Ty) -> Result<Number, Cause> {
    let scalar = resolver.api.scalar(ty).ok_or("its type is not a number")?;
    Ok(
        match (resolver.wide.value(name)?, resolver.narrow.value(name)?) {
            (Value::Int(value, _), Value::Int(narrow, _)) => Number::Int {
                value: scalar.wrap(value, PointerWidth::Bits64),
                narrow: scalar.wrap(narrow, PointerWidth::Bits32),
                notation: notation(expr),
            },
            (Value::Float(value, _), _) => Number::Float(value),
            _ => return Err("it is an integer only where pointers have 64 bits".into()),
        },
    )
}

fn notation(expr: &Expr) -> Notation {
    fn has_hex(expr: &Expr) -> bool {
        match expr {
            Expr::Int(int) => int.digits.starts_with("0x") || int.digits.starts_with("0X"),
            Expr::Binary(BinaryOp::Or | BinaryOp::Shl, ..) => true,
            _ => expr.operands().into_iter().any(has_hex),
        }
    }
    match expr {
        Expr::Bit(position) => Notation::Bit(*position),
        Expr::Int(int) if has_hex(expr) => Notation::Hex(int.digits.len().min(18) - "0x".len()),
        _ if has_hex(expr) => Notation::Hex(1),
        _ => Notation::Decimal,
    }
}

impl Resolver<'_> {
    /// OpenCL's typedef for a scalar, where the registry has one.
    pub(super) fn usual_name(&self, scalar: Scalar) -> Ty {
        let names = [
            "cl_int",
            "cl_uint",
            "cl_long",
            "cl_ulong",
            "cl_float",
            "cl_double",
        ];
        let mut types = names.into_iter().map(|name| Ty::Named(name.to_owned()));
        types
            .find(|ty| self.api.scalar(ty) == Some(scalar))
            .unwrap_or(Ty::Scalar(scalar))
    }
}
