//! Shared virtual memory.

use clbind::{ErrorKind::*, KernelExecInfo, MemFlags, MemMigrationFlags, Svm};
use clbind_tests::{DriverTest, TestResult, needs::*, tests};

use crate::buffers::check_fill;
use crate::common::*;

pub const TESTS: &[DriverTest] = tests![
    coarse_grained_memory_takes_every_command: SVM,
    fine_grained_memory_takes_every_command: FINE_SVM,
    memory_that_was_never_written_reads_as_zeros: SVM,
    fills_take_elements_of_any_size: SVM,
    the_free_comes_after_the_kernel: SVM,
    a_kernel_follows_stored_pointers: SVM,
    migration_keeps_the_content: SVM + CL21,
    bad_sizes_are_refused: SVM,
    a_parameter_takes_shared_memory_and_buffers_in_turn: SVM,
    threads_allocate_and_free: SVM + THREADS,
];

fn takes_every_command(mut svm: Svm<u32>) -> TestResult {
    let (queue, other) = (CONTEXT.queue()?, CONTEXT.queue()?);
    queue.write(&mut svm, 1, &[10, 20])?;
    other.copy(&CONTEXT.svm_from(&[1, 2, 3])?, 1, &mut svm, 3, 2)?;
    queue.fill(&mut svm, 5.., 7)?;
    other.map_mut(&mut svm, ..2)?[0] = 99;
    launch!(queue, kernel("add"), 6, (&mut svm, 100u32))?;
    assert_eq!(*other.map(&svm, 1..)?, [110, 120, 102, 103, 107]);
    assert_eq!(queue.read_async(&svm, 0, vec![0; 2])?.wait()?, [199, 110]);
    Ok(())
}

fn coarse_grained_memory_takes_every_command() -> TestResult {
    takes_every_command(CONTEXT.svm_zeroed(6)?)
}

fn fine_grained_memory_takes_every_command() -> TestResult {
    takes_every_command(
        CONTEXT.svm_with(6, MemFlags::READ_WRITE | MemFlags::SVM_FINE_GRAIN_BUFFER)?,
    )
}

fn memory_that_was_never_written_reads_as_zeros() -> TestResult {
    for len in [1, 1001, 1 << 16] {
        drop(CONTEXT.svm_from(&vec![0xABu8; len])?);
        assert_same(
            &CONTEXT.queue()?.read_vec(&CONTEXT.svm_zeroed::<u8>(len)?)?,
            &vec![0; len],
            len,
        );
    }
    Ok(())
}

fn fills_take_elements_of_any_size() -> TestResult {
    check_fill(CONTEXT.svm_zeroed(50_000)?, [1u8, 2, 3])?;
    check_fill(CONTEXT.svm_zeroed(9)?, [1u64, 2, 3, 4])
}

fn the_free_comes_after_the_kernel() -> TestResult {
    // Large enough that a free gives the pages back, so that a late kernel would fault.
    const LEN: usize = 1 << 18;
    let (queue, add_from) = (CONTEXT.queue()?, kernel("add_from"));
    for held_back in [false, true] {
        let (svm, mut sums) = (
            CONTEXT.svm_from(&vec![3u32; LEN])?,
            CONTEXT.buffer_zeroed::<u32>(LEN)?,
        );
        let start = CONTEXT.user_event()?;
        if held_back {
            queue.after(&[&start]).barrier()?;
        }
        launch!(queue, kernel("add_slowly"), 1, (&mut sums, 100_000u32))?;
        launch!(queue, add_from, LEN, (&mut sums, &svm))?;
        drop(svm);
        let _may_reuse_it = CONTEXT.svm_from(&vec![9u32; LEN])?;
        start.complete()?;
        assert_same(&queue.read_vec(&sums)?[1..], &vec![3; LEN - 1], held_back);
    }
    Ok(())
}

fn a_kernel_follows_stored_pointers() -> TestResult {
    let source = "kernel void follow(global ulong *link) { *link = *(global uint *)*link; }";
    let (queue, mut follow) = (
        CONTEXT.queue()?,
        CONTEXT.build(source, "")?.kernel("follow")?,
    );
    let target = CONTEXT.svm_from(&[77u32])?;
    let mut link = CONTEXT.svm_from(&[target.as_ptr() as u64])?;
    // SAFETY: these are pointers to shared memory, which outlives the launch.
    unsafe { follow.set_exec_info(KernelExecInfo::SVM_PTRS, &[target.as_ptr()])? };
    launch!(queue, follow, 1, (&mut link,))?;
    assert_eq!(queue.read_vec(&link)?, [77]);
    Ok(())
}

fn migration_keeps_the_content() -> TestResult {
    let (queue, svm) = (CONTEXT.queue()?, CONTEXT.svm_from(&[1u8, 2, 3])?);
    queue.migrate_svm(&svm, MemMigrationFlags::HOST)?;
    queue
        .with_event()
        .migrate_svm(&svm, MemMigrationFlags::empty())?
        .wait()?;
    assert_eq!(queue.read_vec(&svm)?, [1, 2, 3]);
    Ok(())
}

fn bad_sizes_are_refused() -> TestResult {
    fails(CONTEXT.svm_zeroed::<()>(1), InvalidInput, &["empty"]);
    fails(
        CONTEXT.svm_zeroed::<u32>(usize::MAX),
        OutOfBounds,
        &["overflows"],
    );
    assert!(CONTEXT.svm_zeroed::<u8>(isize::MAX as usize).is_err());
    let mut svm = CONTEXT.svm_zeroed::<u32>(2)?;
    fails(
        CONTEXT.queue()?.write(&mut svm, 1, &[1, 2]),
        OutOfBounds,
        &["do not fit in 2"],
    );
    fails(
        new_context()?.queue()?.read_vec(&svm),
        ContextMismatch,
        &["another context"],
    );
    Ok(())
}

fn a_parameter_takes_shared_memory_and_buffers_in_turn() -> TestResult {
    let queue = CONTEXT.queue()?;
    let add = kernel("add");
    let svm = CONTEXT.svm_from(&[0u32])?;
    let buffer = CONTEXT.buffer_from(&[0u32])?;
    for _ in 0..3 {
        launch!(queue, add, 1, (&svm, 1u32))?;
        launch!(queue, add, 1, (&buffer, 10u32))?;
    }
    assert_eq!(
        [queue.read_vec(&svm)?, queue.read_vec(&buffer)?],
        [[3], [30]]
    );
    Ok(())
}

fn threads_allocate_and_free() -> TestResult {
    std::thread::scope(|scope| {
        for value in 0..4u8 {
            scope.spawn(move || {
                let queue = CONTEXT.queue().unwrap();
                for _ in 0..10 {
                    let svm = CONTEXT.svm_from(&[value; 1000]).unwrap();
                    assert_eq!(queue.read_vec(&svm).unwrap(), [value; 1000]);
                }
            });
        }
    });
    Ok(())
}
