//! Finding the library, and choosing a device.

use std::sync::Barrier;
use std::{env, thread};

use clbind::{Device, DeviceType, ErrorKind, Platform, Queue, sys};
use clbind_tests::{Mock, MockTest, TestResult, tests};

use crate::support::{adding_kernel, open, refused};

pub const TESTS: &[MockTest] = tests![
    a_gpu_is_preferred,
    platforms_without_a_device_are_passed_over,
    without_a_gpu_the_first_device_is_preferred,
    the_environment_picks_by_index_or_by_part_of_a_name,
    when_nothing_matches_the_error_lists_the_devices,
    without_a_driver_the_lists_are_empty,
    without_a_library_the_error_says_what_was_tried_and_what_to_install,
    a_library_that_is_not_opencl_is_refused,
    a_resolver_replaces_the_library_and_handles_may_be_small_integers,
    threads_do_not_enumerate_at_once,
    an_extension_function_comes_from_each_platform_although_the_loader_lacks_it,
    an_extension_that_is_not_advertised_is_not_looked_up,
];

fn set(variable: &str, value: &str) {
    // SAFETY: no other thread of this test's process reads the environment.
    unsafe { env::set_var(variable, value) };
}

fn a_gpu_is_preferred(_: Mock) -> TestResult {
    assert_eq!(Device::preferred()?.name()?, "Mock 0 GPU");
    Ok(())
}

fn platforms_without_a_device_are_passed_over(mock: Mock) -> TestResult {
    mock.configure(|config| config.platforms[0].devices.clear());
    assert_eq!(Platform::all()?[0].devices(DeviceType::ALL)?, []);
    assert_eq!(Device::preferred()?.name()?, "Mock 1 GPU");
    Ok(())
}

fn without_a_gpu_the_first_device_is_preferred(mock: Mock) -> TestResult {
    mock.configure(|config| {
        config
            .platforms
            .iter_mut()
            .for_each(|each| each.devices.truncate(1))
    });
    assert_eq!(Device::preferred()?.name()?, "Mock 0 CPU");
    Ok(())
}

fn the_environment_picks_by_index_or_by_part_of_a_name(_: Mock) -> TestResult {
    for (wanted, name) in [
        ("0", "Mock 0 CPU"),
        ("3", "Mock 1 GPU"),
        ("1 cpu", "Mock 1 CPU"),
        (" CPU ", "Mock 0 CPU"),
        ("", "Mock 0 GPU"),
    ] {
        set("CLBIND_DEVICE", wanted);
        assert_eq!(Device::preferred()?.name()?, name, "for {wanted:?}");
    }
    Ok(())
}

fn when_nothing_matches_the_error_lists_the_devices(_: Mock) -> TestResult {
    for wanted in ["radeon", "4"] {
        set("CLBIND_DEVICE", wanted);
        let parts = [wanted, "0: Mock 0 CPU", "3: Mock 1 GPU"];
        refused(Queue::preferred(), ErrorKind::NoDevice, &parts);
    }
    Ok(())
}

fn without_a_driver_the_lists_are_empty(mock: Mock) -> TestResult {
    mock.configure(|config| config.platforms.clear());
    assert_eq!(Platform::all()?, []);
    refused(
        Device::preferred(),
        ErrorKind::NoDevice,
        &["no driver", "Install"],
    );
    Ok(())
}

fn without_a_library_the_error_says_what_was_tried_and_what_to_install(_: Mock) -> TestResult {
    set("CLBIND_LIBRARY", "libNoSuchOpenCL.so");
    let parts = ["libNoSuchOpenCL.so", "ocl-icd-libopencl1", "CLBIND_LIBRARY"];
    assert_eq!(
        refused(Platform::all(), ErrorKind::NoLibrary, &parts).code(),
        None
    );
    set("CLBIND_LIBRARY", "libOpenCL.so.1");
    assert_eq!(Platform::all()?.len(), 2);
    Ok(())
}

fn a_library_that_is_not_opencl_is_refused(_: Mock) -> TestResult {
    // A driver is not a loader.
    set(
        "CLBIND_LIBRARY",
        Mock::library_path().to_str().ok_or("a path")?,
    );
    refused(Platform::all(), ErrorKind::NoLibrary, &["clGetPlatformIDs"]);
    Ok(())
}

/// As on macOS.
fn a_resolver_replaces_the_library_and_handles_may_be_small_integers(mock: Mock) -> TestResult {
    mock.configure(|config| {
        config.platforms.truncate(1);
        config.pose_as((1, 2));
        config.small_handles = true;
    });
    // SAFETY: the mock gives each command's own address, and is never unloaded.
    unsafe { sys::load_with(move |name| mock.resolve(&name.to_string_lossy()).cast_mut())? };
    let (context, queue) = open()?;
    let mut data = context.buffer_from(&[1u32, 2])?;
    assert!(data.as_raw().addr() < 100);
    // SAFETY: it touches one element a work item.
    unsafe { queue.launch(&adding_kernel(mock, &context)?, 2, (&mut data, 1u32))? };
    assert_eq!(queue.read_vec(&data)?, [2, 3]);
    Ok(())
}

/// Without a loader, which would list the devices itself as it starts.
fn threads_do_not_enumerate_at_once(mock: Mock) -> TestResult {
    mock.configure(|config| {
        config.platforms.truncate(1);
        config.fragile_enumeration = true;
    });
    // SAFETY: the mock gives each command's own address, and is never unloaded.
    unsafe { sys::load_with(move |name| mock.resolve(&name.to_string_lossy()).cast_mut())? };
    let start = Barrier::new(4);
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                start.wait();
                assert_eq!(Device::all().unwrap().len(), 2);
            });
        }
    });
    Ok(())
}

fn an_extension_function_comes_from_each_platform_although_the_loader_lacks_it(
    mock: Mock,
) -> TestResult {
    mock.configure(|config| config.advertise("cl_khr_terminate_context", [1, 0, 0]));
    assert!(sys::library()?.clTerminateContextKHR.is_none());
    for (index, platform) in Platform::all()?.into_iter().enumerate() {
        let context = clbind::Context::new(&platform.devices(DeviceType::ALL)?)?;
        // SAFETY: the context is live and of this platform.
        unsafe {
            platform
                .functions()
                .clTerminateContextKHR(context.as_raw())?
        };
        assert_eq!(mock.last("clTerminateContextKHR").platform, index);
    }
    Ok(())
}

fn an_extension_that_is_not_advertised_is_not_looked_up(mock: Mock) -> TestResult {
    let extension = ("cl_khr_terminate_context", [1, 0, 0]);
    mock.configure(|config| config.platforms[1].extensions.push(extension));
    let platforms = Platform::all()?.into_iter();
    let found = platforms.map(|platform| platform.functions().clTerminateContextKHR.is_some());
    assert_eq!(found.collect::<Vec<_>>(), [false, true]);
    Ok(())
}
