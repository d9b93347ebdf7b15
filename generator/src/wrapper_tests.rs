//! A test for each extension wrapper, which calls it on the mock with a different value in each place.

use crate::context::{Context, Kind, locals};
use crate::naming::{Scope, command_words, ident};
use crate::{Files, render};
use clbind_registry::Revision;
use clbind_registry::api::{Argument, Failure, Role, Shape, Wrapper};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

pub(crate) fn files(cx: &Context) -> Result<Files, String> {
    let path = "tests/tests/mock/generated/mod.rs";
    Ok(Files::from([(path.into(), render::text(all(cx))?)]))
}

fn all(cx: &Context) -> TokenStream {
    let mut scope = Scope::default();
    let (mut names, mut tests) = (Vec::new(), Vec::new());
    for table in cx.tables.values() {
        // The loader answers its own commands, so the mock never sees them.
        for (command, method) in table
            .methods
            .iter()
            .filter(|(command, _)| cx.api.commands[*command].implementer.is_none())
        {
            let name = scope.claim_ident(&command_words(command));
            tests.push(test(
                cx,
                &name,
                command,
                &ident(&table.name),
                &ident(method),
            ));
            names.push(name);
        }
    }
    let extensions = cx.tables.keys().map(|owner| {
        let owner = &cx.api.owners[*owner];
        let (name, revision) = (
            &owner.name,
            owner.revision.unwrap_or(Revision {
                major: 1,
                minor: 0,
                patch: 0,
            }),
        );
        let revision =
            [revision.major, revision.minor, revision.patch].map(Literal::u32_unsuffixed);
        quote!((#name, [#(#revision),*]))
    });
    quote! {
        //! A call of every extension wrapper.
        #![allow(non_snake_case, unused_unsafe)]

        use crate::wrappers::{Expected, Fixture, address, made_up};
        use clbind::*;
        use clbind_tests::TestResult;

        /// Each extension that has commands, at the registry's revision.
        pub const EXTENSIONS: &[(&str, [u32; 3])] = &[#(#extensions),*];

        /// The tests.
        pub const WRAPPERS: &[fn(&Fixture) -> TestResult] = &[#(#names),*];

        #(#tests)*
    }
}

fn test(cx: &Context, name: &Ident, command: &str, table: &Ident, method: &Ident) -> TokenStream {
    let wrapper = &cx.api.wrappers[command];
    let variables = locals(wrapper.arguments.iter().map(|argument| &argument.name));
    let (mut setup, mut passed, mut expected) = (Vec::new(), Vec::new(), Vec::new());
    for (at, (argument, variable)) in wrapper.arguments.iter().zip(&variables).enumerate() {
        let (value, check) = sample(cx, wrapper, at, variable);
        let label = &argument.name;
        expected.push(quote!((#label, #check)));
        let Some((value, pass)) = value else { continue };
        let mutable =
            matches!(argument.role, Role::SliceOut(_) | Role::Out(_)).then(|| quote!(mut));
        setup.push(quote!(let #mutable #variable = #value;));
        passed.push(if argument.optional {
            quote!(Some(#pass))
        } else {
            pass
        });
    }
    let can_fail = cx.api.commands[command].failure != Failure::Unchecked;
    // The mock reports any object that is then not released.
    let is_object = |shape: &Shape| matches!(shape, Shape::Handle(_));
    let gives_object = wrapper.returns.iter().any(is_object)
        || wrapper.arguments.iter().any(|argument| matches!(&argument.role, Role::Out(shape) if is_object(shape) && !argument.optional));
    let again = gives_object.then(|| quote!(fixture.succeed(#command, call)?;));
    quote! {
        fn #name(fixture: &Fixture) -> TestResult {
            let table = ext::#table::for_platform(fixture.platform)?;
            #(#setup)*
            let expected = Vec::from([#(#expected),*]);
            let call: &mut dyn FnMut() -> Result<()> = &mut || {
                /// SAFETY: the mock reads through no made-up pointer.
                let result = unsafe { table.#method(#(#passed),*) };
                result.map(drop)
            };
            fixture.check(#command, #can_fail, expected, call);
            #again
            Ok(())
        }
    }
}

/// The value for an argument and how to pass it, if the caller gives one, and what must arrive.
fn sample(
    cx: &Context,
    wrapper: &Wrapper,
    at: usize,
    variable: &Ident,
) -> (Option<(TokenStream, TokenStream)>, TokenStream) {
    let Argument { role, optional, .. } = &wrapper.arguments[at];
    let (position, number) = (
        Literal::usize_unsuffixed(at),
        Literal::usize_unsuffixed(100 + at),
    );
    let object = |key, nth: usize| {
        let (ty, nth) = (cx.root(Kind::Handle, key), Literal::usize_unsuffixed(nth));
        quote!(fixture.object::<#ty>(#nth))
    };
    let counter = wrapper
        .arguments
        .iter()
        .position(|other| matches!(&other.role, Role::Count(counted) if counted.contains(&at)));
    // Neighbouring lists get different lengths.
    let length = |counter: usize| {
        1 + wrapper.arguments[..counter]
            .iter()
            .filter(|other| matches!(other.role, Role::Count(_)))
            .count()
    };
    let len = Literal::usize_unsuffixed(counter.map_or(0, length));
    let (by_value, by_reference) = (quote!(#variable), quote!(&#variable));
    let (bits, same_array) = (
        quote!(Expected::Bits(#number)),
        quote!(Expected::Bits(address(#variable.as_ptr()))),
    );
    let same_handle = quote!(Expected::Bits(address(#variable.as_raw())));
    let (value, pass, check) = match role {
        Role::Value(Shape::Handle(key)) => (object(key, at), by_value, same_handle),
        Role::Value(Shape::Platform) => (quote!(fixture.platform), by_value, same_handle),
        Role::Value(Shape::Bool) => (quote!(true), by_value, quote!(Expected::Bits(1))),
        // A safe wrapper takes only values that are defined.
        Role::Value(Shape::Group(key)) => {
            let values = cx.api.groups[key].members.iter().map(|member| member.value);
            let mut values = values.filter_map(|value| u64::try_from(value).ok()).cycle();
            let value = values.nth(at).map_or(number, Literal::u64_unsuffixed);
            (
                quote!(made_up(#value)),
                by_value,
                quote!(Expected::Bits(#value)),
            )
        }
        Role::Value(_) => (quote!(made_up(#number)), by_value, bits),
        Role::Text => (quote!(c"text"), by_value, same_array),
        Role::List(key) => {
            let list = cx.root(Kind::List, key);
            let value = quote!({
                /// SAFETY: the mock does not read the list.
                unsafe { #list::new().with_raw(#number, &[#position]) }
            });
            let copied = cx.api.lists[key].platform_key().is_some();
            (
                value,
                by_reference,
                if copied {
                    quote!(Expected::Pointer)
                } else {
                    same_array
                },
            )
        }
        Role::Record(_) => (
            quote!(Default::default()),
            by_reference,
            quote!(Expected::Pointer),
        ),
        Role::Fixed(_, len) => {
            let len = Literal::usize_unsuffixed(*len);
            (quote!([made_up(#number); #len]), by_reference, same_array)
        }
        Role::Slice(Shape::Handle(key)) => {
            let objects = (at..at + counter.map_or(0, length)).map(|nth| object(key, nth));
            (
                quote!([#(#objects),*]),
                by_reference,
                quote!(Expected::Handles(#variable.map(|it| address(it.as_raw())).into())),
            )
        }
        Role::Slice(_) => (quote!([made_up(#number); #len]), by_reference, same_array),
        Role::SliceOut(_) => (
            quote!([made_up(#number); #len]),
            quote!(&mut #variable),
            same_array,
        ),
        Role::Out(_) if *optional => (
            quote!(made_up(0)),
            quote!(&mut #variable),
            quote!(Expected::Bits(address(&raw const #variable))),
        ),
        Role::Count(_) => {
            let count = Literal::usize_unsuffixed(length(at));
            return (None, quote!(Expected::Bits(#count)));
        }
        Role::Out(_) | Role::Found => return (None, quote!(Expected::Pointer)),
        // The first call only asks how many there are.
        Role::Capacity | Role::Filled(_) => return (None, quote!(Expected::Bits(0))),
    };
    (Some((value, pass)), check)
}
