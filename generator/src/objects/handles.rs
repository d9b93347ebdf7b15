//! The handle types, which retain and release themselves.

use crate::context::{Context, Kind, doc};
use crate::layout::safety;
use clbind_registry::api::Handle;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

pub(super) fn handle(cx: &Context, key: &str, handle: &Handle, cfg: TokenStream) -> TokenStream {
    let (name, raw) = (cx.root(Kind::Handle, key), cx.sys(key));
    let state = format_ident!("{name}State");
    let state = if handle.stateful {
        quote!(state::#state)
    } else {
        quote!(())
    };
    let [retain, release] = [0, 1].map(|which| {
        counting(
            cx,
            handle,
            handle
                .counting
                .as_ref()
                .map(|commands| commands[which].as_str()),
        )
    });
    let (summary, outlives) = match handle.counting {
        Some(_) => (
            "Clones share one reference, which the last of them releases.",
            "",
        ),
        None => (
            "It is not counted: it lives as long as the object that it came from.",
            " It must stay so while the result is used.",
        ),
    };
    let docs = cx.type_docs(key, &format!("A `{key}`.\n\n{summary}"));
    let zeroing_note = (key == "cl_mem").then(|| {
        doc("\nIf the memory has yet to be zeroed, this does that first and waits. It gives null if zeroing fails.")
    });
    // A device prints its name, which `objects/device.rs` asks the driver for.
    let debug = (key != "cl_device_id").then(|| quote!(Debug,));
    let aliases = handle.counting.iter().flatten();
    let contract = safety(&format!(
        "`raw` must be null, which is an error, or a live `{key}` of `platform`.{outlives}"
    ));
    quote! {
        #docs
        #(#[doc(alias = #aliases)])*
        #cfg
        #[derive(Clone, #debug PartialEq, Eq, Hash)]
        pub struct #name(pub(crate) handle::Handle<#state>);

        #cfg
        impl #name {
            /// The raw handle, which stays valid while `self` does.
            #zeroing_note
            #[inline]
            pub fn as_raw(&self) -> sys::#raw { self.0.raw_for_user() }

            /// Wraps a raw handle. The caller keeps any reference that it has.
            #contract
            #[inline]
            pub unsafe fn from_raw(platform: crate::Platform, raw: sys::#raw) -> Result<Self> {
                /// SAFETY: `raw` is null, or a live object of this kind on `platform`.
                unsafe { handle::Kind::share(platform, raw.cast()) }
            }

            /// The platform whose functions take this object.
            #[inline]
            #[allow(dead_code)]
            pub(crate) fn cached_platform(&self) -> crate::Platform { self.0.platform() }
        }

        #cfg
        #[allow(unused_variables)]
        impl handle::Kind for #name {
            type State = #state;

            #[inline]
            fn wrap(handle: handle::Handle<#state>) -> Self { Self(handle) }

            #[inline]
            unsafe fn retain(cl: &sys::Functions, raw: *mut c_void) -> Result<()> { #retain }

            #[inline]
            unsafe fn release(cl: crate::objects::support::functions_ref::FunctionsRef, raw: *mut c_void) -> Result<()> { #release }
        }
    }
}

fn counting(cx: &Context, handle: &Handle, command: Option<&str>) -> TokenStream {
    let Some(command) = command.filter(|command| cx.api.commands.contains_key(*command)) else {
        return quote!(Ok(()));
    };
    let (cfg, command) = (
        cx.cfg(&cx.api.commands[command].gate, &handle.gate),
        cx.sys(command),
    );
    quote! {
        /// SAFETY: `raw` is a live object of this kind, and `cl` its platform's table.
        #cfg
        unsafe { cl.#command(raw.cast())? };
        Ok(())
    }
}
