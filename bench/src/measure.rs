//! Times several ways to do one thing, in turns, so that a busy machine slows them all alike.

use crate::Result;
use std::time::{Duration, Instant};

/// Quick work is repeated until one sample takes this long.
const SAMPLE: Duration = Duration::from_millis(2);
/// Rounds go on for this long for each way, but for at least [`FEWEST_ROUNDS`].
const PATIENCE: Duration = Duration::from_millis(250);
const FEWEST_ROUNDS: usize = 7;

/// Does the work that many times, and says how long that took.
pub type Way<'a> = Box<dyn FnMut(u32) -> Result<Duration> + 'a>;

/// The median seconds of one piece of work.
#[derive(Clone, Copy)]
pub struct Time {
    pub wall: f64,
    /// Of all threads and child processes.
    pub cpu: f64,
}

/// A way whose whole run counts, with dropping what it returns.
pub fn way<'a, T>(mut work: impl FnMut() -> Result<T> + 'a) -> Way<'a> {
    Box::new(move |repeats| {
        let start = Instant::now();
        for _ in 0..repeats {
            std::hint::black_box(&work()?);
        }
        Ok(start.elapsed())
    })
}

/// A way through the C functions, whose failures panic.
pub fn plain_way<'a>(mut work: impl FnMut() + 'a) -> Way<'a> {
    way(move || {
        work();
        Ok(())
    })
}

/// A way that times the part that counts itself.
pub fn self_timed<'a>(mut work: impl FnMut() -> Result<Duration> + 'a) -> Way<'a> {
    Box::new(move |repeats| (0..repeats).map(|_| work()).sum())
}

/// The time of each way, after a warm-up. Each round takes them in another order.
pub fn compare<'a>(ways: impl IntoIterator<Item = Way<'a>>) -> Result<Vec<Time>> {
    let mut entrants = Vec::new();
    for mut way in ways {
        let mut repeats = 1;
        if way(1)? < 100 * SAMPLE {
            while way(repeats)? < SAMPLE {
                repeats *= 2;
            }
        }
        entrants.push((way, repeats, Vec::new(), Vec::new()));
    }
    let end = Instant::now() + PATIENCE * entrants.len() as u32;
    let mut order: Vec<_> = (0..entrants.len()).collect();
    while entrants[0].2.len() < FEWEST_ROUNDS || Instant::now() < end {
        fastrand::shuffle(&mut order);
        for &index in &order {
            let (way, repeats, walls, cpus) = &mut entrants[index];
            let before = cpu_seconds();
            walls.push(way(*repeats)?.as_secs_f64() / f64::from(*repeats));
            cpus.push((cpu_seconds() - before) / f64::from(*repeats));
        }
    }
    let times = entrants.into_iter().map(|(_, _, walls, cpus)| Time {
        wall: median(walls),
        cpu: median(cpus),
    });
    Ok(times.collect())
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

fn cpu_seconds() -> f64 {
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 * 1e-6;
    let used = [libc::RUSAGE_SELF, libc::RUSAGE_CHILDREN].map(|who| {
        // SAFETY: zeros are a valid `rusage`, which the call fills.
        let usage = unsafe {
            let mut usage = std::mem::zeroed();
            libc::getrusage(who, &mut usage);
            usage
        };
        seconds(usage.ru_utime) + seconds(usage.ru_stime)
    });
    used.iter().sum()
}

/// Whole numbers below 2^20, whose sums and doubles are exact.
pub fn random_floats(len: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::new();
    (0..len).map(|_| (random.u32(..) >> 12) as f32).collect()
}

/// Fails the run unless `work` gave what it should.
pub fn check<T: PartialEq + ?Sized>(work: &str, found: &T, expected: &T) -> Result {
    if found != expected {
        return Err(format!("{work} gave a wrong result").into());
    }
    Ok(())
}
