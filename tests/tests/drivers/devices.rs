//! Platforms, devices, sub-devices and contexts.

use std::sync::mpsc;
use std::time::Duration;

use clbind::{ErrorKind::*, *};
use clbind_tests::{DriverTest, TestResult, needs::*, tests};

use crate::common::*;

const TIMERS: Need = Need::new("a host timer", |_| {
    DEVICE
        .platform()
        .and_then(|platform| platform.host_timer_resolution())
        .is_ok_and(|resolution| resolution > 0)
});
const DIAGNOSTICS: Need = Need::new("a driver that reports to a context's listener", |_| {
    is_on("Oclgrind")
});

pub const TESTS: &[DriverTest] = tests![
    the_first_program_runs,
    a_device_is_found_by_index_or_by_part_of_its_name,
    no_match_lists_the_devices,
    the_variable_picks_the_device,
    a_context_is_made_by_type,
    a_context_needs_a_device_and_ignores_repeats,
    a_listener_hears_the_driver: DIAGNOSTICS,
    a_context_is_destroyed_after_its_last_child: CL30,
    children_keep_their_parents_alive,
    a_context_in_a_static_exits_cleanly,
    sub_devices_share_a_buffer: SUB_DEVICES,
    a_bad_partition_is_an_error: SUB_DEVICES,
    timers_advance: TIMERS,
];

fn the_first_program_runs() -> TestResult {
    Ok(crate::first_program::main()?)
}

fn a_device_is_found_by_index_or_by_part_of_its_name() -> TestResult {
    for (index, device) in Device::all()?.iter().enumerate() {
        assert_eq!(&Device::find(&index.to_string())?, device);
    }
    let name = DEVICE.name()?;
    assert_eq!(Device::find(&name[1..].to_uppercase())?.name()?, name);
    assert!(
        DEVICE
            .platform()?
            .devices(DEVICE.device_type()?)?
            .contains(&DEVICE)
    );
    Ok(())
}

fn no_match_lists_the_devices() -> TestResult {
    let error = fails(
        Device::find("abacus"),
        NoDevice,
        &["abacus", "0: ", &DEVICE.name()?],
    );
    assert_eq!(error.code(), None);
    Ok(())
}

fn the_variable_picks_the_device() -> TestResult {
    let last = Device::all()?.len() - 1;
    let variable = [("CLBIND_DEVICE", &*last.to_string())];
    in_new_process("devices::the_variable_picks_the_device", &variable, || {
        assert_eq!(Device::preferred()?, Device::all()?[last]);
        // SAFETY: this process runs only this test, which has started nothing that reads variables.
        unsafe { std::env::set_var("CLBIND_DEVICE", "abacus") };
        fails(Device::preferred(), NoDevice, &["abacus"]);
        Ok(())
    })
}

fn a_context_is_made_by_type() -> TestResult {
    let platform = DEVICE.platform()?;
    let context = Context::builder().build_for_type(platform, DeviceType::ALL)?;
    assert_eq!(context.devices()?, platform.devices(DeviceType::ALL)?);
    assert_eq!(context.platform(), platform);
    assert_eq!(
        context.queue()?.read_vec(&context.buffer_from(&[5u8])?)?,
        [5]
    );

    assert_eq!(platform.devices(DeviceType::CUSTOM)?, []);
    let none = Context::builder().build_for_type(platform, DeviceType::CUSTOM);
    assert_eq!(none.unwrap_err().code(), Some(ErrorCode::DEVICE_NOT_FOUND));
    Ok(())
}

fn a_context_needs_a_device_and_ignores_repeats() -> TestResult {
    fails(Context::new(&[]), InvalidInput, &["at least one device"]);
    assert_eq!(
        Context::new(&[DEVICE.clone(), DEVICE.clone()])?.num_devices()?,
        1
    );
    Ok(())
}

fn a_listener_hears_the_driver() -> TestResult {
    let (sender, heard) = mpsc::channel();
    let builder = Context::builder().on_error(move |text| drop(sender.send(text.to_owned())));
    let context = builder.build(std::slice::from_ref(&DEVICE))?;
    let contradiction = MemFlags::READ_ONLY | MemFlags::WRITE_ONLY;
    let buffer = context.buffer_from(&[0u8; 8])?;
    // SAFETY: the buffer is live, and the driver refuses the call.
    let refused = unsafe {
        let (cl, null) = (context.platform().functions(), std::ptr::null());
        cl.clCreateSubBuffer(buffer.as_raw(), contradiction.as_raw(), 0, null)
    };
    assert!(refused.is_err());
    assert!(heard.recv_timeout(PATIENCE)?.contains("clCreateSubBuffer"));
    drop((buffer, context));
    assert_eq!(
        heard.recv_timeout(PATIENCE),
        Err(mpsc::RecvTimeoutError::Disconnected)
    );
    Ok(())
}

