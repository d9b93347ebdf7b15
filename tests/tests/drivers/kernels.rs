//! Arguments, their checks, ranges, pipes and native kernels.

use clbind::{ErrorKind::*, *};
use clbind_tests::{DriverTest, TestResult, needs::*, tests};

use crate::common::*;

pub const TESTS: &[DriverTest] = tests![
    a_kernel_without_parameters_links: CL12,
    local_memory_counts_elements,
    a_buffer_may_be_constant_or_absent,
    a_tuple_holds_up_to_32_arguments,
    a_list_is_built_at_run_time,
    a_mismatch_names_kernel_argument_and_both_types: CL12,
    a_forgotten_argument_is_named: CL12,
    bad_sizes_name_the_argument: CL12,
    checks_can_be_skipped: CL12,
    ranges_have_one_to_three_dimensions,
    an_empty_range_runs_nothing,
    a_bad_range_is_an_error,
    a_cloned_kernel_has_arguments_of_its_own,
    the_driver_suggests_a_work_group_size: CL31,
    packets_pass_through_a_pipe: PIPES,
    a_closure_runs_as_a_native_kernel: NATIVE_KERNELS,
];

/// In a program of its own, since on NVIDIA's driver it costs the other kernels their argument info.
fn nothing() -> Result<Kernel> {
    CONTEXT
        .build("kernel void nothing(void) {}", "")?
        .kernel("nothing")
}

fn local_memory_counts_elements() -> TestResult {
    let (queue, mut data) = (CONTEXT.queue()?, CONTEXT.buffer_from(&[1, 2, 3, 4, 5, 6])?);
    launch!(
        queue,
        kernel("reverse_groups"),
        NdRange::new(6).local(3),
        (&mut data, Local::<i32>::new(3))
    )?;
    assert_eq!(queue.read_vec(&data)?, [3, 2, 1, 6, 5, 4]);
    Ok(())
}

fn a_buffer_may_be_constant_or_absent() -> TestResult {
    let (queue, weigh) = (CONTEXT.queue()?, kernel("weigh"));
    let (mut out, weight, present) = (
        CONTEXT.buffer_from(&[0])?,
        CONTEXT.buffer_from(&[6])?,
        CONTEXT.buffer_from(&[7])?,
    );
    for (optional, expected) in [(Some(&present), 42), (None, -6)] {
        launch!(queue, weigh, 1, (&mut out, &weight, Nullable(optional)))?;
        assert_eq!(queue.read_vec(&out)?, [expected]);
    }
    Ok(())
}

fn a_tuple_holds_up_to_32_arguments() -> TestResult {
    let (queue, mut out) = (CONTEXT.queue()?, CONTEXT.buffer_zeroed::<i32>(31)?);
    launch!(queue, nothing()?, 1, ())?;
    #[rustfmt::skip]
    let arguments = (
        &mut out, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
        17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31,
    );
    // SAFETY: the kernel stores its 31 numbers.
    unsafe { queue.launch_task(&kernel("many"), arguments)? };
    assert_eq!(queue.read_vec(&out)?, Vec::from_iter(1..=31));
    Ok(())
}

fn a_list_is_built_at_run_time() -> TestResult {
    let (queue, out, last) = (
        CONTEXT.queue()?,
        CONTEXT.buffer_zeroed::<i32>(31)?,
        30i32.to_ne_bytes(),
    );
    let mut list = ArgList::new();
    list.push(&out);
    for number in 0..30 {
        list.push(number);
    }
    fails(
        launch!(queue, kernel("many"), 1, &list),
        KernelArgument,
        &["takes 32", "got 31"],
    );
    launch!(queue, kernel("many"), 1, &*list.push(Bytes(&last)))?;
    assert_eq!(queue.read_vec(&out)?, Vec::from_iter(0..=30));
    Ok(())
}

