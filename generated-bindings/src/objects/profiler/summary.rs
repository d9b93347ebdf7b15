//! The table of device time by kernel and by kind of transfer.

use super::{Span, Subject};
use std::cmp::Reverse;
use std::collections::BTreeMap;

#[derive(Default)]
pub(super) struct Summary {
    totals: BTreeMap<String, Total>,
    /// How many commands failed, or ran on a queue without profiling that clbind did not create.
    pub(super) without_times: usize,
}

#[derive(Default)]
struct Total {
    count: u64,
    nanoseconds: i128,
    bytes: u64,
}

impl Summary {
    pub(super) fn add(&mut self, span: &Span) {
        // A kernel from SPIR-V can have any name, even one with a terminal's control codes.
        let name = span.name().escape_debug().to_string();
        let (name, bytes) = match span.subject {
            Subject::Kernel(_) => (format!("kernel {name}"), 0),
            Subject::Bytes(bytes) => (name, bytes as u64),
            Subject::None => (name, 0),
        };
        let total = self.totals.entry(name).or_default();
        total.count += 1;
        total.nanoseconds += span.end - span.start;
        total.bytes += bytes;
    }

    /// One line for each kernel and kind of command, the longest first.
    pub(super) fn table(&self, unfinished: usize) -> String {
        let mut totals = Vec::from_iter(&self.totals);
        totals.sort_by_key(|(_, total)| Reverse(total.nanoseconds));
        let width = totals
            .iter()
            .map(|(name, _)| name.chars().count())
            .fold(7, usize::max);
        let line = |[name, count, time, mean, size, speed]: [&str; 6]| {
            let line =
                format!("{name:width$} {count:>8} {time:>12} {mean:>12} {size:>10} {speed:>8}");
            format!("{}\n", line.trim_end())
        };
        let mut table = line(["Command", "Count", "Total ms", "Mean µs", "MiB", "GB/s"]);
        for (name, total) in totals {
            let nanoseconds = total.nanoseconds as f64;
            let bytes = total.bytes as f64;
            let if_any = |value: f64| match value.is_normal() {
                true => format!("{value:.2}"),
                false => String::new(),
            };
            table += &line([
                name,
                &total.count.to_string(),
                &format!("{:.3}", nanoseconds / 1e6),
                &format!("{:.1}", nanoseconds / 1e3 / total.count as f64),
                &if_any(bytes / f64::from(1 << 20)),
                &if_any(bytes / nanoseconds),
            ]);
        }
        if self.without_times > 0 {
            table += &format!(
                "Left out, since the driver gave no times: {}\n",
                self.without_times
            );
        }
        if unfinished > 0 {
            table += &format!("Left out, since they had not ended: {unfinished}\n");
        }
        table
    }
}
