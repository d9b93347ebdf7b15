//! A device's place on the PCI bus, by whichever query it has.

use crate::{Device, ErrorCode, Extension, Result};
use std::fmt;

// NVIDIA's driver answers these, but the registry lacks them. The numbers are those that hwloc uses.
const PCI_BUS_ID_NV: u32 = 0x4008;
const PCI_SLOT_ID_NV: u32 = 0x4009;
const PCI_DOMAIN_ID_NV: u32 = 0x400A;

// This belongs to `cl_amd_device_attribute_query`, but is needed without that feature.
const TOPOLOGY_AMD: u32 = 0x4037;
const TOPOLOGY_TYPE_PCIE_AMD: u32 = 1;

/// A PCI address. It prints as `lspci -D` does: `0000:3b:00.0`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PciAddress {
    /// The domain, or segment; 0 where the driver tells none.
    pub domain: u32,
    /// The bus.
    pub bus: u32,
    /// The device on that bus.
    pub device: u32,
    /// The function of that device.
    pub function: u32,
}

type Route = fn(&Device) -> Result<Option<PciAddress>>;

impl Device {
    /// The address that `cl_khr_pci_bus_info` or else NVIDIA's or AMD's queries give, or `None` if the
    /// device answers none of them.
    pub fn pci_address(&self) -> Result<Option<PciAddress>> {
        for (extension, route) in [
            (Extension::KHR_PCI_BUS_INFO, khronos as Route),
            (Extension::NV_DEVICE_ATTRIBUTE_QUERY, nvidia),
            (Extension::AMD_DEVICE_ATTRIBUTE_QUERY, amd),
        ] {
            if self.supports(extension)?
                && let Some(address) = if_known(route(self))?.flatten()
            {
                return Ok(Some(address));
            }
        }
        Ok(None)
    }
}

/// `None` for a query that the driver does not know, although it advertises the extension.
fn if_known<T>(reply: Result<T>) -> Result<Option<T>> {
    match reply {
        Err(error) if error.code() == Some(ErrorCode::INVALID_VALUE) => Ok(None),
        reply => reply.map(Some),
    }
}

fn khronos(device: &Device) -> Result<Option<PciAddress>> {
    let info = device.pci_bus_info_khr()?;
    Ok(Some(PciAddress {
        domain: info.pci_domain,
        bus: info.pci_bus,
        device: info.pci_device,
        function: info.pci_function,
    }))
}

fn nvidia(device: &Device) -> Result<Option<PciAddress>> {
    let ask = |query| device.device_info(query).unsigned::<u32>();
    Ok(Some(PciAddress {
        domain: if_known(ask(PCI_DOMAIN_ID_NV))?.unwrap_or(0),
        bus: ask(PCI_BUS_ID_NV)?,
        // The slot is the device's number, as `cl_khr_pci_bus_info` on the same driver shows.
        device: ask(PCI_SLOT_ID_NV)?,
        function: 0,
    }))
}

fn amd(device: &Device) -> Result<Option<PciAddress>> {
    let topology: [u8; 24] = device.device_info(TOPOLOGY_AMD).value()?;
    let [.., bus, device, function] = topology.map(u32::from);
    let is_pcie = topology.starts_with(&TOPOLOGY_TYPE_PCIE_AMD.to_ne_bytes());
    Ok(is_pcie.then_some(PciAddress {
        domain: 0,
        bus,
        device,
        function,
    }))
}

impl fmt::Display for PciAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            domain,
            bus,
            device,
            function,
        } = self;
        write!(f, "{domain:04x}:{bus:02x}:{device:02x}.{function:x}")
    }
}

impl fmt::Debug for PciAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
