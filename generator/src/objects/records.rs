//! The typed counterparts of C structs, and the conversions both ways.

use super::values;
use crate::context::{Context, Kind, doc, field_names, locals};
use crate::layout::safety;
use crate::naming::{Scope, ident};
use clbind_registry::api::{Content, Definition, Record, Shape};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

/// The Rust name of each field.
pub(super) fn names(record: &Record) -> Vec<Ident> {
    let mut scope = Scope::default();
    record
        .fields
        .iter()
        .map(|field| ident(&scope.claim_either(&field.stem.short, &field.stem.full)))
        .collect()
}

/// Whether `to_raw` returns a `Result`.
pub(super) fn is_fallible(record: &Record) -> bool {
    record
        .fields
        .iter()
        .any(|field| matches!(field.content, Content::Text | Content::Count(_)))
}

pub(super) fn record(cx: &Context, key: &str, record: &Record, cfg: TokenStream) -> TokenStream {
    let Definition::Struct(members) = &cx.api.types[key].definition else {
        return TokenStream::new();
    };
    let (name, raw) = (cx.root(Kind::Record, key), cx.sys(key));
    let (names, c_names) = (names(record), field_names(members));
    let params = locals(record.fields.iter().map(|field| &field.stem.short));
    let lifetime = record.borrows().then(|| quote!(<'a>));
    let [
        mut fields,
        mut defaults,
        mut to_raw,
        mut from_raw,
        mut objects,
        mut checks,
    ] = [const { Vec::new() }; 6];
    for (((field, name), c_name), param) in
        record.fields.iter().zip(&names).zip(&c_names).zip(&params)
    {
        let label = &field.stem.full;
        let (ty, default, out, back) = match &field.content {
            Content::Count(counted) => {
                let counted = counted.iter().map(|at| &names[*at]);
                to_raw.push(quote!(#c_name: marshal::count(&[#(self.#counted.len()),*], #label)?));
                continue;
            }
            Content::One(shape @ Shape::Handle(_)) => {
                let object = values::owned(cx, shape);
                objects.push(quote!(#param: Option<&'a #object>));
                checks.push(quote!(marshal::same_handle(raw.#c_name, #param.map(#object::as_raw), #label)?;));
                let out = quote!(self.#name.map_or(core::ptr::null_mut(), #object::as_raw));
                (
                    quote!(Option<&'a #object>),
                    quote!(None),
                    out,
                    quote!(#param),
                )
            }
            Content::One(shape) => {
                let back = values::from_raw(cx, shape, quote!(raw.#c_name));
                (
                    values::owned(cx, shape),
                    zero(cx, shape),
                    values::to_raw(shape, quote!(self.#name)),
                    back,
                )
            }
            Content::Text => {
                let out = quote!(marshal::characters(&self.#name, #label)?);
                (
                    quote!(String),
                    quote!(String::new()),
                    out,
                    quote!(marshal::text(&raw.#c_name)),
                )
            }
            Content::Slice(element, count) => {
                let (element, count) = (cx.plain(element), &c_names[*count]);
                let back = quote!(marshal::slice(raw.#c_name, raw.#count as usize));
                (
                    quote!(&'a [#element]),
                    quote!(&[]),
                    quote!(marshal::pointer(self.#name)),
                    back,
                )
            }
        };
        let docs = doc(&format!("`{label}` in C."));
        fields.push(quote!(#docs pub #name: #ty));
        defaults.push(quote!(#name: #default));
        to_raw.push(quote!(#c_name: #out));
        from_raw.push(if *name == back.to_string() {
            back
        } else {
            quote!(#name: #back)
        });
    }

    let (mut to_raw, mut raw_type) = (quote!(sys::#raw { #(#to_raw),* }), quote!(sys::#raw));
    if is_fallible(record) {
        (to_raw, raw_type) = (quote!(Ok(#to_raw)), quote!(Result<#raw_type>));
    }
    let (mut from_raw, mut own_type) = (quote!(Self { #(#from_raw),* }), quote!(Self));
    let mut from_docs = doc("Converts the C struct.");
    if !objects.is_empty() {
        (from_raw, own_type) = (quote!(#(#checks)* Ok(#from_raw)), quote!(Result<Self>));
        from_docs = doc(
            "Converts the C struct. Each handle in it must be that of the object given for it.",
        );
    }
    let has_slices = record
        .fields
        .iter()
        .any(|field| matches!(field.content, Content::Slice(..)));
    let qualifier = has_slices.then(|| {
        from_docs.extend(safety(
            "Each array's pointer must be null, or valid for its count and for `'a`.",
        ));
        from_raw = quote! {
            /// SAFETY: the caller keeps each array valid for its count and for `'a`, as `# Safety` asks.
            unsafe { #from_raw }
        };
        quote!(unsafe)
    });
    let (docs, derives) = (
        cx.type_docs(key, &format!("A typed `{key}`.")),
        derives(cx, record),
    );
    quote! {
        #docs
        #cfg
        #[derive(#derives)]
        pub struct #name #lifetime { #(#fields),* }

        #cfg
        impl #lifetime #name #lifetime {
            /// The C struct. Any pointer in it is valid for as long as what `self` refers to.
            #[inline]
            pub fn to_raw(&self) -> #raw_type { #to_raw }

            #from_docs
            #[inline]
            pub #qualifier fn from_raw(raw: sys::#raw, #(#objects),*) -> #own_type { #from_raw }
        }

        #cfg
        impl #lifetime Default for #name #lifetime {
            #[inline]
            fn default() -> Self { Self { #(#defaults),* } }
        }
    }
}

fn zero(cx: &Context, shape: &Shape) -> TokenStream {
    match shape {
        Shape::Group(_) => values::from_raw(cx, shape, quote!(0)),
        Shape::Raw(_) => quote!({
            /// SAFETY: a C value of all zeros is valid.
            unsafe {
                core::mem::zeroed()
            }
        }),
        _ => quote!(Default::default()),
    }
}

fn derives(cx: &Context, record: &Record) -> TokenStream {
    let copy = record
        .fields
        .iter()
        .all(|field| field.content != Content::Text)
        .then(|| quote!(Copy,));
    let hash = is_hashable(cx, record).then(|| quote!(, Eq, Hash));
    quote!(Clone, #copy Debug, PartialEq #hash)
}

fn is_hashable(cx: &Context, record: &Record) -> bool {
    record.fields.iter().all(|field| match &field.content {
        Content::One(Shape::Number(ty)) => {
            cx.api.scalar(ty).is_some_and(|scalar| !scalar.is_float())
        }
        Content::One(Shape::Record(inner)) => is_hashable(cx, &cx.api.records[inner]),
        Content::One(Shape::Raw(_)) | Content::Slice(..) => false,
        _ => true,
    })
}
