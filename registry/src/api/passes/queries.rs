//! The commands that answer queries, and what each query returns.

use super::shapes::Written;
use super::{Resolver, checked_name, find, stem};
use crate::api::{Failure, Gap, Query, QueryCommand, Receiver, Reply, Role, Shape, Stem, Ty};
use crate::c::Scalar;
use crate::error::{Cause, Error};
use crate::overlay::facts;
use std::collections::{HashMap, HashSet};

/// The parameter that names a query.
const SELECTOR: &str = "param_name";

pub(super) fn describe(resolver: &mut Resolver) -> Result<(), Error> {
    let commands: HashMap<_, _> = resolver
        .entries(|facts| &facts.commands)
        .into_iter()
        .map(|(site, entry)| (site.name, entry))
        .collect();
    let mut prefixes = HashMap::new();
    for (site, entry) in resolver.entries(|facts| &facts.queries) {
        let command = command(resolver, site.name, entry, commands.get(site.name).copied());
        let Some(command) = site.check(command)? else {
            continue;
        };
        resolver
            .api
            .queries
            .entry(site.name.to_owned())
            .or_insert(command);
        // A vendor's file adds queries to a command without repeating its prefix.
        let prefix = *prefixes.entry(site.name).or_insert(entry.prefix.as_deref());
        for (name, result) in &entry.results {
            let query_site = site.inner(name);
            if let Some(query) = query_site.check(query(
                resolver,
                site.name,
                query_site.name,
                prefix,
                &result.0,
            ))? {
                if let Some(group) = selector(resolver, site.name).map(str::to_owned) {
                    resolver.join(&group, query_site.name);
                }
                resolver.api.queries[site.name].queries.push(query);
            }
        }
    }
    list_gaps(resolver);
    Ok(())
}

/// The type of the names that a command answers, if it has the parameters of a query command.
fn selector<'r>(resolver: &'r Resolver, command: &str) -> Option<&'r str> {
    let params = &resolver.api.commands[command].prototype.params;
    params
        .last()
        .filter(|last| last.name == "param_value_size_ret")?;
    params
        .iter()
        .find(|param| param.name == SELECTOR)?
        .ty
        .name()
}

fn list_gaps(resolver: &mut Resolver) {
    let typed = resolver
        .api
        .queries
        .values()
        .flat_map(|command| &command.queries);
    let mut seen: HashSet<_> = typed.map(|query| query.constant.as_str()).collect();
    let mut groups = HashSet::new();
    let selectors = resolver
        .api
        .commands
        .keys()
        .filter_map(|name| selector(resolver, name));
    let members = selectors
        .filter(|group| groups.insert(*group))
        .filter_map(|group| resolver.memberships.get(group));
    let untyped = members
        .flatten()
        .filter(|name| !name.contains("_LIST_END") && seen.insert(name));
    let gaps: Vec<_> = untyped.map(|name| Gap::Query((*name).to_owned())).collect();
    resolver.api.gaps.extend(gaps);
}

fn command(
    resolver: &mut Resolver,
    name: &str,
    entry: &facts::Queries,
    facts: Option<&facts::Command>,
) -> Result<QueryCommand, Cause> {
    let command = find(&resolver.api.commands, "command", name)?.clone();
    let mut arguments =
        resolver.arguments(&command, facts.unwrap_or(&facts::Command::default()))?;
    let unlike = || "its parameters are not those of a query command".to_owned();
    let at = arguments
        .iter()
        .position(|argument| argument.name == SELECTOR)
        .ok_or_else(unlike)?;
    let rest = arguments.split_off(at);
    let size = Ty::Scalar(Scalar::Usize);
    let pointer = |to: &Ty, to_const| Ty::Pointer {
        to: Box::new(to.clone()),
        to_const,
    };
    let all = [
        size.clone(),
        pointer(&Ty::Void, true),
        size.clone(),
        pointer(&Ty::Void, false),
        pointer(&size, false),
    ];
    let follows = |types: &[Ty]| rest[1..].iter().map(|argument| &argument.ty).eq(types);
    let takes_input = follows(&all);
    if !(takes_input || follows(&all[2..]))
        || command.failure != Failure::Returned
        || resolver.api.scalar(&rest[0].ty) != Some(Scalar::U32)
    {
        return Err(unlike());
    }
    let mut receiver = match arguments.first().map(|argument| &argument.role) {
        Some(Role::Value(Shape::Platform)) => Receiver::Platform,
        Some(Role::Value(Shape::Handle(key))) => Receiver::Handle(key.clone()),
        _ => Receiver::Driver,
    };
    if receiver != Receiver::Driver {
        arguments.remove(0);
    }
    if let Some(view) = &entry.view {
        receiver = Receiver::View(checked_name(view)?);
    }
    let simple = |role: &Role| {
        matches!(
            role,
            Role::Value(_) | Role::Record(_) | Role::List(_) | Role::Text | Role::Fixed(..)
        )
    };
    match arguments.iter().find(|argument| !simple(&argument.role)) {
        Some(argument) => Err(format!("a getter cannot pass `{}`", argument.name)),
        None => Ok(QueryCommand {
            receiver,
            arguments,
            takes_input,
            call_by_hand: entry.call_by_hand,
            queries: Vec::new(),
            gate: command.gate,
        }),
    }
}

