//! C types and expressions as data.

/// A C type. `const` is kept only where it matters to a caller: on what a pointer points to.
#[derive(Clone, Debug, PartialEq)]
pub enum CType {
    /// `void`, a scalar such as `unsigned int` or `size_t`, or a type of the registry.
    Named(String),
    /// `struct _cl_mem`: an incomplete struct, known only by its tag.
    Tag(String),
    /// A pointer to data.
    Pointer {
        /// What it points to.
        to: Box<CType>,
        /// Whether that is `const`.
        to_const: bool,
    },
    /// An array. Never a parameter's type: there it is a pointer, as in C.
    Array {
        /// The element type.
        of: Box<CType>,
        /// `None` for `T[]`.
        len: Option<Box<Expr>>,
    },
    /// A pointer to a function, with the API's calling convention.
    Function(Box<Signature>),
}

/// A function's result and parameters.
#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    /// The result, which may be `void`.
    pub returns: CType,
    /// Empty for `(void)`.
    pub params: Vec<Param>,
}

/// A function's parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    /// Only a callback's parameters may lack a name.
    pub name: Option<String>,
    /// Its type.
    pub ty: CType,
}

/// A name with its type.
#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    /// The name.
    pub name: String,
    /// Its type.
    pub ty: CType,
}

/// A constant expression. Brackets are not kept: the tree has the grouping.
#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    /// An integer literal.
    Int(Int),
    /// A floating-point literal.
    Float {
        /// Its spelling, less the suffix: `1.1920928955078125e-7`.
        digits: String,
        /// Whether it has the suffix `f`.
        single: bool,
    },
    /// `bitpos="N"`: 1 shifted left as a 64-bit unsigned value. N is below 64.
    Bit(u32),
    /// A constant, a macro, a macro's parameter, or a limit from `stdint.h` such as `SIZE_MAX`.
    Name(String),
    /// A use of a function-like macro.
    Call(String, Vec<Expr>),
    /// A cast to a named scalar type.
    Cast(String, Box<Expr>),
    /// `-x`, `+x`, `~x`.
    Unary(UnaryOp, Box<Expr>),
    /// `a | b` and so on.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// The first value where pointers have 32 bits, else the second. Only a macro's whole body.
    ByPointerWidth(Box<Expr>, Box<Expr>),
}

/// An integer literal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Int {
    /// Its value.
    pub value: u64,
    /// Its spelling, less the suffix: `0x10BE`, `38`. A leading 0 means octal, as in C.
    pub digits: String,
    /// Whether its suffix has `U`.
    pub unsigned: bool,
    /// Whether its suffix has `L` or `LL`. Both are taken as 64 bits.
    pub long: bool,
}

/// An operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    /// `+`
    Plus,
    /// `-`
    Neg,
    /// `~`
    Not,
}

/// An operator with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    /// `*`
    Mul,
    /// `/`
    Div,
    /// `%`
    Rem,
    /// `+`
    Add,
    /// `-`
    Sub,
    /// `<<`
    Shl,
    /// `>>`
    Shr,
    /// `&`
    And,
    /// `^`
    Xor,
    /// `|`
    Or,
}

impl CType {
    /// The name, if this is a [`CType::Named`].
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Named(name) => Some(name),
            _ => None,
        }
    }

    /// Whether this is `void`.
    pub fn is_void(&self) -> bool {
        self.name() == Some("void")
    }

    /// Calls `visit` with every type name in it, and every name in its array lengths.
    pub fn visit_names<'a>(&'a self, visit: &mut dyn FnMut(&'a str)) {
        match self {
            Self::Named(name) => visit(name),
            Self::Tag(_) => {}
            Self::Pointer { to, .. } => to.visit_names(visit),
            Self::Array { of, len } => {
                of.visit_names(visit);
                if let Some(len) = len {
                    len.visit_names(visit);
                }
            }
            Self::Function(signature) => signature.visit_names(visit),
        }
    }
}

impl Signature {
    /// The result's type, then each parameter's.
    pub fn types(&self) -> impl Iterator<Item = &CType> {
        std::iter::once(&self.returns).chain(self.params.iter().map(|param| &param.ty))
    }

    /// Calls [`CType::visit_names`] on the result and each parameter.
    pub fn visit_names<'a>(&'a self, visit: &mut dyn FnMut(&'a str)) {
        self.types().for_each(|ty| ty.visit_names(visit));
    }
}

impl Expr {
    /// The expressions directly inside this one.
    pub fn operands(&self) -> Vec<&Self> {
        match self {
            Self::Int(_) | Self::Float { .. } | Self::Bit(_) | Self::Name(_) => Vec::new(),
            Self::Call(_, arguments) => arguments.iter().collect(),
            Self::Cast(_, operand) | Self::Unary(_, operand) => vec![operand],
            Self::Binary(_, a, b) | Self::ByPointerWidth(a, b) => vec![a, b],
        }
    }

    /// Calls `visit` with every name in it: constants, macros, parameters and the types of casts.
    pub fn visit_names<'a>(&'a self, visit: &mut dyn FnMut(&'a str)) {
        if let Self::Name(name) | Self::Call(name, _) | Self::Cast(name, _) = self {
            visit(name);
        }
        self.operands()
            .into_iter()
            .for_each(|operand| operand.visit_names(visit));
    }
}
