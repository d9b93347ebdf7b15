//! A table for each extension with commands, and its typed wrappers.

use super::arguments::{Call, result};
use super::values;
use crate::context::{Context, aliased, doc, prose};
use crate::layout::{Item, safety};
use crate::naming::{Scope, command_words, ident};
use crate::reserved::IMPORTED;
use clbind_registry::api::{Command, Implementer, OwnerId, Role, Shape, Ty, Wrapper};
use clbind_registry::c::Scalar;
use clbind_registry::{Api, Revision};
use heck::ToUpperCamelCase;
use proc_macro2::{Literal, TokenStream};
use quote::quote;
use std::collections::BTreeMap;

/// An extension's commands, with the names of its table and of its wrappers.
pub(crate) struct Table<'a> {
    pub name: String,
    pub commands: Vec<(&'a str, &'a Command)>,
    /// Each wrapper's method, by its command.
    pub methods: Vec<(&'a str, String)>,
}

pub(crate) fn tables<'a>(api: &'a Api) -> BTreeMap<OwnerId, Table<'a>> {
    let mut commands: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (name, command) in &api.commands {
        if let Some(owner) = command
            .owner
            .filter(|owner| api.owners[*owner].version.is_none())
        {
            commands
                .entry(owner)
                .or_default()
                .push((name.as_str(), command));
        }
    }
    let mut names = Scope::reserving(IMPORTED);
    let tables = commands.into_iter().map(|(owner, commands)| {
        let extension = &api.owners[owner].name["cl_".len()..];
        let vendor = extension
            .split('_')
            .next()
            .unwrap_or_default()
            .to_lowercase();
        let mut scope =
            Scope::reserving(&["clone", "for_platform", "new", "new_unchecked", "platform"]);
        let methods = commands.iter().filter_map(|(command, _)| {
            // The table's name has the vendor, so its methods need not.
            let stem = if command.to_lowercase().ends_with(&vendor) {
                &command[..command.len() - vendor.len()]
            } else {
                command
            };
            let short = api
                .wrappers
                .get(*command)?
                .name
                .clone()
                .unwrap_or_else(|| command_words(stem));
            Some((
                *command,
                scope.claim_either(&short, &command_words(command)),
            ))
        });
        (
            owner,
            Table {
                name: names.claim(&extension.to_upper_camel_case()),
                methods: methods.collect(),
                commands,
            },
        )
    });
    tables.collect()
}

pub(super) fn items<'a>(cx: &'a Context<'a>) -> Vec<Item<'a>> {
    let mut items = Vec::new();
    for (owner, table) in &cx.tables {
        items.push(Item::new(&cx.api.owners.gate(*owner), move |cfg| {
            definition(cx, *owner, table, cfg)
        }));
        for (command, method) in &table.methods {
            let wrapper = &cx.api.wrappers[*command];
            let gate = cx
                .api
                .owners
                .and(&wrapper.gate, &cx.api.owners.gate(*owner));
            items.push(
                Item::new(&gate, move |cfg| {
                    method_for(cx, command, wrapper, method, cfg)
                })
                .inside(format!("ext::{}", table.name)),
            );
        }
    }
    items
}

