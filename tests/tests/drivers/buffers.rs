//! Buffers and sub-buffers: creating, reading, writing, copying and filling.

use std::fmt::Debug;
use std::sync::{Arc, mpsc};

use bytemuck::Pod;
use clbind::{ErrorKind::*, *};
use clbind_tests::{DriverTest, TestResult, eventually, needs::*, tests};

use crate::common::*;

pub const TESTS: &[DriverTest] = tests![
    offsets_count_elements,
    memory_that_was_never_written_reads_as_zeros,
    fills_take_elements_of_any_size,
    empty_transfers_do_nothing,
    a_buffer_is_cast_to_whole_elements_only,
    a_sub_buffer_is_a_window_on_its_parent,
 a_misaligned_sub_buffer_is_told_the_alignment,
    a_sub_buffer_of_a_sub_buffer_starts_within_it: OVERLAPS,
    copies_work_within_one_buffer_unless_they_overlap: OVERLAPS,
    a_buffer_lives_in_host_memory_and_frees_it,
    a_destructor_runs_after_the_last_handle,
    access_flags_are_kept: CL12,
    rectangles_are_written_read_copied_and_filled,
    a_rectangle_may_end_at_the_last_element,
    a_box_is_copied_to_just_before_itself_through_sub_buffers: OVERLAPS,
    migrating_a_sub_buffer_does_not_wait_for_the_others: CL12 + THREADS,
];

fn offsets_count_elements() -> TestResult {
    let (queue, mut buffer) = (CONTEXT.queue()?, CONTEXT.buffer_from(&[1u64, 2, 3, 4, 5])?);
    assert_eq!((buffer.len(), buffer.size()?), (5, 40));
    queue.write(&mut buffer, 3, &[40, 50])?;
    let mut middle = [0; 2];
    queue.read(&buffer, 2, &mut middle)?;
    assert_eq!(middle, [3, 40]);
    let mut other = CONTEXT.buffer_zeroed(4)?;
    queue.copy(&buffer, 2, &mut other, 1, 3)?;
    queue.fill(&mut other, 1..=1, 9)?;
    assert_eq!(queue.read_vec(&other)?, [0, 9, 40, 50]);
    Ok(())
}

fn memory_that_was_never_written_reads_as_zeros() -> TestResult {
    let queue = CONTEXT.queue()?;
    for len in [1, 1000, 16 << 10, (16 << 10) + 1, 300_000] {
        // Leaves the allocator something to hand out again.
        queue.read_vec(&CONTEXT.buffer_from(&vec![0xABu8; len])?)?;
        assert_same(
            &queue.read_vec(&CONTEXT.buffer_zeroed::<u8>(len)?)?,
            &vec![0; len],
            len,
        );
    }
    Ok(())
}

/// Fills all but the ends of `storage`, which holds zeros.
pub fn check_fill<T: Pod + PartialEq + Debug>(
    mut storage: impl Storage<Element = T>,
    value: T,
) -> TestResult {
    let queue = CONTEXT.queue()?;
    let mut expected = vec![T::zeroed(); queue.read_vec(&storage)?.len()];
    let inner = 1..expected.len() - 1;
    queue
        .with_event()
        .fill(&mut storage, inner.clone(), value)?
        .wait()?;
    expected[inner].fill(value);
    assert_same(&queue.read_vec(&storage)?, &expected, size_of::<T>());
    Ok(())
}

fn fills_take_elements_of_any_size() -> TestResult {
    fn of<const SIZE: usize>() -> TestResult
    where
        [u8; SIZE]: Pod,
    {
        for len in [3, 200_000 / SIZE] {
            check_fill(
                CONTEXT.buffer_zeroed(len)?,
                std::array::from_fn::<u8, SIZE, _>(|index| index as u8 | 1 << (index / 128)),
            )?;
        }
        check_fill(CONTEXT.buffer_zeroed(9)?, [5u8; SIZE])
    }
    [
        of::<1>, of::<2>, of::<3>, of::<4>, of::<7>, of::<8>, of::<12>, of::<16>, of::<32>,
        of::<48>, of::<64>, of::<128>, of::<256>,
    ]
    .iter()
    .try_for_each(|check| check())
}

