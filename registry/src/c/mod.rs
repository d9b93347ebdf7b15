//! The part of C that the registry is written in: declarations and constant expressions.
//!
//! Everything here prints as C with `Display`, and parses back to an equal value.

mod ast;
mod scalar;

pub use ast::{BinaryOp, CType, Declaration, Expr, Int, Param, Signature, UnaryOp};
pub use scalar::{PointerWidth, Scalar};
