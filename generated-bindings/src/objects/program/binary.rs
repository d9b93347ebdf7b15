//! Programs to and from their binaries.

use super::report::with_reports;
use super::{Create, Language, Origin, RawProgram};
use crate::objects::support::convert::{count, zeroed_vec};
use crate::objects::support::marshal::pointer_mut;
use crate::raw::error::refuse;
use crate::{Context, Device, DeviceReport, ErrorCode, KernelHandle, Program, Result, sys};
use std::sync::Arc;

/// Each device with the code that the driver gave its binary.
type Statuses = Vec<(Device, ErrorCode)>;

impl RawProgram<'_> {
    #[inline]
    fn binaries(self) -> Result<Vec<Vec<u8>>> {
        let sizes = match self.info(sys::CL_PROGRAM_BINARY_SIZES).array::<usize>() {
            // Some drivers answer so for a program that is not built.
            Err(error) if error.code() == Some(ErrorCode::INVALID_PROGRAM) => {
                return Ok(vec![Vec::new(); self.devices()?.len()]);
            }
            sizes => sizes?,
        };
        let mut binaries = Vec::new();
        for &size in &sizes {
            binaries.push(zeroed_vec::<u8>(size)?);
        }
        // Null tells the driver to skip a device.
        let mut places: Vec<_> = binaries
            .iter_mut()
            .map(|binary| pointer_mut(binary))
            .collect();
        let room = size_of_val(&*places);
        // SAFETY: each place has the size that the driver gave, and no build has changed that since.
        unsafe {
            self.context.cl().clGetProgramInfo(
                self.raw,
                sys::CL_PROGRAM_BINARIES,
                room,
                places.as_mut_ptr().cast(),
                std::ptr::null_mut(),
            )?;
        }
        Ok(binaries)
    }
}

impl Program {
    /// The binary for each of [`devices`](Self::devices), in that order; empty where none is built.
    #[doc(alias = "CL_PROGRAM_BINARIES")]
    #[inline]
    pub fn binaries(&self) -> Result<Vec<Vec<u8>>> {
        self.raw(&self.lock_current()).binaries()
    }

    /// A new, built program from this one's binaries, and each of those devices with its load status.
    #[inline]
    pub fn clone_through_binaries(&self) -> Result<(Self, Vec<(Device, ErrorCode)>)> {
        let context = self.cached_context();
        // One lock covers the kernels and the binaries, so that both are of the same build.
        let mut current = self.lock_current();
        let kernels = match self.kernel_handles(&mut current) {
            Err(error) if error.code() == Some(ErrorCode::INVALID_PROGRAM_EXECUTABLE) => {
                return refuse!(
                    InvalidInput,
                    "the program has no executable: build it first"
                );
            }
            kernels => kernels?,
        };
        context.check_binary_is_loadable(&kernels)?;
        let raw = self.raw(&current);
        let mut built = Vec::new();
        for (device, binary) in raw.devices()?.into_iter().zip(raw.binaries()?) {
            if !binary.is_empty() && raw.is_executable_on(&device)? {
                built.push((device, binary));
            }
        }
        drop(current);
        if built.is_empty() {
            return refuse!(InvalidInput, "the program has no binaries: build it first");
        }
        // SAFETY: the driver has just made these binaries for these devices.
        let (program, statuses) = unsafe { context.load(built, self.0.state().language)? };
        program.build(&[], "")?;
        program.lock_current().saved = Some(Arc::new(Self::kernel_replies(&kernels)?));
        Ok((program, statuses))
    }
}

impl Context {
    /// Refuses the binary of a program with these `kernels`, if the driver cannot load it again.
    #[inline]
    pub(crate) fn check_binary_is_loadable(&self, kernels: &[KernelHandle]) -> Result<()> {
        if kernels.is_empty() && self.quirks().binary_without_kernels_crashes {
            return refuse!(
                Unsupported,
                "this driver crashes on the binary of a program that has no kernels"
            );
        }
        Ok(())
    }

