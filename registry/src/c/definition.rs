//! Parses the C text of typedefs, struct members and macros.

use super::ast::{CType, Declaration, Expr};
use super::declarator::declaration;
use super::expression::expression;
use super::lexer::{Token, Tokens};
use crate::error::Cause;
use crate::model::{Line, Macro, Member};

/// `typedef T name;`, and the N of an `__attribute__((aligned(N)))` after the name.
pub(crate) fn typedef(text: &str) -> Result<(Declaration, Option<u64>), Cause> {
    Tokens::parse(text, |tokens| {
        tokens.expect("typedef")?;
        let declared = declaration(tokens)?;
        let mut alignment = None;
        if tokens.eat("__attribute__") {
            tokens.expect("( ( aligned")?;
            let Expr::Int(bytes) = tokens.bracketed(expression)? else {
                return Err("expected a number of bytes to align to".to_owned());
            };
            tokens.expect(") )")?;
            alignment = Some(bytes.value);
        }
        tokens.eat(";");
        Ok((declared, alignment))
    })
}

/// A field, or `union { T a; T b; }`.
pub(crate) fn member(tokens: &mut Tokens<'_>) -> Result<Member, Cause> {
    if tokens.peek() == Token::Symbol("#") {
        return Err("a preprocessor directive inside a member could change the layout".to_owned());
    }
    if !tokens.eat("union") {
        return declaration(tokens).map(Member::Field);
    }
    let arms = braced(tokens, declaration)?;
    let types: Vec<&CType> = arms.iter().map(|arm| &arm.ty).collect();
    if types.iter().any(|ty| *ty != types[0]) {
        return Err("a union is only supported if all its arms have the same type".to_owned());
    }
    Ok(Member::Union(arms))
}

/// `{ item; item; }`, with at least one item.
pub(crate) fn braced<'a, T>(
    tokens: &mut Tokens<'a>,
    item: fn(&mut Tokens<'a>) -> Result<T, Cause>,
) -> Result<Vec<T>, Cause> {
    tokens.expect("{")?;
    let mut items = Vec::new();
    while items.is_empty() || !tokens.eat("}") {
        items.push(item(tokens)?);
        tokens.expect(";")?;
    }
    Ok(items)
}

/// A `#define`, or two of one name that an `#if` on the size of a pointer chooses between.
pub(crate) fn define(text: &str, line: Line) -> Result<Macro, Cause> {
    Tokens::parse(text, |tokens| {
        tokens.expect("#")?;
        if !tokens.eat("if") {
            return plain_define(tokens, line);
        }
        tokens.expect("INTPTR_MAX == INT32_MAX #")?;
        let narrow = plain_define(tokens, line)?;
        tokens.expect("# else #")?;
        let wide = plain_define(tokens, line)?;
        tokens.expect("# endif")?;
        if (&narrow.name, &narrow.params) != (&wide.name, &wide.params) {
            return Err("the two branches define different macros".to_owned());
        }
        Ok(Macro {
            body: Expr::ByPointerWidth(Box::new(narrow.body), Box::new(wide.body)),
            ..narrow
        })
    })
}

fn plain_define(tokens: &mut Tokens<'_>, line: Line) -> Result<Macro, Cause> {
    tokens.expect("define")?;
    let function_like = tokens.touches_bracket();
    let name = tokens.name()?;
    let params = function_like
        .then(|| tokens.list(Tokens::name))
        .transpose()?;
    Ok(Macro {
        name,
        params,
        body: expression(tokens)?,
        line,
    })
}
