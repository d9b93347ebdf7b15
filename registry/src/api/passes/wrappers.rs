//! What each parameter of an extension's command is for.

use super::{Resolver, checked_name};
use crate::api::{Argument, Command, Failure, Gap, Implementer, Role, Shape, Ty, Wrapper};
use crate::c::Scalar;
use crate::error::{Cause, Error};
use crate::overlay::facts::{self, Length};
use std::collections::HashSet;

pub(super) fn describe(resolver: &mut Resolver) -> Result<(), Error> {
    for (site, entry) in resolver.entries(|facts| &facts.commands) {
        let Some(command) = resolver
            .api
            .commands
            .get(site.name)
            .filter(|command| wants_wrapper(resolver, command))
        else {
            continue;
        };
        let command = command.clone();
        if let Some(wrapper) = site.check(wrapper(resolver, &command, entry))? {
            resolver.api.wrappers.insert(site.name.to_owned(), wrapper);
        }
    }
    let counting: HashSet<_> = resolver
        .api
        .handles
        .values()
        .flat_map(|handle| handle.counting.iter().flatten())
        .collect();
    let unwrapped = resolver.api.commands.iter().filter(|(name, command)| {
        (command.owner.is_none() || wants_wrapper(resolver, command))
            && !resolver.api.wrappers.contains_key(*name)
            && !counting.contains(name)
    });
    let gaps: Vec<_> = unwrapped
        .map(|(name, _)| Gap::Command(name.clone()))
        .collect();
    resolver.api.gaps.extend(gaps);
    Ok(())
}

/// Whether it is an extension's command that applications call.
fn wants_wrapper(resolver: &Resolver, command: &Command) -> bool {
    command
        .owner
        .is_some_and(|owner| resolver.api.owners[owner].version.is_none())
        && !matches!(
            command.implementer,
            Some(Implementer::Driver | Implementer::Layer)
        )
}

fn wrapper(
    resolver: &mut Resolver,
    command: &Command,
    entry: &facts::Command,
) -> Result<Wrapper, Cause> {
    let arguments = resolver.arguments(command, entry)?;
    let returns = &command.prototype.returns;
    let returns = (command.failure != Failure::Returned && *returns != Ty::Void)
        .then(|| result(resolver, returns));
    let unchecked = |argument: &&Argument| {
        matches!(
            argument.role,
            Role::Value(Shape::Raw(_)) | Role::Slice(Shape::Raw(_))
        )
    };
    if let (Some(_), Some(argument)) = (&entry.safe, arguments.iter().find(unchecked)) {
        return Err(format!(
            "it cannot be safe, as `{}` is passed on unchecked",
            argument.name
        ));
    }
    let name = entry.name.as_deref().map(checked_name).transpose()?;
    Ok(Wrapper {
        name,
        arguments,
        returns,
        safe: entry.safe.clone(),
        gate: command.gate.clone(),
    })
}

/// The shape of what a command gives back. Structs and platforms stay as they are.
fn result(resolver: &Resolver, ty: &Ty) -> Shape {
    match resolver.shape(ty) {
        Shape::Record(_) | Shape::Platform => Shape::Raw(ty.clone()),
        shape => shape,
    }
}

