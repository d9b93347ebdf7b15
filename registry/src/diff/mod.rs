//! What differs between two registries, and what each difference breaks.

mod abi;
mod markdown;

use crate::c::CType;
use crate::item::Item;
use crate::model::{Extension, Registry, Type, TypeKind};
use abi::{Comparison, Side};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// The differences from one registry to another. `Display` writes them as Markdown.
#[derive(Debug)]
pub struct Diff {
    /// By kind, and within a kind by name.
    pub changes: Vec<Change>,
}

/// One name that was added, removed or changed.
#[derive(Debug, PartialEq, Eq)]
pub struct Change {
    /// What the name is.
    pub kind: Kind,
    /// The name.
    pub name: String,
    /// What happened to it.
    pub edit: Edit,
    /// The worst that this does to existing code.
    pub breaks: Breaks,
    /// The features and extensions that have it, or had it last.
    pub owners: Vec<String>,
}

/// A kind of name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// A core version.
    Version,
    /// An extension.
    Extension,
    /// A function.
    Command,
    /// A struct.
    Struct,
    /// Any other type.
    Type,
    /// An `<enum>`.
    Constant,
    /// A `#define`.
    Macro,
}

/// What happened to a name.
#[derive(Debug, PartialEq, Eq)]
pub enum Edit {
    /// Only the new registry has it.
    Added,
    /// Only the old registry has it.
    Removed,
    /// Each aspect of it that differs, before and after.
    Changed(Vec<(String, String)>),
}

/// What a change breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Breaks {
    /// Existing code goes on compiling and working.
    Nothing,
    /// Code that uses the name may no longer compile.
    Source,
    /// Old and new disagree on a signature, a layout or a value.
    Abi,
}

type Owners<'a> = HashMap<&'a str, BTreeSet<&'a str>>;

fn owners(registry: &Registry) -> Owners<'_> {
    let mut owners = Owners::new();
    for (owner, block) in registry.requires() {
        for name in block.names() {
            owners.entry(name).or_default().insert(owner);
        }
    }
    owners
}

fn owners_of<'a>(owners: &Owners<'a>, name: &str) -> Vec<&'a str> {
    owners.get(name).into_iter().flatten().copied().collect()
}

