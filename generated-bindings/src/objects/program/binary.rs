//! Programs to and from their binaries.

use super::build::with_reports;
use crate::objects::support::convert::zeroed_vec;
use crate::objects::support::marshal::pointer_mut;
use crate::objects::support::sync::lock;
use crate::raw::error::refuse;
use crate::{Context, Device, DeviceReport, ErrorCode, Program, Result, sys};

impl Program {
    /// The binary for each of [`devices`](Self::devices), in that order; empty where none is built.
    #[doc(alias = "CL_PROGRAM_BINARIES")]
    #[inline]
    pub fn binaries(&self) -> Result<Vec<Vec<u8>>> {
        let _building = lock(&self.0.state().building);
        let sizes = match self.binary_sizes() {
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
        // SAFETY: each place has the size that the driver gave, and the lock keeps a build from changing it.
        unsafe {
            self.cached_context().cl().clGetProgramInfo(
                self.as_raw(),
                sys::CL_PROGRAM_BINARIES,
                room,
                places.as_mut_ptr().cast(),
                std::ptr::null_mut(),
            )?;
        }
        Ok(binaries)
    }

    /// A new, built program from this one's binaries, and each of those devices with its load status.
    #[inline]
    pub fn clone_through_binaries(&self) -> Result<(Self, Vec<(Device, ErrorCode)>)> {
        let (devices, binaries) = (self.devices()?, self.binaries()?);
        let built: Vec<_> = devices
            .iter()
            .zip(&binaries)
            .filter(|(_, binary)| !binary.is_empty())
            .map(|(device, binary)| (device, &**binary))
            .collect();
        if built.is_empty() {
            return refuse!(InvalidInput, "the program has no binaries: build it first");
        }
        // SAFETY: the driver has just made these binaries for these devices.
        let (program, statuses) = unsafe { self.cached_context().load(&built)? };
        program.build(&[], "")?;
        program.assume_signatures(self.signatures()?);
        Ok((program, statuses))
    }
}

impl Context {
    /// Creates a program from a binary for each device. It must still be built, which is quick.
    ///
    /// If the driver rejects some, the error has a report for each of those devices.
    ///
    /// # Safety
    /// Each binary must be one that an OpenCL driver made: drivers parse and run them unchecked.
    #[doc(alias = "clCreateProgramWithBinary")]
    #[inline]
    pub unsafe fn program_from_binaries(&self, binaries: &[(&Device, &[u8])]) -> Result<Program> {
        // SAFETY: a driver made each binary.
        Ok(unsafe { self.load(binaries)? }.0)
    }

    /// # Safety
    /// As for [`program_from_binaries`](Self::program_from_binaries).
    #[inline]
    unsafe fn load(
        &self,
        binaries: &[(&Device, &[u8])],
    ) -> Result<(Program, Vec<(Device, ErrorCode)>)> {
        let (mut devices, mut sizes, mut starts) = (Vec::new(), Vec::new(), Vec::new());
        for &(device, binary) in binaries {
            devices.push(device.clone());
            sizes.push(binary.len());
            starts.push(binary.as_ptr());
        }
        if sizes.is_empty() || sizes.contains(&0) {
            return refuse!(
                InvalidInput,
                "a program needs a binary for each of its devices, and none may be empty"
            );
        }
        let (count, ids) = self.device_ids(&devices)?;
        let mut codes = vec![0; ids.len()];
        // SAFETY: a driver made each binary, the lists are of one length, and the program comes with one reference.
        let loaded = unsafe {
            self.cl()
                .clCreateProgramWithBinary(
                    self.as_raw(),
                    count,
                    ids.as_ptr(),
                    sizes.as_ptr(),
                    starts.as_mut_ptr(),
                    codes.as_mut_ptr(),
                )
                .map(|raw| self.own_program(raw))
        };
        let statuses: Vec<_> = devices
            .into_iter()
            .zip(codes.into_iter().map(ErrorCode::from_raw))
            .collect();
        match loaded {
            Ok(program) => Ok((program, statuses)),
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
