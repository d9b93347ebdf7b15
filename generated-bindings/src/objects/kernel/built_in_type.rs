//! OpenCL C's built-in types, by the names that drivers give them.

use crate::objects::vector::SCALARS;

/// A type whose size the language fixes.
#[derive(Clone, Copy)]
pub(super) struct BuiltIn {
    /// The scalar and the lanes, for a type that Rust has too. Any other is checked by its size alone.
    pub(super) vector: Option<(&'static str, usize)>,
    pub(super) size: usize,
}

/// Stands for the size of the device's pointers.
const ADDRESS: usize = 0;

const OTHER_TYPES: &[(&str, usize)] = &[
    ("bool", 1),
    ("size_t", ADDRESS),
    ("ptrdiff_t", ADDRESS),
    ("intptr_t", ADDRESS),
    ("uintptr_t", ADDRESS),
    ("atomic_flag", 4),
    ("cl_mem_fence_flags", 4),
    ("memory_order", 4),
    ("memory_scope", 4),
];

/// C's other spellings of the scalars. Some drivers repeat what the source says.
const SPELLINGS: &[(&str, &str)] = &[
    ("unsigned", "uint"),
    ("signed", "int"),
    ("signed char", "char"),
    ("signed short", "short"),
    ("signed int", "int"),
    ("signed long", "long"),
    ("short int", "short"),
    ("long int", "long"),
    ("unsigned short int", "ushort"),
    ("unsigned long int", "ulong"),
];

impl BuiltIn {
    /// The type called `name`, such as `float4`, `unsigned int` or `atomic_size_t`, on a device whose
    /// pointers have `address_size` bytes. That is zero if it is not known.
    #[inline]
    pub(super) fn parse(name: &str, address_size: usize) -> Option<Self> {
        let mut name = name;
        while let Some(rest) = (name.strip_prefix("const ")).or(name.strip_prefix("volatile ")) {
            name = rest;
        }
        for &(other, size) in OTHER_TYPES {
            if name == other {
                return Self::of_size(if size == ADDRESS { address_size } else { size });
            }
        }
        if let Some(value) = name.strip_prefix("atomic_") {
            return Self::of_size(Self::parse(value, address_size)?.size);
        }
        for &(spelling, scalar) in SPELLINGS {
            if name == spelling {
                name = scalar;
            }
        }
        for &(scalar, size) in SCALARS {
            let suffix = match (name.strip_prefix("unsigned "), scalar.strip_prefix("u")) {
                (Some(name), Some(signed)) => name.strip_prefix(signed),
                _ => name.strip_prefix(scalar),
            };
            if let Some(suffix) = suffix
                && let Some(lanes) = lanes(suffix)
            {
                return Some(Self {
                    vector: Some((scalar, lanes)),
                    size: size * if lanes == 3 { 4 } else { lanes },
                });
            }
        }
        None
    }

    #[inline]
    pub(super) fn of_size(size: usize) -> Option<Self> {
        match size {
            0 => None,
            _ => Some(Self { vector: None, size }),
        }
    }
}

/// The lanes that follow a scalar's name, as OpenCL C writes them or as clang prints a vector type.
#[inline]
fn lanes(suffix: &str) -> Option<usize> {
    let digits = match suffix.strip_prefix(" __attribute__((ext_vector_type(") {
        Some(rest) => rest.strip_suffix(")))")?,
        None => suffix,
    };
    Some(match digits {
        "" => 1,
        "2" => 2,
        "3" => 3,
        "4" => 4,
        "8" => 8,
        "16" => 16,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::BuiltIn;

    #[test]
    fn knows_each_spelling() {
        for (name, vector, size) in [
            ("half", Some(("half", 1)), 2),
            ("half3", Some(("half", 3)), 8),
            ("const volatile ulong16", Some(("ulong", 16)), 128),
            ("unsigned", Some(("uint", 1)), 4),
            ("unsigned char", Some(("uchar", 1)), 1),
            ("unsigned long int", Some(("ulong", 1)), 8),
            (
                "float __attribute__((ext_vector_type(8)))",
                Some(("float", 8)),
                32,
            ),
            ("ptrdiff_t", None, 4),
            ("atomic_double", None, 8),
            ("atomic_uintptr_t", None, 4),
        ] {
            let found = BuiltIn::parse(name, 4).map(|found| (found.vector, found.size));
            assert_eq!(found, Some((vector, size)), "{name}");
        }
    }

    #[test]
    fn knows_no_other_name() {
        for name in [
            "",
            "void",
            "float5",
            "integer",
            "atomic_point",
            "struct int",
        ] {
            assert!(BuiltIn::parse(name, 8).is_none(), "{name}");
        }
        assert!(BuiltIn::parse("size_t", 0).is_none());
    }
}
