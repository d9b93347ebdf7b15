//! Every kind of command at sizes and offsets on both sides of 2, 4, 8 and 16 GiB, where a driver's
//! 32-bit counts of bytes, words and pixels run out.

use std::fmt::Debug;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use std::thread;

use clbind::bytemuck::Pod;
use clbind::*;
use clbind_tests::{DriverTest, TestResult, needs::*, tests};

use crate::common::*;
use crate::images::BYTES;

const GIB: usize = 1 << 30;
const MARGIN: usize = 48 << 20;

const LARGE_GPU: Need = Need::new("a GPU with 60 GiB of memory", |driver| {
    driver.number(sys::CL_DEVICE_TYPE) & sys::CL_DEVICE_TYPE_GPU != 0
        && driver.number(sys::CL_DEVICE_GLOBAL_MEM_SIZE) >= 60 << 30
});

pub const TESTS: &[DriverTest] = tests![
    buffers: LARGE_GPU,
    shared_virtual_memory: LARGE_GPU + SVM,
    wide_elements: LARGE_GPU,
    rectangles_and_sub_buffers: LARGE_GPU,
    rectangles_with_any_count_past_a_limit: LARGE_GPU,
    pixels_far_apart_on_the_host: LARGE_GPU + IMAGES,
    whole_transfers_of_buffers: LARGE_GPU,
    whole_transfers_of_shared_virtual_memory: LARGE_GPU + SVM,
    whole_transfers_of_images: LARGE_GPU + IMAGES,
    images: LARGE_GPU + IMAGES,
    running_out_is_an_error_that_the_context_survives: LARGE_GPU,
];

const SOURCE: &str = "
kernel void count_others(global const uchar *data, ulong start, ulong end, uchar value, global uint *others) {
    for (ulong i = start + get_global_id(0); i < end; i += get_global_size(0))
        if (data[i] != value) atomic_or(others, 1);
}
kernel void number(global uchar *data, ulong len, uchar first) {
    for (ulong i = get_global_id(0); i < len; i += get_global_size(0))
        data[i] = (first + i) % PERIOD;
}
kernel void count_misnumbered(global const uchar *data, ulong len, uchar first, global uint *others) {
    for (ulong i = get_global_id(0); i < len; i += get_global_size(0))
        if (data[i] != (first + i) % PERIOD) atomic_or(others, 1);
}";

/// Numbered bytes count up to this prime again and again, so an offset that wraps around shows.
const PERIOD: u8 = 251;
const WORK_ITEMS: usize = 1 << 22;

/// The sizes at which a count runs out.
fn limits() -> [usize; 4] {
    [2, 4, 8, 16].map(|count| GIB.saturating_mul(count))
}

/// A context of its own, since a fault here loses the context.
struct Rig {
    context: Context,
    queue: Queue,
    program: Program,
}

fn with_rig(test: impl FnOnce(&Rig) -> TestResult) -> TestResult {
    static WHOLE_DEVICE: Mutex<()> = Mutex::new(());
    let _alone = WHOLE_DEVICE.lock().unwrap_or_else(PoisonError::into_inner);
    let context = new_context()?;
    test(&Rig {
        queue: context.queue()?,
        program: context.build(SOURCE, &format!("-DPERIOD={PERIOD}"))?,
        context,
    })
}

impl Rig {
    /// Has a kernel check every one of `bytes`.
    #[track_caller]
    fn assert_all(&self, data: impl KernelArg, bytes: Range<usize>, value: u8) -> TestResult {
        let mut others = self.context.buffer_from(&[0u32])?;
        let arguments = (
            data,
            bytes.start as u64,
            bytes.end as u64,
            value,
            &mut others,
        );
        let kernel = self.program.kernel("count_others")?;
        launch!(self.queue, kernel, WORK_ITEMS, arguments)?;
        assert_eq!(
            self.queue.read_vec(&others)?,
            [0],
            "{bytes:?} are not all {value}"
        );
        Ok(())
    }