fn version(revision: Revision) -> TokenStream {
    let parts = [revision.major, revision.minor, revision.patch].map(Literal::u32_unsuffixed);
    quote!(Version::new(#(#parts),*))
}

fn definition(cx: &Context, id: OwnerId, table: &Table, cfg: TokenStream) -> TokenStream {
    let (owner, gate, name) = (
        &cx.api.owners[id],
        cx.api.owners.gate(id),
        ident(&table.name),
    );
    let (revisions, accepted) = match owner.abi {
        None => (quote!(extension::Revisions::Any), "any revision".to_owned()),
        Some(abi) => {
            let from = version(abi.from);
            match abi.to {
                Some(to) => {
                    let text = if to == abi.from {
                        format!("revision {to}")
                    } else {
                        format!("revisions {} to {to}", abi.from)
                    };
                    let to = version(to);
                    (quote!(extension::Revisions::Range(#from, #to)), text)
                }
                None => {
                    let major = Literal::u32_unsuffixed(abi.major);
                    (
                        quote!(extension::Revisions::ThroughMajor(#from, #major)),
                        format!("revisions {} to {}.x", abi.from, abi.major),
                    )
                }
            }
        }
    };
    // A driver need not have what is deprecated, what needs a newer version, or what only a loader calls.
    let required = table.commands.iter().filter(|(_, command)| {
        command.deprecated.is_none()
            && command.implementer != Some(Implementer::Driver)
            && cx.api.owners.implies(&gate, &command.gate)
    });
    let slots = required.map(|(command, _)| {
        let slot = cx.sys(command);
        quote!((#command, cl.#slot.is_some()))
    });
    let from_library = table.commands.iter().all(|(_, command)| {
        matches!(
            command.implementer,
            Some(Implementer::Loader | Implementer::Layer)
        )
    });
    let (extension, advertised) = (
        &owner.name,
        if from_library {
            &[][..]
        } else {
            &owner.advertised_as
        },
    );
    let experimental = if owner.experimental {
        " The extension is experimental."
    } else {
        ""
    };
    let docs = aliased(
        &format!("The commands of `{extension}` on one platform, at {accepted}.{experimental}"),
        extension,
    );
    quote! {
        #docs
        #cfg
        #[derive(Clone, Copy, Debug)]
        pub struct #name(crate::Platform);

        #cfg
        impl #name {
            const NEEDS: extension::Needs = extension::Needs {
                extension: #extension,
                advertised_as: &[#(#advertised),*],
                revisions: #revisions,
            };

            /// The table for `device`, if it has the extension at an accepted revision.
            #[inline]
            pub fn new(device: &crate::Device) -> Result<Self> {
                Self::NEEDS.check_device(device)?;
                /// SAFETY: the revision has just been checked.
                unsafe { Self::new_unchecked(device.cached_platform()) }
            }

            /// The table for `platform`, if it or one of its devices has the extension, and none has it
            /// at another revision.
            #[inline]
            pub fn for_platform(platform: crate::Platform) -> Result<Self> {
                Self::NEEDS.check_platform(platform)?;
                /// SAFETY: the revision has just been checked.
                unsafe { Self::new_unchecked(platform) }
            }

            /// The table for `platform` at whatever revision, if the commands are there.
            ///
            /// # Safety
            /// Each command that is then called must have the registry's signature in this driver.
            #[inline]
            #[allow(unused_variables)]
            pub unsafe fn new_unchecked(platform: crate::Platform) -> Result<Self> {
                let cl = platform.functions();
                Self::NEEDS.check_commands(&[#(#slots),*])?;
                Ok(Self(platform))
            }

            /// The platform whose commands these are.
            #[inline]
            pub fn platform(&self) -> crate::Platform { self.0 }
        }
    }
}

fn method_for(
    cx: &Context,
    command: &str,
    wrapper: &Wrapper,
    name: &str,
    cfg: TokenStream,
) -> TokenStream {
    let mut call = Call::new(cx, &wrapper.arguments);
    let (slot, arguments) = (cx.sys(command), &call.arguments);
    let invoke = quote!(driver.functions().#slot(#(#arguments),*));
    let filled = wrapper
        .arguments
        .iter()
        .find_map(|argument| match &argument.role {
            Role::Filled(shape) => Some(shape),
            _ => None,
        });
    let invoke = match (filled, &wrapper.returns) {
        (Some(shape), _) => {
            let in_bytes = wrapper.arguments[arguments.len() - 3].ty == Ty::Scalar(Scalar::Usize);
            let (read, names) = (
                if in_bytes {
                    quote!(array)
                } else {
                    quote!(counted)
                },
                &arguments[arguments.len() - 3..],
            );
            let element = values::owned(cx, shape);
            let value = match (shape, values::converter(cx, shape)) {
                (Shape::Handle(_), _) => quote!(marshal::own_all(driver, result)?),
                (_, Some(convert)) => quote!(result.into_iter().map(#convert).collect()),
                (_, None) => quote!(result),
            };
            call.results.push((quote!(Vec<#element>), value));
            quote!(let result = crate::raw::library::reply::#read(&|#(#names),*| #invoke)?;)
        }
        (None, Some(shape)) => {
            call.results.insert(
                0,
                (values::owned(cx, shape), result(cx, shape, quote!(result))),
            );
            quote!(let result = #invoke?;)
        }
        (None, None) => quote!(#invoke?;),
    };
    let (types, values): (Vec<_>, Vec<_>) = call.results.iter().cloned().unzip();
    let (returns, value) = match (&types[..], &values[..]) {
        ([ty], [value]) => (ty.clone(), value.clone()),
        _ => (quote!((#(#types),*)), quote!((#(#values),*))),
    };
    let (docs, reason) = documentation(cx, command, wrapper);
    let qualifier = wrapper.safe.is_none().then(|| quote!(unsafe));
    let check_values = wrapper.safe.is_some().then_some(&call.check_values);
    let name = ident(name);
    let params = call.declarations();
    let prepare = &call.prepare;
    quote! {
        #docs
        #cfg
        #[inline]
        pub #qualifier fn #name(&self, #params) -> Result<#returns> {
            let driver = self.0;
            #check_values
            #prepare
            #reason
            unsafe {
                #invoke
                Ok(#value)
            }
        }
    }
}

/// A wrapper's documentation, and the comment on its `unsafe` block.
fn documentation(cx: &Context, name: &str, wrapper: &Wrapper) -> (TokenStream, TokenStream) {
    let command = &cx.api.commands[name];
    let mut text = format!(
        "Calls `{name}`. {}",
        cx.provenance(name, command.owner, command.deprecated)
    );
    let returned = wrapper.arguments.iter().filter(|argument| {
        matches!(argument.role, Role::Out(_) | Role::Filled(_)) && !argument.optional
    });
    let returned: Vec<_> = returned
        .map(|argument| format!("`{}`", argument.name))
        .collect();
    if !returned.is_empty() {
        text += &format!(
            "\n\nReturns what the command writes to {}.",
            returned.join(" and ")
        );
    }
    let mut docs = aliased(&text, name);
    if let Some(reason) = &wrapper.safe {
        return (docs, doc(&format!("SAFETY: {}.", prose(reason))));
    }
    docs.extend(safety(
        "The arguments must be as the extension requires, and all that they refer to must stay valid\n\
         until the command has run. clbind does not track the command, so the caller must order it\n\
         against every other use of the memory and the kernels that it touches.",
    ));
    (
        docs,
        doc(
            "SAFETY: the table's revision fixes the signature, and the caller keeps the arguments valid and ordered.",
        ),
    )
}
