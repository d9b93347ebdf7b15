//! Safe programs that would reach what the specification leaves undefined, or hang, or pile up memory.

use std::cell::Cell;
use std::thread;

use clbind::{Arg, AsKernelArgs, ErrorKind, Float4, ImageDescription, ImageRegion, MemFlags, Rect};
use clbind_mock::Timing;
use clbind_tests::{Mock, MockTest, TestResult, tests};

use crate::support::{RGBA8, adding_kernel, open, open_as, refused};

pub const TESTS: &[MockTest] = tests![
    a_map_of_a_part_locks_its_whole_object,
    a_misaligned_map_for_overwriting_leaves_no_undefined_bytes,
    copies_between_views_of_the_same_bytes_are_refused,
    mapped_svm_is_not_taken_for_host_memory,
    a_user_event_does_not_hold_up_earlier_memory_of_its_queue,
    memory_used_behind_a_user_event_waits_for_it,
    events_do_not_pile_up_under_an_unset_user_event,
    a_sub_buffer_does_not_keep_the_one_that_it_was_cut_from,
    memory_from_a_getter_keeps_its_context,
    input_that_crashes_drivers_does_not_reach_them,
    the_arguments_that_are_checked_are_those_that_are_set,
    threads_with_user_events_neither_hang_nor_lose_an_update,
];

fn a_map_of_a_part_locks_its_whole_object(_: Mock) -> TestResult {
    let (context, queue) = open()?;
    let mut root = context.buffer_zeroed::<u8>(256)?;
    let (mut front, mut back) = (root.sub_buffer(..128)?, root.sub_buffer(128..)?);

    let mapped = queue.map_mut(&mut root, ..8)?;
    refused(queue.fill(&mut back, .., 1), ErrorKind::Mapped, &[]);
    // Further maps need only keep clear of its bytes.
    queue.map_mut(&mut back, ..)?.fill(2);
    drop(mapped);

    let mapped = queue.map_mut(&mut front, ..8)?;
    refused(queue.read_vec(&root), ErrorKind::Mapped, &[]);
    assert_eq!(queue.read_vec(&back)?, [2; 128]);
    drop(mapped);
    Ok(())
}

fn a_misaligned_map_for_overwriting_leaves_no_undefined_bytes(mock: Mock) -> TestResult {
    mock.configure(|config| config.map_misalignment = 4);
    let (context, queue) = open()?;
    let mut vectors = context.buffer_from(&[Float4::new([1.0; 4])])?;
    refused(queue.map_zeroed(&mut vectors, ..), ErrorKind::BadReply, &[]);
    assert_eq!(queue.read_vec(&vectors)?, [Float4::default()]);
    Ok(())
}

fn copies_between_views_of_the_same_bytes_are_refused(_: Mock) -> TestResult {
    let (context, queue) = open()?;
    let root = context.buffer_from(&Vec::from_iter(0..64u32))?;
    let (mut back, size) = (root.sub_buffer(32..)?, [2, 2, 1]);
    let copied = queue.copy_rect(&root, Rect::at(1, 4, 8), &mut back, Rect::at(0, 0, 8), size);
    refused(copied, ErrorKind::InvalidInput, &["overlap"]);
    queue.copy_rect(&root, Rect::at(1, 2, 8), &mut back, Rect::PACKED, size)?;
    assert_eq!(queue.read_vec(&back)?[..5], [17, 18, 25, 26, 36]);

    let shape = ImageDescription::image_1d_buffer(64, &root);
    let (source, mut target) = (context.image(RGBA8, shape)?, context.image(RGBA8, shape)?);
    let region = ImageRegion::new([0; 3], [8, 1, 1]);
    let copied = queue.copy_image(&source, region, &mut target, [4, 0, 0]);
    refused(copied, ErrorKind::InvalidInput, &["overlap"]);
    Ok(queue.copy_image(&source, region, &mut source.clone(), [8, 0, 0])?)
}

fn mapped_svm_is_not_taken_for_host_memory(mock: Mock) -> TestResult {
    struct Lent(clbind::MappedMut<'static, u8>);
    impl AsMut<[u8]> for Lent {
        fn as_mut(&mut self) -> &mut [u8] {
            &mut self.0
        }
    }

    mock.allow_leaks();
    let ((context, queue), (other, other_queue)) = (open()?, open()?);
    let mut svm = context.svm_from(&[1u8; 4])?;
    let foreign = crate::support::leak(other.svm_from(&[2u8; 8])?);
    let mut mapped = other_queue.map_mut(foreign, 4..)?;
    refused(queue.write(&mut svm, 0, &mapped), ErrorKind::Mapped, &[]);
    refused(queue.read(&svm, 0, &mut mapped), ErrorKind::Mapped, &[]);
    assert_eq!(queue.read_vec(&context.buffer_from(&mapped)?)?, [2; 4]);
    let allocator = context.allocate(MemFlags::READ_WRITE);
    refused(allocator.buffer_in(Lent(mapped)), ErrorKind::Mapped, &[]);
    Ok(())
}

fn a_user_event_does_not_hold_up_earlier_memory_of_its_queue(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::OnFlush)?;
    let (mut data, start) = (context.buffer_from(&[0u8])?, context.user_event()?);
    queue.fill(&mut data, .., 1)?;
    queue.fill(&mut data, .., 2)?;
    queue.after(&[&start]).barrier()?;
    let read = context.queue()?.read_async(&data, 0, vec![0])?;
    assert!(read.event().is_complete()?, "a blocking read would hang");
    assert_eq!(read.wait()?, [2]);
    Ok(start.complete()?)
}

