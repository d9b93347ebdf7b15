//! Runs batches of random programs until there have been enough calls, and reports.

use crate::capabilities::Capabilities;
use crate::child::Batch;
use crate::operation::{Operation, to_text};
use crate::shrink::{Case, shrink};
use crate::{Options, Result, generate};
use fastrand::Rng;
use std::collections::BTreeMap;
use std::sync::Mutex;
use std::thread;
use std::time::Instant;

/// A long batch pays for its process and its context. A short one gets to the exit sooner.
const CALLS_PER_BATCH: [usize; 3] = [1, 2000, 6000];
/// A longer case is only saved.
const MOST_LINES_PRINTED: usize = 50;

struct Search<'a> {
    options: &'a Options,
    capabilities: Capabilities,
    start: Instant,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    batches: u32,
    /// Those of the programs that have run, up to and with one that failed.
    calls: BTreeMap<String, usize>,
    programs: usize,
    failures: usize,
}

/// Threads and the ends of blocks are not counted as calls.
fn calls(program: &[Operation]) -> impl Iterator<Item = &Operation> {
    program
        .iter()
        .filter(|operation| !matches!(operation, Operation::Thread | Operation::End))
}

impl Tally {
    fn total_calls(&self) -> usize {
        self.calls.values().sum()
    }
}

pub fn run(options: &Options) -> Result {
    // A rare failure must not be lost for want of a folder.
    fs_err::create_dir_all(&options.save_in)?;
    let search = Search {
        options,
        capabilities: Capabilities::from_child()?,
        start: Instant::now(),
        tally: Mutex::default(),
    };
    println!("Seed {} on {}", options.seed, search.capabilities.device);
    thread::scope(|scope| {
        let jobs: Vec<_> = (0..options.jobs.get())
            .map(|_| scope.spawn(|| search.work()))
            .collect();
        jobs.into_iter().try_for_each(|job| job.join().unwrap())
    })?;

    let tally = search.tally.lock().unwrap();
    let cells: Vec<_> = tally
        .calls
        .iter()
        .map(|(kind, count)| format!("{count:8} {kind:22}"))
        .collect();
    for row in cells.chunks(3) {
        println!("{}", row.concat().trim_end());
    }
    println!(
        "{} calls in {} programs and {} processes, with seed {}, in {} s",
        tally.total_calls(),
        tally.programs,
        tally.batches,
        options.seed,
        search.start.elapsed().as_secs()
    );
    match tally.failures {
        0 => Ok(()),
        failures => Err(format!("{failures} of the programs failed").into()),
    }
}

impl Search<'_> {
    fn work(&self) -> Result {
        while let Some(index) = self.next_index() {
            let batch = self.batch(index);
            let failure = batch.run()?;
            let ran = failure
                .as_ref()
                .map_or(batch.programs.len(), |failure| failure.program + 1);
            let mut tally = self.tally.lock().unwrap();
            tally.programs += ran;
            for call in batch.programs[..ran]
                .iter()
                .flat_map(|program| calls(program))
            {
                *tally.calls.entry(call.name()).or_default() += 1;
            }
            if let Some(failure) = failure {
                tally.failures += 1;
                println!(
                    "\nBatch {index} failed, after {} calls in all:\n{failure}",
                    tally.total_calls()
                );
                drop(tally);
                self.report(index, &shrink(&batch, failure, self.options.shrink_limit)?)?;
            }
        }
        Ok(())
    }

    fn next_index(&self) -> Option<u32> {
        let mut tally = self.tally.lock().unwrap();
        let is_over = tally.total_calls() >= self.options.calls
            || tally.failures >= self.options.failures.get()
            || self
                .options
                .time_limit
                .is_some_and(|limit| self.start.elapsed() >= limit);
        if is_over {
            return None;
        }
        tally.batches += 1;
        Some(tally.batches)
    }

    fn batch(&self, index: u32) -> Batch {
        let mut rng = Rng::with_seed(u64::from(self.options.seed) << 32 | u64::from(index));
        let mut wanted =
            CALLS_PER_BATCH[index as usize % CALLS_PER_BATCH.len()].min(self.options.calls);
        let mut programs = Vec::new();
        while wanted > 0 {
            let program = generate::program(rng.fork(), &self.capabilities, &self.options.without);
            wanted = wanted.saturating_sub(calls(&program).count().max(1));
            programs.push(program);
        }
        Batch {
            capabilities: self.capabilities.clone(),
            programs,
            hang_limit: self.options.hang_limit,
        }
    }

    fn report(&self, index: u32, case: &Case) -> Result {
        let text = to_text(&case.programs);
        let file = self
            .options
            .save_in
            .join(format!("random-program-{}-{index}.txt", self.options.seed));
        fs_err::write(&file, &text)?;
        let lines = text.lines().count();
        let verdict = match case.is_reproduced {
            true if lines > MOST_LINES_PRINTED => {
                format!("shrinks to {lines} lines:\n{}", case.failure)
            }
            true => format!("shrinks to:\n\n{text}\n{}\n", case.failure),
            false => "did not fail again.".into(),
        };
        println!(
            "\nBatch {index} {verdict}\nTo run it again: random-programs --replay {} --repeat {}\n",
            file.display(),
            case.repeat
        );
        Ok(())
    }
}
