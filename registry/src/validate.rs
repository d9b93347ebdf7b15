//! Checks that a registry is complete and means something in C.

use crate::builder::is_builtin_type;
use crate::c::{CType, Expr, PointerWidth, Signature};
use crate::depends::Depends;
use crate::error::{Cause, Error, unknown};
use crate::evaluate::{Evaluator, limit};
use crate::item::{Item, sorted};
use crate::model::{Line, Macro, Member, Registry, TypeKind};
use std::collections::HashSet;

/// The longest array that a type may hold.
const MAX_ARRAY_LEN: i128 = (1 << 24) - 1;

impl Registry {
    /// The last step of both readers.
    pub(crate) fn finish(mut self, file: &str) -> Result<Self, Error> {
        self.features
            .sort_by(|_, a, _, b| a.version.cmp(&b.version));
        self.validate().map_err(|(name, line, cause)| {
            Error::new(file, line.0, format!("`{name}`: {cause}"))
        })?;
        Ok(self)
    }

    fn validate(&self) -> Result<(), (&str, Line, Cause)> {
        let each_item = |check: &dyn Fn(Item<'_>) -> Result<(), Cause>| {
            self.items()
                .try_for_each(|item| check(item).map_err(|cause| (item.name(), item.line(), cause)))
        };
        each_item(
            &|item| match item.uses().into_iter().find(|name| !self.knows(name)) {
                Some(name) => Err(self.undefined(name)),
                None => Ok(()),
            },
        )?;
        self.definition_order().map_err(|(name, cause)| {
            (
                name,
                self.item(name).map(Item::line).unwrap_or_default(),
                cause,
            )
        })?;
        let checker = Checker {
            registry: self,
            evaluator: Evaluator::new(self, PointerWidth::Bits64),
            narrow: Evaluator::new(self, PointerWidth::Bits32),
        };
        each_item(&|item| checker.item(item))?;
        self.validate_owners()
    }

    fn knows(&self, name: &str) -> bool {
        self.item(name).is_some()
            || is_builtin_type(name)
            || limit(name, PointerWidth::Bits64).is_some()
    }

    fn validate_owners(&self) -> Result<(), (&str, Line, Cause)> {
        let check = |names: Vec<&str>| {
            let is_owner =
                |name: &str| self.features.contains_key(name) || self.extensions.contains_key(name);
            let owners = self
                .features
                .keys()
                .chain(self.extensions.keys())
                .map(String::as_str);
            match names.into_iter().find(|name| !is_owner(name)) {
                Some(name) => Err(unknown(name, "is no feature or extension", owners)),
                None => Ok(()),
            }
        };
        for (owner, block) in self.requires() {
            check(names(&block.depends)).map_err(|cause| (owner, block.line, cause))?;
        }
        for (name, extension) in &self.extensions {
            let mut linked = names(&extension.depends);
            linked.extend(
                [&extension.promoted_to, &extension.obsoleted_by]
                    .into_iter()
                    .flatten()
                    .map(String::as_str),
            );
            let fault = |cause| (name.as_str(), extension.line, cause);
            check(linked).map_err(fault)?;
            if self.features.contains_key(name) {
                return Err(fault("it is both a feature and an extension".to_owned()));
            }
        }
        let depends = |name| {
            self.extensions
                .get(name)
                .map_or_else(Vec::new, |extension| names(&extension.depends))
        };
        sorted(self.extensions.keys().map(String::as_str), &depends)
            .map_err(|(name, cause)| (name, self.extensions[name].line, cause))?;
        Ok(())
    }
}

fn names(depends: &Option<Depends>) -> Vec<&str> {
    depends.iter().flat_map(Depends::names).collect()
}

fn distinct<'a>(names: impl Iterator<Item = &'a String>) -> Result<HashSet<&'a str>, Cause> {
    let mut seen = HashSet::new();
    for name in names {
        if !seen.insert(name.as_str()) {
            return Err(format!("it declares `{name}` twice"));
        }
    }
    Ok(seen)
}

struct Checker<'a> {
    registry: &'a Registry,
    evaluator: Evaluator<'a>,
    /// The same values where pointers have 32 bits.
    narrow: Evaluator<'a>,
}

