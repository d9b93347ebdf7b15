//! Reads types, macros, constants and commands.

use super::tree::Element;
use super::{Reader, at, hint};
use crate::builder::{bit, is_builtin_type};
use crate::c::lexer::Tokens;
use crate::c::{
    PointerWidth, Signature, definition, is_identifier, parse_declaration, parse_expr,
    parse_parameter,
};
use crate::depends::Version;
use crate::error::{Cause, Error};
use crate::model::{Block, Command, Constant, Deprecation, Line, Type, TypeKind};
use std::collections::BTreeSet;

/// Whether a `<type>` is a header or one of C's own, which the model leaves out.
pub(super) fn is_implicit(name: &str) -> bool {
    name.ends_with(".h") || is_builtin_type(name)
}

impl Reader<'_> {
    pub(super) fn definitions(&mut self, root: &Element) -> Result<(), Error> {
        let mut alignments = Vec::new();
        for element in root.named("types").flat_map(|types| types.named("type")) {
            if element.get("category") == Some("struct") {
                self.structure(element)?;
            } else if let Some(aligned) =
                self.plain_type(element).map_err(at(self.file, element))?
            {
                alignments.push((element, aligned));
            }
        }
        for (element, (name, bytes)) in alignments {
            let size = self
                .registry
                .scalar(&name)
                .map(|scalar| scalar.bits(PointerWidth::Bits64) / 8);
            if size.map(u64::from) != Some(bytes) {
                let cause = format!(
                    "`{name}` is aligned to {bytes} bytes: only a scalar's own size is supported"
                );
                return Err(at(self.file, element)(cause));
            }
        }
        for enums in root.named("enums") {
            let block = Block::new(
                enums.get("name").unwrap_or_default(),
                enums.get("type") == Some("bitmask"),
            );
            for element in enums.named("enum") {
                self.constant(element, &block)
                    .map_err(at(self.file, element))?;
            }
        }
        let versions = root
            .named("feature")
            .filter_map(|feature| feature.get("number")?.parse().ok())
            .collect();
        for element in root
            .named("commands")
            .flat_map(|commands| commands.named("command"))
        {
            self.command(element, &versions)?;
        }
        Ok(())
    }

    /// Adds anything but a struct. Returns the name and alignment of a typedef that states one.
    fn plain_type(&mut self, element: &Element) -> Result<Option<(String, u64)>, Cause> {
        let line = Line(element.line);
        let text = element.c_text();
        let text = text.trim();
        match element.get("category") {
            Some(category)
                if matches!(category, "union" | "enum")
                    || element.named("member").next().is_some() =>
            {
                return Err(format!(
                    "a type of the category `{category}` is not supported"
                ));
            }
            Some("include") if !text.is_empty() => {}
            _ if text.is_empty() => {
                let name = element.required("name")?;
                if !is_implicit(name) {
                    self.registry.add_type(Type {
                        name: name.to_owned(),
                        kind: TypeKind::Foreign,
                        line,
                    })?;
                }
            }
            _ if text.starts_with('#') => {
                self.registry.add_macro(definition::define(text, line)?)?
            }
            _ => {
                let (declared, alignment) = definition::typedef(text)?;
                let aligned = alignment.map(|bytes| (declared.name.clone(), bytes));
                self.registry.add_type(Type {
                    name: declared.name,
                    kind: TypeKind::Typedef(declared.ty),
                    line,
                })?;
                return Ok(aligned);
            }
        }
        Ok(None)
    }

    fn structure(&mut self, element: &Element) -> Result<(), Error> {
        let here = at(self.file, element);
        let name = element.required("name").map_err(&here)?.to_owned();
        only_children(element, &["member"]).map_err(&here)?;
        let members = element.named("member").map(|member| {
            let parsed = Tokens::parse(&member.c_text(), |tokens| {
                definition::member(tokens).inspect(|_| {
                    tokens.eat(";");
                })
            });
            parsed
                .map_err(|cause| format!("`{name}`: {cause}"))
                .map_err(at(self.file, member))
        });
        let kind = TypeKind::Struct(members.collect::<Result<_, _>>()?);
        self.registry
            .add_type(Type {
                name,
                kind,
                line: Line(element.line),
            })
            .map_err(here)
    }

    fn constant(&mut self, element: &Element, block: &Block) -> Result<(), Cause> {
        let name = element.required("name")?;
        if !is_identifier(name) {
            // It holds a number for later. Requiring or using it is still an error.
            let cause =
                format!("the constant `{name}` is left out: its name is not a C identifier");
            self.warnings.push(at(self.file, element)(cause));
            return Ok(());
        }
        let value = match (element.get("value"), element.get("bitpos")) {
            (Some(value), None) => parse_expr(value),
            (None, Some(position)) => bit(position),
            _ => Err("it needs either `value` or `bitpos`".to_owned()),
        };
        let value = value.map_err(|cause| format!("`{name}`: {cause}"))?;
        let constant = Constant {
            name: name.to_owned(),
            value,
            block: block.name.clone(),
            line: Line(element.line),
        };
        self.registry.add_constant(constant, block)
    }

    fn command(&mut self, element: &Element, versions: &BTreeSet<Version>) -> Result<(), Error> {
        let here = at(self.file, element);
        only_children(element, &["proto", "param"]).map_err(&here)?;
        let [proto] = element.named("proto").collect::<Vec<_>>()[..] else {
            return Err(here("a <command> needs exactly one <proto>".to_owned()));
        };
        let declared = parse_declaration(&proto.c_text()).map_err(at(self.file, proto))?;
        let params = element.named("param").map(|param| {
            let parsed = parse_parameter(&param.c_text());
            parsed
                .map_err(|cause| format!("`{}`: {cause}", declared.name))
                .map_err(at(self.file, param))
        });
        let params = params.collect::<Result<_, _>>()?;
        let command = Command {
            name: declared.name,
            signature: Signature::new(declared.ty, params),
            deprecated: deprecated_by_suffix(element, versions)
                .or_else(|| hint::deprecation(element.get("comment")?)),
            line: Line(element.line),
        };
        self.registry.add_command(command).map_err(here)
    }
}

/// Refuses anything between a struct's members or a command's parameters: it could be one more.
fn only_children(element: &Element, allowed: &[&str]) -> Result<(), Cause> {
    let stray = element
        .elements()
        .find(|child| !allowed.contains(&child.name.as_str()));
    match stray.map_or(element.text.trim(), |child| &child.name) {
        "" => Ok(()),
        stray => Err(format!(
            "`{stray}` outside a <{}> could change the ABI",
            allowed.join("> or <")
        )),
    }
}

/// `..._1_1_DEPRECATED` names the last version in which a command was not deprecated.
fn deprecated_by_suffix(element: &Element, versions: &BTreeSet<Version>) -> Option<Deprecation> {
    let marker = element.get("suffix")?.strip_suffix("_DEPRECATED")?;
    let last = marker
        .split_once("VERSION_")
        .and_then(|(_, number)| number.replace('_', ".").parse::<Version>().ok());
    let since = last.and_then(|last| {
        versions
            .range(last..)
            .find(|version| **version > last)
            .copied()
    });
    Some(Deprecation { since })
}
