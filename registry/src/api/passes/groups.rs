//! Groups of constants: which exist, and what their members are called.

use super::{Resolver, checked_name, find, stem, type_name};
use crate::api::{Gate, Group, GroupKind, GroupMember, Number, Stem, Ty};
use crate::c::Scalar;
use crate::error::{Cause, Error};
use crate::overlay::facts::{self, Meaning};
use std::collections::{HashMap, HashSet};

/// The key of the group of error codes, which has no typedef.
pub(super) const ERROR_CODES: &str = "cl_error_code";

pub(super) fn collect(resolver: &mut Resolver) -> Result<(), Error> {
    let errors = group(
        "error_code".into(),
        resolver.usual_name(Scalar::I32),
        GroupKind::Errors,
        Gate::always(),
    );
    resolver.api.groups.insert(ERROR_CODES.into(), errors);
    for key in resolver.api.types.keys().cloned().collect::<Vec<_>>() {
        let ty = Ty::Named(key.clone());
        let kind = resolver.kind(&ty);
        let wanted = kind == GroupKind::Flags || resolver.memberships.contains_key(&key);
        if let (true, Ok(name)) = (
            wanted && !resolver.meanings.contains_key(key.as_str()),
            type_name(&key, None),
        ) {
            resolver
                .api
                .groups
                .entry(key)
                .or_insert(group(name, ty, kind, Gate::never()));
        }
    }
    for (site, entry) in resolver.entries(|facts| &facts.groups) {
        let named = resolver
            .group_type(site.name, entry)
            .and_then(|ty| Ok((ty, type_name(site.name, entry.name.as_deref())?)));
        let Some((ty, name)) = site.check(named)? else {
            continue;
        };
        let fresh = group(name.clone(), ty.clone(), resolver.kind(&ty), Gate::never());
        let group = resolver
            .api
            .groups
            .entry(site.name.to_owned())
            .or_insert(fresh);
        if entry.name.is_some() {
            group.name = name;
        }
        for member in entry.also.iter().map(|member| site.inner(member)) {
            if member
                .check(find(&resolver.api.constants, "constant", member.name))?
                .is_some()
            {
                resolver.join(site.name, member.name);
            }
        }
    }
    for (word, spelling) in resolver
        .overlay
        .layers
        .iter()
        .flat_map(|layer| &layer.facts.spellings)
    {
        resolver
            .api
            .spellings
            .insert(word.clone(), spelling.clone());
    }
    Ok(())
}

fn group(name: String, ty: Ty, kind: GroupKind, gate: Gate) -> Group {
    Group {
        name,
        ty,
        kind,
        members: Vec::new(),
        gate,
    }
}

/// Fills the groups, once property lists and queries have added their keys.
pub(super) fn name_members(resolver: &mut Resolver) -> Result<(), Error> {
    let errors = resolver.entries(|facts| &facts.errors);
    let descriptions: HashMap<_, _> = errors
        .iter()
        .map(|(site, text)| (site.name, *text))
        .collect();
    let mut prefixes = HashMap::new();
    for (site, entry) in resolver.entries(|facts| &facts.groups) {
        let Some(prefix) = &entry.prefix else {
            continue;
        };
        let members = resolver
            .memberships
            .get(site.name)
            .map_or(&[][..], Vec::as_slice);
        let helps = |member: &&str| {
            member_stem(site.name, member, Some(prefix)).short
                != member_stem(site.name, member, None).short
        };
        site.check_needed(members.iter().any(helps))?;
        prefixes.insert(site.name, prefix.as_str());
    }
    let api = &mut resolver.api;
    for (key, constants) in &mut resolver.memberships {
        let Some(group) = api.groups.get_mut(key) else {
            continue;
        };
        let mut seen = HashSet::new();
        // The end of a list is no key and no value.
        constants.retain(|name| !name.contains("_LIST_END") && seen.insert(*name));
        let rank = |name: &str| {
            let owner = api.constants[name].owner;
            let core = owner.is_some_and(|owner| api.owners[owner].version.is_some());
            (
                owner.is_none(),
                !core,
                !core && !name.ends_with("_KHR"),
                owner,
            )
        };
        constants.sort_by_key(|name| rank(name));
        for &name in constants.iter() {
            let Number::Int { value, .. } = api.constants[name].value else {
                continue;
            };
            group.members.push(GroupMember {
                constant: name.to_owned(),
                stem: member_stem(key, name, prefixes.get(key.as_str()).copied()),
                value,
                core: !rank(name).1,
                description: descriptions.get(name).map(|text| (*text).clone()),
            });
        }
    }
    Ok(())
}

/// A constant's name less the overlay's prefix, or else less the words that its group's name starts
/// with. No member's name depends on its siblings, so a new one renames nothing.
fn member_stem(group: &str, constant: &str, prefix: Option<&str>) -> Stem {
    if prefix.is_some_and(|prefix| constant.starts_with(prefix)) {
        return stem(constant, prefix);
    }
    let words: Vec<_> = constant.split_inclusive('_').collect();
    // A name keeps one word, and a vendor's suffix does not count.
    let suffixed = group
        .rsplit('_')
        .next()
        .zip(words.last())
        .is_some_and(|(a, b)| a.eq_ignore_ascii_case(b));
    let strippable = &words[..words.len().saturating_sub(1 + usize::from(suffixed))];
    let shared = strippable
        .iter()
        .zip(group.split('_'))
        .take_while(|(a, b)| a.trim_end_matches('_').eq_ignore_ascii_case(b));
    let prefix: String = shared.map(|(word, _)| *word).collect();
    stem(
        constant,
        Some(prefix.as_str()).filter(|prefix| !prefix.is_empty() && group != ERROR_CODES),
    )
}

impl<'a> Resolver<'a> {
    /// Makes a constant a member of a group.
    pub(super) fn join(&mut self, group: &str, constant: &'a str) {
        self.memberships
            .entry(group.to_owned())
            .or_default()
            .push(constant);
    }

    /// The C type of the values of one of the overlay's groups.
    pub(super) fn group_type(&self, name: &str, entry: &facts::Group) -> Result<Ty, Cause> {
        checked_name(name)?;
        if entry.ty.is_some() && self.api.types.contains_key(name) {
            return Err("a typedef needs no `type`".into());
        }
        let name = entry.ty.as_deref().unwrap_or(name);
        let ty = find(&self.api.types, "type", name).map(|_| Ty::Named(name.to_owned()))?;
        self.integer(&ty)
            .map(|_| ty)
            .ok_or_else(|| format!("`{name}` is not an integer type"))
    }

    fn kind(&self, ty: &Ty) -> GroupKind {
        let mut names = self.api.aliases(ty).filter_map(Ty::name);
        let flags = self.integer(ty).is_some()
            && names.any(|name| self.meanings.get(name) == Some(&Meaning::Flags));
        if flags {
            GroupKind::Flags
        } else {
            GroupKind::Enum
        }
    }
}
