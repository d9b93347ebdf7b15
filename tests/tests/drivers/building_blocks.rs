//! What a library is built from: shared kernels, empty memory, its own argument types, and a host's handles.

use std::sync::Arc;
use std::thread;

use clbind::*;
use clbind_tests::{DriverTest, TestResult, needs::*, tests};

use crate::common::*;

pub const TESTS: &[DriverTest] = tests![
    threads_share_a_kernel_and_keep_their_arguments: THREADS,
    a_kernel_may_be_borrowed_mutably,
    one_buffer_can_be_every_argument,
    copy_within_is_like_that_of_a_slice,
    copy_within_takes_shared_memory: SVM,
    empty_buffers_take_every_command,
    empty_shared_memory_takes_every_command: SVM,
    elements_of_no_size_are_refused_even_for_empty_memory,
    arguments_come_in_every_form,
    a_char_pointer_takes_bytes,
    images_and_samplers_behind_a_typedef_work_or_are_refused: IMAGES + CL12,
    types_have_their_names_in_opencl_c,
    a_buffer_starts_filled_or_as_a_copy,
    a_range_is_rounded_up_to_its_groups,
    a_required_size_is_used_when_none_is_given,
    objects_are_wrapped_from_their_handles_alone,
    devices_and_platforms_print_their_names,
];

fn build(source: &str) -> Result<Kernel> {
    CONTEXT.build(source, "")?.kernel("k")
}

fn threads_share_a_kernel_and_keep_their_arguments() -> TestResult {
    let add = kernel("add");
    let shared = CONTEXT.queue()?;
    let work = |amount: u32| -> Result<()> {
        let own = CONTEXT.queue()?;
        let queue = if amount.is_multiple_of(2) {
            &own
        } else {
            &shared
        };
        let mut sums = CONTEXT.buffer_zeroed::<u32>(4)?;
        for _ in 0..500 {
            launch!(queue, add, 4, (&mut sums, amount))?;
        }
        assert_eq!(queue.read_vec(&sums)?, [500 * amount; 4]);
        Ok(())
    };
    thread::scope(|scope| {
        let threads = [1, 2, 3, 4].map(|amount| scope.spawn(move || work(amount)));
        threads
            .into_iter()
            .try_for_each(|thread| thread.join().unwrap())
    })?;
    Ok(())
}

#[allow(clippy::unnecessary_mut_passed)]
fn a_kernel_may_be_borrowed_mutably() -> TestResult {
    let queue = CONTEXT.queue()?;
    let (mut data, _) = counting(1)?;
    let guarded = std::sync::Mutex::new(kernel("add"));
    // SAFETY: the one work item touches the one element.
    unsafe {
        queue.launch(&mut kernel("add"), 1, (&mut data, 1u32))?;
        queue.launch(&mut guarded.lock().unwrap(), 1, (&mut data, 2u32))?;
    }
    assert_eq!(queue.read_vec(&data)?, [3]);
    Ok(())
}

fn one_buffer_can_be_every_argument() -> TestResult {
    let (data, _) = counting(3)?;
    launch!(CONTEXT.queue()?, kernel("add_from"), 3, (&data, &data))?;
    assert_eq!(CONTEXT.queue()?.read_vec(&data)?, [0, 2, 4]);
    Ok(())
}

fn check_copy_within<S: Storage<Element = u32>>(make: impl Fn(&[u32]) -> Result<S>) -> TestResult {
    let queue = CONTEXT.queue()?;
    let mut expected = Vec::from_iter(0..20_000);
    let mut data = make(&expected)?;
    for (source, target) in [
        (0..5, 10),
        (0..19_999, 1),
        (7..20_000, 0),
        (3..9, 3),
        (4..4, 20_000),
    ] {
        queue.copy_within(&mut data, source.clone(), target)?;
        expected.copy_within(source.clone(), target);
        assert_same(&queue.read_vec(&data)?, &expected, source);
    }
    fails(
        queue.copy_within(&mut data, .., 1),
        ErrorKind::OutOfBounds,
        &["20000"],
    );
    Ok(())
}

