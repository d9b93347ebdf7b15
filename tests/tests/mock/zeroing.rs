//! New memory is zeroed when it is first needed. The mock's new memory is full of other bytes.

use clbind::sys::*;
use clbind::{Buffer, ErrorKind, Event, ImageDescription, ImageRegion, Rect};
use clbind_mock::Timing;
use clbind_tests::{Mock, MockTest, TestResult, tests};

use crate::support::{RGBA8, failing_during, open_as, refused};

pub const TESTS: &[MockTest] = tests![
    allocating_waits_for_nothing,
    memory_that_is_overwritten_first_is_not_zeroed,
    every_first_use_sees_zeros,
    a_raw_handle_sees_zeros,
    zeroing_for_a_raw_handle_follows_the_commands_on_its_object,
    an_image_is_zeroed_unless_it_is_written_whole,
    a_failed_zeroing_shows_no_old_bytes,
    a_failed_first_write_shows_no_old_bytes,
    a_zeroing_map_that_reports_an_error_leaves_no_undefined_bytes,
];

const FILL: &str = "clEnqueueFillBuffer";
/// Smaller buffers are zeroed as they are created.
const LEN: usize = 256 << 10;

fn allocating_waits_for_nothing(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::Held)?;
    queue.marker()?;
    mock.clear();
    let _memory = (
        context.buffer_zeroed::<u8>(LEN)?,
        context.svm_zeroed::<u8>(LEN)?,
        context.image(RGBA8, [512, 512])?,
        context.pool(LEN).buffer_zeroed::<u8>(&queue, LEN)?,
    );
    assert_eq!(mock.pending().len(), 1);
    mock.configure(|config| config.timing = Timing::Immediate);
    Ok(queue.finish()?)
}

fn memory_that_is_overwritten_first_is_not_zeroed(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::OnWait)?;
    let ones = vec![1u8; LEN];
    let source = context.buffer_from(&ones)?;
    type Overwrite<'a> = &'a dyn Fn(&mut Buffer<u8>) -> clbind::Result<()>;
    let overwrites: [Overwrite<'_>; 4] = [
        &|target| queue.write(target, 0, &ones),
        &|target| queue.copy(&source, 0, target, 0, LEN),
        &|target| queue.write_async(target, 0, ones.clone()).map(drop),
        &|target| {
            queue.write(target, LEN / 2, &ones[LEN / 2..])?;
            queue.write(target, 0, &ones[..LEN / 2])
        },
    ];
    for overwrite in overwrites {
        let mut target = context.buffer_zeroed(LEN)?;
        overwrite(&mut target)?;
        assert!(context.queue()?.read_vec(&target)? == ones);
    }
    assert_eq!(mock.count(FILL), 0);
    queue.fill(&mut context.buffer_zeroed::<u8>(LEN)?, .., 1)?;
    assert_eq!(mock.count(FILL), 1);
    Ok(())
}

fn every_first_use_sees_zeros(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::OnWait)?;
    let fresh = || context.buffer_zeroed::<u8>(LEN);
    let zeros = vec![0; LEN];
    assert!(*queue.map(&fresh()?, ..)? == zeros);
    assert!(*queue.map_mut(&mut fresh()?, ..)? == zeros);
    assert!(queue.read_vec(&fresh()?.sub_buffer(1024..)?)? == zeros[1024..]);

    let mut target = context.buffer_from(&vec![1u8; LEN])?;
    queue.copy(&fresh()?, 0, &mut target, 0, LEN)?;
    assert!(queue.read_vec(&target)? == zeros);

    let mut target = fresh()?;
    let rows = Rect::at(0, 0, 1024);
    queue.write_rect(&mut target, rows, &zeros, rows, [1023, 256, 1])?;
    assert!(queue.read_vec(&target)? == zeros);

    let pixels = fresh()?;
    let image = context.image(RGBA8, ImageDescription::image_1d_buffer(64, &pixels))?;
    assert_eq!(queue.read_image_vec::<u32>(&image, ..)?, [0; 64]);
    Ok(())
}

fn a_raw_handle_sees_zeros(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::OnWait)?;
    let part = context.buffer_zeroed::<u8>(LEN)?.sub_buffer(..128)?;
    let parent = part.associated_memobject()?.ok_or("a parent")?;
    let own = context.buffer_zeroed::<u8>(LEN)?;
    for raw in [own.as_raw(), parent.as_raw()] {
        // SAFETY: the buffer is live, and nothing else uses it.
        let wrapped = unsafe { Buffer::<u8>::from_raw(&context, raw)? };
        assert!(queue.read_vec(&wrapped)? == vec![0; LEN]);
    }
    let svm = context.svm_zeroed::<u32>(1)?;
    // SAFETY: the mock's shared memory is the host's, and no command uses it.
    assert_eq!(unsafe { *svm.as_ptr() }, 0);
    Ok(())
}

