//! Types in OpenCL C, spelled so that they mean the same to every driver.
//!
//! The user's typedefs are resolved, so that a driver notices if one has changed. Those of the
//! language stay, since `size_t` is another type on each device.

use super::types::{Types, scalar, tagged_name, unqualified, without_typedefs};
use crate::clang::{Cursor, Type};
use clang_sys::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    Global,
    Local,
    Constant,
}

#[derive(Clone, Copy, Default)]
pub struct Qualifiers {
    pub space: Option<Space>,
    pub is_const: bool,
    is_volatile: bool,
}

impl Qualifiers {
    /// Those of `ty`, which for an array are also those of its elements.
    fn of(ty: Type) -> Self {
        let ty = ty.canonical();
        let inner = if is_array(ty) {
            Self::of(ty.element())
        } else {
            Self::default()
        };
        let space = match ty.address_space() {
            1 => Some(Space::Global),
            2 => Some(Space::Local),
            3 => Some(Space::Constant),
            _ => inner.space,
        };
        Self {
            space,
            is_const: ty.is_const() || inner.is_const,
            is_volatile: ty.is_volatile() || inner.is_volatile,
        }
    }

    /// What a parameter points to, if it is a pointer or is written as an array.
    pub fn of_target(parameter: Type<'_>) -> Option<(Type<'_>, Self)> {
        let (plain, _) = without_typedefs(parameter);
        match plain.kind() {
            CXType_Pointer => Some((plain.pointee(), Self::of(plain.pointee()))),
            _ if is_array(plain) => Some((plain.element(), Self::of(parameter))),
            _ => None,
        }
    }

    /// Each qualifier, with a space behind it.
    fn spell(self) -> String {
        let space = match self.space {
            Some(Space::Global) => "global ",
            Some(Space::Local) => "local ",
            Some(Space::Constant) => "constant ",
            None => "",
        };
        let constness = if self.is_const { "const " } else { "" };
        let volatility = if self.is_volatile { "volatile " } else { "" };
        [space, constness, volatility].concat()
    }
}

pub fn is_array(ty: Type) -> bool {
    matches!(ty.kind(), CXType_ConstantArray | CXType_IncompleteArray)
}

impl<'u> Types<'u, '_> {
    /// The declaration of a parameter, or its type if `name` is empty. `None` if a type has no name.
    pub fn spell_parameter(&self, ty: Type<'u>, name: &str) -> Option<String> {
        match Qualifiers::of_target(ty) {
            Some((target, qualifiers)) => self.spell_pointer(target, qualifiers, name),
            None => self.spell(ty, Qualifiers::default(), name),
        }
    }

    /// `ty` without its outermost qualifiers.
    pub fn spell_type(&self, ty: Type<'u>) -> Option<String> {
        self.spell(ty, Qualifiers::default(), "")
    }

    /// What a struct, union or enum is called in C.
    pub fn spell_definition(&self, declaration: Cursor<'u>) -> Option<String> {
        tagged_name(declaration).or_else(|| Some(self.typedefs.get(&declaration)?.name()))
    }

    fn spell_pointer(
        &self,
        target: Type<'u>,
        qualifiers: Qualifiers,
        declarator: &str,
    ) -> Option<String> {
        match is_array(target.canonical()) {
            true => self.spell(target, qualifiers, &format!("(*{declarator})")),
            false => self.spell(target, qualifiers, &format!("*{declarator}")),
        }
    }

    fn spell(&self, ty: Type<'u>, qualifiers: Qualifiers, declarator: &str) -> Option<String> {
        let (plain, _) = without_typedefs(ty);
        let name = match plain.kind() {
            CXType_Pointer => {
                let declarator = qualifiers.spell() + declarator;
                let target = plain.pointee();
                return self.spell_pointer(target, Qualifiers::of(target), &declarator);
            }
            _ if is_array(plain) => {
                let len = plain
                    .element_count()
                    .map(|len| len.to_string())
                    .unwrap_or_default();
                return self.spell(plain.element(), qualifiers, &format!("{declarator}[{len}]"));
            }
            CXType_Typedef => plain.declaration().name(),
            CXType_Record => self.spell_definition(plain.declaration())?,
            CXType_Enum => (self.spell_definition(plain.declaration()))
                .or_else(|| self.spell_type(plain.declaration().enum_integer()))?,
            CXType_ExtVector => format!(
                "{}{}",
                scalar(plain.element())?.name(),
                plain.element_count()?
            ),
            CXType_Atomic => format!("_Atomic({})", self.spell_type(plain.atomic_value())?),
            CXType_Pipe => {
                let access = if plain.spelling().contains("write_only") {
                    "write_only"
                } else {
                    "read_only"
                };
                let packet = self
                    .packet_type(plain)
                    .map_or_else(Some, |packet| self.spell_type(packet))?;
                format!("{access} pipe {packet}")
            }
            CXType_SChar => "signed char".to_owned(),
            _ => match scalar(plain) {
                Some(scalar) => scalar.name().to_owned(),
                None => unqualified(plain).replace("__", ""),
            },
        };
        let gap = if declarator.is_empty() || declarator.starts_with('[') {
            ""
        } else {
            " "
        };
        Some(format!("{}{name}{gap}{declarator}", qualifiers.spell()))
    }
}