fn empty_transfers_do_nothing() -> TestResult {
    let (queue, (mut buffer, numbers)) = (CONTEXT.queue()?, counting(4)?);
    queue.write(&mut buffer, 4, &[])?;
    queue.read(&buffer, 0, &mut [])?;
    queue.copy(&buffer.clone(), 0, &mut buffer, 0, 0)?;
    queue.with_event().fill(&mut buffer, 2..2, 9)?.wait()?;
    assert!(queue.read_async(&buffer, 0, Vec::new())?.wait()?.is_empty());
    assert_eq!(queue.read_vec(&buffer)?, numbers);
    Ok(())
}

fn a_buffer_is_cast_to_whole_elements_only() -> TestResult {
    let buffer = CONTEXT.buffer_from(&[1.0f32, -2.0, 0.5])?;
    fails(
        buffer.clone().cast::<u64>(),
        InvalidInput,
        &["12 bytes", "8 bytes"],
    );
    fails(buffer.clone().cast::<()>(), InvalidInput, &["0 bytes"]);
    assert_eq!(
        CONTEXT.queue()?.read_vec(&buffer.cast::<u32>()?)?,
        [1.0, -2.0, 0.5].map(f32::to_bits)
    );
    Ok(())
}

fn a_sub_buffer_is_a_window_on_its_parent() -> TestResult {
    let (queue, step) = (CONTEXT.queue()?, sub_buffer_step());
    let (mut parent, mut model) = counting(3 * step)?;
    let mut part = parent.sub_buffer(step..2 * step)?;
    assert_eq!((part.len(), part.offset()?), (step, 4 * step));
    assert_eq!(part.associated_memobject()?.as_ref(), Some(&*parent));
    queue.write(&mut parent, step + 1, &[100])?;
    launch!(queue, kernel("add"), step, (&mut part, 1000u32))?;
    queue.fill(&mut part, 2..4, 7)?;
    model[step + 1] = 100;
    model[step..2 * step]
        .iter_mut()
        .for_each(|number| *number += 1000);
    model[step + 2..step + 4].fill(7);
    assert_eq!(queue.read_vec(&parent)?, model);
    assert_eq!(queue.read_vec(&part)?, model[step..2 * step]);
    Ok(())
}

fn a_misaligned_sub_buffer_is_told_the_alignment() -> TestResult {
    let step = sub_buffer_step();
    let misaligned = counting(2)?.0.sub_buffer(1..).unwrap_err();
    assert!(
        misaligned
            .to_string()
            .contains(&format!("no multiple of {}", 4 * step)),
        "{misaligned}"
    );
    Ok(())
}

fn a_sub_buffer_of_a_sub_buffer_starts_within_it() -> TestResult {
    let step = sub_buffer_step();
    let (parent, numbers) = counting(4 * step)?;
    let inner = parent.sub_buffer(step..)?.sub_buffer(step..2 * step)?;
    drop(parent);
    assert_eq!(
        CONTEXT.queue()?.read_vec(&inner)?,
        numbers[2 * step..3 * step]
    );
    Ok(())
}

