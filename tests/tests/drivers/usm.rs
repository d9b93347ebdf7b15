//! Intel's unified shared memory on a real driver.

use clbind::*;
use clbind_tests::needs::Need;
use clbind_tests::{DriverTest, TestResult, tests};

pub const TESTS: &[DriverTest] = tests![
    every_kind_starts_zeroed: USM,
    every_kind_takes_the_ordinary_commands: USM,
    elements_of_any_size_are_filled: USM,
    a_map_is_the_memory_itself_after_its_last_command: USM,
    it_is_freed_after_the_kernel_that_uses_it: USM,
];

pub const USM: Need = Need::new("unified shared memory", |driver| {
    driver.advertises("cl_intel_unified_shared_memory")
});

const ADD: &str = "kernel void add(global uint *sum, global const uint *term) {
    sum[get_global_id(0)] += term[get_global_id(0)];
}";

fn for_each_kind(test: fn(&Context, &Queue, UsmKind<'_>) -> TestResult) -> TestResult {
    let queue = Queue::preferred()?;
    let (context, device) = (queue.context()?, queue.device()?);
    [
        UsmKind::Host,
        UsmKind::Device(&device),
        UsmKind::Shared(&device),
    ]
    .into_iter()
    .try_for_each(|kind| test(&context, &queue, kind))
}

fn every_kind_starts_zeroed() -> TestResult {
    for_each_kind(|context, queue, kind| {
        for len in [1, 1001, 4096] {
            // The driver is likely to hand these bytes out again.
            drop(context.usm_from(kind, &vec![0xFFu8; len])?);
            assert_eq!(
                queue.read_vec(&context.usm_zeroed::<u8>(kind, len)?)?,
                vec![0; len]
            );
        }
        Ok(())
    })
}

fn every_kind_takes_the_ordinary_commands() -> TestResult {
    for_each_kind(|context, queue, kind| {
        let add = context.build(ADD, "")?.kernel("add")?;
        let term = context.usm_from(kind, &[1u32, 2, 3, 4, 5])?;
        let mut sum = context.usm_zeroed::<u32>(kind, 5)?;
        queue.write(&mut sum, 1, &[10])?;
        queue.fill(&mut sum, 2..4, 20)?;
        context.queue()?.copy(&term, 2, &mut sum, 4, 1)?;
        // SAFETY: it touches one element of each per work item.
        unsafe { queue.launch(&add, 5, (&mut sum, &term))? };
        assert_eq!(queue.read_vec(&sum)?, [1, 12, 23, 24, 8]);
        assert_eq!(queue.read_async(&sum, 3, vec![0; 2])?.wait()?, [24, 8]);
        Ok(())
    })
}

fn elements_of_any_size_are_filled() -> TestResult {
    for_each_kind(|context, queue, kind| {
        let mut data = context.usm_zeroed::<[u32; 3]>(kind, 20_000)?;
        queue.fill(&mut data, 1.., [1, 2, 3])?;
        assert!(queue.read_vec(&data)? == [vec![[0; 3]], vec![[1, 2, 3]; 19_999]].concat());
        Ok(())
    })
}

fn a_map_is_the_memory_itself_after_its_last_command() -> TestResult {
    for_each_kind(|context, queue, kind| {
        let mut data = context.usm_zeroed::<u32>(kind, 1 << 22)?;
        if matches!(kind, UsmKind::Device(_)) {
            assert_eq!(
                queue.map(&data, ..).unwrap_err().kind(),
                ErrorKind::InvalidInput
            );
            return Ok(());
        }
        let (other, start) = (context.queue()?, data.as_ptr());
        other.fill(&mut data, .., 7)?;
        let mut mapped = queue.map_mut(&mut data, 1..)?;
        assert_eq!(mapped.as_mut_ptr(), start.wrapping_add(1));
        assert!(mapped.iter().rev().all(|&value| value == 7));
        mapped[0] = 8;
        drop(mapped);
        assert_eq!(other.read_vec(&data)?[..3], [7, 8, 7]);
        Ok(())
    })
}

fn it_is_freed_after_the_kernel_that_uses_it() -> TestResult {
    for_each_kind(|context, queue, kind| {
        let add = context.build(ADD, "")?.kernel("add")?;
        let term = context.usm_from(kind, &vec![3u32; 1 << 22])?;
        let mut sum = context.buffer_zeroed::<u32>(1 << 22)?;
        let start = context.user_event()?;
        // SAFETY: it touches one element of each per work item.
        unsafe {
            queue
                .after(&[&start])
                .launch(&add, 1 << 22, (&mut sum, &term))?
        };
        drop(term);
        start.complete()?;
        assert!(queue.read_vec(&sum)?.iter().all(|&value| value == 3));
        Ok(())
    })
}
