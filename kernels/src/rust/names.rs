//! Names from OpenCL C, in Rust's conventions.

use heck::{ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use std::collections::HashSet;

/// The keywords of every edition, which are names after `r#`.
const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern \
    false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return \
    static struct trait true try type typeof unsafe unsized use virtual where while yield";

/// The keywords that are never names.
const PATH_KEYWORDS: [&str; 4] = ["crate", "self", "Self", "super"];

#[derive(Clone, Copy)]
pub enum Case {
    Snake,
    Camel,
    Shouty,
}

impl Case {
    /// `name` in this case. It may be a keyword.
    fn convert(self, name: &str) -> String {
        // A file's name can have numerals such as `½`, which no identifier has.
        let name = name.replace(|c: char| !c.is_ascii_digit() && !c.is_alphabetic(), "_");
        let name = if name.contains(char::is_alphanumeric) {
            &name
        } else {
            "unnamed"
        };
        let converted = match self {
            Self::Snake => name.to_snake_case(),
            Self::Camel => name.to_upper_camel_case(),
            Self::Shouty => name.to_shouty_snake_case(),
        };
        match converted.starts_with(|first: char| first.is_ascii_digit()) {
            true => format!("_{converted}"),
            false => converted,
        }
    }
}

fn escaped(name: String) -> String {
    if PATH_KEYWORDS.contains(&name.as_str()) {
        name + "_"
    } else if KEYWORDS.split(' ').any(|keyword| keyword == name) {
        format!("r#{name}")
    } else {
        name
    }
}

pub fn module_name(name: &str) -> String {
    escaped(Case::Snake.convert(name))
}

/// The names that are taken in one module, struct or `impl`.
#[derive(Default)]
pub struct Scope(HashSet<String>);

impl Scope {
    pub fn with_taken(names: &[&str]) -> Self {
        Self(names.iter().map(|name| name.to_string()).collect())
    }

    /// Takes `name` in `case`, unless that is taken already.
    pub fn take_if_free(&mut self, name: &str, case: Case) -> Option<String> {
        let name = case.convert(name);
        self.0.insert(name.clone()).then(|| escaped(name))
    }

    /// Takes `name` in `case`, with a number behind it if need be.
    pub fn take(&mut self, name: &str, case: Case) -> String {
        let mut taken = self.take_if_free(name, case);
        let mut number = 1;
        loop {
            if let Some(name) = taken {
                return name;
            }
            number += 1;
            taken = self.take_if_free(&format!("{name}_{number}"), case);
        }
    }

    /// Takes each of `names`. Of `a` and `A`, the one that is already in `case` keeps its name.
    pub fn take_all<'n>(
        &mut self,
        names: impl Iterator<Item = &'n str>,
        case: Case,
    ) -> Vec<String> {
        let names = Vec::from_iter(names);
        let unchanged =
            |name: &&str| (case.convert(name) == *name).then(|| self.take_if_free(name, case))?;
        let unchanged = Vec::from_iter(names.iter().map(unchanged));
        let all = names.iter().zip(unchanged);
        all.map(|(name, taken)| taken.unwrap_or_else(|| self.take(name, case)))
            .collect()
    }
}