fn copies_work_within_one_buffer_unless_they_overlap() -> TestResult {
    let (queue, step) = (CONTEXT.queue()?, sub_buffer_step());
    let (mut parent, mut model) = counting(3 * step)?;
    let (mut first, second) = (parent.sub_buffer(..2 * step)?, parent.sub_buffer(step..)?);
    queue.copy(&parent.clone(), 0, &mut parent, 4, 4)?;
    model.copy_within(0..4, 4);
    queue.copy(&second, 0, &mut first, 0, 2)?;
    model.copy_within(step..step + 2, 0);
    queue.copy(&second, step, &mut parent, step, 3)?;
    model.copy_within(2 * step..2 * step + 3, step);
    fails(
        queue.copy(&parent.clone(), 0, &mut parent, 3, 4),
        InvalidInput,
        &["overlap"],
    );
    fails(
        queue.copy(&second, 0, &mut first, step + 1, 2),
        InvalidInput,
        &["overlap"],
    );
    assert_eq!(queue.read_vec(&parent)?, model);
    Ok(())
}

/// Host memory whose end can be seen through the `Arc`'s count.
pub struct Watched(
    pub Vec<u32>,
    #[expect(dead_code, reason = "it is only dropped")] pub Arc<()>,
);

impl AsMut<[u32]> for Watched {
    fn as_mut(&mut self) -> &mut [u32] {
        &mut self.0
    }
}

fn a_buffer_lives_in_host_memory_and_frees_it() -> TestResult {
    let (queue, alive, numbers) = (CONTEXT.queue()?, Arc::new(()), vec![1, 2, 3]);
    let address = numbers.as_ptr();
    let mut buffer = CONTEXT
        .allocate(MemFlags::READ_WRITE)
        .buffer_in(Watched(numbers, alive.clone()))?;
    assert_eq!(buffer.host_ptr()?.cast_const(), address.cast());
    launch!(queue, kernel("add"), 3, (&mut buffer, 10u32))?;
    assert_eq!(*queue.map(&buffer, ..)?, [11, 12, 13]);
    queue.finish()?;
    assert_eq!(Arc::strong_count(&alive), 2);
    drop((buffer, queue));
    assert!(eventually(|| Arc::strong_count(&alive) == 1));
    Ok(())
}

fn a_destructor_runs_after_the_last_handle() -> TestResult {
    let ((buffer, _), (sender, destroyed)) = (counting(4)?, mpsc::channel());
    buffer.on_destroy(move || sender.send(()).unwrap())?;
    let part = buffer.sub_buffer(..2)?;
    drop(buffer);
    assert!(
        destroyed
            .recv_timeout(std::time::Duration::from_millis(20))
            .is_err()
    );
    drop(part);
    Ok(destroyed.recv_timeout(PATIENCE)?)
}

fn access_flags_are_kept() -> TestResult {
    let (queue, flags) = (
        CONTEXT.queue()?,
        MemFlags::READ_ONLY | MemFlags::HOST_NO_ACCESS,
    );
    for len in [4, 50_000] {
        let hidden = CONTEXT.allocate(flags).buffer_zeroed::<u32>(len)?;
        assert!(hidden.flags()?.contains(flags));
        assert_eq!(
            queue.read_vec(&hidden).unwrap_err().code(),
            Some(ErrorCode::INVALID_OPERATION)
        );
        let (mut copy, _) = counting(len)?;
        queue.copy(&hidden, 0, &mut copy, 0, len)?;
        assert_same(&queue.read_vec(&copy)?, &vec![0; len], len);
    }
    let pinned = CONTEXT
        .allocate(MemFlags::ALLOC_HOST_PTR)
        .buffer_from(&[1u8, 2])?;
    assert_eq!(*queue.map(&pinned, ..)?, [1, 2]);
    Ok(())
}

/// The indices of a box's elements, row by row.
pub fn cells(rect: Rect, [width, height, depth]: [usize; 3]) -> impl Iterator<Item = usize> {
    let [x, y, z] = rect.origin;
    let rows = (z..z + depth)
        .flat_map(move |z| (y..y + height).map(move |y| z * rect.slice_pitch + y * rect.row_pitch));
    rows.flat_map(move |row| row + x..row + x + width)
}

