//! One value, in Rust and in C.

use crate::context::{Context, Kind};
use clbind_registry::api::Shape;
use proc_macro2::TokenStream;
use quote::quote;

/// The type of a value that is returned or stored.
pub(super) fn owned(cx: &Context, shape: &Shape) -> TokenStream {
    let name = match shape {
        Shape::Number(ty) | Shape::Raw(ty) => return cx.plain(ty),
        Shape::Bool => return quote!(bool),
        Shape::Version => return quote!(Version),
        Shape::Platform => return quote!(crate::Platform),
        Shape::Group(key) => cx.root(Kind::Group, key),
        Shape::Handle(key) => cx.root(Kind::Handle, key),
        Shape::Record(key) => cx.root(Kind::Record, key),
    };
    quote!(crate::#name)
}

/// The type of a value that is passed in.
pub(super) fn borrowed(cx: &Context, shape: &Shape) -> TokenStream {
    let ty = owned(cx, shape);
    if matches!(shape, Shape::Handle(_)) {
        quote!(&#ty)
    } else {
        ty
    }
}

/// The C value of `value`.
pub(super) fn to_raw(shape: &Shape, value: TokenStream) -> TokenStream {
    match shape {
        Shape::Number(_) | Shape::Raw(_) => value,
        Shape::Bool => quote!(#value.into()),
        Shape::Record(_) => quote!(#value.to_raw()),
        Shape::Version | Shape::Platform | Shape::Group(_) | Shape::Handle(_) => {
            quote!(#value.as_raw())
        }
    }
}

/// The function that makes a value of its C value, where one is needed and there is no object to own.
pub(super) fn converter(cx: &Context, shape: &Shape) -> Option<TokenStream> {
    match shape {
        Shape::Bool => Some(quote!(marshal::is_true)),
        Shape::Version | Shape::Group(_) | Shape::Record(_) => {
            let ty = owned(cx, shape);
            Some(quote!(#ty::from_raw))
        }
        Shape::Number(_) | Shape::Raw(_) | Shape::Platform | Shape::Handle(_) => None,
    }
}

/// The value of the C value `raw`.
pub(super) fn from_raw(cx: &Context, shape: &Shape, raw: TokenStream) -> TokenStream {
    converter(cx, shape).map_or(raw.clone(), |convert| quote!(#convert(#raw)))
}
