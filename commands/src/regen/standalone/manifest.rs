//! Derives a standalone crate's manifest from the project's.

use super::super::manifest::splice;
use super::Template;
use super::cfg::features_in;
use crate::Result;
use clbind_generator::Files;
use std::collections::BTreeSet;
use toml::{Table, Value, toml};

const DEFAULT: &str = "default";
const ALL_EXTENSIONS: &str = "all-extensions";

/// The keys of `[package]` that are true of any copy of the crate.
const PACKAGE_KEYS: [&str; 5] = [
    "version",
    "edition",
    "rust-version",
    "license",
    "description",
];

/// The parts of a standalone crate's manifest that vary.
pub struct Manifest {
    package: Table,
    dependencies: Table,
    features: Table,
    /// The features that come from the registry.
    generated: BTreeSet<String>,
}

impl Manifest {
    /// `generated` is the registry's part of the feature table. `extensions` are on by default.
    pub fn new(
        template: &Template,
        name: &str,
        generated: &str,
        extensions: &[String],
    ) -> Result<Self> {
        let workspace = section(&template.workspace.parse()?, "workspace");
        let original: Table = splice(&template.manifest, "")?.parse()?;
        let mut package = inherited(&original, &workspace, "package");
        package.retain(|key, _| PACKAGE_KEYS.contains(&key));
        package.insert("name".to_owned(), name.into());

        let mut generated: Table = generated.parse()?;
        generated.retain(|name, needs| name != ALL_EXTENSIONS || !strings(needs).is_empty());
        if let Some(Value::Array(default)) = generated.get_mut(DEFAULT) {
            default.extend(extensions.iter().map(|name| Value::from(name.as_str())));
        }
        let mut manifest = Self {
            package,
            dependencies: inherited(&original, &workspace, "dependencies"),
            features: section(&original, "features"),
            generated: generated.keys().cloned().collect(),
        };
        manifest.features.extend(generated);
        drop_unmet(&mut manifest.features, &manifest.dependencies);
        Ok(manifest)
    }

    /// Drops the hand-written features that `source` never asks about, and the unused dependencies.
    pub fn drop_unused(&mut self, source: [&Files; 2]) {
        let texts = || source.into_iter().flat_map(Files::values);
        let needs = self.features.values().flat_map(strings);
        let asked = texts().flat_map(|text| features_in(text));
        let used = BTreeSet::from_iter(needs.chain(asked).map(String::from));
        self.features
            .retain(|name, _| self.generated.contains(name) || used.contains(name));

        // A feature names a dependency as `dep:name`, `name/feature` or `name?/feature`.
        let needs = self.features.values().flat_map(strings);
        let enabled = BTreeSet::from_iter(needs.flat_map(|need| need.split([':', '/', '?'])));
        self.dependencies.retain(|name, dependency| {
            let path = format!("{}::", name.replace('-', "_"));
            let is_optional = dependency.get("optional").and_then(Value::as_bool) == Some(true);
            enabled.contains(name) || !is_optional && texts().any(|text| text.contains(&path))
        });
    }

    pub fn description(&self) -> &str {
        let description = self.package.get("description");
        description.and_then(Value::as_str).unwrap_or_default()
    }

    pub fn set_description(&mut self, text: &str) {
        self.package.insert("description".to_owned(), text.into());
    }

    /// The names by which code knows the dependencies.
    pub fn dependencies(&self) -> Vec<String> {
        let names = self.dependencies.keys();
        names.map(|name| name.replace('-', "_")).collect()
    }

    pub fn has_feature(&self, name: &str) -> bool {
        self.features.contains_key(name)
    }

    pub fn default_features(&self) -> Vec<&str> {
        self.features.get(DEFAULT).map(strings).unwrap_or_default()
    }

    /// The features of the extensions.
    pub fn extensions(&self) -> Vec<&str> {
        self.features
            .get(ALL_EXTENSIONS)
            .map(strings)
            .unwrap_or_default()
    }

    /// The features of the versions, oldest first.
    pub fn versions(&self) -> Vec<&str> {
        let others = [self.extensions(), vec![DEFAULT, ALL_EXTENSIONS]].concat();
        let names = self.features.keys().map(String::as_str);
        names
            .filter(|name| self.generated.contains(*name) && !others.contains(name))
            .collect()
    }

    pub fn hand_written_features(&self) -> Vec<&str> {
        let names = self.features.keys().map(String::as_str);
        names
            .filter(|name| !self.generated.contains(*name))
            .collect()
    }

    pub fn into_text(self) -> Result<String> {
        let Self {
            package,
            dependencies,
            features,
            ..
        } = self;
        // Cut code can look odd to clippy, such as a `match` that is left with one arm.
        Ok(toml::to_string(&toml! {
            package = package
            dependencies = dependencies
            features = features
            [lib]
            test = false
            doctest = false
            [lints.clippy]
            complexity = "allow"
            style = "allow"
            [workspace]
        })?)
    }
}

/// The strings of an array, such as what a feature needs.
fn strings(array: &Value) -> Vec<&str> {
    let values = array.as_array().into_iter().flatten();
    values.filter_map(Value::as_str).collect()
}

fn section(table: &Table, name: &str) -> Table {
    table
        .get(name)
        .and_then(Value::as_table)
        .cloned()
        .unwrap_or_default()
}

/// A section of a member's manifest, with the workspace's value for each `key.workspace = true`.
fn inherited(member: &Table, workspace: &Table, name: &str) -> Table {
    let (mut own, mut shared) = (section(member, name), section(workspace, name));
    for (key, value) in own
        .iter_mut()
        .filter(|(_, value)| value.get("workspace").is_some())
    {
        if let Some(inherited) = shared.remove(key) {
            *value = inherited;
        }
    }
    own
}

/// Drops each hand-written feature that needs a version or extension that has been left out.
fn drop_unmet(features: &mut Table, dependencies: &Table) {
    loop {
        let is_met = |need: &str| {
            need.contains([':', '/'])
                || features.contains_key(need)
                || dependencies.contains_key(need)
        };
        let needs_more = |needs: &Value| !strings(needs).into_iter().all(is_met);
        let Some(unmet) = features
            .iter()
            .find(|(_, needs)| needs_more(needs))
            .map(|(name, _)| name.clone())
        else {
            return;
        };
        features.remove(&unmet);
    }
}
