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
        let source = source_text(source)?;
        let raw = self.create_from_source(&source)?;
        // SAFETY: the program is new, and comes with one reference.
        Ok(unsafe { self.own_program(raw, Origin::Source(source), Language::OpenClC) })
    }

    /// The result comes with one reference.
    pub(super) fn create_from_source(&self, source: &CStr) -> Result<sys::cl_program> {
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

/// `source` as the driver gets it.
pub(super) fn source_text(source: &str) -> Result<CString> {
    // `include_str!` keeps a byte order mark, which not every compiler skips.
    c_string(source.trim_start_matches('\u{FEFF}'), "the source")
}
