//! Says how two definitions of one name differ.

use super::Breaks;
use super::abi::{Comparison, Side, Slot, fields, params};
use crate::c::{CType, Param};
use crate::item::Item;
use crate::model::{Deprecation, Extension, Type, TypeKind};
use std::collections::HashSet;

/// The differences found so far, and the worst that any of them breaks.
#[derive(Default)]
pub(super) struct Aspects {
    pub phrases: Vec<String>,
    pub breaks: Breaks,
}

impl Aspects {
    pub fn of_item<'a>(old: (&'a Side<'a>, Item<'a>), new: (&'a Side<'a>, Item<'a>)) -> Self {
        let mut aspects = Self::default();
        let same_abi = Comparison::same(old, new);
        let (was, is) = (definition(old.1), definition(new.1));
        // A value that is only spelt another way has not changed.
        if !same_abi || was != is && new.1.expression().is_none() {
            if let (Item::Command(before), Item::Command(after)) = (old.1, new.1) {
                aspects.fact(
                    "returns",
                    &Some(&before.signature.returns),
                    &Some(&after.signature.returns),
                );
            }
            aspects.slots("lost", old.1, new.1);
            aspects.slots("gained", new.1, old.1);
            if aspects.phrases.is_empty() {
                aspects.phrases.push(match was == is {
                    true => format!("a constant in `{is}` has another value"),
                    false => format!("was `{was}`, now `{is}`"),
                });
            }
            aspects.breaks = match same_abi {
                false => Breaks::Abi,
                true if same_source(old, new) => Breaks::Nothing,
                true => Breaks::Source,
            };
        }
        if let (Item::Command(before), Item::Command(after)) = (old.1, new.1) {
            let since = |deprecated: Deprecation| {
                deprecated
                    .since
                    .map_or("yes".to_owned(), |since| since.to_string())
            };
            aspects.fact(
                "deprecated",
                &before.deprecated.map(since),
                &after.deprecated.map(since),
            );
        }
        aspects
    }

    pub fn of_extension(old: &Extension, new: &Extension) -> Self {
        let mut aspects = Self::default();
        aspects.fact("revision", &old.revision, &new.revision);
        aspects.fact("depends on", &old.depends, &new.depends);
        aspects.fact("condition", &old.condition, &new.condition);
        aspects.fact("promoted to", &old.promoted_to, &new.promoted_to);
        aspects.fact("obsoleted by", &old.obsoleted_by, &new.obsoleted_by);
        for (label, was, is) in [
            ("experimental", old.experimental, new.experimental),
            ("ratified", old.ratified, new.ratified),
        ] {
            if was != is {
                aspects
                    .phrases
                    .push(format!("{} {label}", if is { "now" } else { "no longer" }));
            }
        }
        aspects
    }

    /// Compares two sorted lists of features and extensions.
    pub fn owners(&mut self, had: &[&str], has: &[&str]) {
        for lost in had.iter().filter(|owner| has.binary_search(owner).is_err()) {
            self.phrases.push(format!("no longer in `{lost}`"));
            self.breaks = self.breaks.max(Breaks::Source);
        }
        for gained in has.iter().filter(|owner| had.binary_search(owner).is_err()) {
            self.phrases.push(format!("now in `{gained}`"));
        }
    }

    fn fact<T: std::fmt::Display + PartialEq>(
        &mut self,
        label: &str,
        was: &Option<T>,
        is: &Option<T>,
    ) {
        self.phrases.extend(match (was, is) {
            (Some(was), Some(is)) if was != is => Some(format!("{label} `{is}`, was `{was}`")),
            (None, Some(is)) => Some(format!("{label} `{is}`")),
            (Some(was), None) => Some(format!("no longer {label} `{was}`")),
            _ => None,
        });
    }

    /// Names the parameters or members that `has` has and `lacks` does not.
    fn slots(&mut self, verb: &str, has: Item<'_>, lacks: Item<'_>) {
        let (Some((noun, has)), Some((_, lacks))) = (slots(has), slots(lacks)) else {
            return;
        };
        let text = |(name, ty): Slot<'_>| {
            Param {
                name: name.map(str::to_owned),
                ty: ty.clone(),
            }
            .to_string()
        };
        let others: HashSet<String> = lacks.into_iter().map(text).collect();
        for (place, slot) in (1..)
            .zip(has.into_iter().map(text))
            .filter(|(_, slot)| !others.contains(slot))
        {
            self.phrases
                .push(format!("{verb} {noun} {place}, `{slot}`"));
        }
    }
}

fn slots(item: Item<'_>) -> Option<(&'static str, Vec<Slot<'_>>)> {
    match item {
        Item::Command(command) => Some(("parameter", params(&command.signature))),
        Item::Type(Type {
            kind: TypeKind::Struct(members),
            ..
        }) => Some(("member", fields(members))),
        _ => None,
    }
}

fn definition(item: Item<'_>) -> String {
    match item {
        Item::Type(ty) => ty.to_string(),
        Item::Macro(definition) => definition.to_string(),
        Item::Constant(constant) => constant.value.to_string(),
        Item::Command(command) => command.signature.prototype(&command.name),
    }
}

/// Whether source written against one definition compiles against the other, given the same ABI.
fn same_source(old: (&Side<'_>, Item<'_>), new: (&Side<'_>, Item<'_>)) -> bool {
    let member_names = |item: Item<'_>| -> Vec<Option<String>> {
        let members = slots(item)
            .filter(|_| item.is_struct())
            .into_iter()
            .flat_map(|(_, members)| members);
        members.map(|(name, _)| name.map(str::to_owned)).collect()
    };
    let same_type =
        |(a, b): (&CType, &CType)| a == b || old.0.registry.resolve(a) == new.0.registry.resolve(b);
    member_names(old.1) == member_names(new.1)
        && old.1.types().into_iter().zip(new.1.types()).all(same_type)
}
