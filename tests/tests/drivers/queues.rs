//! Queues of every kind, markers and barriers, and the order of commands across queues.

use std::time::{Duration, Instant};

use clbind::{CommandQueueProperties as Flags, ErrorKind::*, *};
use clbind_tests::{DriverTest, TestResult, needs::*, tests};

use crate::common::*;

pub const TESTS: &[DriverTest] = tests![
    a_queue_knows_how_it_was_made,
    commands_on_one_buffer_keep_their_order_across_queues,
    an_out_of_order_queue_keeps_the_order_on_one_buffer: OUT_OF_ORDER,
    a_marker_ends_after_its_wait_list,
    a_barrier_holds_later_commands_back: OUT_OF_ORDER,
    profiling_gives_durations,
    a_profile_needs_a_profiling_queue: STRICT,
    a_kernel_enqueues_on_an_on_device_queue: DEVICE_QUEUES,
    an_on_device_queue_takes_no_commands: DEVICE_QUEUES,
    only_an_on_device_queue_can_be_the_default,
    migration_keeps_the_content: CL12,
];

const ON_DEVICE: Flags = Flags::ON_DEVICE.union(Flags::OUT_OF_ORDER_EXEC_MODE_ENABLE);

/// NVIDIA's driver has a type of its own for a marker or barrier with a wait list.
fn with_wait_list(command: CommandType) -> CommandType {
    if is_nvidia() {
        CommandType::from_raw(0x4003)
    } else {
        command
    }
}

fn a_queue_knows_how_it_was_made() -> TestResult {
    let queue = CONTEXT.queue()?;
    assert_eq!(
        (queue.context()?, queue.device()?),
        (CONTEXT.clone(), DEVICE.clone())
    );
    assert_eq!(queue.properties()?, Flags::empty());
    let listed = CONTEXT.queue_with(
        &DEVICE,
        &QueueProperties::new().properties(Flags::PROFILING_ENABLE),
    )?;
    assert_eq!(listed.properties()?, Flags::PROFILING_ENABLE);
    assert_eq!(Queue::preferred()?.device()?, *DEVICE);
    Ok(())
}

/// Each step is right only if it follows the one before.
fn take_turns(queues: &[Queue]) -> TestResult {
    let (slow, add_from) = (kernel("add_slowly"), kernel("add_from"));
    let (mut x, mut y) = (
        CONTEXT.buffer_zeroed::<u32>(4)?,
        CONTEXT.buffer_zeroed::<u32>(4)?,
    );
    let mut turns = queues.iter().cycle();
    let mut next = || turns.next().unwrap();
    for round in 1..=5 {
        next().fill(&mut x, .., 1)?;
        launch!(next(), slow, 4, (&mut x, 999u32))?;
        launch!(next(), add_from, 4, (&mut y, &x))?;
        next().fill(&mut x.clone(), .., 0)?;
        assert_eq!(next().read_vec(&y)?, [1000 * round; 4]);
    }
    Ok(())
}

fn commands_on_one_buffer_keep_their_order_across_queues() -> TestResult {
    take_turns(&[CONTEXT.queue()?, CONTEXT.queue()?, CONTEXT.queue()?])
}

fn an_out_of_order_queue_keeps_the_order_on_one_buffer() -> TestResult {
    let queue = out_of_order_queue()?;
    assert_eq!(queue.properties()?, Flags::OUT_OF_ORDER_EXEC_MODE_ENABLE);
    take_turns(&[queue])
}

fn a_marker_ends_after_its_wait_list() -> TestResult {
    let (queue, start) = (CONTEXT.queue()?, CONTEXT.user_event()?);
    let marker = queue.after(&[&start]).marker()?;
    let behind = queue.after(&[]).marker()?;
    assert_eq!(marker.command_type()?, with_wait_list(CommandType::MARKER));
    assert!(!marker.is_complete()? && !behind.is_complete()?);
    start.complete()?;
    behind.wait()?;
    assert!(marker.is_complete()?);
    Ok(())
}

fn a_barrier_holds_later_commands_back() -> TestResult {
    let (queue, start) = (out_of_order_queue()?, CONTEXT.user_event()?);
    let (mut buffer, _) = counting(4)?;
    let started = CONTEXT.queue()?.after(&[&start]).marker()?;
    let barrier = queue.after(&[&started]).with_event().barrier()?;
    let fill = queue.with_event().fill(&mut buffer, .., 9)?;
    assert_eq!(
        barrier.command_type()?,
        with_wait_list(CommandType::BARRIER)
    );
    queue.flush()?;
    std::thread::sleep(Duration::from_millis(20));
    assert!(!fill.is_complete()?);
    start.complete()?;
    assert_eq!(queue.read_vec(&buffer)?, [9; 4]);
    Ok(())
}

