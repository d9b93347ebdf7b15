//! Structs, unions and enums, as plain bytes with the device's layout.

use super::code::{Code, lines};
use super::names::{Case, Scope};
use super::types::{TypeNames, of_scalar};
use crate::model::{Body, Data, Definition, DefinitionId, Definitions, Enumerator, Field, Scalar};
use std::collections::HashSet;

pub fn write(code: &mut Code, id: DefinitionId, types: &TypeNames) {
    let definition = &types.definitions[id];
    let name = types.name(id);
    let kind = match definition.body {
        Body::Struct(_) => "struct",
        Body::Union(_) => "union",
        Body::Enum(..) => "enum",
    };
    code.gap();
    code.docs(
        &definition.comment,
        &format!("The {kind} `{}`.", definition.name),
    );
    let mut offsets = Vec::new();
    match (&definition.body, Layout::of(definition, types.definitions)) {
        (Body::Enum(integer, members), _) => write_enum(code, name, *integer, members),
        (Body::Struct(fields) | Body::Union(fields), Layout::Bytes) => {
            write_bytes(code, name, definition, fields, types);
        }
        (Body::Struct(fields) | Body::Union(fields), layout) => {
            code.lines("#[derive(Clone, Copy, Debug, PartialEq)]");
            code.lines(&layout.attribute(definition.alignment));
            offsets = write_struct(code, name, definition.size, fields, types);
        }
    }

    code.gap();
    code.lines("// SAFETY: its fields are `Pod`, and fill it without a gap.");
    lines!(code, "unsafe impl bytemuck::Pod for {name} {{}}");
    code.lines("// SAFETY: zeros are a value of any `Pod`.");
    lines!(code, "unsafe impl bytemuck::Zeroable for {name} {{}}");
    code.gap();
    code.block(&format!("impl Default for {name}"), |code| {
        code.block("fn default() -> Self", |code| {
            code.lines("bytemuck::Zeroable::zeroed()")
        });
    });
    code.gap();
    code.nest("const _: () = {", "};", |code| {
        lines!(code, "assert!(size_of::<{name}>() == {});", definition.size);
        lines!(
            code,
            "assert!(align_of::<{name}>() == {});",
            definition.alignment
        );
        for (field, offset) in offsets {
            lines!(
                code,
                "assert!(std::mem::offset_of!({name}, {field}) == {offset});"
            );
        }
    });
}

/// How Rust is brought to lay a type out as the device does.
#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Natural,
    Aligned,
    Packed,
    /// An array of bytes, with methods for the fields. A Rust union could leave bytes uninitialised,
    /// and no Rust struct is both packed and aligned.
    Bytes,
}

impl Layout {
    fn of(definition: &Definition, definitions: &Definitions) -> Self {
        let fields = match &definition.body {
            Body::Struct(fields) => fields,
            Body::Union(_) => return Self::Bytes,
            Body::Enum(..) => return Self::Natural,
        };
        let alignment_of = |field: &Field| definitions.alignment(&field.data);
        let natural = fields.iter().map(alignment_of).max().unwrap_or(1);
        let wanted = definition.alignment;
        if fields
            .iter()
            .any(|field| field.offset % alignment_of(field).min(wanted) != 0)
        {
            return Self::Bytes;
        }
        match wanted.cmp(&natural) {
            std::cmp::Ordering::Equal => Self::Natural,
            std::cmp::Ordering::Greater => Self::Aligned,
            // Rust refuses to pack what has `repr(align)` anywhere inside.
            _ if fields
                .iter()
                .any(|field| has_repr_align(&field.data, definitions)) =>
            {
                Self::Bytes
            }
            _ => Self::Packed,
        }
    }

    fn attribute(self, alignment: u64) -> String {
        match (self, alignment) {
            (Self::Packed, 1) => "#[repr(C, packed)]".to_owned(),
            (Self::Packed, _) => format!("#[repr(C, packed({alignment}))]"),
            (Self::Natural, _) | (_, 1) => "#[repr(C)]".to_owned(),
            (Self::Aligned | Self::Bytes, _) => format!("#[repr(C, align({alignment}))]"),
        }
    }
}

fn has_repr_align(data: &Data, definitions: &Definitions) -> bool {
    let definition = match data {
        Data::Defined(id) => &definitions[*id],
        Data::Array(element, _) => return has_repr_align(element, definitions),
        _ => return false,
    };
    match (Layout::of(definition, definitions), &definition.body) {
        (Layout::Aligned | Layout::Bytes, _) => definition.alignment > 1,
        (Layout::Natural, Body::Struct(fields)) => fields
            .iter()
            .any(|field| has_repr_align(&field.data, definitions)),
        _ => false,
    }
}

fn summary(field: &Field) -> String {
    let mut data = &field.data;
    while let Data::Array(element, _) = data {
        data = element;
    }
    match data {
        Data::Scalar(Scalar::Bool) => format!(
            "The field `{}`, in which 0 is false and 1 is true.",
            field.name
        ),
        Data::Address => format!(
            "The field `{}`, which holds an address on the device.",
            field.name
        ),
        _ => format!("The field `{}`.", field.name),
    }
}

