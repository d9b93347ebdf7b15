//! Every other feature against the plain C calls for the same result.

mod control;
mod memory;

use crate::measure::{compare, plain_way, way};
use crate::rig::Rig;
use crate::{Result, table};

pub fn run() -> Result {
    table::start(
        "Other features",
        &["Work", "clbind", "Plain C", "Against plain C"],
    );
    let rig = Rig::new()?;
    for size in [[19, 7], [3001, 2003]] {
        memory::run(&rig, size)?;
    }
    control::run(&rig)
}

fn versus<T>(work: &str, ours: impl FnMut() -> Result<T>, plain: impl FnMut()) -> Result {
    let times = compare([way(ours), plain_way(plain)])?;
    table::race(work, &times, &times[1..]);
    Ok(())
}