    fn number(&self, data: impl KernelArg, len: usize, first: u8) -> Result<()> {
        let kernel = self.program.kernel("number")?;
        launch!(self.queue, kernel, WORK_ITEMS, (data, len as u64, first))
    }

    #[track_caller]
    fn assert_numbered(&self, data: impl KernelArg, len: usize, first: u8) -> TestResult {
        let mut others = self.context.buffer_from(&[0u32])?;
        let kernel = self.program.kernel("count_misnumbered")?;
        let arguments = (data, len as u64, first, &mut others);
        launch!(self.queue, kernel, WORK_ITEMS, arguments)?;
        assert_eq!(
            self.queue.read_vec(&others)?,
            [0],
            "{len} bytes from {first}"
        );
        Ok(())
    }

    fn read<S: Storage>(&self, data: &S, range: Range<usize>) -> Result<Vec<S::Element>> {
        let mut out = vec![bytemuck::Zeroable::zeroed(); range.len()];
        self.queue.read(data, range.start, &mut out)?;
        Ok(out)
    }
}

fn noise(len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::fill(&mut bytes);
    bytes
}

/// Whole periods of numbered bytes. A debug build is quick only where it handles many bytes in one call.
fn periods(first: u8) -> Vec<u8> {
    Vec::from_iter((first..PERIOD).chain(0..first)).repeat(1024)
}

/// The share of one thread, in whole periods.
const SHARE: usize = PERIOD as usize * (1 << 20);

/// More bytes than the largest limit, numbered from 0.
fn numbered_on_host() -> Vec<u8> {
    let periods = &periods(0);
    let mut bytes = vec![0; (limits()[3] + 1).next_multiple_of(SHARE) + SHARE];
    thread::scope(|scope| {
        for share in bytes.chunks_mut(SHARE) {
            let chunks = share.chunks_mut(periods.len());
            scope.spawn(|| chunks.for_each(|chunk| chunk.copy_from_slice(periods)));
        }
    });
    bytes
}

fn assert_numbered_on_host(bytes: &[u8], first: u8) {
    let periods = &periods(first);
    thread::scope(|scope| {
        for (index, share) in bytes.chunks(SHARE).enumerate() {
            scope.spawn(move || {
                let mut chunks = share.chunks(periods.len());
                assert!(
                    chunks.all(|chunk| periods.starts_with(chunk)),
                    "share {index} of {} bytes from {first}",
                    bytes.len()
                );
            });
        }
    });
}

fn buffers() -> TestResult {
    with_rig(|rig| every_command(rig, Context::buffer_zeroed))
}

fn shared_virtual_memory() -> TestResult {
    with_rig(|rig| every_command(rig, Context::svm_zeroed))
}

fn every_command<S>(rig: &Rig, zeroed: fn(&Context, usize) -> Result<S>) -> TestResult
where
    S: Storage<Element = u8>,
    for<'a> &'a S: KernelArg,
{
    for limit in limits() {
        let len = limit + MARGIN + 3;
        let mut data = zeroed(&rig.context, len)?;
        rig.assert_all(&data, 0..len, 0)?;

        for (value, range) in (1..).zip([0..limit - 1, 0..limit, 1..limit + 6, limit + 1..len - 1])
        {
            rig.queue.fill(&mut data, .., 99)?;
            rig.queue.fill(&mut data, range.clone(), value)?;
            rig.assert_all(&data, 0..range.start, 99)?;
            rig.assert_all(&data, range.end..len, 99)?;
            rig.assert_all(&data, range, value)?;
        }

        // The long transfers are staged, and the short ones are not.
        for range in [
            limit - 5..limit + 6,
            limit - MARGIN..limit + MARGIN,
            limit + 1..limit + 9,
        ] {
            let bytes = noise(range.len());
            rig.queue.write(&mut data, range.start, &bytes)?;
            assert!(rig.read(&data, range.clone())? == bytes, "{range:?}");
            assert!(*rig.queue.map(&data, range.clone())? == *bytes, "{range:?}");
            rig.queue.map_mut(&mut data, range.clone())?.fill(5);
            rig.assert_all(&data, range, 5)?;
        }

        let mut target = zeroed(&rig.context, len)?;
        rig.queue.fill(&mut data, .., 7)?;
        rig.queue.write(&mut data, limit, &[8, 9])?;
        rig.queue.copy(&data, 0, &mut target, 3, limit + 2)?;
        rig.queue.copy(&data, limit, &mut target, limit + 5, 2)?;
        rig.assert_all(&target, 0..3, 0)?;
        rig.assert_all(&target, 3..limit + 3, 7)?;
        assert_eq!(rig.read(&target, limit + 3..limit + 8)?, [8, 9, 8, 9, 0]);
        drop(target);

        rig.number(&data, len, 1)?;
        rig.queue.copy_within(&mut data, 2..limit + 9, 0)?;
        rig.assert_numbered(&data, limit + 7, 3)?;
    }
    Ok(())
}

