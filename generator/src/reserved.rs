//! The names that the generator itself uses, which a registry's items must leave alone.
//! [`Exports`](crate::Exports) has the names of the hand-written items.

/// What generated files import or take from the prelude.
///
/// The modules that the objects' files import, such as `handle` and `state`, need no entry. Those
/// files define only types in upper camel case, and a parameter cannot hide a module.
pub(crate) const IMPORTED: &[&str] = &[
    "CStr", "Default", "Error", "Option", "Query", "Result", "String", "Table", "Vec", "Version",
    "bool", "c_char", "c_void", "core", "f32", "f64", "i8", "i16", "i32", "i64", "isize", "str",
    "sys", "u8", "u16", "u32", "u64", "usize",
];

/// What is generated in `sys` for every registry.
pub(crate) const IN_SYS: &[&str] = &["Functions", "functions", "link", "linked_symbol", "load"];

/// The types that are generated at the crate's root for every registry.
pub(crate) const IN_ROOT: &[&str] = &["Extension"];

/// The locals of generated functions, and the functions that they call by a bare name.
pub(crate) const LOCALS: &[&str] = &[
    "check",
    "size_of_val",
    "code",
    "dimensions",
    "driver",
    "input",
    "it",
    "place",
    "query",
    "raw",
    "result",
    "room",
    "used",
];
