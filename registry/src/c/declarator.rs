//! Parses types, declarations and prototypes.

use super::ast::{CType, Declaration, Expr, Param, Signature};
use super::expression::expression;
use super::lexer::{Token, Tokens};
use super::scalar::Scalar;
use crate::error::Cause;
use crate::input::within_depth;

/// Parses a type with no name, such as `const char*[]` or `size_t[3]`.
pub fn parse_type(text: &str) -> Result<CType, Cause> {
    Tokens::parse(text, |tokens| match declared(tokens)? {
        (None, shape) => Ok(shape.into_data()?.0),
        (Some(name), _) => Err(format!("expected only a type, found the name `{name}`")),
    })
}

/// Parses a field or what follows `typedef`, such as `char name[64]`.
pub fn parse_declaration(text: &str) -> Result<Declaration, Cause> {
    Tokens::parse(text, declaration)
}

/// Parses a function's parameter. An array becomes a pointer, as in C.
pub fn parse_parameter(text: &str) -> Result<Param, Cause> {
    Tokens::parse(text, parameter)
}

/// Parses `cl_int clFlush(cl_command_queue queue)` into its name and signature.
pub fn parse_prototype(text: &str) -> Result<(String, Signature), Cause> {
    Tokens::parse(text, |tokens| match declared(tokens)? {
        (Some(name), Shape::Function(signature)) => Ok((name, signature)),
        _ => Err("expected a function".to_owned()),
    })
}

pub(super) fn declaration(tokens: &mut Tokens<'_>) -> Result<Declaration, Cause> {
    let (name, shape) = declared(tokens)?;
    let name = name.ok_or_else(|| tokens.expected("a name"))?;
    Ok(Declaration {
        name,
        ty: shape.into_data()?.0,
    })
}

fn parameter(tokens: &mut Tokens<'_>) -> Result<Param, Cause> {
    let (name, shape) = declared(tokens)?;
    let ty = match shape.into_data()? {
        (CType::Array { of, .. }, to_const) => CType::Pointer { to: of, to_const },
        (ty, _) => ty,
    };
    Ok(Param { name, ty })
}

/// A type under construction.
enum Shape {
    /// A type, and whether it is `const`.
    Data(CType, bool),
    /// A function, which is no type of ours until something points to it.
    Function(Signature),
}

/// One step from a type to a type built on it.
enum Step {
    Pointer {
        is_const: bool,
        api_convention: bool,
    },
    Array(Option<Box<Expr>>),
    Function(Vec<Param>),
}

impl Shape {
    fn into_data(self) -> Result<(CType, bool), Cause> {
        match self {
            Self::Data(ty, is_const) => Ok((ty, is_const)),
            Self::Function(_) => Err("a function is only allowed behind a pointer here".to_owned()),
        }
    }

    fn then(self, step: Step) -> Result<Self, Cause> {
        Ok(match (self, step) {
            (
                Self::Function(signature),
                Step::Pointer {
                    is_const,
                    api_convention,
                },
            ) => {
                if !api_convention {
                    return Err("a function pointer needs `CL_CALLBACK`: no other calling convention is supported".to_owned());
                }
                Self::Data(CType::Function(Box::new(signature)), is_const)
            }
            (Self::Data(to, to_const), Step::Pointer { is_const, .. }) => Self::Data(
                CType::Pointer {
                    to: Box::new(to),
                    to_const,
                },
                is_const,
            ),
            (element, Step::Array(len)) => {
                let (of, is_const) = element.into_data()?;
                Self::Data(
                    CType::Array {
                        of: Box::new(of),
                        len,
                    },
                    is_const,
                )
            }
            (result, Step::Function(params)) => {
                Self::Function(Signature::new(result.into_data()?.0, params))
            }
        })
    }
}

impl Signature {
    /// A signature in which a lone `void` means no parameters.
    pub(crate) fn new(returns: CType, mut params: Vec<Param>) -> Self {
        if matches!(&params[..], [Param { name: None, ty }] if ty.is_void()) {
            params.clear();
        }
        Self { returns, params }
    }
}

