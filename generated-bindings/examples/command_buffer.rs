//! Records 100 small kernels once, and times replaying them beside launching them one by one.
//!
//! Run it with `--release --features cl_khr_command_buffer`.

use clbind::{Queue, Result};
use std::process::ExitCode;
use std::time::{Duration, Instant};

const SOURCE: &str = "
kernel void add(global uint *data, uint amount) { data[get_global_id(0)] += amount; }";
const KERNELS: u32 = 100;
const ITEMS: usize = 64;
const ROUNDS: u32 = 301;

fn main() -> ExitCode {
    match compare() {
        Ok(()) => ExitCode::SUCCESS,
        Err(reason) => {
            eprintln!("cannot run: {reason}");
            ExitCode::FAILURE
        }
    }
}

fn compare() -> Result<()> {
    let queue = Queue::preferred()?;
    let mut recording = queue.record()?;
    let context = queue.context()?;
    let add = context.build(SOURCE, "")?.kernel("add")?;
    let mut data = context.buffer_zeroed::<u32>(ITEMS)?;
    for amount in 1..=KERNELS {
        // SAFETY: add touches one element per work item.
        unsafe { recording.launch(&add, ITEMS, (&mut data, amount))? };
    }
    let commands = recording.finish()?;

    // The two take turns, so that both meet the same load on the machine.
    let (mut launched, mut replayed) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        launched.push(time(&queue, || {
            // SAFETY: as above.
            (1..=KERNELS)
                .try_for_each(|amount| unsafe { queue.launch(&add, ITEMS, (&mut data, amount)) })
        })?);
        replayed.push(time(&queue, || queue.replay(&commands))?);
    }
    let sum = 2 * ROUNDS * (1..=KERNELS).sum::<u32>();
    assert_eq!(queue.read_vec(&data)?, [sum; ITEMS]);

    println!(
        "{KERNELS} kernels on {}, median of {ROUNDS} rounds",
        queue.device()?.name()?
    );
    for (way, times) in [("launched", launched), ("replayed", replayed)] {
        let (enqueued, finished) = times.into_iter().unzip();
        println!(
            "{way}: enqueued in {:.1?}, finished in {:.1?}",
            median(enqueued),
            median(finished)
        );
    }
    Ok(())
}

/// How long until `enqueue` returns, and until its commands have ended.
fn time(queue: &Queue, enqueue: impl FnOnce() -> Result<()>) -> Result<(Duration, Duration)> {
    let start = Instant::now();
    enqueue()?;
    let enqueued = start.elapsed();
    queue.finish()?;
    Ok((enqueued, start.elapsed()))
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}
