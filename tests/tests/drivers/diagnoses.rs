//! Common mistakes explain themselves, whichever code the driver gives.

use clbind::{ErrorKind::*, *};
use clbind_tests::{DriverTest, TestResult, needs::*, tests};

use crate::common::*;
use crate::images::BYTES;

const CONSTANT_LIMIT: Need = Need::new(
    "a driver that enforces its limit of constant memory",
    |_| is_on("Oclgrind"),
);

pub const TESTS: &[DriverTest] = tests![
    a_work_group_size,
    constant_memory: CONSTANT_LIMIT,
    host_access_to_a_buffer: CL12,
    host_access_to_an_image: CL12 + IMAGES,
    an_image_format: IMAGES + STRICT,
    a_queue_without_profiling: STRICT,
    build_options: STRICT,
];

fn a_work_group_size() -> TestResult {
    let source = "kernel void any_size(int x) {}
        __attribute__((reqd_work_group_size(32, 1, 1))) kernel void fixed_size(int x) {}";
    let program = CONTEXT.build(source, "")?;
    let limit = DEVICE.max_work_group_size()?;
    for (name, global, local, words) in [
        ("any_size", 1000, 64, "64 does not divide 1000"),
        (
            "any_size",
            2 * limit,
            2 * limit,
            &format!("limit of {limit}"),
        ),
        ("fixed_size", 128, 64, "[32, 1, 1], not [64]"),
    ] {
        let range = NdRange::new(global).local(local);
        fails(
            launch!(CONTEXT.queue()?, program.kernel(name)?, range, (0,)),
            Driver,
            &[name, words],
        );
    }
    Ok(())
}

fn constant_memory() -> TestResult {
    let source =
        "kernel void look_up(global uchar *out, constant uchar *table) { *out = table[*out]; }";
    let context = new_context()?;
    let program = context.build(source, "")?;
    let limit = DEVICE.max_constant_buffer_size()? as usize;
    let out = context.buffer_zeroed::<u8>(1)?;
    let table = context.buffer_zeroed::<u8>(2 * limit)?;
    let launched = launch!(
        context.queue()?,
        program.kernel("look_up")?,
        1,
        (&out, &table)
    );
    let words = [
        "`look_up`",
        "`table`",
        &(2 * limit).to_string(),
        &limit.to_string(),
    ];
    fails(launched, Driver, &words);
    Ok(())
}

fn host_access_to_a_buffer() -> TestResult {
    let queue = CONTEXT.queue()?;
    let with = |flags| CONTEXT.allocate(flags).buffer_from(&[1u8; 4]);
    let mut closed = with(MemFlags::HOST_NO_ACCESS)?;
    for result in [
        queue.read_vec(&closed).map(drop),
        queue.read_vec(&closed.sub_buffer(..2)?).map(drop),
        queue.write(&mut closed, 0, &[1]),
        queue.write_async(&mut closed, 0, [1]).map(drop),
        queue.map(&closed, ..).map(drop),
        queue.read_rect(&closed, Rect::PACKED, &mut [0; 4], Rect::PACKED, [2, 2, 1]),
    ] {
        fails(result, Driver, &["HOST_NO_ACCESS"]);
    }
    let written = queue.write(&mut with(MemFlags::HOST_READ_ONLY)?, 0, &[1]);
    fails(written, Driver, &["HOST_READ_ONLY", "to write it"]);
    let mapped = queue
        .map_mut(&mut with(MemFlags::HOST_WRITE_ONLY)?, ..)
        .map(drop);
    fails(mapped, Driver, &["HOST_WRITE_ONLY", "map its content"]);
    Ok(())
}

fn host_access_to_an_image() -> TestResult {
    let queue = CONTEXT.queue()?;
    let mut image = CONTEXT
        .allocate(MemFlags::HOST_NO_ACCESS)
        .image(BYTES, [1, 1])?;
    for result in [
        queue.read_image_vec::<u8>(&image, ..).map(drop),
        queue.write_image(&mut image, .., &[0u8; 4]),
        queue.map_image::<u8>(&image, ..).map(drop),
    ] {
        fails(result, Driver, &["HOST_NO_ACCESS"]);
    }
    Ok(())
}

fn an_image_format() -> TestResult {
    let format = ImageFormat::new(ChannelOrder::BGRA, ChannelDataType::FLOAT);
    let words = ["CL_BGRA and CL_FLOAT", "CL_RGBA", "CL_UNORM_INT8"];
    fails(CONTEXT.image(format, [2, 2]), Driver, &words);
    Ok(())
}

fn a_queue_without_profiling() -> TestResult {
    fails(
        CONTEXT.queue()?.marker()?.profile(),
        Driver,
        &["without `CommandQueueProperties::PROFILING_ENABLE`"],
    );
    Ok(())
}

fn build_options() -> TestResult {
    for options in ["-no-such-option", "-cl-std=CL2.2"] {
        let error = CONTEXT.build("", options).unwrap_err();
        if error.code() == Some(ErrorCode::INVALID_BUILD_OPTIONS) {
            assert!(
                error.to_string().contains(&format!("`{options}`")),
                "{error}"
            );
        }
    }
    Ok(())
}
