//! What every emitter needs: the Rust name of each item, types, `cfg`s and documentation.

use crate::exports::Exports;
use crate::naming::{Scope, ident};
use crate::objects::tables::{Table, tables};
use crate::reserved::{IMPORTED, IN_ROOT, IN_SYS, LOCALS};
use clbind_registry::api::{Gate, OwnerId, Prototype, Ty, Variable};
use clbind_registry::c::Scalar;
use clbind_registry::{Api, Deprecation};
use heck::ToUpperCamelCase;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;
use std::collections::{BTreeMap, HashMap};

const REGISTRY: &str = "https://registry.khronos.org/OpenCL/";

/// The kinds of type at the crate's root. One C name can have several.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Handle,
    Record,
    List,
    Group,
}

pub(crate) struct Context<'a> {
    pub api: &'a Api,
    sys: HashMap<&'a str, String>,
    root: HashMap<(Kind, &'a str), String>,
    modules: HashMap<OwnerId, String>,
    /// The module of items that several owners share.
    pub shared: String,
    /// The extensions that have commands.
    pub tables: BTreeMap<OwnerId, Table<'a>>,
}

impl<'a> Context<'a> {
    pub fn new(api: &'a Api, exports: &Exports) -> Self {
        let mut scope = Scope::reserving(&[IMPORTED, IN_SYS].concat());
        scope.reserve(&exports.sys);
        let c_names = api
            .types
            .keys()
            .chain(api.commands.keys())
            .chain(api.constants.keys())
            .chain(api.macros.keys());
        let sys = c_names
            .map(|name| (name.as_str(), scope.claim(name)))
            .collect();
        // Modules share a namespace with the types, and file names may ignore case.
        let modules = api
            .owners
            .iter()
            .map(|(id, _)| (id, scope.claim(&feature(api, id).to_lowercase())))
            .collect();
        let shared = scope.claim("shared");

        let handles = api
            .handles
            .iter()
            .map(|(key, handle)| (Kind::Handle, key, &handle.name));
        let records = api
            .records
            .iter()
            .map(|(key, record)| (Kind::Record, key, &record.name));
        let lists = api
            .lists
            .iter()
            .map(|(key, list)| (Kind::List, key, &list.name));
        let groups = api
            .groups
            .iter()
            .map(|(key, group)| (Kind::Group, key, &group.name));
        let mut types: Vec<_> = handles.chain(records).chain(lists).chain(groups).collect();
        // Core types choose first, so that no extension can take the name of one.
        types.sort_by_key(|(_, key, _)| api.types.get(*key).and_then(|ty| ty.gate.terms().first()));
        let mut scope = Scope::reserving(&[IMPORTED, IN_ROOT].concat());
        scope.reserve(&exports.root);
        let root = types.into_iter().map(|(kind, key, name)| {
            (
                (kind, key.as_str()),
                scope.claim(&name.to_upper_camel_case()),
            )
        });
        Self {
            api,
            sys,
            root: root.collect(),
            modules,
            shared,
            tables: tables(api),
        }
    }

    /// The identifier of a type, constant, macro or command in `sys`.
    pub fn sys(&self, name: &str) -> Ident {
        ident(&self.sys[name])
    }

    /// The identifier of a type at the crate's root.
    pub fn root(&self, kind: Kind, key: &str) -> Ident {
        ident(&self.root[&(kind, key)])
    }

    /// The name of the type at the crate's root that stands for a C type.
    pub fn counterpart<'k>(&'k self, key: &'k str) -> Option<&'k String> {
        let kinds = [Kind::Handle, Kind::Record, Kind::List, Kind::Group];
        kinds.iter().find_map(|kind| self.root.get(&(*kind, key)))
    }

    pub fn module(&self, owner: OwnerId) -> &str {
        &self.modules[&owner]
    }

    pub fn feature(&self, owner: OwnerId) -> String {
        feature(self.api, owner)
    }

