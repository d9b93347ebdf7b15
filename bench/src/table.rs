//! Markdown tables, printed a row at a time.

use crate::measure::Time;

pub fn start(title: &str, columns: &[&str]) {
    println!("\n### {title}\n\n| {} |", columns.join(" | "));
    println!("|---|{}", "--:|".repeat(columns.len() - 1));
}

pub fn row(work: &str, cells: impl IntoIterator<Item = String>) {
    let cells: Vec<_> = cells.into_iter().collect();
    println!("| {work} | {} |", cells.join(" | "));
}

/// Each wall time with its CPU time, and how many times quicker the first is than the best of `rivals`.
pub fn race(work: &str, times: &[Time], rivals: &[Time]) {
    let cell = |time: &Time| format!("{} ({})", seconds(time.wall), seconds(time.cpu));
    let best = rivals.iter().map(|time| time.wall).fold(f64::MAX, f64::min);
    let speed_up = ratio(best, times[0].wall);
    row(work, times.iter().map(cell).chain([speed_up]));
}

pub fn ratio(theirs: f64, ours: f64) -> String {
    format!("{:.2}x", theirs / ours)
}

pub fn seconds(time: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let unit = units.into_iter().find(|&(scale, _)| time >= scale);
    let (scale, name) = unit.unwrap_or((1e-9, "ns"));
    format!("{} {name}", three_digits(time / scale))
}

pub fn three_digits(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize;
    format!("{value:.decimals$}")
}

pub fn bytes(size: usize) -> String {
    let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")];
    match units.iter().find(|(shift, _)| size >> shift > 0) {
        Some((shift, name)) if size.is_multiple_of(1 << shift) => {
            format!("{} {name}", size >> shift)
        }
        _ => format!("{size} B"),
    }
}
