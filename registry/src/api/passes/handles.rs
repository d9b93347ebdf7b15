//! The kinds of object, and the commands that count their references.

use super::{Resolver, find, type_name};
use crate::api::{Failure, Gate, Handle, Ty};
use crate::error::{Cause, Error};
use crate::overlay::facts;

pub(super) fn collect(resolver: &mut Resolver) -> Result<(), Error> {
    for (site, entry) in resolver.entries(|facts| &facts.handles) {
        if let Some(handle) = site.check(handle(resolver, site.name, entry))? {
            resolver.api.handles.insert(site.name.to_owned(), handle);
        }
    }
    Ok(())
}

fn handle(resolver: &Resolver, key: &str, entry: &facts::Handle) -> Result<Handle, Cause> {
    find(&resolver.api.types, "type", key)?;
    if !matches!(
        resolver.api.aliases(&Ty::Named(key.to_owned())).last(),
        Some(Ty::Pointer {
            to_const: false,
            ..
        })
    ) {
        return Err("a handle must be a pointer".into());
    }
    let counting = match (&entry.retain, &entry.release) {
        (Some(retain), _)
            if entry.retain_optional && !resolver.api.commands.contains_key(retain) =>
        {
            None
        }
        (Some(retain), Some(release)) => Some([retain.clone(), release.clone()]),
        (None, None) => None,
        _ => return Err("`retain` and `release` go together".into()),
    };
    let mut gate = Gate::always();
    for name in counting.iter().flatten() {
        let command = find(&resolver.api.commands, "command", name)?;
        if command.failure != Failure::Returned
            || !matches!(command.inputs(), [only] if only.ty.name() == Some(key))
        {
            return Err(format!(
                "`{name}` must take only the handle and return an error code"
            ));
        }
        if !entry.retain_optional {
            gate = resolver.api.owners.and(&gate, &command.gate);
        }
    }
    Ok(Handle {
        name: type_name(key, entry.name.as_deref())?,
        counting,
        stateful: entry.stateful,
        gate,
    })
}
