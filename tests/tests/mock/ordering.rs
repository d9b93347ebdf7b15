//! Order across queues, clones and sub-buffers. The mock runs a command as late as it may, and the
//! newest first, so a missing dependency always shows.

use std::ops::Range;
use std::thread;

use clbind::{Buffer, CommandQueueProperties, ImageDescription, UserEvent};
use clbind_mock::Timing;
use clbind_tests::{Mock, MockTest, TestResult, tests};
use fastrand::Rng;

use crate::support::{RGBA8, adding_kernel, commands, open_as};

pub const TESTS: &[MockTest] = tests![
    one_in_order_queue_needs_no_event,
    a_write_waits_for_an_earlier_read_on_another_queue,
    an_image_is_ordered_with_its_buffer,
    threads_on_two_queues_never_see_half_an_update,
    random_commands_match_a_model,
    random_commands_match_a_model_on_opencl_1_1,
];

fn one_in_order_queue_needs_no_event(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::OnWait)?;
    let mut data = context.buffer_from(&[0u8; 2])?;
    queue.fill(&mut data, .., 1)?;
    mock.clear();
    queue.fill(&mut data.clone(), 1.., 2)?;
    assert_eq!(commands(mock), ["clEnqueueFillBuffer"]);
    queue.finish()?;
    assert_eq!(queue.read_vec(&data)?, [1, 2]);
    for command in ["clEnqueueFillBuffer", "clEnqueueReadBuffer"] {
        assert_eq!(mock.last(command).get("event"), 0);
    }
    Ok(())
}

fn a_write_waits_for_an_earlier_read_on_another_queue(mock: Mock) -> TestResult {
    let (context, reader) = open_as(mock, (3, 1), Timing::OnWait)?;
    let mut data = context.buffer_from(&[1u8; 2])?;
    let read = reader.read_async(&data, 0, vec![0; 2])?;
    context.queue()?.write(&mut data, 0, &[2, 2])?;
    assert_eq!(read.wait()?, [1, 1]);
    Ok(())
}

fn an_image_is_ordered_with_its_buffer(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::OnWait)?;
    let mut data = context.buffer_from(&[1u32; 2])?;
    let image = context.image(RGBA8, ImageDescription::image_1d_buffer(2, &data))?;
    queue.fill(&mut data, .., 7)?;
    assert_eq!(context.queue()?.read_image_vec::<u32>(&image, ..)?, [7, 7]);
    Ok(())
}

fn threads_on_two_queues_never_see_half_an_update(mock: Mock) -> TestResult {
    const ROUNDS: u32 = 50;
    let (context, reader) = open_as(mock, (3, 1), Timing::OnWait)?;
    let data = context.buffer_zeroed::<u32>(4)?;
    let add_ones = || -> TestResult {
        let (queue, mut data) = (context.queue()?, data.clone());
        let add = adding_kernel(mock, &context)?;
        for _ in 0..ROUNDS {
            // SAFETY: it touches one element a work item.
            unsafe { queue.launch(&add, 4, (&mut data, 1u32))? };
        }
        Ok(())
    };
    thread::scope(|scope| {
        let writers = [scope.spawn(add_ones), scope.spawn(add_ones)];
        let mut latest = 0;
        for _ in 0..ROUNDS {
            let seen = reader.read_vec(&data)?;
            assert!(
                seen == [seen[0]; 4] && seen[0] >= latest,
                "{seen:?} after {latest}"
            );
            latest = seen[0];
        }
        writers
            .into_iter()
            .try_for_each(|writer| writer.join().unwrap())
    })?;
    assert_eq!(reader.read_vec(&data)?, [2 * ROUNDS; 4]);
    Ok(())
}

fn random_commands_match_a_model(mock: Mock) -> TestResult {
    (0..12).try_for_each(|seed| run_at_random(mock, (3, 1), seed))
}

fn random_commands_match_a_model_on_opencl_1_1(mock: Mock) -> TestResult {
    (100..104).try_for_each(|seed| run_at_random(mock, (1, 1), seed))
}

fn run_at_random(mock: Mock, version: (u32, u32), seed: u64) -> TestResult {
    let (context, first) = open_as(mock, version, Timing::OnWait)?;
    let unordered = CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE;
    let queues = [
        context.queue()?,
        context.queue_on(&first.device()?, unordered)?,
        first,
    ];
    let add = adding_kernel(mock, &context)?;
    // Two allocations, one after the other in the model; each view with its place there.
    let mut model = vec![0u32; 256];
    let mut views: Vec<(Buffer<u32>, Range<usize>)> = Vec::new();
    for start in [0, 128] {
        let root = context.buffer_zeroed(128)?;
        for part in [0..64, 32..96, 64..128] {
            views.push((
                root.sub_buffer(part.clone())?,
                start + part.start..start + part.end,
            ));
        }
        views.push((root, start..start + 128));
    }

    let mut rng = Rng::with_seed(seed);
    let (mut reads, mut unset) = (Vec::new(), None::<UserEvent>);
    for step in 0..100 {
        let queue = &queues[rng.usize(..3)];
        let (mut view, place) = views[rng.usize(..8)].clone();
        let (value, action) = (rng.u32(..), rng.usize(..9));
        if action >= 7 {
            // These block, so nothing may hold them up.
            unset.take().map_or(Ok(()), UserEvent::complete)?;
        }
        match action {
            0 | 1 => {
                queue.fill(&mut view, .., value)?;
                model[place].fill(value);
            }
            2 => {
                // SAFETY: it touches one element a work item.
                unsafe { queue.launch(&add, place.len(), (&mut view, value))? };
                model[place]
                    .iter_mut()
                    .for_each(|x| *x = x.wrapping_add(value));
            }
            3 => {
                let (source, from) = &views[rng.usize(..4) + if place.start < 128 { 4 } else { 0 }];
                queue.copy(source, 3, &mut view, 5, 50)?;
                model.copy_within(from.start + 3..from.start + 53, place.start + 5);
            }
            4 => {
                drop(queue.write_async(&mut view, 1, vec![value; 40])?);
                model[place][1..41].fill(value);
            }
            5 => {
                let read = queue.read_async(&view, 0, vec![0; place.len()])?;
                reads.push((step, read, model[place].to_vec()));
            }
            6 => {
                let start = unset.take().map_or_else(|| context.user_event(), Ok)?;
                queue.after(&[&start]).fill(&mut view, 10..20, value)?;
                model[place][10..20].fill(value);
                unset = Some(start);
            }
            7 => {
                let mut mapped = queue.map_mut(&mut view, ..)?;
                assert_eq!(*mapped, model[place.clone()], "seed {seed}, step {step}");
                (mapped[0], model[place.start]) = (value, value);
            }
            _ => assert_eq!(
                queue.read_vec(&view)?,
                model[place],
                "seed {seed}, step {step}"
            ),
        }
    }
    unset.map_or(Ok(()), UserEvent::complete)?;
    for (step, read, expected) in reads.into_iter().rev() {
        assert_eq!(read.wait()?, expected, "seed {seed}, step {step}");
    }
    Ok(())
}
