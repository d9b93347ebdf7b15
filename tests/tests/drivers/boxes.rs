//! Boxes of elements and pixels at the edges of their memory, and between every two kinds of image.

use clbind::*;
use clbind_tests::{DriverTest, TestResult, needs::*, tests};

use crate::common::*;
use crate::images::BYTES;

pub const TESTS: &[DriverTest] = tests![
    a_buffer_may_end_with_its_box,
    pixels_are_copied_between_any_two_kinds: IMAGES + CL12,
    a_volume_is_filled_behind_a_user_event: IMAGES + CL12,
];

/// The index of each element of a box, where rows and slices are `pitches` apart.
fn indices([x, y, z]: [usize; 3], size: [usize; 3], pitches: [usize; 2]) -> Vec<usize> {
    let mut indices = Vec::new();
    for slice in z..z + size[2] {
        for row in y..y + size[1] {
            let start = x + row * pitches[0] + slice * pitches[1];
            indices.extend(start..start + size[0]);
        }
    }
    indices
}

fn a_buffer_may_end_with_its_box() -> TestResult {
    let queue = CONTEXT.queue()?;
    for size in [[2, 1, 1], [2, 3, 1], [2, 1, 3], [1, 3, 4]] {
        for origin in [[0, 0, 0], [1, 2, 0], [1, 1, 2]] {
            let rect = Rect {
                origin,
                row_pitch: 5,
                slice_pitch: 30,
            };
            let places = indices(origin, size, [5, 30]);
            let numbers = Vec::from_iter((1u32..).take(places.len()));
            let mut expected = vec![0; places[places.len() - 1] + 1];
            for (place, number) in places.iter().zip(&numbers) {
                expected[*place] = *number;
            }
            let mut source = CONTEXT.buffer_zeroed::<u32>(expected.len())?;
            let mut target = CONTEXT.buffer_zeroed::<u32>(expected.len())?;
            queue.write_rect(&mut source, rect, &numbers, Rect::PACKED, size)?;
            queue.copy_rect(&source, rect, &mut target, rect, size)?;
            assert_eq!(queue.read_vec(&target)?, expected, "{size:?} at {origin:?}");
            let mut out = vec![0; expected.len()];
            queue.read_rect(&target, rect, &mut out, rect, size)?;
            assert_eq!(out, expected, "{size:?} at {origin:?}");
        }
    }
    Ok(())
}

fn pixels_are_copied_between_any_two_kinds() -> TestResult {
    let queue = CONTEXT.queue()?;
    let numbered = |kind: usize, first: u32| {
        let pixels = Vec::from_iter(first..first + 64);
        match kind {
            0 => CONTEXT.image_from(BYTES, ImageDescription::image_1d(4), &pixels),
            1 => CONTEXT.image_from(BYTES, ImageDescription::image_1d_array(4, 4), &pixels),
            2 => CONTEXT.image_from(BYTES, [4, 4], &pixels),
            3 => CONTEXT.image_from(BYTES, ImageDescription::image_2d_array(4, 4, 4), &pixels),
            _ => CONTEXT.image_from(BYTES, [4, 4, 4], &pixels),
        }
    };
    for from_kind in 0..5 {
        // `None` stands for the source itself.
        for to_kind in (0..5).map(Some).chain([None]) {
            let source = numbered(from_kind, 0)?;
            let mut target = to_kind.map_or(Ok(source.clone()), |kind| numbered(kind, 100))?;
            let size =
                std::array::from_fn(|axis| 2.min(source.extent()[axis]).min(target.extent()[axis]));
            let from = source.extent().map(|bound| bound / 2);
            let to = [0, target.extent()[1] / 4, 0];

            let mut expected = queue.read_image_vec::<u32>(&target, ..)?;
            for (from, to) in
                indices(from, size, [4, 16])
                    .into_iter()
                    .zip(indices(to, size, [4, 16]))
            {
                expected[to] = from as u32;
            }
            queue.copy_image(&source, ImageRegion::new(from, size), &mut target, to)?;
            assert_eq!(
                queue.read_image_vec::<u32>(&target, ..)?,
                expected,
                "{source:?} to {target:?}"
            );
        }
    }
    Ok(())
}

fn a_volume_is_filled_behind_a_user_event() -> TestResult {
    let queue = CONTEXT.queue()?;
    for side in [8, 32, 168] {
        let start = CONTEXT.user_event()?;
        queue.after(&[&start]).barrier()?;
        let mut image = CONTEXT.image(BYTES, [side; 3])?;
        let (origin, size) = ([1, 2, 1], [3, 2, 7]);
        queue.fill_image(&mut image, ImageRegion::new(origin, size), [255u32; 4])?;
        start.complete()?;
        let mut expected = vec![0; side.pow(3)];
        for index in indices(origin, size, [side, side * side]) {
            expected[index] = u32::MAX;
        }
        assert!(
            queue.read_image_vec::<u32>(&image, ..)? == expected,
            "{side}"
        );
    }
    Ok(())
}
