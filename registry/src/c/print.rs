//! Prints types, expressions and definitions as C, each on one line.

use super::ast::{CType, Declaration, Expr, Param, Signature};
use crate::model::{Macro, Member, Type, TypeKind};
use std::fmt::{self, Display, Formatter};

fn join<T: Display>(items: &[T], separator: &str) -> String {
    items
        .iter()
        .map(T::to_string)
        .collect::<Vec<_>>()
        .join(separator)
}

/// Declares `inner` as `ty`. C's declarators grow outwards from the name.
fn declare(ty: &CType, is_const: bool, inner: &str) -> String {
    let space = if inner.is_empty() || inner.starts_with(['*', '[']) {
        ""
    } else {
        " "
    };
    let (before, after) = if is_const {
        ("const ", " const")
    } else {
        ("", "")
    };
    let pointer = format!("*{after}{space}{inner}");
    match ty {
        CType::Named(name) => format!("{before}{name}{space}{inner}"),
        CType::Tag(tag) => format!("{before}struct {tag}{space}{inner}"),
        CType::Pointer { to, to_const } => match **to {
            CType::Array { .. } => declare(to, *to_const, &format!("({pointer})")),
            _ => declare(to, *to_const, &pointer),
        },
        CType::Array { of, len } => {
            let len = len.as_deref().map(Expr::to_string).unwrap_or_default();
            declare(of, is_const, &format!("{inner}[{len}]"))
        }
        CType::Function(signature) => signature.prototype(&format!("(CL_CALLBACK{pointer})")),
    }
}

impl Signature {
    /// The C prototype of a function called `name`, with no semicolon.
    pub fn prototype(&self, name: &str) -> String {
        let params = if self.params.is_empty() {
            "void".to_owned()
        } else {
            join(&self.params, ", ")
        };
        declare(&self.returns, false, &format!("{name}({params})"))
    }
}

impl Display for CType {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&declare(self, false, ""))
    }
}

impl Display for Declaration {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&declare(&self.ty, false, &self.name))
    }
}

impl Display for Param {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&declare(
            &self.ty,
            false,
            self.name.as_deref().unwrap_or_default(),
        ))
    }
}

impl Display for Member {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field(field) => field.fmt(f),
            Self::Union(arms) => write!(f, "union {{ {}; }}", join(arms, "; ")),
        }
    }
}

/// A foreign type, which C cannot define, prints as `foreign NAME`.
impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.kind {
            TypeKind::Typedef(ty) => write!(f, "typedef {}", declare(ty, false, &self.name)),
            TypeKind::Struct(members) => {
                write!(f, "struct {} {{ {}; }}", self.name, join(members, "; "))
            }
            TypeKind::Foreign => write!(f, "foreign {}", self.name),
        }
    }
}

impl Display for Macro {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let params = self
            .params
            .as_ref()
            .map(|params| format!("({})", params.join(", ")));
        let define = format!("#define {}{}", self.name, params.unwrap_or_default());
        match &self.body {
            Expr::ByPointerWidth(narrow, wide) => {
                write!(
                    f,
                    "#if INTPTR_MAX == INT32_MAX {define} {narrow} #else {define} {wide} #endif"
                )
            }
            body => write!(f, "{define} {body}"),
        }
    }
}

fn operand(f: &mut Formatter<'_>, expr: &Expr, bracketed: bool) -> fmt::Result {
    if bracketed {
        write!(f, "({expr})")
    } else {
        expr.fmt(f)
    }
}

/// Two forms do not parse back as they were: a [`Expr::Bit`] reads as a shift, and an
/// [`Expr::ByPointerWidth`] only as part of its macro.
impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(int) => {
                let (unsigned, long) = (
                    if int.unsigned { "U" } else { "" },
                    if int.long { "LL" } else { "" },
                );
                write!(f, "{}{unsigned}{long}", int.digits)
            }
            Self::Float { digits, single } => {
                write!(f, "{digits}{}", if *single { "f" } else { "" })
            }
            Self::Bit(position) => write!(f, "(1ULL << {position})"),
            Self::Name(name) => f.write_str(name),
            Self::Call(name, arguments) => write!(f, "{name}({})", join(arguments, ", ")),
            Self::Cast(ty, inner) => {
                write!(f, "({ty})")?;
                operand(
                    f,
                    inner,
                    matches!(**inner, Self::Binary(..) | Self::Unary(..)),
                )
            }
            Self::Unary(op, inner) => {
                // Two signs in a row would be `--` to a C compiler.
                let space = if matches!(**inner, Self::Unary(..)) {
                    " "
                } else {
                    ""
                };
                write!(f, "{}{space}", op.symbol())?;
                operand(f, inner, matches!(**inner, Self::Binary(..)))
            }
            Self::Binary(op, left, right) => {
                operand(
                    f,
                    left,
                    matches!(**left, Self::Binary(inner, ..) if inner != *op),
                )?;
                write!(f, " {} ", op.symbol())?;
                operand(f, right, matches!(**right, Self::Binary(..)))
            }
            Self::ByPointerWidth(narrow, wide) => {
                write!(f, "(INTPTR_MAX == INT32_MAX ? {narrow} : {wide})")
            }
        }
    }
}
