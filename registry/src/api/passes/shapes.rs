//! What a value of a C type stands for.

use super::Resolver;
use crate::api::{Definition, Gate, Shape, Ty};
use crate::c::{self, CType};
use crate::error::Cause;
use crate::overlay::facts::Meaning;

/// A type as the overlay writes it, with `[]` or `[N]` taken off.
pub(super) enum Written {
    One(Shape),
    Many(Shape),
    Fixed(Ty, usize),
}

impl Resolver<'_> {
    pub(super) fn shape(&self, ty: &Ty) -> Shape {
        let plain = || {
            if self.api.scalar(ty).is_some() {
                Shape::Number(ty.clone())
            } else {
                Shape::Raw(ty.clone())
            }
        };
        let Some(name) = ty.name() else {
            return plain();
        };
        match self.meanings.get(name) {
            Some(Meaning::Bool) => Shape::Bool,
            Some(Meaning::Version) => Shape::Version,
            Some(Meaning::Platform) => Shape::Platform,
            // An element of a property list may be a key or a value.
            _ if self.list_of.contains_key(name) => plain(),
            _ if self.api.groups.contains_key(name) => Shape::Group(name.to_owned()),
            _ if self.api.handles.contains_key(name) => Shape::Handle(name.to_owned()),
            _ if matches!(self.api.types[name].definition, Definition::Struct(_)) => {
                Shape::Record(name.to_owned())
            }
            _ => plain(),
        }
    }

    /// Reads a type of the overlay, which may name a group that has no typedef.
    pub(super) fn written(&mut self, text: &str) -> Result<Written, Cause> {
        let parsed = c::parse_type(text)?;
        let (element, many) = match &parsed {
            CType::Array { of, len: None } => (&**of, true),
            other => (other, false),
        };
        let shape = match element.name() {
            Some(name)
                if self.api.groups.contains_key(name) && !self.api.types.contains_key(name) =>
            {
                Shape::Group(name.to_owned())
            }
            _ => match self.ty(element)? {
                Ty::Array(of, len) if !many && self.api.scalar(&of).is_some() => {
                    return Ok(Written::Fixed(*of, len));
                }
                Ty::Void | Ty::Array(..) | Ty::Function(_) => {
                    return Err(format!("`{text}` is not a type of value"));
                }
                ty => self.check_sized(&ty).map(|()| self.shape(&ty))?,
            },
        };
        Ok(if many {
            Written::Many(shape)
        } else {
            Written::One(shape)
        })
    }

    /// Makes the types behind `shape` exist whenever `gate` holds.
    pub(super) fn need_shape(&mut self, shape: &Shape, gate: &Gate) {
        match shape {
            Shape::Bool | Shape::Version | Shape::Platform => {}
            Shape::Number(ty) | Shape::Raw(ty) => self.need(ty, gate),
            Shape::Handle(name) | Shape::Record(name) => self.need(&Ty::Named(name.clone()), gate),
            Shape::Group(key) => {
                let group = &mut self.api.groups[key];
                self.api.owners.widen(&mut group.gate, gate);
                let ty = group.ty.clone();
                self.need(&ty, gate);
            }
        }
    }
}
