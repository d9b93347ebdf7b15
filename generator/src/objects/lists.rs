//! The builders of property lists.

use super::values;
use crate::context::{Context, Kind};
use crate::layout::safety;
use crate::naming::{Scope, ident};
use clbind_registry::api::{Key, List, Shape};
use clbind_registry::c::Scalar;
use proc_macro2::TokenStream;
use quote::quote;

pub(super) fn list(cx: &Context, key: &str, list: &List, cfg: TokenStream) -> TokenStream {
    let name = cx.root(Kind::List, key);
    let element = cx.sys(key);
    let mut scope = Scope::reserving(&["as_ptr", "as_raw", "clone", "default", "new", "with_raw"]);
    let setters = list.keys.iter().map(|key| {
        let name = scope.claim_either(
            &key.stem.short.to_lowercase(),
            &key.stem.full.to_lowercase(),
        );
        setter(cx, list, key, &name)
    });
    let docs = cx.type_docs(
        key,
        &format!("A list of `{key}`.\n\nSetting a key again replaces its value."),
    );
    quote! {
        #docs
        #cfg
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        #[must_use]
        pub struct #name(pub(crate) property::List<sys::#element>);

        #cfg
        impl #name {
            /// The empty list.
            #[inline]
            pub fn new() -> Self { Self::default() }

            #(#setters)*

            /// Sets a key that has no setter. An inner list's `values` include its terminator.
            ///
            /// # Safety
            /// `values` must be what the driver expects for `key`, and stay valid while the list is used.
            #[inline]
            pub unsafe fn with_raw(mut self, key: sys::#element, values: &[sys::#element]) -> Self {
                self.0.set(key, values);
                self
            }

            /// The terminated list, or nothing if no key is set.
            #[inline]
            pub fn as_raw(&self) -> &[sys::#element] { self.0.as_raw() }

            /// The terminated list, or null if no key is set.
            #[inline]
            pub fn as_ptr(&self) -> *const sys::#element { self.0.as_ptr() }
        }
    }
}

fn setter(cx: &Context, list: &List, key: &Key, name: &str) -> TokenStream {
    let name = ident(name);
    let constant = cx.sys(&key.constant);
    let cfg = cx.cfg(&key.gate, &list.gate);
    let ty = values::borrowed(cx, &key.shape);
    let bits = match &key.shape {
        Shape::Number(ty) if matches!(cx.api.scalar(ty), Some(Scalar::F32 | Scalar::F64)) => {
            quote!(value.to_bits())
        }
        Shape::Bool => quote!(value),
        shape => values::to_raw(shape, quote!(value)),
    };
    let foreign = matches!(key.shape, Shape::Raw(_) | Shape::Handle(_));
    let contract = foreign.then(|| safety("The list keeps only a raw value. What that refers to must be as the key requires,\nfor as long as the list or an object made with it is used."));
    let qualifier = foreign.then(|| quote!(unsafe));
    let label = &key.constant;
    let extensions = extensions_with(cx, key);
    let describe = quote!(self.0.describe(#label, &[#(#extensions),*]););
    let Some(until) = &key.until else {
        let note = matches!(key.shape, Shape::Group(_))
            .then(|| quote!(self.0.note_defined(value.is_defined());));
        let docs = cx.constant_doc(&format!("Sets `{}`.", key.constant), &key.constant);
        return quote! {
            #docs #contract #cfg
            #[inline]
            pub #qualifier fn #name(mut self, value: #ty) -> Self {
                self.0.set(sys::#constant as _, &[#bits as _]);
                #describe
                #note
                self
            }
        };
    };
    let docs = cx.constant_doc(
        &format!(
            "Sets `{}`. A value equal to `{until}` is an error.",
            key.constant
        ),
        &key.constant,
    );
    let until = cx.sys(until);
    quote! {
        #docs #contract #cfg
        #[inline]
        pub #qualifier fn #name(mut self, values: &[#ty]) -> Result<Self> {
            let values = values.iter().map(|&value| #bits as _).collect();
            self.0.set(sys::#constant as _, &marshal::terminated(values, sys::#until as _, #label)?);
            #describe
            Ok(self)
        }
    }
}

/// The extensions of which any one brings `key`. Empty if a core version has it.
fn extensions_with<'a>(cx: &'a Context, key: &Key) -> Vec<&'a str> {
    let mut names = Vec::new();
    for term in cx.api.constants[&key.constant].gate.terms() {
        let owners = term.iter().map(|owner| &cx.api.owners[*owner]);
        let extensions = Vec::from_iter(owners.filter(|owner| owner.version.is_none()));
        if extensions.is_empty() {
            return Vec::new();
        }
        names.extend(extensions.iter().map(|owner| owner.name.as_str()));
    }
    names.sort_unstable();
    names.dedup();
    names
}