fn wide_elements() -> TestResult {
    fn fill_with<T: Pod + PartialEq + Debug>(rig: &Rig, value: T) -> TestResult {
        let len = (limits()[3] + MARGIN) / size_of::<T>();
        let mut data = rig.context.buffer_zeroed::<T>(len)?;
        rig.queue.fill(&mut data, 1..len - 1, value)?;
        assert_eq!(rig.read(&data, 0..2)?, [T::zeroed(), value]);
        assert_eq!(rig.read(&data, len - 2..len)?, [value, T::zeroed()]);
        for limit in limits() {
            let middle = limit / size_of::<T>();
            assert_same(
                &rig.read(&data, middle - 64..middle + 64)?,
                &[value; 128],
                limit,
            );
        }
        Ok(())
    }
    with_rig(|rig| {
        fill_with(rig, 0x0102u16)?;
        fill_with(rig, [1u8, 2, 3])?;
        fill_with(rig, 0x0102_0304u32)?;
        fill_with(rig, 0.1f64)?;
        fill_with(rig, [1u32, 2, 3])?;
        fill_with(rig, Float4::new([1.0, 2.0, 3.0, 4.0]))
    })
}

fn rectangles_and_sub_buffers() -> TestResult {
    const PITCH: usize = 1 << 16;
    with_rig(|rig| {
        for limit in limits() {
            let rows = limit / PITCH;
            let mut data = rig.context.buffer_zeroed::<u8>(limit + MARGIN)?;
            let across = Rect::at(3, rows - 2, PITCH);
            let bytes = noise(40);
            rig.queue
                .write_rect(&mut data, across, &bytes, Rect::PACKED, [10, 4, 1])?;
            assert_eq!(rig.read(&data, limit + 3..limit + 13)?, bytes[20..30]);

            let mut target = rig.context.buffer_zeroed::<u8>(limit + MARGIN)?;
            let whole = Rect::at(0, 0, PITCH);
            rig.queue
                .copy_rect(&data, whole, &mut target, whole, [PITCH - 1, rows + 2, 1])?;
            let mut out = vec![0; 40];
            rig.queue
                .read_rect(&target, across, &mut out, Rect::PACKED, [10, 4, 1])?;
            assert_eq!(out, bytes);
            drop(target);

            // The distance from one row to the next is itself past the limit.
            let apart = Rect::at(0, 0, limit + 16);
            rig.queue
                .write_rect(&mut data, apart, &bytes, Rect::PACKED, [20, 2, 1])?;
            assert_eq!(rig.read(&data, limit + 16..limit + 36)?, bytes[20..]);
            out.fill(0);
            rig.queue
                .read_rect(&data, apart, &mut out, Rect::PACKED, [20, 2, 1])?;
            assert_eq!(out, bytes);

            rig.queue
                .fill_rect(&mut data, whole, [PITCH, rows + 1, 1], 4)?;
            rig.assert_all(&data, 0..limit + PITCH, 4)?;

            let mut tail = data.sub_buffer(limit + PITCH..)?;
            rig.queue.fill(&mut tail, .., 5)?;
            let mut head = data.sub_buffer(PITCH..limit + PITCH)?;
            rig.queue.fill(&mut head, .., 6)?;
            rig.assert_all(&data, 0..PITCH, 4)?;
            rig.assert_all(&data, PITCH..limit + PITCH, 6)?;
            rig.assert_all(&data, limit + PITCH..limit + MARGIN, 5)?;
        }
        Ok(())
    })
}

