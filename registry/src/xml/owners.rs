//! Reads features and extensions, and what each requires.

use super::definitions::is_implicit;
use super::tree::Element;
use super::{Reader, at, hint, is_for_opencl};
use crate::depends::{Depends, Revision};
use crate::error::{Cause, Error};
use crate::model::{Extension, Feature, Line, Require};
use std::collections::HashSet;

/// The conditions that an element's attributes put on it, in the present schema and the older one.
fn depends(element: &Element) -> Result<Vec<Depends>, Cause> {
    let mut terms: Vec<&str> = element
        .get("depends")
        .into_iter()
        .chain(element.get("feature"))
        .collect();
    // In the older `requires`, a comma means and.
    terms.extend(
        element
            .get("requires")
            .into_iter()
            .flat_map(|list| list.split(',')),
    );
    terms
        .into_iter()
        .filter(|term| !term.is_empty())
        .map(str::parse)
        .collect()
}

fn condition(element: &Element) -> Result<Option<Depends>, Cause> {
    element
        .get("condition")
        .map(Depends::from_preprocessor)
        .transpose()
}

fn feature(element: &Element, requires: Vec<Require>) -> Result<Feature, Cause> {
    let name = element.required("name")?.to_owned();
    Ok(Feature {
        name,
        version: element.required("number")?.parse()?,
        requires,
        line: Line(element.line),
    })
}

fn extension(element: &Element, requires: Vec<Require>) -> Result<Extension, Cause> {
    let revision = element.get("revision").map(str::parse).transpose()?;
    Ok(Extension {
        name: element.required("name")?.to_owned(),
        revision: revision.filter(|revision| *revision != Revision::default()),
        depends: Depends::all(depends(element)?)?,
        condition: condition(element)?,
        experimental: ["experimental", "provisional"]
            .iter()
            .any(|flag| element.get(flag) == Some("true")),
        ratified: element.get("ratified").is_some_and(is_for_opencl),
        promoted_to: element.get("promotedto").map(str::to_owned),
        obsoleted_by: element.get("obsoletedby").map(str::to_owned),
        requires,
        line: Line(element.line),
    })
}

impl Reader<'_> {
    pub(super) fn owners(&mut self, root: &Element) -> Result<(), Error> {
        let types = root.named("types").flat_map(|types| types.named("type"));
        let includes = types
            .filter(|ty| ty.get("category") == Some("include"))
            .filter_map(|ty| ty.get("name"));
        let headers: HashSet<&str> = includes
            .filter(|name| self.registry.item(name).is_none())
            .collect();
        let extensions = root
            .named("extensions")
            .flat_map(|extensions| extensions.named("extension"));
        for element in root.named("feature").chain(extensions) {
            let here = at(self.file, element);
            if let Some(other) = element
                .get("api")
                .or(element.get("supported"))
                .filter(|apis| !is_for_opencl(apis))
            {
                let name = element.get("name").unwrap_or_default();
                self.warnings.push(here(format!(
                    "`{name}` is left out: it is marked `{other}`, not `opencl`"
                )));
                continue;
            }
            let mut requires = Vec::new();
            for block in element.named("require") {
                requires.extend(self.require(block, &headers)?);
            }
            let added = match element.name.as_str() {
                "feature" => feature(element, requires)
                    .and_then(|feature| self.registry.add_feature(feature)),
                _ => extension(element, requires)
                    .and_then(|extension| self.registry.add_extension(extension)),
            };
            added.map_err(here)?;
        }
        Ok(())
    }

    /// The block, then one for each reference that has a condition of its own.
    fn require(&self, element: &Element, headers: &HashSet<&str>) -> Result<Vec<Require>, Error> {
        let here = at(self.file, element);
        let shared = depends(element).map_err(&here)?;
        let empty = Require {
            depends: Depends::all(shared.clone()).map_err(&here)?,
            condition: condition(element).map_err(&here)?,
            hint: hint::hint(
                element.get("comment").unwrap_or_default(),
                element.named("enum").next().is_some(),
            ),
            line: Line(element.line),
            ..Require::default()
        };
        let mut blocks = vec![empty.clone()];
        for reference in element
            .elements()
            .filter(|child| matches!(&*child.name, "type" | "enum" | "command"))
        {
            let here = at(self.file, reference);
            let name = reference.required("name").map_err(&here)?;
            if reference.name == "type" && (is_implicit(name) || headers.contains(name)) {
                continue;
            }
            if ["value", "bitpos"]
                .iter()
                .any(|attribute| reference.get(attribute).is_some())
            {
                return Err(here(format!(
                    "`{name}` is given a value in <require>: define it in <enums>"
                )));
            }
            let own = depends(reference).map_err(&here)?;
            let mut index = 0;
            if !own.is_empty() {
                let depends = Depends::all([shared.clone(), own].concat()).map_err(&here)?;
                index = blocks.len();
                blocks.push(Require {
                    depends,
                    line: Line(reference.line),
                    ..empty.clone()
                });
            }
            self.registry
                .require(&mut blocks[index], name)
                .map_err(here)?;
        }
        blocks.retain(|block| block.names().next().is_some());
        Ok(blocks)
    }
}
