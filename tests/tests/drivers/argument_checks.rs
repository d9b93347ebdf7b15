//! Arguments are checked however the program was made, and for every built-in type.

use clbind::{ErrorKind::*, *};
use clbind_tests::{DriverTest, TestResult, needs::*, tests};

use crate::common::*;
use crate::programs::{STORE, compiled};

pub const TESTS: &[DriverTest] = tests![
    after_a_link_and_through_binaries: CL12,
    built_in_types_that_rust_lacks_are_checked_by_size: CL12,
    loosely_aligned_host_memory_is_refused: CL12,
];

fn after_a_link_and_through_binaries() -> TestResult {
    let unit = compiled(STORE, "-DVALUE=1", &[])?;
    let library = CONTEXT.link(&[], "-create-library", &[&unit])?;
    let floats = CONTEXT.buffer_zeroed::<f32>(1)?;
    for program in [
        CONTEXT.link(&[], "", &[&unit])?,
        CONTEXT.link(&[], "", &[&library])?,
        CONTEXT
            .build(STORE, "-DVALUE=1")?
            .clone_through_binaries()?
            .0,
    ] {
        let launched = launch!(CONTEXT.queue()?, program.kernel("store")?, 1, (&floats,));
        fails(launched, KernelArgument, &["`out`", "uint*"]);
    }
    Ok(())
}

fn built_in_types_that_rust_lacks_are_checked_by_size() -> TestResult {
    let source = "kernel void sizes(global size_t *a) {} kernel void halves(global half *a) {}";
    let program = CONTEXT.build(source, "")?;
    let queue = CONTEXT.queue()?;
    let bytes = CONTEXT.buffer_zeroed::<u8>(8)?;
    for name in ["sizes", "halves"] {
        fails(
            launch!(queue, program.kernel(name)?, 1, (&bytes,)),
            KernelArgument,
            &[name],
        );
    }
    launch!(
        queue,
        program.kernel("sizes")?,
        1,
        (&bytes.clone().cast::<usize>()?,)
    )?;
    launch!(
        queue,
        program.kernel("halves")?,
        1,
        (&bytes.cast::<u16>()?,)
    )?;
    Ok(queue.finish()?)
}

fn loosely_aligned_host_memory_is_refused() -> TestResult {
    /// Floats that start 16 bytes past a multiple of 128.
    struct Floats(Vec<f32>);
    impl AsMut<[f32]> for Floats {
        fn as_mut(&mut self) -> &mut [f32] {
            let start = self.0.as_ptr().align_offset(128) + 4;
            &mut self.0[start..start + 64]
        }
    }
    let floats = CONTEXT
        .allocate(MemFlags::READ_WRITE)
        .buffer_in(Floats(vec![1.0; 128]))?;
    fails(
        floats.clone().cast::<Float16>(),
        InvalidInput,
        &["aligned to 16", "64"],
    );
    floats.clone().cast::<Float4>()?;
    let program = CONTEXT.build("kernel void twice(global float16 *p) { *p *= 2.0f; }", "")?;
    let arrays = floats.cast::<[f32; 16]>()?;
    let launched = launch!(CONTEXT.queue()?, program.kernel("twice")?, 1, (&arrays,));
    fails(launched, KernelArgument, &["not aligned to 64"]);
    Ok(())
}
