//! Bad input gets an error that names the cause, and changes nothing.

use clbind::{ErrorKind::*, *};
use clbind_tests::{DriverTest, TestResult, needs::*, tests};

use crate::common::*;
use crate::images::BYTES;

const BEFORE_CL20: Need = Need::new("a driver older than OpenCL 2.0", |driver| {
    !driver.is_at_least(2, 0)
});
const NO_PIPES: Need = Need::new(
    "an OpenCL 3.0 device without pipes or on-device queues",
    |driver| {
        driver.is_at_least(3, 0)
            && driver.number(sys::CL_DEVICE_PIPE_SUPPORT)
                + driver.number(sys::CL_DEVICE_MAX_ON_DEVICE_QUEUES)
                == 0
    },
);

pub const TESTS: &[DriverTest] = tests![
    ranges_out_of_bounds,
    rectangles_out_of_bounds,
    sizes_that_are_empty_or_overflow,
    flags_that_need_a_pointer,
    a_nul_in_a_name,
    objects_of_another_context,
    images_and_samplers_of_another_context: IMAGES,
    a_status_or_an_index_that_does_not_exist: CL12,
    calls_that_the_version_lacks: BEFORE_CL20,
    optional_features_that_the_device_lacks: NO_PIPES,
];

fn ranges_out_of_bounds() -> TestResult {
    let (queue, (mut buffer, numbers), (mut large, _)) =
        (CONTEXT.queue()?, counting(4)?, counting(9)?);
    let mut out = [9; 2];
    for offset in [3, 5, usize::MAX, usize::MAX / 4 + 1] {
        let words = &[&*format!("2 elements at offset {offset}"), "in 4"];
        assert_eq!(
            fails(queue.read(&buffer, offset, &mut out), OutOfBounds, words).code(),
            None
        );
        fails(queue.write(&mut buffer, offset, &out), OutOfBounds, words);
        fails(queue.read_async(&buffer, offset, out), OutOfBounds, words);
        fails(
            queue.write_async(&mut buffer, offset, out),
            OutOfBounds,
            words,
        );
        fails(
            queue.copy(&buffer, offset, &mut large, 0, 2),
            OutOfBounds,
            words,
        );
        fails(
            queue.copy(&large, 0, &mut buffer, offset, 2),
            OutOfBounds,
            words,
        );
    }
    for (start, end) in [(0, 4), (3, 1), (0, usize::MAX)] {
        fails(
            queue.fill(&mut buffer, start..=end, 7),
            OutOfBounds,
            &["range"],
        );
        fails(queue.map(&buffer, start..=end), OutOfBounds, &["range"]);
        fails(buffer.sub_buffer(start..=end), OutOfBounds, &["range"]);
    }

    assert_eq!((out, queue.read_vec(&buffer)?), ([9; 2], numbers));
    Ok(())
}

fn rectangles_out_of_bounds() -> TestResult {
    let (queue, (mut buffer, numbers), mut out) = (CONTEXT.queue()?, counting(12)?, [9; 5]);
    let (packed, mut large) = (Rect::PACKED, counting(100)?.0);
    fails(
        queue.read_rect(&buffer, packed, &mut out, packed, [3, 2, 1]),
        OutOfBounds,
        &["needs 6", "the slice has 5"],
    );
    fails(
        queue.write_rect(&mut buffer, packed, &out, packed, [3, 2, 1]),
        OutOfBounds,
        &["needs 6", "the slice has 5"],
    );
    for (rect, size, kind, word) in [
        (Rect::at(3, 1, 4), [2, 2, 1], OutOfBounds, "needs 13"),
        (packed, [2, 0, 1], InvalidInput, "zero"),
        (Rect::at(0, 0, 1), [2, 2, 1], InvalidInput, "row pitch"),
        (
            Rect {
                slice_pitch: 5,
                ..packed
            },
            [2, 1, 2],
            InvalidInput,
            "slice pitch",
        ),
        (
            Rect::at(usize::MAX, 0, 4),
            [2, 2, 1],
            OutOfBounds,
            "overflows",
        ),
        (
            Rect::at(0, 0, usize::MAX / 2),
            [2, 1, 1],
            OutOfBounds,
            "pitch",
        ),
    ] {
        fails(
            queue.read_rect(&buffer, rect, &mut out, packed, size),
            kind,
            &[word],
        );
        fails(
            queue.write_rect(&mut buffer, rect, &out, packed, size),
            kind,
            &[word],
        );
        fails(
            queue.copy_rect(&buffer, rect, &mut large, packed, size),
            kind,
            &[word],
        );
        fails(queue.fill_rect(&mut buffer, rect, size, 7), kind, &[word]);
    }
    fails(
        queue.copy_rect(
            &buffer.clone(),
            Rect::at(0, 0, 4),
            &mut buffer,
            Rect::at(1, 1, 4),
            [2, 2, 1],
        ),
        InvalidInput,
        &["overlap"],
    );
    assert_eq!((out, queue.read_vec(&buffer)?), ([9; 5], numbers));
    Ok(())
}

fn sizes_that_are_empty_or_overflow() -> TestResult {
    fails(CONTEXT.buffer_from(&[(); 3]), InvalidInput, &["empty"]);
    fails(
        CONTEXT.buffer_zeroed::<u32>(usize::MAX / 4 + 2),
        OutOfBounds,
        &["overflows"],
    );
    assert!(CONTEXT.buffer_zeroed::<u8>(isize::MAX as usize).is_err());
    Ok(())
}

