//! What the programs declare. It knows neither libclang nor Rust's syntax.

use crate::options::BuildOptions;
use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::path::PathBuf;

/// One file, read with one set of options.
pub struct Program {
    /// The file itself, and then all that it may include.
    pub files: Vec<SourceFile>,
    /// The `-I` folders in which some of those were found, named as the files are.
    pub include_folders: Vec<String>,
    /// What follows each `#include` that takes its name from a macro, and the name of that file.
    pub computed_includes: Vec<(String, String)>,
    pub options: BuildOptions,
    pub kernels: Vec<Kernel>,
    /// For each kernel that is left out, a sentence that says why.
    pub notes: Vec<String>,
    /// The types that the kernels reach, each after those that it holds.
    pub definitions: Vec<DefinitionId>,
    /// The typedefs and tags through which they reach a type.
    pub aliases: Vec<(String, Data)>,
    pub constants: Vec<Constant>,
    /// What a driver has to confirm about the types.
    pub layout_checks: Vec<LayoutCheck>,
    /// The user's macros that have the name of something that the driver is asked about.
    pub shadowing_macros: Vec<String>,
}

pub struct SourceFile {
    /// Its path from the folder that holds all of the program's files.
    pub name: String,
    pub path: PathBuf,
    pub text: Vec<u8>,
}

pub struct Kernel {
    pub name: String,
    pub comment: Comment,
    pub parameters: Vec<Parameter>,
    pub work_group_size: Option<[u64; 3]>,
}

pub struct Parameter {
    pub name: String,
    pub comment: Comment,
    pub kind: ParameterKind,
    /// The parameter as OpenCL C declares it, with the user's typedefs resolved.
    pub declaration: String,
    /// The declaration without the parameter's name.
    pub c_type: String,
}

/// A pointer's element is `None` for `void`, and for a struct that is only declared.
pub enum ParameterKind {
    Value(Data),
    Global {
        element: Option<Data>,
        writable: bool,
    },
    Local(Option<Data>),
    Image {
        writable: bool,
    },
    Sampler,
    Pipe(Data),
    Queue,
}

/// A type whose values are plain bytes.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Data {
    Scalar(Scalar),
    Vector(Scalar, u64),
    Array(Box<Data>, u64),
    /// A pointer that is stored in memory.
    Address,
    Defined(DefinitionId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    Char,
    Uchar,
    Short,
    Ushort,
    Int,
    Uint,
    Long,
    Ulong,
    Half,
    Float,
    Double,
}

impl Scalar {
    /// Its name in OpenCL C.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Char => "char",
            Self::Uchar => "uchar",
            Self::Short => "short",
            Self::Ushort => "ushort",
            Self::Int => "int",
            Self::Uint => "uint",
            Self::Long => "long",
            Self::Ulong => "ulong",
            Self::Half => "half",
            Self::Float => "float",
            Self::Double => "double",
        }
    }

    pub fn size(self) -> u64 {
        match self {
            Self::Bool | Self::Char | Self::Uchar => 1,
            Self::Short | Self::Ushort | Self::Half => 2,
            Self::Int | Self::Uint | Self::Float => 4,
            Self::Long | Self::Ulong | Self::Double => 8,
        }
    }
}

/// A struct, union or enum.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Definition {
    /// Its typedef or tag. One that has neither is named after the field that holds it.
    pub name: String,
    pub comment: Comment,
    pub size: u64,
    pub alignment: u64,
    pub body: Body,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Body {
    Struct(Vec<Field>),
    Union(Vec<Field>),
    Enum(Scalar, Vec<Enumerator>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: String,
    pub comment: Comment,
    pub data: Data,
    pub offset: u64,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Enumerator {
    pub name: String,
    pub comment: Comment,
    pub value: i128,
}

/// A numeric macro, constant variable, or member of an enum that no kernel reaches.
pub struct Constant {
    pub name: String,
    pub comment: Comment,
    pub scalar: Scalar,
    pub value: Value,
}

pub enum Value {
    Decimal(i128),
    Hexadecimal(i128),
    Float(f64),
}

/// A fact about a type, in the words of OpenCL C. `owner` is a type's name, such as `struct node`.
pub enum LayoutCheck {
    Size {
        owner: String,
        size: u64,
    },
    Field {
        owner: String,
        path: String,
        c_type: String,
        offset: u64,
    },
    /// `values` has a value for each field, and the struct has no other.
    Fields {
        owner: String,
        values: String,
    },
    Enumerator {
        name: String,
        value: i128,
    },
}

/// The lines of a comment, without its markers. All comments are equal, so that types which differ
/// only in them count as alike.
#[derive(Clone, Default, Eq)]
pub struct Comment(pub Vec<String>);

impl PartialEq for Comment {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Hash for Comment {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DefinitionId(usize);

/// The definitions of all the programs. Those that are alike are one.
#[derive(Default)]
pub struct Definitions {
    all: Vec<Definition>,
    ids: HashMap<Definition, DefinitionId>,
}

impl Definitions {
    pub fn add(&mut self, definition: Definition) -> DefinitionId {
        *self.ids.entry(definition).or_insert_with_key(|definition| {
            self.all.push(definition.clone());
            DefinitionId(self.all.len() - 1)
        })
    }

    pub fn size(&self, data: &Data) -> u64 {
        match data {
            Data::Scalar(scalar) => scalar.size(),
            Data::Vector(scalar, lanes) => scalar.size() * lanes.next_power_of_two(),
            Data::Array(element, len) => self.size(element) * len,
            Data::Address => 8,
            Data::Defined(id) => self[*id].size,
        }
    }

    pub fn alignment(&self, data: &Data) -> u64 {
        match data {
            Data::Array(element, _) => self.alignment(element),
            Data::Defined(id) => self[*id].alignment,
            _ => self.size(data),
        }
    }
}

impl std::ops::Index<DefinitionId> for Definitions {
    type Output = Definition;

    fn index(&self, id: DefinitionId) -> &Definition {
        &self.all[id.0]
    }
}
