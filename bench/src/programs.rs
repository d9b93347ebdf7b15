//! How long a new process takes from having a context to having a kernel.

use crate::bindings::{Ocl, Opencl3};
use crate::measure::{check, compare, self_timed};
use crate::rig::{Rig, SAXPY};
use crate::{Result, table};
use clbind::ProgramCache;
use std::ffi::OsString;
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

/// Khronos's loader cuts its list of drivers apart in place, so a child needs a copy from before.
pub static STARTING_VARIABLES: LazyLock<Vec<(OsString, OsString)>> =
    LazyLock::new(|| std::env::vars_os().collect());

pub fn run() -> Result {
    let folder = tempfile::tempdir()?;
    let ways = ["cached", "source", "opencl3", "ocl"].map(|how| {
        let folder = folder.path();
        self_timed(move || {
            let mut child = Command::new(std::env::current_exe()?);
            child.envs(STARTING_VARIABLES.iter().cloned());
            let printed = crate::output(child.args(["--child", how]).current_dir(folder))?;
            Ok(Duration::from_nanos(printed.trim().parse()?))
        })
    });
    let times = compare(ways)?;
    let columns = [
        "Work",
        "`ProgramCache`",
        "`build`",
        "opencl3",
        "ocl",
        "Against the faster peer",
    ];
    table::start(
        "A program in a new process, with the driver's own cache warm",
        &columns,
    );
    let speed_up = table::ratio(times[2].wall.min(times[3].wall), times[0].wall);
    let cells = times.iter().map(|time| table::seconds(time.wall));
    table::row("From context to kernel", cells.chain([speed_up]));
    Ok(())
}

/// Prints the nanoseconds that one way takes.
pub fn inside(how: &str) -> Result {
    let rig = Rig::new()?;
    match how {
        "opencl3" => {
            let context = Opencl3::context(&rig.device)?;
            timed(|| Opencl3::kernel(&context)).map(drop)
        }
        "ocl" => {
            let queue = Ocl::queue(&rig.device)?;
            timed(|| Ocl::kernel(&queue, 1)).map(drop)
        }
        _ => {
            let kernel = timed(|| {
                let program = match how {
                    "cached" => ProgramCache::open("cache")?.build(&rig.context, SAXPY, "")?,
                    _ => rig.program()?,
                };
                Ok(program.kernel("saxpy")?)
            })?;
            let mut y = rig.context.buffer_from(&[1.0f32])?;
            let x = rig.context.buffer_from(&[3.0f32])?;
            // SAFETY: saxpy stays within one element.
            unsafe { rig.queue.launch(&kernel, 1, (&mut y, &x, 2.0f32, 1u32))? };
            check("the kernel", &*rig.queue.read_vec(&y)?, &[7.0])
        }
    }
}

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let start = Instant::now();
    let made = work()?;
    println!("{}", start.elapsed().as_nanos());
    Ok(made)
}
