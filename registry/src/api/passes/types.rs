//! The named types: the registry's, and those that the overlay completes or adds.

use super::{Resolver, checked_name, fault, find};
use crate::api::{Definition, Gate, Prototype, Ty, TypeDef, Variable};
use crate::c::{self, CType, Declaration, Expr, PointerWidth, Scalar, Signature};
use crate::error::{Cause, Error};
use crate::model::TypeKind;
use crate::overlay::facts;

pub(super) fn define(resolver: &mut Resolver) -> Result<(), Error> {
    let registry = resolver.registry;
    // Every name is declared before any is defined, since a definition may look ahead.
    for (name, ty) in &registry.types {
        let unwanted =
            ty.kind == TypeKind::Foreign && !resolver.ownership.contains_key(name.as_str());
        let gate = if unwanted {
            Gate::never()
        } else {
            resolver.owned(name).0
        };
        resolver.api.types.insert(
            name.clone(),
            TypeDef {
                definition: Definition::Opaque,
                gate,
            },
        );
    }
    complete_from_overlay(resolver)?;
    for (name, ty) in &registry.types {
        let definition = match &ty.kind {
            TypeKind::Foreign | TypeKind::Typedef(CType::Tag(_)) => continue,
            TypeKind::Typedef(target) => resolver.ty(target).map(Definition::Alias),
            TypeKind::Struct(members) => {
                resolver.fields(members.iter().map(|member| member.field()))
            }
        };
        resolver.api.types[name].definition =
            definition.map_err(|cause| fault(ty.line, name, cause))?;
    }
    for (name, ty) in &registry.types {
        if let Definition::Struct(fields) = &resolver.api.types[name].definition {
            let sized = fields
                .iter()
                .try_for_each(|field| resolver.check_sized(&field.ty));
            sized.map_err(|cause| fault(ty.line, name, cause))?;
        }
    }
    add_vectors(resolver)?;
    for (site, meaning) in resolver.entries(|facts| &facts.meanings) {
        if site
            .check(find(&resolver.api.types, "type", site.name))?
            .is_some()
        {
            resolver.meanings.insert(site.name, *meaning);
        }
    }
    for (name, ty) in resolver.api.types.clone() {
        resolver.need_parts(&name, &ty.gate);
    }
    Ok(())
}

fn complete_from_overlay(resolver: &mut Resolver) -> Result<(), Error> {
    let registry = resolver.registry;
    for (site, entry) in resolver.entries(|facts| &facts.types) {
        let open = registry
            .types
            .get(site.name)
            .is_none_or(|ty| ty.kind == TypeKind::Foreign);
        site.check_needed(open)?;
        let definition =
            checked_name(site.name).and_then(|_| overlay_definition(resolver, site.name, entry));
        if let (true, Some(definition)) = (open, site.check(definition)?) {
            let unwanted = TypeDef {
                definition: Definition::Opaque,
                gate: Gate::never(),
            };
            resolver
                .api
                .types
                .entry(site.name.to_owned())
                .or_insert(unwanted)
                .definition = definition;
        }
    }
    for (site, slots) in resolver.entries(|facts| &facts.dispatch) {
        let slots = find(&registry.types, "type", site.name).and_then(|ty| match ty.kind {
            TypeKind::Typedef(CType::Tag(_)) => {
                slots.iter().map(|slot| checked_name(slot)).collect()
            }
            _ => Err("it is not an incomplete struct".to_owned()),
        });
        if let Some(slots) = site.check::<Vec<_>>(slots)? {
            // The slots are kept whatever the registry has: their number is the table's size.
            site.check(
                slots
                    .iter()
                    .try_for_each(|slot| find(&registry.commands, "command", slot).map(drop)),
            )?;
            resolver.api.types[site.name].definition = Definition::Dispatch(slots);
        }
    }
    Ok(())
}

fn overlay_definition(
    resolver: &mut Resolver,
    name: &str,
    entry: &facts::Type,
) -> Result<Definition, Cause> {
    let definition = match (&entry.alias, entry.fields.as_slice()) {
        (None, []) => Definition::Opaque,
        (Some(alias), []) => Definition::Alias(resolver.ty(&c::parse_type(alias)?)?),
        (None, fields) => {
            let fields: Result<Vec<_>, _> = fields
                .iter()
                .map(|field| c::parse_declaration(field))
                .collect();
            resolver.fields(fields?.iter())?
        }
        (Some(_), _) => return Err("a type has an `alias` or `fields`, not both".into()),
    };
    // The registry is free of cycles, and stays so if no overlay type is built on a foreign one.
    let is_foreign = |part: &String| {
        resolver
            .registry
            .types
            .get(part)
            .is_some_and(|ty| ty.kind == TypeKind::Foreign)
    };
    match parts(&definition)
        .iter()
        .find(|part| *part == name || is_foreign(part))
    {
        Some(part) => Err(format!("it cannot be defined in terms of `{part}`")),
        None => Ok(definition),
    }
}

