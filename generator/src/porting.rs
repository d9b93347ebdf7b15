//! The counterpart of each C function, as a guide and as a test that they all exist.

use crate::Files;
use crate::context::{Context, Kind, prose};
use crate::naming::ident;
use crate::objects::getters::methods;
use crate::render::{self, BANNER};
use clbind_registry::api::{Command, Counterpart, Gate, Implementer, Reply};
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::HashMap;

pub(crate) fn files(cx: &Context) -> Result<Files, String> {
    let rows = rows(cx);
    Ok(Files::from([
        ("docs/porting.md".into(), guide(cx, &rows)),
        (
            "tests/tests/porting/generated/mod.rs".into(),
            render::text(test(&rows))?,
        ),
    ]))
}

/// What stands for one command.
struct Row<'a> {
    name: &'a str,
    command: &'a Command,
    /// The path of a function, from the crate's root.
    path: Vec<String>,
    note: String,
}

impl Row<'_> {
    fn is_raw(&self) -> bool {
        self.path[0] == "sys"
    }
}

fn rows<'a>(cx: &'a Context<'a>) -> Vec<Row<'a>> {
    let mut generated = generated_counterparts(cx);
    let rows = cx.api.commands.iter().map(|(name, command)| {
        let raw = |why: &str| {
            (
                vec![
                    "sys".into(),
                    "Functions".into(),
                    cx.sys(name).to_string().replace("r#", ""),
                ],
                why.to_owned(),
            )
        };
        let (path, note) = match (
            &command.counterpart,
            generated.remove(name.as_str()),
            command.implementer,
        ) {
            (Some(Counterpart::Method(ty, method)), ..) => {
                (vec![ty.clone(), method.clone()], String::new())
            }
            (Some(Counterpart::Nothing(why)), ..) => raw(&prose(why)),
            (None, _, Some(Implementer::Driver)) => {
                raw("drivers implement it, for the loader to call")
            }
            (None, _, Some(Implementer::Layer)) => {
                raw("layers implement it, for the loader to call")
            }
            (None, Some(counterpart), _) => counterpart,
            (None, None, _) => raw("the overlay does not describe it"),
        };
        Row {
            name,
            command,
            path,
            note,
        }
    });
    rows.collect()
}

/// A path and a note for each command that generated code stands for. The more typed form wins.
fn generated_counterparts<'a>(cx: &'a Context<'a>) -> HashMap<&'a str, (Vec<String>, String)> {
    let mut found = HashMap::new();
    for table in cx.tables.values() {
        for (command, method) in &table.methods {
            found.insert(
                *command,
                (
                    vec!["ext".into(), table.name.clone(), method.clone()],
                    String::new(),
                ),
            );
        }
    }
    for methods in methods(cx) {
        let mut getters = methods.info.queries.iter().zip(&methods.getters);
        if let Some((_, (getter, _))) =
            getters.find(|(query, _)| !matches!(query.reply, Reply::ByHand))
        {
            let note = "one of a getter for each query".to_owned();
            found.insert(
                methods.command,
                (vec![methods.target.clone(), getter.clone()], note),
            );
        }
    }
    for (key, handle) in &cx.api.handles {
        let (Some([retain, release]), name) =
            (&handle.counting, cx.root(Kind::Handle, key).to_string())
        else {
            continue;
        };
        found.insert(
            retain,
            (
                vec![name.clone(), "from_raw".into()],
                "a clone needs no call".into(),
            ),
        );
        found.insert(
            release,
            (vec![name, "drop".into()], "of the last clone".into()),
        );
    }
    found
}

fn guide(cx: &Context, rows: &[Row]) -> String {
    let (all, typed) = (rows.len(), rows.iter().filter(|row| !row.is_raw()).count());
    let mut text = format!(
        "<!-- {BANNER} -->\n\n\
         # Porting from C\n\n\
         Of OpenCL's {all} functions, {typed} have a counterpart outside `sys`. Each is also a method of\n\
         `sys::Functions` under its C name, which returns a `Result`. Searching the API documentation for\n\
         the C name of a function, type or constant finds what stands for it.\n\n\
         The feature is the one that the C function needs. Everything outside `sys` also needs `cl11`.\n\
         A `Queue` derefs to `Commands`, so `Commands::write` is called as `queue.write(..)`.\n\n\
         | C function | Feature | In clbind | Note |\n|---|---|---|---|\n"
    );
    let mut rows: Vec<_> = rows.iter().collect();
    rows.sort_by_key(|row| row.name.to_lowercase());
    for row in rows {
        let (name, feature, path) = (
            row.name,
            features(cx, &row.command.gate),
            row.path.join("::"),
        );
        let deprecated = row.command.deprecated.map(|_| "deprecated");
        let notes: Vec<_> = deprecated
            .into_iter()
            .chain(Some(row.note.as_str()).filter(|note| !note.is_empty()))
            .collect();
        text += &format!(
            "| `{name}` | {feature} | `{path}` | {} |\n",
            notes.join("; ")
        );
    }
    text
}

fn features(cx: &Context, gate: &Gate) -> String {
    let term = |term: &Vec<_>| {
        Vec::from_iter(term.iter().map(|owner| format!("`{}`", cx.feature(*owner)))).join(" and ")
    };
    if gate.is_always() {
        "none".into()
    } else {
        Vec::from_iter(gate.terms().iter().map(term)).join(" or ")
    }
}

fn test(rows: &[Row]) -> TokenStream {
    let uses = rows.iter().map(|row| {
        let path = row.path.iter().map(|segment| ident(segment));
        quote!(let _ = exists!(#(#path)::*);)
    });
    let entries = rows.iter().map(|row| {
        let (name, path) = (row.name, row.path.join("::"));
        quote!((#name, #path))
    });
    quote! {
        //! The rows of docs/porting.md.

        use super::*;

        /// Compiles only if every counterpart exists.
        pub fn name_every_counterpart() { #(#uses)* }

        /// Each C function with the path of its counterpart.
        pub const COUNTERPARTS: &[(&str, &str)] = &[#(#entries),*];
    }
}
