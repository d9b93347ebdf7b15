//! Decides whether a driver has an extension in a form that may be called.

// Only extension features generate tables.
#![allow(dead_code)]

use crate::objects::support::info::trimmed;
use crate::raw::error::refuse;
use crate::{Device, DeviceType, ErrorCode, Extension, Platform, Result, Version};
use std::fmt;

// These belong to `cl30` and to `cl_khr_extended_versioning`, but are needed without either.
const PLATFORM_EXTENSIONS_WITH_VERSION: u32 = 0x0907;
const DEVICE_EXTENSIONS_WITH_VERSION: u32 = 0x1060;

#[repr(C)]
struct NameVersion {
    version: Version,
    name: [u8; 64],
}

/// What an extension's table asks of a driver.
pub(crate) struct Needs {
    pub(crate) extension: &'static str,
    /// Empty for an extension of the loader's, which no driver advertises.
    pub(crate) advertised_as: &'static [&'static str],
    pub(crate) revisions: Revisions,
}

/// The revisions whose commands have the signatures that were generated.
pub(crate) enum Revisions {
    Any,
    /// From one to another, inclusive.
    Range(Version, Version),
    /// From one to the last that has this major number.
    ThroughMajor(Version, u32),
}

impl Revisions {
    #[inline]
    fn admit(&self, found: Version) -> bool {
        match *self {
            Self::Any => true,
            Self::Range(from, to) => from <= found && found <= to,
            Self::ThroughMajor(from, major) => from <= found && found.major() <= major,
        }
    }
}

impl fmt::Display for Revisions {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => f.write_str("any revision"),
            Self::Range(from, to) if from == to => write!(f, "only {from}"),
            Self::Range(from, to) => write!(f, "{from} to {to}"),
            Self::ThroughMajor(from, major) => write!(f, "{from} to {major}.x"),
        }
    }
}

impl Needs {
    #[inline]
    pub(crate) fn check_device(&self, device: &Device) -> Result<()> {
        let found = self.on_device(device)? || self.on_platform(device.cached_platform())?;
        self.conclude(found, "device")
    }

    #[inline]
    pub(crate) fn check_platform(&self, platform: Platform) -> Result<()> {
        let mut found = self.on_platform(platform)?;
        for device in platform.devices(DeviceType::ALL)? {
            found |= self.on_device(&device)?;
        }
        self.conclude(found, "platform")
    }

    /// Takes each command's name and whether it was found.
    #[inline]
    pub(crate) fn check_commands(&self, commands: &[(&'static str, bool)]) -> Result<()> {
        for &(command, found) in commands {
            if !found {
                return refuse!(
                    Unsupported,
                    "{} is not available: the driver has no {command}",
                    self.extension
                );
            }
        }
        Ok(())
    }

    #[inline]
    fn conclude(&self, found: bool, place: &str) -> Result<()> {
        if found || self.advertised_as.is_empty() {
            return Ok(());
        }
        refuse!(
            Unsupported,
            "{} is not available: the {place} does not advertise it",
            self.extension
        )
    }

    #[inline]
    fn on_device(&self, device: &Device) -> Result<bool> {
        self.among(&device.extensions()?, device.cached_platform(), &|| {
            device.device_info(DEVICE_EXTENSIONS_WITH_VERSION).array()
        })
    }

    #[inline]
    fn on_platform(&self, platform: Platform) -> Result<bool> {
        self.among(&platform.extensions()?, platform, &|| {
            platform
                .platform_info(PLATFORM_EXTENSIONS_WITH_VERSION)
                .array()
        })
    }

    /// Whether `advertised` has the extension. To have it at another revision is an error.
    #[inline]
    fn among(
        &self,
        advertised: &str,
        platform: Platform,
        versions: &dyn Fn() -> Result<Vec<NameVersion>>,
    ) -> Result<bool> {
        let Some(name) = self
            .advertised_as
            .iter()
            .find(|name| lists(advertised, name))
        else {
            return Ok(false);
        };
        let has_versions =
            platform.api_version().major() >= 3 || lists(advertised, "cl_khr_extended_versioning");
        let mut found = None;
        if has_versions && !matches!(self.revisions, Revisions::Any) {
            // A driver that lacks the query is one that gives no revision. Zero is a placeholder.
            let known =
                |entry: &NameVersion| entry.version.as_raw() != 0 && trimmed(&entry.name) == *name;
            let entries = match versions() {
                Err(error) if error.code() == Some(ErrorCode::INVALID_VALUE) => Vec::new(),
                entries => entries?,
            };
            found = entries.into_iter().find(known).map(|entry| entry.version);
        }
        let extension = self.extension;
        let accepted = &self.revisions;
        match found {
            Some(found) if accepted.admit(found) => Ok(true),
            Some(found) => refuse!(
                Unsupported,
                "the driver has {extension} at revision {found}, but clbind accepts {accepted}"
            ),
            // Revisions were introduced at 1.0.0 for every extension that existed. A draft could be any.
            None if !matches!(accepted, Revisions::Range(..))
                && accepted.admit(Version::new(1, 0, 0)) =>
            {
                Ok(true)
            }
            None => refuse!(
                Unsupported,
                "the driver gives no revision for {extension}, and clbind accepts {accepted}"
            ),
        }
    }
}

#[inline]
fn lists(advertised: &str, name: &str) -> bool {
    advertised
        .split_ascii_whitespace()
        .any(|listed| listed == name)
}

impl Device {
    /// Whether the device or its platform advertises `extension`, at whatever revision.
    #[inline]
    pub fn supports(&self, extension: Extension) -> Result<bool> {
        self.advertises(extension.name())
    }

    #[inline]
    pub(crate) fn advertises(&self, extension: &str) -> Result<bool> {
        Ok(lists(&self.extensions()?, extension)
            || lists(&self.cached_platform().extensions()?, extension))
    }
}

impl Platform {
    /// Whether the platform advertises `extension`, which it does for what all its devices have.
    #[inline]
    pub fn supports(&self, extension: Extension) -> Result<bool> {
        Ok(lists(&self.extensions()?, extension.name()))
    }
}
