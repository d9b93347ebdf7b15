//! The registry and the overlay, resolved into one description of the API.

mod gate;
mod passes;
mod raw;
mod subset;
mod typed;

pub use crate::overlay::facts::{Implementer, Split};
pub use gate::{AbiRange, Gate, Owner, OwnerId, Owners};
pub use raw::*;
pub use typed::*;

use crate::c::Scalar;
use crate::error::Error;
use crate::model::Registry;
use crate::overlay::Overlay;
use indexmap::IndexMap;
use std::collections::BTreeSet;

/// Everything that a binding needs to know. Each table is keyed by C name.
#[derive(Clone, Debug, Default)]
pub struct Api {
    /// The core versions and the extensions.
    pub owners: Owners,
    /// The owners that [`Api::cut_down`] has left out. No gate mentions them.
    pub omitted: BTreeSet<OwnerId>,
    /// Every named type.
    pub types: IndexMap<String, TypeDef>,
    /// Every constant.
    pub constants: IndexMap<String, Constant>,
    /// The function-like macros.
    pub macros: IndexMap<String, Macro>,
    /// Every command.
    pub commands: IndexMap<String, Command>,
    /// The groups of constants, by their typedef or by the overlay's name for them.
    pub groups: IndexMap<String, Group>,
    /// The kinds of object, by their typedef.
    pub handles: IndexMap<String, Handle>,
    /// The structs.
    pub records: IndexMap<String, Record>,
    /// The property lists, by the typedef of their elements.
    pub lists: IndexMap<String, List>,
    /// The commands that answer queries.
    pub queries: IndexMap<String, QueryCommand>,
    /// The extension commands that get a typed wrapper.
    pub wrappers: IndexMap<String, Wrapper>,
    /// How words are displayed that are not simply capitalised, by their upper case.
    pub spellings: IndexMap<String, String>,
    /// What has no typed getter, setter or wrapper.
    pub gaps: Vec<Gap>,
}

/// Which overlay entries must fit the registry. One that need not, and does not, is skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strictness {
    /// All: this is the registry that the built-in overlay was written for.
    Pinned,
    /// Those of a vendor's files: this is another release, or a vendor's copy.
    Other,
}

impl Api {
    /// Combines a registry with an overlay.
    pub fn resolve(
        registry: &Registry,
        overlay: &Overlay,
        strictness: Strictness,
    ) -> Result<Self, Error> {
        passes::run(registry, overlay, strictness)
    }

    /// What a type is once its aliases are followed.
    pub fn underlying<'s>(&'s self, ty: &'s Ty) -> &'s Ty {
        self.aliases(ty).last().unwrap_or(ty)
    }

    /// The arithmetic type behind `ty`, if it is one.
    pub fn scalar(&self, ty: &Ty) -> Option<Scalar> {
        match self.underlying(ty) {
            Ty::Scalar(scalar) => Some(*scalar),
            _ => None,
        }
    }

    /// `ty`, then what it is an alias of, and so on.
    fn aliases<'s>(&'s self, ty: &'s Ty) -> impl Iterator<Item = &'s Ty> {
        std::iter::successors(Some(ty), |ty| {
            match &self.types.get(ty.name()?)?.definition {
                Definition::Alias(target) => Some(target),
                _ => None,
            }
        })
    }

    /// The revisions of an extension that have the registry's ABI, or `None` if any will do.
    pub fn abi_range(&self, extension: &str) -> Option<AbiRange> {
        self.owners[self.owners.find(extension)?].abi
    }
}