fn rectangles_are_written_read_copied_and_filled() -> TestResult {
    let (queue, size) = (CONTEXT.queue()?, [3, 2, 2]);
    let here = Rect {
        origin: [2, 1, 1],
        row_pitch: 6,
        slice_pitch: 24,
    };
    let there = Rect {
        origin: [1, 1, 0],
        row_pitch: 5,
        slice_pitch: 15,
    };
    let pairs = || cells(here, size).zip(cells(there, size));
    let (mut buffer, mut model) = counting(96)?;

    let (mut out, mut expected) = ([0; 30], [0; 30]);
    queue.read_rect(&buffer, here, &mut out, there, size)?;
    pairs().for_each(|(here, there)| expected[there] = model[here]);
    assert_eq!(out, expected);

    let mut copy = CONTEXT.buffer_zeroed(30)?;
    queue.copy_rect(&buffer, here, &mut copy, there, size)?;
    assert_eq!(queue.read_vec(&copy)?, expected);

    let data: Vec<u32> = (500..530).collect();
    queue.write_rect(&mut buffer, here, &data, there, size)?;
    pairs().for_each(|(here, there)| model[here] = data[there]);
    assert_eq!(queue.read_vec(&buffer)?, model);

    queue.fill_rect(&mut buffer, here, size, 7)?;
    cells(here, size).for_each(|cell| model[cell] = 7);
    assert_eq!(queue.read_vec(&buffer)?, model);
    Ok(())
}

fn a_rectangle_may_end_at_the_last_element() -> TestResult {
    let (queue, step) = (CONTEXT.queue()?, sub_buffer_step());
    let mut part = counting(step + 12)?.0.sub_buffer(step..)?;
    let (corner, size, mut out) = (Rect::at(2, 1, 4), [2, 2, 1], [0; 4]);
    queue.read_rect(&part, corner, &mut out, Rect::PACKED, size)?;
    assert_eq!(out, [6, 7, 10, 11].map(|index| step as u32 + index));
    queue.fill_rect(&mut part, Rect::at(0, 0, 4), [4, 3, 1], 0)?;
    queue.write_rect(&mut part, corner, &[1, 2, 3, 4], Rect::PACKED, size)?;
    queue.copy_rect(&part.clone(), corner, &mut part, Rect::at(0, 0, 4), size)?;
    assert_eq!(queue.read_vec(&part)?, [1, 2, 0, 0, 3, 4, 1, 2, 0, 0, 3, 4]);
    Ok(())
}

fn a_box_is_copied_to_just_before_itself_through_sub_buffers() -> TestResult {
    let queue = CONTEXT.queue()?;
    let start = 3 * sub_buffer_step();
    let (parent, mut model) = counting(start + 32)?;
    let source = parent.sub_buffer(start..start + 16)?;
    let mut target = parent.sub_buffer(start..)?;
    let from = Rect {
        origin: [0, 2, 1],
        ..Rect::PACKED
    };
    queue.copy_rect(&source, from, &mut target, Rect::PACKED, [1, 1, 3])?;
    model.copy_within(start + 3..start + 6, start);
    assert_eq!(queue.read_vec(&parent)?, model);
    Ok(())
}

fn migrating_a_sub_buffer_does_not_wait_for_the_others() -> TestResult {
    let step = sub_buffer_step();
    let (parent, numbers) = counting(2 * step)?;
    let mut head = parent.sub_buffer(..step)?;
    let mut tail = parent.sub_buffer(step..)?;
    let queue = CONTEXT.queue()?;
    queue.fill(&mut head, ..1, numbers[0])?;
    let start = CONTEXT.user_event()?;
    CONTEXT.queue()?.after(&[&start]).fill(&mut tail, .., 7)?;
    let migrated = queue
        .with_event()
        .migrate(&[&head], MemMigrationFlags::HOST)?;
    assert!(eventually(|| migrated.is_complete().unwrap()));
    assert_eq!(queue.read_vec(&head)?, numbers[..step]);
    Ok(start.complete()?)
}
