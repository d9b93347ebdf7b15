//! Property lists and their keys.

use super::shapes::Written;
use super::{Resolver, find, stem, type_name};
use crate::api::{Gap, Gate, Key, List, Shape, Ty};
use crate::c::Scalar;
use crate::error::{Cause, Error};
use crate::overlay::facts;
use std::collections::HashSet;

pub(super) fn describe(resolver: &mut Resolver) -> Result<(), Error> {
    let entries = resolver.entries(|facts| &facts.lists);
    for (site, entry) in &entries {
        let name =
            element(resolver, site.name).and_then(|_| type_name(site.name, entry.name.as_deref()));
        let Some(name) = site.check(name)? else {
            continue;
        };
        let list = List {
            name,
            keys: Vec::new(),
            gate: Gate::always(),
        };
        resolver
            .api
            .lists
            .entry(site.name.to_owned())
            .or_insert(list);
        resolver.list_of.insert(site.name, site.name);
        for other in entry.also.iter().map(|other| site.inner(other)) {
            let same = element(resolver, other.name).and_then(|scalar| {
                (Ok(scalar) == element(resolver, site.name))
                    .then_some(())
                    .ok_or("its elements have another type".to_owned())
            });
            if other.check(same)?.is_some() {
                resolver.list_of.insert(other.name, site.name);
            }
        }
        // The plural is the list's name, so its keys take the singular.
        if let Some(keys) = resolver.api.groups.get_mut(site.name) {
            keys.name = keys.name.replace("properties", "property");
        }
    }
    let mut prefixes = std::collections::HashMap::new();
    for (site, entry) in entries
        .iter()
        .filter(|(site, _)| resolver.list_of.get(site.name) == Some(&site.name))
        .copied()
        .collect::<Vec<_>>()
    {
        let prefix = *prefixes.entry(site.name).or_insert(entry.prefix.as_deref());
        for (name, value) in &entry.keys {
            let key_site = site.inner(name);
            if let Some(key) =
                key_site.check(key(resolver, site.name, key_site.name, prefix, &value.0))?
            {
                resolver.join(site.name, key_site.name);
                resolver.api.lists[site.name].keys.push(key);
            }
        }
    }
    for (name, list) in &resolver.api.lists {
        let known: HashSet<_> = list.keys.iter().map(|key| key.constant.as_str()).collect();
        let members = resolver.memberships.get(name).into_iter().flatten();
        let unknown =
            members.filter(|member| !known.contains(*member) && !member.contains("_LIST_END"));
        resolver
            .api
            .gaps
            .extend(unknown.map(|member| Gap::Key((*member).to_owned())));
    }
    Ok(())
}

fn element(resolver: &Resolver, list: &str) -> Result<Scalar, Cause> {
    find(&resolver.api.types, "type", list)?;
    match resolver.api.scalar(&Ty::Named(list.to_owned())) {
        Some(scalar @ (Scalar::U64 | Scalar::Isize)) => Ok(scalar),
        _ => Err("the elements of a property list are 64-bit unsigned or intptr_t".into()),
    }
}

fn key(
    resolver: &mut Resolver,
    list: &str,
    name: &str,
    prefix: Option<&str>,
    entry: &facts::Key,
) -> Result<Key, Cause> {
    let mut gate = find(&resolver.api.constants, "constant", name)?
        .gate
        .clone();
    let shape = match (resolver.written(&entry.ty)?, &entry.until) {
        (Written::One(shape), None) => shape,
        (Written::Many(shape), Some(until)) => {
            gate = resolver.api.owners.and(
                &gate,
                &find(&resolver.api.constants, "constant", until)?.gate,
            );
            shape
        }
        _ => {
            return Err(
                "a value is one element, or `T[]` with the constant that ends it as `until`".into(),
            );
        }
    };
    let shape = match shape {
        Shape::Raw(ty) if matches!(resolver.api.aliases(&ty).last(), Some(Ty::Pointer { .. })) => {
            Shape::Raw(ty)
        }
        Shape::Raw(_) | Shape::Record(_) => {
            return Err(format!("`{}` does not fit in a list's element", entry.ty));
        }
        Shape::Number(ty) if entry.foreign => Shape::Raw(ty),
        shape => shape,
    };
    gate = resolver
        .api
        .owners
        .and(&gate, &resolver.api.types[list].gate);
    resolver.need_shape(&shape, &gate);
    Ok(Key {
        constant: name.to_owned(),
        stem: stem(name, prefix),
        shape,
        until: entry.until.clone(),
        gate,
    })
}
