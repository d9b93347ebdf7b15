//! Splits C text into tokens, and is the cursor that the parsers share.

use crate::error::Cause;
use crate::input::within_depth;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Token<'a> {
    Word(&'a str),
    Number(&'a str),
    /// An operator, or any other character.
    Symbol(&'a str),
    End,
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(text) | Self::Number(text) | Self::Symbol(text) => write!(f, "`{text}`"),
            Self::End => f.write_str("the end"),
        }
    }
}

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Whether `text` is made of ASCII letters, digits and underscores, and starts with no digit.
pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(is_word_character)
}

/// Skips white space, line continuations and comments.
fn skip_blank(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        if let Some(rest) = text
            .strip_prefix('\\')
            .filter(|rest| rest.starts_with(char::is_whitespace))
        {
            text = rest;
        } else if let Some((_, rest)) = text
            .strip_prefix("/*")
            .and_then(|rest| rest.split_once("*/"))
        {
            text = rest;
        } else if let Some(comment) = text.strip_prefix("//") {
            text = comment.split_once('\n').map_or("", |(_, rest)| rest);
        } else {
            return text;
        }
    }
}

/// The length of what C's preprocessor takes as one number, whether or not it is a valid one.
fn number_length(text: &str) -> usize {
    let hex = text.starts_with("0x") || text.starts_with("0X");
    let mut after_exponent = false;
    let end = text.find(|character| {
        let sign = after_exponent && matches!(character, '+' | '-');
        after_exponent = !hex && matches!(character, 'e' | 'E');
        !(sign || character == '.' || is_word_character(character))
    });
    end.unwrap_or(text.len())
}

#[derive(Clone, Copy)]
pub(crate) struct Tokens<'a> {
    next: Token<'a>,
    /// The text after `next`.
    rest: &'a str,
    depth: usize,
}

impl<'a> Tokens<'a> {
    /// Parses the whole of `text` with `parser`.
    pub fn parse<T>(
        text: &'a str,
        parser: impl FnOnce(&mut Self) -> Result<T, Cause>,
    ) -> Result<T, Cause> {
        let mut tokens = Self {
            next: Token::End,
            rest: text,
            depth: 0,
        };
        tokens.take();
        let parsed = parser(&mut tokens).and_then(|parsed| match tokens.peek() {
            Token::End => Ok(parsed),
            _ => Err(tokens.expected("nothing more")),
        });
        parsed.map_err(|cause| {
            let words: Vec<_> = text.split_whitespace().collect();
            format!("{cause}, in `{}`", words.join(" "))
        })
    }

    pub fn peek(&self) -> Token<'a> {
        self.next
    }

    /// Whether `(` follows the next token with no space, as after a function-like macro's name.
    pub fn touches_bracket(&self) -> bool {
        self.rest.starts_with('(')
    }

    pub fn take(&mut self) -> Token<'a> {
        let text = skip_blank(self.rest);
        let starts_number = |text: &str| text.starts_with(|first: char| first.is_ascii_digit());
        let (token, length): (fn(&'a str) -> Token<'a>, _) = match text.chars().next() {
            None => (|_| Token::End, 0),
            Some(_) if starts_number(text.strip_prefix('.').unwrap_or(text)) => {
                (Token::Number, number_length(text))
            }
            Some(first) if is_word_character(first) => (
                Token::Word,
                text.find(|c| !is_word_character(c)).unwrap_or(text.len()),
            ),
            Some(first) => {
                let pair = ["<<", ">>", "&&", "||", "==", "/*"]
                    .iter()
                    .any(|pair| text.starts_with(pair));
                (Token::Symbol, if pair { 2 } else { first.len_utf8() })
            }
        };
        self.rest = &text[length..];
        std::mem::replace(&mut self.next, token(&text[..length]))
    }

    /// Takes the next token if it is the word or symbol `text`.
    pub fn eat(&mut self, text: &str) -> bool {
        let found = matches!(self.next, Token::Word(next) | Token::Symbol(next) if next == text);
        if found {
            self.take();
        }
        found
    }

    /// Takes the given words and symbols, which are separated by spaces.
    pub fn expect(&mut self, sequence: &str) -> Result<(), Cause> {
        match sequence.split(' ').find(|text| !self.eat(text)) {
            Some(missing) => Err(self.expected(&format!("`{missing}`"))),
            None => Ok(()),
        }
    }

    pub fn expected(&self, what: &str) -> Cause {
        format!("expected {what}, found {}", self.next)
    }

    pub fn name(&mut self) -> Result<String, Cause> {
        let Token::Word(name) = self.next else {
            return Err(self.expected("a name"));
        };
        self.take();
        Ok(name.to_owned())
    }

    /// Runs `parser` one level deeper. All recursion passes through here, which bounds the stack.
    pub fn nested<T>(
        &mut self,
        parser: impl FnOnce(&mut Self) -> Result<T, Cause>,
    ) -> Result<T, Cause> {
        self.depth = within_depth(self.depth + 1)?;
        let parsed = parser(self);
        self.depth -= 1;
        parsed
    }

    /// `( parser )`
    pub fn bracketed<T>(
        &mut self,
        parser: impl FnOnce(&mut Self) -> Result<T, Cause>,
    ) -> Result<T, Cause> {
        self.expect("(")?;
        let parsed = self.nested(parser)?;
        self.expect(")")?;
        Ok(parsed)
    }

    /// `( parser, parser, ... )`
    pub fn list<T>(&mut self, parser: fn(&mut Self) -> Result<T, Cause>) -> Result<Vec<T>, Cause> {
        self.bracketed(|tokens| {
            let mut items = Vec::new();
            while tokens.peek() != Token::Symbol(")") {
                if !items.is_empty() && !tokens.eat(",") {
                    return Err(tokens.expected("`,` or `)`"));
                }
                items.push(parser(tokens)?);
            }
            Ok(items)
        })
    }
}