impl Resolver<'_> {
    pub(super) fn arguments(
        &mut self,
        command: &Command,
        entry: &facts::Command,
    ) -> Result<Vec<Argument>, Cause> {
        let params = command.inputs();
        let position = |name: &str| {
            params
                .iter()
                .position(|param| param.name == name)
                .ok_or_else(|| format!("it has no parameter `{name}`"))
        };
        let mut named = entry
            .optional
            .iter()
            .chain(&entry.raw)
            .chain(&entry.outputs)
            .chain(entry.lengths.keys());
        named.try_for_each(|name| position(name).map(drop))?;

        let mut arguments: Vec<_> = params
            .iter()
            .map(|param| Argument {
                name: param.name.clone(),
                ty: param.ty.clone(),
                role: if entry.raw.contains(&param.name) {
                    Role::Value(Shape::Raw(param.ty.clone()))
                } else {
                    self.lone_role(&param.ty)
                },
                optional: entry.optional.contains(&param.name),
                awaited: param.name == "event_wait_list"
                    && matches!(&param.ty, Ty::Pointer { to, .. } if to.name() == Some("cl_event")),
            })
            .collect();
        let inputs = arguments.len() - self.find_enumeration(&mut arguments)?;
        for at in 0..inputs {
            let name = &params[at].name;
            let before = at.checked_sub(1).filter(|by| {
                params[*by].name.starts_with("num_") && self.integer(&params[*by].ty).is_some()
            });
            let typed = matches!(&params[at].ty, Ty::Pointer { to, .. } if **to != Ty::Void)
                && !entry.raw.contains(name);
            match (entry.lengths.get(name), before) {
                (Some(Length::Fixed(len)), _) => {
                    arguments[at].role = self.fixed(&params[at].ty, usize::from(*len))?
                }
                (Some(Length::Counted(by)), _) => {
                    self.count(&mut arguments, at, position(by)?, entry)?
                }
                (None, Some(by)) if typed => self.count(&mut arguments, at, by, entry)?,
                (None, _) if entry.outputs.contains(name) => {
                    return Err(format!("the output `{name}` has no length"));
                }
                _ => {}
            }
        }
        for argument in &arguments {
            let nullable = matches!(
                argument.role,
                Role::Value(Shape::Handle(_)) | Role::Record(_) | Role::Fixed(..) | Role::Out(_)
            );
            if argument.optional && !nullable {
                return Err(format!("`{}` cannot be optional", argument.name));
            }
            if let Role::List(key) = &argument.role {
                self.need(&Ty::Named(key.clone()), &command.gate);
            }
        }
        Ok(arguments)
    }

    /// What a parameter is for, going by its type alone.
    fn lone_role(&self, ty: &Ty) -> Role {
        let raw = || Role::Value(Shape::Raw(ty.clone()));
        let Ty::Pointer { to, to_const } = ty else {
            return if matches!(self.shape(ty), Shape::Record(_)) {
                raw()
            } else {
                Role::Value(self.shape(ty))
            };
        };
        if let Some(list) = to.name().and_then(|name| self.list_of.get(name)) {
            return Role::List((*list).to_owned());
        }
        match (self.shape(to), to_const) {
            (Shape::Number(Ty::Scalar(Scalar::Char)), true) => Role::Text,
            (Shape::Record(key), true) => Role::Record(key),
            (Shape::Raw(_) | Shape::Number(Ty::Scalar(Scalar::Char)), _) | (_, true) => raw(),
            (_, false) => Role::Out(result(self, to)),
        }
    }

    /// Marks a trailing capacity, array and count, and says how many arguments that took.
    fn find_enumeration(&self, arguments: &mut [Argument]) -> Result<usize, Cause> {
        let [.., capacity, filled, found] = arguments else {
            return Ok(0);
        };
        let (
            Ty::Pointer {
                to: element,
                to_const: false,
            },
            Ty::Pointer {
                to: count,
                to_const: false,
            },
        ) = (&filled.ty, &found.ty)
        else {
            return Ok(0);
        };
        if **count != capacity.ty
            || self.integer(count).is_none()
            || self.check_sized(element).is_err()
        {
            return Ok(0);
        }
        let in_bytes = **element == Ty::Void && **count == Ty::Scalar(Scalar::Usize);
        if !in_bytes && self.api.scalar(count) != Some(Scalar::U32) {
            return Err(format!(
                "`{}` must be counted in bytes or by a cl_uint",
                filled.name
            ));
        }
        filled.role = Role::Filled(self.element(element, result(self, element)));
        (capacity.role, found.role) = (Role::Capacity, Role::Found);
        Ok(3)
    }

    /// Untyped memory is counted in bytes.
    fn element(&self, ty: &Ty, shape: Shape) -> Shape {
        if *ty == Ty::Void {
            Shape::Number(Ty::Scalar(Scalar::U8))
        } else {
            shape
        }
    }

    fn fixed(&self, ty: &Ty, len: usize) -> Result<Role, Cause> {
        match ty {
            Ty::Pointer { to, to_const: true } if self.api.scalar(to).is_some() => {
                Ok(Role::Fixed((**to).clone(), len))
            }
            _ => Err("only a pointer to constant numbers can have a fixed length".into()),
        }
    }

    fn count(
        &self,
        arguments: &mut [Argument],
        at: usize,
        by: usize,
        entry: &facts::Command,
    ) -> Result<(), Cause> {
        let Argument { name, ty, .. } = &arguments[at];
        let (Ty::Pointer { to, to_const }, Some(_)) = (ty, self.integer(&arguments[by].ty)) else {
            return Err(format!(
                "`{name}` is not a pointer, or its length is not an integer"
            ));
        };
        self.check_sized(to)?;
        arguments[at].role = match self.shape(to) {
            _ if entry.outputs.contains(name) && !to_const && **to != Ty::Void => {
                Role::SliceOut((**to).clone())
            }
            _ if entry.outputs.contains(name) => {
                return Err(format!("`{name}` cannot be an output"));
            }
            // Only these are laid out as in C, or worth a copy.
            shape @ (Shape::Number(_) | Shape::Group(_) | Shape::Handle(_)) => Role::Slice(shape),
            _ => Role::Slice(self.element(to, Shape::Raw((**to).clone()))),
        };
        match &mut arguments[by].role {
            Role::Count(counted) => counted.push(at),
            other => *other = Role::Count(vec![at]),
        }
        Ok(())
    }
}
