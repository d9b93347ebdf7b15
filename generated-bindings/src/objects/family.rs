//! The drivers whose known faults clbind steers around.

use crate::objects::text::after;
use crate::{Platform, Result, Version};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Family {
    /// With its major version.
    Pocl(u32),
    Oclgrind,
    /// Intel's runtime for CPUs.
    IntelCpu,
    Nvidia,
    Other,
}

impl Family {
    pub(crate) fn of(platform: Platform) -> Result<Self> {
        let version = platform.version()?;
        Ok(match after(&version, " pocl ") {
            Some(release) => Self::Pocl(Version::find_in(release).unwrap_or_default().major()),
            None if after(&version, "oclgrind").is_some() => Self::Oclgrind,
            None if version.ends_with(" LINUX") || version.ends_with(" WINDOWS") => Self::IntelCpu,
            None if after(&version, " cuda").is_some() => Self::Nvidia,
            None => Self::Other,
        })
    }

    #[inline]
    pub(crate) fn is_pocl(self) -> bool {
        matches!(self, Self::Pocl(_))
    }
}
