//! Prints and parses the constants of every generated group.

use crate::Result;
use crate::raw::error::refuse;
use std::fmt;

/// A constant's bits, its C name, its short name, and whether a core version has it.
pub(crate) type Row = (i64, &'static str, &'static str, bool);

/// A group's constants. Where two have one value, the preferred name comes first.
pub(crate) type Table = &'static [Row];

/// Which of its names a constant is printed by.
#[derive(Clone, Copy)]
pub(crate) enum Style {
    C,
    Short,
}

fn spelt(row: &Row, style: Style) -> &'static str {
    match style {
        Style::C => row.1,
        Style::Short => row.2,
    }
}

fn find(table: Table, value: i64) -> Option<&'static Row> {
    let mut rest = table;
    while let [row, later @ ..] = rest {
        if row.0 == value {
            return Some(row);
        }
        rest = later;
    }
    None
}

#[inline]
pub(crate) fn name(table: Table, value: i64) -> Option<&'static str> {
    Some(find(table, value)?.1)
}

pub(crate) fn name_in_any(tables: &[Table], value: i64) -> Option<&'static str> {
    let mut from_extension = None;
    for table in tables {
        match find(table, value) {
            Some(&(_, name, _, true)) => return Some(name),
            Some(&(_, name, ..)) if from_extension.is_none() => from_extension = Some(name),
            _ => {}
        }
    }
    from_extension
}

pub(crate) fn write_enum(
    table: Table,
    value: i64,
    style: Style,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    match find(table, value) {
        Some(row) => f.pad(spelt(row, style)),
        None if value < 0 => f.pad(&format!("{value}")),
        None => f.pad(&format!("{value:#X}")),
    }
}

/// Writes a set's own name if it has one, or else its bits' names and then the bits with none.
pub(crate) fn write_flags(
    table: Table,
    value: i64,
    style: Style,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    if let Some(row) = find(table, value) {
        return f.pad(spelt(row, style));
    }
    let mut text = String::new();
    let mut unnamed = 0;
    for position in 0..i64::BITS {
        match (value & 1 << position, find(table, 1 << position)) {
            (0, _) => {}
            (_, Some(row)) => text = text + spelt(row, style) + " | ",
            (bit, None) => unnamed |= bit,
        }
    }
    match (value, unnamed) {
        (0, _) => f.pad("0"),
        (_, 0) => f.pad(&text[..text.len() - " | ".len()]),
        _ => f.pad(&format!("{text}{unnamed:#X}")),
    }
}

#[inline]
pub(crate) fn is_defined_enum(table: Table, value: i64) -> bool {
    find(table, value).is_some()
}

/// Whether each bit of `value` is part of a constant that `value` has whole.
#[inline]
pub(crate) fn is_defined_flags(table: Table, value: i64) -> bool {
    let mut unnamed = value;
    for row in table {
        if value & row.0 == row.0 {
            unnamed &= !row.0;
        }
    }
    unnamed == 0
}

/// Reads either name of a constant, or a number from `min` to `max`.
#[inline]
pub(crate) fn parse_enum(
    table: Table,
    group: &str,
    text: &str,
    min: i128,
    max: i128,
) -> Result<i64> {
    let text = text.trim_ascii();
    for row in table {
        if row.1 == text || row.2 == text {
            return Ok(row.0);
        }
    }
    let number = match text.strip_prefix("0x") {
        Some(digits) => i128::from_str_radix(digits, 16),
        None => text.parse(),
    };
    match number {
        Ok(number) if min <= number && number <= max => Ok(number as i64),
        _ => refuse!(InvalidInput, "{text:?} is not a value of {group}"),
    }
}

#[inline]
pub(crate) fn parse_flags(
    table: Table,
    group: &str,
    text: &str,
    min: i128,
    max: i128,
) -> Result<i64> {
    let mut value = 0;
    for part in text.split('|') {
        value |= parse_enum(table, group, part, min, max)?;
    }
    Ok(value)
}

