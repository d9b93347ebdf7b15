//! Each route to a device's UUID and PCI address.

use clbind::bytemuck::bytes_of;
use clbind::sys::*;
use clbind::{Device, ErrorCode};
use clbind_tests::{Mock, MockTest, TestResult, tests};

pub const TESTS: &[MockTest] = tests![
    the_uuid_comes_from_the_core,
    the_uuid_comes_from_the_extension_and_is_not_asked_for_without_it,
    the_address_comes_from_the_first_query_that_is_answered,
    a_failing_query_is_an_error,
];

fn uuid() -> TestResult<Option<String>> {
    Ok(Device::all()?[0].unique_id()?.map(|uuid| uuid.to_string()))
}

fn address() -> TestResult<Option<String>> {
    Ok(Device::all()?[0]
        .pci_address()?
        .map(|address| address.to_string()))
}

const BYTES: [u8; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 255];
const PRINTED: Option<&str> = Some("00010203-0405-0607-0809-0a0b0c0d0eff");

fn the_uuid_comes_from_the_core(mock: Mock) -> TestResult {
    mock.reply(CL_DEVICE_UUID, &BYTES);
    assert_eq!(uuid()?.as_deref(), PRINTED);
    mock.reply(CL_DEVICE_UUID, &[0; 16]);
    assert_eq!(uuid()?, None);
    Ok(())
}

fn the_uuid_comes_from_the_extension_and_is_not_asked_for_without_it(mock: Mock) -> TestResult {
    mock.configure(|config| config.pose_as((1, 2)));
    mock.reply(CL_DEVICE_UUID_KHR, &BYTES);
    assert_eq!(uuid()?, None);
    mock.configure(|config| config.advertise("cl_khr_device_uuid", [1, 0, 0]));
    assert_eq!(uuid()?.as_deref(), PRINTED);
    Ok(())
}

fn the_address_comes_from_the_first_query_that_is_answered(mock: Mock) -> TestResult {
    let advertise = |name| mock.configure(|config| config.advertise(name, [1, 0, 0]));
    let topology = |kind: u32| [bytes_of(&kind), &[0; 17], &[0xC1, 2, 3]].concat();
    mock.reply(CL_DEVICE_TOPOLOGY_AMD, &topology(1));
    assert_eq!(address()?, None);

    advertise("cl_amd_device_attribute_query");
    assert_eq!(address()?.as_deref(), Some("0000:c1:02.3"));
    mock.reply(CL_DEVICE_TOPOLOGY_AMD, &topology(0));
    assert_eq!(address()?, None);

    // Older drivers have the extension without its PCI queries, or without that for the domain.
    advertise("cl_nv_device_attribute_query");
    assert_eq!(address()?, None);
    mock.reply(0x4008, bytes_of(&0x3Bu32));
    mock.reply(0x4009, bytes_of(&0x1Fu32));
    assert_eq!(address()?.as_deref(), Some("0000:3b:1f.0"));
    mock.reply(0x400A, bytes_of(&0x10u32));
    assert_eq!(address()?.as_deref(), Some("0010:3b:1f.0"));

    advertise("cl_khr_pci_bus_info");
    assert_eq!(address()?.as_deref(), Some("0010:3b:1f.0"));
    mock.reply(CL_DEVICE_PCI_BUS_INFO_KHR, bytes_of(&[1u32, 2, 3, 4]));
    assert_eq!(address()?.as_deref(), Some("0001:02:03.4"));
    Ok(())
}

fn a_failing_query_is_an_error(mock: Mock) -> TestResult {
    mock.configure(|config| config.advertise("cl_khr_pci_bus_info", [1, 0, 0]));
    mock.refuse(CL_DEVICE_PCI_BUS_INFO_KHR, CL_OUT_OF_RESOURCES);
    let error = Device::all()?[0].pci_address().unwrap_err();
    assert_eq!(error.code(), Some(ErrorCode::OUT_OF_RESOURCES));
    Ok(())
}