fn memory_used_behind_a_user_event_waits_for_it(mock: Mock) -> TestResult {
    let (context, queue) = open_as(mock, (3, 1), Timing::OnFlush)?;
    let (mut data, start) = (context.buffer_from(&[0u8])?, context.user_event()?);
    queue.fill(&mut data, .., 1)?;
    queue.after(&[&start]).barrier()?;
    queue.fill(&mut data, .., 2)?;
    let read = context.queue()?.read_async(&data, 0, vec![0])?;
    assert!(!read.event().is_complete()?);
    start.complete()?;
    assert_eq!(read.wait()?, [2]);
    Ok(())
}

fn events_do_not_pile_up_under_an_unset_user_event(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    let (mut data, start) = (context.buffer_from(&[0u8])?, context.user_event()?);
    let other = context.queue()?;
    other.after(&[&start]).barrier()?;
    for value in 0..200 {
        queue.fill(&mut data, .., value)?;
    }
    assert!(mock.live().len() < 100, "{}", mock.live().len());
    Ok(start.complete()?)
}

fn a_sub_buffer_does_not_keep_the_one_that_it_was_cut_from(mock: Mock) -> TestResult {
    let mut rest = open()?.0.buffer_zeroed::<u8>(128 * 20)?.sub_buffer(..)?;
    let before = mock.live().len();
    while rest.len() > 128 {
        rest = rest.sub_buffer(128..)?;
    }
    assert_eq!(mock.live().len(), before);
    Ok(())
}

fn memory_from_a_getter_keeps_its_context(mock: Mock) -> TestResult {
    let part = open()?.0.buffer_zeroed::<u8>(256)?.sub_buffer(128..)?;
    let context = part.context()?.as_raw();
    let _root = part.associated_memobject()?;
    drop(part);
    assert_eq!(mock.references(context), 1);
    Ok(())
}

fn input_that_crashes_drivers_does_not_reach_them(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    let (kernel, device) = (adding_kernel(mock, &context)?, queue.device()?);
    let local = kernel.local_size_for_sub_group_count(&device, 0, 1);
    refused(local, ErrorKind::InvalidInput, &["zero"]);
    for range in [&[][..], &[4, 0], &[1; 4]] {
        let count = kernel.sub_group_count_for_ndrange(&device, range);
        refused(count, ErrorKind::InvalidInput, &["1 to 3"]);
    }

    let object = context.program("kernel void a() {}")?;
    object.compile(&[], "", &[])?;
    let library = context.link(&[], "-create-library", &[&object])?;
    for program in [object, library] {
        refused(program.kernels(), ErrorKind::InvalidInput, &["linked"]);
    }
    Ok(())
}

fn threads_with_user_events_neither_hang_nor_lose_an_update(mock: Mock) -> TestResult {
    const ROUNDS: u32 = 40;
    let (context, first) = open_as(mock, (3, 1), Timing::OnFlush)?;
    let (queues, sum) = ([first, context.queue()?], context.buffer_from(&[0u32])?);
    let mut kernels = Vec::new();
    for _ in 0..3 {
        kernels.push(adding_kernel(mock, &context)?);
    }
    let add_ones = |add: &mut clbind::Kernel| -> TestResult {
        for _ in 0..ROUNDS {
            let (queue, start) = (&queues[fastrand::usize(..2)], context.user_event()?);
            // SAFETY: it touches one element a work item.
            unsafe {
                queue.launch(add, 1, (&sum, 1u32))?;
                queue.launch(add, 1, (&sum, 1u32))?;
                queue.after(&[&start]).launch(add, 1, (&sum, 1u32))?;
            }
            start.complete()?;
            queues[fastrand::usize(..2)].read_vec(&sum)?;
        }
        Ok(())
    };
    thread::scope(|scope| {
        let spawn = |add| scope.spawn(|| add_ones(add));
        let threads: Vec<_> = kernels.iter_mut().map(spawn).collect();
        threads.into_iter().try_for_each(|it| it.join().unwrap())
    })?;
    assert_eq!(queues[0].read_vec(&sum)?, [3 * 3 * ROUNDS]);
    Ok(())
}

fn the_arguments_that_are_checked_are_those_that_are_set(mock: Mock) -> TestResult {
    /// Gives the right arguments once, and from then on one too many.
    struct Fickle<'a>([Arg<'a>; 3], Cell<usize>);
    impl<'a: 'b, 'b> AsRef<[Arg<'b>]> for &'b Fickle<'a> {
        fn as_ref(&self) -> &[Arg<'b>] {
            &self.0[..self.1.replace(3)]
        }
    }
    impl AsKernelArgs<()> for Fickle<'_> {
        fn as_args(&self) -> impl AsRef<[Arg<'_>]> {
            self
        }
    }

    let (context, queue) = open_as(mock, (3, 1), Timing::Immediate)?;
    let add = adding_kernel(mock, &context)?;
    let data = context.buffer_zeroed::<u32>(8)?;
    let list = [Arg::from(&data), Arg::value(&1u32), Arg::from(&data)];
    // SAFETY: the kernel's declaration is known, so every argument is checked.
    unsafe { queue.suggested_local_size(&add, 8, Fickle(list, Cell::new(2)))? };
    assert_eq!(mock.count("clSetKernelArg"), 2);
    Ok(())
}
