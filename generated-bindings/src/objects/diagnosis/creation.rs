//! Why a context, a queue, a sampler or a program could not be made.

use crate::objects::support::property::List;
use crate::{CommandQueueProperties, Device, Error, ErrorCode, Result};
use std::ffi::CStr;

impl<T> List<T> {
    /// Names a key of this list whose extension one of `devices` lacks.
    #[cold]
    pub(crate) fn explain(&self, error: Error, devices: &[Device]) -> Error {
        let mut cause = Ok(None);
        self.for_each_key(&mut |name, extensions| {
            if !extensions.is_empty() && !matches!(cause, Ok(Some(_))) {
                cause = missing_extension(name, extensions, devices);
            }
        });
        error.because(cause)
    }
}

/// Any one of `extensions` brings the property `key`.
fn missing_extension(key: &str, extensions: &[&str], devices: &[Device]) -> Result<Option<String>> {
    'devices: for device in devices {
        for extension in extensions {
            if device.advertises(extension)? {
                continue 'devices;
            }
        }
        let mut needed = String::new();
        for extension in extensions {
            needed += if needed.is_empty() { "" } else { " or " };
            needed += extension;
        }
        let name = device.name()?;
        return Ok(Some(format!(
            "the property {key} needs the extension {needed}, which {name} lacks"
        )));
    }
    Ok(None)
}

impl Device {
    /// For a queue with `flags` that this device has refused.
    #[cold]
    pub(crate) fn explain_queue(&self, error: Error, flags: CommandQueueProperties) -> Error {
        let cause = || {
            let offered = self.queue_properties()?;
            let usual = CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE
                .union(CommandQueueProperties::PROFILING_ENABLE);
            let missing = flags.intersection(usual).difference(offered);
            if missing.is_empty() {
                return Ok(None);
            }
            let name = self.name()?;
            Ok(Some(format!(
                "{name} has no queues with {missing:?}, only with {offered:?}"
            )))
        };
        error.because(cause())
    }
}

/// Shows the `options` of a build, a compilation or a link, if the driver has refused those.
#[cold]
pub(crate) fn explain_options(error: Error, options: &CStr) -> Error {
    match error.code() {
        Some(ErrorCode::INVALID_BUILD_OPTIONS) => {}
        #[cfg(feature = "cl12")]
        Some(ErrorCode::INVALID_COMPILER_OPTIONS | ErrorCode::INVALID_LINKER_OPTIONS) => {}
        _ => return error,
    }
    let options = options.to_string_lossy();
    error.because(Ok(Some(format!(
        "the driver does not take the options `{options}`"
    ))))
}
