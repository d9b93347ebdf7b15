//! Transfers of many sizes against the plain call, from ordinary and from pinned memory.

use crate::measure::{check, compare, plain_way, way};
use crate::plot::{self, Point};
use crate::rig::Rig;
use crate::{Result, table};
use std::path::Path;

/// Sizes in bytes, each with its offset in the buffer and in the host's memory.
const CASES: [(usize, usize); 16] = [
    (4, 0),
    (1001, 3),
    (64 << 10, 0),
    (256 << 10, 0),
    (1 << 20, 0),
    (2 << 20, 0),
    (3_000_017, 1),
    (4 << 20, 0),
    (5_000_011, 7),
    (8 << 20, 0),
    (16 << 20, 0),
    (37_000_003, 4097),
    (64 << 20, 0),
    (256 << 20, 0),
    (300_000_007, 13),
    (1 << 30, 0),
];

pub fn run(plot: Option<&Path>) -> Result {
    let rig = Rig::new()?;
    let columns = [
        "Size",
        "`write`",
        "`read`",
        "Pinned `write`",
        "Pinned `read`",
    ];
    table::start(
        "GB/s by size, and against the plain call on the same memory",
        &columns,
    );
    // Sets staging up, which the first rows would otherwise be timed without.
    rig.context.buffer_from(&vec![0u8; 128 << 20])?;
    let largest = rig.device.max_mem_alloc_size()?;
    let mut points = Vec::new();
    for (size, offset) in CASES {
        let mut name = table::bytes(size);
        if offset > 0 {
            name += &format!(" at {offset}");
        }
        if (size + offset) as u64 > largest {
            table::row(&name, ["skipped: too large for the device".into()]);
            continue;
        }
        let mut host = vec![0; offset + size];
        let [write, read] = speeds(&rig, &mut host, offset)?;
        let pinned = speeds(&rig, &mut rig.context.pinned_from(&host)?, offset)?;
        let cell = |[ours, plain]: [f64; 2]| {
            format!(
                "{} ({})",
                table::three_digits(ours),
                table::ratio(ours, plain)
            )
        };
        table::row(&name, [write, read, pinned[0], pinned[1]].map(cell));
        if offset == 0 && size >= 64 << 10 {
            let speeds = [
                [pinned[0][0], write[0], write[1]],
                [pinned[1][0], read[0], read[1]],
            ];
            points.push(Point { size, speeds });
        }
    }
    if let Some(path) = plot {
        std::fs::write(path, plot::draw(&rig.device.name()?, &points))?;
    }
    Ok(())
}

/// GB/s of writing and of reading, each by clbind and by the plain call, with the very same memory.
fn speeds(rig: &Rig, host: &mut [u8], offset: usize) -> Result<[[f64; 2]; 2]> {
    let mut buffer = rig.context.buffer_zeroed::<u8>(host.len())?;
    let (raw, host) = (buffer.as_raw(), &mut host[offset..]);
    fastrand::fill(host);
    let expected = host.to_vec();
    rig.queue.write(&mut buffer, offset, host)?;
    host.fill(0);
    rig.queue.read(&buffer, offset, host)?;
    check("a write and a read", &*host, &expected)?;

    let writes = compare([
        way(|| Ok(rig.queue.write(&mut buffer, offset, host)?)),
        plain_way(|| rig.plain_write(raw, offset, host)),
    ])?;
    let host = std::cell::RefCell::new(host);
    let reads = compare([
        way(|| Ok(rig.queue.read(&buffer, offset, &mut host.borrow_mut())?)),
        plain_way(|| rig.plain_read(raw, offset, &mut host.borrow_mut())),
    ])?;
    check("the timed transfers", &**host.borrow(), &expected)?;
    let gigabytes = expected.len() as f64 / 1e9;
    Ok([writes, reads].map(|times| [0, 1].map(|way| gigabytes / times[way].wall)))
}
