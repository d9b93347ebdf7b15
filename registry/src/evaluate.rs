//! Computes constant expressions by C's rules, for a target with 32-bit `int`.

use crate::c::{BinaryOp, Expr, Int, PointerWidth, Scalar, UnaryOp};
use crate::error::Cause;
use crate::input::within_depth;
use crate::item::Item;
use crate::model::{Macro, Registry};
use std::collections::HashMap;

/// How many nodes of macro bodies one expression may visit. Macros that each use the next twice
/// would otherwise take exponential time.
const MAX_EXPANSION: usize = 4096;

/// A number with its C type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// An integer within the range of its type. Overflow wraps, so `0xAA << 24` is a negative `int`.
    Int(i128, Scalar),
    /// A `float` or a `double`.
    Float(f64, Scalar),
}

impl Value {
    /// The integer, if it is one.
    pub fn as_int(self) -> Option<i128> {
        match self {
            Self::Int(value, _) => Some(value),
            Self::Float(..) => None,
        }
    }

    /// Its C type.
    pub fn scalar(self) -> Scalar {
        match self {
            Self::Int(_, scalar) | Self::Float(_, scalar) => scalar,
        }
    }

    fn as_float(self) -> f64 {
        match self {
            Self::Int(value, _) => value as f64,
            Self::Float(value, _) => value,
        }
    }

    fn float(value: f64, scalar: Scalar) -> Self {
        Self::Float(
            if scalar == Scalar::F32 {
                f64::from(value as f32)
            } else {
                value
            },
            scalar,
        )
    }
}

/// The values of a registry's constants and macros on one kind of target. Making one computes them
/// all, so keep it. A value depends on the target if it differs between the two pointer widths.
#[derive(Debug)]
pub struct Evaluator<'a> {
    registry: &'a Registry,
    width: PointerWidth,
    values: HashMap<&'a str, Result<Value, Cause>>,
}

/// The macro call that an expression is part of.
#[derive(Default)]
struct Scope<'a> {
    arguments: HashMap<&'a str, Value>,
    in_macro: bool,
}

impl<'a> Evaluator<'a> {
    /// Evaluates every constant and every macro without parameters.
    pub fn new(registry: &'a Registry, width: PointerWidth) -> Self {
        let mut evaluator = Self {
            registry,
            width,
            values: HashMap::new(),
        };
        for name in registry.definition_order().unwrap_or_default() {
            if let Some(expr) = registry.item(name).and_then(Item::expression) {
                evaluator.values.insert(name, evaluator.eval(expr));
            }
        }
        evaluator
    }

    /// The value of a constant, a macro without parameters, or a limit such as `SIZE_MAX`.
    pub fn value(&self, name: &str) -> Result<Value, Cause> {
        if let Some(value) = self.values.get(name) {
            return value.clone();
        }
        limit(name, self.width).ok_or_else(|| format!("`{name}` is not a constant"))
    }

    /// The value of an expression over the registry's names.
    pub fn eval(&self, expr: &Expr) -> Result<Value, Cause> {
        self.walk(expr, &Scope::default(), 0, &mut 0)
    }

    fn walk(
        &self,
        expr: &Expr,
        scope: &Scope<'_>,
        depth: usize,
        expanded: &mut usize,
    ) -> Result<Value, Cause> {
        if scope.in_macro {
            within_depth(depth)?;
            *expanded += 1;
            if *expanded > MAX_EXPANSION {
                return Err(format!(
                    "its macros expand to more than the limit of {MAX_EXPANSION} terms"
                ));
            }
        }
        let mut operands = Vec::new();
        for operand in expr.operands() {
            operands.push(self.walk(operand, scope, depth + 1, expanded)?);
        }
        let Expr::Call(name, _) = expr else {
            return self.apply(expr, &operands, scope);
        };
        let (params, body) = self.callee(name, operands.len())?;
        let arguments = params.iter().map(String::as_str).zip(operands).collect();
        self.walk(
            body,
            &Scope {
                arguments,
                in_macro: true,
            },
            depth + 1,
            expanded,
        )
    }

    /// The parameters and body of the macro that a call with `count` arguments names.
    pub(crate) fn callee(
        &self,
        name: &str,
        count: usize,
    ) -> Result<(&'a [String], &'a Expr), Cause> {
        match self.registry.macros.get(name) {
            Some(Macro {
                params: Some(params),
                body,
                ..
            }) if params.len() == count => Ok((params, body)),
            _ => Err(format!("`{name}` is not a macro with {count} parameters")),
        }
    }

    pub(crate) fn cast_type(&self, name: &str) -> Result<Scalar, Cause> {
        self.registry
            .scalar(name)
            .ok_or_else(|| format!("a cast to `{name}`, which is not a number type"))
    }

    fn apply(&self, expr: &Expr, operands: &[Value], scope: &Scope<'_>) -> Result<Value, Cause> {
        match expr {
            Expr::Int(int) => Ok(self.literal(int)),
            Expr::Float {
                digits,
                single: true,
            } => {
                let value = digits.parse::<f32>().map_err(|error| error.to_string())?;
                Ok(Value::Float(value.into(), Scalar::F32))
            }
            Expr::Float { digits, .. } => {
                let value = digits.parse::<f64>().map_err(|error| error.to_string())?;
                Ok(Value::Float(value, Scalar::F64))
            }
            Expr::Bit(position) => Ok(Value::Int(1 << position, Scalar::U64)),
            Expr::Name(name) | Expr::Call(name, _) => match scope.arguments.get(name.as_str()) {
                Some(value) => Ok(*value),
                None => self.value(name),
            },
            Expr::Cast(name, _) => self.convert(operands[0], self.cast_type(name)?),
            Expr::Unary(op, _) => self.unary(*op, operands[0]),
            Expr::Binary(op, ..) => self.binary(*op, operands[0], operands[1]),
            Expr::ByPointerWidth(..) => {
                Ok(operands[usize::from(self.width == PointerWidth::Bits64)])
            }
        }
    }

