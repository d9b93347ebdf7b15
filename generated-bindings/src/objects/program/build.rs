//! Building programs.

use super::create::without_byte_order_marks;
use super::{Current, Origin, RawProgram, SourceText};
use crate::objects::diagnosis::explain_options;
use crate::objects::quirks::is_assembler_failure;
use crate::objects::support::check::if_answered;
use crate::objects::support::convert::{c_string, count, pointer_or_null};
use crate::raw::error::refuse;
use crate::{Context, Device, ErrorCode, Program, Result, Version};
use std::ffi::{CStr, CString};
use std::sync::Arc;

/// The option without which most drivers keep no argument info.
pub(super) const ARGUMENT_INFO: &str = "-cl-kernel-arg-info";

/// Builds or compiles a program for some devices, or for all if the list is empty.
pub(super) trait Action: Send + Sync {
    fn run(&self, program: RawProgram<'_>, devices: &[Device]) -> Result<()>;

    /// This action without the option [`ARGUMENT_INFO`], if the action has it and a driver may refuse it
    /// only in a later link.
    #[cfg(feature = "cl12")]
    #[inline]
    fn without_argument_info(&self) -> Option<Arc<dyn Action>> {
        None
    }

    /// The options of a compilation that needs no headers, with which a build reads the source alike.
    #[cfg(feature = "cl12")]
    #[inline]
    fn options_for_build(&self) -> Option<&CStr> {
        None
    }
}

/// A build or compilation that a program has had. A replacement repeats it for the other devices.
pub(super) struct Step {
    /// Empty for all of the program's.
    pub(super) devices: Vec<Device>,
    pub(super) action: Arc<dyn Action>,
}

struct Build {
    options: CString,
    with_argument_info: CString,
}

impl Action for Build {
    fn run(&self, program: RawProgram<'_>, devices: &[Device]) -> Result<()> {
        let context = program.context;
        let ids = context.device_ids(devices)?;
        // SAFETY: the devices are the context's, and without a callback the call blocks.
        let call = |options: &CStr| unsafe {
            context.cl().clBuildProgram(
                program.raw,
                count(ids.len())?,
                pointer_or_null(&ids),
                options.as_ptr(),
                None,
                std::ptr::null_mut(),
            )
        };
        let failure = ErrorCode::BUILD_PROGRAM_FAILURE;
        let attempt = |options| program.translate(devices, options, failure, &call);
        let built = attempt(&self.with_argument_info);
        if built.is_err() && context.quirks().arg_info_breaks_kernel_without_parameters {
            let device = devices.first().unwrap_or(&context.cached_devices()[0]);
            if is_assembler_failure(&program.log(device)?) {
                return attempt(&self.options);
            }
        }
        built.map_err(|error| explain_options(error, &self.options))
    }
}

impl Context {
    /// Compiles and links OpenCL C `source` for all the context's devices.
    pub fn build(&self, source: &str, options: &str) -> Result<Program> {
        self.build_text(None, SourceText::new(source)?, options)
    }

    /// Builds `source`, or this once `first` in its place.
    pub(crate) fn build_text(
        &self,
        first: Option<&CStr>,
        source: SourceText,
        options: &str,
    ) -> Result<Program> {
        let program = self.program_from_text(first, source)?;
        let action = self.build_action(options)?;
        program.run_step(&mut program.lock_current(), &[], action)?;
        Ok(program)
    }

    fn build_action(&self, options: &str) -> Result<Arc<dyn Action>> {
        let options = checked_options(options)?;
        Ok(Arc::new(Build {
            with_argument_info: self.with_argument_info(&options)?,
            options,
        }))
    }

    /// `options`, and [`ARGUMENT_INFO`] if the compiler takes it.
    pub(super) fn with_argument_info(&self, options: &CStr) -> Result<CString> {
        // An OpenCL 1.1 compiler refuses the option, even on a newer platform.
        let mut is_taken = self.cached_platform().api_version() >= Version::new(1, 2, 0);
        for device in self.cached_devices() {
            if let Some(version) = if_answered(device.version())? {
                is_taken &= Version::find_in(&version) >= Some(Version::new(1, 2, 0));
            }
        }
        if !is_taken {
            return Ok(options.into());
        }
        let extended = format!("{} {ARGUMENT_INFO}", options.to_string_lossy());
        c_string(extended.trim_ascii_start(), "the options")
    }
}

/// `options` with spaces between them, where a file of options has other blanks and a byte order mark.
///
/// It refuses options whose last one is unfinished, which would take in [`ARGUMENT_INFO`].
pub(super) fn checked_options(options: &str) -> Result<CString> {
    let mut bytes = c_string(&without_byte_order_marks(options), "the options")?.into_bytes();
    let mut is_quoted = false;
    let mut has_escapes = false;
    for byte in &mut bytes {
        match *byte {
            b'"' => is_quoted = !is_quoted,
            b'\\' | b'\'' => has_escapes = true,
            b'\t' | b'\r' | b'\n' if !is_quoted => *byte = b' ',
            _ => {}
        }
    }
    // Drivers differ on escapes and single quotes, so options with those are left to them.
    if is_quoted && !has_escapes {
        return refuse!(InvalidInput, "the options have a quote that is not closed");
    }
    if let [b'-', name @ (b'D' | b'I')] | [.., b' ', b'-', name @ (b'D' | b'I')] =
        bytes.trim_ascii_end()
    {
        let name = char::from(*name);
        return refuse!(
            InvalidInput,
            "the options end with `-{name}`, which needs a value"
        );
    }
    c_string(&String::from_utf8_lossy(&bytes), "the options")
}

impl Program {
    /// Builds for `devices`, or if that is empty for all the program's.
    ///
    /// `-cl-kernel-arg-info` is added to `options`, so that launches can check their arguments.
    ///
    /// A program can be built again once its [`Kernel`](crate::Kernel)s have been dropped. That does not
    /// wait for their launches, which keep the old code, as recorded ones do. It can change the
    /// result of [`as_raw`](Self::as_raw). Other threads' calls on the program wait for a build.
    #[doc(alias = "clBuildProgram")]
    #[inline]
    pub fn build(&self, devices: &[Device], options: &str) -> Result<()> {
        let action = self.cached_context().build_action(options)?;
        #[cfg(feature = "cl12")]
        if matches!(self.origin(), Origin::Link(_)) {
            return refuse!(
                InvalidInput,
                "a program from a link cannot be built; link its inputs again"
            );
        }
        self.apply(devices, action)
    }

    /// Runs `action`, on a new program of the driver's if the current one must not change.
    #[inline]
    pub(super) fn apply(&self, devices: &[Device], action: Arc<dyn Action>) -> Result<()> {
        self.cached_context().device_ids(devices)?;
        let mut current = self.lock_current();
        if Arc::strong_count(&self.0.state().kernels) > 1 {
            return refuse!(
                InvalidInput,
                "a program cannot be built again while it has kernels"
            );
        }
        self.replace_if_needed(&mut current, devices)?;
        self.run_step(&mut current, devices, action)
    }

    fn run_step(
        &self,
        current: &mut Current,
        devices: &[Device],
        action: Arc<dyn Action>,
    ) -> Result<()> {
        let raw = self.raw(current);
        let result = match action.run(raw, devices) {
            Ok(()) => Ok(()),
            Err(error) => {
                let repeat = match self.origin() {
                    Origin::Source(source) => Some((source, &*action)),
                    _ => None,
                };
                Err(raw.explain(error, devices, repeat))
            }
        };
        current.steps.push(Step {
            devices: devices.to_vec(),
            action,
        });
        result
    }
}
