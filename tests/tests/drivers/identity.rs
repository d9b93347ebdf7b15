//! A real device's UUID and PCI address.

use clbind::sys::{CL_DEVICE_PCI_BUS_INFO_KHR, CL_DEVICE_UUID_KHR};
use clbind::{Device, PciAddress};
use clbind_tests::{Driver, DriverTest, TestResult, tests};

pub const TESTS: &[DriverTest] = tests![
    the_uuid_is_the_drivers_or_none,
    the_pci_address_is_what_each_of_the_drivers_queries_says,
];

fn the_uuid_is_the_drivers_or_none() -> TestResult {
    let bytes = Driver::find().unwrap().bytes(CL_DEVICE_UUID_KHR);
    let expected = bytes.iter().any(|&byte| byte != 0).then_some(bytes);
    let found = Device::preferred()?.unique_id()?;
    println!("UUID: {found:?}");
    assert_eq!(found.map(|uuid| uuid.0.to_vec()), expected);
    Ok(())
}

/// NVIDIA's driver has both routes, so there this also checks its queries against Khronos's.
fn the_pci_address_is_what_each_of_the_drivers_queries_says() -> TestResult {
    let driver = Driver::find().unwrap();
    let found = Device::preferred()?.pci_address()?;
    println!("PCI address: {found:?}");
    let mut said = Vec::<[u32; 4]>::new();
    if driver.advertises("cl_khr_pci_bus_info") {
        said.push(clbind::bytemuck::pod_read_unaligned(
            &driver.bytes(CL_DEVICE_PCI_BUS_INFO_KHR),
        ));
    }
    if driver.advertises("cl_nv_device_attribute_query") {
        let [bus, slot, domain] = [0x4008, 0x4009, 0x400A].map(|query| driver.number(query) as u32);
        said.push([domain, bus, slot, 0]);
    }
    if let [1, 0, 0, 0, .., bus, device, function] =
        driver.bytes(clbind::sys::CL_DEVICE_TOPOLOGY_AMD)[..]
    {
        said.push([0, bus, device, function].map(u32::from));
    }
    assert_eq!(found.is_some(), !said.is_empty());
    for [domain, bus, device, function] in said {
        assert_eq!(
            found,
            Some(PciAddress {
                domain,
                bus,
                device,
                function
            })
        );
    }
    Ok(())
}
