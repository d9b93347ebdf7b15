//! Maps of buffers.

use clbind::{CommandType, ErrorKind::*, MemFlags, Ulong16};
use clbind_tests::{DriverTest, TestResult, needs::SVM, tests};

use crate::common::*;

pub const TESTS: &[DriverTest] = tests![
    an_open_range_reaches_to_the_end,
    writes_through_a_map_reach_the_device,
    a_map_for_overwriting_starts_as_zeros,
    a_map_refuses_commands_that_would_race_with_it,
    // Oclgrind would take later buffers at that address for mapped too.
 a_forgotten_guard_leaves_the_buffer_locked: STRICT,
    mapped_elements_are_aligned: STRICT,
    maps_of_several_sizes_may_start_at_one_element,
    a_reader_outlasts_another_at_its_address,
    the_end_of_an_unmap_shows_no_stale_data_of_other_memory: SVM,
];

fn an_open_range_reaches_to_the_end() -> TestResult {
    let (queue, (buffer, numbers)) = (CONTEXT.queue()?, counting(10)?);
    let (tail, all, again) = (
        queue.map(&buffer, 7..)?,
        queue.map(&buffer, ..)?,
        queue.map(&buffer, ..)?,
    );
    assert_eq!((&*tail, &*all), (&numbers[7..], &*numbers));
    let unmapped = all.unmap()?;
    assert_eq!(unmapped.command_type()?, CommandType::UNMAP_MEM_OBJECT);
    unmapped.wait()?;
    assert_eq!(*again, numbers);
    drop((tail, again));
    queue.finish()?;
    assert_eq!(buffer.map_count()?, 0);
    Ok(())
}

fn writes_through_a_map_reach_the_device() -> TestResult {
    let (queue, other, (mut buffer, _)) = (CONTEXT.queue()?, CONTEXT.queue()?, counting(4)?);
    launch!(other, kernel("add_slowly"), 4, (&mut buffer, 1000u32))?;
    queue.map_mut(&mut buffer, 1..3)?[1] *= 2;
    launch!(other, kernel("add"), 4, (&mut buffer, 1u32))?;
    assert_eq!(other.read_vec(&buffer)?, [1001, 1002, 2005, 1004]);
    Ok(())
}

fn a_map_for_overwriting_starts_as_zeros() -> TestResult {
    let (queue, (mut buffer, _)) = (CONTEXT.queue()?, counting(5)?);
    let mut mapped = queue.map_zeroed(&mut buffer, 1..4)?;
    assert_eq!(*mapped, [0; 3]);
    mapped[0] = 9;
    mapped.unmap()?.wait()?;
    assert_eq!(queue.read_vec(&buffer)?, [0, 9, 0, 0, 4]);
    Ok(())
}

fn a_map_refuses_commands_that_would_race_with_it() -> TestResult {
    let (queue, step) = (CONTEXT.queue()?, sub_buffer_step());
    let (mut buffer, numbers) = counting(2 * step)?;
    let (mut alias, mut front, mut back) = (
        buffer.clone(),
        buffer.sub_buffer(..step)?,
        buffer.sub_buffer(step..)?,
    );

    let window = front.clone();
    let reading = queue.map(&window, ..)?;
    assert_eq!(queue.read_vec(&alias)?, numbers);
    fails(
        queue.fill(&mut alias, .., 0),
        Mapped,
        &["mapped for reading"],
    );
    fails(
        launch!(queue, kernel("add"), 1, (&front, 1u32)),
        Mapped,
        &["mapped for reading"],
    );
    fails(
        queue.map_mut(&mut front, ..),
        Mapped,
        &["mapped for reading"],
    );
    queue.fill(&mut back, .., 5)?;
    assert_eq!(*reading, numbers[..step]);
    drop(reading);

    let writing = queue.map_mut(&mut buffer, ..1)?;
    fails(queue.read_vec(&front), Mapped, &["mapped for writing"]);
    fails(queue.map(&alias, ..), Mapped, &["mapped for writing"]);
    drop(writing);
    assert_eq!(
        queue.read_vec(&buffer)?,
        [&numbers[..step], &vec![5; step]].concat()
    );
    Ok(())
}

fn a_forgotten_guard_leaves_the_buffer_locked() -> TestResult {
    let (queue, (mut buffer, _)) = (CONTEXT.queue()?, counting(4)?);
    std::mem::forget(queue.map_mut(&mut buffer, ..)?);
    fails(queue.read_vec(&buffer), Mapped, &["drop the guard"]);
    drop(buffer);
    Ok(queue.finish()?)
}

fn mapped_elements_are_aligned() -> TestResult {
    let queue = CONTEXT.queue()?;
    let values = [Ulong16::new([1; 16]), Ulong16::new([2; 16])];
    for flags in [MemFlags::READ_WRITE, MemFlags::ALLOC_HOST_PTR] {
        let buffer = CONTEXT.allocate(flags).buffer_from(&values)?;
        let mapped = queue.map(&buffer, 1..)?;
        assert!(mapped.as_ptr().is_aligned());
        assert_eq!(*mapped, values[1..]);
    }
    Ok(())
}

fn maps_of_several_sizes_may_start_at_one_element() -> TestResult {
    let queue = CONTEXT.queue()?;
    let (mut buffer, _) = counting(10)?;
    let maps = [9, 6, 3].map(|len| queue.map(&buffer, ..len));
    // The user event keeps the unmaps pending.
    let start = CONTEXT.user_event()?;
    queue.after(&[&start]).barrier()?;
    for map in maps {
        map?.unmap()?;
    }
    start.complete()?;
    queue.fill(&mut buffer, .., 7)?;
    assert_eq!(queue.read_vec(&buffer)?, [7; 10]);
    Ok(())
}

fn a_reader_outlasts_another_at_its_address() -> TestResult {
    let queue = CONTEXT.queue()?;
    let numbers = Vec::from_iter(0..100_000u32);
    let with = |flags| CONTEXT.allocate(flags);
    for mut buffer in [
        CONTEXT.buffer_from(&numbers)?,
        with(clbind::MemFlags::ALLOC_HOST_PTR).buffer_from(&numbers)?,
        with(clbind::MemFlags::READ_WRITE).buffer_in(numbers.clone())?,
    ] {
        let short = queue.map(&buffer, ..10)?;
        let long = queue.map(&buffer, ..)?;
        short.unmap()?.wait()?;
        assert!(*long == *numbers);
        long.unmap()?;
        queue.fill(&mut buffer, .., 1)?;
    }
    Ok(())
}

fn the_end_of_an_unmap_shows_no_stale_data_of_other_memory() -> TestResult {
    let (queue, other) = (CONTEXT.queue()?, CONTEXT.queue()?);
    let mapped = CONTEXT.svm_from(&[0u8; 37])?;
    for round in 1..200u8 {
        let mut data = CONTEXT.buffer_from(&[0u8; 2])?;
        let guard = queue.map(&mapped, ..)?;
        other.fill(&mut data, .., 255)?;
        queue.fill(&mut data, .., round)?;
        guard.unmap()?.wait()?;
        assert_eq!(CONTEXT.queue()?.read_vec(&data)?, [round; 2]);
    }
    Ok(())
}
