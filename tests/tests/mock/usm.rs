//! When unified shared memory is refused, and when it is freed.

use clbind::sys::*;
use clbind::*;
use clbind_mock::Timing;
use clbind_tests::{Mock, MockTest, TestResult, eventually, tests};

use crate::failures::sweep;
use crate::support::{adding_kernel, refused};

pub const TESTS: &[MockTest] = tests![
    a_missing_extension_or_kind_is_named,
    it_is_zeroed_and_used_only_on_its_own_device,
    the_free_follows_the_readers_of_every_queue,
    a_drop_behind_a_user_event_does_not_block,
    a_reading_map_excludes_the_device_without_concurrent_access,
    a_command_buffer_keeps_it_but_cannot_copy_it,
    a_map_is_no_host_memory_to_a_transfer,
    each_call_may_fail,
];

const ACCESS: u64 = CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL;
const FREE: &str = "clMemFreeINTEL";

/// A context of two devices, on a driver that runs commands as late as it can.
fn open(mock: Mock) -> Result<(Context, Queue)> {
    mock.configure(|config| {
        config.advertise("cl_intel_unified_shared_memory", [1, 0, 0]);
        config.advertise("cl_khr_command_buffer", [0, 9, 8]);
        config.timing = Timing::OnWait;
    });
    for query in [
        CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL,
        CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL,
        CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL,
    ] {
        mock.reply(query, &ACCESS.to_ne_bytes());
    }
    let context = Context::new(&Device::all()?[..2])?;
    let queue = context.queue()?;
    Ok((context, queue))
}

fn a_missing_extension_or_kind_is_named(mock: Mock) -> TestResult {
    let (context, queue) = open(mock)?;
    let (device, foreign) = (queue.device()?, Device::all()?.remove(2));
    let allocate = |kind, len| context.usm_zeroed::<u32>(kind, len);
    refused(
        allocate(UsmKind::Device(&foreign), 1),
        ErrorKind::ContextMismatch,
        &[],
    );
    assert!(allocate(UsmKind::Host, 0)?.is_empty());
    refused(
        allocate(UsmKind::Host, usize::MAX),
        ErrorKind::OutOfBounds,
        &[],
    );
    mock.reply(
        CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL,
        &[0; 8],
    );
    refused(
        allocate(UsmKind::Shared(&device), 1),
        ErrorKind::Unsupported,
        &["Mock 0 CPU", "shared kind"],
    );
    mock.configure(|config| config.platforms[0].extensions.clear());
    refused(
        allocate(UsmKind::Host, 1),
        ErrorKind::Unsupported,
        &["cl_intel_unified_shared_memory"],
    );
    Ok(())
}

fn it_is_zeroed_and_used_only_on_its_own_device(mock: Mock) -> TestResult {
    let (context, first) = open(mock)?;
    let device = Device::all()?.remove(1);
    let second = context.queue_on(&device, CommandQueueProperties::empty())?;
    for kind in [UsmKind::Device(&device), UsmKind::Shared(&device)] {
        let mut data = context.usm_zeroed::<[u8; 3]>(kind, 3)?;
        second.fill(&mut data, 1.., [1, 2, 3])?;
        refused(
            first.read_vec(&data),
            ErrorKind::ContextMismatch,
            &["Mock 0 GPU"],
        );
        assert_eq!(second.read_vec(&data)?, [[0; 3], [1, 2, 3], [1, 2, 3]]);
    }
    let mut host = context.usm_zeroed::<u8>(UsmKind::Host, 2)?;
    first.write(&mut host, 1, &[5])?;
    assert_eq!(second.read_vec(&host)?, [0, 5]);
    Ok(())
}

