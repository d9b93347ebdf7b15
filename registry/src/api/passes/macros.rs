//! Function-like macros, as formulas over unsigned integers.

use super::{Resolver, fault};
use crate::Value;
use crate::api::{Formula, Gate, Macro};
use crate::c::{Expr, PointerWidth, Scalar};
use crate::error::{Cause, Error};

pub(super) fn translate(resolver: &mut Resolver) -> Result<(), Error> {
    let mut called = Vec::new();
    for (name, definition) in &resolver.registry.macros {
        let Some(params) = &definition.params else {
            continue;
        };
        let ty = width(resolver, params, &definition.body);
        let body = formula(resolver, params, ty, &definition.body, &mut called);
        let body = body.map_err(|cause| fault(definition.line, name, cause))?;
        let gate = resolver.owned(name).0;
        resolver.api.macros.insert(
            name.clone(),
            Macro {
                params: params.clone(),
                ty,
                body,
                gate,
            },
        );
    }
    // A macro mentions no gated type, so one that others call can simply always exist.
    for name in called {
        resolver.api.macros[&name].gate = Gate::always();
    }
    Ok(())
}

fn uses(params: &[String], expr: &Expr) -> bool {
    let mut used = false;
    expr.visit_names(&mut |name| used |= params.iter().any(|param| param == name));
    used
}

/// A macro has no types. It gets 32 bits unless something in it may need more.
fn width(resolver: &mut Resolver, params: &[String], expr: &Expr) -> Scalar {
    let scalar = match expr {
        _ if !uses(params, expr) => match resolver.wide.eval(expr) {
            Ok(Value::Int(_, scalar)) => Some(scalar),
            _ => None,
        },
        Expr::Call(..) => Some(Scalar::U64),
        Expr::Cast(ty, _) => resolver.registry.scalar(ty),
        _ => None,
    };
    let wide = scalar.is_some_and(|scalar| scalar.bits(PointerWidth::Bits64) > 32)
        || uses(params, expr)
            && expr
                .operands()
                .iter()
                .any(|operand| width(resolver, params, operand) == Scalar::U64);
    if wide { Scalar::U64 } else { Scalar::U32 }
}

fn formula(
    resolver: &mut Resolver,
    params: &[String],
    ty: Scalar,
    expr: &Expr,
    called: &mut Vec<String>,
) -> Result<Formula, Cause> {
    let not_integer = || format!("`{expr}` is not an integer");
    if !uses(params, expr) {
        let value = resolver.wide.eval(expr)?.as_int().ok_or_else(not_integer)?;
        return Ok(Formula::Number(ty.wrap(value, PointerWidth::Bits64)));
    }
    let registry = resolver.registry;
    let mut inner = |expr| formula(resolver, params, ty, expr, called);
    Ok(match expr {
        Expr::Name(name) => Formula::Param(
            params
                .iter()
                .position(|param| param == name)
                .ok_or_else(not_integer)?,
        ),
        Expr::Unary(op, operand) => Formula::Unary(*op, Box::new(inner(operand)?)),
        Expr::Binary(op, a, b) => Formula::Binary(*op, Box::new(inner(a)?), Box::new(inner(b)?)),
        Expr::Cast(to, operand) => {
            let to = registry
                .scalar(to)
                .filter(|to| !to.is_float())
                .ok_or_else(not_integer)?;
            Formula::Cast(to, Box::new(inner(operand)?))
        }
        Expr::Call(name, arguments) => {
            let arguments: Vec<_> = arguments.iter().map(inner).collect::<Result<_, _>>()?;
            let callee = registry
                .macros
                .get(name)
                .and_then(|callee| Some((callee.params.as_ref()?, &callee.body)));
            let callee = callee.filter(|(params, _)| params.len() == arguments.len());
            let (params, body) = callee
                .ok_or_else(|| format!("no macro `{name}` takes {} arguments", arguments.len()))?;
            called.push(name.clone());
            Formula::Call(name.clone(), width(resolver, params, body), arguments)
        }
        _ => return Err(not_integer()),
    })
}
