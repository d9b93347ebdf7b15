//! Building, compiling and linking, with each failing device's log in the error.

use crate::objects::quirks::is_assembler_failure;
use crate::objects::support::convert::{c_string, pointer_or_null};
use crate::objects::support::sync::lock;
use crate::raw::error::refuse;
use crate::{
    BuildStatus, Context, Device, DeviceReport, Error, ErrorCode, ErrorKind, Program, Result,
    Version,
};
#[cfg(feature = "cl12")]
use crate::{objects::support::convert::count, raw::error::check};
use std::ffi::CString;
use std::ptr::null_mut;
use std::sync::{Arc, MutexGuard};

/// Does to another program, for some devices, what has just failed.
type Repeat<'a> = &'a dyn Fn(&Program, &[Device]) -> Result<()>;

impl Program {
    /// Builds for `devices`, or if that is empty for all the program's.
    ///
    /// `-cl-kernel-arg-info` is added to `options`, so that launches can check their arguments.
    #[doc(alias = "clBuildProgram")]
    pub fn build(&self, devices: &[Device], options: &str) -> Result<()> {
        let (count, ids) = self.cached_context().device_ids(devices)?;
        let (plain, with_info) = (
            c_string(options, "the options")?,
            self.cached_context().compiler_options(options)?,
        );
        let mut building = self.lock_for_building()?;
        // SAFETY: the devices are the context's, and without a callback the call blocks.
        let attempt = |options: &CString| unsafe {
            let ids = pointer_or_null(&ids);
            self.cached_context().cl().clBuildProgram(
                self.as_raw(),
                count,
                ids,
                options.as_ptr(),
                None,
                null_mut(),
            )
        };
        let mut built = attempt(&with_info);
        if built.is_err()
            && self
                .cached_context()
                .quirks()
                .arg_info_breaks_kernel_without_parameters
        {
            let device = devices
                .first()
                .unwrap_or(&self.cached_context().cached_devices()[0]);
            if is_assembler_failure(&self.build_log(device)?) {
                built = attempt(&plain);
            }
        }
        building.unlinked &= built.is_err();
        built.map_err(|error| {
            self.explain(
                error,
                devices,
                Some(&|copy, device| copy.build(device, options)),
            )
        })
    }

    /// Compiles without linking, for `devices` or all. Each header comes with the name that includes it.
    #[cfg(feature = "cl12")]
    #[doc(alias = "clCompileProgram")]
    #[inline]
    pub fn compile(
        &self,
        devices: &[Device],
        options: &str,
        headers: &[(&str, &Program)],
    ) -> Result<()> {
        let context = self.cached_context();
        let (device_count, ids) = context.device_ids(devices)?;
        let c_options = match context.quirks().arg_info_breaks_kernel_without_parameters {
            // The failure would only show in the link, too late to try again.
            true => c_string(options, "the options")?,
            false => context.compiler_options(options)?,
        };
        let (mut names, mut programs) = (Vec::new(), Vec::new());
        for (name, header) in headers {
            context.check_same(header.cached_context(), "a header")?;
            names.push(c_string(name, "a header's name")?);
            programs.push(header.as_raw());
        }
        let pointers: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        let mut building = self.lock_for_building()?;
        // SAFETY: devices and headers are the context's, and without a callback the call blocks.
        let compiled = unsafe {
            context.cl().clCompileProgram(
                self.as_raw(),
                device_count,
                pointer_or_null(&ids),
                c_options.as_ptr(),
                count(headers.len())?,
                pointer_or_null(&programs),
                pointer_or_null(&pointers).cast_mut(),
                None,
                null_mut(),
            )
        };
        building.unlinked |= compiled.is_ok();
        compiled.map_err(|error| {
            self.explain(
                error,
                devices,
                Some(&|copy, device| copy.compile(device, options, headers)),
            )
        })
    }