    /// A C type. It needs `sys`, `c_char` and `c_void` in scope.
    pub fn ty(&self, ty: &Ty) -> TokenStream {
        match ty {
            Ty::Void => quote!(c_void),
            Ty::Scalar(scalar) => primitive(*scalar),
            Ty::Named(name) => {
                let name = self.sys(name);
                quote!(sys::#name)
            }
            Ty::Pointer { to, to_const } => {
                let to = self.ty(to);
                if *to_const {
                    quote!(*const #to)
                } else {
                    quote!(*mut #to)
                }
            }
            Ty::Array(element, len) => {
                let (element, len) = (self.ty(element), Literal::usize_unsuffixed(*len));
                quote!([#element; #len])
            }
            Ty::Function(prototype) => {
                let signature = self.signature(prototype);
                quote!(Option<unsafe extern "system" fn #signature>)
            }
        }
    }

    /// A C type, with a typedef of a number replaced by Rust's own.
    pub fn plain(&self, ty: &Ty) -> TokenStream {
        self.api.scalar(ty).map_or_else(|| self.ty(ty), primitive)
    }

    /// `(name: Type, ...) -> Type`
    pub fn signature(&self, prototype: &Prototype) -> TokenStream {
        let names = locals(prototype.params.iter().map(|param| &param.name));
        let types = prototype.params.iter().map(|param| self.ty(&param.ty));
        let returns = (prototype.returns != Ty::Void)
            .then(|| self.ty(&prototype.returns))
            .into_iter();
        quote!((#(#names: #types),*) #(-> #returns)*)
    }

    /// The attribute that asks for what `gate` needs beyond `known`.
    pub fn cfg(&self, gate: &Gate, known: &Gate) -> TokenStream {
        let gate = self.api.owners.given(gate, known);
        if gate.is_always() {
            return TokenStream::new();
        }
        let join = |operator, parts: Vec<TokenStream>| match &parts[..] {
            [only] => only.clone(),
            _ => quote!(#operator(#(#parts),*)),
        };
        let terms = gate.terms().iter().map(|term| {
            let features = term.iter().map(|owner| self.feature(*owner));
            join(
                quote!(all),
                features.map(|feature| quote!(feature = #feature)).collect(),
            )
        });
        let condition = join(quote!(any), terms.collect());
        quote!(#[cfg(#condition)])
    }

    /// A sentence on where an item comes from, with a link to the specification.
    pub fn provenance(
        &self,
        name: &str,
        owner: Option<OwnerId>,
        deprecated: Option<Deprecation>,
    ) -> String {
        let specification = || format!("{REGISTRY}specs/3.0-unified/html/OpenCL_API.html#{name}");
        let source = match owner.map(|owner| &self.api.owners[owner]) {
            None => "Part of no version or extension.".to_owned(),
            Some(owner) => match owner.version {
                Some(version) => format!("Since [OpenCL {version}]({}).", specification()),
                None if owner.name.starts_with("cl_khr_") => {
                    format!("From [`{}`]({}).", owner.name, specification())
                }
                None => format!("From [`{}`]({REGISTRY}).", owner.name),
            },
        };
        match deprecated {
            None => source,
            Some(Deprecation {
                since: Some(version),
            }) => format!("{source} **Deprecated** in OpenCL {version}."),
            Some(_) => format!("{source} **Deprecated.**"),
        }
    }

    /// The documentation of an item that stands for a constant: `summary`, its provenance and its alias.
    pub fn constant_doc(&self, summary: &str, name: &str) -> TokenStream {
        let constant = &self.api.constants[name];
        let text = format!(
            "{summary} {}",
            self.provenance(name, constant.owner, constant.deprecated)
        );
        if name.starts_with("CL_") {
            aliased(&text, name)
        } else {
            doc(&text)
        }
    }

    /// The first owner of a type, unless every build has it.
    pub fn type_provenance(&self, name: &str) -> Option<String> {
        let owner = self.api.types.get(name)?.gate.terms().first()?.last()?;
        Some(self.provenance(name, Some(*owner), None))
    }

    /// The documentation of the counterpart of the C type `name`.
    pub fn type_docs(&self, name: &str, text: &str) -> TokenStream {
        match self.type_provenance(name) {
            Some(provenance) => aliased(&format!("{text} {provenance}"), name),
            None => aliased(text, name),
        }
    }
}

fn feature(api: &Api, owner: OwnerId) -> String {
    let owner = &api.owners[owner];
    owner.version.map_or_else(
        || owner.name.clone(),
        |version| format!("cl{}{}", version.major, version.minor),
    )
}

pub(crate) fn primitive(scalar: Scalar) -> TokenStream {
    match scalar {
        Scalar::Char => quote!(c_char),
        Scalar::I8 => quote!(i8),
        Scalar::U8 => quote!(u8),
        Scalar::I16 => quote!(i16),
        Scalar::U16 => quote!(u16),
        Scalar::I32 => quote!(i32),
        Scalar::U32 => quote!(u32),
        Scalar::Isize => quote!(isize),
        Scalar::Usize => quote!(usize),
        Scalar::I64 => quote!(i64),
        Scalar::U64 => quote!(u64),
        Scalar::F32 => quote!(f32),
        Scalar::F64 => quote!(f64),
    }
}

/// Identifiers for a function's parameters, clear of each other and of the generated locals.
pub(crate) fn locals(names: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<Ident> {
    // Every function has a scope, so copying `LOCALS` into each would take noticeable time.
    let mut scope = Scope::default();
    let mended = |name: &str| match LOCALS.contains(&name) {
        true => format!("{name}_"),
        false => name.to_owned(),
    };
    names
        .into_iter()
        .map(|name| scope.claim_ident(&mended(name.as_ref())))
        .collect()
}

/// Identifiers for a C struct's fields.
pub(crate) fn field_names(fields: &[Variable]) -> Vec<Ident> {
    let mut scope = Scope::default();
    fields
        .iter()
        .map(|field| scope.claim_ident(&field.name))
        .collect()
}

/// Documentation. Each line of `text` becomes a line of comment.
pub(crate) fn doc(text: &str) -> TokenStream {
    let lines = text.split('\n').map(|line| {
        if line.is_empty() {
            String::new()
        } else {
            format!(" {line}")
        }
    });
    quote!(#(#[doc = #lines])*)
}

/// Documentation that a search for `alias` also finds.
pub(crate) fn aliased(text: &str, alias: &str) -> TokenStream {
    let text = doc(text);
    // A name with no prefix to lose may be the item's own, which rustc refuses as an alias.
    let alias = (alias.starts_with("cl") || alias.starts_with("CL_"))
        .then(|| quote!(#[doc(alias = #alias)]));
    quote!(#text #alias)
}

/// An overlay's sentence, made harmless for Markdown and for a comment.
pub(crate) fn prose(text: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || " ,.:;'-()/".contains(c);
    text.chars()
        .flat_map(|c| {
            if plain(c) {
                [None, Some(c)]
            } else if c.is_ascii_punctuation() {
                [Some('\\'), Some(c)]
            } else {
                [None, Some(' ')]
            }
        })
        .flatten()
        .collect()
}
