//! What the topics share: one context, one built program, and checks of errors.

use std::ffi::OsString;
use std::fmt::Debug;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, thread};

use clbind::{
    Buffer, CommandQueueProperties, Context, Device, Error, ErrorKind, Kernel, Program, Queue,
    Result,
};
pub use clbind_tests::needs::THREADS;
use clbind_tests::{TestResult, needs::Need};

pub static DEVICE: LazyLock<Device> = LazyLock::new(|| Device::preferred().unwrap());
pub static CONTEXT: LazyLock<Context> = LazyLock::new(|| new_context().unwrap());
pub static PROGRAM: LazyLock<Program> =
    LazyLock::new(|| CONTEXT.build(include_str!("kernels.cl"), "").unwrap());

/// Khronos's loader cuts its list of drivers apart in place, so a child needs a copy from before.
pub static STARTING_VARIABLES: LazyLock<Vec<(OsString, OsString)>> =
    LazyLock::new(|| env::vars_os().collect());

/// Oclgrind lets some mistakes pass, and ends the process on others.
pub const STRICT: Need = Need::new("a driver that refuses what the specification does", |_| {
    !is_on("Oclgrind")
});
pub const OVERLAPS: Need = Need::new("sub-buffers that overlap", |_| !is_nvidia());
pub const POCL: Need = Need::new("PoCL", |_| is_on("PoCL"));

/// How long a test waits for another thread.
pub const PATIENCE: Duration = Duration::from_secs(30);

/// Launches one of the tests' kernels.
macro_rules! launch {
    ($queue:expr, $kernel:expr, $work:expr, $arguments:expr) => {{
        let (kernel, work, arguments) = (&$kernel, $work, $arguments);
        // SAFETY: the tests' kernels stay within memory that is as large as their range.
        unsafe { $queue.launch(kernel, work, arguments) }
    }};
}
pub(crate) use launch;

pub fn is_on(driver: &str) -> bool {
    let version = DEVICE.platform().and_then(|platform| platform.version());
    version.is_ok_and(|version| version.contains(driver))
}

/// PoCL's version string can name CUDA too.
pub fn is_nvidia() -> bool {
    is_on("CUDA") && !is_on("PoCL")
}

pub fn new_context() -> Result<Context> {
    Context::new(std::slice::from_ref(&DEVICE))
}

pub fn kernel(name: &str) -> Kernel {
    PROGRAM.kernel(name).unwrap()
}

pub fn out_of_order_queue() -> Result<Queue> {
    CONTEXT.queue_on(
        &DEVICE,
        CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE,
    )
}

/// A buffer of 0, 1, 2 and so on, and a copy of that.
pub fn counting(len: usize) -> Result<(Buffer<u32>, Vec<u32>)> {
    let numbers: Vec<u32> = (0..).take(len).collect();
    Ok((CONTEXT.buffer_from(&numbers)?, numbers))
}

/// The number of `u32` at multiples of which a sub-buffer may start.
pub fn sub_buffer_step() -> usize {
    DEVICE.mem_base_addr_align().unwrap() as usize / 32
}

/// Ends a user event once the caller has had time to block on it.
pub fn soon(end: impl FnOnce() -> Result<()> + Send + 'static) {
    thread::spawn(|| {
        thread::sleep(Duration::from_millis(20));
        end().unwrap();
    });
}

/// Checks that `result` is an error of that kind, whose message has all of `words`.
#[track_caller]
pub fn fails<T>(result: Result<T>, kind: ErrorKind, words: &[&str]) -> Error {
    let Err(error) = result else {
        panic!("no error, where {kind:?} with {words:?} was due")
    };
    let message = error.to_string();
    assert_eq!(error.kind(), kind, "{message}");
    assert!(
        words.iter().all(|word| message.contains(word)),
        "{message:?} lacks one of {words:?}"
    );
    error
}

/// Like `assert_eq!`, but names the first difference instead of printing both lists.
#[track_caller]
pub fn assert_same<T: PartialEq + Debug>(found: &[T], expected: &[T], what: impl Debug) {
    assert_eq!(found.len(), expected.len(), "the length of {what:?}");
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert_eq!(found, expected, "element {index} of {what:?}");
    }
}

/// Set in a process that a test has started.
const CHILD: &str = "CLBIND_TEST_CHILD";

pub fn is_child() -> bool {
    env::var_os(CHILD).is_some()
}

/// Runs the test `name` again, on the main thread of a new process that must succeed, and gives what
/// it prints.
pub fn output_of_child(name: &str, variables: &[(&str, &str)]) -> TestResult<String> {
    let mut child = Command::new(env::current_exe()?);
    child
        .args(["--exact", name, "--test-threads=1"])
        .envs(STARTING_VARIABLES.iter().cloned())
        .env(CHILD, "1")
        .env_remove("CLBIND_TEST_RECORD");
    let output = child.envs(variables.iter().copied()).output()?;
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{}\n{said}", output.status);
    Ok(said.into_owned())
}

/// Runs `body` in a process of its own with these variables, by running the test `name` again.
pub fn in_new_process(
    name: &str,
    variables: &[(&str, &str)],
    body: impl FnOnce() -> TestResult,
) -> TestResult {
    if is_child() {
        return body();
    }
    let said = output_of_child(name, variables)?;
    assert!(said.contains(" 1 passed"), "{said}");
    Ok(())
}
