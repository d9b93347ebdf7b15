//! Methods that call every getter of an object, for listing.

use super::arguments::{Call, any_raw};
use super::getters::{Methods, methods};
use super::{records, values};
use crate::context::{Context, doc};
use crate::layout::safety;
use crate::naming::ident;
use clbind_registry::api::{Content, Gate, Receiver, Reply, Shape, Ty};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use std::collections::BTreeMap;

pub(super) fn all(cx: &Context, known: &Gate) -> TokenStream {
    let methods = methods(cx);
    // Commands that need nothing but their object share one method.
    let mut listings: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for methods in &methods {
        let alone = !methods.info.arguments.is_empty() || methods.info.receiver == Receiver::Driver;
        listings
            .entry((&methods.target, alone.then_some(&methods.start)))
            .or_default()
            .push(methods);
    }
    let listings = listings
        .iter()
        .map(|((_, start), commands)| listing(cx, *start, commands, known));
    let mut shapes = BTreeMap::new();
    for query in cx.api.queries.values().flat_map(|info| &info.queries) {
        if let Reply::One(shape) | Reply::Nullable(shape) | Reply::Many(shape) = &query.reply {
            collect(cx, shape, &mut shapes);
        }
    }
    let shown = shapes.values().map(|shape| show(cx, shape, known));
    quote!(use crate::objects::describe::{QueryValue, Show, entry}; #(#listings)* #(#shown)*)
}

fn listing(
    cx: &Context,
    start: Option<&String>,
    commands: &[&Methods],
    known: &Gate,
) -> TokenStream {
    let owners = &cx.api.owners;
    let gate = owners.any(commands.iter().map(|methods| &methods.info.gate));
    let inside = owners.and(&gate, known);
    let first = commands[0];
    let call = Call::new(cx, &first.info.arguments);
    let arguments: Vec<_> = call.params.iter().map(|(name, _)| name).collect();
    let queries = commands
        .iter()
        .flat_map(|methods| methods.info.queries.iter().zip(&methods.getters));
    let entries = queries
        .filter(|(query, _)| {
            query.input.is_none() && !matches!(query.reply, Reply::ByHand | Reply::Sizes)
        })
        .map(|(query, (getter, _))| {
            let (cfg, name, getter) =
                (cx.cfg(&query.gate, &inside), &query.constant, ident(getter));
            // A callback or a foreign array has no form of its own to be shown in.
let opaque = matches!(&query.reply, Reply::One(Shape::Raw(ty)) if !matches!(cx.api.underlying(ty), Ty::Pointer { .. }));
let as_text = opaque.then(|| quote!(.map(|it| format!("{it:?}"))));
quote!(#cfg entry(#name, self.#getter(#(#arguments),*) #as_text))
        });
    let mut body = quote!(Vec::from([#(#entries),*]));
    let contract = any_raw(&first.info.arguments).then(|| {
        safety(&format!(
            "Each pointer must be one that `{}` accepts.",
            first.command
        ))
    });
    let qualifier = contract.as_ref().map(|_| {
        body = quote! {
            /// SAFETY: each getter passes the pointers to the same command, which the caller says accepts them.
            unsafe { #body }
        };
        quote!(unsafe)
    });
    let (name, which) = match start {
        Some(start) => (
            format_ident!("describe_{start}"),
            format!("of `{}`", first.command),
        ),
        None => (
            format_ident!("describe"),
            "that needs no argument".to_owned(),
        ),
    };
    let docs = doc(&format!(
        "Asks every query {which}, and gives each answer with the query's C name.\n\nThe crate's features decide which are asked. A driver fails those that it does not know."
    ));
    let aliases = commands.iter().map(|methods| &methods.command);
    let (cfg, target, params) = (
        cx.cfg(&gate, known),
        ident(&first.target),
        call.declarations(),
    );
    quote! {
        #cfg
        impl crate::#target {
            #docs #contract
            #(#[doc(alias = #aliases)])*
            #[inline]
            #[allow(unused_variables, unused_unsafe)]
            pub #qualifier fn #name(&self, #params) -> Vec<(&'static str, Result<QueryValue>)> { #body }
        }
    }
}

/// Adds the generated types that showing a `shape` involves.
fn collect<'a>(cx: &Context<'a>, shape: &'a Shape, shapes: &mut BTreeMap<&'a str, &'a Shape>) {
    if let Shape::Group(key) | Shape::Handle(key) | Shape::Record(key) = shape {
        shapes.insert(key, shape);
    }
    if let Shape::Record(key) = shape {
        cx.api.records[key]
            .shapes()
            .for_each(|field| collect(cx, field, shapes));
    }
}

fn show(cx: &Context, shape: &Shape, known: &Gate) -> TokenStream {
    let (gate, value) = match shape {
        Shape::Group(key) => (
            &cx.api.groups[key].gate,
            quote!(QueryValue::constant(&self, &self)),
        ),
        Shape::Handle(key) => (
            &cx.api.handles[key].gate,
            quote!(self.0.raw::<c_void>().show()),
        ),
        Shape::Record(key) => {
            let record = &cx.api.records[key];
            let fields = record
                .fields
                .iter()
                .zip(records::names(record))
                .map(|(field, name)| {
                    let label = &field.stem.short;
                    match field.content {
                        Content::One(Shape::Raw(_)) => {
                            quote!((#label, QueryValue::Text(format!("{:?}", self.#name))))
                        }
                        _ => quote!((#label, self.#name.show())),
                    }
                });
            (
                &record.gate,
                quote!(QueryValue::Fields(Vec::from([#(#fields),*]))),
            )
        }
        _ => return TokenStream::new(),
    };
    let (cfg, ty) = (cx.cfg(gate, known), values::owned(cx, shape));
    quote! {
        #cfg
        impl Show for #ty {
            #[inline]
            fn show(self) -> QueryValue { #value }
        }
    }
}
