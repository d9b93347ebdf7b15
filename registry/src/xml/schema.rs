//! Which elements and attributes are known, and which unknown ones could change the ABI.

use super::tree::Element;
use crate::error::Error;

/// What an element's unknown parts could do.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It lists or refers to definitions. Nothing in it changes one.
    Listing,
    /// It gives a signature or a value. An unknown child could be part of that.
    Definition,
    /// It gives a type, which an unknown attribute could also pack, align or narrow.
    Layout,
}

/// Attributes that Khronos's other registries use to describe an item without changing it.
const ANNOTATIONS: [&str; 10] = [
    "len",
    "altlen",
    "optional",
    "deprecated",
    "externsync",
    "noautovalidity",
    "returnedonly",
    "structextends",
    "values",
    "group",
];

/// Words that mark an attribute of a command or constant as being about its call or its value.
const ABI_WORDS: [&str; 10] = [
    "abi", "api", "conv", "stdcall", "cdecl", "varargs", "variadic", "bitwidth", "offset", "align",
];

/// An element's role, known attributes and known children.
fn rule(parent: &str, name: &str) -> (Role, &'static str, &'static str) {
    match (parent, name) {
        (_, "registry") => (Role::Listing, "", "types enums commands feature extensions"),
        (_, "types") => (Role::Listing, "", "type"),
        ("types", "type") => (
            Role::Layout,
            "category name requires",
            "type name member enum",
        ),
        (_, "member") => (Role::Layout, "", "type name enum"),
        (_, "enums") => (Role::Listing, "name type vendor start end", "enum unused"),
        ("enums", "enum") => (Role::Definition, "name value bitpos", ""),
        (_, "unused") => (Role::Listing, "start end", ""),
        (_, "commands") => (Role::Listing, "", "command"),
        ("commands", "command") => (Role::Definition, "prefix suffix", "proto param"),
        (_, "proto" | "param") => (Role::Definition, "", "type name enum"),
        (_, "feature") => (Role::Listing, "api name number", "require"),
        (_, "extensions") => (Role::Listing, "", "extension"),
        (_, "extension") => (
            Role::Listing,
            "name supported revision depends requires condition ratified experimental provisional promotedto obsoletedby",
            "require",
        ),
        (_, "require") => (
            Role::Listing,
            "depends feature condition",
            "type enum command",
        ),
        ("require", _) => (Role::Listing, "name requires", ""),
        _ => (Role::Definition, "", ""),
    }
}

fn lists(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|listed| listed == name)
}

/// Reports everything unknown in `element`, as a warning or as the error.
pub(super) fn check(
    file: &str,
    parent: &str,
    element: &Element,
    warnings: &mut Vec<Error>,
) -> Result<(), Error> {
    let name = &element.name;
    let (role, attributes, children) = rule(parent, name);
    let mut report = |line, what: String, changes_abi| {
        if changes_abi {
            return Err(Error::new(
                file,
                line,
                format!("{what} could change the ABI"),
            ));
        }
        warnings.push(Error::new(file, line, format!("{what} is ignored")));
        Ok(())
    };
    for (attribute, _) in &element.attributes {
        if attribute != "comment" && !lists(attributes, attribute) {
            let changes_abi = match role {
                Role::Listing => name == "enums" && attribute == "bitwidth",
                Role::Definition => ABI_WORDS
                    .iter()
                    .any(|word| attribute.starts_with(word) || attribute.ends_with(word)),
                Role::Layout => !ANNOTATIONS.contains(&attribute.as_str()),
            };
            report(
                element.line,
                format!("the unknown attribute `{attribute}` of <{name}>"),
                changes_abi,
            )?;
        }
    }
    let (known, unknown): (Vec<_>, Vec<_>) = element
        .elements()
        .partition(|child| lists(children, &child.name));
    for child in unknown {
        report(
            child.line,
            format!("the unknown element <{}> in <{name}>", child.name),
            role != Role::Listing,
        )?;
    }
    known
        .into_iter()
        .try_for_each(|child| check(file, name, child, warnings))
}