fn a_mismatch_names_kernel_argument_and_both_types() -> TestResult {
    let (queue, reverse, add) = (CONTEXT.queue()?, kernel("reverse_groups"), kernel("add"));
    let (ints, floats, (uints, _)) = (
        CONTEXT.buffer_from(&[1])?,
        CONTEXT.buffer_from(&[1.0f32])?,
        counting(1)?,
    );
    let scratch = Local::<i32>::new(1);
    // What was accepted once must not let other types through.
    launch!(queue, add, 1, (&uints, 5u32))?;
    let data = "kernel `reverse_groups`: argument 0 (`data`) is `global int*`, but got";
    let local = "kernel `reverse_groups`: argument 1 (`scratch`) is `local int*`, but got";
    let amount = "kernel `add`: argument 1 (`amount`) is `uint`, but got";
    for (result, parameter, given) in [
        (
            launch!(queue, reverse, 1, (7u64, scratch)),
            data,
            "a value of type `u64`",
        ),
        (
            launch!(queue, reverse, 1, (&floats, scratch)),
            data,
            "a buffer of `f32`",
        ),
        (
            launch!(queue, reverse, 1, (&uints, scratch)),
            data,
            "a buffer of `u32`",
        ),
        (
            launch!(queue, reverse, 1, (Nullable::<f32>(None), scratch)),
            data,
            "a buffer of `f32`",
        ),
        (
            launch!(queue, reverse, 1, (scratch, scratch)),
            data,
            "local memory of `i32`",
        ),
        (
            launch!(queue, reverse, 1, (Bytes(&[1; 8]), scratch)),
            data,
            "a value given as bytes",
        ),
        (
            launch!(queue, reverse, 1, (&ints, &ints)),
            local,
            "a buffer of `i32`",
        ),
        (
            launch!(queue, reverse, 1, (&ints, Local::<u8>::new(4))),
            local,
            "local memory of `u8`",
        ),
        (
            launch!(queue, add, 1, (&uints, 1.0f32)),
            amount,
            "a value of type `f32`",
        ),
        (
            launch!(queue, add, 1, (&uints, [1u32; 2])),
            amount,
            "a value of type `[u32; 2]`",
        ),
        (
            launch!(queue, add, 1, (&uints, Uint2::new([1; 2]))),
            amount,
            "a value of type `uint2`",
        ),
        (
            launch!(queue, add, 1, (&uints, &uints)),
            amount,
            "a buffer of `u32`",
        ),
        (launch!(queue, add, 1, (&uints, &queue)), amount, "a queue"),
    ] {
        assert_eq!(
            fails(result, KernelArgument, &[&format!("{parameter} {given}")]).code(),
            None
        );
    }
    assert_eq!(queue.read_vec(&uints)?, [5]);
    Ok(())
}

fn a_forgotten_argument_is_named() -> TestResult {
    let (queue, data) = (CONTEXT.queue()?, CONTEXT.buffer_from(&[1])?);
    fails(
        launch!(queue, kernel("reverse_groups"), 1, (&data,)),
        KernelArgument,
        &["reverse_groups", "local int* scratch", "got 1"],
    );
    fails(
        launch!(queue, nothing()?, 1, (1,)),
        KernelArgument,
        &["takes 0", "got 1"],
    );
    Ok(())
}

fn bad_sizes_name_the_argument() -> TestResult {
    let (queue, data, reverse) = (
        CONTEXT.queue()?,
        CONTEXT.buffer_from(&[1])?,
        kernel("reverse_groups"),
    );
    let too_many = DEVICE.local_mem_size()? as usize;
    for (len, kind) in [
        (0, InvalidInput),
        (usize::MAX, OutOfBounds),
        (too_many, OutOfBounds),
    ] {
        fails(
            launch!(queue, reverse, 1, (&data, Local::<i32>::new(len))),
            kind,
            &["reverse_groups", "scratch"],
        );
    }
    fails(
        launch!(queue, kernel("add"), 1, (&counting(1)?.0, Bytes(&[1; 3]))),
        KernelArgument,
        &["amount", "3 bytes instead of 4"],
    );
    Ok(())
}

