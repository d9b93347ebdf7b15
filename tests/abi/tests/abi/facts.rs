//! What rustc makes of a set of bindings.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::process::Command;
use std::{env, fs};

use clbind_tests::TestResult;
use quote::{ToTokens, quote};
use syn::{Fields, FnArg, ForeignItem, Item, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Constant,
    Typedef,
    Size,
    Alignment,
    Offset,
    /// A field's type.
    Field,
    Signature,
}

/// By kind and C name (`struct.field` for fields). Types are spelt with every alias resolved.
pub type Facts = BTreeMap<(Kind, String), String>;

/// The prefix of the constants that stand for the headers' macros.
pub const VALUE_OF: &str = "value_of_";

const PRELUDE: &str = "
    #![allow(warnings)]
    use ::std::{any::type_name, mem::offset_of};
    fn field_type<S, F>(_: fn(&S) -> *const F) -> &'static str { type_name::<F>() }
    fn never_null(pointer: &str) -> &str {
        pointer.strip_prefix(\"core::option::Option<\").map_or(pointer, |rest| &rest[..rest.len() - 1])
    }
    fn show(fact: &dyn ::std::fmt::Debug) { println!(\"{fact:?}\") }
";

pub fn of(source: &str) -> TestResult<Facts> {
    let items = syn::parse_file(source)?.items;
    let mut probes = Probes {
        items: &items,
        expressions: BTreeMap::new(),
    };
    items.iter().for_each(|item| probes.add_item(item));
    let mut program = format!("{PRELUDE}{source}\nfn main() {{");
    for expression in probes.expressions.values() {
        writeln!(program, "show(&({expression}));")?;
    }
    program.push('}');

    let folder = tempfile::tempdir()?;
    let executable = folder.path().join("probe");
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    compile(rustc.arg("-o").arg(&executable), &program)?;
    let output = String::from_utf8(Command::new(executable).output()?.stdout)?;
    assert_eq!(output.lines().count(), probes.expressions.len());
    let facts = probes
        .expressions
        .into_keys()
        .zip(output.lines().map(plain));
    Ok(facts.collect())
}

/// Runs rustc on a crate of one file. The error is what rustc said.
pub fn compile(rustc: &mut Command, source: &str) -> TestResult {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("probe.rs"), source)?;
    rustc.current_dir(&folder);
    let output = rustc
        .args(["--edition=2024", "--error-format=short", "probe.rs"])
        .output()?;
    match output.status.success() {
        true => Ok(()),
        false => Err(String::from_utf8_lossy(&output.stderr).into()),
    }
}

/// A printed fact without module paths, struct tags' underscores and the calling convention, which
/// is `system` here and the platform's own in the headers.
fn plain(fact: &str) -> String {
    let noise = [
        "probe::",
        "core::ffi::",
        "core::option::",
        "\\",
        "\"",
        "system",
        "unsafe ",
    ];
    let fact = noise
        .iter()
        .fold(fact.to_owned(), |fact, noise| fact.replace(noise, ""));
    fact.replace("extern C", "extern ").replace("_cl_", "cl_")
}

struct Probes<'a> {
    items: &'a [Item],
    expressions: BTreeMap<(Kind, String), String>,
}

impl<'a> Probes<'a> {
    fn add(&mut self, kind: Kind, name: &str, expression: String) {
        self.expressions.insert((kind, name.into()), expression);
    }

    fn add_item(&mut self, item: &Item) {
        match item {
            Item::Const(constant) if constant.ident != "_" => {
                let name = constant.ident.to_string();
                self.add(
                    Kind::Constant,
                    name.trim_start_matches(VALUE_OF),
                    name.clone(),
                );
            }
            Item::Type(alias) => self.add_type(&alias.ident.to_string(), &alias.ty),
            Item::Struct(item) => self.add_layout(&item.ident.to_string(), &item.ident.to_string()),
            Item::Union(item) => self.add_layout(&item.ident.to_string(), &item.ident.to_string()),
            Item::ForeignMod(block) => {
                for item in &block.items {
                    let ForeignItem::Fn(function) = item else {
                        continue;
                    };
                    let inputs = function.sig.inputs.iter().map(|input| match input {
                        FnArg::Typed(input) => input.ty.to_token_stream(),
                        FnArg::Receiver(receiver) => receiver.to_token_stream(),
                    });
                    let output = &function.sig.output;
                    let pointer = quote!(type_name::<unsafe extern "C" fn(#(#inputs),*) #output>());
                    self.add(
                        Kind::Signature,
                        &function.sig.ident.to_string(),
                        pointer.to_string(),
                    );
                }
            }
            _ => {}
        }
    }

    fn add_type(&mut self, name: &str, target: &Type) {
        let target = target.to_token_stream().to_string();
        if name.starts_with("cl") && name[2..].starts_with(char::is_uppercase) {
            // The headers declare some commands only as `NAME_fn`.
            let key = (Kind::Signature, name.trim_end_matches("_fn").to_owned());
            self.expressions
                .entry(key)
                .or_insert(format!("never_null(type_name::<{name}>())"));
        } else if self.fields(&target).is_some() {
            self.add_layout(name, &target);
        } else {
            self.add(Kind::Typedef, name, format!("type_name::<{name}>()"));
        }
    }

    /// The named fields of a struct or union, or of the one that an alias stands for.
    fn fields(&self, name: &str) -> Option<Vec<&'a syn::Field>> {
        self.items.iter().find_map(|item| match item {
            Item::Struct(item) if item.ident == name => match &item.fields {
                Fields::Named(fields) => Some(fields.named.iter().collect()),
                _ => Some(Vec::new()),
            },
            Item::Union(item) if item.ident == name => Some(item.fields.named.iter().collect()),
            Item::Type(alias) if alias.ident == name => {
                self.fields(&alias.ty.to_token_stream().to_string())
            }
            _ => None,
        })
    }

    fn add_layout(&mut self, name: &str, definition: &str) {
        // An incomplete struct has no layout in C.
        let is_filler =
            |field: &&syn::Field| field.ident.to_token_stream().to_string().starts_with('_');
        if self
            .fields(definition)
            .is_some_and(|all| all.len() == 1 && all.iter().all(is_filler))
        {
            return;
        }
        self.add(Kind::Size, name, format!("size_of::<{name}>()"));
        self.add(Kind::Alignment, name, format!("align_of::<{name}>()"));
        self.add_fields(name, definition, "");
    }

    fn add_fields(&mut self, name: &str, definition: &str, outer: &str) {
        for field in self.fields(definition).unwrap_or_default() {
            let ident = field.ident.to_token_stream().to_string();
            let path = format!("{outer}{ident}");
            if ident.starts_with("__bindgen_anon") {
                let inner = field.ty.to_token_stream().to_string();
                self.add_fields(name, &inner, &format!("{path}."));
                continue;
            }
            // Keywords are `r#type` or `type_`.
            let key = format!(
                "{name}.{}",
                ident.trim_start_matches("r#").trim_end_matches('_')
            );
            self.add(Kind::Offset, &key, format!("offset_of!({name}, {path})"));
            // The dispatch table's slots are untyped in `sys`.
            if name == "cl_icd_dispatch" {
                continue;
            }
            let place = format!("|it: &{name}| unsafe {{ &raw const it.{path} }}");
            self.add(Kind::Field, &key, format!("field_type({place})"));
        }
    }
}