fn height(ty: &CType) -> usize {
    match ty {
        CType::Named(_) | CType::Tag(_) => 0,
        CType::Pointer { to: inner, .. } | CType::Array { of: inner, .. } => 1 + height(inner),
        CType::Function(signature) => 2 + signature.types().map(height).max().unwrap_or(0),
    }
}

fn declared(tokens: &mut Tokens<'_>) -> Result<(Option<String>, Shape), Cause> {
    let leading_const = qualifiers(tokens);
    let base = if tokens.eat("struct") {
        CType::Tag(tokens.name()?)
    } else {
        CType::Named(type_name(tokens)?)
    };
    let mut shape = Shape::Data(base, leading_const | qualifiers(tokens));
    let (name, steps) = declarator(tokens)?;
    for step in steps {
        shape = shape.then(step)?;
    }
    if let Shape::Data(ty, _) = &shape {
        within_depth(height(ty))?;
    }
    Ok((name, shape))
}

/// Skips qualifiers and says whether `const` was among them.
fn qualifiers(tokens: &mut Tokens<'_>) -> bool {
    let mut is_const = false;
    while let Token::Word(word @ ("const" | "volatile" | "restrict")) = tokens.peek() {
        is_const |= word == "const";
        tokens.take();
    }
    is_const
}

/// A type's name, with C's several spellings of a built-in type reduced to one.
pub(super) fn type_name(tokens: &mut Tokens<'_>) -> Result<String, Cause> {
    let mut words = Vec::new();
    while let Token::Word(word @ ("signed" | "unsigned" | "char" | "short" | "int" | "long")) =
        tokens.peek()
    {
        words.push(word);
        tokens.take();
    }
    let written = words.join(" ");
    let (sign, size) = match (&words[..], tokens.peek()) {
        ([], Token::Word(word @ ("union" | "enum" | "struct"))) => {
            return Err(format!("`{word}` is not supported here"));
        }
        ([], Token::Word(_)) => return tokens.name(),
        ([], _) => return Err(tokens.expected("a type")),
        (["signed", "char"], _) => return Ok(written),
        (["unsigned", size @ ..], _) => ("unsigned ", size),
        (["signed", size @ ..] | size, _) => ("", size),
    };
    let size = match size {
        [] => &["int"],
        [.., "short" | "long", "int"] => &size[..size.len() - 1],
        _ => size,
    };
    let name = format!("{sign}{}", size.join(" "));
    match Scalar::from_name(&name) {
        Some(_) => Ok(name),
        None => Err(format!(
            "`{written}` is not a type with the same size on every system"
        )),
    }
}

/// The declared name, and the steps that lead from the base type to its type.
fn declarator(tokens: &mut Tokens<'_>) -> Result<(Option<String>, Vec<Step>), Cause> {
    let api_convention = tokens.eat("CL_CALLBACK") || tokens.eat("CL_API_CALL");
    let mut steps = Vec::new();
    while tokens.eat("*") {
        steps.push(Step::Pointer {
            is_const: qualifiers(tokens),
            api_convention,
        });
        within_depth(steps.len())?;
    }
    let (name, inner) = match tokens.peek() {
        Token::Word(_) => (Some(tokens.name()?), Vec::new()),
        Token::Symbol("(") => tokens.bracketed(declarator)?,
        _ => (None, Vec::new()),
    };
    let pointers = steps.len();
    while let Some(step) = suffix(tokens)? {
        steps.insert(pointers, step);
        within_depth(steps.len())?;
    }
    steps.extend(inner);
    within_depth(steps.len())?;
    Ok((name, steps))
}

fn suffix(tokens: &mut Tokens<'_>) -> Result<Option<Step>, Cause> {
    if tokens.peek() == Token::Symbol("(") {
        return Ok(Some(Step::Function(tokens.list(parameter)?)));
    }
    if !tokens.eat("[") {
        return Ok(None);
    }
    let len = (tokens.peek() != Token::Symbol("]"))
        .then(|| expression(tokens))
        .transpose()?;
    tokens.expect("]")?;
    Ok(Some(Step::Array(len.map(Box::new))))
}
