//! The Rust type for each type of OpenCL C.

use super::code::{Code, lines};
use super::names::{Case, Scope};
use crate::model::{Data, DefinitionId, Definitions, Scalar};
use heck::ToUpperCamelCase;
use std::collections::HashMap;

/// The definitions, with the names that they have in one module.
pub struct TypeNames<'a> {
    pub definitions: &'a Definitions,
    names: HashMap<DefinitionId, String>,
}

impl<'a> TypeNames<'a> {
    pub fn new(
        definitions: &'a Definitions,
        names: impl Iterator<Item = (DefinitionId, String)>,
    ) -> Self {
        Self {
            definitions,
            names: names.collect(),
        }
    }

    pub fn name(&self, id: DefinitionId) -> &str {
        &self.names[&id]
    }

    /// The types of clbind keep their paths, since a user's own may be called `Float4` too.
    pub fn of(&self, data: &Data) -> String {
        match data {
            Data::Scalar(scalar) => of_scalar(*scalar).to_owned(),
            Data::Vector(Scalar::Half, lanes) => format!("clbind::Vector{lanes}<typed::Half>"),
            Data::Vector(lane, lanes) => {
                format!("clbind::{}{lanes}", lane.name().to_upper_camel_case())
            }
            Data::Array(element, len) => format!("[{}; {len}]", self.of(element)),
            Data::Address => "u64".to_owned(),
            Data::Defined(id) => self.name(*id).to_owned(),
        }
    }

    /// Writes each alias whose name is still free. A struct's own typedef has named the struct already.
    pub fn write_aliases(&self, code: &mut Code, aliases: &[(String, Data)], scope: &mut Scope) {
        for (c_name, data) in aliases {
            if let Some(name) = scope.take_if_free(c_name, Case::Camel) {
                code.gap();
                code.summary(&format!("The type that the source calls `{c_name}`."));
                lines!(code, "pub type {name} = {};", self.of(data));
            }
        }
    }
}

pub fn of_scalar(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Char => "i8",
        // A kernel can leave any byte in a `bool`, and Rust's allows only two.
        Scalar::Uchar | Scalar::Bool => "u8",
        Scalar::Short => "i16",
        Scalar::Ushort => "u16",
        Scalar::Int => "i32",
        Scalar::Uint => "u32",
        Scalar::Long => "i64",
        Scalar::Ulong => "u64",
        Scalar::Half => "typed::Half",
        Scalar::Float => "f32",
        Scalar::Double => "f64",
    }
}
