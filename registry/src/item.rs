//! The one namespace that types, macros, constants and commands share, and how they use each other.

use crate::c::{CType, Expr, Scalar};
use crate::error::Cause;
use crate::input::{MAX_DEPTH, within_depth};
use crate::model::{Command, Constant, Line, Macro, Registry, Require, Type, TypeKind};
use indexmap::IndexMap;
use std::collections::HashSet;

/// Anything that has a C name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Item<'a> {
    /// A typedef, struct or foreign type.
    Type(&'a Type),
    /// A `#define`.
    Macro(&'a Macro),
    /// An `<enum>`.
    Constant(&'a Constant),
    /// A function.
    Command(&'a Command),
}

impl<'a> Item<'a> {
    /// Its C name.
    pub fn name(self) -> &'a str {
        self.identity().0
    }

    /// Where it is defined.
    pub fn line(self) -> Line {
        self.identity().1
    }

    fn identity(self) -> (&'a str, Line) {
        match self {
            Self::Type(Type { name, line, .. })
            | Self::Macro(Macro { name, line, .. })
            | Self::Constant(Constant { name, line, .. })
            | Self::Command(Command { name, line, .. }) => (name, *line),
        }
    }

    /// The C types that its definition is made of.
    pub fn types(self) -> Vec<&'a CType> {
        match self {
            Self::Type(Type {
                kind: TypeKind::Typedef(ty),
                ..
            }) => vec![ty],
            Self::Type(Type {
                kind: TypeKind::Struct(members),
                ..
            }) => members.iter().map(|member| &member.field().ty).collect(),
            Self::Command(command) => command.signature.types().collect(),
            _ => Vec::new(),
        }
    }

    /// Every name that its definition uses, C's own included.
    pub fn uses(self) -> Vec<&'a str> {
        let mut names = Vec::new();
        let visit = &mut |name| names.push(name);
        match self {
            Self::Constant(constant) => constant.value.visit_names(visit),
            Self::Macro(definition) => {
                definition.body.visit_names(visit);
                let params: HashSet<&str> = definition
                    .params
                    .iter()
                    .flatten()
                    .map(String::as_str)
                    .collect();
                names.retain(|name| !params.contains(name));
            }
            _ => self
                .types()
                .into_iter()
                .for_each(|ty| ty.visit_names(visit)),
        }
        names
    }

    /// The expression of a constant, or of a macro without parameters.
    pub fn expression(self) -> Option<&'a Expr> {
        match self {
            Self::Constant(Constant { value, .. })
            | Self::Macro(Macro {
                params: None,
                body: value,
                ..
            }) => Some(value),
            _ => None,
        }
    }

    /// Whether it is a struct.
    pub fn is_struct(self) -> bool {
        matches!(
            self,
            Self::Type(Type {
                kind: TypeKind::Struct(_),
                ..
            })
        )
    }
}

impl Require {
    /// The names of all its items.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [&self.types, &self.macros, &self.constants, &self.commands]
            .into_iter()
            .flatten()
            .map(String::as_str)
    }
}

impl Registry {
    /// Every type, macro, constant and command.
    pub fn items(&self) -> impl Iterator<Item = Item<'_>> {
        (self.types.values().map(Item::Type))
            .chain(self.macros.values().map(Item::Macro))
            .chain(self.constants.values().map(Item::Constant))
            .chain(self.commands.values().map(Item::Command))
    }

    /// Whatever is called `name`.
    pub fn item(&self, name: &str) -> Option<Item<'_>> {
        (self.types.get(name).map(Item::Type))
            .or_else(|| self.macros.get(name).map(Item::Macro))
            .or_else(|| self.constants.get(name).map(Item::Constant))
            .or_else(|| self.commands.get(name).map(Item::Command))
    }

    /// Follows typedefs to a type that is not the name of one.
    pub fn resolve<'a>(&'a self, ty: &'a CType) -> &'a CType {
        let aliased = |ty: &&'a CType| match &self.types.get(ty.name()?)?.kind {
            TypeKind::Typedef(inner) => Some(inner),
            _ => None,
        };
        std::iter::successors(Some(ty), aliased)
            .take(MAX_DEPTH + 1)
            .last()
            .unwrap_or(ty)
    }

    /// The scalar that a type's name stands for, through any typedefs.
    pub fn scalar(&self, name: &str) -> Option<Scalar> {
        Scalar::from_name(self.resolve(&CType::Named(name.to_owned())).name()?)
    }

    /// Every item's name, each after those that must be defined before it.
    pub(crate) fn definition_order(&self) -> Result<Vec<&str>, (&str, Cause)> {
        sorted(self.items().map(Item::name), &|name| {
            self.item(name)
                .map_or_else(Vec::new, |item| self.needs(item))
        })
    }

    /// What `item` uses, less what a pointer merely refers to from a struct or as a struct: that is
    /// how a struct may point to itself.
    fn needs<'a>(&'a self, item: Item<'a>) -> Vec<&'a str> {
        if !matches!(item, Item::Type(_)) {
            return item.uses();
        }
        let mut names = Vec::new();
        for ty in item.types() {
            let mut element = ty;
            while let CType::Array { of, .. } = element {
                element = of;
            }
            ty.visit_names(&mut |name| {
                let refers = |used: Item<'_>| {
                    used.is_struct() || item.is_struct() && matches!(used, Item::Type(_))
                };
                if element.name().is_some() || !self.item(name).is_some_and(refers) {
                    names.push(name);
                }
            });
        }
        names
    }
}

/// Orders names so that each follows those it `needs`. Fails on a cycle or too long a chain.
pub(crate) fn sorted<'a>(
    names: impl Iterator<Item = &'a str>,
    needs: &dyn Fn(&'a str) -> Vec<&'a str>,
) -> Result<Vec<&'a str>, (&'a str, Cause)> {
    let mut heights = IndexMap::new();
    for name in names {
        visit(name, needs, &mut Vec::new(), &mut heights)?;
    }
    Ok(heights.into_keys().collect())
}

fn visit<'a>(
    name: &'a str,
    needs: &dyn Fn(&'a str) -> Vec<&'a str>,
    path: &mut Vec<&'a str>,
    heights: &mut IndexMap<&'a str, usize>,
) -> Result<usize, (&'a str, Cause)> {
    if let Some(height) = heights.get(name) {
        return Ok(*height);
    }
    if let Some(start) = path.iter().position(|earlier| *earlier == name) {
        return Err((
            name,
            format!(
                "its definition is a cycle: {} -> {name}",
                path[start..].join(" -> ")
            ),
        ));
    }
    let first = *path.first().unwrap_or(&name);
    let too_deep = |cause| (first, format!("its definition is {cause}"));
    within_depth(path.len()).map_err(too_deep)?;
    path.push(name);
    let mut height = 0;
    for needed in needs(name) {
        height = height.max(1 + visit(needed, needs, path, heights)?);
    }
    path.pop();
    heights.insert(name, within_depth(height).map_err(too_deep)?);
    Ok(height)
}
