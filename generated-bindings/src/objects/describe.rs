//! The answer to any query, in one type that can be printed.

use crate::{Platform, Result, Version};
use std::fmt;

/// The answer to a query, as the `describe` methods give it.
///
/// It prints readably, or with `{:#}` by C names.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum QueryValue {
    /// A handle that is null.
    None,
    /// True or false.
    Bool(bool),
    /// A whole number.
    Integer(i128),
    /// A floating-point number.
    Float(f64),
    /// A name or other text.
    Text(String),
    /// A version.
    Version(Version),
    /// A handle or a pointer.
    Address(usize),
    /// A constant or a set of flags.
    Constant {
        /// As `Debug` prints it: `CL_DEVICE_TYPE_GPU`.
        c_name: String,
        /// As `Display` prints it: `GPU`.
        short_name: String,
    },
    /// An array.
    List(Vec<QueryValue>),
    /// A struct's fields, by name.
    Fields(Vec<(&'static str, QueryValue)>),
}

impl QueryValue {
    #[inline]
    pub(crate) fn constant(c_name: &dyn fmt::Debug, short_name: &dyn fmt::Display) -> Self {
        Self::Constant {
            c_name: format!("{c_name:?}"),
            short_name: format!("{short_name}"),
        }
    }
}

impl fmt::Display for QueryValue {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str(if f.alternate() { "NULL" } else { "none" }),
            Self::Bool(true) => f.write_str(if f.alternate() { "CL_TRUE" } else { "yes" }),
            Self::Bool(false) => f.write_str(if f.alternate() { "CL_FALSE" } else { "no" }),
            Self::Integer(number) => write!(f, "{number}"),
            Self::Float(number) => write!(f, "{number}"),
            Self::Text(text) => f.write_str(text),
            Self::Version(version) => write!(f, "{version}"),
            Self::Address(address) => write!(f, "{address:#x}"),
            Self::Constant { c_name, short_name } => {
                f.write_str(if f.alternate() { c_name } else { short_name })
            }
            Self::List(items) => {
                let mut separator = "";
                for item in items {
                    f.write_str(std::mem::replace(&mut separator, ", "))?;
                    item.fmt(f)?;
                }
                Ok(())
            }
            Self::Fields(fields) => {
                let mut separator = "{";
                for (name, value) in fields {
                    write!(f, "{}{name}: ", std::mem::replace(&mut separator, ", "))?;
                    value.fmt(f)?;
                }
                f.write_str("}")
            }
        }
    }
}

/// What a getter may return.
pub(crate) trait Show {
    fn show(self) -> QueryValue;
}

pub(crate) fn entry(
    name: &'static str,
    answer: Result<impl Show>,
) -> (&'static str, Result<QueryValue>) {
    (name, answer.map(Show::show))
}

macro_rules! show_as {
    ($variant:ident: $($ty:ty),+) => {$(
        impl Show for $ty {
            #[inline]
            fn show(self) -> QueryValue {
                QueryValue::$variant(self as _)
            }
        }
    )+};
}

show_as!(Integer: i8, u8, i16, u16, i32, u32, i64, u64, isize, usize);
show_as!(Float: f32, f64);
show_as!(Bool: bool);
show_as!(Text: String);
show_as!(Version: Version);

impl Show for Platform {
    #[inline]
    fn show(self) -> QueryValue {
        self.as_raw().show()
    }
}

impl<T> Show for *mut T {
    fn show(self) -> QueryValue {
        QueryValue::Address(self.addr())
    }
}

impl<T> Show for *const T {
    fn show(self) -> QueryValue {
        QueryValue::Address(self.addr())
    }
}

impl<T: Show> Show for Option<T> {
    fn show(self) -> QueryValue {
        self.map_or(QueryValue::None, T::show)
    }
}

impl<T: Show> Show for Vec<T> {
    fn show(self) -> QueryValue {
        QueryValue::List(self.into_iter().map(T::show).collect())
    }
}

impl<T: Show, const N: usize> Show for [T; N] {
    fn show(self) -> QueryValue {
        Vec::from(self).show()
    }
}
