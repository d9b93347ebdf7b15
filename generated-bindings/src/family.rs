//! The drivers whose known faults clbind steers around.

use crate::{Platform, Result};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Family {
    /// With its major version.
    Pocl(u32),
    Oclgrind,
    Other,
}

impl Family {
    #[inline]
    pub(crate) fn of(platform: Platform) -> Result<Self> {
        let version = platform.version()?.to_ascii_lowercase();
        Ok(match version.split_once(" pocl ") {
            Some((_, release)) => {
                let major = release
                    .split('.')
                    .next()
                    .and_then(|major| major.parse().ok());
                Self::Pocl(major.unwrap_or(0))
            }
            None if version.contains("oclgrind") => Self::Oclgrind,
            None => Self::Other,
        })
    }

    #[inline]
    pub(crate) fn is_pocl(self) -> bool {
        matches!(self, Self::Pocl(_))
    }
}