fn query(
    resolver: &mut Resolver,
    command: &str,
    name: &str,
    prefix: Option<&str>,
    entry: &facts::Query,
) -> Result<Query, Cause> {
    let constant = find(&resolver.api.constants, "constant", name)?;
    let command = &resolver.api.queries[command];
    let gate = resolver.api.owners.and(&constant.gate, &command.gate);
    if resolver.integer(&constant.ty).is_none() {
        return Err("a query's name is an integer".into());
    }
    if entry.input.is_some() && !command.takes_input {
        return Err("its command takes no input".into());
    }
    let input = match entry
        .input
        .as_deref()
        .map(|input| resolver.written(input))
        .transpose()?
    {
        None => None,
        Some(Written::One(Shape::Number(ty))) => Some((ty, false)),
        Some(Written::Many(Shape::Number(ty))) => Some((ty, true)),
        Some(_) => return Err("an input is a number or an array of them".into()),
    };
    let reply = reply(resolver, entry)?;
    match &reply {
        Reply::One(shape) | Reply::Nullable(shape) | Reply::Many(shape) => {
            resolver.need_shape(shape, &gate)
        }
        Reply::Fixed(ty, _) => resolver.need(ty, &gate),
        _ => {}
    }
    input.iter().for_each(|(ty, _)| resolver.need(ty, &gate));
    let stem = match entry.name.as_ref().or(entry.by_hand.as_ref()) {
        Some(name) => Stem {
            short: checked_name(name)?,
            full: name.clone(),
        },
        None => stem(name, prefix),
    };
    Ok(Query {
        constant: name.to_owned(),
        stem,
        reply,
        overridden: entry.overridden,
        input,
        gate,
    })
}

fn reply(resolver: &mut Resolver, entry: &facts::Query) -> Result<Reply, Cause> {
    let text = Ty::Scalar(Scalar::Char);
    entry
        .split
        .iter()
        .try_for_each(|split| checked_name(&split.name).map(drop))?;
    let reply = match resolver.written(&entry.ty)? {
        _ if entry.by_hand.is_some() => Reply::ByHand,
        Written::Many(Shape::Number(ty)) if ty == text && entry.verbatim => Reply::Verbatim,
        Written::Many(Shape::Number(ty)) if ty == text => Reply::Name(entry.split.clone()),
        Written::Many(Shape::Number(Ty::Scalar(Scalar::Usize))) if entry.sized_by_caller => {
            Reply::Sizes
        }
        Written::Many(Shape::Number(Ty::Named(list)))
            if entry.keys && resolver.api.groups.contains_key(&list) =>
        {
            Reply::Many(Shape::Group(list))
        }
        Written::Many(Shape::Raw(Ty::Pointer { to, to_const: true })) if *to == text => {
            Reply::Strings
        }
        // The driver might write through such pointers instead of over them.
        Written::Many(Shape::Raw(_) | Shape::Platform) => {
            return Err("an array of pointers needs a getter `by_hand`".into());
        }
        Written::Many(shape) => Reply::Many(shape),
        Written::One(shape @ Shape::Handle(_)) if entry.nullable => Reply::Nullable(shape),
        Written::One(shape) => Reply::One(shape),
        Written::Fixed(ty, len) => Reply::Fixed(ty, len),
    };
    let options = [
        (
            "nullable",
            entry.nullable,
            matches!(reply, Reply::Nullable(_)),
        ),
        ("verbatim", entry.verbatim, matches!(reply, Reply::Verbatim)),
        (
            "split",
            entry.split.is_some(),
            matches!(reply, Reply::Name(_)),
        ),
        (
            "sized_by_caller",
            entry.sized_by_caller,
            matches!(reply, Reply::Sizes),
        ),
        (
            "keys",
            entry.keys,
            matches!(reply, Reply::Many(Shape::Group(_))),
        ),
    ];
    if let Some((option, ..)) = options.iter().find(|(_, given, used)| *given && !used) {
        return Err(format!("`{option}` does not apply to `{}`", entry.ty));
    }
    match &reply {
        Reply::One(Shape::Record(key)) | Reply::Many(Shape::Record(key))
            if resolver.api.records[key].borrows() =>
        {
            Err("a struct that holds handles or arrays needs a getter `by_hand`".into())
        }
        _ => Ok(reply),
    }
}