fn checks_can_be_skipped() -> TestResult {
    let (queue, mut add, mut signed) = (
        CONTEXT.queue()?,
        kernel("add"),
        CONTEXT.buffer_from(&[5i32])?,
    );
    fails(
        launch!(queue, add, 1, (&mut signed, -7i32)),
        KernelArgument,
        &["`i32`"],
    );
    add.skip_argument_checks();
    launch!(queue, add, 1, (&mut signed, -7i32))?;
    assert_eq!(queue.read_vec(&signed)?, [-2]);
    fails(
        launch!(queue, add, 1, (&mut signed,)),
        KernelArgument,
        &["takes 2"],
    );
    Ok(())
}

/// Checks the ids of a launch, and gives its work-group size.
fn check_ids(
    work: impl WorkSize,
    dimensions: u32,
    size: [u32; 3],
    offset: [u32; 3],
) -> TestResult<[u32; 4]> {
    let [width, height, depth] = size;
    let len = width * height * depth;
    let (queue, mut ids, mut groups) = (
        CONTEXT.queue()?,
        CONTEXT.buffer_zeroed::<Uint4>(len as usize)?,
        CONTEXT.buffer_zeroed::<Uint4>(len as usize)?,
    );
    launch!(queue, kernel("place"), work, (&mut ids, &mut groups))?;
    let id = |i| {
        Uint4::new([
            offset[0] + i % width,
            offset[1] + i / width % height,
            offset[2] + i / width / height,
            dimensions,
        ])
    };
    assert_eq!(queue.read_vec(&ids)?, Vec::from_iter((0..len).map(id)));
    Ok(*queue.read_vec(&groups)?[0])
}

fn ranges_have_one_to_three_dimensions() -> TestResult {
    check_ids(5, 1, [5, 1, 1], [0; 3])?;
    check_ids(
        NdRange::new([5, 1]).offset([10, 20]),
        2,
        [5, 1, 1],
        [10, 20, 0],
    )?;
    let work = NdRange::new([4, 6, 2]).local([2, 3, 1]).offset([1, 2, 3]);
    assert_eq!(check_ids(work, 3, [4, 6, 2], [1, 2, 3])?, [2, 3, 1, 0]);
    Ok(())
}

fn an_empty_range_runs_nothing() -> TestResult {
    let (queue, (mut buffer, numbers)) = (CONTEXT.queue()?, counting(2)?);
    launch!(
        queue.with_event(),
        kernel("add"),
        [2, 0],
        (&mut buffer, 1u32)
    )?
    .wait()?;
    assert_eq!(queue.read_vec(&buffer)?, numbers);
    Ok(())
}

fn a_bad_range_is_an_error() -> TestResult {
    let (queue, nothing) = (CONTEXT.queue()?, nothing()?);
    fails(
        launch!(queue, nothing, NdRange::new(4).local(0), ()),
        InvalidInput,
        &["zero"],
    );
    fails(
        launch!(queue, nothing, NdRange::new(4).offset(usize::MAX), ()),
        OutOfBounds,
        &["overflow"],
    );
    let huge = 2 * DEVICE.max_work_group_size()?;
    let code = launch!(queue, nothing, NdRange::new(huge).local(huge), ())
        .unwrap_err()
        .code();
    assert!(
        matches!(
            code,
            Some(ErrorCode::INVALID_WORK_GROUP_SIZE | ErrorCode::INVALID_WORK_ITEM_SIZE)
        ),
        "{code:?}"
    );
    Ok(())
}

