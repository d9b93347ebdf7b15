//! Builds the source of a link's input, where the driver's link crashes or gives no log.

use super::Origin;
use super::link::Input;
use crate::objects::quirks::unresolved_function;
use crate::{Device, DeviceReport, ErrorCode, Program, Result};

impl Input {
    /// Whether its code defines or calls a function with `name` in its own.
    #[inline]
    fn mentions(&self, name: &str) -> Result<bool> {
        let binaries = self.program.binaries()?;
        Ok((binaries.iter()).any(|binary| String::from_utf8_lossy(binary).contains(name)))
    }

    /// A new executable of this input alone. `None` unless it was compiled from source, without headers.
    #[inline]
    pub(super) fn build_alone(
        &self,
        devices: &[Device],
        link_options: &str,
    ) -> Option<Result<Program>> {
        let Origin::Source(source) = self.program.origin() else {
            return None;
        };
        let action = self.program.lock_current().steps.last()?.action.clone();
        let options = action.options_for_build()?.to_string_lossy();
        let build = || {
            let program = self
                .program
                .cached_context()
                .program(&source.text.to_string_lossy())?;
            program.build(devices, &format!("{options} {link_options}"))?;
            Ok(program)
        };
        Some(build())
    }
}

#[inline]
pub(super) fn calls_printf(inputs: &[Input]) -> Result<bool> {
    for input in inputs {
        if input.mentions("printf")? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The logs of the inputs that miss a function which no other input mentions.
#[inline]
pub(super) fn reports_by_building(inputs: &[Input]) -> Vec<DeviceReport> {
    let mut reports = Vec::new();
    for (index, input) in inputs.iter().enumerate() {
        let Some(Err(error)) = input.build_alone(&[], "") else {
            continue;
        };
        let is_missing = |name| {
            let mut others = inputs[..index].iter().chain(&inputs[index + 1..]);
            others.all(|other| matches!(other.mentions(name), Ok(false)))
        };
        for report in error.device_reports() {
            if unresolved_function(&report.log).is_some_and(is_missing) {
                reports.push(DeviceReport {
                    code: ErrorCode::LINK_PROGRAM_FAILURE,
                    ..report.clone()
                });
            }
        }
    }
    reports
}
