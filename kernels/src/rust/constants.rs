//! Numeric constants.

use super::code::{Code, lines};
use super::names::{Case, Scope};
use super::types::of_scalar;
use crate::model::{Constant, Scalar, Value};
use std::f64::consts::*;

/// Clippy refuses a literal that comes close to one of these.
const FAMOUS: [f64; 19] = [
    E,
    FRAC_1_PI,
    FRAC_1_SQRT_2,
    FRAC_2_PI,
    FRAC_2_SQRT_PI,
    FRAC_PI_2,
    FRAC_PI_3,
    FRAC_PI_4,
    FRAC_PI_6,
    FRAC_PI_8,
    LN_2,
    LN_10,
    LOG2_10,
    LOG2_E,
    LOG10_2,
    LOG10_E,
    PI,
    SQRT_2,
    TAU,
];

pub fn write(code: &mut Code, constants: &[Constant], scope: &mut Scope) {
    let names = scope.take_all(
        constants.iter().map(|constant| &*constant.name),
        Case::Shouty,
    );
    code.gap();
    for (constant, name) in constants.iter().zip(names) {
        code.docs(
            &constant.comment,
            &format!("The constant `{}`.", constant.name),
        );
        let ty = of_scalar(constant.scalar);
        let (ty, value) = match constant.value {
            Value::Decimal(value) if constant.scalar == Scalar::Bool => {
                ("bool", (value != 0).to_string())
            }
            Value::Decimal(value) => (ty, value.to_string()),
            Value::Hexadecimal(value) => (ty, format!("{value:#X}")),
            Value::Float(value) if value.is_nan() => (ty, format!("{ty}::NAN")),
            Value::Float(f64::INFINITY) => (ty, format!("{ty}::INFINITY")),
            Value::Float(f64::NEG_INFINITY) => (ty, format!("{ty}::NEG_INFINITY")),
            Value::Float(value) => {
                if FAMOUS
                    .iter()
                    .any(|famous| (value.abs() - famous).abs() < 0.01)
                {
                    code.lines("#[allow(clippy::approx_constant)]");
                }
                (ty, float_literal(value, constant.scalar))
            }
        };
        lines!(code, "pub const {name}: {ty} = {value};");
    }
}

/// The shortest literal that gives `value` in the type `scalar`, in both Rust and C.
pub fn float_literal(value: f64, scalar: Scalar) -> String {
    match scalar {
        Scalar::Float => format!("{:?}", value as f32),
        _ => format!("{value:?}"),
    }
}