fn rectangles_with_any_count_past_a_limit() -> TestResult {
    with_rig(|rig| {
        for limit in limits() {
            let len = limit + MARGIN;
            let source = rig.context.buffer_zeroed::<u8>(len)?;
            let mut target = rig.context.buffer_zeroed::<u8>(len)?;
            rig.number(&source, len, 0)?;
            // The pages that no box reaches take no room.
            let mut host = vec![0u8; len];
            for (origin, row_pitch, slice_pitch) in [
                ([limit + 5, 0, 0], 64, 128),
                ([1, limit / 2, 0], 2, 8),
                ([0, 1, limit / 6], 3, 6),
                ([0, 0, 0], limit / 3 + 16, 2 * (limit / 3 + 16)),
                ([3, 0, 0], 2, limit + 32),
            ] {
                let rect = Rect {
                    origin,
                    row_pitch,
                    slice_pitch,
                };
                let start = origin[0] + origin[1] * row_pitch + origin[2] * slice_pitch;
                let rows = [0, row_pitch, slice_pitch, row_pitch + slice_pitch]
                    .map(|row| start + row..start + row + 2);
                let size = [2; 3];
                rig.queue.read_rect(&source, rect, &mut host, rect, size)?;
                for is_written in [false, true] {
                    rig.queue.fill(&mut target, .., PERIOD)?;
                    match is_written {
                        true => rig.queue.write_rect(&mut target, rect, &host, rect, size)?,
                        false => rig
                            .queue
                            .copy_rect(&source, rect, &mut target, rect, size)?,
                    }
                    for row in rows.clone() {
                        assert_eq!(
                            rig.read(&target, row.clone())?,
                            rig.read(&source, row.clone())?,
                            "{rect:?}"
                        );
                        rig.queue.fill(&mut target, row, PERIOD)?;
                    }
                    rig.assert_all(&target, 0..len, PERIOD)?;
                }
            }
            rig.queue.copy_rect(
                &source,
                Rect::at(1, 0, 0),
                &mut target,
                Rect::PACKED,
                [limit + 5, 1, 1],
            )?;
            rig.assert_numbered(&target, limit + 5, 1)?;
        }
        Ok(())
    })
}

fn pixels_far_apart_on_the_host() -> TestResult {
    with_rig(|rig| {
        for limit in limits() {
            for pitches in [[limit + 4, 0], [4, limit + 4]] {
                let slice = pitches[1].max(2 * pitches[0]);
                let places = [0, pitches[0], slice, slice + pitches[0]].map(|byte| byte / 4);
                let mut host = vec![0u32; places[3] + 1];
                let region = ImageRegion::ALL.host_pitches(pitches[0], pitches[1]);
                let mut image = rig.context.image_from(BYTES, [1, 2, 2], &[1u32, 2, 3, 4])?;
                rig.queue.read_image(&image, region, &mut host)?;
                assert_eq!(places.map(|place| host[place]), [1, 2, 3, 4], "{pitches:?}");
                rig.queue.fill_image(&mut image, .., [0u32; 4])?;
                rig.queue.write_image(&mut image, region, &host)?;
                assert_eq!(
                    rig.queue.read_image_vec::<u32>(&image, ..)?,
                    [1, 2, 3, 4],
                    "{pitches:?}"
                );
            }
        }
        Ok(())
    })
}

