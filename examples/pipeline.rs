//! Streams batches through a device, awaited on tokio. Uploads, kernels and downloads have a queue
//! each, so one batch can be computed while the next goes up and the last comes down.

mod kernels;

use clbind::{Context, Device};
use kernels::pipeline::{CountStepsArgs, Kernels};
use std::time::Instant;

/// How many batches are on the device at once: one for each stage.
const BUFFERS: usize = 3;

fn main() -> clbind::Result<()> {
    stream(12, 1 << 20)
}

/// Counts the Collatz steps of the first `batches * batch_size` numbers.
#[tokio::main(flavor = "current_thread")]
pub async fn stream(batches: usize, batch_size: usize) -> clbind::Result<()> {
    let device = Device::preferred()?;
    let context = Context::on(&device)?;
    let kernels = Kernels::build(&context)?;
    let upload = context.queue()?;
    let compute = context.queue()?;
    let download = context.queue()?;
    let mut buffers = Vec::new();
    for _ in 0..BUFFERS {
        buffers.push(context.buffer_zeroed::<u32>(batch_size)?);
    }

    // A discrete GPU copies pinned memory by itself, and so in the background.
    let mut host_memory = Vec::new();
    for batch in 0..batches {
        let numbers =
            Vec::from_iter((0..batch_size).map(|index| (batch * batch_size + index) as u32));
        host_memory.push((
            context.pinned_from(&numbers)?,
            context.pinned_zeroed::<u32>(batch_size)?,
        ));
    }

    // There are no wait lists: commands that touch one buffer run in the order of the calls.
    let start = Instant::now();
    let mut transfers = Vec::new();
    for (batch, (numbers, steps)) in host_memory.into_iter().enumerate() {
        let buffer = &mut buffers[batch % BUFFERS];
        let sent = upload.write_async(buffer, 0, numbers)?;
        let arguments = CountStepsArgs { numbers: buffer };
        // SAFETY: each work item touches its own element.
        unsafe { compute.launch(&kernels.count_steps, batch_size, arguments)? };
        transfers.push((sent, download.read_async(buffer, 0, steps)?));
    }

    // A transfer gives its memory back when it has ended.
    let mut results = Vec::new();
    for (sent, received) in transfers {
        results.push((sent.await?, received.await?));
    }
    println!(
        "{batches} batches in {:.1?} on {}",
        start.elapsed(),
        device.name()?
    );

    for (numbers, steps) in &results {
        for (&number, &steps) in numbers.iter().zip(steps.iter()).step_by(101) {
            assert_eq!(steps, count_steps(number.into()), "the steps of {number}");
        }
    }
    Ok(())
}

fn count_steps(mut number: u64) -> u32 {
    let mut steps = 0;
    while number > 1 {
        number = if number.is_multiple_of(2) {
            number / 2
        } else {
            3 * number + 1
        };
        steps += 1;
    }
    steps
}
