//! Staged transfers, pinned vectors and the pool, with staging forced on whatever the device.

use std::thread;

use clbind::{Context, Queue, Result, Staging, Storage};
use clbind_tests::{DriverTest, TestResult, needs::*, tests};

use crate::common::{THREADS, new_context};

pub const TESTS: &[DriverTest] = tests![
    buffers_get_every_byte: THREADS,
    shared_memory_gets_every_byte: SVM,
    reads_are_never_torn: THREADS,
    pinned_vectors_go_both_ways: THREADS,
    pooled_buffers_are_zeroed_each_time: THREADS,
];

const MIB: usize = 1 << 20;

fn open() -> Result<(Context, Queue)> {
    let context = new_context()?;
    context.set_staging(Staging::Always);
    let queue = context.queue()?;
    Ok((context, queue))
}

/// Writes and reads odd ranges of zeroed `memory`, checked by transfers with events, which are plain.
fn exercise(queue: &Queue, mut memory: impl Storage<Element = u8>) -> TestResult {
    let mut model = queue.read_vec(&memory)?;
    let source = Vec::from_iter(1..=251).repeat(model.len() / 251 + 2);
    let mut out = vec![0; model.len()];
    let ranges = [
        (0, 4 * MIB),
        (3, 4 * MIB + 1),
        (4097, 9 * MIB - 1),
        (1, 35 * MIB + 63),
    ];
    for (shift, (offset, len)) in ranges.into_iter().enumerate() {
        let data = &source[shift..][..len];
        queue.write(&mut memory, offset, data)?;
        model[offset..][..len].copy_from_slice(data);
        queue.with_event().read(&memory, 0, &mut out)?;
        assert!(out == model, "writing {len} at {offset}");

        out.fill(0);
        queue.read(&memory, offset, &mut out[shift..][..len])?;
        assert!(&out[shift..][..len] == data, "reading {len} at {offset}");
        assert_eq!(out[shift + len], 0);
    }
    assert!(queue.read_vec(&memory)? == model);
    Ok(())
}

fn buffers_get_every_byte() -> TestResult {
    let (context, queue) = open()?;
    exercise(&queue, context.buffer_from(&vec![0; 36 * MIB])?)
}

fn shared_memory_gets_every_byte() -> TestResult {
    let (context, queue) = open()?;
    exercise(&queue, context.svm_zeroed(36 * MIB)?)
}

fn reads_are_never_torn() -> TestResult {
    let (context, queue) = open()?;
    let buffer = context.buffer_zeroed::<u8>(6 * MIB)?;
    thread::scope(|scope| {
        for (value, queue) in [(1, queue.clone()), (2, context.queue()?)] {
            let (mut buffer, data) = (buffer.clone(), vec![value; 6 * MIB]);
            scope.spawn(move || (0..20).for_each(|_| queue.write(&mut buffer, 0, &data).unwrap()));
        }
        for _ in 0..20 {
            let read = queue.read_vec(&buffer)?;
            assert!(read[1..] == read[..read.len() - 1]);
        }
        Ok(())
    })
}

fn pinned_vectors_go_both_ways() -> TestResult {
    let (context, queue) = open()?;
    let data = Vec::from_iter(0..MIB as u32 + 3);
    let mut buffer = context.buffer_zeroed(data.len())?;
    queue
        .write_async(&mut buffer, 0, context.pinned_from(&data)?)?
        .wait()?;
    let mut host = queue
        .read_async(&buffer, 0, context.pinned_zeroed(data.len())?)?
        .wait()?;
    assert!(*host == data);
    host.reverse();
    queue.write(&mut buffer, 0, &host)?;
    let read = queue.read_vec(&buffer)?;
    drop((context, queue, buffer));
    assert!(*host == read && read[0] == MIB as u32 + 2);
    Ok(())
}

fn pooled_buffers_are_zeroed_each_time() -> TestResult {
    let (context, queue) = open()?;
    let (pool, other) = (context.pool(MIB), context.queue()?);
    for len in (1000..1024).rev() {
        let mut buffer = pool.buffer_zeroed::<u32>(&queue, len)?;
        assert_eq!(other.read_vec(&buffer)?, vec![0; len]);
        other.fill(&mut buffer, .., 7)?;
        other.finish()?;
    }
    assert!(pool.size() < 24 * 4096, "nothing was used again");
    Ok(())
}
