//! Structs, by what their fields mean.

use super::{Resolver, find, type_name};
use crate::api::{Content, Definition, Field, Gate, Record, Shape, Stem, Ty, Variable};
use crate::c::Scalar;
use crate::error::{Cause, Error};
use crate::overlay::{Site, facts};

pub(super) fn describe(resolver: &mut Resolver) -> Result<(), Error> {
    for (key, ty) in resolver.api.types.clone() {
        let (Definition::Struct(members), Ok(name)) = (&ty.definition, type_name(&key, None))
        else {
            continue;
        };
        let fields = members
            .iter()
            .map(|member| field(resolver, member))
            .collect();
        resolver.api.records.insert(
            key,
            Record {
                name,
                fields,
                gate: Gate::always(),
            },
        );
    }
    for (site, entry) in resolver.entries(|facts| &facts.structs) {
        let name = find(&resolver.api.records, "struct", site.name)
            .and_then(|_| type_name(site.name, entry.name.as_deref()));
        if let Some(name) = site.check(name)? {
            resolver.api.records[site.name].name = name;
            refine(resolver, site, entry)?;
        }
    }
    Ok(())
}

fn field(resolver: &Resolver, member: &Variable) -> Field {
    let content = match &member.ty {
        Ty::Array(element, 1..) if **element == Ty::Scalar(Scalar::Char) => Content::Text,
        ty => Content::One(match resolver.shape(ty) {
            // A struct cannot say which driver these would belong to.
            Shape::Platform => Shape::Raw(ty.clone()),
            // An inner struct is converted only if that borrows nothing and cannot fail.
            Shape::Record(inner) if !is_plain(resolver, &inner) => Shape::Raw(ty.clone()),
            shape => shape,
        }),
    };
    Field {
        stem: Stem {
            short: member.name.clone(),
            full: member.name.clone(),
        },
        content,
    }
}

fn members<'r>(resolver: &'r Resolver, key: &str) -> &'r [Variable] {
    match &resolver.api.types[key].definition {
        Definition::Struct(members) => members,
        _ => &[],
    }
}

fn is_plain(resolver: &Resolver, key: &str) -> bool {
    members(resolver, key)
        .iter()
        .all(|member| resolver.api.scalar(&member.ty).is_some())
}

fn refine<'a>(
    resolver: &mut Resolver<'a>,
    site: Site<'a>,
    entry: &'a facts::Struct,
) -> Result<(), Error> {
    let members = members(resolver, site.name).to_vec();
    let position = |name: &str| -> Result<usize, Cause> {
        members
            .iter()
            .position(|member| member.name == name)
            .ok_or_else(|| format!("the struct has no field `{name}`"))
    };
    let mut fields = resolver.api.records[site.name].fields.clone();
    if let Some(prefix) = &entry.prefix {
        site.check_needed(members.iter().any(|member| member.name.starts_with(prefix)))?;
        for Field { stem, .. } in &mut fields {
            stem.short = stem
                .full
                .strip_prefix(prefix)
                .unwrap_or(&stem.full)
                .to_owned();
        }
    }
    for (field, key) in &entry.groups {
        let grouped = position(field.get_ref()).and_then(|at| {
            let same = resolver
                .api
                .scalar(&find(&resolver.api.groups, "group", key)?.ty)
                == resolver.api.scalar(&members[at].ty);
            same.then_some(at)
                .ok_or_else(|| format!("its type is not that of `{key}`"))
        });
        if let Some(at) = site.inner(field).check(grouped)? {
            fields[at].content = Content::One(Shape::Group(key.clone()));
        }
    }
    for (field, count) in &entry.lengths {
        let counted =
            position(field.get_ref()).and_then(|at| match (&members[at].ty, position(count)?) {
                (Ty::Pointer { to, to_const: true }, by)
                    if **to != Ty::Void && resolver.integer(&members[by].ty).is_some() =>
                {
                    resolver.check_sized(to).map(|()| (at, (**to).clone(), by))
                }
                _ => Err(
                    "only a pointer to constant elements can be counted, and only by an integer"
                        .into(),
                ),
            });
        if let Some((at, element, by)) = site.inner(field).check(counted)? {
            fields[at].content = Content::Slice(element, by);
            match &mut fields[by].content {
                Content::Count(counted) => counted.push(at),
                other => *other = Content::Count(vec![at]),
            }
        }
    }
    resolver.api.records[site.name].fields = fields;
    Ok(())
}
