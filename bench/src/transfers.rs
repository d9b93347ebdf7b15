//! Large transfers through all four bindings.

use crate::bindings::{self, Binding, COLUMNS, Clbind, each};
use crate::measure::{check, compare, random_floats, way};
use crate::{Result, table};
use std::time::Instant;

const SIZES: [usize; 2] = [16 << 20, 256 << 20];

pub fn run() -> Result {
    table::start("Transfers", &COLUMNS);
    for size in SIZES {
        steady(size)?;
    }
    let columns = ["Work", "First", "Slowest", "Which that was", "Last", "All"];
    table::start("The first twelve transfers of a context", &columns);
    SIZES.into_iter().try_for_each(first)
}

fn steady(size: usize) -> Result {
    let len = size / 4;
    let (y, x) = (&random_floats(len), &random_floats(len));
    let mut all = bindings::all(len)?;
    let report = |work: &str, times: Vec<_>| {
        table::race(
            &format!("{work}, {}", table::bytes(size)),
            &times,
            &times[2..],
        );
    };

    report(
        "`write`",
        compare(each!(all, |binding| way(|| binding.write(y))))?,
    );

    let mut outs = [(); 4].map(|()| vec![-1.0; len]);
    let mut unused = outs.iter_mut();
    let reads = each!(all, |binding| {
        let out = unused.next().ok_or("too few slices")?;
        way(|| binding.read(out))
    });
    report("`read`", compare(reads)?);
    outs.iter().try_for_each(|out| check("read", out, y))?;

    let times = compare(each!(all, |binding| {
        check("read_vec", &binding.read_vec(len)?, y)?;
        way(|| binding.read_vec(len))
    }))?;
    report("`read_vec`", times);

    let times = compare(each!(all, |binding| way(|| {
        binding.replace_x(x)?;
        binding.launch()?;
        binding.read(&mut [0.0])
    })))?;
    report("`buffer_from` and first use", times);

    let mut unused = outs.iter_mut();
    let trips = each!(all, |binding| {
        let out = unused.next().ok_or("too few slices")?;
        way(|| {
            binding.write(y)?;
            binding.launch()?;
            binding.read(out)
        })
    });
    report("`write`, saxpy, `read`", compare(trips)?);
    let expected: Vec<_> = y.iter().zip(x).map(|(y, x)| y + 2.0 * x).collect();
    outs.iter()
        .try_for_each(|out| check("saxpy", out, &expected))
}

/// Single runs, of which one pays for the pinned memory and the threads.
fn first(size: usize) -> Result {
    let data = random_floats(size / 4);
    let mut ours = Clbind::new(data.len())?;
    let mut plain = bindings::Plain(Clbind::new(data.len())?);
    for (name, binding) in [
        ("clbind", &mut ours as &mut dyn Binding),
        ("plain C", &mut plain),
    ] {
        let mut times = Vec::new();
        for _ in 0..12 {
            let start = Instant::now();
            binding.write(&data)?;
            times.push(start.elapsed());
        }
        check("write", &binding.read_vec(data.len())?, &data)?;
        let slowest = (0..times.len())
            .max_by_key(|&index| times[index])
            .unwrap_or(0);
        let [first, worst, last, all] = [times[0], times[slowest], times[11], times.iter().sum()]
            .map(|time| table::seconds(time.as_secs_f64()));
        let cells = [first, worst, (slowest + 1).to_string(), last, all];
        table::row(&format!("`write`, {}, {name}", table::bytes(size)), cells);
    }
    Ok(())
}
