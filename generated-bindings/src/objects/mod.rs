//! The safe object API, in layers. A module imports only from the layers below its own.
//!
//! | Layer | Modules | Job |
//! |---|---|---|
//! | 7 | `ext` | The safe APIs of extensions. Nothing else in the crate depends on them. |
//! | 6 | `context`, `queue`, `memory`, `kernel` and the rest | The public objects. Each checks its input, says which memory a command accesses, and makes the call. |
//! | 5 | `transfer` | Copies between host and device through pinned memory |
//! | 4 | `order` | Decides which command waits for which |
//! | 3 | `wait`, `profiler` | Learns that a command has ended, and when it ran |
//! | 2 | `quirks` | Knows the faults of particular drivers |
//! | 1 | `support` | Handles, queries and conversions |
//!
//! A user's debug build compiles every plain function of this crate. It compiles an `#[inline]` or
//! generic function only if the program reaches it, and then at a higher cost. So what every program
//! uses is plain, and the rest is `#[inline]`.

mod order;
#[cfg(feature = "timeline")]
mod profiler;
mod quirks;
pub(crate) mod support;
mod transfer;
mod wait;

#[cfg(feature = "cache")]
mod cache;
mod context;
pub(crate) mod describe;
mod device;
mod diagnosis;
pub(crate) mod event;
#[cfg(target_os = "linux")]
mod exit;
pub(crate) mod extension;
mod foreign;
pub(crate) mod handle_docs;
mod image;
mod kernel;
mod memory;
#[cfg(feature = "cl12")]
mod partition;
mod platform;
mod program;
mod queue;
mod sampler;
pub(crate) mod state;
pub mod vector;

mod ext;

pub use {
    bytemuck,
    context::ContextBuilder,
    describe::QueryValue,
    event::{Profile, UserEvent},
    image::{Image, ImageRegion, ImageShape, MappedImage, MappedImageMut},
    kernel::{Kernel, KernelArg, Local, NdRange, typed},
    memory::{Allocator, Buffer, Mapped, MappedMut, PinnedVec, Pool, Rect, Storage, Transfer},
    program::Sources,
    queue::{Commands, scope},
    support::platform::Platform,
    transfer::Staging,
};

/// What a launch takes. Each is also at the crate's root.
pub mod arguments {
    pub use super::kernel::{
        Arg, ArgList, AsKernel, AsKernelArg, AsKernelArgs, Bytes, Dimensions, KernelArgs, Nullable,
        Untyped, WorkSize,
    };
}

/// The options of [`Commands`], and wait lists. Each is also at the crate's root.
pub mod options {
    pub use super::event::{AsEvent, EventList};
    pub use super::queue::{After, Borrows, Options, Scope, Scoped, WithEvent};
}

#[cfg(feature = "cache")]
pub use cache::{CacheOutcome, ProgramCache};
#[cfg(feature = "cl12")]
pub use image::Color;
#[cfg(feature = "cl20")]
pub use memory::{Pipe, Svm};

#[cfg(feature = "cl_khr_command_buffer")]
pub use ext::command_buffer::{CommandBuffer, Recording};
#[cfg(feature = "cl_khr_pci_bus_info")]
pub use ext::pci::PciAddress;
#[cfg(any(feature = "cl_khr_d3d11_sharing", feature = "cl_khr_gl_sharing"))]
pub use ext::sharing::Acquired;
#[cfg(feature = "cl_khr_gl_sharing")]
pub use ext::sharing::GlContext;
#[cfg(feature = "cl_intel_unified_shared_memory")]
pub use ext::usm::{Usm, UsmKind};
#[cfg(feature = "cl_khr_device_uuid")]
pub use ext::uuid::Uuid;