fn add_vectors(resolver: &mut Resolver) -> Result<(), Error> {
    for (site, lengths) in resolver.entries(|facts| &facts.vectors) {
        let element = Ty::Named(site.name.to_owned());
        let scalar = resolver
            .api
            .scalar(&element)
            .ok_or_else(|| "it is not a scalar type of the registry".to_owned());
        let Some(scalar) = site.check(scalar)? else {
            continue;
        };
        let gate = resolver.api.types[site.name].gate.clone();
        for length in lengths {
            let slots = usize::from(*length).next_power_of_two();
            let size = slots * scalar.bits(PointerWidth::Bits64) as usize / 8;
            let definition = Definition::Vector {
                element: element.clone(),
                slots,
                size,
            };
            let name = format!("{}{length}", site.name);
            site.check_needed(!resolver.api.types.contains_key(&name))?;
            resolver.api.types.entry(name).or_insert(TypeDef {
                definition,
                gate: gate.clone(),
            });
        }
    }
    Ok(())
}

/// The names of the types that a definition is built from.
fn parts(definition: &Definition) -> Vec<String> {
    let mut names = Vec::new();
    match definition {
        Definition::Alias(ty) | Definition::Vector { element: ty, .. } => {
            ty.collect_names(&mut names)
        }
        Definition::Struct(fields) => fields
            .iter()
            .for_each(|field| field.ty.collect_names(&mut names)),
        Definition::Dispatch(_) | Definition::Opaque => {}
    }
    names
}

impl Resolver<'_> {
    pub(super) fn ty(&mut self, ty: &CType) -> Result<Ty, Cause> {
        Ok(match ty {
            CType::Named(_) if ty.is_void() => Ty::Void,
            CType::Named(name) => match Scalar::from_name(name) {
                Some(scalar) => Ty::Scalar(scalar),
                None => find(&self.api.types, "type", name).map(|_| Ty::Named(name.clone()))?,
            },
            CType::Tag(tag) => {
                // C keeps tags apart from typedef names, so `typedef struct x* x` needs a second name.
                let taken = self.registry.types.get(tag).is_some_and(|ty| matches!(&ty.kind, TypeKind::Typedef(target) if !matches!(target, CType::Tag(_))));
                let name = if taken {
                    format!("{tag}_struct")
                } else {
                    tag.clone()
                };
                let opaque = TypeDef {
                    definition: Definition::Opaque,
                    gate: Gate::never(),
                };
                self.api.types.entry(name.clone()).or_insert(opaque);
                Ty::Named(name)
            }
            CType::Pointer { to, to_const } => Ty::Pointer {
                to: Box::new(self.ty(to)?),
                to_const: *to_const,
            },
            CType::Array { of, len: Some(len) } => {
                Ty::Array(Box::new(self.ty(of)?), self.length(len)?)
            }
            CType::Array { of, len: None } => Ty::Array(Box::new(self.ty(of)?), 0),
            CType::Function(signature) => Ty::Function(Box::new(self.prototype(signature)?)),
        })
    }

    pub(super) fn prototype(&mut self, signature: &Signature) -> Result<Prototype, Cause> {
        let params = signature
            .params
            .iter()
            .enumerate()
            .map(|(position, param)| {
                let name = param
                    .name
                    .clone()
                    .unwrap_or_else(|| format!("arg{position}"));
                Ok(Variable {
                    name,
                    ty: self.ty(&param.ty)?,
                })
            });
        let params = params.collect::<Result<_, Cause>>()?;
        Ok(Prototype {
            params,
            returns: self.ty(&signature.returns)?,
        })
    }

    fn fields<'d>(
        &mut self,
        fields: impl Iterator<Item = &'d Declaration>,
    ) -> Result<Definition, Cause> {
        let fields = fields.map(|field| {
            Ok(Variable {
                name: field.name.clone(),
                ty: self.ty(&field.ty)?,
            })
        });
        fields.collect::<Result<_, Cause>>().map(Definition::Struct)
    }

    fn length(&mut self, length: &Expr) -> Result<usize, Cause> {
        let value = self
            .wide
            .eval(length)?
            .as_int()
            .filter(|value| (1..1 << 24).contains(value));
        value
            .map(|value| value as usize)
            .ok_or_else(|| format!("`{length}` is not an array's length"))
    }

    pub(super) fn integer(&self, ty: &Ty) -> Option<Scalar> {
        self.api.scalar(ty).filter(|scalar| !scalar.is_float())
    }

    /// Refuses a type whose size is unknown, where a value of it is needed.
    pub(super) fn check_sized(&self, ty: &Ty) -> Result<(), Cause> {
        match self.api.aliases(ty).last() {
            Some(Ty::Array(element, _)) => self.check_sized(element),
            Some(Ty::Named(name))
                if matches!(self.api.types[name].definition, Definition::Opaque) =>
            {
                Err(format!(
                    "the size of `{name}` is unknown: define it under [types] in an overlay"
                ))
            }
            _ => Ok(()),
        }
    }

    /// Makes every type that `ty` mentions exist whenever `gate` holds.
    pub(super) fn need(&mut self, ty: &Ty, gate: &Gate) {
        let mut names = Vec::new();
        ty.collect_names(&mut names);
        self.widen(names, gate);
    }

    fn need_parts(&mut self, name: &str, gate: &Gate) {
        self.widen(parts(&self.api.types[name].definition), gate);
    }

    fn widen(&mut self, mut names: Vec<String>, gate: &Gate) {
        while let Some(name) = names.pop() {
            let ty = &mut self.api.types[&name];
            if !self.api.owners.implies(gate, &ty.gate) {
                self.api.owners.widen(&mut ty.gate, gate);
                names.extend(parts(&ty.definition));
            }
        }
    }
}
