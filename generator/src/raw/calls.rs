//! The methods of `sys::Functions`: each command with its error code made a `Result`.

use crate::context::{Context, Kind, doc, locals};
use crate::layout::safety;
use clbind_registry::api::{Command, Definition, Failure, Ty, Variable};
use clbind_registry::c::Scalar;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

pub(super) fn call(cx: &Context, name: &str, command: &Command, cfg: TokenStream) -> TokenStream {
    let (inputs, returns) = (command.inputs(), &command.prototype.returns);
    let params = locals(inputs.iter().map(|param| &param.name));
    let types = inputs.iter().map(|param| cx.ty(&param.ty));
    let has_result = command.failure != Failure::Returned && *returns != Ty::Void;
    let returns = if has_result {
        cx.ty(returns)
    } else {
        quote!(())
    };
    let (result, shown) = if has_result {
        (
            quote!(result),
            traced(cx, &command.prototype.returns, quote!(result)),
        )
    } else {
        (quote!(()), quote!(()))
    };
    let shown = if has_result {
        quote!(Some(&#shown))
    } else {
        quote!(None)
    };
    let (before, invoke, code, after) = match command.failure {
        Failure::Returned => (
            None,
            quote!(let code = unsafe { function(#(#params),*) };),
            quote!(Some(code)),
            quote!(check(#name, code)),
        ),
        Failure::LastParam => (
            Some(quote!(let mut code = 0;)),
            quote!(let #result = unsafe { function(#(#params,)* &mut code) };),
            quote!(Some(code)),
            quote!(check(#name, code)?; Ok(#result)),
        ),
        Failure::Unchecked => (
            None,
            quote!(let #result = unsafe { function(#(#params),*) };),
            quote!(None),
            quote!(Ok(#result)),
        ),
    };
    let arguments = inputs
        .iter()
        .zip(&params)
        .map(|(input, param)| argument(cx, input, param));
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
            let Some(function) = self.#slot else { return Err(Error::missing(#name)) };
            #before
            #[cfg(feature = "trace")]
            let call = crate::raw::trace::Call::start(#name, &[#(#arguments),*]);
            /// SAFETY: the caller's promise.
            #invoke
            #[cfg(feature = "trace")]
            call.finish(#code, #shown);
            #after
        }
    }
}

/// A parameter's name and value, for the trace.
fn argument(cx: &Context, input: &Variable, param: &Ident) -> TokenStream {
    let name = &input.name;
    let value = match &input.ty {
        // A string's length may be another parameter, in which case it need not be terminated.
        Ty::Pointer { to, to_const: true }
            if **to == Ty::Scalar(Scalar::Char) && is_terminated(name) =>
        {
            quote!(crate::raw::trace::Text(#param))
        }
        ty => traced(cx, ty, quote!(#param)),
    };
    quote!((#name, &#value))
}

/// Names and options are always C strings.
fn is_terminated(param: &str) -> bool {
    ["name", "names", "options", "symbol"]
        .iter()
        .any(|suffix| param.ends_with(suffix))
}

fn traced(cx: &Context, ty: &Ty, value: TokenStream) -> TokenStream {
    let definition = cx
        .api
        .underlying(ty)
        .name()
        .map(|name| &cx.api.types[name].definition);
    match ty.name().filter(|name| cx.api.groups.contains_key(*name)) {
        Some(key) => {
            let group = cx.root(Kind::Group, key);
            quote!(crate::#group::from_raw(#value))
        }
        None if matches!(definition, Some(Definition::Vector { .. })) => quote!(#value.s),
        None => value,
    }
}