    /// Refuses a program that has kernels, whose code some drivers would free.
    fn lock_for_building(&self) -> Result<MutexGuard<'_, super::Built>> {
        let building = lock(&self.0.state().building);
        if Arc::strong_count(&self.0.state().kernels) > 1 {
            return refuse!(
                InvalidInput,
                "a program cannot be built again while it has kernels"
            );
        }
        Ok(building)
    }

    /// Adds the logs to a failure. The failure itself matters more than a log that cannot be had.
    fn explain(&self, error: Error, devices: &[Device], repeat: Option<Repeat<'_>>) -> Error {
        let Some(code) = error.code() else {
            return error;
        };
        let all = self.devices().unwrap_or_default();
        let mut reports = Vec::new();
        let devices = if devices.is_empty() { &all } else { devices };
        for device in devices {
            let status = self.build_status(device).ok();
            let log = self.build_log(device).unwrap_or_default();
            // A device that the driver never got to is built for alone, to get its log.
            if log.is_empty()
                && devices.len() > 1
                && self.cached_context().quirks().build_stops_at_first_failure
                && let Some(repeat) = repeat
                && let Ok(copy) = self
                    .source()
                    .and_then(|source| self.cached_context().program(&source))
            {
                if let Err(mut alone) = repeat(&copy, std::slice::from_ref(device)) {
                    reports.append(&mut alone.0.reports);
                }
                continue;
            }
            // Drivers do not agree on the status after a failed link or bad options, so a log counts too.
            if status == Some(BuildStatus::ERROR)
                || (status != Some(BuildStatus::SUCCESS) && !log.trim_ascii().is_empty())
            {
                reports.push(DeviceReport {
                    device: device.name().unwrap_or_default(),
                    code,
                    log,
                });
            }
        }
        with_reports(error, reports)
    }
}

impl Context {
    /// Links compiled programs and libraries into a new program, for `devices` or all.
    #[cfg(feature = "cl12")]
    #[doc(alias = "clLinkProgram")]
    #[inline]
    pub fn link(
        &self,
        devices: &[Device],
        options: &str,
        programs: &[&Program],
    ) -> Result<Program> {
        let (device_count, ids) = self.device_ids(devices)?;
        let mut words = options.split_ascii_whitespace();
        let is_library = words.any(|word| word == "-create-library");
        let options = c_string(options, "the options")?;
        if self.cl().clLinkProgram.is_none() {
            return Err(Error::missing("clLinkProgram"));
        }
        if programs.is_empty() {
            return refuse!(InvalidInput, "a link needs at least one program");
        }
        let mut inputs = Vec::new();
        for program in programs {
            self.check_same(program.cached_context(), "a program to link")?;
            // A program that was only created has nothing to link, and some drivers crash on it.
            let mut is_compiled = false;
            for device in program.devices()? {
                is_compiled |= program.build_status(&device)? == BuildStatus::SUCCESS;
            }
            if !is_compiled {
                return refuse!(
                    InvalidInput,
                    "program {} of the link has not been compiled",
                    inputs.len()
                );
            }
            inputs.push(program.as_raw());
        }
        let mut code = 0;
        // SAFETY: devices and programs are the context's, and without a callback the call blocks. A
        // program comes with one reference even when the link fails, to carry the log.
        let program = unsafe {
            let (ids, list) = (pointer_or_null(&ids), pointer_or_null(&inputs));
            let raw = self.cl().clLinkProgram(
                self.as_raw(),
                device_count,
                ids,
                options.as_ptr(),
                count(inputs.len())?,
                list,
                None,
                null_mut(),
                &mut code,
            )?;
            (!raw.is_null()).then(|| self.own_program(raw))
        };
        match (check("clLinkProgram", code), program) {
            (Ok(()), Some(program)) => {
                lock(&program.0.state().building).unlinked = is_library;
                Ok(program)
            }
            (Ok(()), None) => {
                refuse!(BadReply, "clLinkProgram succeeded without a program")
            }
            (Err(error), Some(program)) => Err(program.explain(error, devices, None)),
            (Err(error), None) => Err(with_reports(error, Vec::new())),
        }
    }

    fn compiler_options(&self, options: &str) -> Result<CString> {
        // An OpenCL 1.1 compiler refuses the option, even on a newer platform.
        let mut has_argument_info = self.cached_platform().api_version() >= Version::new(1, 2, 0);
        for device in self.cached_devices() {
            has_argument_info &=
                Version::find_in(&device.version()?) >= Some(Version::new(1, 2, 0));
        }
        let extra = if has_argument_info {
            " -cl-kernel-arg-info"
        } else {
            ""
        };
        c_string(
            format!("{options}{extra}").trim_ascii_start(),
            "the options",
        )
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
