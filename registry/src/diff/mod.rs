//! What differs between two registries, and what each difference breaks.

mod abi;
mod aspects;
mod markdown;

use crate::item::Item;
use crate::model::Registry;
use abi::Side;
use aspects::Aspects;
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
    /// What differs, as phrases in Markdown.
    Changed(Vec<String>),
}

/// What a change breaks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Breaks {
    /// Existing code goes on compiling and working.
    #[default]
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
            let mut aspects = Aspects::of_item((&old_side, before), (&new_side, after));
            let has = owners_of(&new_owners, name);
            aspects.owners(&owners_of(&old_owners, name), &has);
            diff.changed(kind(after), name, &has, aspects);
        }
        for (name, after) in &new.extensions {
            if let Some(before) = old.extensions.get(name) {
                diff.changed(
                    Kind::Extension,
                    name,
                    &[],
                    Aspects::of_extension(before, after),
                );
            }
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

    fn changed(&mut self, kind: Kind, name: &str, owners: &[&str], aspects: Aspects) {
        if !aspects.phrases.is_empty() {
            self.push(
                kind,
                name,
                owners,
                (Edit::Changed(aspects.phrases), aspects.breaks),
            );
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
