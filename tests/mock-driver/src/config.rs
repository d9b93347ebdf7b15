//! What the mock poses as, and how it misbehaves.

use clbind::sys::{CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, cl_device_type};

/// An OpenCL version: major, minor.
pub type Version = (u32, u32);

/// The driver's settings. Set the platforms, their versions and the number of their devices before
/// the first OpenCL call; the rest may change at any time.
#[derive(Clone, Debug)]
pub struct Config {
    /// At most two. By default "Mock 0" and "Mock 1", each with a CPU and then a GPU.
    pub platforms: Vec<PlatformConfig>,
    /// When enqueued commands run.
    pub timing: Timing,
    /// When kernels have argument info.
    pub argument_info: ArgumentInfo,
    /// The faults of real drivers that it has; see [`quirk_names`](crate::quirk_names).
    pub quirks: Vec<&'static str>,
    /// Answer 0 when asked for the size of a fixed-size query.
    pub zero_size_probes: bool,
    /// Never call the callbacks of an event that fails.
    pub silent_failures: bool,
    /// Make device enumeration slow, and a fault if two overlap.
    pub fragile_enumeration: bool,
    /// Hand out handles that are small integers. No ICD loader survives that: see `Mock::resolve`.
    pub small_handles: bool,
    /// Bytes by which mapped pointers are off their alignment.
    pub map_misalignment: usize,
    /// Extension functions that have no address.
    pub unresolved: Vec<&'static str>,
    /// Give every command outside the core its default entry, and read through no pointer but
    /// lists of handles, so that a test may pass made-up ones.
    pub record_only: bool,
}

/// One platform.
#[derive(Clone, Debug)]
pub struct PlatformConfig {
    /// The dispatch table's slots for newer commands are null.
    pub version: Version,
    /// What the platform and its devices advertise: name and revision.
    pub extensions: Vec<(&'static str, [u32; 3])>,
    /// Its root devices.
    pub devices: Vec<DeviceConfig>,
}

/// One device.
#[derive(Clone, Debug)]
pub struct DeviceConfig {
    /// By default such as "Mock 0 CPU".
    pub name: String,
    /// A GPU is discrete: it does not share the host's memory.
    pub kind: cl_device_type,
    /// Its version, where that is not the platform's.
    pub version: Option<Version>,
    /// Fail every build, compilation and link for this device, with this log.
    pub build_failure: Option<String>,
    /// Refuse every program binary.
    pub rejects_binaries: bool,
}

/// When an enqueued command runs, once those that it depends on have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// Inside the enqueuing call.
    Immediate,
    /// When its queue is flushed.
    OnFlush,
    /// As late as can be: when the host waits for it, or for a command that depends on it.
    OnWait,
    /// Not before `Mock::complete` or a change of timing. Waits block until then.
    Held,
}

/// When `clGetKernelArgInfo` answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentInfo {
    /// For programs built from source with `-cl-kernel-arg-info`, the least that is specified.
    WithOption,
    /// For all programs.
    Always,
    /// For none.
    Never,
}

impl Config {
    /// Gives every platform this version.
    pub fn pose_as(&mut self, version: Version) {
        for platform in &mut self.platforms {
            platform.version = version;
        }
    }

    /// Has every platform advertise an extension, at this revision alone.
    pub fn advertise(&mut self, name: &'static str, revision: [u32; 3]) {
        for platform in &mut self.platforms {
            platform.extensions.retain(|(other, _)| *other != name);
            platform.extensions.push((name, revision));
        }
    }
}

impl Default for Config {
    fn default() -> Self {
        let platform = |index| PlatformConfig {
            version: (3, 1),
            extensions: vec![("cl_khr_icd", [1, 0, 0])],
            devices: [("CPU", CL_DEVICE_TYPE_CPU), ("GPU", CL_DEVICE_TYPE_GPU)]
                .map(|(label, kind)| DeviceConfig {
                    name: format!("Mock {index} {label}"),
                    kind,
                    version: None,
                    build_failure: None,
                    rejects_binaries: false,
                })
                .into(),
        };
        Self {
            platforms: vec![platform(0), platform(1)],
            timing: Timing::Immediate,
            argument_info: ArgumentInfo::WithOption,
            quirks: Vec::new(),
            zero_size_probes: false,
            silent_failures: false,
            fragile_enumeration: false,
            small_handles: false,
            map_misalignment: 0,
            unresolved: Vec::new(),
            record_only: false,
        }
    }
}
