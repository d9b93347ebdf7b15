//! Recording and replaying on a real driver.

use clbind::sys::{CL_DEVICE_EXTENSIONS_WITH_VERSION, cl_name_version};
use clbind::*;
use clbind_tests::needs::{IMAGES, Need, OUT_OF_ORDER, SVM};
use clbind_tests::{Driver, DriverTest, TestResult, tests};

pub const TESTS: &[DriverTest] = tests![
    an_unknown_revision_is_refused_with_the_reason: UNKNOWN_REVISION,
    pending_replays_each_run_every_command: RECORDS,
    a_recording_keeps_the_arguments_of_its_time: RECORDS,
    what_was_recorded_may_be_dropped: RECORDS,
    a_sampler_is_kept_or_on_pocl_refused: RECORDS + IMAGES,
    shared_virtual_memory_is_recorded_and_kept: RECORDS + SVM,
    elements_of_any_size_are_filled: RECORDS,
    replays_are_ordered_with_other_queues: RECORDS,
    out_of_order_commands_follow_their_memory: RECORDS + OUT_OF_ORDER,
    an_empty_recording_replays: RECORDS,
    a_replay_waits_for_its_events: RECORDS,
    an_empty_recording_waits_for_its_wait_list: RECORDS,
];

/// The advertised revision of `cl_khr_command_buffer`.
fn revision(driver: &Driver) -> Option<Version> {
    let entries = driver.bytes(CL_DEVICE_EXTENSIONS_WITH_VERSION);
    let mut entries = entries.chunks_exact(size_of::<cl_name_version>());
    let entry = entries.find(|entry| entry[4..].starts_with(b"cl_khr_command_buffer\0"))?;
    Some(Version::from_raw(bytemuck::pod_read_unaligned(&entry[..4])))
}

fn is_known(revision: Version) -> bool {
    (Version::new(0, 9, 5)..=Version::new(0, 9, 8)).contains(&revision)
}

/// Intel's CPU runtime claims 1.0.0, which does not exist, and has the signatures of 0.9.8.
fn needs_override(driver: &Driver) -> bool {
    revision(driver) == Some(Version::new(1, 0, 0))
        && driver.text(sys::CL_DRIVER_VERSION).starts_with("2026.")
}

const UNKNOWN_REVISION: Need = Need::new("command buffers of an unknown revision", |driver| {
    revision(driver).is_some_and(|revision| !is_known(revision))
});
pub const RECORDS: Need = Need::new("command buffers with a known ABI", |driver| {
    revision(driver).is_some_and(is_known) || needs_override(driver)
});

pub fn record(queue: &Queue) -> Result<Recording> {
    match Driver::find().is_some_and(|driver| needs_override(&driver)) {
        // SAFETY: see `needs_override`.
        true => unsafe { queue.record_unchecked() },
        false => queue.record(),
    }
}

/// Order shows in its result, since the steps do not commute.
const STEP: &str = "kernel void step_(global uint *data, uint amount) {
    size_t i = get_global_id(0);
    data[i] = data[i] * 3 + amount;
}";

fn stepped(start: u32, amounts: impl IntoIterator<Item = u32>) -> u32 {
    let step = |value: u32, amount| value.wrapping_mul(3).wrapping_add(amount);
    amounts.into_iter().fold(start, step)
}

fn open() -> Result<(Context, Queue, Kernel)> {
    let queue = Queue::preferred()?;
    let context = queue.context()?;
    let step = context.build(STEP, "")?.kernel("step_")?;
    Ok((context, queue, step))
}

fn record_step(
    recording: &mut Recording,
    step: &mut Kernel,
    data: &mut Buffer<u32>,
    amount: u32,
) -> Result<()> {
    // SAFETY: it touches one element per work item.
    unsafe { recording.launch(step, data.len(), (data, amount)) }
}

fn an_unknown_revision_is_refused_with_the_reason() -> TestResult {
    let found = Driver::find().as_ref().and_then(revision).unwrap();
    let error = Queue::preferred()?.record().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    for part in [
        "cl_khr_command_buffer",
        &found.to_string(),
        "0.9.5 to 0.9.8",
    ] {
        assert!(error.to_string().contains(part), "{error}");
    }
    Ok(())
}

