//! Finds the number that has a given SHA-256, on every device at once, with a progress bar.
//!
//! Each device has a thread that takes the next batch of numbers, so faster devices take more.

mod kernels;

use clbind::{Context, Device, NdRange, Uint8};
use indicatif::ProgressBar;
use kernels::hash_search::{Kernels, SearchArgs};
use sha2::{Digest, Sha256};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{array, thread};

const BATCHES: usize = 64;
const NOT_FOUND: u32 = u32::MAX;

/// What the threads share.
struct Search {
    wanted: Uint8,
    batch_size: usize,
    next_batch: AtomicUsize,
    found: OnceLock<u32>,
    progress: ProgressBar,
}

fn main() -> clbind::Result<()> {
    find(15_485_863, 1 << 18)
}

/// Hashes `secret` on the host, and finds it again among the first `BATCHES * batch_size` numbers.
pub fn find(secret: u32, batch_size: usize) -> clbind::Result<()> {
    let digest = Sha256::digest(secret.to_be_bytes());
    let search = Search {
        wanted: array::from_fn(|i| u32::from_be_bytes(digest.as_chunks().0[i])).into(),
        batch_size,
        next_batch: AtomicUsize::new(0),
        found: OnceLock::new(),
        progress: ProgressBar::new(BATCHES as u64),
    };

    let devices = Device::all()?;
    assert!(!devices.is_empty(), "there is no OpenCL device");
    let shares = thread::scope(|scope| {
        let search = &search;
        let start = |device| scope.spawn(move || search.run_on(device));
        let threads = Vec::from_iter(devices.iter().map(start));
        Vec::from_iter(threads.into_iter().map(|thread| thread.join().unwrap()))
    });
    search.progress.finish_and_clear();

    for (device, batches) in devices.iter().zip(shares) {
        println!("{:2} batches on {}", batches?, device.name()?);
    }
    assert_eq!(search.found.get(), Some(&secret));
    println!("found {secret} in {:.1?}", search.progress.elapsed());
    Ok(())
}

impl Search {
    /// Takes batches until the number is found or none is left, and says how many it took.
    fn run_on(&self, device: &Device) -> clbind::Result<usize> {
        // A context cannot span platforms, so each device gets its own.
        let context = Context::on(device)?;
        let queue = context.queue()?;
        let kernels = Kernels::build(&context)?;
        let initial = Uint8::from(roots_of_primes(f64::sqrt));
        let rounds = context.buffer_from(&roots_of_primes::<64>(f64::cbrt))?;
        let mut found = context.buffer_from(&[NOT_FOUND])?;

        let mut taken = 0;
        while self.found.get().is_none()
            && let batch @ ..BATCHES = self.next_batch.fetch_add(1, Ordering::Relaxed)
        {
            let range = NdRange::new(self.batch_size).offset(batch * self.batch_size);
            let arguments = SearchArgs {
                found: &mut found,
                wanted: self.wanted,
                initial,
                rounds: &rounds,
            };
            // SAFETY: the kernel reads 64 constants, and only the work item with the digest writes.
            unsafe { queue.launch(&kernels.search, range, arguments)? };
            let number = queue.read_vec(&found)?[0];
            if number != NOT_FOUND {
                self.found.get_or_init(|| number);
            }
            taken += 1;
            self.progress.inc(1);
        }
        Ok(taken)
    }
}

/// SHA-256's constants: the first 32 bits after the point of a root of each of the first primes.
fn roots_of_primes<const N: usize>(root: fn(f64) -> f64) -> [u32; N] {
    let mut primes = (2u32..).filter(|&n| (2..n).all(|divisor| n % divisor != 0));
    array::from_fn(|_| (root(primes.next().unwrap().into()).fract() * 2f64.powi(32)) as u32)
}
