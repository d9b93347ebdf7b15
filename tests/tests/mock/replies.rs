//! Odd replies that real drivers give: each yields the right value or an error.

use clbind::{Device, ErrorKind, Platform, Version, sys};
use clbind_tests::{Mock, MockTest, TestResult, tests};

use crate::support::{open, refused};

pub const TESTS: &[MockTest] = tests![
    a_narrower_integer_is_widened,
    a_fixed_size_query_is_one_call_without_a_probe,
    a_size_that_fits_no_whole_element_is_an_error,
    a_reply_larger_than_its_type_is_an_error,
    an_empty_reply_is_an_empty_list_or_text,
    padded_and_unterminated_names_are_trimmed,
    a_long_name_is_whole,
    a_log_with_inner_nuls_is_whole,
    an_unknown_error_code_is_kept,
    a_version_string_of_another_form_is_understood,
    a_version_string_without_a_version_allows_only_the_oldest_calls,
];

fn a_narrower_integer_is_widened(mock: Mock) -> TestResult {
    mock.reply(
        sys::CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES,
        &3u32.to_ne_bytes(),
    );
    assert_eq!(
        Device::preferred()?.device_enqueue_capabilities()?.as_raw(),
        3
    );
    Ok(())
}

fn a_fixed_size_query_is_one_call_without_a_probe(mock: Mock) -> TestResult {
    mock.configure(|config| config.zero_size_probes = true);
    let device = Device::preferred()?;
    mock.clear();
    assert_eq!(device.max_compute_units()?, 8);
    assert_eq!(device.uuid()?, [1; 16]);
    assert_eq!(mock.calls().len(), 2);
    Ok(())
}

fn a_size_that_fits_no_whole_element_is_an_error(mock: Mock) -> TestResult {
    let device = Device::preferred()?;
    mock.reply(sys::CL_DEVICE_MAX_WORK_GROUP_SIZES, &[1; 13]);
    refused(device.max_work_group_sizes(), ErrorKind::BadReply, &["13"]);
    mock.reply(sys::CL_DEVICE_EXTENSIONS_WITH_VERSION, &[1; 70]);
    refused(
        device.extensions_with_version(),
        ErrorKind::BadReply,
        &["70"],
    );
    mock.reply(sys::CL_DEVICE_MAX_COMPUTE_UNITS, &[1; 3]);
    refused(
        device.max_compute_units(),
        ErrorKind::BadReply,
        &["CL_DEVICE_MAX_COMPUTE_UNITS"],
    );
    Ok(())
}

fn a_reply_larger_than_its_type_is_an_error(mock: Mock) -> TestResult {
    mock.reply(sys::CL_DEVICE_MAX_COMPUTE_UNITS, &[1; 64]);
    refused(
        Device::preferred()?.max_compute_units(),
        ErrorKind::Driver,
        &["CL_INVALID_VALUE"],
    );
    Ok(())
}

fn an_empty_reply_is_an_empty_list_or_text(mock: Mock) -> TestResult {
    let device = Device::preferred()?;
    for query in [
        sys::CL_DEVICE_NAME,
        sys::CL_DEVICE_MAX_WORK_GROUP_SIZES,
        sys::CL_DEVICE_TYPE,
    ] {
        mock.reply(query, &[]);
    }
    assert_eq!(device.name()?, "");
    assert_eq!(device.max_work_group_sizes()?, []);
    refused(
        device.device_type(),
        ErrorKind::BadReply,
        &["CL_DEVICE_TYPE"],
    );
    Ok(())
}

fn padded_and_unterminated_names_are_trimmed(mock: Mock) -> TestResult {
    let device = Device::preferred()?;
    for (reply, name) in [
        (&b"      Core(TM) i7  \0\0\0"[..], "Core(TM) i7"),
        (b"no end", "no end"),
        (b"short\0leftover\0", "short"),
        (b"Caf\xE9\0", "Caf\u{FFFD}"),
    ] {
        mock.reply(sys::CL_DEVICE_NAME, reply);
        assert_eq!(device.name()?, name);
    }
    Ok(())
}

fn a_long_name_is_whole(mock: Mock) -> TestResult {
    let device = Device::preferred()?;
    for length in [127, 128, 129, 100_000] {
        let name = "x".repeat(length);
        mock.reply(sys::CL_DEVICE_NAME, format!("{name}\0").as_bytes());
        assert!(device.name()? == name);
    }
    Ok(())
}

fn a_log_with_inner_nuls_is_whole(mock: Mock) -> TestResult {
    let log = "first error\n\0second error\n\0\0";
    mock.configure(|config| config.platforms[0].devices[0].build_failure = Some(log.into()));
    let error = refused(open()?.0.build("", ""), ErrorKind::Build, &["second error"]);
    assert_eq!(error.device_reports()[0].log, "first error\nsecond error\n");
    Ok(())
}

fn an_unknown_error_code_is_kept(mock: Mock) -> TestResult {
    let device = Device::preferred()?;
    mock.refuse(sys::CL_DEVICE_UUID, -9999);
    let error = refused(
        device.uuid(),
        ErrorKind::Driver,
        &["clGetDeviceInfo", "-9999"],
    );
    assert_eq!(
        error.code().map(|code| (code.as_raw(), code.name())),
        Some((-9999, None))
    );
    Ok(())
}

fn a_version_string_of_another_form_is_understood(mock: Mock) -> TestResult {
    mock.configure(|config| config.pose_as((1, 2)));
    mock.reply(
        sys::CL_PLATFORM_VERSION,
        b"Vendor T880 OpenCL1.2(build 3.7)\0",
    );
    assert_eq!(Platform::all()?[0].api_version(), Version::new(1, 2, 0));
    open()?;
    Ok(())
}

fn a_version_string_without_a_version_allows_only_the_oldest_calls(mock: Mock) -> TestResult {
    mock.configure(|config| config.pose_as((1, 1)));
    mock.reply(sys::CL_PLATFORM_VERSION, b"OpenCL \xFF.\0");
    mock.reply(sys::CL_DEVICE_VERSION, b"\0");
    let (context, queue) = open()?;
    assert_eq!(context.platform().api_version(), Version::new(1, 0, 0));
    context.build("", "")?;
    assert_eq!(queue.read_vec(&context.buffer_from(&[1u8])?)?, [1]);
    Ok(())
}
