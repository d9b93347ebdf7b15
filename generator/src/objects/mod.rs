//! The layer that needs the hand-written objects: handles, getters, structs, property lists and
//! extension tables.

mod arguments;
mod describe;
pub(crate) mod getters;
mod handles;
mod lists;
mod records;
pub(crate) mod tables;
mod values;

use crate::context::Context;
use crate::layout::{Export, Item, Layout, Topic};
use crate::raw::c_imports;
use clbind_registry::Version;
use proc_macro2::TokenStream;
use quote::quote;

/// The version that the hand-written objects need.
const SINCE: Version = Version { major: 1, minor: 1 };

pub(crate) fn add<'a>(cx: &'a Context<'a>, layout: &mut Layout<'a>) {
    let api = cx.api;
    let Some((since, _)) = api
        .owners
        .iter()
        .find(|(id, owner)| owner.version == Some(SINCE) && !api.omitted.contains(id))
    else {
        return;
    };
    let topic = |name, summary, export| Topic {
        name,
        summary,
        export,
        gate: api.owners.gate(since),
        imports,
    };

    let handles = api
        .handles
        .iter()
        .map(|(key, it)| Item::new(&it.gate, move |cfg| handles::handle(cx, key, it, cfg)));
    layout.spread(
        topic("handles", "A type for each kind of object.", Export::Flat),
        handles.collect(),
        TokenStream::new,
    );
    layout.spread(
        topic("getters", "A method for each query.", Export::Nothing),
        getters::items(cx),
        TokenStream::new,
    );
    let gate = api.owners.gate(since);
    layout.single(
        topic(
            "describe",
            "Methods that ask every query at once.",
            Export::Nothing,
        ),
        move || describe::all(cx, &gate),
    );
    let records = api
        .records
        .iter()
        .map(|(key, it)| Item::new(&it.gate, move |cfg| records::record(cx, key, it, cfg)));
    layout.spread(
        topic(
            "structs",
            "A typed counterpart for each C struct. Each is also at the crate's root.",
            Export::Module,
        ),
        records.collect(),
        TokenStream::new,
    );
    let lists = api
        .lists
        .iter()
        .map(|(key, it)| Item::new(&it.gate, move |cfg| lists::list(cx, key, it, cfg)));
    layout.spread(
        topic(
            "lists",
            "A builder for each kind of property list. Each is also at the crate's root.",
            Export::Module,
        ),
        lists.collect(),
        TokenStream::new,
    );
    let summary = "A table of typed commands for each extension that has any.\n\nEach table needs the feature that is named after its extension.";
    layout.spread(
        topic("ext", summary, Export::Module),
        tables::items(cx),
        TokenStream::new,
    );
}

fn imports() -> TokenStream {
    let c = c_imports();
    quote! {
        #c
        use crate::objects::support::{handle, info, marshal, property};
        use crate::objects::{extension, state};
        use crate::{Result, Version};
    }
}
