//! The part of C that the registry is written in: declarations and constant expressions.
//!
//! Everything here prints as C with `Display`, and parses back to an equal value.

mod ast;
mod declarator;
pub(crate) mod definition;
mod expression;
pub(crate) mod lexer;
mod print;
mod scalar;

pub use ast::{BinaryOp, CType, Declaration, Expr, Int, Param, Signature, UnaryOp};
pub use declarator::{parse_declaration, parse_parameter, parse_prototype, parse_type};
pub use expression::parse_expr;
pub use lexer::is_identifier;
pub use scalar::{PointerWidth, Scalar};
