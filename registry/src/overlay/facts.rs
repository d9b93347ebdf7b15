//! The vocabulary of an overlay file. Every file may use all of it.

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserializer, IntoDeserializer, MapAccess, Visitor};
use std::fmt;
use std::marker::PhantomData;
use toml::Spanned;

/// Entries by C name, in the file's order. A key knows its place in the file.
pub(crate) type Table<T> = IndexMap<Spanned<String>, T>;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Facts {
    pub format: Option<Spanned<u32>>,
    pub types: Table<Type>,
    /// The lengths in which each scalar comes as a vector.
    pub vectors: Table<Vec<u8>>,
    /// The members of a struct of function pointers that the registry leaves incomplete.
    pub dispatch: Table<Vec<String>>,
    pub meanings: Table<Meaning>,
    pub constant_types: Table<String>,
    /// A further version or extension that has the constant.
    pub also_in: Table<String>,
    pub spellings: IndexMap<String, String>,
    pub errors: Table<String>,
    pub groups: Table<Group>,
    pub handles: Table<Handle>,
    pub structs: Table<Struct>,
    pub lists: Table<List>,
    pub queries: Table<Queries>,
    pub commands: Table<Command>,
    pub abi: Table<Abi>,
    /// Other names under which drivers advertise an extension's commands.
    pub advertised_as: Table<Vec<String>>,
}

/// A type that the registry does not define. With neither key it is opaque.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Type {
    pub alias: Option<String>,
    pub fields: Vec<String>,
}

/// What the values of a typedef are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Meaning {
    Bool,
    /// Sets of bits. Typedefs of this type are such sets too.
    Flags,
    /// Plain numbers, although some constants have this type.
    Number,
    Platform,
    Version,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Group {
    #[serde(rename = "type")]
    pub ty: Option<String>,
    pub name: Option<String>,
    pub prefix: Option<String>,
    /// Constants that have this group's type, whatever the registry suggests.
    pub members: Vec<Spanned<String>>,
    /// Constants of another type that are valid here too.
    pub also: Vec<Spanned<String>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Handle {
    pub name: Option<String>,
    pub retain: Option<String>,
    pub release: Option<String>,
    /// Versions without the two commands have only objects that need no counting.
    pub retain_optional: bool,
    pub stateful: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Struct {
    pub name: Option<String>,
    pub prefix: Option<String>,
    /// The group of each field that is declared as a plain number.
    pub groups: Table<String>,
    /// The field that counts each pointer's elements.
    pub lengths: Table<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct List {
    pub name: Option<String>,
    pub prefix: Option<String>,
    /// Other typedefs for the same list.
    pub also: Vec<Spanned<String>>,
    pub keys: Table<Typed<Key>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Key {
    #[serde(rename = "type")]
    pub ty: String,
    /// The constant that ends an array value.
    pub until: Option<String>,
    #[serde(default)]
    pub foreign: bool,
}

/// The queries of one command.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Queries {
    pub prefix: Option<String>,
    /// The hand-written kind of object, narrower than the handle, that answers them.
    pub view: Option<String>,
    /// The private method that makes the call is written by hand. The getters are still generated.
    pub call_by_hand: bool,
    pub results: Table<Typed<Query>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Query {
    #[serde(rename = "type")]
    pub ty: String,
    pub name: Option<String>,
    pub input: Option<String>,
    #[serde(default)]
    pub nullable: bool,
    /// Text that is kept whole, not trimmed.
    #[serde(default)]
    pub verbatim: bool,
    /// An array of a property list's keys, with no values between them.
    #[serde(default)]
    pub keys: bool,
    #[serde(default)]
    pub sized_by_caller: bool,
    pub split: Option<Split>,
    /// The name of the hand-written getter.
    pub by_hand: Option<String>,
    /// Whether the crate has a hand-written getter of the usual name and type, which `describe` calls.
    #[serde(default)]
    pub overridden: bool,
}

/// A second getter for text that holds a list.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Split {
    /// What separates the items.
    pub at: char,
    /// The getter's name, in snake case.
    pub name: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Command {
    pub name: Option<String>,
    pub exported: Option<bool>,
    pub implemented_by: Option<Implementer>,
    pub keeps_error: bool,
    /// The hand-written type and method that stand for it.
    pub counterpart: Option<[String; 2]>,
    /// Why nothing does.
    pub no_counterpart: Option<String>,
    /// Why no arguments can cause undefined behaviour.
    pub safe: Option<String>,
    pub optional: Vec<String>,
    /// Pointers that are passed on as they are.
    pub raw: Vec<String>,
    /// Arrays that the command writes.
    pub outputs: Vec<String>,
    pub lengths: IndexMap<String, Length>,
}

/// Who provides a command that is not an ordinary driver's service to applications.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Implementer {
    /// A driver, for the loader to call.
    Driver,
    /// A layer, for the loader to call.
    Layer,
    /// The loader, for applications to call. No platform advertises it.
    Loader,
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "a number or the name of a parameter")]
pub(crate) enum Length {
    Fixed(u16),
    Counted(String),
}

/// The revisions of an extension that share an ABI, both ends included.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Abi {
    pub from: String,
    pub to: Option<String>,
}

/// A table, or a string that stands for a table with only a `type`.
#[derive(Debug)]
pub(crate) struct Typed<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Typed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TypedVisitor(PhantomData))
    }
}

struct TypedVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for TypedVisitor<T> {
    type Value = Typed<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a C type, or a table with a `type`")
    }

    fn visit_str<E: serde::de::Error>(self, ty: &str) -> Result<Typed<T>, E> {
        let table = serde::de::value::MapDeserializer::new(std::iter::once(("type", ty)));
        T::deserialize(table.into_deserializer()).map(Typed)
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Typed<T>, A::Error> {
        T::deserialize(MapAccessDeserializer::new(table)).map(Typed)
    }
}
