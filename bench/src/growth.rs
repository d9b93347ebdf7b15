//! How time and memory grow with the number of things that clbind keeps track of.

use crate::measure::{compare, way};
use crate::{Result, heap, table};
use clbind::{CommandQueueProperties, Context, Queue, UserEvent};

type Work = fn(&Context, &Queue, usize) -> clbind::Result<()>;

const WORK: [(&str, usize, Work); 5] = [
    ("Commands behind a user event", 1000, pending_commands),
    ("The same, out of order", 1000, pending_out_of_order),
    ("Unset user events", 1000, pending_user_events),
    ("Dropped queues", 100, dropped_queues),
    ("Live buffers of a pool", 1000, pooled_buffers),
];

pub fn run() -> Result {
    let columns = [
        "Work", "Count", "Time", "At 10x", "Ratio", "Heap", "At 10x", "Ratio",
    ];
    table::start("Ten times the work, the driver's time included", &columns);
    let queue = Queue::preferred()?;
    let context = queue.context()?;
    for (name, count, work) in WORK {
        let run = |count| -> Result {
            work(&context, &queue, count)?;
            Ok(queue.finish()?)
        };
        let times = compare([way(|| run(count)), way(|| run(10 * count))])?;
        let [small, large] = [count, 10 * count].map(|count| heap::peak_bytes(|| run(count)));
        small.0.and(large.0)?;
        let cells = [
            count.to_string(),
            table::seconds(times[0].wall),
            table::seconds(times[1].wall),
            table::ratio(times[1].wall, times[0].wall),
            table::bytes(small.1),
            table::bytes(large.1),
            table::ratio(large.1 as f64, small.1 as f64),
        ];
        table::row(name, cells);
    }
    Ok(())
}

/// Each command has a buffer of its own, which is dropped while the command is pending.
fn pending_commands(context: &Context, queue: &Queue, count: usize) -> clbind::Result<()> {
    let start = context.user_event()?;
    let mut source = context.buffer_from(&[0u32])?;
    queue.after(&[&start]).fill(&mut source, .., 1)?;
    for _ in 0..count {
        queue.copy(&source, 0, &mut context.buffer_from(&[0u32])?, 0, 1)?;
    }
    start.complete()
}

fn pending_out_of_order(context: &Context, queue: &Queue, count: usize) -> clbind::Result<()> {
    let flags = CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE;
    let queue = context.queue_on(&queue.device()?, flags)?;
    pending_commands(context, &queue, count)?;
    queue.finish()
}

fn pending_user_events(context: &Context, queue: &Queue, count: usize) -> clbind::Result<()> {
    let mut data = context.buffer_from(&[0u32])?;
    let mut starts = Vec::new();
    for _ in 0..count {
        let start = context.user_event()?;
        queue.after(&[&start]).fill(&mut data, .., 1)?;
        starts.push(start);
    }
    starts.into_iter().try_for_each(UserEvent::complete)
}

fn dropped_queues(context: &Context, queue: &Queue, count: usize) -> clbind::Result<()> {
    let mut source = context.buffer_from(&[0u32])?;
    for _ in 0..count {
        let mut target = context.buffer_from(&[0u32])?;
        context.queue()?.copy(&source, 0, &mut target, 0, 1)?;
    }
    queue.fill(&mut source, .., 1)
}

fn pooled_buffers(context: &Context, queue: &Queue, count: usize) -> clbind::Result<()> {
    let pool = context.pool(1 << 30);
    let mut live = Vec::new();
    for _ in 0..count {
        live.push(pool.buffer_zeroed::<u8>(queue, 256)?);
        queue.fill(&mut pool.buffer_zeroed::<u8>(queue, 256)?, .., 1)?;
    }
    Ok(())
}