fn pending_replays_each_run_every_command() -> TestResult {
    let (context, queue, mut step) = open()?;
    let mut data = context.buffer_zeroed::<u32>(1 << 16)?;
    let mut copy = context.buffer_zeroed::<u32>(8)?;
    let mut recording = record(&queue)?;
    record_step(&mut recording, &mut step, &mut data, 1)?;
    recording.barrier()?;
    record_step(&mut recording, &mut step, &mut data, 2)?;
    recording.copy(&data, 100, &mut copy, 2, 6)?;
    recording.fill(&mut copy, 6.., 9)?;
    let commands = recording.finish()?;
    assert_eq!(queue.read_vec(&copy)?, [0; 8]);
    for _ in 0..50 {
        queue.replay(&commands)?;
    }
    let end = stepped(0, [1, 2].repeat(50));
    assert_eq!(queue.read_vec(&copy)?, [0, 0, end, end, end, end, 9, 9]);
    assert!(queue.read_vec(&data)?.iter().all(|&value| value == end));
    Ok(())
}

fn a_recording_keeps_the_arguments_of_its_time() -> TestResult {
    let (context, queue, mut step) = open()?;
    let (mut recorded, mut other) = (context.buffer_from(&[1u32])?, context.buffer_from(&[1u32])?);
    let mut recording = record(&queue)?;
    record_step(&mut recording, &mut step, &mut recorded, 10)?;
    let commands = recording.finish()?;
    // SAFETY: it touches one element.
    unsafe { queue.launch(&step, 1, (&mut other, 20u32))? };
    queue.replay(&commands)?;
    assert_eq!(
        [queue.read_vec(&recorded)?, queue.read_vec(&other)?],
        [[13], [23]]
    );
    Ok(())
}

fn what_was_recorded_may_be_dropped() -> TestResult {
    let (context, queue, mut step) = open()?;
    let mut out = context.buffer_zeroed::<u32>(1)?;
    let root = context.buffer_from(&vec![5u32; 1 << 20])?;
    let mut part = root.sub_buffer(1 << 10..)?;
    let mut recording = record(&queue)?;
    record_step(&mut recording, &mut step, &mut part, 1)?;
    recording.copy(&part, 7, &mut out, 0, 1)?;
    drop((root, part, step));
    let commands = recording.finish()?;
    queue.replay(&commands)?;
    let last = queue.with_event().replay(&commands)?;
    drop(commands);
    last.wait()?;
    assert_eq!(queue.read_vec(&out)?, [stepped(5, [1, 1])]);
    Ok(())
}

fn a_sampler_is_kept_or_on_pocl_refused() -> TestResult {
    if Device::preferred()?.version()?.contains("PoCL") {
        let error = sample_in_a_replay().unwrap_err();
        assert!(error.to_string().contains("sampler argument"), "{error}");
    } else {
        assert_eq!(sample_in_a_replay()?, [2]);
    }
    Ok(())
}

fn sample_in_a_replay() -> Result<Vec<u32>> {
    let (context, queue, _) = open()?;
    let source =
        "kernel void pick(read_only image2d_t image, sampler_t sampler, global uint *out) {
        *out = read_imageui(image, sampler, (int2)(5, 0)).x;
    }";
    let pick = context.build(source, "")?.kernel("pick")?;
    let format = ImageFormat::new(ChannelOrder::RGBA, ChannelDataType::UNSIGNED_INT8);
    let image = context.image_from(format, [2, 1], &[[1u8; 4], [2; 4]])?;
    let sampler = context.sampler(false, AddressingMode::CLAMP_TO_EDGE, FilterMode::NEAREST)?;
    let mut out = context.buffer_zeroed::<u32>(1)?;
    let mut recording = record(&queue)?;
    // SAFETY: the read is clamped, and there is one element.
    unsafe { recording.launch(&pick, 1, (&image, &sampler, &mut out))? };
    drop((image, sampler));
    queue.replay(&recording.finish()?)?;
    queue.read_vec(&out)
}

