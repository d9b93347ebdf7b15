//! A device's UUID, by which other APIs know it too.

use crate::{Device, Extension, Result, Version};
use std::fmt;

/// A device's universally unique identifier. It prints in the usual five groups of hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Uuid(pub [u8; 16]);

impl Device {
    /// The UUID that OpenCL 3.1 or `cl_khr_device_uuid` gives, or `None` if the device has none.
    pub fn unique_id(&self) -> Result<Option<Uuid>> {
        let is_core = Version::find_in(&self.version()?) >= Some(Version::new(3, 1, 0));
        if !is_core && !self.supports(Extension::KHR_DEVICE_UUID)? {
            return Ok(None);
        }
        // The core query has the extension's number. Zeros would make all such devices one.
        let bytes = self.uuid_khr()?;
        Ok((bytes != [0; 16]).then_some(Uuid(bytes)))
    }
}

impl fmt::Display for Uuid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, byte) in self.0.iter().enumerate() {
            let dash = if matches!(index, 4 | 6 | 8 | 10) {
                "-"
            } else {
                ""
            };
            write!(f, "{dash}{byte:02x}")?;
        }
        Ok(())
    }
}

impl fmt::Debug for Uuid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
