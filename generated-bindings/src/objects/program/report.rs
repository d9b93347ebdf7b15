//! Putting each failing device's log into the error of a build, a compilation or a link.

use super::build::Action;
use super::warnings::has_warning;
use super::{RawProgram, SourceText};
use crate::objects::support::handle::{Kind, Reference};
use crate::{BuildStatus, Context, Device, DeviceReport, Error, ErrorCode, ErrorKind, Program};

/// The source of a program, and what has just failed on it.
type Repeat<'a> = (&'a SourceText, &'a dyn Action);

impl RawProgram<'_> {
    /// Adds the logs to a failure. The failure itself matters more than a log that cannot be had.
    pub(super) fn explain(
        self,
        error: Error,
        devices: &[Device],
        repeat: Option<Repeat<'_>>,
    ) -> Error {
        let mut reports = Vec::new();
        if let Some(code) = error.code() {
            let all = self.devices().unwrap_or_default();
            let devices = if devices.is_empty() { &all } else { devices };
            self.add_reports(code, devices, repeat, &mut reports);
        }
        if let Some((source, _)) = repeat {
            for report in &mut reports {
                report.log = source.log_for_user(std::mem::take(&mut report.log));
            }
        }
        with_reports(error, reports)
    }

    pub(super) fn add_reports(
        self,
        code: ErrorCode,
        devices: &[Device],
        repeat: Option<Repeat<'_>>,
        reports: &mut Vec<DeviceReport>,
    ) {
        for device in devices {
            let status = self.status(device).ok();
            let log = self.log(device).unwrap_or_default();
            if log.is_empty()
                && devices.len() > 1
                && self.context.quirks().build_stops_at_first_failure
                && let Some(repeat) = repeat
            {
                report_alone(self.context, device, repeat, reports);
                continue;
            }
            // Drivers do not agree on the status after a failed link or bad options, so a log counts too.
            // Where clbind stands in for `-Werror`, the driver calls the build a success.
            if status == Some(BuildStatus::ERROR)
                || (self.context.quirks().warning_options_persist && has_warning(&log))
                || (status != Some(BuildStatus::SUCCESS) && !log.trim_ascii().is_empty())
            {
                reports.push(DeviceReport {
                    device: device.name().unwrap_or_default(),
                    code,
                    log,
                });
            }
        }
    }
}

/// Gets the log of a device that the driver never got to, by building a copy for that device alone.
fn report_alone(
    context: &Context,
    device: &Device,
    (source, action): Repeat<'_>,
    reports: &mut Vec<DeviceReport>,
) {
    let Ok(raw) = context.create_from_source(&source.text) else {
        return;
    };
    // SAFETY: the copy is new, and comes with one reference, which keeps it alive.
    let (_reference, copy) = unsafe {
        let reference = Reference::new(context.cl(), raw.cast(), Program::release);
        (reference, RawProgram::new(context, raw))
    };
    let alone = std::slice::from_ref(device);
    if let Err(error) = action.run(copy, alone)
        && let Some(code) = error.code()
    {
        copy.add_reports(code, alone, None, reports);
    }
}

/// Makes a driver's error a build failure, if it has reports or its code says so.
pub(super) fn with_reports(mut error: Error, reports: Vec<DeviceReport>) -> Error {
    let failed = match error.code() {
        Some(ErrorCode::BUILD_PROGRAM_FAILURE) => true,
        #[cfg(feature = "cl12")]
        Some(ErrorCode::COMPILE_PROGRAM_FAILURE | ErrorCode::LINK_PROGRAM_FAILURE) => true,
        _ => !reports.is_empty(),
    };
    if failed {
        error.0.kind = ErrorKind::Build;
    }
    for DeviceReport { device, code, log } in &reports {
        error.0.message += &match log.trim_ascii_end() {
            "" => format!("\n--- {device}: {code:?}"),
            log => format!("\n--- {device}:\n{log}"),
        };
    }
    error.0.reports = reports;
    error
}
