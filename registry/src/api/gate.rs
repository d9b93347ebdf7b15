//! Which versions and extensions must be enabled for an item to exist.

use crate::depends::{Revision, Version};
use indexmap::IndexMap;
use std::collections::BTreeSet;
use std::ops::Index;

/// Up to this many terms, a gate has none that another makes needless.
const MAX_TIDY_TERMS: usize = 64;

/// The position of an [`Owner`] among the [`Owners`]. Versions come first, oldest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct OwnerId(pub(super) usize);

/// A core version or an extension.
#[derive(Clone, Debug)]
pub struct Owner {
    /// The registry's name: `CL_VERSION_1_2`, `cl_khr_icd`.
    pub name: String,
    /// The number of a core version.
    pub version: Option<Version>,
    /// The revision of an extension that the registry describes.
    pub revision: Option<Revision>,
    /// The revisions of an extension that have the registry's ABI. `None` admits all.
    pub abi: Option<AbiRange>,
    /// The names under which drivers advertise an extension's commands, its own first.
    pub advertised_as: Vec<String>,
    /// Whether an extension may still change.
    pub experimental: bool,
    /// Every other owner that is enabled along with this one.
    pub implies: BTreeSet<OwnerId>,
}

/// Revisions of an extension that share an ABI.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AbiRange {
    /// The first.
    pub from: Revision,
    /// The last. Without one, the range ends before the major revision after the registry's.
    pub to: Option<Revision>,
    /// The major revision of the registry's text.
    pub major: u32,
}

impl AbiRange {
    /// Whether `revision` is in the range.
    pub fn admits(&self, revision: Revision) -> bool {
        revision >= self.from
            && self
                .to
                .map_or(revision.major <= self.major, |to| revision <= to)
    }
}

/// A condition on owners: one of its terms must hold, and a term holds if all its owners are enabled.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gate(Vec<Vec<OwnerId>>);

impl Gate {
    /// The gate of what always exists.
    pub fn always() -> Self {
        Self(vec![Vec::new()])
    }

    /// The gate of what nothing asks for.
    pub fn never() -> Self {
        Self(Vec::new())
    }

    /// Its alternatives, in order.
    pub fn terms(&self) -> &[Vec<OwnerId>] {
        &self.0
    }

    /// Drops the terms that need one of `absent`, and says whether it can still hold.
    pub(super) fn rule_out(&mut self, absent: &BTreeSet<OwnerId>) -> bool {
        self.0
            .retain(|term| !term.iter().any(|id| absent.contains(id)));
        !self.0.is_empty()
    }

    /// Whether it always holds.
    pub fn is_always(&self) -> bool {
        self.0.iter().any(Vec::is_empty)
    }
}

/// All versions and extensions, and the algebra of gates over them.
#[derive(Clone, Debug, Default)]
pub struct Owners(pub(super) IndexMap<String, Owner>);

impl Index<OwnerId> for Owners {
    type Output = Owner;

    fn index(&self, id: OwnerId) -> &Owner {
        &self.0[id.0]
    }
}

impl Owners {
    /// The versions, oldest first, then the extensions.
    pub fn iter(&self) -> impl Iterator<Item = (OwnerId, &Owner)> {
        self.0
            .values()
            .enumerate()
            .map(|(index, owner)| (OwnerId(index), owner))
    }

    /// The owner with this name in the registry.
    pub fn find(&self, name: &str) -> Option<OwnerId> {
        self.0.get_index_of(name).map(OwnerId)
    }

    /// Whether this is the first core version, which is always enabled.
    pub fn is_base(&self, id: OwnerId) -> bool {
        id.0 == 0 && self[id].version.is_some()
    }

    /// The gate that holds when `id` is enabled.
    pub fn gate(&self, id: OwnerId) -> Gate {
        if self.is_base(id) {
            Gate::always()
        } else {
            Gate(vec![vec![id]])
        }
    }

    /// Whether `b` holds whenever `a` does.
    pub fn implies(&self, a: &Gate, b: &Gate) -> bool {
        a.0.iter().all(|term| self.covers(b, term))
    }

    /// Makes `gate` hold also whenever `more` does.
    pub fn widen(&self, gate: &mut Gate, more: &Gate) {
        more.0
            .iter()
            .for_each(|term| self.add_term(gate, term.clone()));
    }

    /// The gate that holds when any does.
    pub fn any<'g>(&self, gates: impl IntoIterator<Item = &'g Gate>) -> Gate {
        self.simplest(gates.into_iter().flat_map(|gate| gate.0.iter().cloned()))
    }

    /// The gate that holds when both do.
    pub fn and(&self, a: &Gate, b: &Gate) -> Gate {
        if self.implies(a, b) {
            return a.clone();
        }
        let pairs =
            a.0.iter()
                .flat_map(|a| b.0.iter().map(move |b| a.iter().chain(b)));
        self.simplest(pairs.map(|ids| self.without_implied(ids.copied())))
    }

    /// What remains to be asked of `gate` where `known` holds.
    pub fn given(&self, gate: &Gate, known: &Gate) -> Gate {
        if self.implies(known, gate) {
            return Gate::always();
        }
        let open = |id: &OwnerId| !known.0.iter().all(|term| self.term_implies(term, &[*id]));
        let terms = gate
            .0
            .iter()
            .map(|term| term.iter().copied().filter(open).collect());
        self.simplest(terms)
    }

    /// `ids` in order, less those that another of them implies. Of a cycle, the first stays.
    pub fn without_implied(&self, ids: impl Iterator<Item = OwnerId>) -> Vec<OwnerId> {
        let mut kept = Vec::new();
        for id in ids.collect::<BTreeSet<_>>() {
            if !self.term_implies(&kept, &[id]) {
                kept.retain(|other| !self[id].implies.contains(other));
                kept.push(id);
            }
        }
        kept
    }

    fn term_implies(&self, a: &[OwnerId], b: &[OwnerId]) -> bool {
        b.iter()
            .all(|b| a.iter().any(|a| a == b || self[*a].implies.contains(b)))
    }

    /// Whether `gate` holds whenever `term` does.
    fn covers(&self, gate: &Gate, term: &[OwnerId]) -> bool {
        let implied = term.iter().flat_map(|id| &self[*id].implies);
        has_term_within(&gate.0, 0, &implied.chain(term).copied().collect())
    }

    fn add_term(&self, gate: &mut Gate, term: Vec<OwnerId>) {
        if self.covers(gate, &term) {
            return;
        }
        // A needless term is harmless, and looking for one at every step is quadratic.
        if gate.0.len() <= MAX_TIDY_TERMS {
            gate.0.retain(|known| !self.term_implies(known, &term));
        }
        let place = gate.0.partition_point(|known| *known < term);
        gate.0.insert(place, term);
    }

    fn simplest(&self, terms: impl Iterator<Item = Vec<OwnerId>>) -> Gate {
        let mut gate = Gate::never();
        terms.for_each(|term| self.add_term(&mut gate, term));
        gate
    }
}

/// Whether one of `terms` has only `enabled` owners from `depth` on. The terms are in order and
/// agree before `depth`, so they can be searched like a tree.
fn has_term_within(terms: &[Vec<OwnerId>], depth: usize, enabled: &BTreeSet<OwnerId>) -> bool {
    let goes_on_with = |id: &OwnerId| {
        let start = terms.partition_point(|term| term[depth] < *id);
        let end = terms.partition_point(|term| term[depth] <= *id);
        has_term_within(&terms[start..end], depth + 1, enabled)
    };
    terms
        .first()
        .is_some_and(|first| first.len() == depth || enabled.iter().any(goes_on_with))
}