fn copy_within_is_like_that_of_a_slice() -> TestResult {
    check_copy_within(|data| CONTEXT.buffer_from(data))
}

fn copy_within_takes_shared_memory() -> TestResult {
    check_copy_within(|data| CONTEXT.svm_from(data))
}

fn check_empty<S: Storage<Element = u32>>(mut data: S, mut other: S) -> TestResult
where
    for<'a> &'a S: KernelArg,
{
    let optional = build("kernel void k(global uint *out, global const uint *none) { *out = 7; }")?;
    for queue in [CONTEXT.queue()?, CONTEXT.queue()?] {
        queue.write(&mut data, 0, &[])?;
        queue.with_event().read(&data, 0, &mut [])?.wait()?;
        queue.fill(&mut data, .., 1)?;
        queue.copy(&data, 0, &mut other, 0, 0)?;
        queue.copy_within(&mut data, .., 0)?;
        assert!(queue.read_async(&data, 0, Vec::new())?.wait()?.is_empty());
        assert!(queue.read_vec(&data)?.is_empty());
        assert!(queue.map(&data, ..)?.is_empty());
        queue.map_mut(&mut data, ..)?.unmap()?.wait()?;
        launch!(queue, kernel("add"), 0, (&data, 1u32))?;
        fails(
            queue.write(&mut data, 0, &[1]),
            ErrorKind::OutOfBounds,
            &["in 0"],
        );

        let mut out = CONTEXT.buffer_zeroed::<u32>(1)?;
        launch!(queue, optional, 1, (&mut out, &data))?;
        assert_eq!(queue.read_vec(&out)?, [7]);
    }
    Ok(())
}

fn empty_buffers_take_every_command() -> TestResult {
    let queue = CONTEXT.queue()?;
    let allocator = CONTEXT.allocate(MemFlags::READ_ONLY);
    for empty in [
        CONTEXT.buffer_from::<u32>(&[])?,
        CONTEXT.buffer_filled(0, 1)?,
        allocator.buffer_in(Vec::new())?,
        CONTEXT.pool(1 << 20).buffer_zeroed(&queue, 0)?,
        counting(3)?.0.sub_buffer(3..)?,
        queue.duplicate(&CONTEXT.buffer_zeroed(0)?)?,
        CONTEXT.buffer_zeroed::<Float4>(0)?.cast()?,
    ] {
        assert!(empty.is_empty() && empty.sub_buffer(..)?.is_empty());
        check_empty(empty, CONTEXT.buffer_zeroed(0)?)?;
    }
    assert!(CONTEXT.pinned_zeroed::<Double16>(0)?.is_empty());
    assert!(CONTEXT.pinned_from::<u8>(&[])?.is_empty());
    Ok(())
}

fn empty_shared_memory_takes_every_command() -> TestResult {
    let empty = CONTEXT.svm_from(&[])?;
    assert!(empty.is_empty());
    check_empty(empty, CONTEXT.svm_zeroed(0)?)
}

fn elements_of_no_size_are_refused_even_for_empty_memory() -> TestResult {
    fails(
        CONTEXT.buffer_zeroed::<()>(0),
        ErrorKind::InvalidInput,
        &["0 bytes"],
    );
    fails(
        CONTEXT.buffer_zeroed::<u8>(0)?.cast::<()>(),
        ErrorKind::InvalidInput,
        &["0 bytes"],
    );
    Ok(())
}

