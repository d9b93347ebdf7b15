//! Generated extension tables, whose commands no loader exports, on a real driver.

use clbind::ext::{LoaderInfo, PoclContentSize};
use clbind::{Context, Device, ErrorCode, IcdlInfo};
use clbind_tests::needs::Need;
use clbind_tests::{DriverTest, TestResult, tests};

pub const TESTS: &[DriverTest] =
    tests![a_drivers_command_is_reached: CONTENT_SIZE, the_loaders_command_is_reached: LOADER_INFO];

const CONTENT_SIZE: Need = Need::new("cl_pocl_content_size", |driver| {
    !driver
        .platform
        .function_address(c"clSetContentSizeBufferPoCL")
        .is_null()
});
const LOADER_INFO: Need = Need::new("cl_loader_info", |driver| {
    let (cl, name) = (&driver.platform.functions, c"clGetICDLoaderInfoOCLICD");
    // SAFETY: the name is a C string.
    let address = unsafe { cl.clGetExtensionFunctionAddress(name.as_ptr()) };
    address.is_ok_and(|address| !address.is_null())
});

fn a_drivers_command_is_reached() -> TestResult {
    let device = Device::preferred()?;
    let table = PoclContentSize::new(&device)?;
    let context = Context::new(&[device])?;
    let (data, size, too_small) = (
        context.buffer_zeroed::<u8>(64)?,
        context.buffer_from(&[8u64])?,
        context.buffer_from(&[8u8])?,
    );
    // SAFETY: no command uses the buffers.
    unsafe {
        let refused = table
            .set_content_size_buffer(&data, &too_small)
            .unwrap_err();
        assert_eq!(refused.command(), Some("clSetContentSizeBufferPoCL"));
        assert!(
            refused
                .code()
                .is_some_and(|code| code != ErrorCode::SUCCESS),
            "{refused}"
        );
        table.set_content_size_buffer(&data, &size)?;
    }
    Ok(())
}

fn the_loaders_command_is_reached() -> TestResult {
    let platform = Device::preferred()?.platform()?;
    let bytes = LoaderInfo::for_platform(platform)?.get_icd_loader_info(IcdlInfo::NAME)?;
    let name = platform.icdl_name()?;
    assert!(
        !name.is_empty() && bytes.starts_with(name.as_bytes()),
        "{name:?}"
    );
    Ok(())
}