impl Checker<'_> {
    fn item(&self, item: Item<'_>) -> Result<(), Cause> {
        match item {
            Item::Macro(Macro {
                params: Some(params),
                body,
                ..
            }) => self.macro_body(body, &distinct(params.iter())?),
            Item::Macro(_) | Item::Constant(_) => self
                .evaluator
                .value(item.name())
                .and(self.narrow.value(item.name()))
                .map(drop),
            Item::Command(command) => match command
                .signature
                .params
                .iter()
                .find(|param| param.name.is_none())
            {
                Some(param) => Err(format!("the parameter `{param}` has no name")),
                None => self.signature(&command.signature),
            },
            Item::Type(ty) => match &ty.kind {
                TypeKind::Foreign => Ok(()),
                TypeKind::Typedef(ty) => self.ty(ty),
                TypeKind::Struct(members) if members.is_empty() => {
                    Err("it has no members".to_owned())
                }
                TypeKind::Struct(members) => {
                    let fields = members.iter().flat_map(|member| match member {
                        Member::Field(field) => std::slice::from_ref(field),
                        Member::Union(arms) => arms,
                    });
                    distinct(fields.map(|field| &field.name))?;
                    members
                        .iter()
                        .try_for_each(|member| self.sized(&member.field().ty))
                }
            },
        }
    }

    /// A body with parameters has no value yet, but each name in it must be of the right kind.
    fn macro_body(&self, expr: &Expr, params: &HashSet<&str>) -> Result<(), Cause> {
        match expr {
            Expr::Name(name) if !params.contains(name.as_str()) => {
                self.evaluator.value(name).map(drop)
            }
            Expr::Call(name, _) | Expr::Cast(name, _) if params.contains(name.as_str()) => {
                Err(format!("the parameter `{name}` is not used as a number"))
            }
            Expr::Call(name, arguments) => self.evaluator.callee(name, arguments.len()).map(drop),
            Expr::Cast(name, _) => self.evaluator.cast_type(name).map(drop),
            _ => Ok(()),
        }?;
        expr.operands()
            .into_iter()
            .try_for_each(|operand| self.macro_body(operand, params))
    }

    fn ty(&self, ty: &CType) -> Result<(), Cause> {
        match ty {
            CType::Named(name)
                if !is_builtin_type(name) && !self.registry.types.contains_key(name) =>
            {
                Err(format!("`{name}` is not a type"))
            }
            CType::Named(_) | CType::Tag(_) => Ok(()),
            CType::Pointer { to, .. } => self.ty(to),
            CType::Array { len: None, .. } => Err(format!("the array `{ty}` has no length")),
            CType::Array { of, len: Some(len) } => match self.evaluator.eval(len)?.as_int() {
                wide if wide != self.narrow.eval(len)?.as_int() => Err(format!(
                    "the length of `{ty}` depends on the size of a pointer"
                )),
                Some(1..=MAX_ARRAY_LEN) => self.sized(of),
                _ => Err(format!(
                    "the length of `{ty}` is not from 1 to {MAX_ARRAY_LEN}"
                )),
            },
            CType::Function(signature) => self.signature(signature),
        }
    }

    /// Checks a type that is held by value.
    fn sized(&self, ty: &CType) -> Result<(), Cause> {
        let resolved = self.registry.resolve(ty);
        if resolved.is_void() || matches!(resolved, CType::Tag(_)) {
            return Err(format!("`{ty}` has no size, so it can only be pointed to"));
        }
        self.ty(ty)
    }

    fn signature(&self, signature: &Signature) -> Result<(), Cause> {
        distinct(
            signature
                .params
                .iter()
                .filter_map(|param| param.name.as_ref()),
        )?;
        signature
            .types()
            .skip(usize::from(signature.returns.is_void()))
            .try_for_each(|ty| match self.registry.resolve(ty) {
                CType::Array { .. } => Err(format!(
                    "C does not pass the array `{ty}` by value: write a pointer"
                )),
                _ => self.sized(ty),
            })
    }
}
