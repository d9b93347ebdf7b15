//! The type of each command, the table that holds them all, and the imports for `link`.

use super::c_imports;
use crate::context::{Context, doc};
use clbind_registry::Version;
use clbind_registry::api::{Command, Gate, Implementer};
use proc_macro2::{Literal, TokenStream};
use quote::quote;
use std::ffi::CString;

pub(super) fn alias(cx: &Context, name: &str, command: &Command, cfg: TokenStream) -> TokenStream {
    let provenance = doc(&cx.provenance(name, command.owner, command.deprecated));
    let (name, signature) = (cx.sys(name), cx.signature(&command.prototype));
    quote!(#provenance #cfg pub type #name = unsafe extern "system" fn #signature;)
}

pub(super) fn table(cx: &Context) -> TokenStream {
    let commands = || {
        cx.api
            .commands
            .iter()
            .map(|(name, command)| (name, command, cx.cfg(&command.gate, &Gate::always())))
    };
    let fields = commands().map(|(name, _, cfg)| {
        let name = cx.sys(name);
        quote!(#cfg pub #name: Option<sys::#name>)
    });
    let rows = commands().map(|(name, command, cfg)| {
        let (name, origin) = (c_string(name), origin(cx, command));
        quote!(#cfg (#name, #origin))
    });
    quote! {
        use crate::raw::library::Origin;
        use crate::{Version, sys};
        use core::ffi::{CStr, c_void};

        /// A slot for each command, which is `None` where the command is missing.
        ///
        /// Each slot also has a method of the same name that returns a `Result`.
        #[repr(C)]
        #[non_exhaustive]
        #[allow(missing_docs)]
        pub struct Functions { #(#fields),* }

        /// The name and origin of each field of [`Functions`], in order.
        const COMMANDS: &[(&CStr, Origin)] = &[#(#rows),*];

        impl core::fmt::Debug for Functions {
            #[inline]
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_struct("Functions").finish_non_exhaustive()
            }
        }

        impl Functions {
            /// Fills each slot with the address that `lookup` gives for its name.
            ///
            /// # Safety
            /// Each address must be null or that of the command, valid for as long as the table is used.
            #[inline]
            pub unsafe fn load(lookup: &mut dyn FnMut(&'static CStr, Origin) -> *mut c_void) -> Self {
                let mut slots = [core::ptr::null_mut(); COMMANDS.len()];
                let mut index = 0;
                while let Some(&(name, origin)) = COMMANDS.get(index) {
                    slots[index] = lookup(name, origin);
                    index += 1;
                }
                /// SAFETY: the struct is these pointers in this order, and null is `None`.
                unsafe { core::mem::transmute::<[*mut c_void; COMMANDS.len()], Self>(slots) }
            }
        }
    }
}

fn c_string(name: &str) -> Literal {
    Literal::c_string(&CString::new(name).expect("an identifier has no NUL"))
}

fn origin(cx: &Context, command: &Command) -> TokenStream {
    let owners = &cx.api.owners;
    if matches!(
        command.implementer,
        Some(Implementer::Loader | Implementer::Layer)
    ) {
        return quote!(Origin::Library);
    }
    // What nothing owns cannot be advertised, so it is looked up on every platform.
    match command
        .owner
        .map_or(Some(Version { major: 0, minor: 0 }), |owner| {
            owners[owner].version
        }) {
        Some(version) => {
            let [major, minor] = [version.major, version.minor].map(Literal::u32_unsuffixed);
            quote!(Origin::Core(Version::new(#major, #minor, 0)))
        }
        None => {
            let owners = command.gate.terms().iter().flatten().map(|id| &owners[*id]);
            let names = owners
                .filter(|owner| owner.version.is_none())
                .flat_map(|owner| &owner.advertised_as);
            quote!(Origin::Extension(&[#(#names),*]))
        }
    }
}

pub(super) fn linked(cx: &Context) -> TokenStream {
    let exported = || {
        cx.api
            .commands
            .iter()
            .filter(|(_, command)| command.exported)
    };
    let imports = exported().map(|(name, command)| {
        let (provenance, cfg) = (
            doc(&cx.provenance(name, command.owner, command.deprecated)),
            cx.cfg(&command.gate, &Gate::always()),
        );
        let (function, signature) = (cx.sys(name), cx.signature(&command.prototype));
        let link_name = (function != name).then(|| quote!(#[link_name = #name]));
        quote!(#provenance #cfg #link_name pub fn #function #signature;)
    });
    let arms = exported().map(|(name, command)| {
        let (cfg, function, name) = (
            cx.cfg(&command.gate, &Gate::always()),
            cx.sys(name),
            Literal::byte_string(name.as_bytes()),
        );
        quote!(#cfg #name => self::#function as *mut c_void,)
    });
    let uses = c_imports();
    quote! {
        #uses

        #[cfg_attr(target_vendor = "apple", link(name = "OpenCL", kind = "framework"))]
        #[cfg_attr(not(target_vendor = "apple"), link(name = "OpenCL"))]
        unsafe extern "system" { #(#imports)* }

        /// The address of a linked command, or null.
        #[inline]
        pub(crate) fn linked_symbol(name: &core::ffi::CStr) -> *mut c_void {
            match name.to_bytes() {
                #(#arms)*
                _ => core::ptr::null_mut(),
            }
        }
    }
}
