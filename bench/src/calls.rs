//! What a call costs in the binding itself, on a driver that does nothing.

use crate::bindings::{self, Binding, COLUMNS, Clbind, each};
use crate::kernels::saxpy::{Kernels, SaxpyArgs};
use crate::measure::{check, compare, way};
use crate::{Result, heap, table};
use std::process::Command;

/// Runs [`inside`] in a process where each binding finds the idle driver as its OpenCL library.
pub fn run() -> Result {
    let benchmark = std::env::current_exe()?;
    let driver = benchmark.with_file_name("libidle.so");
    if !driver.exists() {
        println!("\nCalls: skipped, since {} is missing.", driver.display());
        return Ok(());
    }
    let mut child = Command::new(benchmark);
    child.args(["--child", "calls"]).env_remove("CLBIND_DEVICE");
    child.envs(["LD_PRELOAD", "OPENCL_DYLIB_PATH", "CLBIND_LIBRARY"].map(|name| (name, &driver)));
    print!("{}", crate::output(&mut child)?);
    Ok(())
}

pub fn inside() -> Result {
    let mut all = bindings::all(1024)?;
    table::start("Calls on a driver that does nothing", &COLUMNS);
    let report = |work: &str, times: Vec<_>| table::race(work, &times, &times[2..]);

    let times = compare(each!(all, |binding| way(|| binding.launch())))?;
    report("Four arguments and a launch", times);
    let counts = each!(all, |binding| allocations(|| binding.launch())?);
    table::row("Its allocations", counts.into_iter().chain([String::new()]));

    let times = compare(each!(all, |binding| {
        check("a scalar query", &binding.compute_units()?, &132)?;
        way(|| binding.compute_units())
    }))?;
    report("Scalar query", times);

    let times = compare(each!(all, |binding| {
        check(
            "a string query",
            &*binding.device_name()?,
            "A device that does nothing",
        )?;
        way(|| binding.device_name())
    }))?;
    report("String query", times);

    let times = compare(each!(all, |binding| way(|| binding.write(&[1.0]))))?;
    report("`write` of 4 bytes", times);
    typed_launch()
}

/// The same launch through generated code, against a tuple.
fn typed_launch() -> Result {
    let mut tuple = Clbind::new(1024)?;
    let mut typed = Clbind::new(1024)?;
    let kernels = Kernels::build(&typed.rig.context)?;
    // Each launch is written out once, so that the compiler treats the two alike.
    let mut ways = [
        way(move || {
            let arguments = SaxpyArgs {
                y: &mut typed.y,
                x: &typed.x,
                a: 2.0,
                len: typed.len as u32,
            };
            let queue = &typed.rig.queue;
            // SAFETY: saxpy stays within `len` elements.
            unsafe { queue.launch(&kernels.saxpy, typed.len, arguments)? };
            Ok(())
        }),
        way(move || {
            let arguments = (&mut tuple.y, &tuple.x, 2.0f32, tuple.len as u32);
            let queue = &tuple.rig.queue;
            // SAFETY: saxpy stays within `len` elements.
            unsafe { queue.launch(&tuple.kernel, tuple.len, arguments)? };
            Ok(())
        }),
    ];
    let mut counts = Vec::new();
    for way in &mut ways {
        // The first launches check the arguments and take over the buffers.
        way(1000)?;
        counts.push(allocations(|| way(1000).map(drop))?);
    }
    let times = compare(ways)?;
    table::start(
        "A typed launch",
        &["Work", "Typed", "Tuple", "Against the tuple"],
    );
    table::race("Four arguments and a launch", &times, &times[1..]);
    table::row(
        "Allocations in 1,000",
        counts.into_iter().chain([String::new()]),
    );
    Ok(())
}

/// How many allocations `work` makes.
fn allocations(work: impl FnOnce() -> Result) -> Result<String> {
    let before = heap::allocations();
    work()?;
    // The compiler may otherwise allocate the string before it reads the count.
    Ok(std::hint::black_box(heap::allocations() - before).to_string())
}