fn arguments_come_in_every_form() -> TestResult {
    struct Counters(Buffer<u32>);
    impl KernelArg for &Counters {
        fn as_arg(&self) -> Arg<'_> {
            Arg::from(&self.0)
        }
    }
    struct Amount(u32);
    impl KernelArg for Amount {
        fn as_arg(&self) -> Arg<'_> {
            Arg::value(&self.0)
        }
    }
    fn pass_on(queue: &Queue, arguments: impl KernelArgs) -> Result<()> {
        launch!(queue, kernel("add"), 2, arguments)
    }

    let queue = CONTEXT.queue()?;
    let add = Arc::new(kernel("add"));
    let counters = Counters(counting(2)?.0);
    let shared = Arc::new(counters.0.clone());
    pass_on(&queue, (&counters, Amount(1)))?;
    launch!(queue, add, 2, (&shared, &10u32))?;
    launch!(queue, add, 2, (shared.clone(), Amount(100)))?;
    let mut list = ArgList::new();
    list.push(&shared).push(&1000u32);
    pass_on(&queue, &list)?;
    assert_eq!(CONTEXT.queue()?.read_vec(&*shared)?, [1111, 1112]);

    let wrong = launch!(queue, add, 2, (&counters, &1.0f32));
    fails(wrong, ErrorKind::KernelArgument, &["amount", "f32"]);
    Ok(())
}

fn images_and_samplers_behind_a_typedef_work_or_are_refused() -> TestResult {
    let queue = CONTEXT.queue()?;
    let image = CONTEXT.image_from(crate::images::BYTES, [1, 1], &[7u8; 4])?;
    let sampler = CONTEXT.sampler(false, AddressingMode::CLAMP_TO_EDGE, FilterMode::NEAREST)?;
    for parameters in [
        "Picture image, sampler_t sampler",
        "image2d_t image, Sampling sampler",
    ] {
        let kernel = build(&format!(
            "typedef image2d_t Picture;
            typedef sampler_t Sampling;
            kernel void k(global uint *out, {parameters}) {{ *out = read_imageui(image, sampler, (int2)(5, 0)).x; }}"
        ))?;
        let mut out = CONTEXT.buffer_zeroed::<u32>(1)?;
        match launch!(queue, kernel, 1, (&mut out, &image, &sampler)) {
            Ok(()) => assert_eq!(queue.read_vec(&out)?, [7], "{parameters}"),
            refused => drop(fails(refused, ErrorKind::Unsupported, &["typedef"])),
        }
    }
    Ok(())
}

fn a_char_pointer_takes_bytes() -> TestResult {
    let upper = build("kernel void k(global char *text) { text[get_global_id(0)] -= 32; }")?;
    let queue = CONTEXT.queue()?;
    let mut text = CONTEXT.buffer_from(b"abc")?;
    launch!(queue, upper, 3, (&mut text,))?;
    assert_eq!(queue.read_vec(&text)?, b"ABC");
    Ok(())
}

fn types_have_their_names_in_opencl_c() -> TestResult {
    fn doubled<T: OpenClType>(value: T) -> Result<T> {
        let source = "kernel void k(global T *out, T value) { *out = value + value; }";
        let kernel = CONTEXT
            .build(source, &format!("-D T={}", T::NAME))?
            .kernel("k")?;
        let queue = CONTEXT.queue()?;
        let mut out = CONTEXT.buffer_zeroed::<T>(1)?;
        launch!(queue, kernel, 1, (&mut out, value))?;
        Ok(queue.read_vec(&out)?[0])
    }
    assert_eq!(doubled(100u8)?, 200);
    assert_eq!(doubled(-4i64)?, -8);
    assert_eq!(
        doubled(Float3::from([1.0, 2.0, 3.0]))?.to_array(),
        [2.0, 4.0, 6.0]
    );
    assert_eq!(<[u16; 16]>::from(doubled(Ushort16::splat(4))?), [8; 16]);
    Ok(())
}

