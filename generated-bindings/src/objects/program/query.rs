//! The calls behind a program's getters.

use super::Origin;
use super::saved::reply_with;
use crate::objects::support::check::{if_answered, refuse_with_code, with_code};
use crate::objects::support::info::Query;
use crate::{BuildStatus, Context, Device, Error, ErrorCode, ErrorKind, Program, Result, sys};
use std::ffi::c_void;

const NO_EXECUTABLE: &str =
    "the program has no kernels until it is built or linked into an executable";

/// A program of the driver's that no other thread builds meanwhile. Its queries take no lock.
#[derive(Clone, Copy)]
pub(crate) struct RawProgram<'a> {
    pub(super) context: &'a Context,
    pub(crate) raw: sys::cl_program,
}

impl<'a> RawProgram<'a> {
    /// # Safety
    /// `raw` must be a program of `context` that stays alive for `'a`.
    #[inline]
    pub(super) unsafe fn new(context: &'a Context, raw: sys::cl_program) -> Self {
        Self { context, raw }
    }

    #[inline]
    pub(super) fn info(
        self,
        query: u32,
    ) -> Query<impl Fn(usize, *mut c_void, *mut usize) -> Result<()>> {
        let cl = self.context.cl();
        // SAFETY: the program is alive, and each caller uses the decoder of its query's type.
        unsafe {
            Query::new(
                self.context.cached_platform(),
                query,
                move |room, place, size| cl.clGetProgramInfo(self.raw, query, room, place, size),
            )
        }
    }

    /// `device` must be of the program's context.
    #[inline]
    pub(super) fn build_info(
        self,
        device: &Device,
        query: u32,
    ) -> Query<impl Fn(usize, *mut c_void, *mut usize) -> Result<()>> {
        let cl = self.context.cl();
        // SAFETY: both objects are alive, and each caller uses the decoder of its query's type.
        unsafe {
            Query::new(
                self.context.cached_platform(),
                query,
                move |room, place, size| {
                    cl.clGetProgramBuildInfo(self.raw, device.as_raw(), query, room, place, size)
                },
            )
        }
    }

    #[inline]
    pub(super) fn devices(self) -> Result<Vec<Device>> {
        self.info(sys::CL_PROGRAM_DEVICES).handles()
    }

    #[inline]
    pub(super) fn status(self, device: &Device) -> Result<BuildStatus> {
        let status = self.build_info(device, sys::CL_PROGRAM_BUILD_STATUS);
        Ok(BuildStatus::from_raw(status.value()?))
    }

    #[inline]
    pub(super) fn log(self, device: &Device) -> Result<String> {
        self.build_info(device, sys::CL_PROGRAM_BUILD_LOG).text()
    }

    /// `None` if the driver does not tell.
    #[cfg(feature = "cl12")]
    #[inline]
    pub(super) fn binary_type(self, device: &Device) -> Result<Option<u32>> {
        if self.context.cl().clLinkProgram.is_none() {
            return Ok(None);
        }
        let binary_type = self.build_info(device, sys::CL_PROGRAM_BINARY_TYPE);
        if_answered(binary_type.unsigned())
    }

    /// Whether the program has, or for all that the driver tells may have, an executable for `device`.
    pub(super) fn is_executable_on(self, device: &Device) -> Result<bool> {
        if if_answered(self.status(device))?.is_some_and(|status| status != BuildStatus::SUCCESS) {
            return Ok(false);
        }
        #[cfg(feature = "cl12")]
        if let Some(
            sys::CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT | sys::CL_PROGRAM_BINARY_TYPE_LIBRARY,
        ) = self.binary_type(device)?
        {
            return Ok(false);
        }
        Ok(true)
    }
}

impl Program {
    /// Refuses a program without an executable. Asked for its kernels, some drivers crash.
    pub(crate) fn check_executable(&self, raw: RawProgram<'_>) -> Result<()> {
        if self.has_executable(raw)? {
            return Ok(());
        }
        let error = Error::new(ErrorKind::InvalidInput, format_args!("{NO_EXECUTABLE}"));
        Err(with_code(error, ErrorCode::INVALID_PROGRAM_EXECUTABLE))
    }

    fn has_executable(&self, raw: RawProgram<'_>) -> Result<bool> {
        if matches!(self.origin(), Origin::BuiltIn(_)) {
            return Ok(true);
        }
        for device in &raw.devices()? {
            if raw.is_executable_on(device)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Starts a query of `clGetProgramInfo`. The program stays locked until the query is decoded.
    #[inline]
    pub(crate) fn program_info(
        &self,
        query: u32,
    ) -> Query<impl Fn(usize, *mut c_void, *mut usize) -> Result<()>> {
        let current = self.lock_current();
        let cl = self.cached_context().cl();
        // SAFETY: the program is alive, the driver gets the room that it is told of, and each getter
        // decodes the type that the overlay gives its query.
        unsafe {
            Query::new(self.cached_platform(), query, move |room, place, size| {
                if let Some(saved) = &current.saved
                    && let Some(replied) = saved.reply(None, 0, query, room, place, size)
                {
                    return replied;
                }
                if is_about_kernels(query) && !self.has_executable(self.raw(&current))? {
                    return refuse_with_code!(INVALID_PROGRAM_EXECUTABLE, "{NO_EXECUTABLE}");
                }
                cl.clGetProgramInfo(current.raw, query, room, place, size)
            })
        }
        .asking_for_size()
    }

    /// Starts a query of `clGetProgramBuildInfo`. The program stays locked until the query is decoded.
    #[inline]
    pub(crate) fn program_build_info(
        &self,
        device: &Device,
        query: u32,
    ) -> Query<impl Fn(usize, *mut c_void, *mut usize) -> Result<()>> {
        let current = self.lock_current();
        let context = self.cached_context();
        let cl = context.cl();
        let index = (context.cached_devices().iter()).position(|other| other == device);
        // SAFETY: both objects are alive and of one context, the driver gets the room that it is told
        // of, and each getter decodes the type that the overlay gives its query.
        unsafe {
            Query::new(self.cached_platform(), query, move |room, place, size| {
                context.check_has_device(device)?;
                if let (Some(saved), Some(index)) = (&current.saved, index)
                    && let Some(replied) = saved.reply(None, index as u32, query, room, place, size)
                {
                    return replied;
                }
                if query == sys::CL_PROGRAM_BUILD_LOG
                    && let Origin::Source(source) = self.origin()
                    && source.rewrite_log.is_some()
                {
                    let log = source.log_for_user(self.raw(&current).log(device)?) + "\0";
                    return reply_with(log.as_bytes(), room, place, size);
                }
                cl.clGetProgramBuildInfo(current.raw, device.as_raw(), query, room, place, size)
            })
        }
    }
}

/// Whether the specification allows `query` only on an executable.
#[inline]
fn is_about_kernels(query: u32) -> bool {
    match query {
        #[cfg(feature = "cl12")]
        sys::CL_PROGRAM_NUM_KERNELS | sys::CL_PROGRAM_KERNEL_NAMES => true,
        #[cfg(feature = "cl22")]
        sys::CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT | sys::CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT => {
            true
        }
        _ => false,
    }
}
