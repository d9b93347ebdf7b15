//! The buffer pool: what it hands out again, and what it lets go.

use clbind::sys::*;
use clbind::{ErrorCode, ErrorKind, ImageDescription};
use clbind_mock::Timing;
use clbind_tests::{Mock, MockTest, TestResult, tests};

use crate::support::{RGBA8, adding_kernel, open, open_as, refused};

pub const TESTS: &[MockTest] = tests![
    memory_comes_back_zeroed_for_a_similar_length,
    nothing_is_handed_out_under_a_command,
    nothing_is_handed_out_under_a_clone_or_a_view,
    a_failed_user_event_does_not_cancel_the_zeroing,
    it_keeps_to_its_capacity,
    it_lets_go_when_an_allocation_fails,
    bad_requests_are_refused,
];

fn memory_comes_back_zeroed_for_a_similar_length(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    let (pool, add) = (context.pool(1 << 20), adding_kernel(mock, &context)?);
    for len in [1000, 1024, 990] {
        let mut buffer = pool.buffer_zeroed::<u32>(&queue, len)?;
        assert_eq!(buffer.len(), len);
        // SAFETY: the kernel stays within the buffer.
        unsafe { queue.launch(&add, len, (&mut buffer, 5u32))? };
        assert_eq!(context.queue()?.read_vec(&buffer)?, vec![5; len]);
        refused(
            queue.write(&mut buffer, len, &[1]),
            ErrorKind::OutOfBounds,
            &[],
        );
    }
    assert_eq!((mock.count("clCreateBuffer"), pool.size()), (1, 4096));
    Ok(())
}

fn nothing_is_handed_out_under_a_command(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 0), Timing::Held)?;
    let pool = context.pool(1 << 20);
    for buffers in [1, 2] {
        queue.fill(&mut pool.buffer_zeroed::<u8>(&queue, 64)?, .., 1)?;
        assert_eq!(mock.count("clCreateBuffer"), buffers);
    }
    mock.configure(|config| config.timing = Timing::Immediate);
    queue.finish()?;
    let _both = [(); 2].map(|()| pool.buffer_zeroed::<u8>(&queue, 64));
    assert_eq!(mock.count("clCreateBuffer"), 2);
    Ok(())
}

fn nothing_is_handed_out_under_a_clone_or_a_view(mock: Mock) -> TestResult {
    mock.configure(|config| config.advertise("cl_khr_command_buffer", [0, 9, 8]));
    let (context, queue) = open()?;
    let pool = context.pool(1 << 20);
    let take = || pool.buffer_zeroed::<u32>(&queue, 64);
    let clone = take()?.clone();
    let object = (*take()?).clone();
    let part = take()?.sub_buffer(..8)?.sub_buffer(..4)?;
    let image = context.image(RGBA8, ImageDescription::image_1d_buffer(64, &*take()?))?;
    let mut recording = queue.record()?;
    recording.fill(&mut take()?, .., 1)?;
    let fresh = take()?;
    assert_eq!(pool.size(), 6 * 256);

    drop((clone, object, part, image, recording, fresh));
    let _all_again = [take()?, take()?, take()?, take()?, take()?, take()?];
    assert_eq!(pool.size(), 6 * 256);
    Ok(())
}

fn a_failed_user_event_does_not_cancel_the_zeroing(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    let (pool, other) = (context.pool(1 << 20), context.queue()?);
    other.fill(&mut pool.buffer_zeroed::<u8>(&other, 64)?, .., 9)?;
    let start = context.user_event()?;
    queue.after(&[&start]).barrier()?;
    let buffer = pool.buffer_zeroed::<u8>(&queue, 64)?;
    assert!(!mock.pending().contains(&"clEnqueueFillBuffer"));
    start.fail(ErrorCode::OUT_OF_RESOURCES)?;
    assert_eq!((other.read_vec(&buffer)?, pool.size()), (vec![0; 64], 64));
    Ok(())
}

fn it_keeps_to_its_capacity(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    let pool = context.pool(2048);
    let take = |len| pool.buffer_zeroed::<u8>(&queue, len);
    drop([take(1024)?, take(1024)?, take(1024)?, take(4096)?]);
    assert_eq!((pool.size(), mock.count("clReleaseMemObject")), (2048, 2));
    // Another size takes the place of as few as it must.
    take(512)?;
    assert_eq!((pool.size(), mock.count("clReleaseMemObject")), (1536, 3));
    pool.clear();
    assert_eq!((pool.size(), mock.count("clReleaseMemObject")), (0, 5));
    Ok(())
}

fn it_lets_go_when_an_allocation_fails(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    let pool = context.pool(1 << 20);
    let full = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    let used = |buffer: clbind::Result<clbind::Buffer<u8>>| queue.read_vec(&buffer?);
    // Some drivers only allocate at the first command.
    for command in ["clCreateBuffer", "clEnqueueFillBuffer"] {
        for from_pool in [true, false] {
            used(pool.buffer_zeroed(&queue, 64))?;
            mock.fail(command, 0, full);
            used(match from_pool {
                true => pool.buffer_zeroed(&queue, 128),
                false => context.buffer_zeroed(1 << 20),
            })?;
            assert!(pool.size() <= 128 * usize::from(from_pool));
            pool.clear();
        }
        mock.intercept(move |call| (call.command == command).then_some(full));
        let error = used(pool.buffer_zeroed(&queue, 64)).unwrap_err();
        assert_eq!(error.code(), Some(ErrorCode::MEM_OBJECT_ALLOCATION_FAILURE));
        mock.behave();
    }
    Ok(())
}

fn bad_requests_are_refused(_: Mock) -> TestResult {
    let (context, queue) = open()?;
    let pool = context.pool(usize::MAX);
    refused(
        pool.buffer_zeroed::<()>(&queue, 1),
        ErrorKind::InvalidInput,
        &["empty"],
    );
    refused(
        pool.buffer_zeroed::<u64>(&queue, usize::MAX),
        ErrorKind::OutOfBounds,
        &[],
    );
    refused(
        pool.buffer_zeroed::<u8>(&queue, isize::MAX as usize),
        ErrorKind::Driver,
        &["SIZE"],
    );
    refused(
        pool.buffer_zeroed::<u8>(&open()?.1, 1),
        ErrorKind::ContextMismatch,
        &["queue"],
    );
    Ok(())
}
