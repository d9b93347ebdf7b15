//! The types of `sys`.

use crate::context::{Context, doc, field_names};
use crate::naming::Scope;
use clbind_registry::api::{Definition, TypeDef};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

pub(super) fn definition(cx: &Context, name: &str, ty: &TypeDef, cfg: TokenStream) -> TokenStream {
    let provenance = cx.type_provenance(name);
    let provenance = provenance.unwrap_or("Present with every feature.".to_owned());
    // Search results show this line, and rustdoc 1.95 drops the aliases of re-exported types.
    let docs = doc(&match cx.counterpart(name) {
        Some(typed) => format!("`{typed}` in the typed API. {provenance}"),
        None => provenance,
    });
    let name = cx.sys(name);
    let item = match &ty.definition {
        Definition::Alias(target) => {
            let target = cx.ty(target);
            quote!(pub type #name = #target;)
        }
        Definition::Struct(fields) => {
            let (names, types) = (
                field_names(fields),
                fields.iter().map(|field| cx.ty(&field.ty)),
            );
            quote! {
                #[derive(Clone, Copy, Debug, PartialEq)]
                #[repr(C)]
                #[allow(missing_docs)]
                pub struct #name { #(pub #names: #types),* }
            }
        }
        Definition::Dispatch(slots) => {
            let mut scope = Scope::default();
            let slots = slots.iter().map(|slot| scope.claim_ident(slot));
            quote! {
                #[derive(Clone, Copy, Debug)]
                #[repr(C)]
                #[allow(missing_docs)]
                pub struct #name { #(pub #slots: *mut c_void),* }
            }
        }
        Definition::Opaque => quote! {
            #[derive(Debug)]
            #[repr(C)]
            pub struct #name { _opaque: [u8; 0] }
        },
        Definition::Vector {
            element,
            slots,
            size,
        } => {
            let (element, slots, size) = (
                cx.ty(element),
                Literal::usize_unsuffixed(*slots),
                Literal::usize_unsuffixed(*size),
            );
            quote! {
                #[derive(Clone, Copy, Debug)]
                #[repr(C, align(#size))]
                pub struct #name {
                    /// The components. A vector of three has a fourth as padding.
                    pub s: [#element; #slots],
                }
            }
        }
    };
    quote!(#docs #cfg #item)
}
