//! Safe, complete OpenCL bindings, generated from the Khronos registry.

mod error;
#[rustfmt::skip]
mod generated;
mod library;
mod names;
#[cfg(feature = "trace")]
mod trace;
mod version;

pub use error::{DeviceReport, Error, ErrorKind, Result};
pub use generated::*;
pub use version::Version;

#[cfg(feature = "cache")]
mod cache;
#[cfg(feature = "cl11")]
mod callback;
#[cfg(feature = "cl11")]
mod command;
#[cfg(feature = "cl11")]
mod context;
#[cfg(feature = "cl11")]
mod convert;
#[cfg(feature = "cl11")]
mod describe;
#[cfg(feature = "cl11")]
mod device;
#[cfg(feature = "cl11")]
mod event;
#[cfg(feature = "cl11")]
mod extension;
#[cfg(feature = "cl11")]
mod gate;
#[cfg(feature = "cl11")]
mod handle;
#[cfg(feature = "cl11")]
mod image;
#[cfg(feature = "cl11")]
mod info;
#[cfg(feature = "cl11")]
mod kernel;
#[cfg(feature = "cl11")]
mod marshal;
#[cfg(feature = "cl11")]
mod memory;
#[cfg(feature = "cl11")]
mod platform;
#[cfg(feature = "cl11")]
mod program;
#[cfg(feature = "cl11")]
mod property;
#[cfg(feature = "cl11")]
mod queue;
#[cfg(feature = "cl11")]
mod sampler;
#[cfg(all(
    feature = "cl11",
    any(feature = "cl_khr_d3d11_sharing", feature = "cl_khr_gl_sharing")
))]
mod sharing;
#[cfg(feature = "cl11")]
mod state;
#[cfg(feature = "cl11")]
mod vector;

#[cfg(feature = "cl11")]
pub use {
    bytemuck,
    command::{After, Borrows, Commands, Options, Scope, Scoped, WithEvent, scope},
    context::ContextBuilder,
    describe::QueryValue,
    event::{Profile, UserEvent},
    image::{Image, ImageRegion, ImageShape, MappedImage, MappedImageMut},
    kernel::{
        ArgList, Bytes, Dimensions, Kernel, KernelArg, KernelArgs, Local, NdRange, Nullable,
        WorkSize,
    },
    memory::{Allocator, Buffer, Mapped, MappedMut, Rect, Storage, Transfer},
    platform::Platform,
    vector::*,
};

#[cfg(feature = "cache")]
pub use cache::{CacheOutcome, ProgramCache};
#[cfg(feature = "cl12")]
pub use image::Color;
#[cfg(feature = "cl20")]
pub use memory::{Pipe, Svm};

#[cfg(feature = "cl_khr_command_buffer")]
pub use command::{CommandBuffer, Recording};
#[cfg(all(feature = "cl11", feature = "cl_khr_pci_bus_info"))]
pub use device::pci::PciAddress;
#[cfg(all(feature = "cl11", feature = "cl_khr_device_uuid"))]
pub use device::uuid::Uuid;
#[cfg(all(feature = "cl11", feature = "cl_intel_unified_shared_memory"))]
pub use memory::{Usm, UsmKind};
#[cfg(all(
    feature = "cl11",
    any(feature = "cl_khr_d3d11_sharing", feature = "cl_khr_gl_sharing")
))]
pub use sharing::Acquired;
#[cfg(all(feature = "cl11", feature = "cl_khr_gl_sharing"))]
pub use sharing::GlContext;
