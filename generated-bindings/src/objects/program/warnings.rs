//! Stands in for `-w` and `-Werror`, on drivers that keep them for all later builds of the process.

use super::RawProgram;
use crate::objects::support::check::with_code;
use crate::objects::support::convert::c_string;
use crate::{Device, Error, ErrorCode, ErrorKind, Result};
use std::ffi::CStr;
use std::time::UNIX_EPOCH;

pub(super) fn has_warning(log: &str) -> bool {
    log.contains(": warning: ")
}

impl RawProgram<'_> {
    /// Builds or compiles for `devices` by `call`, which gets the options. A warning under `-Werror`
    /// gives the code `failure`.
    pub(super) fn translate(
        self,
        devices: &[Device],
        options: &CStr,
        failure: ErrorCode,
        call: &dyn Fn(&CStr) -> Result<()>,
    ) -> Result<()> {
        if !self.context.quirks().warning_options_persist {
            return call(options);
        }
        let mut kept = String::new();
        let mut is_quiet = false;
        let mut is_strict = false;
        let mut is_quoted = false;
        for word in options.to_string_lossy().split(' ') {
            match word {
                "-w" if !is_quoted => is_quiet = true,
                "-Werror" if !is_quoted => is_strict = true,
                _ => {
                    kept.push_str(word);
                    kept.push(' ');
                }
            }
            for byte in word.as_bytes() {
                is_quoted ^= *byte == b'"';
            }
        }
        if is_quiet || !is_strict {
            return call(&c_string(kept.trim_ascii_end(), "the options")?);
        }
        // The driver's own cache keeps no warnings, so the build must miss it.
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        call(&c_string(
            &format!("{kept}-DCLBIND_BUILD_TIME={now}"),
            "the options",
        )?)?;
        self.refuse_warnings(devices, failure)
    }

    fn refuse_warnings(self, devices: &[Device], code: ErrorCode) -> Result<()> {
        let all = self.devices()?;
        for device in if devices.is_empty() { &all } else { devices } {
            if has_warning(&self.log(device)?) {
                let message =
                    format_args!("the program has warnings, which `-Werror` makes errors");
                return Err(with_code(Error::new(ErrorKind::Build, message), code));
            }
        }
        Ok(())
    }
}
