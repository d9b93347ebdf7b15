//! Linking compiled programs and libraries.

use super::build::checked_options;
use super::link_by_building::{calls_printf, reports_by_building};
use super::report::with_reports;
use super::{Language, Origin, RawProgram};
use crate::objects::diagnosis::explain_options;
use crate::objects::support::check::if_answered;
use crate::objects::support::convert::{count, pointer_or_null};
use crate::objects::support::handle::{KeepAlive, Reference};
use crate::objects::support::sync::lock;
use crate::raw::error::{check, refuse};
use crate::{BuildStatus, Context, Device, DeviceReport, Error, ErrorCode, Program, Result, sys};
use std::ffi::{CStr, c_void};
use std::sync::{Arc, Mutex};

type Notify = unsafe extern "system" fn(sys::cl_program, *mut c_void);

/// One program of a link, as it was when the link began.
#[derive(Clone)]
pub(super) struct Input {
    pub(super) program: Program,
    raw: sys::cl_program,
    _replacement: Option<KeepAlive>,
}

// SAFETY: `raw` is only given to the driver, whose commands on programs any thread may call.
unsafe impl Send for Input {}
// SAFETY: as for `Send`.
unsafe impl Sync for Input {}

/// The checked arguments of a link.
struct Link<'a> {
    context: &'a Context,
    devices: &'a [Device],
    options: &'a CStr,
    language: Language,
    /// What the result keeps for later links; see [`Origin::Link`].
    members: Vec<Input>,
}

impl Context {
    /// Links compiled programs and libraries into a new program, for `devices` or all.
    ///
    /// An input can also be loaded from the binary of one. It cannot be an executable.
    #[doc(alias = "clLinkProgram")]
    #[inline]
    pub fn link(
        &self,
        devices: &[Device],
        options: &str,
        programs: &[&Program],
    ) -> Result<Program> {
        self.device_ids(devices)?;
        let mut c_options = checked_options(options)?;
        if self.cl().clLinkProgram.is_none() {
            return Err(Error::missing("clLinkProgram"));
        }
        if programs.is_empty() {
            return refuse!(InvalidInput, "a link needs at least one program");
        }
        for program in programs {
            self.check_same(program.cached_context(), "a program to link")?;
        }
        if self.quirks().link_drops_arg_info {
            c_options = self.with_argument_info(&c_options)?;
        }
        let mut link = Link {
            context: self,
            devices,
            options: &c_options,
            language: common_language(programs),
            members: Vec::new(),
        };
        let inputs = Vec::from_iter(programs.iter().map(|program| program.as_link_input()));
        link.check_inputs(&inputs)?;
        let inputs = Vec::from_iter(inputs.iter().flat_map(Input::members).cloned());
        let is_library = options.contains("-create-library");
        let quirks = self.quirks();
        if is_library && (quirks.library_drops_arg_info || quirks.linked_printf_crashes) {
            link.members = inputs.clone();
        }
        if !is_library && quirks.linked_printf_crashes && calls_printf(&inputs)? {
            return link.run_with_printf(&inputs, options);
        }
        let raw_inputs = Vec::from_iter(inputs.iter().map(|input| input.raw));
        let error = match link.run(&raw_inputs, None) {
            Err(error) if error.code() == Some(ErrorCode::LINK_PROGRAM_FAILURE) => error,
            linked => return linked,
        };
        if self.quirks().arg_info_breaks_kernel_without_parameters
            && let Ok(Some(program)) = link.run_without_argument_info(&inputs)
        {
            return Ok(program);
        }
        if self.quirks().link_log_only_in_callback && error.device_reports().is_empty() {
            return Err(with_reports(error, link.reports_by_callback(&raw_inputs)));
        }
        if self.quirks().link_failure_has_no_log && error.device_reports().is_empty() {
            return Err(with_reports(error, reports_by_building(&inputs)));
        }
        Err(error)
    }
}

#[inline]
fn common_language(programs: &[&Program]) -> Language {
    let has = |language| (programs.iter()).any(|program| program.0.state().language == language);
    match (has(Language::Il), has(Language::Unknown)) {
        (true, _) => Language::Il,
        (false, true) => Language::Unknown,
        (false, false) => Language::OpenClC,
    }
}

