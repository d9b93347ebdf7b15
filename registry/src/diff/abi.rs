//! Decides whether code compiled against one registry can call a driver built from another.

use crate::c::{CType, Expr, PointerWidth, Signature};
use crate::evaluate::{Evaluator, Value};
use crate::input::MAX_DEPTH;
use crate::item::Item;
use crate::model::{Member, Registry, TypeKind};
use std::collections::{HashMap, HashSet};

const WIDTHS: [PointerWidth; 2] = [PointerWidth::Bits64, PointerWidth::Bits32];

/// One of the two registries.
pub(super) struct Side<'a> {
    pub registry: &'a Registry,
    evaluators: [Evaluator<'a>; 2],
}

impl<'a> Side<'a> {
    pub fn new(registry: &'a Registry) -> Self {
        Self {
            registry,
            evaluators: WIDTHS.map(|width| Evaluator::new(registry, width)),
        }
    }

    /// An expression's value on both kinds of target, in a form in which a NaN equals itself.
    fn values(&self, expr: &Expr) -> [Option<(bool, i128)>; 2] {
        self.evaluators
            .each_ref()
            .map(|evaluator| match evaluator.eval(expr).ok()? {
                Value::Int(value, _) => Some((false, value)),
                Value::Float(value, _) => Some((true, value.to_bits().into())),
            })
    }

    fn members(&self, ty: &CType) -> Option<&'a [Member]> {
        match &self.registry.types.get(ty.name()?)?.kind {
            TypeKind::Struct(members) => Some(members),
            _ => None,
        }
    }
}

/// Compares the two definitions of one name. A type that both use under one name counts as
/// unchanged, since it is compared under that name.
pub(super) struct Comparison<'a> {
    old: &'a Side<'a>,
    new: &'a Side<'a>,
    /// Pairs of names met so far. A difference ends the comparison, so each is taken as the same.
    seen: HashSet<(&'a str, &'a str)>,
    depth: usize,
}

/// A parameter or a field: its name and type.
pub(super) type Slot<'a> = (Option<&'a str>, &'a CType);

pub(super) fn params(signature: &Signature) -> Vec<Slot<'_>> {
    signature
        .params
        .iter()
        .map(|param| (param.name.as_deref(), &param.ty))
        .collect()
}

pub(super) fn fields(members: &[Member]) -> Vec<Slot<'_>> {
    members
        .iter()
        .map(Member::field)
        .map(|field| (Some(&*field.name), &field.ty))
        .collect()
}

impl<'a> Comparison<'a> {
    pub fn same(old: (&'a Side<'a>, Item<'a>), new: (&'a Side<'a>, Item<'a>)) -> bool {
        let mut comparison = Self {
            old: old.0,
            new: new.0,
            seen: HashSet::new(),
            depth: 0,
        };
        comparison.items(old.1, new.1)
    }

    fn items(&mut self, old: Item<'a>, new: Item<'a>) -> bool {
        match (old, new) {
            (Item::Command(a), Item::Command(b)) => self.signatures(&a.signature, &b.signature),
            (Item::Type(a), Item::Type(b)) => match (&a.kind, &b.kind) {
                (TypeKind::Typedef(a), TypeKind::Typedef(b)) => self.types(a, b),
                (TypeKind::Struct(a), TypeKind::Struct(b)) => self.structs(a, b),
                (TypeKind::Struct(a), TypeKind::Typedef(b)) => self
                    .new
                    .members(self.new.registry.resolve(b))
                    .is_some_and(|b| self.structs(a, b)),
                (TypeKind::Typedef(a), TypeKind::Struct(b)) => self
                    .old
                    .members(self.old.registry.resolve(a))
                    .is_some_and(|a| self.structs(a, b)),
                (a, b) => a == b,
            },
            (Item::Macro(a), Item::Macro(b)) if a.params.is_some() || b.params.is_some() => a == b,
            _ => match (old.expression(), new.expression()) {
                (Some(a), Some(b)) => self.old.values(a) == self.new.values(b),
                _ => false,
            },
        }
    }

    fn types(&mut self, old: &'a CType, new: &'a CType) -> bool {
        if let (Some(a), Some(b)) = (old.name(), new.name())
            && (a == b || !self.seen.insert((a, b)))
        {
            return true;
        }
        self.depth += 1;
        let same = self.depth <= MAX_DEPTH
            && self.shapes(
                self.old.registry.resolve(old),
                self.new.registry.resolve(new),
            );
        self.depth -= 1;
        same
    }

    fn shapes(&mut self, old: &'a CType, new: &'a CType) -> bool {
        match (old, new) {
            (CType::Pointer { to: a, .. }, CType::Pointer { to: b, .. }) => {
                a.is_void() || b.is_void() || self.types(a, b)
            }
            (
                CType::Array {
                    of: a,
                    len: Some(m),
                },
                CType::Array {
                    of: b,
                    len: Some(n),
                },
            ) => self.old.values(m) == self.new.values(n) && self.types(a, b),
            (CType::Function(a), CType::Function(b)) => self.signatures(a, b),
            _ if old == new => true,
            _ => match (self.old.members(old), self.new.members(new)) {
                (Some(a), Some(b)) => self.structs(a, b),
                _ => register(self.old, old).is_some_and(|a| Some(a) == register(self.new, new)),
            },
        }
    }

    fn signatures(&mut self, old: &'a Signature, new: &'a Signature) -> bool {
        self.types(&old.returns, &new.returns) && self.slots(params(old), params(new))
    }

    fn structs(&mut self, old: &'a [Member], new: &'a [Member]) -> bool {
        self.slots(fields(old), fields(new))
    }

    /// Two lists of parameters or fields. A name may change, but not move: that is a swap, even
    /// where the types agree.
    fn slots(&mut self, old: Vec<Slot<'a>>, new: Vec<Slot<'a>>) -> bool {
        let places: HashMap<_, _> = old
            .iter()
            .enumerate()
            .filter_map(|(index, slot)| Some((slot.0?, index)))
            .collect();
        let stayed = |(index, slot): (usize, &Slot<'a>)| {
            slot.0
                .and_then(|name| places.get(name))
                .is_none_or(|place| *place == index)
        };
        old.len() == new.len()
            && new.iter().enumerate().all(stayed)
            && old.iter().zip(&new).all(|(a, b)| self.types(a.1, b.1))
    }
}

/// How a scalar is passed: whether as a float, and in how many bits.
fn register(side: &Side<'_>, ty: &CType) -> Option<(bool, [u32; 2])> {
    let scalar = side.registry.scalar(ty.name()?)?;
    Some((scalar.is_float(), WIDTHS.map(|width| scalar.bits(width))))
}
