//! The mock driver's entries: each hands its arguments to the one function that serves all calls.

use crate::Files;
use crate::context::{Context, locals};
use crate::render::{self, File};
use clbind_registry::api::{Definition, Ty};
use clbind_registry::c::Scalar;
use proc_macro2::{Literal, TokenStream};
use quote::quote;

pub(crate) fn files(cx: &Context) -> Result<Files, String> {
    let file = |name, emit: fn(&Context) -> TokenStream| File {
        path: format!("tests/mock-driver/src/generated/{name}.rs"),
        emit: Box::new(move || emit(cx)),
    };
    render::all(&[file("mod", tables), file("entries", entries)])
}

fn entries(cx: &Context) -> TokenStream {
    let commands = cx.api.commands.iter().enumerate();
    let entries = commands.map(|(index, (name, command))| {
        let (name, index) = (cx.sys(name), Literal::usize_unsuffixed(index));
        let signature = cx.signature(&command.prototype);
        let arguments = locals(command.prototype.params.iter().map(|param| &param.name));
        quote! {
            pub unsafe extern "system" fn #name<const PLATFORM: usize> #signature {
                /// SAFETY: the index and the return type are this command's.
                unsafe { enter(PLATFORM, #index, &[#(word(#arguments)),*]) }
            }
        }
    });
    quote! {
        //! A function for each command, with an address of its own for each platform.
        #![allow(non_snake_case, clippy::too_many_arguments)]

        use crate::entry::{enter, word};
        use clbind::sys;
        use core::ffi::{c_char, c_void};

        #(#entries)*
    }
}

fn tables(cx: &Context) -> TokenStream {
    let commands = cx.api.commands.iter().map(|(name, command)| {
        let since = match command.owner.and_then(|owner| cx.api.owners[owner].version) {
            Some(version) => {
                let numbers = [version.major, version.minor].map(Literal::u32_unsuffixed);
                quote!(Some((#(#numbers),*)))
            }
            None => quote!(None),
        };
        let returns = spelling(&command.prototype.returns);
        let parameters = command.prototype.params.iter().map(|param| {
            let (name, c_type) = (&param.name, spelling(&param.ty));
            quote!((#name, #c_type))
        });
        let entry = cx.sys(name);
        quote!(Command {
            name: #name,
            since: #since,
            returns: #returns,
            parameters: &[#(#parameters),*],
            entries: [entries::#entry::<0> as _, entries::#entry::<1> as _],
        })
    });
    let slots = cx.api.types.values().flat_map(|ty| match &ty.definition {
        Definition::Dispatch(slots) => &slots[..],
        _ => &[],
    });
    quote! {
        //! What the registry says of the commands.

        mod entries;

        use crate::call::Command;

        /// Every command, at the index that its entry passes on.
        pub static COMMANDS: &[Command] = &[#(#commands),*];

        /// The slots of the table through which an ICD loader calls a driver.
        pub const DISPATCH_ORDER: &[&str] = &[#(#slots),*];
    }
}

/// A type in C, as far as the mock tells types apart.
fn spelling(ty: &Ty) -> String {
    match ty {
        Ty::Void => "void".into(),
        Ty::Named(name) => name.clone(),
        Ty::Scalar(Scalar::Char) => "char".into(),
        Ty::Scalar(Scalar::Usize) => "size_t".into(),
        Ty::Scalar(_) => "number".into(),
        Ty::Pointer { to, to_const: true } => format!("const {}*", spelling(to)),
        Ty::Pointer { to, .. } | Ty::Array(to, _) => format!("{}*", spelling(to)),
        Ty::Function(_) => "function".into(),
    }
}
