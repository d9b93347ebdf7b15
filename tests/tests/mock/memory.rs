//! Fresh memory, maps, and host memory under commands that finish late. Valgrind sees any overrun.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use clbind::{ErrorKind, Float4, ImageDescription, MemFlags, Rect};
use clbind_mock::Timing;
use clbind_tests::{Mock, MockTest, TestResult, eventually, tests};

use crate::support::{RGBA8, adding_kernel, forget, open, open_as, refused};

pub const TESTS: &[MockTest] = tests![
    memory_that_was_never_written_reads_as_zeros,
    a_huge_fill_is_split,
    a_short_slice_is_an_error_and_stays_untouched,
    the_layers_of_a_mapped_1d_array_are_a_slice_pitch_apart,
    a_misaligned_map_is_an_error_and_is_unmapped,
    a_forgotten_map_leaves_the_buffer_locked,
    a_dropped_read_returns_and_its_memory_outlives_it,
    a_forgotten_read_is_harmless,
    a_scope_waits_when_it_unwinds,
    a_borrowed_slice_outlives_its_command_even_if_waiting_fails,
    host_memory_under_a_buffer_is_freed_after_the_last_command,
    svm_dropped_under_a_kernel_is_freed_after_it,
];

/// Elements whose drop can be seen: `Arc::strong_count` of the token falls.
struct Watched(
    Vec<u32>,
    #[expect(dead_code, reason = "only dropped")] Arc<()>,
);

impl AsMut<[u32]> for Watched {
    fn as_mut(&mut self) -> &mut [u32] {
        &mut self.0
    }
}

fn memory_that_was_never_written_reads_as_zeros(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::OnWait)?;
    for len in [1, 4097, 70_001] {
        assert!(queue.read_vec(&context.buffer_zeroed::<u8>(len)?)? == vec![0; len]);
        assert!(queue.read_vec(&context.svm_zeroed::<u8>(len)?)? == vec![0; len]);
    }
    let image = context.image(RGBA8, ImageDescription::image_2d_array(3, 2, 2))?;
    assert_eq!(queue.read_image_vec::<u32>(&image, ..)?, [0; 12]);
    let mut used = context.buffer_from(&[9u8; 4])?;
    assert_eq!(*queue.map_zeroed(&mut used, ..)?, [0; 4]);
    Ok(())
}

fn a_huge_fill_is_split(mock: Mock) -> TestResult {
    let size = (2 << 30) + 4096;
    let (context, queue) = open()?;
    queue.read(&context.buffer_zeroed::<u8>(size)?, 0, &mut [0])?;
    let mut filled = 0;
    for fill in mock.calls_to("clEnqueueFillBuffer") {
        assert_eq!(fill.get("offset"), filled);
        filled += fill.get("size");
    }
    assert_eq!(filled, size);
    Ok(())
}

fn a_short_slice_is_an_error_and_stays_untouched(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    let (image, buffer) = (
        context.image(RGBA8, [4, 4])?,
        context.buffer_zeroed::<u8>(100)?,
    );
    let (mut short, corner) = (vec![7u8; 63], Rect::at(0, 0, 8));
    mock.clear();
    let read = queue.read_image(&image, .., &mut short);
    refused(read, ErrorKind::OutOfBounds, &["64", "63"]);
    let read = queue.read_rect(&buffer, corner, &mut short, corner, [8, 8, 1]);
    refused(read, ErrorKind::OutOfBounds, &["64", "63"]);
    assert_eq!((short, mock.calls().len()), (vec![7; 63], 0));
    Ok(())
}

fn the_layers_of_a_mapped_1d_array_are_a_slice_pitch_apart(_: Mock) -> TestResult {
    let (context, queue) = open()?;
    let shape = ImageDescription::image_1d_array(2, 3);
    let mut image = context.image_from(RGBA8, shape, &[0u32, 1, 2, 3, 4, 5])?;
    let mut mapped = queue.map_image_mut::<u32>(&mut image, ..)?;
    assert!(mapped.slice_pitch() > mapped.row_pitch());
    assert!(mapped.rows().eq([[0, 1], [2, 3], [4, 5]]));
    mapped.row_mut(2, 0).ok_or("a layer")?[0] = 9;
    drop(mapped);
    assert_eq!(queue.read_image_vec::<u32>(&image, ..)?, [0, 1, 2, 3, 9, 5]);
    Ok(())
}

