//! A private method for each query command, and a getter for each of its queries.

use super::arguments::{Call, any_raw};
use super::values;
use crate::context::{Context, Kind, doc};
use crate::layout::{Item, safety};
use crate::naming::{Scope, command_words, ident};
use clbind_registry::api::{Query, QueryCommand, Receiver, Reply, Shape, Ty};
use clbind_registry::c::Scalar;
use heck::ToUpperCamelCase;
use proc_macro2::{Literal, TokenStream};
use quote::quote;
use std::collections::BTreeMap;

/// A query command with the names of its methods.
pub(crate) struct Methods<'a> {
    pub command: &'a str,
    pub info: &'a QueryCommand,
    /// The type that has them.
    pub target: String,
    /// The private method that starts a query.
    pub start: String,
    /// For each query, its getter and the getter of its split form.
    pub getters: Vec<(String, Option<String>)>,
}

pub(crate) fn methods<'a>(cx: &Context<'a>) -> Vec<Methods<'a>> {
    let mut scopes = BTreeMap::new();
    let all = cx.api.queries.iter().map(|(command, info)| {
        let target = match &info.receiver {
            Receiver::Platform | Receiver::Driver => "Platform".to_owned(),
            Receiver::Handle(key) => cx.root(Kind::Handle, key).to_string(),
            Receiver::View(name) => name.to_upper_camel_case(),
        };
        let scope = scopes.entry(target.clone()).or_insert_with(|| {
            Scope::reserving(&["as_raw", "clone", "cached_platform", "describe", "from_raw"])
        });
        let words = command_words(command);
        let start = scope.claim(words.strip_prefix("get_").unwrap_or(&words));
        let getters = info.queries.iter().map(|query| {
            let getter = scope.claim_either(
                &query.stem.short.to_lowercase(),
                &query.stem.full.to_lowercase(),
            );
            let Reply::Name(Some(split)) = &query.reply else {
                return (getter, None);
            };
            (getter, Some(scope.claim(&split.name)))
        });
        Methods {
            command,
            info,
            getters: getters.collect(),
            target,
            start,
        }
    });
    all.collect()
}

pub(super) fn items<'a>(cx: &'a Context<'a>) -> Vec<Item<'a>> {
    let mut items = Vec::new();
    for Methods {
        command,
        info,
        target,
        start,
        getters,
    } in methods(cx)
    {
        if !info.call_by_hand {
            let name = start.clone();
            let emit = move |cfg| starter(cx, command, info, &name, cfg);
            items.push(Item::new(&info.gate, emit).inside(target.clone()));
        }
        for (query, (name, split)) in info
            .queries
            .iter()
            .zip(getters)
            .filter(|(query, _)| !query.overridden && !matches!(query.reply, Reply::ByHand))
        {
            let start = start.clone();
            let emit = move |cfg: TokenStream| {
                let getter =
                    |name: &str, split| getter(cx, command, query, [name, &start], split, &cfg);
                [
                    Some(getter(&name, false)),
                    split.as_ref().map(|name| getter(name, true)),
                ]
                .into_iter()
                .flatten()
                .collect()
            };
            items.push(Item::new(&query.gate, emit).inside(target.clone()));
        }
    }
    items
}

