//! The C API, with every type known and every item gated.

use super::gate::{Gate, OwnerId};
use crate::c::{BinaryOp, Scalar, UnaryOp};
use crate::model::Deprecation;
use crate::overlay::facts::Implementer;

/// A C type whose names are all defined and whose lengths are numbers.
#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    /// `void`.
    Void,
    /// One of C's own arithmetic types.
    Scalar(Scalar),
    /// A key of [`super::Api::types`].
    Named(String),
    /// A pointer to data.
    Pointer {
        /// What it points to.
        to: Box<Ty>,
        /// Whether that is `const`.
        to_const: bool,
    },
    /// An array of this many elements.
    Array(Box<Ty>, usize),
    /// A pointer to a function, which may be null.
    Function(Box<Prototype>),
}

impl Ty {
    /// The name, if this is a [`Ty::Named`].
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Named(name) => Some(name),
            _ => None,
        }
    }

    /// Adds every type name in it to `names`.
    pub(super) fn collect_names(&self, names: &mut Vec<String>) {
        match self {
            Self::Void | Self::Scalar(_) => {}
            Self::Named(name) => names.push(name.clone()),
            Self::Pointer { to: inner, .. } | Self::Array(inner, _) => inner.collect_names(names),
            Self::Function(prototype) => prototype.types().for_each(|ty| ty.collect_names(names)),
        }
    }
}

/// A function's parameters and result.
#[derive(Clone, Debug, PartialEq)]
pub struct Prototype {
    /// The parameters. One that the registry leaves unnamed is named after its position.
    pub params: Vec<Variable>,
    /// The result.
    pub returns: Ty,
}

impl Prototype {
    pub(super) fn types(&self) -> impl Iterator<Item = &Ty> {
        self.params
            .iter()
            .map(|param| &param.ty)
            .chain([&self.returns])
    }
}

/// A parameter or a struct's field.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// The C name.
    pub name: String,
    /// Its type.
    pub ty: Ty,
}

/// A named type.
#[derive(Clone, Debug)]
pub struct TypeDef {
    /// What it is.
    pub definition: Definition,
    /// When it exists: with its owners, and with everything that mentions it.
    pub gate: Gate,
}

/// The definition of a [`TypeDef`].
#[derive(Clone, Debug)]
pub enum Definition {
    /// Another name for a type.
    Alias(Ty),
    /// A struct.
    Struct(Vec<Variable>),
    /// A struct of untyped function pointers with these names.
    Dispatch(Vec<String>),
    /// A type that is only ever pointed to.
    Opaque,
    /// One of OpenCL C's vectors.
    Vector {
        /// The type of a component.
        element: Ty,
        /// How many it has room for: four, for a vector of three.
        slots: usize,
        /// Its size, which is also its alignment.
        size: usize,
    },
}

/// An `<enum>`, or a macro with no parameters.
#[derive(Clone, Debug)]
pub struct Constant {
    /// Its type.
    pub ty: Ty,
    /// Its value in that type.
    pub value: Number,
    /// When it exists.
    pub gate: Gate,
    /// The first version or extension that has it.
    pub owner: Option<OwnerId>,
    /// Whether it is deprecated.
    pub deprecated: Option<Deprecation>,
}

/// A constant's value.
#[derive(Clone, Debug, PartialEq)]
pub enum Number {
    /// An integer.
    Int {
        /// Its value where pointers have 64 bits.
        value: i128,
        /// Its value where they have 32.
        narrow: i128,
        /// How the registry writes it.
        notation: Notation,
    },
    /// A floating-point number.
    Float(f64),
}

/// How an integer is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// In decimal.
    Decimal,
    /// In hexadecimal, with at least this many digits.
    Hex(usize),
    /// As a bit's position.
    Bit(u32),
}

/// A function-like macro.
#[derive(Clone, Debug)]
pub struct Macro {
    /// Its parameters.
    pub params: Vec<String>,
    /// The type of each parameter and of the result.
    pub ty: Scalar,
    /// What it computes.
    pub body: Formula,
    /// When it exists.
    pub gate: Gate,
}

/// A macro's body, with everything that does not depend on a parameter worked out.
#[derive(Clone, Debug)]
pub enum Formula {
    /// A number in the macro's type.
    Number(i128),
    /// The parameter at this position.
    Param(usize),
    /// A use of another macro, which has this type.
    Call(String, Scalar, Vec<Formula>),
    /// A conversion to this type and back.
    Cast(Scalar, Box<Formula>),
    /// `-x`, `+x` or `~x`.
    Unary(UnaryOp, Box<Formula>),
    /// `a | b` and so on.
    Binary(BinaryOp, Box<Formula>, Box<Formula>),
}

/// A function of the API.
#[derive(Clone, Debug)]
pub struct Command {
    /// Its parameters and result.
    pub prototype: Prototype,
    /// How it reports failure.
    pub failure: Failure,
    /// When it exists.
    pub gate: Gate,
    /// The first version or extension that has it.
    pub owner: Option<OwnerId>,
    /// Whether every loader exports it, so that it can be linked.
    pub exported: bool,
    /// Who provides it, if not a driver for applications.
    pub implementer: Option<Implementer>,
    /// What hand-written code offers for it.
    pub counterpart: Option<Counterpart>,
    /// Whether it is deprecated.
    pub deprecated: Option<Deprecation>,
}

/// What hand-written code offers for a command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Counterpart {
    /// A method, by the names of its type and of itself.
    Method(String, String),
    /// Nothing, for this reason.
    Nothing(String),
}

/// How a command reports failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// It returns an error code.
    Returned,
    /// It writes an error code through its last parameter, and its result is then worthless.
    LastParam,
    /// It does not, or its caller must see both the result and the code.
    Unchecked,
}

impl Command {
    /// The parameters that a caller supplies once the error code is taken care of.
    pub fn inputs(&self) -> &[Variable] {
        let params = &self.prototype.params;
        &params[..params.len() - usize::from(self.failure == Failure::LastParam)]
    }
}