fn a_misaligned_map_is_an_error_and_is_unmapped(mock: Mock) -> TestResult {
    mock.configure(|config| config.map_misalignment = 4);
    let (context, queue) = open()?;
    let vectors = context.buffer_zeroed::<Float4>(2)?;
    refused(queue.map(&vectors, ..), ErrorKind::BadReply, &["16"]);
    assert_eq!(vectors.map_count()?, 0);
    assert_eq!(*queue.map(&vectors.cast::<u32>()?, ..)?, [0; 8]);
    Ok(())
}

fn a_forgotten_map_leaves_the_buffer_locked(mock: Mock) -> TestResult {
    mock.allow_leaks();
    let (context, queue) = open()?;
    let mut buffer = context.buffer_zeroed::<u8>(256)?;
    let part = buffer.sub_buffer(128..)?;
    forget(queue.map_mut(&mut buffer, ..)?);
    refused(queue.read_vec(&buffer), ErrorKind::Mapped, &[]);
    refused(context.queue()?.read_vec(&part), ErrorKind::Mapped, &[]);
    Ok(())
}

fn a_dropped_read_returns_and_its_memory_outlives_it(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::Held)?;
    let (buffer, token) = (context.buffer_from(&[1u32; 4])?, Arc::new(()));
    drop(queue.read_async(&buffer, 0, Watched(vec![0; 4], token.clone()))?);
    assert_eq!(mock.pending(), ["clEnqueueReadBuffer"]);
    assert_eq!(Arc::strong_count(&token), 2);
    mock.complete();
    assert!(eventually(|| Arc::strong_count(&token) == 1));
    Ok(())
}

fn a_forgotten_read_is_harmless(mock: Mock) -> TestResult {
    mock.allow_leaks();
    let (context, queue) = open_as(mock, (3, 1), Timing::OnWait)?;
    let (buffer, token) = (context.buffer_from(&[1u32; 4])?, Arc::new(()));
    forget(queue.read_async(&buffer, 0, Watched(vec![0; 4], token.clone()))?);
    drop(buffer);
    queue.finish()?;
    assert_eq!(
        (mock.executed(), Arc::strong_count(&token)),
        (vec!["clEnqueueReadBuffer"], 2)
    );
    Ok(())
}

fn a_scope_waits_when_it_unwinds(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::OnWait)?;
    let (buffer, mut out) = (context.buffer_from(&[1u32; 4])?, [0; 4]);
    let unwound = catch_unwind(AssertUnwindSafe(|| {
        clbind::scope::<()>(|scope| {
            queue.within(scope).read(&buffer, 0, &mut out)?;
            assert_eq!(mock.pending().len(), 1);
            std::panic::resume_unwind(Box::new(()))
        })
    }));
    assert!(unwound.is_err_and(|payload| payload.is::<()>()));
    assert_eq!(out, [1; 4]);
    Ok(())
}

fn a_borrowed_slice_outlives_its_command_even_if_waiting_fails(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::OnWait)?;
    let buffer = context.buffer_from(&[1u32; 4])?;
    for command in ["clFlush", "clWaitForEvents"] {
        mock.fail(command, 0, clbind::sys::CL_OUT_OF_RESOURCES);
        refused(
            queue.with_event().read(&buffer, 0, &mut [0; 4]),
            ErrorKind::Driver,
            &[command],
        );
        assert_eq!(mock.pending(), [""; 0]);
    }
    Ok(())
}

fn host_memory_under_a_buffer_is_freed_after_the_last_command(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::OnWait)?;
    let token = Arc::new(());
    let allocator = context.allocate(MemFlags::READ_WRITE);
    let mut buffer = allocator.buffer_in(Watched(vec![0; 4], token.clone()))?;
    queue.fill(&mut buffer, .., 1)?;
    drop(buffer);
    assert_eq!((mock.pending().len(), Arc::strong_count(&token)), (1, 2));
    queue.finish()?;
    assert!(eventually(|| Arc::strong_count(&token) == 1));
    Ok(())
}

fn svm_dropped_under_a_kernel_is_freed_after_it(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::OnWait)?;
    let (add, mut svm) = (
        adding_kernel(mock, &context)?,
        context.svm_from(&[0u32; 4])?,
    );
    mock.clear();
    // SAFETY: it touches one element a work item.
    unsafe { queue.launch(&add, 4, (&mut svm, 1u32))? };
    drop(svm);
    assert_eq!(mock.executed(), [""; 0]);
    queue.finish()?;
    assert_eq!(
        mock.executed(),
        ["clEnqueueNDRangeKernel", "clEnqueueSVMFree"]
    );
    Ok(())
}