fn the_free_follows_the_readers_of_every_queue(mock: Mock) -> TestResult {
    let (context, queue) = open(mock)?;
    let source = context.usm_from(UsmKind::Host, &[1u32])?;
    let queues = [queue, context.queue()?];
    let mut targets = Vec::new();
    for queue in &queues {
        let mut target = context.usm_from(UsmKind::Host, &[0])?;
        queue.copy(&source, 0, &mut target, 0, 1)?;
        targets.push(target);
    }
    assert_eq!(mock.pending(), ["clEnqueueMemcpyINTEL"; 2]);
    drop(source);
    assert_eq!((mock.pending().len(), mock.count(FREE)), (0, 1));
    Ok(())
}

fn a_drop_behind_a_user_event_does_not_block(mock: Mock) -> TestResult {
    let (context, queue) = open(mock)?;
    let mut data = context.usm_zeroed::<u32>(UsmKind::Host, 1)?;
    let start = context.user_event()?;
    queue.after(&[&start]).fill(&mut data, .., 1)?;
    drop(data);
    assert_eq!(mock.count(FREE), 0);
    start.complete()?;
    queue.finish()?;
    assert!(eventually(|| mock.count(FREE) == 1));
    Ok(())
}

fn a_reading_map_excludes_the_device_without_concurrent_access(mock: Mock) -> TestResult {
    let (context, queue) = open(mock)?;
    for concurrent in [0, CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL] {
        mock.reply(
            CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL,
            &(ACCESS | concurrent).to_ne_bytes(),
        );
        let data = context.usm_from(UsmKind::Host, &[1u32])?;
        let _mapped = queue.map(&data, ..)?;
        let refusal = queue.read_vec(&data).err().map(|error| error.kind());
        assert_eq!(refusal, (concurrent == 0).then_some(ErrorKind::Mapped));
    }
    Ok(())
}

fn a_command_buffer_keeps_it_but_cannot_copy_it(mock: Mock) -> TestResult {
    let (context, queue) = open(mock)?;
    let mut data = context.usm_zeroed::<u32>(UsmKind::Host, 1)?;
    let mut recording = queue.record()?;
    refused(
        recording.fill(&mut data, .., 1),
        ErrorKind::Unsupported,
        &["unified shared memory"],
    );
    // SAFETY: it touches one element.
    unsafe { recording.launch(&adding_kernel(mock, &context)?, 1, (&mut data, 1u32))? };
    drop(data);
    let commands = recording.finish()?;
    queue.with_event().replay(&commands)?.wait()?;
    assert_eq!(mock.count(FREE), 0);
    drop(commands);
    assert_eq!(mock.count(FREE), 1);
    Ok(())
}

fn a_map_is_no_host_memory_to_a_transfer(mock: Mock) -> TestResult {
    let (context, queue) = open(mock)?;
    let mut usm = context.usm_zeroed::<u32>(UsmKind::Host, 1)?;
    let mut other = context.usm_zeroed::<u32>(UsmKind::Host, 1)?;
    let mut svm = context.svm_zeroed::<u32>(1)?;
    for result in [
        queue.write(&mut usm, 0, &queue.map(&svm, ..)?),
        queue.read(&usm, 0, &mut queue.map_mut(&mut other, ..)?),
    ] {
        refused(result, ErrorKind::Mapped, &["the slice is a map"]);
    }
    let into_svm = queue.write(&mut svm, 0, &queue.map(&usm, ..)?);
    refused(into_svm, ErrorKind::Mapped, &["the slice is a map"]);
    Ok(())
}

fn each_call_may_fail(mock: Mock) -> TestResult {
    drop(open(mock)?);
    let program = |mock, done: &mut dyn FnMut()| {
        let (context, queue) = open(mock)?;
        let source = context.usm_from(UsmKind::Device(&queue.device()?), &[1u32])?;
        let mut target = context.usm_zeroed(UsmKind::Host, 2)?;
        queue.copy(&source, 0, &mut target, 1, 1)?;
        assert_eq!(queue.read_vec(&target)?, [0, 1]);
        done();
        Ok(())
    };
    let commands =
        "clDeviceMemAllocINTEL clHostMemAllocINTEL clEnqueueMemFillINTEL clEnqueueMemcpyINTEL";
    sweep(mock, (3, 1), program, commands)
}