fn flags_that_need_a_pointer() -> TestResult {
    for flags in [
        MemFlags::USE_HOST_PTR,
        MemFlags::COPY_HOST_PTR,
        MemFlags::from_raw(1 << 50),
    ] {
        let (allocator, words) = (CONTEXT.allocate(flags), &["safe constructors"]);
        fails(allocator.buffer_from(&[1]), InvalidInput, words);
        fails(allocator.buffer_zeroed::<u8>(1), InvalidInput, words);
        fails(allocator.buffer_zeroed::<u8>(1 << 20), InvalidInput, words);
        fails(allocator.buffer_in(vec![1]), InvalidInput, words);
        fails(allocator.image(BYTES, [1, 1]), InvalidInput, words);
    }
    Ok(())
}

fn a_nul_in_a_name() -> TestResult {
    let (program, words) = (CONTEXT.program("int x;")?, &["NUL at byte 1"]);
    fails(PROGRAM.kernel("a\0dd"), InvalidInput, words);
    fails(CONTEXT.program("a\0b"), InvalidInput, words);
    fails(program.build(&[], "a\0b"), InvalidInput, words);
    fails(
        program.compile(&[], "", &[("a\0.h", &program)]),
        InvalidInput,
        words,
    );
    fails(CONTEXT.link(&[], "a\0b", &[&program]), InvalidInput, words);
    fails(
        CONTEXT.program_from_built_ins(&[], &["a\0b"]),
        InvalidInput,
        words,
    );
    Ok(())
}

fn objects_of_another_context() -> TestResult {
    let (other, queue, (mut own, _)) = (new_context()?, CONTEXT.queue()?, counting(1)?);
    let (mut foreign, event, program) = (
        other.buffer_from(&[5u32])?,
        other.queue()?.marker()?,
        other.program("int x;")?,
    );
    for result in [
        queue.write(&mut foreign, 0, &[1]),
        queue.read_vec(&foreign).map(drop),
        queue.fill(&mut foreign, .., 1),
        queue.map(&foreign, ..).map(drop),
        queue.copy(&foreign, 0, &mut own, 0, 1),
        queue.migrate(&[&foreign], MemMigrationFlags::HOST),
        queue.after(&[&event]).fill(&mut own, .., 1),
        Event::wait_all(&[&queue.marker()?, &event]),
        launch!(queue, kernel("add"), 1, (&mut foreign, 1u32)),
        launch!(other.queue()?, kernel("add"), 1, (&mut foreign, 1u32)),
        CONTEXT
            .program("int y;")?
            .compile(&[], "", &[("x.h", &program)]),
        CONTEXT.link(&[], "", &[&program]).map(drop),
    ] {
        fails(result, ContextMismatch, &["another context"]);
    }
    assert_eq!(
        (other.queue()?.read_vec(&foreign)?, queue.read_vec(&own)?),
        (vec![5], vec![0])
    );
    Ok(())
}

fn images_and_samplers_of_another_context() -> TestResult {
    let (other, queue, out) = (
        new_context()?,
        CONTEXT.queue()?,
        CONTEXT.buffer_zeroed::<Float4>(1)?,
    );
    let (mut foreign, own) = (other.image(BYTES, [1, 1])?, CONTEXT.image(BYTES, [1, 1])?);
    let sampler = other.sampler(false, AddressingMode::CLAMP, FilterMode::NEAREST)?;
    for result in [
        queue.fill_image(&mut foreign, .., [1u32; 4]),
        queue.copy_image(&own, .., &mut foreign, [0; 3]),
        other
            .image(BYTES, ImageDescription::image_1d_buffer(1, &out))
            .map(drop),
        launch!(
            queue,
            kernel("sample"),
            1,
            (&out, &own, &sampler, Float2::default())
        ),
    ] {
        fails(result, ContextMismatch, &["another context"]);
    }
    Ok(())
}

fn a_status_or_an_index_that_does_not_exist() -> TestResult {
    assert!(
        CONTEXT
            .queue()?
            .marker()?
            .on_status(ExecutionStatus::from_raw(7), drop)
            .is_err()
    );
    assert!(kernel("add").arg_name(2).is_err());
    Ok(())
}

fn calls_that_the_version_lacks() -> TestResult {
    for (result, command) in [
        (CONTEXT.svm_zeroed::<u8>(1).map(drop), "clSVMAlloc"),
        (CONTEXT.pipe::<u8>(1).map(drop), "clCreatePipe"),
        (CONTEXT.on_destroy(|| ()), "clSetContextDestructorCallback"),
        (DEVICE.host_timer().map(drop), "clGetHostTimer"),
        (
            PROGRAM.specialize(0, 1u8),
            "clSetProgramSpecializationConstant",
        ),
        (
            CONTEXT.sampler_with(&SamplerProperties::new()).map(drop),
            "clCreateSamplerWithProperties",
        ),
        (
            CONTEXT
                .queue_with(&DEVICE, &QueueProperties::new().size(1))
                .map(drop),
            "clCreateCommandQueueWithProperties",
        ),
    ] {
        let error = fails(result, Unsupported, &[command]);
        assert_eq!((error.command(), error.code()), (Some(command), None));
    }
    Ok(())
}

fn optional_features_that_the_device_lacks() -> TestResult {
    let on_device =
        CommandQueueProperties::ON_DEVICE | CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE;
    assert!(CONTEXT.pipe::<u32>(4).is_err());
    fails(
        CONTEXT.queue_on(&DEVICE, on_device),
        Unsupported,
        &["no on-device queues"],
    );
    assert!(CONTEXT.program("int x;")?.specialize(0, 1u8).is_err());
    assert!(CONTEXT.program("int x;")?.on_release(|| ()).is_err());
    Ok(())
}
