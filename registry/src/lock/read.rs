//! Reads a lock.

use super::{Lock, MAGIC, Pin, VERSION};
use crate::builder::{bit, identifier};
use crate::c::lexer::Tokens;
use crate::c::{Expr, definition, parse_declaration, parse_expr, parse_prototype};
use crate::error::{Cause, Error};
use crate::input::decode;
use crate::model::{
    Block, Command, Constant, Deprecation, Extension, Feature, Hint, Line, Registry, Require, Type,
    TypeKind,
};
use std::collections::BTreeMap;

impl Lock {
    /// Parses and validates the contents of a lock. `file` names it in messages.
    pub fn parse(file: &str, bytes: &[u8]) -> Result<Self, Error> {
        let text = decode(file, bytes)?;
        let numbered = (1..).zip(text.lines().map(str::trim));
        let mut lines = numbered.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
        let (number, first) = lines.next().unwrap_or((1, ""));
        let at = |number| move |cause: Cause| Error::new(file, number, cause);
        match first_word(first) {
            (MAGIC, VERSION) => Ok(()),
            (MAGIC, other) => Err(format!(
                "this lock has version {other} of the format; only {VERSION} is known"
            )),
            _ => Err(format!(
                "this is not a lock: it does not start with `{MAGIC} {VERSION}`"
            )),
        }
        .map_err(at(number))?;

        let mut reader = Reader::default();
        let mut last = number;
        while let Some((number, line)) = lines.next() {
            let (keyword, rest) = first_word(line);
            if !matches!(keyword, "require" | "use") {
                reader
                    .close_owner()
                    .map_err(|(line, cause)| at(line.0)(cause))?;
            }
            if line == "end" {
                if let Some((number, _)) = lines.next() {
                    return Err(at(number)("there is text after `end`".to_owned()));
                }
                let pin = reader
                    .pin
                    .ok_or_else(|| at(number)("the lock has no `pin`".to_owned()))?;
                return Ok(Self {
                    pin,
                    registry: reader.registry.finish(file)?,
                });
            }
            reader
                .line(keyword, rest, Line(number))
                .map_err(at(number))?;
            last = number;
        }
        Err(at(last)(
            "the lock is cut short: it has no `end`".to_owned(),
        ))
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}

/// The `key=value` pairs and flags at the end of a line.
struct Fields<'a>(BTreeMap<&'a str, &'a str>);

impl<'a> Fields<'a> {
    /// Lets `read` take the fields that it knows, and refuses any that are left.
    fn read<T>(
        text: &'a str,
        read: impl FnOnce(&mut Self) -> Result<T, Cause>,
    ) -> Result<T, Cause> {
        let pairs = text
            .split_whitespace()
            .map(|field| field.split_once('=').unwrap_or((field, "")));
        let mut fields = Self(pairs.collect());
        let value = read(&mut fields)?;
        fields
            .0
            .keys()
            .next()
            .map_or(Ok(value), |key| Err(format!("unknown field `{key}`")))
    }

