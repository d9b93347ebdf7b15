//! Which file each item goes in: a folder for each topic, and in it a file for each version or extension.

use crate::context::{Context, doc};
use crate::naming::ident;
use crate::render::{Emit, File};
use clbind_registry::api::{Gate, OwnerId};
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::BTreeMap;

const ROOT: &str = "generated-bindings/src/generated";

/// Who can name the items of a module.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Export {
    /// It holds only `impl`s.
    Nothing,
    /// Its items are at the crate's root.
    Flat,
    /// It is a public module.
    Module,
}

/// A module of `generated`.
pub(crate) struct Topic {
    pub name: &'static str,
    pub summary: &'static str,
    pub export: Export,
    /// When it is compiled.
    pub gate: Gate,
    /// The `use` items of each of its files.
    pub imports: fn() -> TokenStream,
}

/// An item of a topic. It is emitted only when its file is, on that file's thread.
pub(crate) struct Item<'a> {
    gate: Gate,
    /// The type whose `impl` block it belongs in.
    target: Option<String>,
    /// Takes the item's `cfg` attribute, which it must put on each thing that it emits.
    emit: Box<dyn Fn(TokenStream) -> TokenStream + Sync + 'a>,
}

impl<'a> Item<'a> {
    pub fn new(gate: &Gate, emit: impl Fn(TokenStream) -> TokenStream + Sync + 'a) -> Self {
        Self {
            gate: gate.clone(),
            target: None,
            emit: Box::new(emit),
        }
    }

    /// Puts the item in an `impl` block for the type at this path from the crate's root.
    pub fn inside(self, target: String) -> Self {
        Self {
            target: Some(target),
            ..self
        }
    }
}

pub(crate) struct Layout<'a> {
    cx: &'a Context<'a>,
    topics: Vec<(&'static str, Export, Gate)>,
    files: Vec<File<'a>>,
}

impl<'a> Layout<'a> {
    pub fn new(cx: &'a Context<'a>) -> Self {
        Self {
            cx,
            topics: Vec::new(),
            files: Vec::new(),
        }
    }

    /// Adds a Rust file at this path inside `generated`.
    pub fn file(&mut self, path: &str, emit: impl Fn() -> TokenStream + Sync + 'a) {
        self.files.push(File {
            path: format!("{ROOT}/{path}"),
            emit: Box::new(emit) as Emit,
        });
    }

    /// Adds a topic that is one file.
    pub fn single(&mut self, topic: Topic, emit: impl Fn() -> TokenStream + Sync + 'a) {
        self.topics.push((topic.name, topic.export, topic.gate));
        self.file(&format!("{}.rs", topic.name), move || {
            [inner_doc(topic.summary), (topic.imports)(), emit()]
                .into_iter()
                .collect()
        });
    }

    /// Adds a topic whose items are spread over files by their gates. `more` goes in its `mod.rs`.
    pub fn spread(&mut self, topic: Topic, items: Vec<Item<'a>>, more: fn() -> TokenStream) {
        let (cx, owners) = (self.cx, &self.cx.api.owners);
        let mut homes: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for item in items {
            homes.entry(self.home(&item.gate)).or_default().push(item);
        }
        let mut modules = Vec::new();
        for (home, items) in homes {
            let module = home.map_or(cx.shared.as_str(), |owner| cx.module(owner));
            let gate = home.map_or_else(Gate::always, |owner| owners.gate(owner));
            let known = owners.and(&gate, &topic.gate);
            modules.push((module, gate));
            self.file(&format!("{}/{module}.rs", topic.name), move || {
                [(topic.imports)(), body(cx, &items, &known)]
                    .into_iter()
                    .collect()
            });
        }
        self.topics
            .push((topic.name, topic.export, topic.gate.clone()));
        self.file(&format!("{}/mod.rs", topic.name), move || {
            let export = if topic.export == Export::Nothing {
                Export::Nothing
            } else {
                Export::Flat
            };
            let modules = modules
                .iter()
                .map(|(name, gate)| declare(name, export, cx.cfg(gate, &topic.gate)));
            [inner_doc(topic.summary), more()]
                .into_iter()
                .chain(modules)
                .collect()
        });
    }

    /// The owner whose file has the items with this gate, or `None` if several owners bring them.
    fn home(&self, gate: &Gate) -> Option<OwnerId> {
        let owners = &self.cx.api.owners;
        match gate.terms() {
            [term] => term.last().copied().or(owners
                .iter()
                .map(|(id, _)| id)
                .next()
                .filter(|id| owners.is_base(*id))),
            _ => None,
        }
    }

    pub fn into_files(mut self) -> Vec<File<'a>> {
        let (cx, topics) = (self.cx, std::mem::take(&mut self.topics));
        self.file("mod.rs", move || {
            let modules = topics
                .iter()
                .map(|(name, export, gate)| declare(name, *export, cx.cfg(gate, &Gate::always())));
            quote! {
                //! Everything that comes from the registry.
                #![allow(non_camel_case_types, non_snake_case, non_upper_case_globals)]
                #![allow(unpredictable_function_pointer_comparisons, unused_imports, unused_parens)]
                #![allow(clippy::approx_constant, clippy::excessive_precision)]
                #![allow(clippy::too_many_arguments, clippy::type_complexity)]
                #![allow(clippy::unnecessary_cast, clippy::upper_case_acronyms)]
                #![allow(clippy::needless_question_mark)]
                #(#modules)*
            }
        });
        self.files
    }
}

fn inner_doc(text: &str) -> TokenStream {
    let lines = text
        .lines()
        .map(|line| format!(" {line}").trim_end().to_owned());
    quote!(#(#![doc = #lines])*)
}

fn declare(name: &str, export: Export, cfg: TokenStream) -> TokenStream {
    let name = ident(name);
    match export {
        Export::Nothing => quote!(#cfg mod #name;),
        Export::Flat => quote!(#cfg mod #name; #cfg pub use self::#name::*;),
        Export::Module => quote!(#cfg pub mod #name;),
    }
}

fn body(cx: &Context, items: &[Item], known: &Gate) -> TokenStream {
    let owners = &cx.api.owners;
    let blocks = items.chunk_by(|a, b| a.target == b.target).map(|items| {
        let emit = |known: &Gate| {
            items
                .iter()
                .map(|item| (item.emit)(cx.cfg(&item.gate, known)))
                .collect::<TokenStream>()
        };
        let Some(target) = &items[0].target else {
            return emit(known);
        };
        // The type itself may be absent where none of its items is wanted.
        let wanted = owners.any(items.iter().map(|item| &item.gate));
        let (cfg, path, items) = (
            cx.cfg(&wanted, known),
            target.split("::").map(ident),
            emit(&owners.and(&wanted, known)),
        );
        quote!(#cfg impl crate #(::#path)* { #items })
    });
    blocks.collect()
}

/// The heading and text of a function's safety contract.
pub(crate) fn safety(text: &str) -> TokenStream {
    doc(&format!("\n# Safety\n{text}"))
}
