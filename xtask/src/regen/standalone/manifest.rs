//! Derives a standalone crate's manifest from the checkout's.

use super::super::manifest::splice;
use super::super::{MANIFEST, Options};
use super::{features_in, raw_only};
use crate::Result;
use crate::checkout::Checkout;
use crate::files::read_text;
use clbind_generator::Files;
use std::collections::BTreeSet;
use toml::{Table, Value, toml};

/// `generated` is the registry's part of the feature table, and `source` the hand-written files.
pub fn write(
    checkout: &Checkout,
    name: &str,
    generated: &str,
    source: &Files,
    options: &Options,
) -> Result<String> {
    let workspace: Table = read_text(&checkout.root.join("Cargo.toml"))?.parse()?;
    let workspace = section(&workspace, "workspace");
    let original: Table = splice(&read_text(&checkout.root.join(MANIFEST))?, "")?.parse()?;

    let mut package = inherited(&original, &workspace, "package");
    package.retain(|key, _| {
        [
            "version",
            "edition",
            "rust-version",
            "license",
            "description",
        ]
        .contains(&key)
    });
    package.insert("name".to_owned(), name.into());

    let mut dependencies = inherited(&original, &workspace, "dependencies");
    let mut features = section(&original, "features");
    if options.raw_only {
        features.retain(|feature, _| raw_only::FEATURES.contains(&feature));
        dependencies.retain(|dependency, _| {
            source
                .values()
                .any(|text| text.contains(&format!("{}::", dependency.replace('-', "_"))))
        });
    }
    features.extend(generated.parse::<Table>()?);
    drop_unmet(&mut features, &dependencies);
    if let Some(Value::Array(default)) = features.get_mut("default") {
        default.extend(
            options
                .extensions
                .iter()
                .map(|extension| Value::from(extension.as_str())),
        );
    }

    // The source still asks about what has been left out, and rustc must not take that for a slip.
    let asked = source.values().flat_map(|text| features_in(text));
    let absent: BTreeSet<_> = asked
        .filter(|feature| !features.contains_key(*feature))
        .map(|feature| format!("{feature:?}"))
        .collect();
    let known = [
        "cfg(docsrs)".to_owned(),
        format!(
            "cfg(feature, values({}))",
            Vec::from_iter(absent).join(", ")
        ),
    ]
    .to_vec();

    let mut manifest = toml! {
        package = package
        dependencies = dependencies
        features = features
        [lib]
        test = false
        doctest = false
        [lints.rust]
        unexpected_cfgs = { level = "warn", check-cfg = known }
        [workspace]
    };
    if options.raw_only {
        manifest["lints"]["rust"]
            .as_table_mut()
            .into_iter()
            .for_each(|lints| drop(lints.insert("dead_code".to_owned(), "allow".into())));
    }
    Ok(toml::to_string(&manifest)?)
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
        let needs_more = |needs: &Value| {
            needs
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
                .any(|need| !is_met(need))
        };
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