fn a_cloned_kernel_has_arguments_of_its_own() -> TestResult {
    let (queue, add, (mut buffer, _)) = (CONTEXT.queue()?, kernel("add"), counting(1)?);
    let early = add.try_clone()?;
    launch!(queue, add, 1, (&counting(1)?.0, 1u32))?;
    queue.finish()?;
    let late = add.try_clone()?;
    drop(add);
    launch!(queue, early, 1, (&mut buffer, 10u32))?;
    launch!(queue, late, 1, (&mut buffer, 100u32))?;
    assert_eq!(queue.read_vec(&buffer)?, [110]);
    Ok(())
}

fn the_driver_suggests_a_work_group_size() -> TestResult {
    let (queue, ids) = (CONTEXT.queue()?, CONTEXT.buffer_zeroed::<Uint4>(64)?);
    // SAFETY: the arguments fit.
    let size = unsafe { queue.suggested_local_size(&kernel("place"), [16, 4], (&ids, &ids))? };
    assert_eq!(
        check_ids([16, 4], 2, [16, 4, 1], [0; 3])?[..3],
        size.map(|size| size as u32)
    );
    Ok(())
}

fn packets_pass_through_a_pipe() -> TestResult {
    let source = "
        kernel void produce(write_only pipe int out) { for (int n = 1; n <= 4; n++) { int square = n * n; write_pipe(out, &square); } }
        kernel void consume(read_only pipe int in, global int *out) { for (int n; read_pipe(in, &n) == 0;) *out++ = n; }";
    let (program, first, second) = (
        CONTEXT.build(source, "-cl-std=CL2.0")?,
        CONTEXT.queue()?,
        CONTEXT.queue()?,
    );
    let (pipe, mut out) = (CONTEXT.pipe::<i32>(8)?, CONTEXT.buffer_zeroed::<i32>(8)?);
    assert_eq!((pipe.packet_size()?, pipe.max_packets()?), (4, 8));
    let produce = program.kernel("produce")?;
    fails(
        launch!(first, produce, 1, (&CONTEXT.pipe::<f32>(8)?,)),
        KernelArgument,
        &["`pipe int`", "a pipe of `f32`"],
    );
    fails(
        launch!(first, produce, 1, (&out,)),
        KernelArgument,
        &["`pipe int`", "a buffer"],
    );
    launch!(first, produce, 1, (&pipe,))?;
    launch!(second, program.kernel("consume")?, 1, (&pipe, &mut out))?;
    assert_eq!(second.read_vec(&out)?, [1, 4, 9, 16, 0, 0, 0, 0]);
    fails(CONTEXT.pipe::<i32>(0), InvalidInput, &["empty"]);
    Ok(())
}

fn a_closure_runs_as_a_native_kernel() -> TestResult {
    let (queue, a, b) = (
        CONTEXT.queue()?,
        CONTEXT.buffer_from(&[1, 2])?,
        CONTEXT.buffer_from(&[3])?,
    );
    let (sender, ran) = std::sync::mpsc::channel();
    // SAFETY: the closures stay within the buffers, and call nothing of OpenCL.
    let event = unsafe {
        queue.launch_native::<i32>(&[], move |none| sender.send(none.len()).unwrap())?;
        queue.launch_native(&[&a, &b], |buffers| *buffers[0].add(1) *= *buffers[1])?
    };
    assert_eq!(event.command_type()?, CommandType::NATIVE_KERNEL);
    assert_eq!(queue.read_vec(&a)?, [1, 6]);
    // The list ends only once the closure has been dropped.
    assert_eq!(Vec::from_iter(ran), [0]);
    Ok(())
}

fn a_kernel_without_parameters_links() -> TestResult {
    let program = CONTEXT.program("kernel void nothing(void) {}")?;
    program.compile(&[], "", &[])?;
    let kernel = CONTEXT.link(&[], "", &[&program])?.kernel("nothing")?;
    let event = launch!(CONTEXT.queue()?.with_event(), kernel, 1, ())?;
    event.wait()?;
    assert_eq!(event.command_type()?, CommandType::NDRANGE_KERNEL);
    Ok(())
}
