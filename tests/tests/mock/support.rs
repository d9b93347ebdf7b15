//! What several modules use.

use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::task::{Context as Task, Poll, Wake, Waker};
use std::thread::{self, Thread};

use clbind::{
    ChannelDataType, ChannelOrder, Context, Device, Error, ErrorKind, ImageFormat, Kernel, Queue,
    Result, UserEvent,
};
use clbind_mock::{Timing, Version};
use clbind_tests::{Mock, eventually};

pub const RGBA8: ImageFormat = ImageFormat::new(ChannelOrder::RGBA, ChannelDataType::UNORM_INT8);

/// A context and a queue on the first device.
pub fn open() -> Result<(Context, Queue)> {
    let context = Context::new(&Device::all()?[..1])?;
    let queue = context.queue()?;
    Ok((context, queue))
}

/// Likewise, on a driver of this version and timing.
pub fn open_as(mock: Mock, version: Version, timing: Timing) -> Result<(Context, Queue)> {
    mock.configure(|config| {
        config.pose_as(version);
        config.timing = timing;
    });
    open()
}

/// A kernel of a buffer and a number, which adds the number to each element.
pub fn adding_kernel(mock: Mock, context: &Context) -> Result<Kernel> {
    mock.kernel("add", |launch| {
        // SAFETY: the tests launch it over no more elements than there are.
        for element in unsafe { launch.elements::<u32>(0) } {
            *element = element.wrapping_add(launch.value(1));
        }
    });
    let source = "kernel void add(global uint* data, uint amount) {}";
    context.build(source, "")?.kernel("add")
}

/// The error of `result`, which must be of this kind and mention all these parts.
#[track_caller]
pub fn refused<T>(result: Result<T>, kind: ErrorKind, parts: &[&str]) -> Error {
    let error = result.err().expect("it should have failed");
    assert_eq!(error.kind(), kind, "{error}");
    for part in parts {
        assert!(error.to_string().contains(part), "no `{part}` in: {error}");
    }
    error
}

/// Runs `blocked`, and fails `start` on another thread once the driver has been given `command`.
pub fn failing_during<T>(
    mock: Mock,
    start: UserEvent,
    command: &str,
    blocked: impl FnOnce() -> T,
) -> T {
    let before = mock.count(command);
    thread::scope(|scope| {
        scope.spawn(move || {
            assert!(eventually(|| mock.count(command) > before));
            drop(start);
        });
        blocked()
    })
}

/// The commands that were called, in order.
pub fn commands(mock: Mock) -> Vec<&'static str> {
    mock.calls().iter().map(|call| call.command).collect()
}

/// Like `mem::forget`, but valgrind does not call it a leak.
pub fn forget<T>(value: T) {
    leak(value);
}

/// Likewise for `Box::leak`.
pub fn leak<'a, T>(value: T) -> &'a mut T {
    static LEAKED: Mutex<Vec<usize>> = Mutex::new(Vec::new());
    let leaked = Box::leak(Box::new(value));
    LEAKED.lock().unwrap().push(&raw const *leaked as usize);
    leaked
}

/// An executor that polls only when woken. `when_pending` runs after each poll that was too early.
pub fn block_on<F: Future>(future: F, mut when_pending: impl FnMut()) -> F::Output {
    struct Unpark(Thread);
    impl Wake for Unpark {
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }
    let waker = Waker::from(Arc::new(Unpark(thread::current())));
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(output) = future.as_mut().poll(&mut Task::from_waker(&waker)) {
            return output;
        }
        when_pending();
        thread::park();
    }
}
