//! A constant for each extension.

use crate::context::{Context, aliased};
use crate::naming::Scope;
use heck::ToShoutySnakeCase;
use proc_macro2::TokenStream;
use quote::quote;

pub(super) fn names(cx: &Context) -> TokenStream {
    let extensions: Vec<_> = cx
        .api
        .owners
        .iter()
        .map(|(_, owner)| owner)
        .filter(|owner| owner.version.is_none())
        .collect();
    let mut scope = Scope::reserving(&["ALL"]);
    let names: Vec<_> = extensions
        .iter()
        .map(|owner| scope.claim_ident(&owner.name["cl_".len()..].to_shouty_snake_case()))
        .collect();
    let constants = extensions.iter().zip(&names).map(|(owner, constant)| {
        let name = &owner.name;
        let revision = owner
            .revision
            .map_or(String::new(), |revision| format!(", revision {revision}"));
        let docs = aliased(
            &format!(
                "`{name}`{revision}{}.",
                if owner.experimental {
                    " (experimental)"
                } else {
                    ""
                }
            ),
            name,
        );
        quote!(#docs pub const #constant: Self = Self(#name);)
    });
    quote! {
        /// An extension of the registry, whether or not its feature is enabled.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct Extension(&'static str);

        impl Extension {
            /// The name under which drivers advertise it.
            #[inline]
            pub const fn name(self) -> &'static str { self.0 }

            #(#constants)*

            /// Every extension.
            pub const ALL: &[Self] = &[#(Self::#names),*];
        }

        impl core::fmt::Display for Extension {
            #[inline]
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result { f.pad(self.0) }
        }
    }
}
