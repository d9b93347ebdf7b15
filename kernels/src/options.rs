//! Build options, as `clBuildProgram` spells them.

use crate::{Error, Result};
use std::path::PathBuf;

/// The options of one program, sorted by what becomes of them.
#[derive(Clone, Default)]
pub struct BuildOptions {
    /// The name, with any parameters, and the text of each `-D`.
    pub defines: Vec<(String, String)>,
    /// The macros of `-U`, which takes one of the device's extensions away.
    pub undefines: Vec<String>,
    pub include_folders: Vec<PathBuf>,
    /// The version of `-cl-std`, in the form of `__OPENCL_C_VERSION__`.
    pub version: Option<u32>,
    /// All but `-D`, `-U` and `-I`. They go to the driver as they are.
    pub others: Vec<String>,
}

impl BuildOptions {
    pub fn parse(words: &[String]) -> Result<Self> {
        let mut options = Self::default();
        for word in joined(words)? {
            if let Some(define) = word.strip_prefix("-D") {
                options.define(define)?;
            } else if let Some(name) = word.strip_prefix("-U") {
                options
                    .defines
                    .retain(|(other, _)| macro_name(other) != name);
                options.undefines.push(name.to_owned());
            } else if let Some(folder) = word.strip_prefix("-I") {
                options.include_folders.push(folder.into());
            } else {
                if let Some(standard) = word.strip_prefix("-cl-std=") {
                    options.version = Some(version(standard)?);
                    options
                        .others
                        .retain(|other| !other.starts_with("-cl-std="));
                }
                options.others.push(word);
            }
        }
        Ok(options)
    }

    fn define(&mut self, define: &str) -> Result<()> {
        let (head, text) = define.split_once('=').unwrap_or((define, "1"));
        let name = macro_name(head);
        if name.is_empty() || !name.chars().all(is_in_identifier) {
            return Err(Error::new(format!(
                "`-D{define}` does not start with a macro's name"
            )));
        }
        self.defines.retain(|(other, _)| macro_name(other) != name);
        self.defines.push((head.to_owned(), text.to_owned()));
        Ok(())
    }
}

pub fn is_in_identifier(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

/// The `F` of `F(x)`.
fn macro_name(head: &str) -> &str {
    head.split('(').next().unwrap_or(head)
}

fn version(standard: &str) -> Result<u32> {
    match standard.to_uppercase().as_str() {
        "CL1.0" => Ok(100),
        "CL1.1" => Ok(110),
        "CL1.2" => Ok(120),
        "CL2.0" => Ok(200),
        // Clang 14 knows nothing later, and the driver confirms what is read as 3.0.
        "CL3.0" | "CL3.1" => Ok(300),
        _ => Err(Error::new(format!(
            "`-cl-std={standard}` is not one of CL1.0, CL1.1, CL1.2, CL2.0, CL3.0 and CL3.1"
        ))),
    }
}

/// One word for each option: `-D`, `X` becomes `-DX`.
pub fn joined(words: &[String]) -> Result<Vec<String>> {
    let mut options = Vec::new();
    let mut words = words.iter();
    while let Some(word) = words.next() {
        if matches!(word.as_str(), "-D" | "-U" | "-I") {
            let value = words.next();
            let value = value.ok_or_else(|| Error::new(format!("`{word}` lacks its value")))?;
            options.push(format!("{word}{value}"));
        } else if word.starts_with('-') {
            options.push(word.clone());
        } else {
            return Err(Error::new(format!("`{word}` is not a build option")));
        }
    }
    Ok(options)
}

/// Splits options at the white space that is outside double quotes, and drops those quotes.
/// `\"` is a quote that stays.
pub fn split(options: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut is_quoted = false;
    let mut characters = options.chars().peekable();
    while let Some(character) = characters.next() {
        let last = words.len() - 1;
        match character {
            '\\' if characters.next_if_eq(&'"').is_some() => words[last].push('"'),
            '"' => is_quoted = !is_quoted,
            _ if character.is_whitespace() && !is_quoted => words.push(String::new()),
            _ => words[last].push(character),
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

/// The opposite of [`split`].
pub fn unsplit(words: &[String]) -> String {
    let quoted = words.iter().map(|word| match word.replace('"', "\\\"") {
        word if word.contains(char::is_whitespace) => format!("\"{word}\""),
        word => word,
    });
    Vec::from_iter(quoted).join(" ")
}
