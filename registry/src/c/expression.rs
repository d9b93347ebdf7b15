//! Parses constant expressions.

use super::ast::{BinaryOp, Expr, Int, UnaryOp};
use super::declarator::type_name;
use super::lexer::{Token, Tokens};
use super::scalar::Scalar;
use crate::error::Cause;
use crate::input::within_depth;

/// Parses a constant expression such as `((cl_long) -0x7FFFFFFFFFFFFFFFLL - 1LL)`.
pub fn parse_expr(text: &str) -> Result<Expr, Cause> {
    Tokens::parse(text, expression)
}

pub(super) fn expression(tokens: &mut Tokens<'_>) -> Result<Expr, Cause> {
    Ok(binary(tokens)?.0)
}

/// An expression and the height of its tree. A chain of operators grows the tree without recursing
/// here, and whatever walks the tree later does recurse.
type Measured = (Expr, usize);

impl BinaryOp {
    const ALL: [Self; 10] = [
        Self::Mul,
        Self::Div,
        Self::Rem,
        Self::Add,
        Self::Sub,
        Self::Shl,
        Self::Shr,
        Self::And,
        Self::Xor,
        Self::Or,
    ];

    /// How C writes it.
    pub fn symbol(self) -> &'static str {
        ["*", "/", "%", "+", "-", "<<", ">>", "&", "^", "|"][self as usize]
    }

    fn precedence(self) -> u8 {
        match self {
            Self::Mul | Self::Div | Self::Rem => 6,
            Self::Add | Self::Sub => 5,
            Self::Shl | Self::Shr => 4,
            Self::And => 3,
            Self::Xor => 2,
            Self::Or => 1,
        }
    }
}

impl UnaryOp {
    /// How C writes it.
    pub fn symbol(self) -> &'static str {
        ["+", "-", "~"][self as usize]
    }
}

fn binary(tokens: &mut Tokens<'_>) -> Result<Measured, Cause> {
    let mut waiting: Vec<(Measured, BinaryOp)> = Vec::new();
    loop {
        let mut right = unary(tokens)?;
        let next = BinaryOp::ALL.into_iter().find(|op| tokens.eat(op.symbol()));
        let precedence = next.map_or(0, BinaryOp::precedence);
        while let Some((left, op)) = waiting.pop_if(|(_, op)| op.precedence() >= precedence) {
            let height = within_depth(left.1.max(right.1) + 1)?;
            right = (
                Expr::Binary(op, Box::new(left.0), Box::new(right.0)),
                height,
            );
        }
        match next {
            Some(op) => waiting.push((right, op)),
            None => return Ok(right),
        }
    }
}

fn unary(tokens: &mut Tokens<'_>) -> Result<Measured, Cause> {
    let sign = [UnaryOp::Plus, UnaryOp::Neg, UnaryOp::Not]
        .into_iter()
        .find(|op| tokens.eat(op.symbol()));
    if let Some(op) = sign {
        let (operand, height) = tokens.nested(unary)?;
        return Ok((
            Expr::Unary(op, Box::new(operand)),
            within_depth(height + 1)?,
        ));
    }
    if let Some(ty) = cast(tokens) {
        // Brackets after a cast are the same level, so that what is printed can be read back.
        let bracketed = tokens.peek() == Token::Symbol("(") && cast(&mut tokens.clone()).is_none();
        let (operand, height) = if bracketed {
            primary(tokens)?
        } else {
            tokens.nested(unary)?
        };
        return Ok((Expr::Cast(ty, Box::new(operand)), within_depth(height + 1)?));
    }
    primary(tokens)
}

/// Takes `(type)` if a cast comes next.
fn cast(tokens: &mut Tokens<'_>) -> Option<String> {
    let mut ahead = *tokens;
    let name = ahead.eat("(").then(|| type_name(&mut ahead).ok())??;
    let is_cast = ahead.eat(")")
        && match ahead.peek() {
            Token::Word(_) | Token::Number(_) | Token::Symbol("(" | "~") => true,
            // C tells `(a) - b` from a cast by what `a` is. A wrong guess fails validation.
            Token::Symbol("+" | "-") => {
                name.starts_with("cl_") || Scalar::from_name(&name).is_some()
            }
            _ => false,
        };
    is_cast.then(|| {
        *tokens = ahead;
        name
    })
}

fn primary(tokens: &mut Tokens<'_>) -> Result<Measured, Cause> {
    match tokens.peek() {
        Token::Symbol("(") => tokens.bracketed(binary),
        Token::Number(text) => {
            tokens.take();
            Ok((number(text)?, 0))
        }
        Token::Word(_) => name_or_call(tokens),
        _ => Err(tokens.expected("a value")),
    }
}

fn name_or_call(tokens: &mut Tokens<'_>) -> Result<Measured, Cause> {
    let name = tokens.name()?;
    if tokens.peek() != Token::Symbol("(") {
        return Ok((Expr::Name(name), 0));
    }
    let (arguments, heights): (_, Vec<_>) = tokens.list(binary)?.into_iter().unzip();
    let height = heights.into_iter().max().unwrap_or(0);
    Ok((Expr::Call(name, arguments), within_depth(height + 1)?))
}

fn number(text: &str) -> Result<Expr, Cause> {
    let bad = || format!("`{text}` is not a valid number");
    let hex = text.starts_with("0x") || text.starts_with("0X");
    if !hex && text.contains(['.', 'e', 'E']) {
        let digits = text.strip_suffix(['f', 'F']).unwrap_or(text);
        digits.parse::<f64>().map_err(|_| bad())?;
        return Ok(Expr::Float {
            digits: digits.to_owned(),
            single: digits != text,
        });
    }
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let (unsigned, long) = match text[digits.len()..].to_ascii_lowercase().as_str() {
        "" => (false, false),
        "u" => (true, false),
        "l" | "ll" => (false, true),
        "ul" | "ull" | "lu" | "llu" => (true, true),
        _ => return Err(bad()),
    };
    let value = match digits {
        _ if hex => u64::from_str_radix(&digits[2..], 16),
        _ if digits.starts_with('0') => u64::from_str_radix(digits, 8),
        _ => digits.parse(),
    };
    let value = value.map_err(|error| format!("{}: {error}", bad()))?;
    Ok(Expr::Int(Int {
        value,
        digits: digits.to_owned(),
        unsigned,
        long,
    }))
}
