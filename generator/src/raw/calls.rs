//! The methods of `sys::Functions`: each command with its error code made a `Result`.

use crate::context::{Context, Kind, doc, locals};
use crate::layout::safety;
use crate::render::expression_macro;
use clbind_registry::api::{Command, Definition, Failure, Ty, Variable};
use clbind_registry::c::Scalar;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

pub(super) fn call(cx: &Context, name: &str, command: &Command, cfg: TokenStream) -> TokenStream {
    let (inputs, returned) = (command.inputs(), &command.prototype.returns);
    // The function is bound to the command's name, which the trace takes from there.
    let mut params = locals(
        [name]
            .into_iter()
            .chain(inputs.iter().map(|param| &*param.name)),
    );
    let function = params.remove(0);
    let types = inputs.iter().map(|param| cx.ty(&param.ty));
    let arguments = inputs
        .iter()
        .zip(&params)
        .map(|(input, param)| argument(cx, input, param));
    let (result, returns) = if command.failure == Failure::Returned || *returned == Ty::Void {
        (quote!(()), quote!(()))
    } else {
        (quote!(result), cx.ty(returned))
    };
    let shown = shown_as(cx, returned);
    let (before, binding, call, after) = match command.failure {
        Failure::Returned => (
            None,
            &quote!(code),
            quote!(#function(#(#arguments),*) as ErrorCode),
            quote!(check(#name, code)),
        ),
        Failure::LastParam => (
            Some(quote!(let mut code = 0;)),
            &result,
            quote!(#function(#(#arguments,)* &mut code) #shown),
            quote!(check(#name, code)?; Ok(#result)),
        ),
        Failure::Unchecked => (
            None,
            &result,
            quote!(#function(#(#arguments),*) #shown),
            quote!(Ok(#result)),
        ),
    };
    let traced = expression_macro("traced");
    let provenance = doc(&cx.provenance(name, command.owner, command.deprecated));
    let (contract, slot) = (
        safety("The arguments must be as the specification requires."),
        cx.sys(name),
    );
    quote! {
        #provenance
        #contract
        #cfg
        #[inline]
        pub unsafe fn #slot(&self, #(#params: #types),*) -> Result<#returns> {
            let Some(#function) = self.#slot else { return Err(Error::missing(#name)) };
            #before
            /// SAFETY: the slot holds this command, and the caller passes what the specification requires.
            let #binding = unsafe { #traced(#call) };
            #after
        }
    }
}

/// A parameter as `traced!` takes it.
fn argument(cx: &Context, input: &Variable, param: &Ident) -> TokenStream {
    let shown = match &input.ty {
        // A string's length may be another parameter, in which case it need not be terminated.
        Ty::Pointer { to, to_const: true }
            if **to == Ty::Scalar(Scalar::Char) && is_terminated(&input.name) =>
        {
            Some(quote!(as str))
        }
        ty => shown_as(cx, ty),
    };
    quote!(#param #shown)
}

/// Names and options are always C strings.
fn is_terminated(param: &str) -> bool {
    ["name", "names", "options", "symbol"]
        .iter()
        .any(|suffix| param.ends_with(suffix))
}

/// How the trace shows a value of this type, unless its own `Debug` will do.
fn shown_as(cx: &Context, ty: &Ty) -> Option<TokenStream> {
    let definition = cx
        .api
        .underlying(ty)
        .name()
        .map(|name| &cx.api.types[name].definition);
    match ty.name().filter(|name| cx.api.groups.contains_key(*name)) {
        Some(key) => {
            let group = cx.root(Kind::Group, key);
            Some(quote!(as #group))
        }
        None if matches!(definition, Some(Definition::Vector { .. })) => Some(quote!(as array)),
        None => None,
    }
}
