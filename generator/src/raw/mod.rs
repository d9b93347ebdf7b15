//! The layer that needs no objects: `sys`, the `Result` calls, the newtypes and their names.

mod calls;
mod constants;
mod extensions;
mod functions;
mod groups;
mod types;

use crate::context::Context;
use crate::layout::{Export, Item, Layout, Topic};
use clbind_registry::api::Gate;
use proc_macro2::TokenStream;
use quote::quote;

pub(crate) fn add<'a>(cx: &'a Context<'a>, layout: &mut Layout<'a>) {
    let api = cx.api;
    let topic = |name, summary, export, imports| Topic {
        name,
        summary,
        export,
        gate: Gate::always(),
        imports,
    };

    let types = api
        .types
        .iter()
        .map(|(name, ty)| Item::new(&ty.gate, move |cfg| types::definition(cx, name, ty, cfg)));
    let constants = api
        .constants
        .iter()
        .map(|(name, it)| Item::new(&it.gate, move |cfg| constants::constant(cx, name, it, cfg)));
    let macros = api
        .macros
        .iter()
        .map(|(name, it)| Item::new(&it.gate, move |cfg| constants::function(cx, name, it, cfg)));
    let commands = api
        .commands
        .iter()
        .map(|(name, it)| Item::new(&it.gate, move |cfg| functions::alias(cx, name, it, cfg)));
    let summary = "The C API under its C names: types, constants and tables of functions.";
    let items = types
        .chain(constants)
        .chain(macros)
        .chain(commands)
        .collect();
    layout.spread(
        topic("sys", summary, Export::Module, c_imports),
        items,
        || {
            quote! {
                pub use crate::raw::library::*;
                mod functions;
                pub use self::functions::Functions;
                #[cfg(feature = "link")]
                mod link;
                #[cfg(feature = "link")]
                pub use self::link::*;
            }
        },
    );
    layout.file("sys/functions.rs", || functions::table(cx));
    layout.file("sys/link.rs", || functions::linked(cx));

    let calls = api.commands.iter().map(|(name, it)| {
        Item::new(&it.gate, move |cfg| calls::call(cx, name, it, cfg))
            .inside("sys::Functions".into())
    });
    let imports = || {
        [
            c_imports(),
            quote!(
                use crate::raw::{error::check, trace::traced};
                use crate::{Error, Result};
            ),
        ]
        .into_iter()
        .collect()
    };
    layout.spread(
        topic(
            "calls",
            "Each command as a method that returns a `Result`.",
            Export::Nothing,
            imports,
        ),
        calls.collect(),
        TokenStream::new,
    );

    let groups = api
        .groups
        .iter()
        .map(|(key, it)| Item::new(&it.gate, move |cfg| groups::newtype(cx, key, it, cfg)));
    let imports = || {
        quote!(
            use crate::raw::names::{Table, enum_methods, flag_methods};
            use crate::sys;
        )
    };
    layout.spread(
        topic(
            "groups",
            "A type for each group of constants: the enumerations and flags. Each is also at the crate's root.",
            Export::Module,
            imports,
        ),
        groups.collect(),
        TokenStream::new,
    );
    layout.single(
        topic(
            "enum_name",
            "The name of a value of any group.",
            Export::Flat,
            TokenStream::new,
        ),
        || groups::enum_name(cx),
    );
    layout.single(
        topic(
            "extensions",
            "The names of the extensions.",
            Export::Flat,
            TokenStream::new,
        ),
        || extensions::names(cx),
    );
}

pub(crate) fn c_imports() -> TokenStream {
    quote!(
        use crate::sys;
        use core::ffi::{c_char, c_void};
    )
}