    /// Creates a program from a binary for each device. An executable must still be built, which is
    /// quick. A compiled program or a library can be linked.
    ///
    /// If the driver rejects some, the error has a report for each of those devices.
    ///
    /// # Safety
    /// Each binary must be one that an OpenCL driver made: drivers parse and run them unchecked.
    #[doc(alias = "clCreateProgramWithBinary")]
    #[inline]
    pub unsafe fn program_from_binaries(&self, binaries: &[(&Device, &[u8])]) -> Result<Program> {
        let owned = (binaries.iter()).map(|&(device, binary)| (device.clone(), binary.to_vec()));
        // SAFETY: the caller has promised that a driver made each binary.
        Ok(unsafe { self.load(owned.collect(), Language::Unknown)? }.0)
    }

    /// A built program that stands for `source` built with `options`, and is built from `source` next time.
    ///
    /// # Safety
    /// This driver must have made `binaries` from that source, for these devices.
    #[cfg(feature = "cache")]
    pub(crate) unsafe fn program_from_cache(
        &self,
        binaries: &[(Device, &[u8])],
        source: &super::SourceText,
        options: &str,
        replies: super::saved::SavedReplies,
    ) -> Result<Program> {
        let origin = Origin::Source(source.clone());
        // SAFETY: the caller has promised that this driver made the binaries, and the program comes with
        // one reference.
        let program = unsafe {
            let (raw, _) = self.create_from_binaries(binaries)?;
            self.own_program(raw, origin, Language::OpenClC)
        };
        program.build(&[], options)?;
        program.lock_current().saved = Some(Arc::new(replies));
        Ok(program)
    }

    /// # Safety
    /// A driver must have made each binary.
    #[inline]
    unsafe fn load(
        &self,
        binaries: Vec<(Device, Vec<u8>)>,
        language: Language,
    ) -> Result<(Program, Statuses)> {
        // SAFETY: the caller has promised that a driver made each binary, and the program comes with one
        // reference.
        unsafe {
            let (raw, statuses) = self.create_from_binaries(&binaries)?;
            let create: Create =
                Box::new(move |context| Ok(context.create_from_binaries(&binaries)?.0));
            let program = self.own_program(raw, Origin::Binaries(create), language);
            Ok((program, statuses))
        }
    }

    /// The program comes with one reference.
    ///
    /// # Safety
    /// A driver must have made each binary.
    unsafe fn create_from_binaries(
        &self,
        binaries: &[(Device, impl AsRef<[u8]>)],
    ) -> Result<(sys::cl_program, Statuses)> {
        let devices = Vec::from_iter(binaries.iter().map(|(device, _)| device.clone()));
        let sizes = Vec::from_iter(binaries.iter().map(|(_, binary)| binary.as_ref().len()));
        let mut starts =
            Vec::from_iter(binaries.iter().map(|(_, binary)| binary.as_ref().as_ptr()));
        if sizes.is_empty() || sizes.contains(&0) {
            return refuse!(
                InvalidInput,
                "a program needs a binary for each of its devices, and none may be empty"
            );
        }
        let ids = self.device_ids(&devices)?;
        if ids.len() != devices.len() {
            return refuse!(InvalidInput, "a device has more than one binary");
        }
        let mut codes = vec![0; ids.len()];
        // SAFETY: the caller has promised that a driver made each binary, and the lists are of one length.
        let created = unsafe {
            self.cl().clCreateProgramWithBinary(
                self.as_raw(),
                count(ids.len())?,
                ids.as_ptr(),
                sizes.as_ptr(),
                starts.as_mut_ptr(),
                codes.as_mut_ptr(),
            )
        };
        let statuses: Statuses = devices
            .into_iter()
            .zip(codes.into_iter().map(ErrorCode::from_raw))
            .collect();
        match created {
            Ok(raw) => Ok((raw, statuses)),
            Err(error) => {
                let rejected = statuses
                    .iter()
                    .filter(|(_, code)| *code != ErrorCode::SUCCESS);
                let report = |(device, code): &(Device, _)| DeviceReport {
                    device: device.name().unwrap_or_default(),
                    code: *code,
                    log: String::new(),
                };
                Err(with_reports(error, rejected.map(report).collect()))
            }
        }
    }
}