/// Returns the name and the offset of each field.
fn write_struct(
    code: &mut Code,
    name: &str,
    size: u64,
    fields: &[Field],
    types: &TypeNames,
) -> Vec<(String, u64)> {
    let names = Scope::default().take_all(fields.iter().map(|field| &*field.name), Case::Snake);
    code.block(&format!("pub struct {name}"), |code| {
        let mut gaps = 0;
        let mut pad = |code: &mut Code, len: u64| {
            if len > 0 {
                gaps += 1;
                let number = if gaps == 1 {
                    String::new()
                } else {
                    format!("_{gaps}")
                };
                code.summary("Padding, which `..Default::default()` fills in.");
                lines!(code, "pub _padding{number}: typed::Padding<{len}>,");
            }
        };
        let mut end = 0;
        for (field, name) in fields.iter().zip(&names) {
            pad(code, field.offset - end);
            code.docs(&field.comment, &summary(field));
            lines!(code, "pub {name}: {},", types.of(&field.data));
            end = field.offset + types.definitions.size(&field.data);
        }
        pad(code, size - end);
    });
    names
        .into_iter()
        .zip(fields.iter().map(|field| field.offset))
        .collect()
}

fn write_bytes(
    code: &mut Code,
    name: &str,
    definition: &Definition,
    fields: &[Field],
    types: &TypeNames,
) {
    code.lines("#[derive(Clone, Copy, PartialEq)]");
    code.lines(&Layout::Bytes.attribute(definition.alignment));
    lines!(code, "pub struct {name}([u8; {}]);", definition.size);

    let mut scope = Scope::with_taken(&["clone", "default"]);
    let getters = scope.take_all(fields.iter().map(|field| &*field.name), Case::Snake);
    code.gap();
    if getters.iter().any(|getter| is_conventional(getter)) {
        code.lines("#[allow(clippy::style, reason = \"the names are those of the fields\")]");
    }
    code.block(&format!("impl {name}"), |code| {
        for (field, getter) in fields.iter().zip(&getters) {
            let ty = types.of(&field.data);
            let bytes = format!(
                "self.0[{}..{}]",
                field.offset,
                field.offset + types.definitions.size(&field.data)
            );
            let plain = getter.trim_start_matches("r#");
            let setter = scope.take(&format!("set_{plain}"), Case::Snake);
            code.gap();
            code.docs(&field.comment, &summary(field));
            code.block(&format!("pub fn {getter}(&self) -> {ty}"), |code| {
                lines!(code, "bytemuck::pod_read_unaligned(&{bytes})");
            });
            code.gap();
            code.summary(&format!("Sets `{}`.", field.name));
            code.block(
                &format!("pub fn {setter}(&mut self, value: {ty})"),
                |code| {
                    lines!(code, "{bytes}.copy_from_slice(bytemuck::bytes_of(&value));");
                },
            );
            code.gap();
            code.summary(&format!(
                "A value with this `{}`, and zeros in its other bytes.",
                field.name
            ));
            let constructor = scope.take(&format!("from_{plain}"), Case::Snake);
            code.block(
                &format!("pub fn {constructor}(value: {ty}) -> Self"),
                |code| {
                    lines!(
                        code,
                        "let mut all = Self::default();\nall.{setter}(value);\nall"
                    );
                },
            );
        }
    });
    write_debug(code, name, |code| {
        lines!(code, "f.debug_struct({name:?})");
        for getter in &getters {
            lines!(
                code,
                "    .field({:?}, &self.{getter}())",
                getter.trim_start_matches("r#")
            );
        }
        code.lines("    .finish()");
    });
}

/// Whether clippy expects something particular of a method with this name, or of its constructor.
fn is_conventional(name: &str) -> bool {
    [
        "new",
        "len",
        "str",
        "iter",
        "borrow",
        "deref",
        "to_string",
        "cmp",
        "eq",
        "hash",
        "index",
        "next",
    ]
    .contains(&name)
        || ["as_", "from_", "into_", "is_", "to_"]
            .iter()
            .any(|start| name.starts_with(start))
}

/// A kernel can leave any number in an enum, which a Rust enum does not allow.
fn write_enum(code: &mut Code, name: &str, integer: Scalar, members: &[Enumerator]) {
    code.lines("#[derive(Clone, Copy, PartialEq, Eq, Hash)]\n#[repr(transparent)]");
    lines!(code, "pub struct {name}(pub {});", of_scalar(integer));
    let names = Scope::default().take_all(members.iter().map(|member| &*member.name), Case::Shouty);
    code.gap();
    code.block(&format!("impl {name}"), |code| {
        for (member, name) in members.iter().zip(&names) {
            code.docs(&member.comment, &format!("The member `{}`.", member.name));
            lines!(code, "pub const {name}: Self = Self({});", member.value);
        }
    });
    write_debug(code, name, |code| {
        code.block("match *self", |code| {
            let mut values = HashSet::new();
            for (_, name) in members
                .iter()
                .zip(&names)
                .filter(|(member, _)| values.insert(member.value))
            {
                lines!(code, "Self::{name} => f.write_str({name:?}),");
            }
            lines!(code, "Self(other) => write!(f, \"{name}({{other}})\"),");
        });
    });
}

fn write_debug(code: &mut Code, name: &str, body: impl FnOnce(&mut Code)) {
    code.gap();
    code.block(&format!("impl std::fmt::Debug for {name}"), |code| {
        code.block(
            "fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result",
            body,
        );
    });
}
