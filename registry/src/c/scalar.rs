//! C's own arithmetic types.

/// The size of a pointer, which some values depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointerWidth {
    /// 32 bits.
    Bits32,
    /// 64 bits.
    Bits64,
}

/// An arithmetic type. `long` is none: its size differs between systems with the same pointers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scalar {
    /// `char`, evaluated as signed.
    Char,
    /// `int8_t`, `signed char`
    I8,
    /// `uint8_t`, `unsigned char`
    U8,
    /// `int16_t`, `short`
    I16,
    /// `uint16_t`, `unsigned short`
    U16,
    /// `int32_t`, `int`
    I32,
    /// `uint32_t`, `unsigned int`
    U32,
    /// `intptr_t`, `ptrdiff_t`
    Isize,
    /// `size_t`, `uintptr_t`
    Usize,
    /// `int64_t`, `long long`
    I64,
    /// `uint64_t`, `unsigned long long`
    U64,
    /// `float`
    F32,
    /// `double`
    F64,
}

impl Scalar {
    /// The scalar that C calls `name`. [`crate::Registry::scalar`] also follows typedefs.
    pub fn from_name(name: &str) -> Option<Self> {
        Some(match name {
            "char" => Self::Char,
            "int8_t" | "signed char" => Self::I8,
            "uint8_t" | "unsigned char" => Self::U8,
            "int16_t" | "short" => Self::I16,
            "uint16_t" | "unsigned short" => Self::U16,
            "int32_t" | "int" => Self::I32,
            "uint32_t" | "unsigned int" => Self::U32,
            "intptr_t" | "ptrdiff_t" => Self::Isize,
            "size_t" | "uintptr_t" => Self::Usize,
            "int64_t" | "long long" => Self::I64,
            "uint64_t" | "unsigned long long" => Self::U64,
            "float" => Self::F32,
            "double" => Self::F64,
            _ => return None,
        })
    }

    /// Its size in bits.
    pub fn bits(self, width: PointerWidth) -> u32 {
        match self {
            Self::Char | Self::I8 | Self::U8 => 8,
            Self::I16 | Self::U16 => 16,
            Self::I32 | Self::U32 | Self::F32 => 32,
            Self::Isize | Self::Usize if width == PointerWidth::Bits32 => 32,
            Self::Isize | Self::Usize | Self::I64 | Self::U64 | Self::F64 => 64,
        }
    }

    /// Whether it has no negative values.
    pub fn is_unsigned(self) -> bool {
        matches!(
            self,
            Self::U8 | Self::U16 | Self::U32 | Self::U64 | Self::Usize
        )
    }

    /// Whether it is `float` or `double`.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Converts an integer to this integer type as C does, by wrapping.
    pub fn wrap(self, value: i128, width: PointerWidth) -> i128 {
        let spare = 128 - self.bits(width);
        if self.is_unsigned() {
            ((value << spare).cast_unsigned() >> spare).cast_signed()
        } else {
            (value << spare) >> spare
        }
    }
}