impl Program {
    /// The link needs no lock on the result, since a program that is used is never built again.
    #[inline]
    fn as_link_input(&self) -> Input {
        let mut current = self.lock_current();
        current.is_used = true;
        Input {
            program: self.clone(),
            raw: current.raw,
            _replacement: current.replacement.clone(),
        }
    }

    /// A copy that is compiled without argument info, if this program was compiled with it.
    #[inline]
    fn compiled_without_argument_info(&self) -> Result<Option<Reference>> {
        let current = self.lock_current();
        if !(current.steps.iter()).any(|step| step.action.without_argument_info().is_some()) {
            return Ok(None);
        }
        let reference = self.create_again(&current)?;
        // SAFETY: `reference` keeps the copy alive.
        let copy = unsafe { RawProgram::new(self.cached_context(), reference.raw.cast()) };
        for step in &current.steps {
            let plain = step.action.without_argument_info();
            (plain.as_ref().unwrap_or(&step.action)).run(copy, &step.devices)?;
        }
        Ok(Some(reference))
    }
}

/// What a program has for one device.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    Nothing,
    Linkable,
    Executable,
}

impl Input {
    /// What the driver gets for this input.
    #[inline]
    fn members(&self) -> &[Self] {
        match self.program.origin() {
            Origin::Link(members) if !members.is_empty() => members,
            _ => std::slice::from_ref(self),
        }
    }

    /// The binary's type decides. A library that was loaded from a binary has never been built.
    #[inline]
    fn content(&self, device: &Device) -> Result<Content> {
        // SAFETY: the program's handle, or else the replacement beside it, holds a reference.
        let raw = unsafe { RawProgram::new(self.program.cached_context(), self.raw) };
        let status = match raw.status(device) {
            Err(error) if error.code() == Some(ErrorCode::INVALID_DEVICE) => {
                return Ok(Content::Nothing);
            }
            status => if_answered(status)?,
        };
        Ok(match raw.binary_type(device)? {
            _ if status == Some(BuildStatus::ERROR) => Content::Nothing,
            Some(sys::CL_PROGRAM_BINARY_TYPE_NONE) if status != Some(BuildStatus::SUCCESS) => {
                Content::Nothing
            }
            Some(sys::CL_PROGRAM_BINARY_TYPE_EXECUTABLE) => Content::Executable,
            _ => Content::Linkable,
        })
    }
}

