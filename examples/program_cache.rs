//! Builds a program twice through a disk cache: once with the compiler, and once without.

use clbind::{CacheOutcome, ProgramCache, Queue};
use std::time::Instant;

const SOURCE: &str = "
kernel void mark_primes(global uchar *is_prime) {
    uint number = get_global_id(0), divisor = 2;
    while (divisor * divisor <= number && number % divisor != 0)
        divisor++;
    is_prime[number] = number > 1 && divisor * divisor > number;
}";

/// Counts the primes below a thousand, twice.
pub fn main() -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    // A real program names a folder that lasts, such as one in the user's cache folder.
    let folder = tempfile::tempdir()?;
    let cache = ProgramCache::open(folder.path())?;

    let (first, second) = (count_primes(&cache)?, count_primes(&cache)?);
    assert!(matches!(first, CacheOutcome::Stored), "{first:?}");
    assert!(matches!(second, CacheOutcome::Loaded), "{second:?}");
    Ok(())
}

/// Starts from a new context, as a new process would.
fn count_primes(cache: &ProgramCache) -> clbind::Result<CacheOutcome> {
    let queue = Queue::preferred()?;
    let context = queue.context()?;

    let start = Instant::now();
    // `cache.build` gives the program alone.
    let (program, outcome) = cache.build_with_outcome(&context, SOURCE, "")?;
    let time = start.elapsed();

    let mut is_prime = context.buffer_zeroed::<u8>(1000)?;
    // SAFETY: each work item writes its own element.
    unsafe { queue.launch(&program.kernel("mark_primes")?, 1000, (&mut is_prime,))? };
    let primes: u8 = queue.read_vec(&is_prime)?.iter().sum();
    assert_eq!(primes, 168);
    println!("{outcome:?} in {time:.1?}; {primes} primes below 1000");
    Ok(outcome)
}