fn an_image_is_zeroed_unless_it_is_written_whole(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::OnWait)?;
    let ones = vec![1u32; 256 * 256];
    let mut image = context.image(RGBA8, [256, 256])?;
    queue.write_image(&mut image, .., &ones)?;
    assert!(queue.read_image_vec::<u32>(&image, ..)? == ones);
    assert_eq!(
        mock.executed(),
        ["clEnqueueWriteImage", "clEnqueueReadImage"]
    );

    let mut image = context.image(RGBA8, [256, 256])?;
    let region = ImageRegion::new([0; 3], [256, 255, 1]);
    queue.write_image(&mut image, region, &ones[256..])?;
    assert!(queue.read_image_vec::<u32>(&image, ..)? == [&ones[256..], &[0; 256]].concat());
    Ok(())
}

fn a_failed_zeroing_shows_no_old_bytes(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::OnWait)?;
    mock.fail_execution(FILL, 0, CL_OUT_OF_RESOURCES);
    let mut data = context.buffer_zeroed::<u8>(LEN)?;
    refused(queue.read_vec(&data), ErrorKind::Driver, &[]);
    let cause = &["first write failed", "CL_OUT_OF_RESOURCES"];
    refused(queue.read_vec(&data), ErrorKind::Driver, cause);
    refused(context.queue()?.map(&data, ..), ErrorKind::Driver, cause);
    assert!(data.as_raw().is_null());

    queue.fill(&mut data, .., 1)?;
    assert!(queue.read_vec(&data)? == vec![1; LEN]);

    mock.fail_execution("clEnqueueSVMMemFill", 0, CL_OUT_OF_RESOURCES);
    assert!(context.svm_zeroed::<u8>(1)?.as_ptr().is_null());
    Ok(())
}

fn a_failed_first_write_shows_no_old_bytes(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::OnWait)?;
    let mut data = context.buffer_zeroed::<u8>(LEN)?;
    mock.fail(FILL, 0, CL_INVALID_VALUE);
    refused(queue.fill(&mut data, .., 1), ErrorKind::Driver, &[]);
    assert!(
        queue.read_vec(&data)? == vec![0; LEN],
        "nothing was enqueued"
    );

    let mut data = context.buffer_zeroed::<u8>(LEN)?;
    mock.fail_execution(FILL, 0, CL_OUT_OF_RESOURCES);
    queue.fill(&mut data, .., 1)?;
    refused(queue.read_vec(&data), ErrorKind::Driver, &[]);
    Ok(())
}

fn a_zeroing_map_that_reports_an_error_leaves_no_undefined_bytes(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::OnWait)?;
    for range in [0..LEN, 64..128] {
        let mut data = context.buffer_zeroed::<u8>(LEN)?;
        let start = context.user_event()?;
        let event = Event::clone(&start);
        let mapped = failing_during(mock, start, "clEnqueueMapBuffer", || {
            (queue.after(&event).map_zeroed(&mut data, range.clone())).map(drop)
        });
        refused(mapped, ErrorKind::Driver, &[]);
        assert!(queue.read_vec(&data)? == vec![0; LEN], "{range:?}");

        let mut data = context.buffer_zeroed::<u8>(LEN)?;
        mock.fail("clFlush", 0, CL_OUT_OF_HOST_MEMORY);
        let mapped = queue.map_zeroed(&mut data, range.clone()).map(drop);
        refused(mapped, ErrorKind::Driver, &["clFlush"]);
        assert!(queue.read_vec(&data)? == vec![0; LEN], "{range:?}");
    }
    Ok(())
}

fn zeroing_for_a_raw_handle_follows_the_commands_on_its_object(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::OnWait)?;
    let parent = context.buffer_zeroed::<u8>(2 * LEN)?;
    // The pool rounds this size up, so the driver's buffer has bytes that no command has touched.
    let pooled = context.pool(2 * LEN).buffer_zeroed::<u8>(&queue, LEN + 1)?;
    for (mut used, whole) in [
        (parent.sub_buffer(..LEN)?, parent),
        (pooled.clone(), pooled),
    ] {
        queue.fill(&mut used, .., 1)?;
        queue.finish()?;
        queue.fill(&mut used, .., 2)?;
        assert!(!whole.as_raw().is_null());
        assert_eq!(mock.pending(), [""; 0]);
        assert!(queue.read_vec(&used)? == vec![2; used.len()]);
    }
    Ok(())
}