impl Link<'_> {
    #[inline]
    fn target_devices(&self) -> Result<Vec<Device>> {
        match self.devices {
            [] => self.context.devices(),
            chosen => Ok(chosen.to_vec()),
        }
    }

    /// For each device, all inputs must be compiled or none. Some drivers crash on any other input.
    #[inline]
    fn check_inputs(&self, inputs: &[Input]) -> Result<()> {
        let mut has_work = false;
        for device in &self.target_devices()? {
            let contents: Result<Vec<_>> =
                inputs.iter().map(|input| input.content(device)).collect();
            let contents = contents?;
            let first = |wanted| contents.iter().position(|content| *content == wanted);
            if let Some(index) = first(Content::Executable) {
                return refuse!(
                    InvalidInput,
                    "program {index} of the link is an executable; it must be compiled or a library"
                );
            }
            if contents.contains(&Content::Linkable) {
                has_work = true;
                if let Some(index) = first(Content::Nothing) {
                    return refuse!(
                        InvalidInput,
                        "program {index} of the link has not been compiled for {}",
                        device.name()?
                    );
                }
            }
        }
        if !has_work {
            return refuse!(InvalidInput, "program 0 of the link has not been compiled");
        }
        Ok(())
    }

    /// `inputs` must be live programs of the context.
    #[inline]
    fn run(
        &self,
        inputs: &[sys::cl_program],
        callback: Option<(Notify, *mut c_void)>,
    ) -> Result<Program> {
        let context = self.context;
        let ids = context.device_ids(self.devices)?;
        let mut code = 0;
        // SAFETY: devices and programs are the context's, and the callback owns its data. A program comes
        // with one reference even when the link fails, to carry the log.
        let program = unsafe {
            let raw = context.cl().clLinkProgram(
                context.as_raw(),
                count(ids.len())?,
                pointer_or_null(&ids),
                self.options.as_ptr(),
                count(inputs.len())?,
                inputs.as_ptr(),
                callback.map(|(notify, _)| notify),
                callback.map_or(std::ptr::null_mut(), |(_, data)| data),
                &mut code,
            )?;
            let origin = Origin::Link(self.members.clone());
            (!raw.is_null()).then(|| context.own_program(raw, origin, self.language))
        };
        let linked =
            check("clLinkProgram", code).map_err(|error| explain_options(error, self.options));
        match (linked, program) {
            (Ok(()), Some(program)) => Ok(program),
            (Ok(()), None) => refuse!(BadReply, "clLinkProgram succeeded without a program"),
            (Err(error), Some(program)) => {
                let current = program.lock_current();
                Err(program.raw(&current).explain(error, self.devices, None))
            }
            (Err(error), None) => Err(with_reports(error, Vec::new())),
        }
    }

    /// Links again, in case a macro hid a kernel without parameters from [`Program::compile`].
    #[inline]
    fn run_without_argument_info(&self, inputs: &[Input]) -> Result<Option<Program>> {
        let mut raw_inputs = Vec::new();
        let mut copies = Vec::new();
        for input in inputs {
            let copy = input.program.compiled_without_argument_info()?;
            raw_inputs.push(copy.as_ref().map_or(input.raw, |copy| copy.raw.cast()));
            copies.extend(copy);
        }
        if copies.is_empty() {
            return Ok(None);
        }
        self.run(&raw_inputs, None).map(Some)
    }

    /// The executable of `inputs`, which call `printf`. The driver's link survives only without argument
    /// info, and its result only as a binary.
    #[inline]
    fn run_with_printf(&self, inputs: &[Input], options: &str) -> Result<Program> {
        if let [input] = inputs
            && let Some(built) = input.build_alone(self.devices, options)
        {
            return built;
        }
        if !(inputs.iter()).all(|input| matches!(input.program.origin(), Origin::Source(_))) {
            return refuse!(
                Unsupported,
                "this driver crashes on a link of a binary if the program calls `printf`; compile each input from source"
            );
        }
        let linked = match self.run_without_argument_info(inputs)? {
            Some(linked) => linked,
            None => self.run(&Vec::from_iter(inputs.iter().map(|input| input.raw)), None)?,
        };
        let devices = linked.devices()?;
        let binaries = linked.binaries()?;
        let pairs = devices.iter().zip(binaries.iter().map(Vec::as_slice));
        let pairs = Vec::from_iter(pairs.filter(|(_, binary)| !binary.is_empty()));
        // SAFETY: this driver has just made the binaries, for these devices.
        let program = unsafe { self.context.program_from_binaries(&pairs)? };
        program.build(&[], "")?;
        Ok(program)
    }

    /// Repeats a failed link with a callback, in which the driver shows the program that has the logs.
    #[inline]
    fn reports_by_callback(&self, inputs: &[sys::cl_program]) -> Vec<DeviceReport> {
        let pending = Arc::new(Mutex::new(PendingReports {
            target: Some((
                self.context.clone(),
                self.target_devices().unwrap_or_default(),
            )),
            reports: Vec::new(),
        }));
        let data = Arc::into_raw(pending.clone()).cast_mut().cast();
        drop(self.run(inputs, Some((collect_reports, data))));
        let mut pending = lock(&pending);
        pending.target = None;
        std::mem::take(&mut pending.reports)
    }
}

/// What a link shares with its callback.
struct PendingReports {
    /// `None` once the link has returned, so that a callback that never comes leaks no context.
    target: Option<(Context, Vec<Device>)>,
    reports: Vec<DeviceReport>,
}

#[inline]
unsafe extern "system" fn collect_reports(program: sys::cl_program, data: *mut c_void) {
    // SAFETY: `data` is the reference that `reports_by_callback` gave up, and the driver calls once.
    let pending = unsafe { Arc::from_raw(data.cast::<Mutex<PendingReports>>()) };
    if let PendingReports {
        target: Some((context, devices)),
        reports,
    } = &mut *lock(&pending)
        && !program.is_null()
    {
        // SAFETY: the driver keeps the program alive during the callback.
        let program = unsafe { RawProgram::new(context, program) };
        program.add_reports(ErrorCode::LINK_PROGRAM_FAILURE, devices, None, reports);
    }
}
