//! The registry as plain data: names, values, signatures and owners, and none of the XML's prose.

use crate::c::{CType, Declaration, Expr, Signature};
use crate::depends::{Depends, Revision, Version};
use indexmap::IndexMap;

/// Everything that a `cl.xml` or a lock says. Every collection keeps the file's order.
///
/// The readers validate: names are C identifiers, are defined once and without cycles, and
/// every name that is used is defined.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Registry {
    /// Typedefs, structs and foreign types. C's own types (see [`crate::c::Scalar`]) are not listed.
    pub types: IndexMap<String, Type>,
    /// The `#define`s among the types.
    pub macros: IndexMap<String, Macro>,
    /// The `<enums>` blocks that hold at least one constant.
    pub blocks: IndexMap<String, Block>,
    /// The constants of all blocks.
    pub constants: IndexMap<String, Constant>,
    /// The functions.
    pub commands: IndexMap<String, Command>,
    /// The core versions, oldest first.
    pub features: IndexMap<String, Feature>,
    /// The extensions.
    pub extensions: IndexMap<String, Extension>,
}

/// The line that an item was read from, for messages. It is no part of the item: all lines are equal.
#[derive(Clone, Copy, Debug, Default)]
pub struct Line(pub usize);

impl PartialEq for Line {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// A named C type.
#[derive(Clone, Debug, PartialEq)]
pub struct Type {
    /// The C name.
    pub name: String,
    /// What it is.
    pub kind: TypeKind,
    /// Where it is defined.
    pub line: Line,
}

/// The definition of a [`Type`].
#[derive(Clone, Debug, PartialEq)]
pub enum TypeKind {
    /// Another name for a type. A handle is a pointer to a [`CType::Tag`], and an incomplete struct
    /// is a bare one. An `aligned` attribute that restates a scalar's size is dropped.
    Typedef(CType),
    /// A struct, with at least one member.
    Struct(Vec<Member>),
    /// Named but not defined, because another API's header has it: `ID3D10Buffer`, `HANDLE`.
    Foreign,
}

/// A member of a struct.
#[derive(Clone, Debug, PartialEq)]
pub enum Member {
    /// An ordinary field.
    Field(Declaration),
    /// An anonymous union, with at least one arm. All arms have the same type.
    Union(Vec<Declaration>),
}

impl Member {
    /// The field, or the union's first arm, which has the union's layout.
    pub fn field(&self) -> &Declaration {
        match self {
            Self::Field(field) => field,
            Self::Union(arms) => &arms[0],
        }
    }
}

/// A `#define`.
#[derive(Clone, Debug, PartialEq)]
pub struct Macro {
    /// The C name.
    pub name: String,
    /// The parameters of a function-like macro.
    pub params: Option<Vec<String>>,
    /// What it expands to. Parameters appear as [`Expr::Name`].
    pub body: Expr,
    /// Where it is defined.
    pub line: Line,
}

/// An `<enums>` block. Its name is sometimes a type, and more often a number range.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    /// The name, trimmed: `cl_mem_flags`, `ErrorCodes.0`, `Constants.uuid`, `enums.4010`.
    pub name: String,
    /// Whether it is marked `type="bitmask"`.
    pub bitmask: bool,
}

/// An `<enum>`.
#[derive(Clone, Debug, PartialEq)]
pub struct Constant {
    /// The C name.
    pub name: String,
    /// The value as it is spelt. [`crate::Evaluator`] gives the number.
    pub value: Expr,
    /// The name of its [`Block`].
    pub block: String,
    /// Where it is defined.
    pub line: Line,
}

/// A function of the API.
#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    /// The C name.
    pub name: String,
    /// Its parameters, all named, and its result. A callback is a [`CType::Function`] parameter.
    pub signature: Signature,
    /// From its suffix, or from a comment that says no more than "deprecated".
    pub deprecated: Option<Deprecation>,
    /// Where it is defined.
    pub line: Line,
}

/// That an item is deprecated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Deprecation {
    /// The first version in which it is deprecated (1.2 for `1_1_DEPRECATED`), if that is known.
    pub since: Option<Version>,
}

/// A core version.
#[derive(Clone, Debug, PartialEq)]
pub struct Feature {
    /// `CL_VERSION_1_2`.
    pub name: String,
    /// 1.2.
    pub version: Version,
    /// What it adds.
    pub requires: Vec<Require>,
    /// Where it is defined.
    pub line: Line,
}

/// An extension.
#[derive(Clone, Debug, PartialEq)]
pub struct Extension {
    /// `cl_khr_icd`.
    pub name: String,
    /// Absent in old registries, and where the file has the placeholder `0.0.0`.
    pub revision: Option<Revision>,
    /// From `depends`, or the older `requires`.
    pub depends: Option<Depends>,
    /// The preprocessor condition around the whole extension.
    pub condition: Option<Depends>,
    /// From `experimental`, or the older `provisional`.
    pub experimental: bool,
    /// Whether Khronos has ratified it.
    pub ratified: bool,
    /// The feature or extension that it became.
    pub promoted_to: Option<String>,
    /// The feature or extension that replaced it.
    pub obsoleted_by: Option<String>,
    /// What it adds.
    pub requires: Vec<Require>,
    /// Where it is defined.
    pub line: Line,
}

/// A `<require>` block. Headers and C's own types are left out, and so are blocks left empty by that.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Require {
    /// What else these items need. A reference with a `requires` of its own gets a block of its own.
    pub depends: Option<Depends>,
    /// The preprocessor condition: `defined(_WIN32)`, `!defined(CL_VERSION_1_2)`.
    pub condition: Option<Depends>,
    /// What the block's comment says about the items.
    pub hint: Hint,
    /// Keys of [`Registry::types`].
    pub types: Vec<String>,
    /// Keys of [`Registry::macros`].
    pub macros: Vec<String>,
    /// Keys of [`Registry::constants`].
    pub constants: Vec<String>,
    /// Keys of [`Registry::commands`].
    pub commands: Vec<String>,
    /// Where the block starts.
    pub line: Line,
}

/// The facts in a `<require>` block's comment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hint {
    /// The `cl_*` names that it mentions, in order, if the block has constants. They are not
    /// checked: some are extensions, and some are types that do not exist.
    pub types: Vec<String>,
    /// `allocation_type` in `cl_uint allocation_type`: the struct member that takes these values.
    pub member: Option<String>,
    /// It calls the constants error codes.
    pub error: bool,
    /// It calls the constants a bitfield.
    pub bitfield: bool,
    /// It calls the items deprecated.
    pub deprecated: Option<Deprecation>,
}

impl Registry {
    /// Every `<require>` block with the name of its feature or extension, core first.
    pub fn requires(&self) -> impl Iterator<Item = (&str, &Require)> {
        let core = self.features.values().map(|f| (&f.name, &f.requires));
        let extensions = self.extensions.values().map(|e| (&e.name, &e.requires));
        core.chain(extensions)
            .flat_map(|(owner, blocks)| blocks.iter().map(move |block| (owner.as_str(), block)))
    }
}
