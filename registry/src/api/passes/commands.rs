//! The commands: their prototypes, how they fail and where they are found.

use super::{Resolver, checked_name, fault, find};
use crate::api::{Command, Counterpart, Failure, Prototype, Ty};
use crate::c::Scalar;
use crate::error::{Cause, Error};
use crate::overlay::facts;

pub(super) fn declare(resolver: &mut Resolver) -> Result<(), Error> {
    for (name, command) in &resolver.registry.commands {
        let prototype = resolver
            .prototype(&command.signature)
            .and_then(|prototype| {
                prototype
                    .types()
                    .try_for_each(|ty| resolver.check_sized(ty))?;
                Ok(prototype)
            });
        let prototype = prototype.map_err(|cause| fault(command.line, name, cause))?;
        let (gate, owner) = resolver.owned(name);
        prototype.types().for_each(|ty| resolver.need(ty, &gate));
        let hints = resolver
            .ownership
            .get(name.as_str())
            .into_iter()
            .flat_map(|owned| &owned.hints);
        let command = Command {
            failure: failure(resolver, &prototype),
            exported: owner.is_some_and(|owner| resolver.api.owners[owner].version.is_some()),
            deprecated: command
                .deprecated
                .or(hints.filter_map(|hint| hint.deprecated).next()),
            implementer: None,
            counterpart: None,
            prototype,
            gate,
            owner,
        };
        resolver.api.commands.insert(name.clone(), command);
    }
    for (site, entry) in resolver.entries(|facts| &facts.commands) {
        if site
            .check(find(&resolver.api.commands, "command", site.name))?
            .is_none()
        {
            continue;
        }
        let command = &mut resolver.api.commands[site.name];
        if let Some(exported) = entry.exported {
            site.check_needed(std::mem::replace(&mut command.exported, exported) != exported)?;
        }
        if entry.keeps_error {
            site.check_needed(
                std::mem::replace(&mut command.failure, Failure::Unchecked) != Failure::Unchecked,
            )?;
        }
        if let Some(Some(counterpart)) = site.check(counterpart(entry))? {
            command.counterpart = Some(counterpart);
        }
        command.implementer = entry.implemented_by.or(command.implementer);
    }
    Ok(())
}

fn counterpart(entry: &facts::Command) -> Result<Option<Counterpart>, Cause> {
    Ok(match (&entry.counterpart, &entry.no_counterpart) {
        (Some([ty, method]), None) => Some(Counterpart::Method(
            checked_name(ty)?,
            checked_name(method)?,
        )),
        (None, reason) => reason.clone().map(Counterpart::Nothing),
        (Some(_), Some(_)) => {
            return Err("it has a `counterpart` or `no_counterpart`, not both".into());
        }
    })
}

fn failure(resolver: &Resolver, prototype: &Prototype) -> Failure {
    let last = prototype
        .params
        .last()
        .filter(|param| param.name == "errcode_ret");
    match last.map(|param| &param.ty) {
        Some(Ty::Pointer {
            to,
            to_const: false,
        }) if resolver.api.scalar(to) == Some(Scalar::I32) => Failure::LastParam,
        _ if prototype.returns.name() == Some("cl_int")
            && resolver.api.scalar(&prototype.returns) == Some(Scalar::I32) =>
        {
            Failure::Returned
        }
        _ => Failure::Unchecked,
    }
}