/// What enums and flags share. `Debug` prints C names, `Display` short ones, and `FromStr` reads both.
macro_rules! group_methods {
    ($name:ident, $raw:ty, $write:ident, $parse:ident, $is_defined:ident) => {
        impl $name {
            /// Wraps any value, named or not.
            #[inline]
            pub const fn from_raw(raw: $raw) -> Self {
                Self(raw)
            }

            /// The C value.
            #[inline]
            pub const fn as_raw(self) -> $raw {
                self.0
            }

            /// The name of the C constant with exactly this value.
            #[inline]
            pub fn name(self) -> Option<&'static str> {
                $crate::raw::names::name(Self::NAMES, self.0 as i64)
            }

            /// Whether a version or an extension gives this value a meaning.
            #[inline]
            #[allow(dead_code, reason = "most groups are only ever replies")]
            pub(crate) fn is_defined(self) -> bool {
                $crate::raw::names::$is_defined(Self::NAMES, self.0 as i64)
            }
        }

        impl ::std::fmt::Debug for $name {
            #[inline]
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                $crate::raw::names::$write(
                    Self::NAMES,
                    self.0 as i64,
                    $crate::raw::names::Style::C,
                    f,
                )
            }
        }

        impl ::std::fmt::Display for $name {
            #[inline]
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                $crate::raw::names::$write(
                    Self::NAMES,
                    self.0 as i64,
                    $crate::raw::names::Style::Short,
                    f,
                )
            }
        }

        impl ::std::str::FromStr for $name {
            type Err = $crate::Error;

            #[inline]
            fn from_str(text: &str) -> $crate::Result<Self> {
                let min = <$raw>::MIN as i128;
                let max = <$raw>::MAX as i128;
                match $crate::raw::names::$parse(Self::NAMES, stringify!($name), text, min, max) {
                    Ok(value) => Ok(Self(value as $raw)),
                    Err(error) => Err(error),
                }
            }
        }
    };
}

macro_rules! enum_methods {
    ($name:ident, $raw:ty) => {
        $crate::raw::names::group_methods!($name, $raw, write_enum, parse_enum, is_defined_enum);
    };
}

macro_rules! flag_methods {
    ($name:ident, $raw:ty) => {
        $crate::raw::names::group_methods!($name, $raw, write_flags, parse_flags, is_defined_flags);

        impl $name {
            /// The set with no bits.
            #[inline]
            pub const fn empty() -> Self {
                Self(0)
            }

            /// Whether no bit is set.
            #[inline]
            pub const fn is_empty(self) -> bool {
                self.0 == 0
            }

            /// Whether every bit of `other` is set.
            #[inline]
            pub const fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }

            /// Whether any bit of `other` is set.
            #[inline]
            pub const fn intersects(self, other: Self) -> bool {
                self.0 & other.0 != 0
            }

            /// The bits of either, as `|` gives them.
            #[inline]
            #[must_use]
            pub const fn union(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }

            /// The bits of both, as `&` gives them.
            #[inline]
            #[must_use]
            pub const fn intersection(self, other: Self) -> Self {
                Self(self.0 & other.0)
            }

            /// The bits that `other` lacks, as `-` gives them.
            #[inline]
            #[must_use]
            pub const fn difference(self, other: Self) -> Self {
                Self(self.0 & !other.0)
            }
        }

        impl Default for $name {
            #[inline]
            fn default() -> Self {
                Self(0)
            }
        }

        impl ::std::ops::Not for $name {
            type Output = Self;

            #[inline]
            fn not(self) -> Self {
                Self(!self.0)
            }
        }

        $crate::raw::names::flag_operator!($name, BitOr::bitor, BitOrAssign::bitor_assign, |);
        $crate::raw::names::flag_operator!($name, BitAnd::bitand, BitAndAssign::bitand_assign, &);
        $crate::raw::names::flag_operator!($name, BitXor::bitxor, BitXorAssign::bitxor_assign, ^);
        $crate::raw::names::flag_operator!($name, Sub::sub, SubAssign::sub_assign, & !);
    };
}

macro_rules! flag_operator {
    ($name:ident, $binary:ident::$apply:ident, $assigning:ident::$assign:ident, $($operator:tt)+) => {
        impl ::std::ops::$binary for $name {
            type Output = Self;

            #[inline]
            fn $apply(self, other: Self) -> Self {
                Self(self.0 $($operator)+ other.0)
            }
        }

        impl ::std::ops::$assigning for $name {
            #[inline]
            fn $assign(&mut self, other: Self) {
                *self = ::std::ops::$binary::$apply(*self, other);
            }
        }
    };
}

pub(crate) use {enum_methods, flag_methods, flag_operator, group_methods};
