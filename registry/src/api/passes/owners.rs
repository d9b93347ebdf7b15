//! Versions and extensions: what each implies, and which items it brings.

use super::{Ownership, Resolver, fault, find};
use crate::api::{AbiRange, Gate, Owner, OwnerId, Owners};
use crate::depends::{Depends, Revision};
use crate::error::{Cause, Error};
use crate::overlay::facts;
use std::collections::BTreeSet;

pub(super) fn list_owners(resolver: &mut Resolver) -> Result<(), Error> {
    let registry = resolver.registry;
    let owners = &mut resolver.api.owners;
    let blank = |name: &String| Owner {
        name: name.clone(),
        version: None,
        revision: None,
        abi: None,
        advertised_as: vec![name.clone()],
        experimental: false,
        implies: BTreeSet::new(),
    };
    for (index, (name, feature)) in registry.features.iter().enumerate() {
        let implies = (1..index).map(OwnerId).collect();
        owners.0.insert(
            name.clone(),
            Owner {
                version: Some(feature.version),
                implies,
                ..blank(name)
            },
        );
    }
    for (name, extension) in &registry.extensions {
        // The prefix keeps an extension apart from a version, and from a binding's own options.
        if !name.starts_with("cl_") {
            return Err(fault(
                extension.line,
                name,
                "an extension's name must begin with `cl_`".into(),
            ));
        }
        let (revision, experimental) = (extension.revision, extension.experimental);
        let abi = revision.map(default_abi);
        owners.0.insert(
            name.clone(),
            Owner {
                revision,
                abi,
                experimental,
                ..blank(name)
            },
        );
    }
    // An extension may depend on a later one, so repeat until nothing grows.
    let mut grown = true;
    while std::mem::take(&mut grown) {
        for (offset, extension) in registry.extensions.values().enumerate() {
            let id = OwnerId(registry.features.len() + offset);
            let conditions = extension.depends.iter().chain(&extension.condition);
            let mut implies: BTreeSet<_> = conditions
                .flat_map(|depends| needs(owners, depends))
                .collect();
            implies.remove(&id);
            grown |= implies != owners[id].implies;
            owners.0[id.0].implies = implies;
        }
    }
    for (site, names) in resolver.entries(|facts| &facts.advertised_as) {
        let owners = &mut resolver.api.owners.0;
        if site.check(find(owners, "extension", site.name))?.is_some() {
            owners[site.name].advertised_as.extend_from_slice(names);
        }
    }
    for (site, entry) in resolver.entries(|facts| &facts.abi) {
        let owners = &mut resolver.api.owners.0;
        let range = find(owners, "extension", site.name).and_then(|owner| abi(entry, owner));
        if let Some(range) = site.check(range)? {
            site.check_needed(owners[site.name].abi.replace(range) != Some(range))?;
        }
    }
    Ok(())
}

/// A 0.x revision promises nothing about any other. A later one is compatible within its major.
fn default_abi(revision: Revision) -> AbiRange {
    let major = revision.major;
    match major {
        0 => AbiRange {
            from: revision,
            to: Some(revision),
            major,
        },
        _ => AbiRange {
            from: Revision {
                major,
                minor: 0,
                patch: 0,
            },
            to: None,
            major,
        },
    }
}

fn abi(entry: &facts::Abi, owner: &Owner) -> Result<AbiRange, Cause> {
    let revision = owner
        .revision
        .ok_or("the registry gives the extension no revision")?;
    let to = entry.to.as_deref().map(str::parse).transpose()?;
    let range = AbiRange {
        from: entry.from.parse()?,
        to,
        major: revision.major,
    };
    let outside = || format!("the range leaves out the registry's own revision, {revision}");
    range.admits(revision).then_some(range).ok_or_else(outside)
}

/// The owners that are enabled however `depends` is met.
///
/// Enabling only ever adds, so negations, preprocessor names and alternatives ask for nothing.
fn needs(owners: &Owners, depends: &Depends) -> BTreeSet<OwnerId> {
    match depends {
        Depends::Name(name) => {
            let id = owners.find(name).filter(|id| !owners.is_base(*id));
            id.into_iter()
                .flat_map(|id| owners[id].implies.iter().copied().chain([id]))
                .collect()
        }
        Depends::Not(_) => BTreeSet::new(),
        Depends::All(terms) => terms.iter().flat_map(|term| needs(owners, term)).collect(),
        Depends::Any(terms) => terms
            .iter()
            .map(|term| needs(owners, term))
            .reduce(|a, b| &a & &b)
            .unwrap_or_default(),
    }
}

pub(super) fn assign_items(resolver: &mut Resolver) -> Result<(), Error> {
    let registry = resolver.registry;
    for (owner, require) in registry.requires() {
        let owners = &resolver.api.owners;
        let Some(id) = owners.find(owner) else {
            continue;
        };
        let conditions = require.depends.iter().chain(&require.condition);
        let needed = conditions.flat_map(|depends| needs(owners, depends));
        let gate = needed.fold(owners.gate(id), |gate, need| {
            owners.and(&gate, &owners.gate(need))
        });
        for name in [
            &require.types,
            &require.macros,
            &require.constants,
            &require.commands,
        ]
        .into_iter()
        .flatten()
        {
            own(resolver, name, id, &gate).hints.push(&require.hint);
        }
    }
    for (site, owner) in resolver.entries(|facts| &facts.also_in) {
        let owners = &resolver.api.owners;
        let id = find(&registry.constants, "constant", site.name).and_then(|_| {
            owners
                .find(owner)
                .ok_or_else(|| format!("the registry has no `{owner}`"))
        });
        if let Some(id) = site.check(id)? {
            let gate = owners.gate(id);
            site.check_needed(
                resolver.owned(site.name).1.is_none()
                    || !owners.implies(&gate, &resolver.owned(site.name).0),
            )?;
            own(resolver, site.name, id, &gate);
        }
    }
    Ok(())
}

fn own<'r, 'a>(
    resolver: &'r mut Resolver<'a>,
    name: &'a str,
    id: OwnerId,
    gate: &Gate,
) -> &'r mut Ownership<'a> {
    let unowned = || Ownership {
        gate: Gate::never(),
        first: id,
        hints: Vec::new(),
    };
    let owned = resolver.ownership.entry(name).or_insert_with(unowned);
    resolver.api.owners.widen(&mut owned.gate, gate);
    owned.first = owned.first.min(id);
    owned
}
