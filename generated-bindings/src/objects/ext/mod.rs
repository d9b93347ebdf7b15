//! The safe APIs of extensions, each behind its extension's feature.

#[cfg(feature = "cl_khr_command_buffer")]
pub(super) mod command_buffer;
#[cfg(feature = "cl_khr_pci_bus_info")]
pub(super) mod pci;
#[cfg(any(feature = "cl_khr_d3d11_sharing", feature = "cl_khr_gl_sharing"))]
pub(super) mod sharing;
#[cfg(feature = "cl_intel_unified_shared_memory")]
pub(super) mod usm;
#[cfg(feature = "cl_khr_device_uuid")]
pub(super) mod uuid;
