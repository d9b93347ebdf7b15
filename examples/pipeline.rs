//! Streams batches through a device, awaited on tokio. Uploads, kernels and downloads have a queue
//! each, so one batch can be computed while the next goes up and the last comes down.

mod kernels;

use clbind::{CommandQueueProperties, Context, Device, Queue};
use kernels::pipeline::{Kernels, SquareRootsArgs};
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::task::JoinSet;

/// How many batches are under way at once: one for each stage.
const LANES: usize = 3;

fn main() -> clbind::Result<()> {
    stream(24, 1 << 20)
}

/// Takes the whole square roots of the first `batches * batch_size` numbers.
#[tokio::main(flavor = "current_thread")]
pub async fn stream(batches: usize, batch_size: usize) -> clbind::Result<()> {
    let device = Device::preferred()?;
    let context = Context::on(&device)?;
    let kernels = Arc::new(Kernels::build(&context)?);
    let queue = || context.queue_on(&device, CommandQueueProperties::PROFILING_ENABLE);
    let queues = [queue()?, queue()?, queue()?];

    let start = Instant::now();
    let mut lanes = JoinSet::new();
    for first in 0..LANES {
        let share = (first..batches).step_by(LANES);
        lanes.spawn(lane(queues.clone(), kernels.clone(), share, batch_size));
    }
    let mut times = Vec::new();
    for lane in lanes.join_all().await {
        times.extend(lane?);
    }
    assert_eq!(times.len(), batches);

    println!(
        "{batches} batches made, run and checked in {:.1?}",
        start.elapsed()
    );
    for (stage, name) in ["upload", "compute", "download"].iter().enumerate() {
        let busy: Duration = times.iter().map(|batch| batch[stage]).sum();
        println!("{name:>8}: {busy:.1?}");
    }
    Ok(())
}

/// Sends `batches` through the three queues in turn, and gives the time that each spent in each.
async fn lane(
    [upload, compute, download]: [Queue; 3],
    kernels: Arc<Kernels>,
    batches: impl Iterator<Item = usize>,
    batch_size: usize,
) -> clbind::Result<Vec<[Duration; 3]>> {
    let context = compute.context()?;
    let mut buffer = context.buffer_zeroed::<u32>(batch_size)?;
    // A discrete GPU copies pinned memory by itself, and so in the background.
    let mut numbers = context.pinned_zeroed::<u32>(batch_size)?;
    let mut roots = context.pinned_zeroed::<u32>(batch_size)?;

    let mut times = Vec::new();
    for batch in batches {
        for (index, number) in numbers.iter_mut().enumerate() {
            *number = (batch * batch_size + index) as u32;
        }

        // No wait lists: commands that touch one buffer run in the order of the calls.
        let sent = upload.write_async(&mut buffer, 0, numbers)?;
        let arguments = SquareRootsArgs {
            numbers: &mut buffer,
        };
        // SAFETY: each work item touches its own element.
        let computed = unsafe {
            compute
                .with_event()
                .launch(&kernels.square_roots, batch_size, arguments)?
        };
        let received = download.read_async(&buffer, 0, roots)?;
        let events = [sent.event().clone(), computed, received.event().clone()];

        // The other lanes run meanwhile. A transfer gives its memory back when it has ended.
        numbers = sent.await?;
        roots = received.await?;
        assert!(numbers.iter().map(|n| n.isqrt()).eq(roots.iter().copied()));

        let [up, run, down] = events.map(|event| event.profile());
        times.push([up?.running, run?.running, down?.running]);
    }
    Ok(times)
}
