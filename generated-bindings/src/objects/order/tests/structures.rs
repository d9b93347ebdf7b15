//! The data structures, apart from ordering.

use super::super::range_map::RangeMap;
use super::super::spin_mutex::SpinMutex;
use super::driver::Driver;

#[test]
fn a_range_map_matches_an_array_and_has_no_more_runs_than_it_needs() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut map = RangeMap::<u8>::new(20);
    let mut array = [0; 20];
    for _ in 0..2000 {
        let start = rng.usize(..20);
        let bytes = start..rng.usize(start + 1..=20);
        let value = rng.u8(..3);
        let mut found = Vec::new();
        for run in map.select(&bytes) {
            found.extend(run.bytes.clone().map(|byte| (byte, run.value)));
            run.value = value;
        }
        assert_eq!(
            found,
            Vec::from_iter(bytes.clone().map(|byte| (byte, array[byte])))
        );
        array[bytes.clone()].fill(value);
        map.merge(&bytes);
        assert!(map.select(&(start..start)).is_empty());
        assert_eq!(map.len(), array.chunk_by(u8::eq).count());
    }
}

#[test]
fn a_spin_mutex_admits_one_thread_at_a_time() {
    let mutex = SpinMutex::new(0);
    let held = mutex.lock();
    assert!(mutex.try_lock().is_none());
    drop(held);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for _ in 0..200 {
                    let mut count = mutex.lock();
                    let before = *count;
                    std::thread::yield_now();
                    *count = before + 1;
                }
            });
        }
    });
    assert_eq!(mutex.try_lock().as_deref(), Some(&800));
}

#[test]
fn trackers_overlap_by_their_bytes_in_one_allocation() {
    let driver = Driver::new();
    let whole = driver.memory(64);
    let [front, back] = [0..32, 32..64].map(|bytes| whole.view(bytes, None));
    assert!(whole.aliases(&back) && !front.aliases(&back) && !whole.aliases(&driver.memory(64)));
    assert!(
        back.overlaps(&(0..2), &whole, &(33..40)) && !back.overlaps(&(0..2), &whole, &(34..40))
    );
    assert_eq!(
        (back.size(), back.view(8..16, None).bytes()),
        (32, &(40..48))
    );
}

#[test]
fn a_biased_lock_is_free_for_its_first_queue_until_a_second_comes() {
    let driver = super::driver::Driver::new();
    let [first, second] = [driver.queue(), driver.queue()];
    let lock = super::super::BiasedLock::new();
    assert!(!lock.has_admitted(&first));
    assert_eq!(lock.if_unused(|| 1), Some(1));

    lock.admit(&first);
    lock.admit(&first);
    assert!(lock.has_admitted(&first) && !lock.has_admitted(&second));
    assert!(lock.lock_in_call().is_none());
    assert_eq!(lock.if_unused(|| 1), None);

    lock.admit(&second);
    assert!(lock.has_admitted(&first) && lock.has_admitted(&second));
    assert!(lock.lock_in_call().is_some());
    assert!(super::super::BiasedLock::new().lock().is_some());
}
