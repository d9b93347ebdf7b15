//! Creating programs from source, IL and built-in kernels.

use super::{Language, Origin};
use crate::objects::support::convert::c_string;
use crate::{Context, Device, Program, Result, sys};
use std::ffi::{CStr, CString};
#[cfg(feature = "cl12")]
use {super::Create, crate::objects::support::convert::count, crate::raw::error::refuse};

impl Context {
    /// Creates a program from OpenCL C `source`, to be built, compiled or used as a header.
    #[doc(alias = "clCreateProgramWithSource")]
    pub fn program(&self, source: &str) -> Result<Program> {
        self.program_from_text(None, SourceText::new(source)?)
    }

    /// The driver gets `first` in the place of `source` until the program is built again.
    pub(super) fn program_from_text(
        &self,
        first: Option<&CStr>,
        source: SourceText,
    ) -> Result<Program> {
        let raw = self.create_from_source(first.unwrap_or(&source.text))?;
        // SAFETY: the program is new, and comes with one reference.
        Ok(unsafe { self.own_program(raw, Origin::Source(source), Language::OpenClC) })
    }

    /// The result comes with one reference.
    pub(super) fn create_from_source(&self, source: &CStr) -> Result<sys::cl_program> {
        // Some drivers end the process when the build of an empty source fails.
        let source = if source.is_empty() { c" " } else { source };
        // SAFETY: the one string is terminated, so it needs no length.
        unsafe {
            self.cl().clCreateProgramWithSource(
                self.as_raw(),
                1,
                &mut source.as_ptr(),
                std::ptr::null(),
            )
        }
    }

    /// Creates a program from an intermediate language such as SPIR-V, to be built or compiled.
    ///
    /// # Safety
    /// `il` must be a valid module: drivers need not validate it.
    #[cfg(feature = "cl21")]
    #[doc(alias = "clCreateProgramWithIL")]
    #[inline]
    pub unsafe fn program_from_il(&self, il: &[u8]) -> Result<Program> {
        if il.is_empty() {
            return refuse!(InvalidInput, "the IL of a program is empty");
        }
        let il = il.to_vec();
        // SAFETY: the caller has promised that these bytes are a valid module.
        let create: Create = Box::new(move |context| unsafe {
            let cl = context.cl();
            cl.clCreateProgramWithIL(context.as_raw(), il.as_ptr().cast(), il.len())
        });
        // SAFETY: the program is new, and comes with one reference.
        Ok(unsafe { self.own_program(create(self)?, Origin::Il(create), Language::Il) })
    }

    /// Creates a program from kernels that are built into `devices`, or if that is empty into all the context's.
    #[cfg(feature = "cl12")]
    #[doc(alias = "clCreateProgramWithBuiltInKernels")]
    #[inline]
    pub fn program_from_built_ins(&self, devices: &[Device], names: &[&str]) -> Result<Program> {
        let devices = match devices {
            [] => self.cached_devices().to_vec(),
            _ => devices.to_vec(),
        };
        self.device_ids(&devices)?;
        let joined = c_string(&names.join(";"), "a kernel name")?;
        if names.is_empty() {
            return refuse!(InvalidInput, "a program needs at least one kernel");
        }
        // Some drivers take any name, and crash later.
        for device in &devices {
            let known = device.built_in_kernel_list()?;
            let is_known = |name: &str| known.iter().any(|other| other == name);
            if let Some(name) = names.iter().find(|name| !is_known(name)) {
                return refuse!(
                    InvalidInput,
                    "{} has no built-in kernel `{name}`; it has [{}]",
                    device.name()?,
                    known.join(", ")
                );
            }
        }
        let create: Create = Box::new(move |context| {
            let ids = context.device_ids(&devices)?;
            // SAFETY: the devices are the context's, and each has these kernels.
            unsafe {
                context.cl().clCreateProgramWithBuiltInKernels(
                    context.as_raw(),
                    count(ids.len())?,
                    ids.as_ptr(),
                    joined.as_ptr(),
                )
            }
        });
        // SAFETY: the program is new, and comes with one reference.
        Ok(unsafe { self.own_program(create(self)?, Origin::BuiltIn(create), Language::OpenClC) })
    }

    /// The handles of `devices` without repeats, if they are the context's.
    pub(super) fn device_ids(&self, devices: &[Device]) -> Result<Vec<sys::cl_device_id>> {
        let mut ids = Vec::new();
        for device in devices {
            self.check_has_device(device)?;
            if !ids.contains(&device.as_raw()) {
                ids.push(device.as_raw());
            }
        }
        Ok(ids)
    }
}

/// The OpenCL C that a program is built from.
#[derive(Clone)]
pub(crate) struct SourceText {
    pub(crate) text: CString,
    /// Gives the log that users see, from the driver's and from `text`.
    pub(super) rewrite_log: Option<fn(&str, &str) -> String>,
}

impl SourceText {
    pub(crate) fn new(source: &str) -> Result<Self> {
        Ok(Self {
            text: c_string(&without_byte_order_marks(source), "the source")?,
            rewrite_log: None,
        })
    }

    pub(super) fn log_for_user(&self, log: String) -> String {
        match (self.rewrite_log, self.text.to_str()) {
            (Some(rewrite), Ok(text)) => rewrite(&log, text),
            _ => log,
        }
    }
}

/// `include_str!` keeps a byte order mark, so joining files puts one in the middle of a text, where no
/// compiler skips it. One inside a string is meant, and stays.
pub(super) fn without_byte_order_marks(text: &str) -> String {
    let mut kept = String::new();
    let mut is_in_string = false;
    let mut start = 0;
    let mut rest = text.as_bytes();
    while let [_, later @ ..] = rest {
        let at = text.len() - rest.len();
        match rest {
            [0xEF, 0xBB, 0xBF, ..] if !is_in_string => {
                kept += &text[start..at];
                start = at + 3;
            }
            [b'"', ..] => is_in_string = !is_in_string,
            [b'\n', ..] => is_in_string = false,
            _ => {}
        }
        rest = later;
    }
    kept + &text[start..]
}
