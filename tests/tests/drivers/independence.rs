//! Work that has nothing to do with a held-up command does not wait for it.
//!
//! An unset user event stands in for a long kernel, so a needless wait shows as a test that never ends.

use clbind::*;
use clbind_tests::{DriverTest, TestResult, needs::*, tests};

use crate::common::*;

pub const TESTS: &[DriverTest] = tests![
    a_disjoint_sub_buffer_is_written_read_and_mapped,
    read_only_memory_is_read_beside_a_kernel,
    new_buffers_are_allocated_and_read,
    new_images_are_allocated_and_read: IMAGES,
    new_shared_memory_is_allocated_and_read: SVM,
    another_context_frees_its_memory,
    a_dropped_buffer_is_freed_while_its_queue_lives,
];

const LEN: usize = 1 << 16;

/// Runs `other` on a second queue, while the command that `held` enqueues on the first cannot start.
fn beside(
    context: &Context,
    held: impl FnOnce(Commands<After<'_>>) -> Result<()>,
    other: impl FnOnce(&Queue) -> TestResult,
) -> TestResult {
    let start = context.user_event()?;
    let first = context.queue()?;
    held(first.after(&[&start]))?;
    other(&context.queue()?)?;
    start.complete()?;
    Ok(first.finish()?)
}

fn a_disjoint_sub_buffer_is_written_read_and_mapped() -> TestResult {
    let context = new_context()?;
    let whole = context.buffer_zeroed::<u32>(2 * LEN)?;
    let mut front = whole.sub_buffer(..LEN)?;
    let mut back = whole.sub_buffer(LEN..)?;
    beside(
        &context,
        |held| held.fill(&mut front, .., 1),
        |queue| {
            queue.fill(&mut back, 1.., 2)?;
            assert_eq!(queue.read_vec(&back)?[..2], [0, 2]);
            queue.map_mut(&mut back, ..)?[0] = 2;
            Ok(())
        },
    )?;
    let expected = [[1; LEN], [2; LEN]].concat();
    assert_same(&context.queue()?.read_vec(&whole)?, &expected, "both parts");
    Ok(())
}

fn read_only_memory_is_read_beside_a_kernel() -> TestResult {
    let context = new_context()?;
    let source = "kernel void copy(global uint* from, global uint* to) { *to = *from; }";
    let copy = context.build(source, "")?.kernel("copy")?;
    let from = context.allocate(MemFlags::READ_ONLY).buffer_from(&[5u32])?;
    let mut to = context.buffer_from(&[0u32])?;
    beside(
        &context,
        |held| launch!(held, copy, 1, (&from, &mut to)),
        |queue| {
            assert_eq!(queue.read_vec(&from)?, [5]);
            Ok(())
        },
    )?;
    assert_eq!(context.queue()?.read_vec(&to)?, [5]);
    Ok(())
}

fn new_buffers_are_allocated_and_read() -> TestResult {
    let context = new_context()?;
    let pool = context.pool(16 * LEN);
    beside(
        &context,
        |held| held.barrier(),
        |queue| {
            for _ in 0..3 {
                for mut buffer in [context.buffer_zeroed(LEN)?, pool.buffer_zeroed(queue, LEN)?] {
                    assert_same(&queue.read_vec(&buffer)?, &[0u32; LEN], "a new buffer");
                    queue.with_event().fill(&mut buffer, .., 7)?.wait()?;
                }
            }
            Ok(())
        },
    )
}

fn new_images_are_allocated_and_read() -> TestResult {
    let context = new_context()?;
    beside(
        &context,
        |held| held.barrier(),
        |queue| {
            for _ in 0..3 {
                let mut image = context.image(crate::images::BYTES, [256, 256])?;
                assert_same(
                    &queue.read_image_vec(&image, ..)?,
                    &[0u32; LEN],
                    "a new image",
                );
                queue.write_image(&mut image, .., &[7u32; LEN])?;
            }
            Ok(())
        },
    )
}

fn new_shared_memory_is_allocated_and_read() -> TestResult {
    let context = new_context()?;
    beside(
        &context,
        |held| held.barrier(),
        |queue| {
            let svm = context.svm_zeroed::<u32>(LEN)?;
            assert_same(&queue.read_vec(&svm)?, &[0; LEN], "new shared memory");
            Ok(())
        },
    )
}

/// Uses a new buffer of `queue`'s context, drops it, and waits for the driver to destroy it.
fn use_and_free_a_buffer(queue: &Queue) -> TestResult {
    let (sender, destroyed) = std::sync::mpsc::channel();
    let mut buffer = queue.context()?.buffer_zeroed::<u32>(LEN)?;
    buffer.on_destroy(move || sender.send(()).unwrap())?;
    queue.fill(&mut buffer, 1.., 1)?;
    drop(buffer);
    queue.finish()?;
    Ok(destroyed.recv_timeout(PATIENCE)?)
}

fn another_context_frees_its_memory() -> TestResult {
    beside(
        &new_context()?,
        |held| held.barrier(),
        |_| use_and_free_a_buffer(&new_context()?.queue()?),
    )
}

fn a_dropped_buffer_is_freed_while_its_queue_lives() -> TestResult {
    use_and_free_a_buffer(&new_context()?.queue()?)
}
