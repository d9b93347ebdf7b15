//! The objects.

#[cfg(feature = "cache")]
mod cache;
mod callback;
mod command;
mod context;
pub(crate) mod describe;
mod device;
mod event;
pub(crate) mod extension;
mod family;
mod gate;
pub(crate) mod handle_docs;
mod image;
mod kernel;
mod memory;
mod platform;
mod program;
mod queue;
mod sampler;
#[cfg(any(feature = "cl_khr_d3d11_sharing", feature = "cl_khr_gl_sharing"))]
mod sharing;
pub(crate) mod state;
pub(crate) mod support;
mod text;
mod vector;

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
    memory::{
        Allocator, Buffer, Mapped, MappedMut, PinnedVec, Pool, Rect, Staging, Storage, Transfer,
    },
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
#[cfg(feature = "cl_khr_pci_bus_info")]
pub use device::pci::PciAddress;
#[cfg(feature = "cl_khr_device_uuid")]
pub use device::uuid::Uuid;
#[cfg(feature = "cl_intel_unified_shared_memory")]
pub use memory::{Usm, UsmKind};
#[cfg(any(feature = "cl_khr_d3d11_sharing", feature = "cl_khr_gl_sharing"))]
pub use sharing::Acquired;
#[cfg(feature = "cl_khr_gl_sharing")]
pub use sharing::GlContext;
