//! Cuts an [`Api`] down to some versions and extensions.

use super::{Api, Gap, Gate, OwnerId};
use crate::depends::Version;
use crate::error::{Cause, nearest};
use std::collections::BTreeSet;

impl Api {
    /// Keeps the versions up to `newest` (all, without one), the named extensions, and whatever
    /// those depend on. What is left is exactly what the whole API has with only these enabled.
    pub fn cut_down(
        &mut self,
        newest: Option<Version>,
        extensions: &[String],
    ) -> Result<(), Cause> {
        let mut wanted = self.versions_up_to(newest)?;
        for name in extensions {
            let id = self.extension(name)?;
            wanted.extend(self.owners[id].implies.iter().chain([&id]));
        }
        self.omitted = self
            .owners
            .iter()
            .map(|(id, _)| id)
            .filter(|id| !wanted.contains(id))
            .collect();
        self.drop_omitted();
        Ok(())
    }

    fn versions_up_to(&self, newest: Option<Version>) -> Result<BTreeSet<OwnerId>, Cause> {
        let versions: Vec<_> = self
            .owners
            .iter()
            .filter_map(|(id, owner)| Some((id, owner.version?)))
            .collect();
        if let Some(newest) =
            newest.filter(|newest| versions.iter().all(|(_, version)| version != newest))
        {
            let known: Vec<_> = versions
                .iter()
                .map(|(_, version)| version.to_string())
                .collect();
            return Err(format!(
                "the registry has no version {newest}, only {}",
                known.join(", ")
            ));
        }
        let old_enough = versions
            .into_iter()
            .filter(|(_, version)| newest.is_none_or(|newest| *version <= newest));
        Ok(old_enough.map(|(id, _)| id).collect())
    }

    fn extension(&self, name: &str) -> Result<OwnerId, Cause> {
        let found = self
            .owners
            .find(name)
            .filter(|id| self.owners[*id].version.is_none());
        found.ok_or_else(|| {
            let extensions = self
                .owners
                .iter()
                .filter(|(_, owner)| owner.version.is_none());
            let nearest = nearest(name, extensions.map(|(_, owner)| owner.name.as_str()));
            let hint = nearest.map(|nearest| format!("; the nearest is `{nearest}`"));
            format!(
                "the registry has no extension `{name}`{}",
                hint.unwrap_or_default()
            )
        })
    }

    fn drop_omitted(&mut self) {
        let omitted = &self.omitted;
        let survives = |gate: &mut Gate| gate.rule_out(omitted);
        // An item that several owners have may have lost the first of them.
        let keeps_owner = |gate: &mut Gate, owner: &mut Option<OwnerId>| {
            let survives = survives(gate);
            if owner.is_some_and(|owner| omitted.contains(&owner)) {
                *owner = gate.terms().first().and_then(|term| term.last().copied());
            }
            survives
        };
        self.types.retain(|_, ty| survives(&mut ty.gate));
        self.constants
            .retain(|_, constant| keeps_owner(&mut constant.gate, &mut constant.owner));
        self.commands
            .retain(|_, command| keeps_owner(&mut command.gate, &mut command.owner));
        self.macros
            .retain(|_, definition| survives(&mut definition.gate));
        self.handles.retain(|_, handle| survives(&mut handle.gate));
        self.records.retain(|_, record| survives(&mut record.gate));
        self.wrappers
            .retain(|_, wrapper| survives(&mut wrapper.gate));
        self.groups.retain(|_, group| {
            group
                .members
                .retain(|member| self.constants.contains_key(&member.constant));
            survives(&mut group.gate)
        });
        self.lists.retain(|_, list| {
            list.keys.retain_mut(|key| survives(&mut key.gate));
            survives(&mut list.gate)
        });
        self.queries.retain(|_, command| {
            command
                .queries
                .retain_mut(|query| survives(&mut query.gate));
            survives(&mut command.gate)
        });
        self.gaps.retain(|gap| match gap {
            Gap::Query(name) | Gap::Key(name) => self.constants.contains_key(name),
            Gap::Command(name) => self.commands.contains_key(name),
        });
    }
}
