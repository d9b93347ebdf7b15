//! Random commands over two queues and overlapping sub-buffers, against plain vectors.

use std::ops::Range;

use clbind::{Buffer, ErrorKind, NdRange, Queue, Rect, Transfer};
use clbind_tests::{DriverTest, TestResult, needs::*, tests};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::buffers::cells;
use crate::common::*;

pub const TESTS: &[DriverTest] =
    tests![two_queues_agree_with_a_vec, an_out_of_order_queue_agrees_with_a_vec: OUT_OF_ORDER];

/// Each is of one of two allocations, and covers that many steps of the sub-buffer alignment.
const VIEWS: [(usize, Range<usize>); 6] = [
    (0, 0..3),
    (0, 0..1),
    (0, 1..3),
    (0, 2..3),
    (1, 0..3),
    (1, 1..2),
];

#[derive(Clone, Copy, Debug)]
enum Action {
    Write,
    WriteAsync,
    Read,
    ReadAsync,
    Fill,
    FillRect,
    Copy,
    Map,
    MapMut,
    Add,
    AddFrom,
}

#[derive(Clone, Debug)]
struct Step {
    action: Action,
    queue: usize,
    /// Target and source, each with a number from which its offset is taken.
    views: [(usize, usize); 2],
    len: usize,
    value: u32,
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    use Action::*;
    let action = prop::sample::select(
        &[
            Write, WriteAsync, Read, ReadAsync, Fill, FillRect, Copy, Map, MapMut, Add, AddFrom,
        ][..],
    );
    let view = || (0..VIEWS.len(), 0..10_000usize);
    let step = (
        action,
        0..2usize,
        [view(), view()],
        0..10_000usize,
        0..1000u32,
    );
    prop::collection::vec(
        step.prop_map(|(action, queue, views, len, value)| Step {
            action,
            queue,
            views,
            len,
            value,
        }),
        1..60,
    )
}

fn run(queues: &[Queue; 2], steps: &[Step]) -> TestResult {
    let unit = sub_buffer_step();
    let (roots, numbers) = (
        [counting(3 * unit)?.0, counting(3 * unit)?.0],
        counting(3 * unit)?.1,
    );
    // Both allocations, one after the other.
    let mut model = numbers.repeat(2);
    let mut views = Vec::<(Buffer<u32>, usize)>::new();
    for (root, part) in VIEWS {
        // Overlapping sub-buffers are refused on NVIDIA's driver.
        let part = if part == (1..3) && is_nvidia() {
            1..2
        } else {
            part
        };
        let view = if part == (0..3) {
            roots[root].clone()
        } else {
            roots[root].sub_buffer(part.start * unit..part.end * unit)?
        };
        views.push((view, (3 * root + part.start) * unit));
    }
    let (add, add_from) = (kernel("add_slowly"), kernel("add_from"));
    let mut pending = Vec::<(Transfer<Vec<u32>>, Vec<u32>)>::new();

    for &Step {
        action,
        queue,
        views: [(target, to), (source, from)],
        len,
        value,
    } in steps
    {
        let (queue, (mut target, target_start), (source, source_start)) =
            (&queues[queue], views[target].clone(), &views[source]);
        let (to, from) = (to % target.len(), from % source.len());
        let len = 1 + len % (target.len() - to).min(source.len() - from);
        let (place, origin) = (
            target_start + to..target_start + to + len,
            source_start + from..source_start + from + len,
        );
        let data: Vec<u32> = (value..).take(len).collect();
        // A fixed group size, since some drivers compile a kernel again for each.
        let work = NdRange::new(len).local(1).offset(to);
        match action {
            Action::Write => {
                queue.write(&mut target, to, &data)?;
                model[place].copy_from_slice(&data);
            }
            Action::WriteAsync => {
                model[place].copy_from_slice(&data);
                drop(queue.write_async(&mut target, to, data)?);
            }
            Action::Read => {
                let mut out = data;
                queue.read(&target, to, &mut out)?;
                same(&out, &model[place])?;
            }
            Action::ReadAsync => {
                pending.push((queue.read_async(&target, to, data)?, model[place].to_vec()))
            }
            Action::Fill => {
                queue.fill(&mut target, to..to + len, value)?;
                model[place].fill(value);
            }
            Action::FillRect => {
                let (rect, size) = (Rect::at(to % 3, 0, 4), [2, len.div_ceil(4), 1]);
                queue.fill_rect(&mut target, rect, size, value)?;
                cells(rect, size).for_each(|cell| model[target_start + cell] = value);
            }
            Action::Copy if place.start < origin.end && origin.start < place.end => {
                fails(
                    queue.copy(source, from, &mut target, to, len),
                    ErrorKind::InvalidInput,
                    &["overlap"],
                );
            }
            Action::Copy => {
                queue.copy(source, from, &mut target, to, len)?;
                model.copy_within(origin, place.start);
            }
            Action::Map => same(&queue.map(&target, to..to + len)?, &model[place])?,
            Action::MapMut => {
                queue.map_mut(&mut target, to..to + len)?.reverse();
                model[place].reverse();
            }
            // A kernel may not use two overlapping views of one allocation.
            Action::AddFrom
                if target_start / (3 * unit) != source_start / (3 * unit)
                    && to + len <= source.len() =>
            {
                launch!(queue, add_from, work, (&mut target, source))?;
                for index in to..to + len {
                    model[target_start + index] =
                        model[target_start + index].wrapping_add(model[source_start + index]);
                }
            }
            Action::Add | Action::AddFrom => {
                launch!(queue, add, work, (&mut target, value % 20))?;
                model[place]
                    .iter_mut()
                    .for_each(|number| *number = number.wrapping_add(value % 20));
            }
        }
    }
    for (transfer, expected) in pending {
        same(&transfer.wait()?, &expected)?;
    }
    same(
        &[
            queues[0].read_vec(&roots[0])?,
            queues[1].read_vec(&roots[1])?,
        ]
        .concat(),
        &model,
    )
}

/// An error and not a panic, which would be printed for each try at a shorter sequence.
fn same(found: &[u32], expected: &[u32]) -> TestResult {
    if found == expected {
        Ok(())
    } else {
        Err(format!("found {found:?}, not {expected:?}").into())
    }
}

fn check(queues: [Queue; 2], seed: u64) -> TestResult {
    let config = Config {
        cases: 60,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&steps(), |steps| {
        run(&queues, &steps).map_err(|error| TestCaseError::fail(error.to_string()))
    });
    Ok(outcome.map_err(|failure| failure.to_string())?)
}

fn two_queues_agree_with_a_vec() -> TestResult {
    check([CONTEXT.queue()?, CONTEXT.queue()?], 1)
}

fn an_out_of_order_queue_agrees_with_a_vec() -> TestResult {
    check([CONTEXT.queue()?, out_of_order_queue()?], 2)
}
