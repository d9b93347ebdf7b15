//! Launches, events, futures, callbacks, threads and look-ups by name.

use super::versus;
use crate::bindings::{Binding, Clbind, Plain};
use crate::measure::{check, compare, way};
use crate::plain::c;
use crate::rig::Rig;
use crate::{Result, table};
use clbind::sys;
use std::hint::black_box;
use std::ptr::null_mut;
use std::sync::mpsc;

const LEN: usize = 64;

pub fn run(rig: &Rig) -> Result {
    let mut ours = Clbind::on(rig.sibling()?, LEN)?;
    let plain = Plain(Clbind::on(rig.sibling()?, LEN)?);
    events(&mut ours, &plain)?;
    two_queues(&mut ours, &plain, &rig.sibling()?)?;
    threads(rig)?;
    names(rig)
}

fn events(ours: &mut Clbind, plain: &Plain) -> Result {
    let rig = &plain.0.rig;
    let launch = || {
        let mut event = null_mut();
        plain.enqueue(&mut event);
        event
    };
    let wait = |event| {
        c!(rig.cl => clWaitForEvents(1, &event));
        c!(rig.cl => clReleaseEvent(event));
    };
    versus(
        "100 launches",
        || launches(ours, 100),
        || plain_launches(plain, 100),
    )?;
    versus(
        "Launch, `wait`",
        || Ok(ours.launch_with_event()?.wait()?),
        || wait(launch()),
    )?;

    unsafe extern "system" fn tell(_: sys::cl_event, _: i32, sender: *mut std::ffi::c_void) {
        // SAFETY: this is the one call with that box.
        let _ = unsafe { Box::from_raw(sender.cast::<mpsc::Sender<()>>()) }.send(());
    }
    let (sender, receiver) = mpsc::channel::<()>();
    let called_back = || {
        let (event, sender) = (launch(), Box::into_raw(Box::new(sender.clone())));
        c!(rig.cl => clFlush(rig.queue.as_raw()));
        c!(rig.cl => clSetEventCallback(event, sys::CL_COMPLETE, Some(tell), sender.cast()));
        receiver.recv().expect("the sender is alive");
        wait(event);
    };
    versus(
        "Launch, `await`",
        || Ok(pollster::block_on(ours.launch_with_event()?)?),
        called_back,
    )?;
    let (sender, receiver) = mpsc::channel();
    let on_complete = || {
        let sender = sender.clone();
        ours.launch_with_event()?
            .on_complete(move |outcome| drop(sender.send(outcome)))?;
        Ok(receiver.recv()??)
    };
    versus("Launch, `on_complete`", on_complete, called_back)
}

fn launches(ours: &mut Clbind, count: usize) -> Result {
    (0..count).try_for_each(|_| ours.launch())?;
    Ok(ours.rig.queue.finish()?)
}

fn plain_launches(plain: &Plain, count: usize) {
    (0..count).for_each(|_| plain.enqueue(null_mut()));
    plain.0.rig.plain_finish();
}

/// clbind finds the order itself; in C each launch waits on the last one's event.
fn two_queues(ours: &mut Clbind, Plain(plain): &Plain, other: &Rig) -> Result {
    let Clbind {
        rig, kernel, y, x, ..
    } = ours;
    rig.queue.fill(x, .., 1.0)?;
    let mut alternate = || {
        rig.queue.fill(y, .., 0.0)?;
        for queue in [&rig.queue, &other.queue].repeat(10) {
            // SAFETY: saxpy stays within `LEN` elements.
            unsafe { queue.launch(kernel, LEN, (&mut *y, &*x, 2.0f32, LEN as u32))? };
        }
        check("two queues", &*other.queue.read_vec(y)?, &[40.0; LEN])
    };
    versus("20 launches on two queues in turn", &mut alternate, || {
        let (buffers, cl) = ([plain.y.as_raw(), plain.x.as_raw()], other.cl);
        crate::plain::enqueue!([plain.rig] clEnqueueFillBuffer(buffers[0], [0f32].as_ptr().cast(), 4, 0, 4 * LEN));
        let mut last = None;
        for rig in [&plain.rig, other].repeat(10) {
            let mut event = null_mut();
            rig.plain_saxpy(
                plain.kernel.as_raw(),
                buffers,
                LEN,
                last.as_slice(),
                &mut event,
            );
            c!(cl => clFlush(rig.queue.as_raw()));
            if let Some(earlier) = last.replace(event) {
                c!(cl => clReleaseEvent(earlier));
            }
        }
        other.plain_read(buffers[0], 0, &mut [0f32; LEN]);
        c!(cl => clReleaseEvent(last.unwrap_or_default()));
    })
}

fn threads(rig: &Rig) -> Result {
    let (mut ours, mut plain) = (Vec::new(), Vec::new());
    for _ in 0..4 {
        ours.push(Clbind::on(rig.sibling()?, LEN)?);
        plain.push(Plain(Clbind::on(rig.sibling()?, LEN)?));
    }
    versus(
        "4 threads with a queue each, 500 launches each",
        || {
            on_threads(&mut ours, |ours| launches(ours, 500).expect("the launches"));
            Ok(())
        },
        || on_threads(&mut plain, |plain| plain_launches(plain, 500)),
    )
}

fn on_threads<T: Send>(items: &mut [T], work: fn(&mut T)) {
    std::thread::scope(|scope| {
        for item in items {
            scope.spawn(move || work(item));
        }
    });
}

fn names(rig: &Rig) -> Result {
    let program = rig.program()?;
    versus(
        "`kernel` by name",
        || Ok(program.kernel("saxpy")?),
        || {
            let kernel = c!(new rig.cl => clCreateKernel(program.as_raw(), c"saxpy".as_ptr()));
            c!(rig.cl => clReleaseKernel(kernel));
        },
    )?;

    let order = clbind::ChannelOrder::DEPTH_STENCIL;
    check(
        "enum_name",
        &clbind::enum_name(0x102B),
        &Some("CL_DEVICE_NAME"),
    )?;
    check("parse", &"DepthStencil".parse().ok(), &Some(order))?;
    let times = compare([
        way(|| Ok(clbind::enum_name(black_box(0x102B)))),
        way(|| Ok(black_box(order).name())),
        way(|| Ok(black_box("DepthStencil").parse::<clbind::ChannelOrder>()?)),
    ])?;
    for (work, time) in [
        "`enum_name`",
        "A constant's `name`",
        "`parse` of a constant",
    ]
    .iter()
    .zip(times)
    {
        table::row(
            work,
            [table::seconds(time.wall), "has none".into(), String::new()],
        );
    }
    Ok(())
}
