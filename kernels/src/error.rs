//! What goes wrong.

use std::fmt;
use std::path::Path;

/// Why nothing was generated. `Debug` prints the plain message too, for a build script's `main`.
pub struct Error {
    message: String,
    lacks_libclang: bool,
}

/// What the generator returns.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn new(message: String) -> Self {
        Self {
            message,
            lacks_libclang: false,
        }
    }

    pub(crate) fn for_want_of_libclang(message: String) -> Self {
        Self {
            message,
            lacks_libclang: true,
        }
    }

    /// Whether the cause is that there is no usable libclang, and not the input. A build script can
    /// then fall back on output that is checked in.
    pub fn is_for_want_of_libclang(&self) -> bool {
        self.lacks_libclang
    }

    pub(crate) fn reading(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |cause| Self::new(format!("cannot read {}: {cause}", path.display()))
    }

    pub(crate) fn writing(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |cause| Self::new(format!("cannot write {}: {cause}", path.display()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
