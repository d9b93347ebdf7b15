//! Calls with arbitrary values, or on objects in an arbitrary state. Each may be refused; none may crash.
//!
//! They make their own objects, so the model need not know what they do.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[rustfmt::skip]
pub enum OddCall {
    Queue { flags: u64 },
    Buffer { flags: u64, size: usize },
    /// The host's memory starts `offset` bytes into a page.
    BufferIn { flags: u64, offset: usize },
    Svm { flags: u64, size: usize },
    Pipe { packets: usize },
    Image { flags: u64, object_type: u32, format: [u32; 2], extent: [usize; 4], pitches: [usize; 2] },
    ImageFormats { flags: u64, object_type: u32 },
    Sampler { normalized: bool, addressing: u32, filter: u32 },
    Migrate { flags: u64 },
    Devices { device_type: u64 },
    UserEvent { callback_status: i32, code: i32 },
    /// The sub-devices get a context of their own, whose buffer is then given to the wrong queue.
    Partition { units: u32 },
    /// The calls share a list of programs, which starts with one from each of [`SOURCES`].
    Programs(Vec<ProgramCall>),
}

/// A call on the program at an index, which wraps around. A new program joins the list at its front.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[rustfmt::skip]
pub enum ProgramCall {
    Build { program: usize, options: String },
    /// The header is a program, with the length of its name.
    Compile { program: usize, options: String, header: Option<(usize, usize)> },
    Link { programs: Vec<usize>, options: String },
    CloneThroughBinaries { program: usize },
    Kernels { program: usize },
    Describe { program: usize },
    Drop { program: usize },
}

pub const SOURCES: [&str; 5] = [
    "kernel void one(global int *p) { *p = 1; }",
    "int two(void); kernel void call(global int *p) { *p = two(); }",
    "int two(void) { return 2; }",
    "",
    "this does not compile",
];

impl OddCall {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Queue { .. } => "odd_queue",
            Self::Buffer { .. } => "odd_buffer",
            Self::BufferIn { .. } => "odd_host_memory",
            Self::Svm { .. } => "odd_svm",
            Self::Pipe { .. } => "odd_pipe",
            Self::Image { .. } => "odd_image",
            Self::ImageFormats { .. } => "odd_formats",
            Self::Sampler { .. } => "odd_sampler",
            Self::Migrate { .. } => "odd_migrate",
            Self::Devices { .. } => "odd_devices",
            Self::UserEvent { .. } => "odd_user_event",
            Self::Partition { .. } => "odd_partition",
            Self::Programs(_) => "odd_programs",
        }
    }
}