    fn take<T>(
        &mut self,
        key: &str,
        parse: impl FnOnce(&'a str) -> Result<T, Cause>,
    ) -> Result<Option<T>, Cause> {
        self.0.remove(key).map(parse).transpose()
    }

    fn flag(&mut self, key: &str) -> bool {
        self.0.get(key) == Some(&"") && self.0.remove(key).is_some()
    }

    fn deprecation(&mut self) -> Result<Option<Deprecation>, Cause> {
        self.take("deprecated", |since| {
            let since = (!since.is_empty()).then(|| since.parse()).transpose()?;
            Ok(Deprecation { since })
        })
    }
}

enum Owner {
    Feature(Feature),
    Extension(Extension),
}

#[derive(Default)]
struct Reader {
    registry: Registry,
    pin: Option<Pin>,
    block: Option<Block>,
    owner: Option<Owner>,
}

impl Reader {
    fn line(&mut self, keyword: &str, rest: &str, line: Line) -> Result<(), Cause> {
        let (name, tail) = first_word(rest);
        match keyword {
            "pin" if self.pin.is_none() => self.pin = Some(rest.parse()?),
            "foreign" => self.registry.add_type(Type {
                name: rest.to_owned(),
                kind: TypeKind::Foreign,
                line,
            })?,
            "typedef" => {
                let declared = parse_declaration(rest)?;
                self.registry.add_type(Type {
                    name: declared.name,
                    kind: TypeKind::Typedef(declared.ty),
                    line,
                })?;
            }
            "struct" => {
                let members = Tokens::parse(tail, |tokens| {
                    definition::braced(tokens, definition::member)
                })?;
                self.registry.add_type(Type {
                    name: name.to_owned(),
                    kind: TypeKind::Struct(members),
                    line,
                })?;
            }
            "macro" => self.registry.add_macro(definition::define(rest, line)?)?,
            "block" => {
                self.block = Some(Block::new(
                    name,
                    Fields::read(tail, |fields| Ok(fields.flag("bitmask")))?,
                ))
            }
            "constant" => self.constant(name, parse_expr(tail)?, line)?,
            "bit" => self.constant(name, bit(tail)?, line)?,
            "command" => {
                let (prototype, fields) = rest.split_once(';').ok_or("a command ends with `;`")?;
                let (name, signature) = parse_prototype(prototype)?;
                let deprecated = Fields::read(fields, Fields::deprecation)?;
                self.registry.add_command(Command {
                    name,
                    signature,
                    deprecated,
                    line,
                })?;
            }
            "feature" => {
                let feature = Feature {
                    name: name.to_owned(),
                    version: tail.parse()?,
                    requires: Vec::new(),
                    line,
                };
                self.owner = Some(Owner::Feature(feature));
            }
            "extension" => {
                self.owner = Some(Owner::Extension(Fields::read(tail, |fields| {
                    extension(name, fields, line)
                })?))
            }
            "require" => {
                requires(&mut self.owner)?.push(Fields::read(rest, |fields| require(fields, line))?)
            }
            "use" => {
                let block = requires(&mut self.owner)?
                    .last_mut()
                    .ok_or("`use` needs a `require` before it")?;
                self.registry.require(block, rest)?;
            }
            _ => return Err(format!("no line can start with `{keyword}` here")),
        }
        Ok(())
    }

    fn constant(&mut self, name: &str, value: Expr, line: Line) -> Result<(), Cause> {
        let block = self
            .block
            .as_ref()
            .ok_or("a constant needs a `block` before it")?;
        self.registry.add_constant(
            Constant {
                name: name.to_owned(),
                value,
                block: block.name.clone(),
                line,
            },
            block,
        )
    }

    fn close_owner(&mut self) -> Result<(), (Line, Cause)> {
        let (line, added) = match self.owner.take() {
            Some(Owner::Feature(feature)) => (feature.line, self.registry.add_feature(feature)),
            Some(Owner::Extension(extension)) => {
                (extension.line, self.registry.add_extension(extension))
            }
            None => return Ok(()),
        };
        added.map_err(|cause| (line, cause))
    }
}

fn requires(owner: &mut Option<Owner>) -> Result<&mut Vec<Require>, Cause> {
    match owner {
        Some(
            Owner::Feature(Feature { requires, .. }) | Owner::Extension(Extension { requires, .. }),
        ) => Ok(requires),
        None => Err("this line needs a `feature` or an `extension` before it".to_owned()),
    }
}

fn extension(name: &str, fields: &mut Fields<'_>, line: Line) -> Result<Extension, Cause> {
    Ok(Extension {
        name: name.to_owned(),
        revision: fields.take("revision", str::parse)?,
        depends: fields.take("depends", str::parse)?,
        condition: fields.take("condition", str::parse)?,
        experimental: fields.flag("experimental"),
        ratified: fields.flag("ratified"),
        promoted_to: fields.take("promoted-to", identifier)?,
        obsoleted_by: fields.take("obsoleted-by", identifier)?,
        requires: Vec::new(),
        line,
    })
}

fn require(fields: &mut Fields<'_>, line: Line) -> Result<Require, Cause> {
    let hint = Hint {
        types: fields
            .take("types", |list| list.split(',').map(identifier).collect())?
            .unwrap_or_default(),
        member: fields.take("member", identifier)?,
        error: fields.flag("error"),
        bitfield: fields.flag("bitfield"),
        deprecated: fields.deprecation()?,
    };
    let (depends, condition) = (
        fields.take("depends", str::parse)?,
        fields.take("condition", str::parse)?,
    );
    Ok(Require {
        depends,
        condition,
        hint,
        line,
        ..Require::default()
    })
}