fn a_context_is_destroyed_after_its_last_child() -> TestResult {
    let (sender, destroyed) = mpsc::channel();
    let context = Context::builder()
        .on_error(|_| ())
        .build(std::slice::from_ref(&DEVICE))?;
    context.on_destroy(move || sender.send(()).unwrap())?;
    let (queue, buffer) = (context.queue()?, context.buffer_zeroed::<u32>(1 << 16)?);
    drop(context);
    assert_eq!(queue.read_vec(&buffer)?, [0; 1 << 16]);
    drop(queue);
    assert!(destroyed.recv_timeout(Duration::from_millis(20)).is_err());
    drop(buffer);
    Ok(destroyed.recv_timeout(PATIENCE)?)
}

fn children_keep_their_parents_alive() -> TestResult {
    let (queue, kernel, mut part) = {
        let context = new_context()?;
        let program = context.build("kernel void triple(global int *x) { *x *= 3; }", "")?;
        (
            context.queue()?,
            program.kernel("triple")?,
            context.buffer_from(&[7, 8])?.sub_buffer(..1)?,
        )
    };
    let event = launch!(queue.with_event(), kernel, 1, (&mut part,))?;
    assert_eq!(queue.read_vec(&part)?, [21]);
    drop((queue, kernel, part));
    assert_eq!(event.context()?.devices()?, std::slice::from_ref(&*DEVICE));
    Ok(event.wait()?)
}

fn a_context_in_a_static_exits_cleanly() -> TestResult {
    static KEPT: std::sync::OnceLock<(Queue, Buffer<u32>)> = std::sync::OnceLock::new();
    in_new_process("devices::a_context_in_a_static_exits_cleanly", &[], || {
        let made = (CONTEXT.queue()?, counting(4)?.0);
        let (queue, buffer) = KEPT.get_or_init(|| made);
        queue.marker()?.on_complete(drop)?;
        assert_eq!(queue.read_vec(buffer)?, [0, 1, 2, 3]);
        Ok(())
    })
}

fn sub_devices_share_a_buffer() -> TestResult {
    let parts = DEVICE.partition(&PartitionProperties::new().by_counts(&[1, 1])?)?;
    assert_eq!(parts.len(), 2);
    for part in &parts {
        assert_eq!(part.max_compute_units()?, 1);
        assert_eq!(part.parent_device()?, Some(DEVICE.clone()));
    }
    let context = Context::new(&parts)?;
    let step = context
        .build(
            "kernel void step_up(global int *x) { *x = *x * 10 + 1; }",
            "",
        )?
        .kernel("step_up")?;
    let mut buffer = context.buffer_from(&[2])?;
    let mut queues = Vec::new();
    for part in parts {
        let queue = context.queue_on(&part, CommandQueueProperties::empty())?;
        assert_eq!(queue.device()?, part);
        queues.push(queue);
    }
    for queue in &queues {
        launch!(queue, step, 1, (&mut buffer,))?;
    }
    assert_eq!(queues[0].read_vec(&buffer)?, [211]);
    assert_eq!(
        context
            .queue()?
            .read_vec(&context.buffer_zeroed::<u8>(1 << 16)?)?,
        [0; 1 << 16]
    );
    Ok(())
}

fn a_bad_partition_is_an_error() -> TestResult {
    let how = PartitionProperties::new;
    fails(DEVICE.partition(&how()), InvalidInput, &["no way to split"]);
    assert!(DEVICE.partition(&how().equally(0)).is_err());
    assert!(DEVICE.partition(&how().equally(1 << 20)).is_err());
    assert!(DEVICE.partition(&how().by_counts(&[1 << 20])?).is_err());
    assert!(
        how()
            .by_counts(&[])
            .and_then(|how| DEVICE.partition(&how))
            .is_err()
    );
    let parts = DEVICE.partition(&how().equally(1))?;
    assert_eq!(parts.len(), DEVICE.max_compute_units()? as usize);
    Ok(())
}

fn timers_advance() -> TestResult {
    let ((device, host), alone) = (DEVICE.device_and_host_timer()?, DEVICE.host_timer()?);
    std::thread::sleep(Duration::from_millis(2));
    let later = DEVICE.device_and_host_timer()?;
    assert!(host <= alone && alone < later.1 && device < later.0);
    Ok(())
}
