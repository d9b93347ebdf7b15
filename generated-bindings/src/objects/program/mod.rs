//! Creating programs.

mod binary;
mod build;

use crate::objects::support::convert::{c_string, count};
use crate::objects::support::handle::{Kind, Reference, State};
use crate::objects::support::info::raw_query;
use crate::{Context, Device, Platform, Program, Result, sys};
use std::ffi::c_void;
use std::sync::{Arc, Mutex, OnceLock};

pub(crate) struct ProgramState {
    pub(crate) context: Context,
    /// Held while the program is built or its binaries are read: their sizes must not change meanwhile.
    pub(crate) building: Mutex<Built>,
    pub(crate) signatures: OnceLock<crate::objects::kernel::Signatures>,
    /// Each kernel holds a clone.
    pub(crate) kernels: Arc<()>,
}

pub(crate) struct Built {
    /// Whether clbind last made it an object or a library.
    pub(crate) unlinked: bool,
}

impl ProgramState {
    fn new(context: Context) -> Self {
        Self {
            context,
            building: Mutex::new(Built { unlinked: false }),
            signatures: OnceLock::new(),
            kernels: Arc::new(()),
        }
    }
}

impl State for ProgramState {
    const UNIQUE: bool = true;

    #[inline]
    unsafe fn adopt(platform: Platform, raw: *mut c_void) -> Result<Self> {
        // SAFETY: the program is live, and this query gives a context.
        let context =
            unsafe { raw_query!(platform.clGetProgramInfo(raw, CL_PROGRAM_CONTEXT)) }.handle()?;
        Ok(Self::new(context))
    }

    fn release(&mut self, reference: Reference) {
        self.context.release_child(reference);
    }
}

impl Context {
    /// Compiles and links OpenCL C `source` for all the context's devices.
    #[inline]
    pub fn build(&self, source: &str, options: &str) -> Result<Program> {
        let program = self.program(source)?;
        program.build(&[], options)?;
        Ok(program)
    }

    /// Creates a program from OpenCL C `source`, to be built, compiled or used as a header.
    #[doc(alias = "clCreateProgramWithSource")]
    pub fn program(&self, source: &str) -> Result<Program> {
        // `include_str!` keeps a byte order mark, which not every compiler skips.
        let source = c_string(source.trim_start_matches('\u{FEFF}'), "the source")?;
        // SAFETY: the one string is terminated, and the program comes with one reference.
        unsafe {
            Ok(self.own_program(self.cl().clCreateProgramWithSource(
                self.as_raw(),
                1,
                &mut source.as_ptr(),
                std::ptr::null(),
            )?))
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
        // SAFETY: the module is valid, and the program comes with one reference.
        unsafe {
            Ok(self.own_program(self.cl().clCreateProgramWithIL(
                self.as_raw(),
                il.as_ptr().cast(),
                il.len(),
            )?))
        }
    }

    /// Creates a program from kernels that are built into `devices`, or if that is empty into all the context's.
    #[cfg(feature = "cl12")]
    #[doc(alias = "clCreateProgramWithBuiltInKernels")]
    #[inline]
    pub fn program_from_built_ins(&self, devices: &[Device], names: &[&str]) -> Result<Program> {
        let devices = if devices.is_empty() {
            self.cached_devices()
        } else {
            devices
        };
        let (count, ids) = self.device_ids(devices)?;
        let joined = c_string(&names.join(";"), "a kernel name")?;
        if names.is_empty() {
            return crate::raw::error::refuse!(InvalidInput, "a program needs at least one kernel");
        }
        // Some drivers take any name, and crash later.
        for device in devices {
            let known = device.built_in_kernel_list()?;
            if let Some(name) = names
                .iter()
                .find(|&name| !known.iter().any(|other| other == name))
            {
                return crate::raw::error::refuse!(
                    InvalidInput,
                    "{} has no built-in kernel `{name}`; it has [{}]",
                    device.name()?,
                    known.join(", ")
                );
            }
        }
        // SAFETY: the devices are the context's, and the program comes with one reference.
        unsafe {
            let raw = self.cl().clCreateProgramWithBuiltInKernels(
                self.as_raw(),
                count,
                ids.as_ptr(),
                joined.as_ptr(),
            )?;
            Ok(self.own_program(raw))
        }
    }

    /// # Safety
    /// The caller must own a reference to `raw`, a program of this context.
    pub(crate) unsafe fn own_program(&self, raw: sys::cl_program) -> Program {
        // SAFETY: the caller hands over its reference.
        unsafe {
            Program::own(
                self.cached_platform(),
                raw.cast(),
                ProgramState::new(self.clone()),
            )
        }
    }

    /// The number and the handles of `devices`, if they are the context's.
    fn device_ids(&self, devices: &[Device]) -> Result<(u32, Vec<sys::cl_device_id>)> {
        let mut ids = Vec::new();
        for device in devices {
            self.check_has_device(device)?;
            ids.push(device.as_raw());
        }
        Ok((count(ids.len())?, ids))
    }
}

impl Program {
    /// Sets a specialisation constant of an IL program for its next build. A `bool` is one byte.
    #[cfg(feature = "cl22")]
    #[doc(alias = "clSetProgramSpecializationConstant")]
    pub fn specialize<T: bytemuck::NoUninit>(&self, id: u32, value: T) -> Result<()> {
        let _building = crate::objects::support::sync::lock(&self.0.state().building);
        // Some drivers abort on any other program.
        if self
            .cached_context()
            .cl()
            .clSetProgramSpecializationConstant
            .is_some()
            && self.il()?.is_empty()
        {
            return crate::raw::error::refuse!(
                InvalidInput,
                "only a program from IL has specialisation constants"
            );
        }
        // SAFETY: the driver copies the value, whose size it is told.
        unsafe {
            self.cached_context()
                .cl()
                .clSetProgramSpecializationConstant(
                    self.as_raw(),
                    id,
                    size_of::<T>(),
                    (&raw const value).cast(),
                )
        }
    }

    /// Runs `callback` on clbind's callback thread once the driver has released the program. Few drivers allow it.
    #[cfg(feature = "cl22")]
    #[doc(alias = "clSetProgramReleaseCallback")]
    pub fn on_release(&self, callback: impl FnOnce() + Send + 'static) -> Result<()> {
        // SAFETY: the program is live, and the driver calls back exactly once.
        unsafe {
            crate::objects::wait::callback::on_destruction(Box::new(callback), &|notify, data| {
                self.cached_context().cl().clSetProgramReleaseCallback(
                    self.as_raw(),
                    Some(notify),
                    data,
                )
            })
        }
    }

    /// The program's context, without asking the driver.
    #[inline]
    pub(crate) fn cached_context(&self) -> &Context {
        &self.0.state().context
    }
}