fn whole_transfers_of_buffers() -> TestResult {
    with_rig(|rig| {
        whole_transfers(rig, Context::buffer_from, |data| {
            rig.queue.migrate(&[data], MemMigrationFlags::HOST)
        })
    })
}

fn whole_transfers_of_shared_virtual_memory() -> TestResult {
    with_rig(|rig| whole_transfers(rig, Context::svm_from, |_| Ok(())))
}

fn whole_transfers<S>(
    rig: &Rig,
    create: fn(&Context, &[u8]) -> Result<S>,
    migrate: impl Fn(&S) -> Result<()>,
) -> TestResult
where
    S: Storage<Element = u8>,
    for<'a> &'a S: KernelArg,
{
    let mut host = numbered_on_host();
    let mut first = 0;
    // The largest comes first, so that each leaves enough numbered bytes on the host for the next.
    for limit in limits().into_iter().rev() {
        let len = limit + 5;
        let host = &mut host[..len];
        let mut data = create(&rig.context, host)?;
        rig.assert_numbered(&data, len, first)?;
        for staging in [Staging::Never, Staging::Auto] {
            rig.context.set_staging(staging);
            first += 1;
            rig.number(&data, len, first)?;
            rig.queue.read(&data, 0, host)?;
            assert_numbered_on_host(host, first);
            rig.queue.fill(&mut data, .., 0)?;
            rig.queue.write(&mut data, 0, host)?;
            rig.assert_numbered(&data, len, first)?;
        }
        assert_numbered_on_host(&rig.queue.map(&data, ..)?, first);
        migrate(&data)?;
        rig.assert_numbered(&data, len, first)?;
    }
    Ok(())
}

fn whole_transfers_of_images() -> TestResult {
    const WIDTH: usize = 4096;
    const ROW: usize = 4 * WIDTH;
    with_rig(|rig| {
        let mut host = numbered_on_host();
        let mut first = 0;
        for limit in limits().into_iter().rev() {
            let layers = limit / (ROW * WIDTH) + 1;
            let len = layers * ROW * WIDTH;
            let host = &mut host[..len];
            let mut data = rig.context.buffer_zeroed::<u8>(len)?;
            let mut image = rig
                .context
                .image_from(BYTES, [WIDTH, WIDTH, layers], host)?;
            rig.queue.copy_image_to_buffer(&image, .., &mut data, 0)?;
            rig.assert_numbered(&data, len, first)?;

            first += 1;
            rig.number(&data, len, first)?;
            rig.queue.copy_buffer_to_image(&data, 0, &mut image, ..)?;
            rig.queue.read_image(&image, .., host)?;
            assert_numbered_on_host(host, first);
            rig.queue.fill_image(&mut image, .., [0u32; 4])?;
            rig.queue.write_image(&mut image, .., host)?;
            rig.queue.copy_image_to_buffer(&image, .., &mut data, 0)?;
            rig.assert_numbered(&data, len, first)?;

            let mapped = rig.queue.map_image::<u8>(&image, ..)?;
            let mut rows = mapped.rows().zip(host.chunks(ROW));
            assert!(rows.all(|(found, expected)| found == expected), "{limit}");
        }
        Ok(())
    })
}

