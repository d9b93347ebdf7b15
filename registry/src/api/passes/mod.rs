//! The passes that build an [`Api`], and what they share.

mod commands;
mod constants;
mod gates;
mod groups;
mod handles;
mod lists;
mod macros;
mod owners;
mod queries;
mod records;
mod shapes;
mod types;
mod wrappers;

use super::{Api, Gate, OwnerId, Stem, Strictness};
use crate::error::{Cause, Error};
use crate::model::{Hint, Line, Registry};
use crate::overlay::facts::{Facts, Meaning, Table};
use crate::overlay::{Overlay, Site};
use crate::{Evaluator, c::PointerWidth};
use indexmap::IndexMap;
use std::collections::HashMap;

pub(super) fn run(
    registry: &Registry,
    overlay: &Overlay,
    strictness: Strictness,
) -> Result<Api, Error> {
    let mut resolver = Resolver {
        registry,
        overlay,
        strictness,
        wide: Evaluator::new(registry, PointerWidth::Bits64),
        narrow: Evaluator::new(registry, PointerWidth::Bits32),
        ownership: HashMap::new(),
        meanings: HashMap::new(),
        memberships: IndexMap::new(),
        list_of: HashMap::new(),
        api: Api::default(),
    };
    let passes = [
        owners::list_owners,
        owners::assign_items,
        types::define,
        commands::declare,
        constants::evaluate,
        macros::translate,
        groups::collect,
        handles::collect,
        records::describe,
        lists::describe,
        queries::describe,
        wrappers::describe,
        groups::name_members,
        gates::settle,
    ];
    passes.iter().try_for_each(|pass| pass(&mut resolver))?;
    Ok(resolver.api)
}

/// What the `<require>` blocks say about one item.
struct Ownership<'a> {
    gate: Gate,
    first: OwnerId,
    hints: Vec<&'a Hint>,
}

struct Resolver<'a> {
    registry: &'a Registry,
    overlay: &'a Overlay,
    strictness: Strictness,
    wide: Evaluator<'a>,
    narrow: Evaluator<'a>,
    ownership: HashMap<&'a str, Ownership<'a>>,
    meanings: HashMap<&'a str, Meaning>,
    /// The constants of each group.
    memberships: IndexMap<String, Vec<&'a str>>,
    /// The list that each typedef is an element of.
    list_of: HashMap<&'a str, &'a str>,
    api: Api,
}

impl<'a> Resolver<'a> {
    /// The entries of one overlay table, from every file in turn.
    fn entries<T>(&self, table: fn(&Facts) -> &Table<T>) -> Vec<(Site<'a>, &'a T)> {
        let layers = self.overlay.layers.iter();
        let entries = layers.flat_map(|layer| {
            let strict = match self.strictness {
                Strictness::Pinned => true,
                Strictness::Other => !layer.built_in,
            };
            table(&layer.facts)
                .iter()
                .map(move |(key, entry)| (Site::new(layer, key, strict), entry))
        });
        entries.collect()
    }

    /// The gate and the first owner of an item. What nothing requires always exists.
    fn owned(&self, name: &str) -> (Gate, Option<OwnerId>) {
        let ownership = self.ownership.get(name);
        ownership.map_or((Gate::always(), None), |owned| {
            (owned.gate.clone(), Some(owned.first))
        })
    }
}

/// A fault of the registry that only resolving it shows.
fn fault(line: Line, name: &str, cause: Cause) -> Error {
    Error::new(Error::REGISTRY, line.0, format!("`{name}`: {cause}"))
}

/// The entry of `table` for `name`, which is a `what`.
fn find<'t, T>(table: &'t IndexMap<String, T>, what: &str, name: &str) -> Result<&'t T, Cause> {
    table
        .get(name)
        .ok_or_else(|| format!("the registry has no {what} `{name}`"))
}

/// Checks a name that the overlay gives, since it ends up in source text.
fn checked_name(name: &str) -> Result<String, Cause> {
    let valid = crate::c::is_identifier(name);
    valid
        .then(|| name.to_owned())
        .ok_or_else(|| format!("{name:?} is not an identifier"))
}

/// The overlay's name for a type, or else its C name less `cl_`.
fn type_name(c_name: &str, given: Option<&str>) -> Result<String, Cause> {
    checked_name(
        given
            .or(c_name
                .strip_prefix("cl_")
                .filter(|rest| rest.starts_with(char::is_alphabetic)))
            .unwrap_or(c_name),
    )
}

/// A constant's name less `CL_`, and less `prefix` too if it has that.
fn stem(constant: &str, prefix: Option<&str>) -> Stem {
    let full = constant.strip_prefix("CL_").unwrap_or(constant);
    let short = prefix
        .and_then(|prefix| constant.strip_prefix(prefix))
        .unwrap_or(full);
    Stem {
        short: short.to_owned(),
        full: full.to_owned(),
    }
}
