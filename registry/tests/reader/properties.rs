//! Seeded property tests of the expression and declarator parsers.

use clbind_registry::c::{
    self, BinaryOp, CType, Declaration, Expr, Int, Param, PointerWidth, Scalar, Signature, UnaryOp,
};
use clbind_registry::{Depends, Evaluator, Registry, Value};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

fn integer() -> impl Strategy<Value = Expr> {
    any::<(u64, [bool; 3])>().prop_map(|(value, [hex, unsigned, long])| {
        let digits = if hex {
            format!("{value:#X}")
        } else {
            value.to_string()
        };
        Expr::Int(Int {
            value,
            digits,
            unsigned,
            long,
        })
    })
}

fn expression() -> impl Strategy<Value = Expr> {
    use BinaryOp::*;
    let float = (0.0..1e30f64, any::<bool>()).prop_map(|(value, single)| Expr::Float {
        digits: format!("{value:e}"),
        single,
    });
    let name = || select(&["CL_A", "b", "_c1"][..]).prop_map(str::to_owned);
    prop_oneof![integer(), float, name().prop_map(Expr::Name)].prop_recursive(
        6,
        40,
        3,
        move |inner| {
            let boxed = || inner.clone().prop_map(Box::new);
            prop_oneof![
                (
                    select(&[UnaryOp::Plus, UnaryOp::Neg, UnaryOp::Not][..]),
                    boxed()
                )
                    .prop_map(|(op, a)| Expr::Unary(op, a)),
                (
                    select(&[Mul, Div, Rem, Add, Sub, Shl, Shr, And, Xor, Or][..]),
                    boxed(),
                    boxed()
                )
                    .prop_map(|(op, a, b)| Expr::Binary(op, a, b)),
                (select(&["cl_uint", "unsigned char", "Vendor"][..]), boxed())
                    .prop_map(|(ty, a)| Expr::Cast(ty.to_owned(), a)),
                (name(), vec(inner.clone(), 0..3))
                    .prop_map(|(name, arguments)| Expr::Call(name, arguments)),
            ]
        },
    )
}

fn ctype() -> impl Strategy<Value = CType> {
    let named = select(&["cl_mem", "char", "unsigned int", "unsigned long long"][..])
        .prop_map(|name| CType::Named(name.to_owned()));
    prop_oneof![named, Just(CType::Tag("_cl_x".to_owned()))].prop_recursive(5, 24, 3, |inner| {
        let passable = || {
            inner
                .clone()
                .prop_map(|ty| match ty {
                    CType::Array { of, .. } => *of,
                    ty => ty,
                })
                .prop_filter("no array is passed", |ty| {
                    !matches!(ty, CType::Array { .. })
                })
        };
        let param = (proptest::option::of(Just("p".to_owned())), passable())
            .prop_map(|(name, ty)| Param { name, ty });
        prop_oneof![
            (inner.clone(), any::<bool>()).prop_map(|(to, to_const)| CType::Pointer {
                to: Box::new(to),
                to_const
            }),
            (inner.clone(), proptest::option::of(integer())).prop_map(|(of, len)| CType::Array {
                of: Box::new(of),
                len: len.map(Box::new)
            }),
            (passable(), vec(param, 0..3)).prop_map(|(returns, params)| CType::Function(Box::new(
                Signature { returns, params }
            ))),
        ]
    })
}

/// Text with no more brackets than C needs, the precedence of its last operator, and its value by
/// Rust's own arithmetic.
fn arithmetic() -> impl Strategy<Value = (String, u8, u32)> {
    type Operator = (&'static str, u8, fn(u32, u32) -> u32);
    const OPERATORS: &[Operator] = &[
        ("*", 6, u32::wrapping_mul),
        ("+", 5, u32::wrapping_add),
        ("-", 5, u32::wrapping_sub),
        ("&", 3, |a, b| a & b),
        ("^", 2, |a, b| a ^ b),
        ("|", 1, |a, b| a | b),
    ];
    const BY_SMALL_NUMBER: &[Operator] = &[
        ("/", 6, |a, b| a / b),
        ("%", 6, |a, b| a % b),
        ("<<", 4, |a, b| a << b),
        (">>", 4, |a, b| a >> b),
    ];
    let literal = |value: u32| (format!("{value}U"), 9, value);
    let combine =
        |((symbol, precedence, apply), a, b): (Operator, (String, u8, u32), (String, u8, u32))| {
            let left = if a.1 < precedence {
                format!("({})", a.0)
            } else {
                a.0
            };
            let right = if b.1 <= precedence {
                format!("({})", b.0)
            } else {
                b.0
            };
            (
                format!("{left}{symbol}{right}"),
                precedence,
                apply(a.2, b.2),
            )
        };
    any::<u32>()
        .prop_map(literal)
        .prop_recursive(6, 40, 2, move |inner| {
            prop_oneof![
                (select(OPERATORS), inner.clone(), inner.clone()).prop_map(combine),
                (select(BY_SMALL_NUMBER), inner, (1..32u32).prop_map(literal)).prop_map(combine),
            ]
        })
}

fn token_soup() -> impl Strategy<Value = String> {
    let tokens: Vec<&str> =
        "( ) ( ) [ ] * , + - ~ << | ! 1 0x2U .5f x cl_y int unsigned const struct CL_CALLBACK /* é"
            .split(' ')
            .collect();
    vec(select(tokens), 0..8).prop_map(|tokens| tokens.join(" "))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(0xC1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_printed_expression_parses_back(expr in expression()) {
        prop_assert_eq!(c::parse_expr(&expr.to_string()), Ok(expr));
    }

    #[test]
    fn a_printed_declaration_parses_back(ty in ctype()) {
        prop_assert_eq!(c::parse_type(&ty.to_string()), Ok(ty.clone()));
        let declaration = Declaration { name: "name".to_owned(), ty };
        prop_assert_eq!(c::parse_declaration(&declaration.to_string()), Ok(declaration));
    }

    #[test]
    fn precedence_and_wrapping_agree_with_rust((text, _, expected) in arithmetic()) {
        let value = Evaluator::new(&Registry::default(), PointerWidth::Bits64).eval(&c::parse_expr(&text).unwrap());
        prop_assert_eq!(value, Ok(Value::Int(expected.into(), Scalar::U32)));
    }

    #[test]
    fn any_tokens_are_refused_or_print_as_what_they_mean(text in token_soup()) {
        if let Ok(expr) = c::parse_expr(&text) {
            prop_assert_eq!(c::parse_expr(&expr.to_string()), Ok(expr));
        }
        if let Ok(param) = c::parse_parameter(&text) {
            prop_assert_eq!(c::parse_parameter(&param.to_string()), Ok(param));
        }
        if let Ok(depends) = text.parse::<Depends>() {
            prop_assert_eq!(depends.to_string().parse(), Ok(depends));
        }
    }
}