fn images() -> TestResult {
    const WIDTH: usize = 8192;
    with_rig(|rig| {
        let formats = [
            (ChannelOrder::R, ChannelDataType::UNSIGNED_INT8, 1),
            (ChannelOrder::RGBA, ChannelDataType::UNSIGNED_INT8, 4),
        ];
        for (limit, (order, channel_type, pixel)) in limits()
            .into_iter()
            .flat_map(|limit| formats.map(|format| (limit, format)))
        {
            let format = ImageFormat::new(order, channel_type);
            let layer = WIDTH * WIDTH * pixel;
            let layers = limit / layer + 1;
            let size = layers * layer;
            let shape = || match pixel {
                1 => ImageDescription::image_3d(WIDTH, WIDTH, layers),
                _ => ImageDescription::image_2d_array(WIDTH, WIDTH, layers),
            };
            let mut image = rig.context.image(format, shape())?;
            let mut data = rig.context.buffer_zeroed::<u8>(size + 16)?;
            rig.queue.fill(&mut data, .., 1)?;
            rig.queue.copy_image_to_buffer(&image, .., &mut data, 16)?;
            rig.assert_all(&data, 16..size + 16, 0)?;

            rig.queue.fill_image(&mut image, .., [2u32; 4])?;
            let corner = ImageRegion::new([WIDTH - 2, WIDTH - 2, layers - 2], [2, 2, 2]);
            let bytes = noise(8 * pixel);
            rig.queue.write_image(&mut image, corner, &bytes)?;
            let mut copy = rig.context.image(format, shape())?;
            rig.queue.copy_image(&image, .., &mut copy, [0; 3])?;
            drop(image);
            assert_eq!(rig.queue.read_image_vec::<u8>(&copy, corner)?, bytes);
            rig.queue.fill_image(&mut copy, corner, [2u32; 4])?;
            rig.queue.copy_image_to_buffer(&copy, .., &mut data, 0)?;
            rig.assert_all(&data, 0..size, 2)?;

            rig.queue.fill(&mut data, .., 3)?;
            rig.queue
                .write(&mut data, size + 16 - pixel, &bytes[..pixel])?;
            rig.queue.copy_buffer_to_image(&data, 16, &mut copy, ..)?;
            let expected = [&vec![3; 7 * pixel], &bytes[..pixel]].concat();
            assert_eq!(rig.queue.read_image_vec::<u8>(&copy, corner)?, expected);
            rig.queue
                .copy_image_to_buffer(&copy, corner, &mut data, limit)?;
            assert_eq!(rig.read(&data, limit..limit + 8 * pixel)?, expected);
            rig.queue.write(&mut data, limit + 16, &bytes)?;
            rig.queue
                .copy_buffer_to_image(&data, limit + 16, &mut copy, corner)?;
            assert_eq!(rig.queue.read_image_vec::<u8>(&copy, corner)?, bytes);
        }
        Ok(())
    })
}

/// Shared virtual memory is left out: a driver may page it, and then stalls instead of refusing.
fn running_out_is_an_error_that_the_context_survives() -> TestResult {
    fn exhaust<T>(rig: &Rig, allocate: impl Fn(&Rig) -> TestResult<T>) -> TestResult {
        let mut held = Vec::new();
        let error = loop {
            assert!(held.len() < 64, "the device has no end of memory");
            match allocate(rig) {
                Ok(memory) => held.push(memory),
                Err(error) => break error.to_string(),
            }
        };
        assert!(error.contains("not enough memory"), "{error}");
        drop(held);
        allocate(rig).map(drop)
    }
    with_rig(|rig| {
        let len = limits()[2];
        exhaust(rig, |rig| {
            let data = rig.context.buffer_zeroed::<u8>(len)?;
            rig.assert_all(&data, 0..len, 0).map(|()| data)
        })?;
        exhaust(rig, |rig| {
            let mut data = rig.context.buffer_zeroed::<u8>(len)?;
            rig.queue.with_event().fill(&mut data, .., 1)?.wait()?;
            Ok(data)
        })?;
        exhaust(rig, |rig| {
            let format = ImageFormat::new(ChannelOrder::RGBA, ChannelDataType::UNSIGNED_INT8);
            let mut image = rig
                .context
                .image(format, ImageDescription::image_2d_array(8192, 8192, 32))?;
            rig.queue
                .with_event()
                .fill_image(&mut image, .., [1u32; 4])?
                .wait()?;
            Ok(image)
        })
    })
}
