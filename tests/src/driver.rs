//! The suite for real drivers.

use std::process::ExitCode;

use clbind::sys::{self, PlatformTable};
use clbind::{Device, ErrorKind};

use crate::suite::{Test, TestResult, run, trial, with_time_limit};

/// A test that runs on each real driver that has what it needs.
pub type DriverTest = Test<fn() -> TestResult>;

/// The device under test. It is asked through `sys`, so that a broken getter cannot skip a test.
pub struct Driver {
    /// Its platform.
    pub platform: &'static PlatformTable,
    /// Its handle.
    pub device: sys::cl_device_id,
}

impl Driver {
    /// The preferred device; `None` without a library or a device.
    pub fn find() -> Option<Self> {
        let device = match Device::preferred() {
            Ok(device) => device,
            Err(error) if matches!(error.kind(), ErrorKind::NoLibrary | ErrorKind::NoDevice) => {
                return None;
            }
            Err(error) => panic!("{error}"),
        };
        let id = device.platform().expect("its platform").as_raw();
        let platform = sys::platforms().ok()?.iter().find(|table| table.id == id)?;
        let device = device.as_raw();
        Some(Self { platform, device })
    }

    /// The device's reply to a query; empty if it has none.
    pub fn bytes(&self, query: sys::cl_device_info) -> Vec<u8> {
        let (cl, mut reply, mut size) = (&self.platform.functions, vec![0u8; 1 << 16], 0);
        let (room, place) = (reply.len(), reply.as_mut_ptr().cast());
        // SAFETY: the driver is told how much room there is.
        let answered = unsafe { cl.clGetDeviceInfo(self.device, query, room, place, &mut size) };
        reply.truncate(answered.map_or(0, |()| size));
        reply
    }

    /// An integer, truth value or set of flags; 0 if the device has no reply.
    pub fn number(&self, query: sys::cl_device_info) -> u64 {
        let bytes = self.bytes(query).into_iter().rev();
        bytes.fold(0, |number, byte| number << 8 | u64::from(byte))
    }

    /// A string; empty if the device has no reply.
    pub fn text(&self, query: sys::cl_device_info) -> String {
        String::from_utf8_lossy(&self.bytes(query)).replace('\0', "")
    }

    /// Whether the device has this OpenCL version or a later one.
    pub fn is_at_least(&self, major: u32, minor: u32) -> bool {
        self.text(sys::CL_DEVICE_VERSION) >= format!("OpenCL {major}.{minor}")
    }

    /// Whether the device advertises an extension.
    pub fn advertises(&self, extension: &str) -> bool {
        let extensions = self.text(sys::CL_DEVICE_EXTENSIONS);
        extensions.split(' ').any(|name| name == extension)
    }
}

/// The `main` of the suite for real drivers.
pub fn run_on_driver(modules: &[&'static [DriverTest]]) -> ExitCode {
    let driver = Driver::find();
    if let Some(driver) = &driver {
        let [name, version] = [sys::CL_DEVICE_NAME, sys::CL_DEVICE_VERSION].map(|q| driver.text(q));
        eprintln!("Device: {name}, {version}");
    }
    let trials = modules.iter().copied().flatten().map(|test| {
        let missing = driver.as_ref().map_or(Some("an OpenCL device"), |driver| {
            let unmet = test.needs.iter().find(|need| !(need.is_met)(driver));
            unmet.map(|need| need.name)
        });
        let run = || with_time_limit(test.name(), test.function);
        trial(test.name(), missing.map(String::from), run)
    });
    run(trials.collect())
}
