//! The newtypes for groups of constants, and their tables of names.

use super::constants::integer;
use crate::context::{Context, Kind, doc, prose};
use crate::naming::{Scope, ident};
use clbind_registry::api::{Gate, Group, GroupKind, GroupMember, Notation};
use heck::ToUpperCamelCase;
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::HashSet;

pub(super) fn newtype(cx: &Context, key: &str, group: &Group, cfg: TokenStream) -> TokenStream {
    let (name, raw) = (cx.root(Kind::Group, key), cx.ty(&group.ty));
    let mut scope = Scope::reserving(&["NAMES"]);
    let names: Vec<_> = group
        .members
        .iter()
        .map(|member| {
            scope.claim_either(
                &member.stem.short.to_uppercase(),
                &member.stem.full.to_uppercase(),
            )
        })
        .collect();
    let constants = group
        .members
        .iter()
        .zip(&names)
        .map(|(member, name)| constant(cx, group, member, name));
    let mut displayed = HashSet::new();
    let rows = group.members.iter().zip(&names).map(|(member, name)| {
        let (c_name, short, core) = (&member.constant, display_name(cx, name), member.core);
        // A short name must parse back to its own value.
        let short = if displayed.insert(short.clone()) {
            &short
        } else {
            c_name
        };
        let (cfg, value) = (row_cfg(cx, group, member), row_value(group, member));
        quote!(#cfg (#value, #c_name, #short, #core))
    });
    let (what, methods) = match group.kind {
        GroupKind::Enum => ("A value", quote!(enum_methods)),
        GroupKind::Errors => ("A status code", quote!(enum_methods)),
        GroupKind::Flags => ("Flags", quote!(flag_methods)),
    };
    let kept = "Values that have no name here are kept.";
    let docs = match (group.ty.name(), group.members.first()) {
        (Some(ty), _) if ty == key => cx.type_docs(key, &format!("{what} of `{key}`.\n\n{kept}")),
        (_, Some(first)) => doc(&format!("{what} such as `{}`.\n\n{kept}", first.constant)),
        (_, None) => doc(&format!("{what}.\n\n{kept}")),
    };
    let description = (group.kind == GroupKind::Errors).then(|| description(cx, group));
    quote! {
        #docs
        #cfg
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct #name(#raw);

        #cfg
        #methods!(#name, #raw);

        #cfg
        impl #name {
            #(#constants)*
            #description
            /// Each value with its C name, its short name and whether it is core.
            pub(crate) const NAMES: Table = &[#(#rows),*];
        }
    }
}

fn constant(cx: &Context, group: &Group, member: &GroupMember, name: &str) -> TokenStream {
    let constant = &cx.api.constants[&member.constant];
    let summary = match &member.description {
        Some(text) => format!("`{}`: {}.", member.constant, prose(text)),
        None => format!("`{}`.", member.constant),
    };
    let (docs, cfg) = (
        cx.constant_doc(&summary, &member.constant),
        cx.cfg(&constant.gate, &group.gate),
    );
    let cast = (cx.api.scalar(&constant.ty) != cx.api.scalar(&group.ty)).then(|| quote!(as _));
    let (name, value) = (ident(name), cx.sys(&member.constant));
    quote!(#docs #cfg pub const #name: Self = Self(sys::#value #cast);)
}

/// A core name comes with its version. An extension's is always known, since a driver may return
/// its value to a program that has not enabled it.
fn row_cfg(cx: &Context, group: &Group, member: &GroupMember) -> Option<TokenStream> {
    member
        .core
        .then(|| cx.cfg(&cx.api.constants[&member.constant].gate, &group.gate))
}

/// The value as the `i64` with the same bits.
fn row_value(group: &Group, member: &GroupMember) -> TokenStream {
    let value = i128::from(member.value as i64);
    integer(
        value,
        if value < 0 || group.kind == GroupKind::Errors {
            Notation::Decimal
        } else {
            Notation::Hex(1)
        },
    )
}

/// `UNormInt24` for `UNORM_INT24`.
fn display_name(cx: &Context, name: &str) -> String {
    let mut text = String::new();
    for word in name.split('_') {
        let is_digit = |c: char| c.is_ascii_digit();
        if text.ends_with(is_digit) && word.starts_with(is_digit) {
            text.push('_');
        }
        text += &cx
            .api
            .spellings
            .get(word)
            .cloned()
            .unwrap_or_else(|| word.to_upper_camel_case());
    }
    text
}

fn description(cx: &Context, group: &Group) -> TokenStream {
    let mut seen = HashSet::new();
    let arms = group
        .members
        .iter()
        .filter(|member| seen.insert(member.value))
        .map(|member| {
            let text = member
                .description
                .clone()
                .unwrap_or_else(|| member.stem.full.to_lowercase().replace('_', " "));
            let (cfg, value) = (row_cfg(cx, group, member), row_value(group, member));
            quote!(#cfg #value => Some(#text),)
        });
    quote! {
        /// What the code means, if it is a known one.
        #[inline]
        pub const fn description(self) -> Option<&'static str> {
            match self.0 {
                #(#arms)*
                _ => None,
            }
        }
    }
}

pub(super) fn enum_name(cx: &Context) -> TokenStream {
    let tables = cx
        .api
        .groups
        .iter()
        .filter(|(_, group)| group.kind != GroupKind::Flags)
        .map(|(key, group)| {
            let (cfg, name) = (
                cx.cfg(&group.gate, &Gate::always()),
                cx.root(Kind::Group, key),
            );
            quote!(#cfg crate::#name::NAMES)
        });
    quote! {
        /// The C name of a value, in whichever group other than flags has one. A core name is preferred.
        #[inline]
        pub fn enum_name(value: i64) -> Option<&'static str> {
            crate::raw::names::name_in_any(&[#(#tables),*], value)
        }
    }
}