fn kind(item: Item<'_>) -> Kind {
    match item {
        Item::Type(_) if item.is_struct() => Kind::Struct,
        Item::Type(_) => Kind::Type,
        Item::Macro(_) => Kind::Macro,
        Item::Constant(_) => Kind::Constant,
        Item::Command(_) => Kind::Command,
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

fn deprecation(item: Item<'_>) -> String {
    match item {
        Item::Command(command) => command.deprecated,
        _ => None,
    }
    .map_or("not deprecated".to_owned(), |deprecated| {
        match deprecated.since {
            Some(since) => format!("deprecated in {since}"),
            None => "deprecated".to_owned(),
        }
    })
}

/// What the registry says of an extension itself.
fn facts(extension: &Extension) -> [String; 7] {
    fn fact(label: &str, value: &Option<impl ToString>) -> String {
        format!(
            "{label} {}",
            value
                .as_ref()
                .map_or("none".to_owned(), ToString::to_string)
        )
    }
    let flag = |label: &str, set| {
        if set {
            label.to_owned()
        } else {
            format!("not {label}")
        }
    };
    [
        fact("revision", &extension.revision),
        fact("depends on", &extension.depends),
        fact("condition", &extension.condition),
        fact("promoted to", &extension.promoted_to),
        fact("obsoleted by", &extension.obsoleted_by),
        flag("experimental", extension.experimental),
        flag("ratified", extension.ratified),
    ]
}

/// Whether source written against one definition compiles against the other, given the same ABI.
fn same_source(old: (&Registry, Item<'_>), new: (&Registry, Item<'_>)) -> bool {
    let names = |item| match item {
        Item::Type(Type {
            kind: TypeKind::Struct(members),
            ..
        }) => members
            .iter()
            .map(|member| member.field().name.as_str())
            .collect(),
        _ => Vec::new(),
    };
    let same_type = |(a, b): (&CType, &CType)| a == b || old.0.resolve(a) == new.0.resolve(b);
    names(old.1) == names(new.1) && old.1.types().into_iter().zip(new.1.types()).all(same_type)
}

impl Diff {
    /// Compares two registries.
    pub fn between(old: &Registry, new: &Registry) -> Self {
        let mut diff = Self {
            changes: Vec::new(),
        };
        let (old_owners, new_owners) = (owners(old), owners(new));
        diff.one_sided(old, new, &old_owners, || (Edit::Removed, Breaks::Source));
        diff.one_sided(new, old, &new_owners, || (Edit::Added, Breaks::Nothing));
        let (old_side, new_side) = (Side::new(old), Side::new(new));
        for after in new.items() {
            let name = after.name();
            let Some(before) = old.item(name) else {
                continue;
            };
            let mut aspects = Vec::new();
            let (was, is) = (definition(before), definition(after));
            if !Comparison::same((&old_side, before), (&new_side, after)) {
                let is = if was == is {
                    "the same, with a changed constant in it".to_owned()
                } else {
                    is
                };
                aspects.push((was, is, Breaks::Abi));
            } else if after.expression().is_none() {
                let compiles = same_source((old, before), (new, after));
                aspects.push((
                    was,
                    is,
                    if compiles {
                        Breaks::Nothing
                    } else {
                        Breaks::Source
                    },
                ));
            }
            aspects.push((deprecation(before), deprecation(after), Breaks::Nothing));
            let (had, has) = (owners_of(&old_owners, name), owners_of(&new_owners, name));
            let lost = had.iter().any(|owner| has.binary_search(owner).is_err());
            let list = |owners: &[&str]| {
                format!(
                    "in {}",
                    if owners.is_empty() {
                        "nothing".to_owned()
                    } else {
                        owners.join(", ")
                    }
                )
            };
            aspects.push((
                list(&had),
                list(&has),
                if lost {
                    Breaks::Source
                } else {
                    Breaks::Nothing
                },
            ));
            diff.changed(kind(after), name, &has, aspects);
        }
        for (name, after) in &new.extensions {
            let Some(before) = old.extensions.get(name) else {
                continue;
            };
            let pairs = facts(before).into_iter().zip(facts(after));
            diff.changed(
                Kind::Extension,
                name,
                &[],
                pairs.map(|(was, is)| (was, is, Breaks::Nothing)).collect(),
            );
        }
        diff.changes
            .sort_by(|a, b| (a.kind, &a.name).cmp(&(b.kind, &b.name)));
        diff
    }

    /// Lists the names that only `has` has.
    fn one_sided(
        &mut self,
        has: &Registry,
        lacks: &Registry,
        owners: &Owners<'_>,
        edit: fn() -> (Edit, Breaks),
    ) {
        let versions = has
            .features
            .keys()
            .filter(|name| !lacks.features.contains_key(*name));
        let extensions = has
            .extensions
            .keys()
            .filter(|name| !lacks.extensions.contains_key(*name));
        let items = has.items().filter(|item| lacks.item(item.name()).is_none());
        let names = (versions.map(|name| (Kind::Version, name.as_str())))
            .chain(extensions.map(|name| (Kind::Extension, name.as_str())))
            .chain(items.map(|item| (kind(item), item.name())));
        for (kind, name) in names {
            self.push(kind, name, &owners_of(owners, name), edit());
        }
    }

    fn changed(
        &mut self,
        kind: Kind,
        name: &str,
        owners: &[&str],
        mut aspects: Vec<(String, String, Breaks)>,
    ) {
        aspects.retain(|(was, is, _)| was != is);
        if let Some(breaks) = aspects.iter().map(|aspect| aspect.2).max() {
            let aspects = aspects.into_iter().map(|(was, is, _)| (was, is)).collect();
            self.push(kind, name, owners, (Edit::Changed(aspects), breaks));
        }
    }

    fn push(&mut self, kind: Kind, name: &str, owners: &[&str], (edit, breaks): (Edit, Breaks)) {
        let owners = owners.iter().map(|owner| (*owner).to_owned()).collect();
        self.changes.push(Change {
            kind,
            name: name.to_owned(),
            edit,
            breaks,
            owners,
        });
    }

    /// For each feature or extension, its commands and types whose signature or layout changed,
    /// in itself or through a type that it uses.
    pub fn abi_breaks<'a>(&self, old: &'a Registry) -> BTreeMap<&'a str, BTreeSet<&'a str>> {
        let mut users: HashMap<&str, Vec<&str>> = HashMap::new();
        for item in old.items().filter(|item| item.expression().is_none()) {
            item.uses()
                .into_iter()
                .for_each(|used| users.entry(used).or_default().push(item.name()));
        }
        let shaped = |change: &&Change| {
            change.breaks == Breaks::Abi && !matches!(change.kind, Kind::Constant | Kind::Macro)
        };
        let changed = self
            .changes
            .iter()
            .filter(shaped)
            .filter_map(|change| old.item(&change.name));
        let mut pending: Vec<&str> = changed.map(Item::name).collect();
        let (mut owners, mut broken) = (owners(old), BTreeMap::<_, BTreeSet<_>>::new());
        while let Some(name) = pending.pop() {
            pending.extend(users.remove(name).unwrap_or_default());
            for owner in owners.remove(name).unwrap_or_default() {
                broken.entry(owner).or_default().insert(name);
            }
        }
        broken
    }
}
