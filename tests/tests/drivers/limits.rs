//! Sizes at and past a device's limits.

use clbind::{ErrorKind::*, *};
use clbind_tests::{DriverTest, TestResult, needs::*, tests};

use crate::common::*;
use crate::images::BYTES;

pub const TESTS: &[DriverTest] = tests![
    a_kernels_own_local_memory_counts,
    an_allocation_names_its_size_and_the_limit,
    an_image_names_its_size_and_the_limit: IMAGES,
    a_slice_pitch_need_not_be_whole_rows: IMAGES,
];

fn a_kernels_own_local_memory_counts() -> TestResult {
    const SOURCE: &str = "kernel void tiles(global uint *out, local uint *passed) {
        local volatile uint own[N];
        for (uint i = 0; i < N; i++) own[i] = passed[0] = i;
        barrier(CLK_LOCAL_MEM_FENCE);
        *out = own[N - 1];
    }";
    let queue = CONTEXT.queue()?;
    let limit = DEVICE.local_mem_size()? as usize;
    let len = limit / 4 * 3 / 4;
    let tiles = CONTEXT
        .build(SOURCE, &format!("-DN={len}"))?
        .kernel("tiles")?;
    let out = CONTEXT.buffer_zeroed::<u32>(1)?;
    let launched = launch!(queue, tiles, 1, (&out, Local::<u32>::new(len)));
    fails(
        launched,
        OutOfBounds,
        &["`tiles`", "local memory", "`passed`", &limit.to_string()],
    );
    launch!(queue, tiles, 1, (&out, Local::<u32>::new(1)))?;
    assert_eq!(queue.read_vec(&out)?, [len as u32 - 1]);
    Ok(())
}

fn an_allocation_names_its_size_and_the_limit() -> TestResult {
    let mut limit = DEVICE.max_mem_alloc_size()? as usize;
    if is_nvidia() {
        let large = CONTEXT.buffer_zeroed::<u8>(limit + 1)?;
        let mut last = [1];
        CONTEXT.queue()?.read(&large, limit, &mut last)?;
        assert_eq!(last, [0]);
        limit = DEVICE.global_mem_size()? as usize;
    }
    let numbers = [&*limit.to_string(), &(limit + 1).to_string()];
    let error = fails(CONTEXT.buffer_zeroed::<u8>(limit + 1), Driver, &numbers);
    assert_eq!(error.code(), Some(ErrorCode::INVALID_BUFFER_SIZE));
    Ok(())
}

fn an_image_names_its_size_and_the_limit() -> TestResult {
    let limit = DEVICE.image2d_max_height()?;
    CONTEXT.image(BYTES, [1, limit])?;
    let words = ["height", &limit.to_string(), &(limit + 1).to_string()];
    fails(CONTEXT.image(BYTES, [1, limit + 1]), Driver, &words);
    Ok(())
}

fn a_slice_pitch_need_not_be_whole_rows() -> TestResult {
    let queue = CONTEXT.queue()?;
    let spaced = Vec::from_iter(0..100u8);
    let region = ImageRegion::ALL.host_pitches(12, 64);
    let mut image = CONTEXT.image(BYTES, [3, 3, 2])?;
    queue.write_image(&mut image, region, &spaced)?;
    let packed = queue.read_image_vec::<u8>(&image, ..)?;
    assert_eq!(packed, [&spaced[..36], &spaced[64..]].concat());
    let mut out = [0u8; 100];
    queue.read_image(&image, region, &mut out)?;
    assert_eq!(out[..], [&spaced[..36], &[0; 28], &spaced[64..]].concat());
    Ok(())
}
