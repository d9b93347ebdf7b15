//! The facts that `cl.xml` lacks, read from TOML files.

pub(crate) mod facts;

use crate::error::{Cause, Error};
use facts::Facts;
use toml::Spanned;

/// The version of the file format.
const FORMAT: u32 = 1;

macro_rules! built_in {
    ($($file:literal),*) => {
        [$((concat!("registry/overlay/", $file), include_str!(concat!("../../overlay/", $file)))),*]
    };
}

/// Facts about a registry's items: the project's own, and after them any that a vendor adds.
#[derive(Debug, Default)]
pub struct Overlay {
    pub(crate) layers: Vec<Layer>,
}

/// One overlay file.
#[derive(Debug)]
pub(crate) struct Layer {
    file: String,
    text: String,
    pub built_in: bool,
    pub facts: Facts,
}

impl Overlay {
    /// The project's overlay, from `registry/overlay/`.
    pub fn built_in() -> Result<Self, Error> {
        let files = built_in![
            "types.toml",
            "dispatch.toml",
            "groups.toml",
            "errors.toml",
            "properties.toml",
            "device-queries.toml",
            "object-queries.toml",
            "core-commands.toml",
            "extension-commands.toml",
            "extensions.toml"
        ];
        let layers = files.map(|(file, text)| Layer::parse(file, text, true));
        Ok(Self {
            layers: layers.into_iter().collect::<Result<_, _>>()?,
        })
    }

    /// Adds a vendor's file. `file` names it in messages.
    pub fn add(&mut self, file: &str, text: &str) -> Result<(), Error> {
        self.layers.push(Layer::parse(file, text, false)?);
        Ok(())
    }
}

impl Layer {
    fn parse(file: &str, text: &str, built_in: bool) -> Result<Self, Error> {
        let facts = Facts::default();
        let mut layer = Self {
            file: file.to_owned(),
            text: text.to_owned(),
            built_in,
            facts,
        };
        layer.facts = toml::from_str(text).map_err(|error| {
            layer.error(error.span().map_or(0, |span| span.start), error.message())
        })?;
        match &layer.facts.format {
            Some(format) if *format.get_ref() == FORMAT => Ok(layer),
            Some(format) => {
                let cause =
                    format!("overlay format {format} is unknown: this reads format {FORMAT}");
                Err(layer.error(format.span().start, cause))
            }
            None => Err(layer.error(0, format!("an overlay must begin with `format = {FORMAT}`"))),
        }
    }

    fn error(&self, offset: usize, cause: impl Into<Cause>) -> Error {
        let breaks = self.text.bytes().take(offset).filter(|&byte| byte == b'\n');
        Error::new(&self.file, breaks.count() + 1, cause)
    }
}

/// The key of an overlay entry, with the place to blame when the entry does not fit the registry.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub name: &'a str,
    layer: &'a Layer,
    offset: usize,
    strict: bool,
}

impl<'a> Site<'a> {
    pub fn new(layer: &'a Layer, key: &'a Spanned<String>, strict: bool) -> Self {
        Self {
            name: key.get_ref(),
            layer,
            offset: key.span().start,
            strict,
        }
    }

    /// The site of a key inside this entry.
    pub fn inner(self, key: &'a Spanned<String>) -> Self {
        Self::new(self.layer, key, self.strict)
    }

    /// Turns a misfit into an error where entries must fit, and into `None` elsewhere.
    pub fn check<T>(self, outcome: Result<T, Cause>) -> Result<Option<T>, Error> {
        match outcome {
            Ok(value) => Ok(Some(value)),
            Err(cause) if self.strict => Err(self.error(cause)),
            Err(_) => Ok(None),
        }
    }

    /// Refuses, where entries must fit, one that says nothing new.
    pub fn check_needed(self, needed: bool) -> Result<(), Error> {
        let restates = || "the entry restates what the registry gives".to_owned();
        self.check(needed.then_some(()).ok_or_else(restates))
            .map(drop)
    }

    pub fn error(self, cause: Cause) -> Error {
        self.layer
            .error(self.offset, format!("`{}`: {cause}", self.name))
    }
}