    fn int(&self, value: i128, scalar: Scalar) -> Value {
        Value::Int(scalar.wrap(value, self.width), scalar)
    }

    /// A literal has the first type that its spelling allows and its value fits.
    fn literal(&self, int: &Int) -> Value {
        let value = i128::from(int.value);
        let may_be_unsigned = int.unsigned || int.digits.starts_with('0');
        let allowed = [
            (Scalar::I32, !int.long && !int.unsigned),
            (Scalar::U32, !int.long && may_be_unsigned),
            (Scalar::I64, !int.unsigned),
        ];
        let fitting = allowed
            .iter()
            .find(|(scalar, allowed)| *allowed && scalar.wrap(value, self.width) == value);
        Value::Int(value, fitting.map_or(Scalar::U64, |(scalar, _)| *scalar))
    }

    fn convert(&self, value: Value, to: Scalar) -> Result<Value, Cause> {
        match value {
            Value::Int(value, _) if to == Scalar::F32 => {
                Ok(Value::Float((value as f32).into(), to))
            }
            _ if to.is_float() => Ok(Value::float(value.as_float(), to)),
            Value::Int(value, _) => Ok(self.int(value, to)),
            Value::Float(value, _)
                if value.is_finite()
                    && to.wrap(value as i128, self.width) == value as i128
                    && value.abs() < 2e19 =>
            {
                Ok(Value::Int(value as i128, to))
            }
            Value::Float(value, _) => Err(format!(
                "{value:e} does not fit the integer type it is cast to"
            )),
        }
    }

    /// C's usual arithmetic conversions.
    fn common(&self, a: Scalar, b: Scalar) -> Scalar {
        let rank = |scalar: &Scalar| {
            (
                scalar.is_float(),
                scalar.bits(self.width),
                scalar.is_unsigned(),
                *scalar,
            )
        };
        [a, b, Scalar::I32]
            .into_iter()
            .max_by_key(rank)
            .unwrap_or(Scalar::I32)
    }

    fn unary(&self, op: UnaryOp, operand: Value) -> Result<Value, Cause> {
        let scalar = self.common(operand.scalar(), Scalar::I32);
        match (op, operand) {
            (UnaryOp::Plus, _) => self.convert(operand, scalar),
            (UnaryOp::Neg, Value::Int(value, _)) => Ok(self.int(-value, scalar)),
            (UnaryOp::Neg, Value::Float(value, _)) => Ok(Value::Float(-value, scalar)),
            (UnaryOp::Not, Value::Int(value, _)) => Ok(self.int(!value, scalar)),
            (UnaryOp::Not, Value::Float(..)) => Err("`~` needs an integer".to_owned()),
        }
    }

    fn binary(&self, op: BinaryOp, left: Value, right: Value) -> Result<Value, Cause> {
        let shift = matches!(op, BinaryOp::Shl | BinaryOp::Shr);
        let scalar = self.common(
            left.scalar(),
            if shift { Scalar::I32 } else { right.scalar() },
        );
        let left = self.convert(left, scalar)?;
        let right = if shift {
            right
        } else {
            self.convert(right, scalar)?
        };
        let (Value::Int(a, _), Value::Int(b, _)) = (left, right) else {
            let (a, b) = (left.as_float(), right.as_float());
            let value = match op {
                BinaryOp::Mul => a * b,
                BinaryOp::Div => a / b,
                BinaryOp::Add => a + b,
                BinaryOp::Sub => a - b,
                _ => return Err(format!("`{}` needs integers", op.symbol())),
            };
            return Ok(Value::float(value, scalar));
        };
        let bits = scalar.bits(self.width);
        let value = match op {
            BinaryOp::Div | BinaryOp::Rem if b == 0 => return Err("a division by zero".to_owned()),
            _ if shift && !(0..bits.into()).contains(&b) => {
                return Err(format!("a shift by {b} of a value with {bits} bits"));
            }
            BinaryOp::Mul => a.wrapping_mul(b),
            BinaryOp::Div => a / b,
            BinaryOp::Rem => a % b,
            BinaryOp::Add => a + b,
            BinaryOp::Sub => a - b,
            BinaryOp::Shl => a << b,
            BinaryOp::Shr => a >> b,
            BinaryOp::And => a & b,
            BinaryOp::Xor => a ^ b,
            BinaryOp::Or => a | b,
        };
        Ok(self.int(value, scalar))
    }
}

/// A limit from `stdint.h` or `limits.h`, for the types that are no narrower than `int`.
pub(crate) fn limit(name: &str, width: PointerWidth) -> Option<Value> {
    let (ty, end) = name.rsplit_once('_')?;
    let scalar = match ty {
        "INT" | "INT32" => Scalar::I32,
        "UINT" | "UINT32" => Scalar::U32,
        "INT64" => Scalar::I64,
        "UINT64" => Scalar::U64,
        "INTPTR" => Scalar::Isize,
        "SIZE" | "UINTPTR" => Scalar::Usize,
        _ => return None,
    };
    let max = (1 << (scalar.bits(width) - u32::from(!scalar.is_unsigned()))) - 1;
    match end {
        "MAX" => Some(Value::Int(max, scalar)),
        "MIN" if !scalar.is_unsigned() => Some(Value::Int(-max - 1, scalar)),
        _ => None,
    }
}