fn profiling_gives_durations() -> TestResult {
    let queue = CONTEXT.queue_on(&DEVICE, Flags::PROFILING_ENABLE)?;
    let (mut buffer, _) = counting(4)?;
    let start = Instant::now();
    let event = launch!(
        queue.with_event(),
        kernel("add_slowly"),
        4,
        (&mut buffer, 10_000u32)
    )?;
    let profile = event.profile()?;
    let nanoseconds = event.profiling_command_end()? - event.profiling_command_start()?;
    assert_eq!(profile.running, Duration::from_nanos(nanoseconds));
    assert!(
        Duration::ZERO < profile.running && profile.running <= start.elapsed(),
        "{profile:?}"
    );
    Ok(())
}

fn a_profile_needs_a_profiling_queue() -> TestResult {
    let event = CONTEXT
        .queue()?
        .with_event()
        .fill(&mut counting(4)?.0, .., 1)?;
    assert_eq!(
        event.profile().unwrap_err().code(),
        Some(ErrorCode::PROFILING_INFO_NOT_AVAILABLE)
    );
    Ok(())
}

fn a_kernel_enqueues_on_an_on_device_queue() -> TestResult {
    let source = "kernel void parent(global int *out, queue_t queue) {
        enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(3), ^{ out[get_global_id(0)] = 6; });
    }";
    let context = new_context()?;
    let properties = QueueProperties::new()
        .properties(ON_DEVICE | Flags::ON_DEVICE_DEFAULT)
        .size(16 << 10);
    let (on_device, queue) = (context.queue_with(&DEVICE, &properties)?, context.queue()?);
    assert_eq!(on_device.size()?, 16 << 10);
    on_device.make_device_default()?;
    assert_eq!(queue.device_default()?, Some(on_device.clone()));
    let parent = context.build(source, "-cl-std=CL2.0")?.kernel("parent")?;
    let mut out = context.buffer_zeroed::<i32>(3)?;
    fails(
        launch!(queue, parent, 1, (&mut out, &queue)),
        KernelArgument,
        &["parent", "on-device"],
    );
    launch!(queue, parent, 1, (&mut out, &on_device))?;
    assert_eq!(queue.read_vec(&out)?, [6; 3]);
    Ok(())
}

fn an_on_device_queue_takes_no_commands() -> TestResult {
    let context = new_context()?;
    let (queue, mut buffer) = (
        context.queue_on(&DEVICE, ON_DEVICE)?,
        context.buffer_from(&[1])?,
    );
    fails(
        queue.write(&mut buffer, 0, &[2]),
        InvalidInput,
        &["on-device"],
    );
    fails(queue.marker(), InvalidInput, &["on-device"]);
    fails(queue.barrier(), InvalidInput, &["on-device"]);
    fails(queue.flush(), InvalidInput, &["on-device"]);
    fails(queue.finish(), InvalidInput, &["on-device"]);
    assert_eq!(context.queue()?.read_vec(&buffer)?, [1]);
    Ok(())
}

fn only_an_on_device_queue_can_be_the_default() -> TestResult {
    fails(
        CONTEXT.queue()?.make_device_default(),
        InvalidInput,
        &["on-device"],
    );
    Ok(())
}

fn migration_keeps_the_content() -> TestResult {
    let (queue, (buffer, numbers), (other, _)) = (CONTEXT.queue()?, counting(100)?, counting(1)?);
    let event = queue
        .with_event()
        .migrate(&[&buffer, &other], MemMigrationFlags::HOST)?;
    // The quirk `migration_crashes_beside_sub_buffer` leaves only a marker.
    let expected = if is_nvidia() {
        CommandType::MARKER
    } else {
        CommandType::MIGRATE_MEM_OBJECTS
    };
    assert_eq!(event.command_type()?, expected);
    queue.migrate(&[&buffer, &buffer], MemMigrationFlags::empty())?;
    queue.migrate(&[], MemMigrationFlags::empty())?;
    fails(
        queue.migrate(&[&buffer], MemMigrationFlags::CONTENT_UNDEFINED),
        InvalidInput,
        &["undefined"],
    );
    assert_eq!(queue.read_vec(&buffer)?, numbers);
    Ok(())
}
