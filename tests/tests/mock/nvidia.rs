//! The ways around the faults of NVIDIA's driver, on a mock that gives its version string.

use clbind::{
    ChannelDataType, ChannelOrder, Context, Device, DeviceType, ErrorKind, ImageDescription,
    ImageFormat, ImageRegion, MemMigrationFlags, SamplerProperties, sys,
};
use clbind_mock::Timing;
use clbind_tests::{Mock, MockTest, TestResult, tests};

pub const TESTS: &[MockTest] = tests![
    overlapping_sub_buffers_never_exist_at_once,
    only_an_assembler_error_is_built_again_without_argument_info,
    a_1d_array_goes_to_and_from_a_buffer_by_layer,
    calls_that_crash_the_driver_are_not_made,
];

const FORMAT: ImageFormat = ImageFormat::new(ChannelOrder::R, ChannelDataType::UNSIGNED_INT32);

fn context(mock: Mock) -> clbind::Result<Context> {
    mock.reply(sys::CL_PLATFORM_VERSION, b"OpenCL 3.0 CUDA 13.0.0\0");
    Context::on(&Device::all()?[0])
}

fn overlapping_sub_buffers_never_exist_at_once(mock: Mock) -> TestResult {
    mock.configure(|config| config.timing = Timing::OnWait);
    let context = context(mock)?;
    let (queue, whole) = (context.queue()?, context.buffer_from(&[0u32; 3072])?);
    let (mut tail, _head) = (whole.sub_buffer(1024..)?, whole.sub_buffer(..1024)?);
    for refused in [whole.sub_buffer(2048..), tail.sub_buffer(..)] {
        let error = refused.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(error.to_string().contains("4096..12288"), "{error}");
    }
    queue.fill(&mut tail, .., 7)?;
    drop(tail);
    assert_eq!(mock.pending(), ["clEnqueueFillBuffer"]);
    let last = whole.sub_buffer(2048..)?;
    assert!(mock.pending().is_empty());
    assert_eq!(queue.read_vec(&last)?, [7; 1024]);
    Ok(())
}

fn only_an_assembler_error_is_built_again_without_argument_info(mock: Mock) -> TestResult {
    let context = context(mock)?;
    for (log, builds) in [
        ("error: no such name\0", 1),
        ("ptxas fatal: syntax error\0", 2),
    ] {
        mock.clear();
        mock.fail("clBuildProgram", 0, sys::CL_BUILD_PROGRAM_FAILURE);
        mock.reply(sys::CL_PROGRAM_BUILD_LOG, log.as_bytes());
        let built = context.build("kernel void none(void) {}", "-w");
        assert_eq!(
            (built.is_ok(), mock.count("clBuildProgram")),
            (builds == 2, builds)
        );
        if let Ok(program) = built {
            assert_eq!(program.build_options(&context.devices()?[0])?, "-w");
        }
    }
    Ok(())
}

fn a_1d_array_goes_to_and_from_a_buffer_by_layer(mock: Mock) -> TestResult {
    let context = context(mock)?;
    let (queue, pixels) = (context.queue()?, Vec::from_iter(0..12u32));
    let mut image = context.image_from(FORMAT, ImageDescription::image_1d_array(4, 3), &pixels)?;
    let mut buffer = context.buffer_zeroed::<u32>(5)?;
    queue.copy_image_to_buffer(
        &image,
        ImageRegion::new([1, 1, 0], [2, 2, 1]),
        &mut buffer,
        1,
    )?;
    assert_eq!(queue.read_vec(&buffer)?, [0, 5, 6, 9, 10]);
    queue.copy_buffer_to_image(
        &buffer,
        1,
        &mut image,
        ImageRegion::new([2, 0, 0], [2, 2, 1]),
    )?;
    assert_eq!(
        queue.read_image_vec::<u32>(&image, ..)?,
        [0, 1, 5, 6, 4, 5, 9, 10, 8, 9, 10, 11]
    );
    assert_eq!(
        (
            mock.count("clEnqueueCopyImageToBuffer"),
            mock.count("clEnqueueCopyBufferToImage")
        ),
        (2, 2)
    );
    Ok(())
}

fn calls_that_crash_the_driver_are_not_made(mock: Mock) -> TestResult {
    let context = context(mock)?;
    let (queue, whole) = (context.queue()?, context.buffer_from(&[0u32; 2048])?);
    let (part, image) = (whole.sub_buffer(1024..)?, context.image(FORMAT, [2, 2])?);
    queue
        .with_event()
        .migrate(&[&part, &image], MemMigrationFlags::HOST)?
        .wait()?;
    assert_eq!(mock.count("clEnqueueMigrateMemObjects"), 0);
    queue
        .with_event()
        .migrate(&[&whole], MemMigrationFlags::HOST)?
        .wait()?;
    assert_eq!(mock.count("clEnqueueMigrateMemObjects"), 1);

    context.sampler_with(&SamplerProperties::new())?;
    assert_ne!(
        mock.last("clCreateSamplerWithProperties")
            .get("sampler_properties"),
        0
    );

    mock.fail("clGetDeviceIDs", 0, sys::CL_INVALID_DEVICE_TYPE);
    assert_eq!(context.platform().devices(DeviceType::CUSTOM)?, []);
    Ok(())
}
