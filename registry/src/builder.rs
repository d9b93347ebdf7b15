//! Collects definitions into a [`Registry`], for the XML reader and the lock reader alike.

use crate::c::{Expr, Scalar, is_identifier};
use crate::error::{Cause, unknown};
use crate::item::Item;
use crate::model::{
    Block, Command, Constant, Extension, Feature, Line, Macro, Registry, Require, Type,
};
use indexmap::IndexMap;

/// Names end up in source, in a manifest and in file names, so only C identifiers pass.
pub(crate) fn identifier(name: &str) -> Result<String, Cause> {
    if !is_identifier(name) {
        return Err(format!("`{name}` is not a C identifier"));
    }
    Ok(name.to_owned())
}

pub(crate) fn is_builtin_type(name: &str) -> bool {
    name == "void" || Scalar::from_name(name).is_some()
}

fn defined_twice(name: &str, first: Line) -> Cause {
    format!(
        "`{name}` is defined twice, differently: first on line {}",
        first.0
    )
}

fn add<T>(map: &mut IndexMap<String, T>, name: String, item: T) {
    map.entry(name).or_insert(item);
}

impl Registry {
    /// Refuses a definition that contradicts an earlier one. A repeated one is harmless.
    fn admit(&self, item: Item<'_>) -> Result<String, Cause> {
        let name = item.name();
        match (self.item(name), item) {
            _ if is_builtin_type(name) => Err(format!("`{name}` is one of C's own types")),
            (Some(Item::Constant(first)), Item::Constant(again)) if first.value == again.value => {
                identifier(name)
            }
            (Some(first), _) if first != item => Err(defined_twice(name, first.line())),
            _ => identifier(name),
        }
    }

    pub(crate) fn add_type(&mut self, ty: Type) -> Result<(), Cause> {
        self.admit(Item::Type(&ty))
            .map(|name| add(&mut self.types, name, ty))
    }

    pub(crate) fn add_macro(&mut self, definition: Macro) -> Result<(), Cause> {
        self.admit(Item::Macro(&definition))
            .map(|name| add(&mut self.macros, name, definition))
    }

    pub(crate) fn add_command(&mut self, command: Command) -> Result<(), Cause> {
        self.admit(Item::Command(&command))
            .map(|name| add(&mut self.commands, name, command))
    }

    pub(crate) fn add_constant(&mut self, constant: Constant, block: &Block) -> Result<(), Cause> {
        let name = self.admit(Item::Constant(&constant))?;
        if !self.constants.contains_key(&name) {
            add(&mut self.blocks, block.name.clone(), block.clone());
            add(&mut self.constants, name, constant);
        }
        Ok(())
    }

    pub(crate) fn add_feature(&mut self, feature: Feature) -> Result<(), Cause> {
        let expected = format!(
            "CL_VERSION_{}_{}",
            feature.version.major, feature.version.minor
        );
        match self.features.get(&feature.name) {
            _ if feature.name != expected => Err(format!(
                "version {} is called `{}`, not `{expected}`",
                feature.version, feature.name
            )),
            Some(first) if *first != feature => Err(defined_twice(&first.name, first.line)),
            _ => Ok(()),
        }?;
        add(&mut self.features, expected, feature);
        Ok(())
    }

    pub(crate) fn add_extension(&mut self, extension: Extension) -> Result<(), Cause> {
        match self.extensions.get(&extension.name) {
            Some(first) if *first != extension => Err(defined_twice(&first.name, first.line)),
            _ => identifier(&extension.name).map(|name| add(&mut self.extensions, name, extension)),
        }
    }

    /// Lists `name` in `block` under its kind.
    pub(crate) fn require(&self, block: &mut Require, name: &str) -> Result<(), Cause> {
        let list = match self.item(name) {
            Some(Item::Type(_)) => &mut block.types,
            Some(Item::Macro(_)) => &mut block.macros,
            Some(Item::Constant(_)) => &mut block.constants,
            Some(Item::Command(_)) => &mut block.commands,
            None => return Err(self.undefined(name)),
        };
        list.push(name.to_owned());
        Ok(())
    }

    pub(crate) fn undefined(&self, name: &str) -> Cause {
        unknown(name, "is not defined", self.items().map(Item::name))
    }
}

impl Block {
    /// A block's name is only a hint, so odd characters are replaced and not refused.
    pub(crate) fn new(name: &str, bitmask: bool) -> Self {
        let plain = |c: char| {
            if c.is_ascii_alphanumeric() || c == '.' {
                c
            } else {
                '_'
            }
        };
        let name: String = name.trim().chars().take(200).map(plain).collect();
        Self {
            name: if name.is_empty() {
                "_".to_owned()
            } else {
                name
            },
            bitmask,
        }
    }
}

/// The value of a `bitpos`.
pub(crate) fn bit(text: &str) -> Result<Expr, Cause> {
    let position = text.parse().ok().filter(|position| *position < 64);
    position
        .map(Expr::Bit)
        .ok_or_else(|| format!("`{text}` is not a bit position from 0 to 63"))
}