fn a_buffer_starts_filled_or_as_a_copy() -> TestResult {
    let queue = CONTEXT.queue()?;
    for len in [1, 100_003] {
        let mut filled = CONTEXT.buffer_filled(len, [1u8, 2, 3])?;
        let copy = queue.duplicate(&filled)?;
        queue.fill(&mut filled, .., [0; 3])?;
        assert_same(
            &CONTEXT.queue()?.read_vec(&copy)?,
            &vec![[1, 2, 3]; len],
            len,
        );
    }
    Ok(())
}

/// The global size and the work-group size, each in two dimensions, that a launch over `work` gets.
fn sizes(attribute: &str, work: impl WorkSize) -> Result<Vec<u32>> {
    let kernel = build(&format!(
        "kernel {attribute} void k(global uint4 *out) {{
            if (get_global_id(0) + get_global_id(1) == 0)
                *out = (uint4)(get_global_size(0), get_global_size(1), get_local_size(0), get_local_size(1));
        }}"
    ))?;
    let queue = CONTEXT.queue()?;
    let mut out = CONTEXT.buffer_zeroed::<Uint4>(1)?;
    launch!(queue, kernel, work, (&mut out,))?;
    queue.read_vec(&out.cast()?)
}

fn a_range_is_rounded_up_to_its_groups() -> TestResult {
    assert_eq!(
        sizes("", NdRange::new([17, 8]).local([8, 4]).rounded_up())?,
        [24, 8, 8, 4]
    );
    assert_eq!(sizes("", NdRange::new(0).rounded_up().local(8))?, [0; 4]);
    let too_many = sizes("", NdRange::new(usize::MAX).local(8).rounded_up());
    fails(too_many, ErrorKind::OutOfBounds, &["rounded up"]);
    Ok(())
}

fn a_required_size_is_used_when_none_is_given() -> TestResult {
    let required = "__attribute__((reqd_work_group_size(4, 2, 1)))";
    assert_eq!(sizes(required, [16, 16])?, [16, 16, 4, 2]);
    assert_eq!(
        sizes(required, NdRange::new([5, 5]).rounded_up())?,
        [8, 6, 4, 2]
    );
    fails(sizes(required, 16), ErrorKind::Driver, &["[4, 2, 1]"]);
    Ok(())
}

fn objects_are_wrapped_from_their_handles_alone() -> TestResult {
    let cl = DEVICE.platform()?.functions();
    let device = DEVICE.as_raw();
    let mut numbers = [1u32, 2, 3];
    // SAFETY: these are the calls of a host program, each on live objects, which it releases once.
    let (context, queue, mut buffer) = unsafe {
        let context =
            cl.clCreateContext(std::ptr::null(), 1, &device, None, std::ptr::null_mut())?;
        let queue = cl.clCreateCommandQueue(context, device, 0)?;
        let buffer = cl.clCreateBuffer(
            context,
            sys::CL_MEM_COPY_HOST_PTR,
            12,
            numbers.as_mut_ptr().cast(),
        )?;
        let wrapped_buffer = Buffer::<u32>::from_handle(buffer)?;
        let wrapped = (
            Context::from_handle(context)?,
            Queue::from_handle(queue)?,
            wrapped_buffer,
        );
        cl.clReleaseMemObject(buffer)?;
        cl.clReleaseCommandQueue(queue)?;
        cl.clReleaseContext(context)?;
        wrapped
    };
    assert_eq!(queue.context()?, context);
    queue.fill(&mut buffer, ..1, 9)?;
    assert_eq!(queue.read_vec(&buffer)?, [9, 2, 3]);
    // SAFETY: null is allowed.
    fails(
        unsafe { Queue::from_handle(std::ptr::null_mut()) },
        ErrorKind::InvalidInput,
        &["null"],
    );
    Ok(())
}

fn devices_and_platforms_print_their_names() -> TestResult {
    let platform = DEVICE.platform()?;
    assert!(format!("{:?}", *DEVICE).contains(&DEVICE.name()?));
    assert!(format!("{platform:?}").contains(&platform.name()?));
    Ok(())
}