fn starter(
    cx: &Context,
    command: &str,
    info: &QueryCommand,
    name: &str,
    cfg: TokenStream,
) -> TokenStream {
    let call = Call::new(cx, &info.arguments);
    let params = call.declarations();
    let Call {
        prepare, arguments, ..
    } = &call;
    let check_values = (!any_raw(&info.arguments)).then_some(&call.check_values);
    let receiver = (info.receiver != Receiver::Driver).then(|| match info.receiver {
        Receiver::Platform => quote!(self.as_raw(),),
        // `as_raw` would zero a memory object first, which a query does not need.
        _ => quote!(self.0.raw(),),
    });
    let (generics, input_param, input) = match info.takes_input {
        true => (
            Some(quote!(<T>)),
            Some(quote!(input: &[T])),
            Some(quote!(size_of_val(input), marshal::pointer(input).cast(),)),
        ),
        false => (None, None, None),
    };
    // An extension's own objects come from its table, which has checked the revision already.
    let owner = cx.api.commands[command]
        .owner
        .filter(|owner| cx.api.owners[*owner].abi.is_some_and(|abi| abi.major == 0));
    let is_core = |key: &String| cx.api.types[key].gate.is_always();
    let check = owner
        .filter(|_| !matches!(&info.receiver, Receiver::Handle(key) if !is_core(key)))
        .map(|owner| {
            let table = ident(&cx.tables[&owner].name);
            quote!(crate::ext::#table::for_platform(driver)?;)
        });
    let docs = doc(&format!("Starts a query of `{command}`."));
    let (name, command) = (ident(name), cx.sys(command));
    quote! {
        #docs
        #cfg
        #[inline]
        #[allow(dead_code)]
        pub(crate) fn #name #generics(&self, #params query: u32, #input_param)
            -> info::Query<impl Fn(usize, *mut c_void, *mut usize) -> Result<()>>
        {
            let driver = self.cached_platform();
            /// SAFETY: the objects are alive, the driver gets the room that it is told of, and each
            /// getter decodes the type that the overlay gives its query.
            unsafe {
                info::Query::new(driver, query, move |room, place, used| {
                    #check
                    #check_values
                    #prepare
                    driver.functions().#command(#receiver #(#arguments,)* query, #input room, place, used)
                })
            }
        }
    }
}

fn getter(
    cx: &Context,
    command: &str,
    query: &Query,
    [name, start]: [&str; 2],
    split: bool,
    cfg: &TokenStream,
) -> TokenStream {
    let info = &cx.api.queries[command];
    let call = Call::new(cx, &info.arguments);
    let (params, arguments) = (
        call.declarations(),
        call.params.iter().map(|(name, _)| name),
    );
    let (input_param, input) = match query.input.as_ref().map(|(ty, many)| (cx.plain(ty), many)) {
        Some((ty, many)) => {
            let (param, list) = match many {
                true => (quote!(input: &[#ty],), quote!(input)),
                false => (quote!(input: #ty,), quote!(&[input])),
            };
            match ty.to_string() == "usize" {
                true => (Some(param), Some(quote!(marshal::sizes(#list)?))),
                false => (Some(param), Some(list)),
            }
        }
        None => (None, info.takes_input.then(|| quote!(&[0u8; 0]))),
    };
    let dimensions = matches!(query.reply, Reply::Sizes).then(|| quote!(dimensions: usize));
    let (returns, decode) = decoder(cx, &query.reply, split);
    let summary = if split {
        format!("The entries of `{}`.", query.constant)
    } else {
        format!("Queries `{}`.", query.constant)
    };
    let docs = cx.constant_doc(&summary, &query.constant);
    let contract = any_raw(&info.arguments).then(|| {
        safety(&format!(
            "Each pointer must be one that `{command}` accepts."
        ))
    });
    let qualifier = contract.as_ref().map(|_| quote!(unsafe));
    // Some queries double as property keys, and have the wider type.
    let cast = (cx.api.scalar(&cx.api.constants[&query.constant].ty) != Some(Scalar::U32))
        .then(|| quote!(as u32));
    let (name, start, constant) = (ident(name), ident(start), cx.sys(&query.constant));
    quote! {
        #docs #contract #cfg
        #[inline]
        pub #qualifier fn #name(&self, #params #input_param #dimensions) -> Result<#returns> {
            self.#start(#(#arguments,)* sys::#constant #cast, #input) #decode
        }
    }
}

/// The result's type, and the calls on a `Query` that give it.
fn decoder(cx: &Context, reply: &Reply, split: bool) -> (TokenStream, TokenStream) {
    let owned = |shape| values::owned(cx, shape);
    match reply {
        Reply::One(shape) => {
            let unsigned = |ty: &Ty| cx.api.scalar(ty).is_some_and(Scalar::is_unsigned);
            let read = match shape {
                Shape::Bool => return (quote!(bool), quote!(.boolean())),
                Shape::Platform => quote!(.platform()),
                Shape::Handle(_) => quote!(.handle()),
                Shape::Version => quote!(.unsigned()),
                Shape::Number(ty) if unsigned(ty) => quote!(.unsigned()),
                Shape::Group(key) if unsigned(&cx.api.groups[key].ty) => quote!(.unsigned()),
                _ => quote!(.value()),
            };
            let convert = values::converter(cx, shape).into_iter();
            (owned(shape), quote!(#read #(.map(#convert))*))
        }
        Reply::Nullable(shape) => {
            let object = owned(shape);
            (quote!(Option<#object>), quote!(.optional_handle()))
        }
        Reply::Fixed(element, len) => {
            let (element, len) = (cx.plain(element), Literal::usize_unsuffixed(*len));
            (quote!([#element; #len]), quote!(.value()))
        }
        Reply::Many(shape) => {
            let (element, read) = match values::converter(cx, shape) {
                Some(convert) => (owned(shape), quote!(.array_of(#convert))),
                None if matches!(shape, Shape::Handle(_)) => (owned(shape), quote!(.handles())),
                None => (owned(shape), quote!(.array())),
            };
            (quote!(Vec<#element>), read)
        }
        Reply::Sizes => (quote!(Vec<usize>), quote!(.sizes(dimensions))),
        Reply::Name(Some(list)) if split => {
            let separator = list.at;
            (quote!(Vec<String>), quote!(.list(#separator)))
        }
        Reply::Name(_) => (quote!(String), quote!(.name())),
        Reply::Verbatim => (quote!(String), quote!(.text())),
        Reply::Strings => (quote!(Vec<String>), quote!(.c_strings())),
        Reply::ByHand => unreachable!("a hand-written getter is not generated"),
    }
}
