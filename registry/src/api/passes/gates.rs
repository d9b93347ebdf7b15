//! The final gates of typed items, once every type has been made to exist wherever it is mentioned.

use super::Resolver;
use crate::api::{Api, Argument, Gate, Receiver, Reply, Role, Shape};
use crate::error::Error;

pub(super) fn settle(resolver: &mut Resolver) -> Result<(), Error> {
    // A group with no typedef exists with its members and with the structs that hold it.
    for (key, group) in resolver.api.groups.clone() {
        if !resolver.api.types.contains_key(&key) {
            resolver.need(&group.ty, &group.gate);
            for member in &group.members {
                let gate = resolver.api.constants[&member.constant].gate.clone();
                resolver.need_shape(&Shape::Group(key.clone()), &gate);
            }
        }
    }
    for (key, record) in resolver.api.records.clone() {
        let gate = resolver.api.types[&key].gate.clone();
        record
            .shapes()
            .for_each(|shape| resolver.need_shape(shape, &gate));
    }

    let api = &mut resolver.api;
    for (key, group) in &mut api.groups {
        if let Some(ty) = api.types.get(key) {
            group.gate = ty.gate.clone();
        }
    }
    for (key, handle) in &mut api.handles {
        handle.gate = api.owners.and(&handle.gate, &api.types[key].gate);
    }
    for (key, list) in &mut api.lists {
        list.gate = api.types[key].gate.clone();
    }
    // A handle cannot be widened as a type can, because it needs its commands. So what mentions one
    // is narrowed instead.
    let mut records = api.records.clone();
    for (key, record) in &mut records {
        record.gate = narrowed(api, &api.types[key].gate, record.shapes());
    }
    api.records = records;
    let (mut lists, mut queries, mut wrappers) =
        (api.lists.clone(), api.queries.clone(), api.wrappers.clone());
    for key in lists.values_mut().flat_map(|list| &mut list.keys) {
        key.gate = narrowed(api, &key.gate, [&key.shape]);
    }
    for command in queries.values_mut() {
        command.gate = with_arguments(api, &command.gate, &command.arguments);
        if let Receiver::Handle(key) = &command.receiver {
            command.gate = api.owners.and(&command.gate, &api.handles[key].gate);
        }
        for query in &mut command.queries {
            query.gate = api.owners.and(&query.gate, &command.gate);
            if let Reply::One(shape) | Reply::Nullable(shape) | Reply::Many(shape) = &query.reply {
                query.gate = narrowed(api, &query.gate, [shape]);
            }
        }
    }
    for wrapper in wrappers.values_mut() {
        wrapper.gate = narrowed(
            api,
            &with_arguments(api, &wrapper.gate, &wrapper.arguments),
            &wrapper.returns,
        );
    }
    (api.lists, api.queries, api.wrappers) = (lists, queries, wrappers);

    let wanted = |gate: &Gate| !gate.terms().is_empty();
    api.types.retain(|_, ty| wanted(&ty.gate));
    api.groups.retain(|_, group| wanted(&group.gate));
    api.handles.retain(|_, handle| wanted(&handle.gate));
    api.records.retain(|_, record| wanted(&record.gate));
    Ok(())
}

fn narrowed<'s>(api: &Api, gate: &Gate, shapes: impl IntoIterator<Item = &'s Shape>) -> Gate {
    shapes
        .into_iter()
        .fold(gate.clone(), |gate, shape| match shape {
            Shape::Handle(key) => api.owners.and(&gate, &api.handles[key].gate),
            Shape::Record(key) => api.owners.and(&gate, &api.records[key].gate),
            _ => gate,
        })
}

fn with_arguments(api: &Api, gate: &Gate, arguments: &[Argument]) -> Gate {
    arguments
        .iter()
        .fold(gate.clone(), |gate, argument| match &argument.role {
            Role::Value(shape) | Role::Slice(shape) | Role::Out(shape) | Role::Filled(shape) => {
                narrowed(api, &gate, [shape])
            }
            Role::Record(key) => api.owners.and(&gate, &api.records[key].gate),
            _ => gate,
        })
}