fn shared_virtual_memory_is_recorded_and_kept() -> TestResult {
    let (context, queue, step) = open()?;
    let mut scratch = context.svm_zeroed::<u32>(1 << 20)?;
    let mut out = context.svm_zeroed::<u32>(3)?;
    let mut recording = record(&queue)?;
    recording.fill(&mut scratch, 1.., 4)?;
    // SAFETY: it touches one element per work item.
    unsafe { recording.launch(&step, 1 << 20, (&mut scratch, 1u32))? };
    recording.copy(&scratch, 0, &mut out, 1, 2)?;
    let commands = recording.finish()?;
    drop(scratch);
    queue.replay(&commands)?;
    assert_eq!(queue.read_vec(&out)?, [0, 1, 13]);
    Ok(())
}

fn elements_of_any_size_are_filled() -> TestResult {
    let (context, queue, _) = open()?;
    let mut data = context.buffer_zeroed::<[u32; 3]>(20_000)?;
    let mut recording = record(&queue)?;
    recording.fill(&mut data, 1..19_999, [1, 2, 3])?;
    queue.replay(&recording.finish()?)?;
    let expected = [vec![[0; 3]], vec![[1, 2, 3]; 19_998], vec![[0; 3]]].concat();
    assert!(queue.read_vec(&data)? == expected);
    Ok(())
}

fn replays_are_ordered_with_other_queues() -> TestResult {
    let (context, queue, mut step) = open()?;
    let other = context.queue()?;
    let mut data = context.buffer_zeroed::<u32>(1 << 18)?;
    let mut recording = record(&queue)?;
    record_step(&mut recording, &mut step, &mut data, 1)?;
    let commands = recording.finish()?;
    for _ in 0..20 {
        queue.replay(&commands)?;
        // SAFETY: it touches one element per work item.
        unsafe { other.launch(&step, 1 << 18, (&mut data, 2u32))? };
        queue.replay(&commands)?;
        other.replay(&commands)?;
    }
    let end = stepped(0, [1, 2, 1, 1].repeat(20));
    assert!(queue.read_vec(&data)?.iter().all(|&value| value == end));
    Ok(())
}

fn out_of_order_commands_follow_their_memory() -> TestResult {
    let (context, queue, mut step) = open()?;
    let flags = CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE;
    let queue = context.queue_on(&queue.device()?, flags)?;
    let mut first = context.buffer_zeroed::<u32>(1 << 18)?;
    let mut second = context.buffer_zeroed::<u32>(1 << 18)?;
    let mut recording = record(&queue)?;
    record_step(&mut recording, &mut step, &mut first, 1)?;
    recording.copy(&first, 0, &mut second, 0, 1 << 18)?;
    record_step(&mut recording, &mut step, &mut first, 2)?;
    record_step(&mut recording, &mut step, &mut second, 3)?;
    let commands = recording.finish()?;
    for _ in 0..10 {
        queue.replay(&commands)?;
    }
    let copied = stepped(stepped(0, [1, 2].repeat(9)), [1]);
    for (data, amount) in [(&first, 2), (&second, 3)] {
        let end = stepped(copied, [amount]);
        assert!(queue.read_vec(data)?.iter().all(|&value| value == end));
    }
    Ok(())
}

fn an_empty_recording_replays() -> TestResult {
    let queue = Queue::preferred()?;
    let replayed = queue.with_event().replay(&record(&queue)?.finish()?)?;
    replayed.wait()?;
    assert_eq!(
        replayed.command_execution_status()?,
        ExecutionStatus::COMPLETE
    );
    Ok(())
}

fn a_replay_waits_for_its_events() -> TestResult {
    let (context, queue, mut step) = open()?;
    let mut data = context.buffer_from(&[1u32])?;
    let mut recording = record(&queue)?;
    record_step(&mut recording, &mut step, &mut data, 1)?;
    let commands = recording.finish()?;
    let start = context.user_event()?;
    let replayed = queue.after(&[&start]).with_event().replay(&commands)?;
    drop(commands);
    std::thread::sleep(std::time::Duration::from_millis(50));
    assert!(!replayed.is_complete()?);
    start.complete()?;
    assert_eq!(queue.read_vec(&data)?, [4]);
    Ok(())
}

fn an_empty_recording_waits_for_its_wait_list() -> TestResult {
    let queue = Queue::preferred()?;
    let commands = record(&queue)?.finish()?;
    let start = queue.context()?.user_event()?;
    let replayed = queue.after(&[&start]).with_event().replay(&commands)?;
    assert!(!replayed.is_complete()?);
    start.complete()?;
    Ok(replayed.wait()?)
}
