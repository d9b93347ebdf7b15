//! Commands wait for each other only if they conflict.

use clbind::{Buffer, Context, ErrorKind, MemFlags, Queue, Result};
use clbind_mock::Timing;
use clbind_tests::{Mock, MockTest, TestResult, tests};

use crate::support::{adding_kernel, open_as, refused};

pub const TESTS: &[MockTest] = tests![
    disjoint_parts_do_not_wait_for_each_other,
    the_whole_waits_for_every_part,
    a_part_waits_for_one_that_overlaps_it,
    disjoint_parts_are_mapped_apart,
    kernels_only_read_read_only_memory,
];

const FILL: &str = "clEnqueueFillBuffer";

/// Two queues whose commands run as late as they can, and a new buffer of 256 KiB.
fn open(mock: Mock) -> Result<(Context, [Queue; 2], Buffer<u8>)> {
    let (context, first) = open_as(mock, (3, 1), Timing::OnWait)?;
    let queues = [first, context.queue()?];
    let whole = context.buffer_zeroed(2 * HALF)?;
    Ok((context, queues, whole))
}

const HALF: usize = 128 << 10;

fn disjoint_parts_do_not_wait_for_each_other(mock: Mock) -> TestResult {
    let (_, [first, second], whole) = open(mock)?;
    first.fill(&mut whole.sub_buffer(..HALF)?, .., 1)?;
    assert!(second.read_vec(&whole.sub_buffer(HALF..)?)? == [0; HALF]);
    assert_eq!(mock.pending(), [FILL]);
    Ok(())
}

fn the_whole_waits_for_every_part(mock: Mock) -> TestResult {
    let (context, [first, second], whole) = open(mock)?;
    first.fill(&mut whole.sub_buffer(..HALF)?, .., 1)?;
    second.fill(&mut whole.sub_buffer(HALF..)?, .., 2)?;
    assert!(context.queue()?.read_vec(&whole)? == [[1; HALF], [2; HALF]].concat());
    Ok(())
}

fn a_part_waits_for_one_that_overlaps_it(mock: Mock) -> TestResult {
    let (_, [first, second], whole) = open(mock)?;
    first.fill(&mut whole.sub_buffer(..=HALF)?, .., 1)?;
    assert_eq!(second.read_vec(&whole.sub_buffer(HALF..)?)?[..2], [1, 0]);
    Ok(())
}

fn disjoint_parts_are_mapped_apart(mock: Mock) -> TestResult {
    let (_, [first, second], whole) = open(mock)?;
    let mut front = whole.sub_buffer(..HALF)?;
    let mut back = whole.sub_buffer(HALF..)?;
    let mut mapped_front = first.map_mut(&mut front, ..)?;
    second.fill(&mut back, .., 2)?;
    let mut mapped_back = second.map_mut(&mut back, ..)?;
    mapped_front[HALF - 1] = 3;
    mapped_back[0] += 2;
    refused(first.read_vec(&whole), ErrorKind::Mapped, &[]);
    drop((mapped_front, mapped_back));
    assert_eq!(first.read_vec(&whole)?[HALF - 2..HALF + 2], [0, 3, 4, 2]);
    Ok(())
}

fn kernels_only_read_read_only_memory(mock: Mock) -> TestResult {
    let (context, [first, second], _) = open(mock)?;
    let add = adding_kernel(mock, &context)?;
    for (flags, still_pending) in [(MemFlags::READ_ONLY, 1), (MemFlags::READ_WRITE, 0)] {
        let mut data = context.allocate(flags).buffer_from(&[1u32])?;
        // SAFETY: the kernel touches one element, and adding zero leaves it as it is.
        unsafe { first.launch(&add, 1, (&mut data, 0u32))? };
        second.read_vec(&data)?;
        assert_eq!(mock.pending().len(), still_pending, "{flags:?}");
        first.finish()?;
    }
    Ok(())
}
