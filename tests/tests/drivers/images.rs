//! Images of all six kinds: creating, transferring, mapping and sampling.

use clbind::{ErrorKind::*, *};
use clbind_tests::{DriverTest, TestResult, needs::*, tests};

use crate::buffers::cells;
use crate::common::*;

const OVER_SUB_BUFFERS: Need = Need::new("images over sub-buffers", |_| {
    !is_on("PoCL") && !is_nvidia()
});

pub const TESTS: &[DriverTest] = tests![
    each_kind_reports_its_description: IMAGES,
    a_new_image_is_zeroed: IMAGES,
    pixel_sizes_agree_with_the_driver: IMAGES,
    regions_are_read_and_written: IMAGES,
    host_pitches_leave_gaps_alone: IMAGES,
    a_description_may_have_pitches: IMAGES,
    regions_are_copied_between_images: IMAGES,
    regions_are_copied_to_and_from_buffers: IMAGES,
    maps_give_rows: IMAGES,
    a_mapped_image_is_locked: IMAGES,
    a_buffer_image_shares_its_buffer: IMAGES,
 an_image_may_lie_in_a_sub_buffer: IMAGES + OVER_SUB_BUFFERS,
    a_kernel_reads_each_kind: IMAGES,
    a_kernel_writes_an_image: IMAGES,
    samplers_filter_and_address: IMAGES,
    regions_are_checked_per_kind: IMAGES,
    short_slices_and_bad_descriptions_are_refused: IMAGES,
    regions_are_copied_within_an_array: IMAGES + CL12,
    a_buffer_image_is_copied_within_its_allocation: IMAGES + OVER_SUB_BUFFERS,
    images_may_be_dropped_under_a_launch: IMAGES,
    the_formats_for_reading_and_writing_do_not_depend_on_other_flags: IMAGES + CL20,
];

/// Four bytes a pixel, which the tests treat as one `u32`.
pub const BYTES: ImageFormat = ImageFormat::new(ChannelOrder::RGBA, ChannelDataType::UNSIGNED_INT8);

/// A kind of image, with a size and a region inside it.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub kind: MemObjectType,
    extent: [usize; 3],
    origin: [usize; 3],
    size: [usize; 3],
}

const LINE: Shape = Shape {
    kind: MemObjectType::IMAGE1D,
    extent: [7, 1, 1],
    origin: [2, 0, 0],
    size: [3, 1, 1],
};
const PLANE: Shape = Shape {
    kind: MemObjectType::IMAGE2D,
    extent: [7, 5, 1],
    origin: [2, 1, 0],
    size: [3, 2, 1],
};
const VOLUME: Shape = Shape {
    kind: MemObjectType::IMAGE3D,
    extent: [7, 5, 4],
    origin: [2, 1, 1],
    size: [3, 2, 2],
};
const LINE_ARRAY: Shape = Shape {
    kind: MemObjectType::IMAGE1D_ARRAY,
    ..PLANE
};
const PLANE_ARRAY: Shape = Shape {
    kind: MemObjectType::IMAGE2D_ARRAY,
    ..VOLUME
};
pub const IN_BUFFER: Shape = Shape {
    kind: MemObjectType::IMAGE1D_BUFFER,
    ..LINE
};
pub const SHAPES: [Shape; 6] = [LINE, LINE_ARRAY, IN_BUFFER, PLANE, PLANE_ARRAY, VOLUME];

impl Shape {
    pub fn len(self) -> usize {
        self.extent.iter().product()
    }

    pub fn region(self) -> ImageRegion {
        ImageRegion::new(self.origin, self.size)
    }

    /// The indices of the region's pixels.
    pub fn inside(self) -> Vec<usize> {
        self.cells_at(self.origin)
    }

    fn cells_at(self, origin: [usize; 3]) -> Vec<usize> {
        let [width, height, _] = self.extent;
        cells(
            Rect {
                origin,
                row_pitch: width,
                slice_pitch: width * height,
            },
            self.size,
        )
        .collect()
    }

    fn description<'a>(self) -> ImageDescription<'a> {
        let [width, height, depth] = self.extent;
        match self.kind {
            MemObjectType::IMAGE1D_ARRAY => ImageDescription::image_1d_array(width, height),
            MemObjectType::IMAGE2D => ImageDescription::image_2d(width, height),
            MemObjectType::IMAGE2D_ARRAY => ImageDescription::image_2d_array(width, height, depth),
            MemObjectType::IMAGE3D => ImageDescription::image_3d(width, height, depth),
            _ => ImageDescription::image_1d(width),
        }
    }

    pub fn image(self, format: ImageFormat, pixels: &[u8]) -> Result<Image> {
        if self.kind == MemObjectType::IMAGE1D_BUFFER {
            let buffer = CONTEXT.buffer_from(pixels)?;
            return CONTEXT.image(
                format,
                ImageDescription::image_1d_buffer(self.len(), &buffer),
            );
        }
        CONTEXT.image_from(format, self.description(), pixels)
    }

    /// An image whose pixels count up from `first`, and a copy of them.
    pub fn numbered(self, first: u32) -> Result<(Image, Vec<u32>)> {
        let pixels: Vec<u32> = (first..).take(self.len()).collect();
        Ok((self.image(BYTES, bytemuck::cast_slice(&pixels))?, pixels))
    }

    fn pick(self, pixels: &[u32]) -> Vec<u32> {
        self.inside().into_iter().map(|cell| pixels[cell]).collect()
    }

    /// Checks that the region counts up from 1000, and that the rest is as `numbered(1)` left it.
    fn check_written(self, queue: &Queue, image: &Image) -> TestResult {
        let mut expected: Vec<u32> = (1..).take(self.len()).collect();
        self.inside()
            .into_iter()
            .zip(1000..)
            .for_each(|(cell, pixel)| expected[cell] = pixel);
        assert_eq!(
            queue.read_image_vec::<u32>(image, ..)?,
            expected,
            "{self:?}"
        );
        Ok(())
    }

    fn new_pixels(self) -> Vec<u32> {
        (1000..).take(self.inside().len()).collect()
    }
}

fn on_each_kind(check: impl Fn(&Queue, Shape, Image, Vec<u32>) -> TestResult) -> TestResult {
    let queue = CONTEXT.queue()?;
    SHAPES.into_iter().try_for_each(|shape| {
        let (image, pixels) = shape.numbered(1)?;
        check(&queue, shape, image, pixels).map_err(|error| format!("{shape:?}: {error}").into())
    })
}

fn each_kind_reports_its_description() -> TestResult {
    on_each_kind(|queue, shape, image, pixels| {
        assert_eq!(
            (image.mem_type()?, image.format()?, image.extent()),
            (shape.kind, BYTES, shape.extent)
        );
        assert_eq!((image.width()?, image.element_size()?), (7, 4));
        assert!(
            CONTEXT
                .image_formats(MemFlags::READ_ONLY, shape.kind)?
                .contains(&BYTES),
            "{shape:?}"
        );
        assert_eq!(
            queue.read_image_vec::<u32>(&image, ..)?,
            pixels,
            "{shape:?}"
        );
        Ok(())
    })
}

fn a_new_image_is_zeroed() -> TestResult {
    on_each_kind(|queue, shape, used, _| {
        drop(used);
        let image = CONTEXT.image(BYTES, shape.description())?;
        assert_eq!(
            queue.read_image_vec::<u32>(&image, ..)?,
            vec![0; shape.len()]
        );
        Ok(())
    })
}

fn pixel_sizes_agree_with_the_driver() -> TestResult {
    let formats = CONTEXT.image_formats(MemFlags::READ_ONLY, MemObjectType::IMAGE2D)?;
    assert!(formats.len() >= 11);
    // Drivers differ on whether a padding channel takes room.
    let padded = [
        ChannelOrder::RX,
        ChannelOrder::RGX,
        ChannelOrder::RGBX,
        ChannelOrder::SRGBX,
    ];
    for format in formats
        .into_iter()
        .filter(|format| !padded.contains(&format.channel_order))
    {
        match (
            format.pixel_size(),
            CONTEXT.allocate(MemFlags::READ_ONLY).image(format, [2, 2]),
        ) {
            (Some(size), image) => assert_eq!(image?.element_size()?, size, "{format:?}"),
            (None, image) => drop(fails(image, Unsupported, &["image_raw"])),
        }
    }
    Ok(())
}

fn regions_are_read_and_written() -> TestResult {
    on_each_kind(|queue, shape, mut image, pixels| {
        assert_eq!(
            queue.read_image_vec::<u32>(&image, shape.region())?,
            shape.pick(&pixels),
            "{shape:?}"
        );
        queue.write_image(&mut image, shape.region(), &shape.new_pixels())?;
        shape.check_written(queue, &image)
    })
}

fn host_pitches_leave_gaps_alone() -> TestResult {
    on_each_kind(|queue, shape, mut image, pixels| {
        let region = shape.region().host_pitches(5 * 4, 15 * 4);
        let places: Vec<_> = cells(
            Rect {
                origin: [0; 3],
                row_pitch: 5,
                slice_pitch: 15,
            },
            shape.size,
        )
        .collect();
        let spread = |pixels: Vec<u32>| {
            let mut host = vec![u32::MAX; places[places.len() - 1] + 1];
            places
                .iter()
                .zip(pixels)
                .for_each(|(&place, pixel)| host[place] = pixel);
            host
        };
        let mut out = spread(Vec::new());
        queue.read_image(&image, region, &mut out)?;
        assert_eq!(out, spread(shape.pick(&pixels)), "{shape:?}");
        queue.write_image(&mut image, region, &spread(shape.new_pixels()))?;
        shape.check_written(queue, &image)
    })
}

fn a_description_may_have_pitches() -> TestResult {
    let (queue, data) = (CONTEXT.queue()?, Vec::from_iter(0..256u32));
    // The second and third coordinates' steps, in pixels, and the description's two pitches.
    for (shape, steps, [row, slice]) in [
        (PLANE, [8, 0], [8, 0]),
        (LINE_ARRAY, [16, 0], [8, 16]),
        (PLANE_ARRAY, [8, 48], [8, 48]),
        (VOLUME, [8, 48], [8, 48]),
    ] {
        let description = ImageDescription {
            row_pitch: 4 * row,
            slice_pitch: 4 * slice,
            ..shape.description()
        };
        let places = cells(
            Rect {
                origin: [0; 3],
                row_pitch: steps[0],
                slice_pitch: steps[1],
            },
            shape.extent,
        );
        let found =
            queue.read_image_vec::<u32>(&CONTEXT.image_from(BYTES, description, &data)?, ..)?;
        assert_eq!(
            found,
            Vec::from_iter(places.map(|place| data[place])),
            "{shape:?}"
        );
        assert_eq!(
            queue.read_image_vec::<u32>(&CONTEXT.image(BYTES, description)?, ..)?,
            vec![0; shape.len()]
        );
    }
    Ok(())
}

fn regions_are_copied_between_images() -> TestResult {
    on_each_kind(|queue, shape, image, pixels| {
        let (mut target, mut expected) = shape.numbered(500)?;
        queue.copy_image(&image, shape.region(), &mut target, [1, 0, 0])?;
        shape
            .cells_at([1, 0, 0])
            .into_iter()
            .zip(shape.pick(&pixels))
            .for_each(|(cell, pixel)| expected[cell] = pixel);
        assert_eq!(
            queue.read_image_vec::<u32>(&target, ..)?,
            expected,
            "{shape:?}"
        );

        let mut plane = CONTEXT.image(BYTES, [3, 2])?;
        queue.copy_image(
            &image,
            ImageRegion::new(shape.origin, [3, 1, 1]),
            &mut plane,
            [0, 1, 0],
        )?;
        assert_eq!(
            queue.read_image_vec::<u32>(&plane, ..)?,
            [&[0; 3], &shape.pick(&pixels)[..3]].concat(),
            "{shape:?}"
        );
        queue.copy_image(
            &plane,
            ImageRegion::new([0; 3], [3, 1, 1]),
            &mut target,
            shape.origin,
        )?;
        expected[shape.inside()[0]..][..3].fill(0);
        assert_eq!(
            queue.read_image_vec::<u32>(&target, ..)?,
            expected,
            "{shape:?}"
        );

        fails(
            queue.copy_image(
                &image,
                shape.region(),
                &mut image.clone(),
                [1, shape.origin[1], shape.origin[2]],
            ),
            InvalidInput,
            &["overlap"],
        );
        let mut other = CONTEXT.image(
            ImageFormat::new(ChannelOrder::RGBA, ChannelDataType::UNORM_INT8),
            [3, 2],
        )?;
        fails(
            queue.copy_image(&plane, .., &mut other, [0; 3]),
            InvalidInput,
            &["format"],
        );
        Ok(())
    })
}

fn regions_are_copied_to_and_from_buffers() -> TestResult {
    on_each_kind(|queue, shape, mut image, pixels| {
        let mut buffer = CONTEXT.buffer_zeroed::<u32>(2 + shape.inside().len())?;
        queue.copy_image_to_buffer(&image, shape.region(), &mut buffer, 2)?;
        assert_eq!(
            queue.read_vec(&buffer)?,
            [vec![0; 2], shape.pick(&pixels)].concat(),
            "{shape:?}"
        );
        fails(
            queue.copy_image_to_buffer(&image, shape.region(), &mut buffer, 3),
            OutOfBounds,
            &["the buffer"],
        );
        queue.write(&mut buffer, 2, &shape.new_pixels())?;
        queue.copy_buffer_to_image(&buffer, 2, &mut image, shape.region())?;
        shape.check_written(queue, &image)
    })
}

fn maps_give_rows() -> TestResult {
    on_each_kind(|queue, shape, mut image, pixels| {
        let [_, height, depth] = shape.size;
        let mapped = queue.map_image::<u32>(&image, shape.region())?;
        assert_eq!(
            Vec::from_iter(mapped.rows()).concat(),
            shape.pick(&pixels),
            "{shape:?}"
        );
        assert_eq!(
            (mapped.size(), mapped.row(height, 0), mapped.row(0, depth)),
            (shape.size, None, None)
        );
        let distance =
            |y, z| Some(mapped.row(y, z)?.as_ptr().addr() - mapped.row(0, 0)?.as_ptr().addr());
        let (row, slice) = (Some(mapped.row_pitch()), Some(mapped.slice_pitch()));
        let expected = match shape.kind {
            MemObjectType::IMAGE1D_ARRAY => (slice, None),
            MemObjectType::IMAGE2D => (row, None),
            MemObjectType::IMAGE2D_ARRAY | MemObjectType::IMAGE3D => (row, slice),
            _ => (None, None),
        };
        assert_eq!((distance(1, 0), distance(0, 1)), expected, "{shape:?}");
        mapped.unmap()?.wait()?;

        let mut mapped = queue.map_image_mut::<u32>(&mut image, shape.region())?;
        mapped
            .rows_mut()
            .flatten()
            .zip(1000..)
            .for_each(|(pixel, value)| *pixel = value);
        assert_eq!(
            mapped.row_mut(0, 0).as_deref(),
            Some(&[1000, 1001, 1002][..])
        );
        drop(mapped);
        shape.check_written(queue, &image)
    })
}

fn a_mapped_image_is_locked() -> TestResult {
    let (queue, (image, _)) = (CONTEXT.queue()?, PLANE.numbered(1)?);
    fails(
        queue.map_image::<u64>(&image, ..),
        InvalidInput,
        &["4 bytes", "8 bytes"],
    );
    let channels = queue.map_image::<u8>(&image, ..)?;
    assert_eq!(channels.row(0, 0).map(<[u8]>::len), Some(28));
    fails(
        queue.fill_image(&mut image.clone(), .., [0u32; 4]),
        Mapped,
        &["mapped for reading"],
    );
    Ok(())
}

/// `buffer` is the last four elements of `whole`.
fn check_shared(mut whole: Buffer<u32>, mut buffer: Buffer<u32>) -> TestResult {
    let (first, second) = (CONTEXT.queue()?, CONTEXT.queue()?);
    let mut image = CONTEXT.image(BYTES, ImageDescription::image_1d_buffer(4, &buffer))?;
    assert_eq!(image.buffer()?.as_ref(), Some(&*buffer));
    launch!(first, kernel("add_slowly"), 4, (&mut buffer, 1000u32))?;
    assert_eq!(second.read_image_vec::<u32>(&image, ..)?, [1000; 4]);
    second.write_image(&mut image, ImageRegion::new([1, 0, 0], [1; 3]), &[5u32])?;
    assert_eq!(
        first.read_vec(&whole)?.last_chunk(),
        Some(&[1000, 5, 1000, 1000])
    );
    let _mapped = first.map_mut(&mut whole, ..)?;
    fails(
        second.read_image_vec::<u32>(&image, ..),
        Mapped,
        &["mapped for writing"],
    );
    Ok(())
}

fn a_buffer_image_shares_its_buffer() -> TestResult {
    let buffer = CONTEXT.buffer_zeroed(4)?;
    check_shared(buffer.clone(), buffer)
}

fn an_image_may_lie_in_a_sub_buffer() -> TestResult {
    let whole = CONTEXT.buffer_zeroed(sub_buffer_step() + 4)?;
    check_shared(whole.clone(), whole.sub_buffer(sub_buffer_step()..)?)
}

fn a_kernel_reads_each_kind() -> TestResult {
    let (queue, mut out) = (CONTEXT.queue()?, CONTEXT.buffer_zeroed::<Uint4>(6)?);
    let [a, b, c, d, e, f] = SHAPES.map(|shape| shape.numbered(100).unwrap().0);
    let swapped = launch!(queue, kernel("peek"), 1, (&mut out, &a, &b, &c, &f, &e, &d));
    fails(
        swapped,
        KernelArgument,
        &["`peek`", "(`d`) is `image2d_t`, but got an `image3d_t`"],
    );
    launch!(queue, kernel("peek"), 1, (&mut out, &a, &b, &c, &d, &e, &f))?;
    assert_eq!(
        queue.read_vec(&out)?,
        [101, 115, 101, 115, 150, 150].map(|red| Uint4::new([red, 0, 0, 0]))
    );
    Ok(())
}

fn a_kernel_writes_an_image() -> TestResult {
    let (queue, mut image) = (CONTEXT.queue()?, CONTEXT.image(BYTES, [2, 2])?);
    fails(
        launch!(queue, kernel("paint"), 1, (&counting(1)?.0,)),
        KernelArgument,
        &["`image2d_t`", "a buffer"],
    );
    launch!(queue, kernel("paint"), [2, 2], (&mut image,))?;
    let pixels = CONTEXT.queue()?.read_image_vec::<[u8; 4]>(&image, ..)?;
    assert_eq!(
        pixels,
        [[0, 0, 7, 9], [1, 0, 7, 9], [0, 1, 7, 9], [1, 1, 7, 9]]
    );
    Ok(())
}

fn samplers_filter_and_address() -> TestResult {
    let format = ImageFormat::new(ChannelOrder::RGBA, ChannelDataType::FLOAT);
    let image = CONTEXT.image_from(format, [2, 1], &[[10.0f32; 4], [20.0; 4]])?;
    let (queue, sample, mut out) = (
        CONTEXT.queue()?,
        kernel("sample"),
        CONTEXT.buffer_zeroed::<Float4>(1)?,
    );
    for (normalized, addressing, filter, x, expected) in [
        (
            false,
            AddressingMode::CLAMP_TO_EDGE,
            FilterMode::NEAREST,
            9.0,
            20.0,
        ),
        (false, AddressingMode::CLAMP, FilterMode::NEAREST, 9.0, 0.0),
        (
            false,
            AddressingMode::CLAMP_TO_EDGE,
            FilterMode::LINEAR,
            1.0,
            15.0,
        ),
        (
            true,
            AddressingMode::REPEAT,
            FilterMode::NEAREST,
            1.25,
            10.0,
        ),
    ] {
        let sampler = CONTEXT.sampler(normalized, addressing, filter)?;
        assert_eq!(
            (
                sampler.normalized_coords()?,
                sampler.addressing_mode()?,
                sampler.filter_mode()?
            ),
            (normalized, addressing, filter)
        );
        let at = Float2::new([x, 0.5]);
        fails(
            launch!(queue, sample, 1, (&mut out, &image, 1u64, at)),
            KernelArgument,
            &["`sampler_t`", "`u64`"],
        );
        launch!(queue, sample, 1, (&mut out, &image, &sampler, at))?;
        drop(sampler);
        assert_eq!(
            *queue.read_vec(&out)?[0],
            [expected; 4],
            "{addressing} {filter}"
        );
    }
    Ok(())
}

fn regions_are_checked_per_kind() -> TestResult {
    on_each_kind(|queue, shape, mut image, pixels| {
        let (mut buffer, mut host) = counting(1000)?;
        for axis in 0..3 {
            let (bound, is_used) = (shape.extent[axis], shape.extent[axis] > 1);
            for (start, len, kind, word) in [
                (0, 0, InvalidInput, "zero"),
                (bound, 1, OutOfBounds, "do not fit"),
                (0, bound + 1, OutOfBounds, "do not fit"),
                (usize::MAX, 2, OutOfBounds, "do not fit"),
            ] {
                let (mut origin, mut size) = ([0; 3], [1; 3]);
                (origin[axis], size[axis]) = (start, len);
                let region = ImageRegion::new(origin, size);
                let (kind, word) = if is_used {
                    (kind, word)
                } else {
                    (InvalidInput, "does not use")
                };
                fails(queue.read_image(&image, region, &mut host), kind, &[word]);
                fails(queue.write_image(&mut image, region, &host), kind, &[word]);
                fails(
                    queue.fill_image(&mut image, region, [0u32; 4]),
                    kind,
                    &[word],
                );
                fails(queue.map_image::<u32>(&image, region), kind, &[word]);
                fails(
                    queue.copy_image(&image.clone(), region, &mut image, [0; 3]),
                    kind,
                    &[word],
                );
                fails(
                    queue.copy_image_to_buffer(&image, region, &mut buffer, 0),
                    kind,
                    &[word],
                );
                fails(
                    queue.copy_buffer_to_image(&buffer, 0, &mut image, region),
                    kind,
                    &[word],
                );
            }
        }
        assert_eq!(queue.read_image_vec::<u32>(&image, ..)?, pixels);
        Ok(())
    })
}

fn short_slices_and_bad_descriptions_are_refused() -> TestResult {
    let (queue, (mut image, _), mut short) = (CONTEXT.queue()?, PLANE.numbered(1)?, [9u32; 34]);
    fails(
        queue.read_image(&image, .., &mut short),
        OutOfBounds,
        &["140", "136"],
    );
    assert_eq!(short, [9; 34]);
    fails(
        queue.write_image(&mut image, .., &short),
        OutOfBounds,
        &["140", "136"],
    );
    fails(
        queue.read_image(&image, PLANE.region().host_pitches(8, 0), &mut short),
        InvalidInput,
        &["row pitch"],
    );
    fails(
        queue.read_image(
            &image,
            PLANE.region().host_pitches(usize::MAX, 0),
            &mut short,
        ),
        OutOfBounds,
        &["overflows"],
    );
    fails(
        CONTEXT.image_from(BYTES, [7, 5], &short),
        OutOfBounds,
        &["140", "136"],
    );
    fails(CONTEXT.image(BYTES, [0, 5]), InvalidInput, &["zero"]);
    fails(
        CONTEXT.image(BYTES, [usize::MAX, 2]),
        OutOfBounds,
        &["overflows"],
    );
    fails(
        CONTEXT.image(BYTES, ImageDescription::default()),
        InvalidInput,
        &["not a kind of image"],
    );
    fails(
        CONTEXT.image(BYTES, ImageDescription::image_1d_buffer(5, &counting(4)?.0)),
        OutOfBounds,
        &["20", "16"],
    );

    fails(
        CONTEXT.image(BYTES, ImageDescription::image_1d_buffer(1, &image)),
        InvalidInput,
        &["those of a buffer"],
    );
    Ok(())
}

fn regions_are_copied_within_an_array() -> TestResult {
    let queue = CONTEXT.queue()?;
    let lines = ImageDescription::image_1d_array(1, 4);
    let planes = ImageDescription::image_2d_array(1, 2, 2);
    for (description, size, expected) in [
        (lines, [1, 1, 1], [0u32, 0, 2, 3]),
        (planes, [1, 1, 2], [0, 0, 2, 2]),
    ] {
        let mut image = CONTEXT.image_from(BYTES, description, &[0u32, 1, 2, 3])?;
        queue.copy_image(
            &image.clone(),
            ImageRegion::new([0; 3], size),
            &mut image,
            [0, 1, 0],
        )?;
        assert_eq!(queue.read_image_vec::<u32>(&image, ..)?, expected);
    }
    Ok(())
}

fn a_buffer_image_is_copied_within_its_allocation() -> TestResult {
    let queue = CONTEXT.queue()?;
    let (mut whole, _) = counting(6)?;
    let head = whole.sub_buffer(..2)?;
    let mut image = CONTEXT.image(BYTES, ImageDescription::image_1d_buffer(2, &head))?;
    let before = queue.read_vec(&whole)?;
    queue.copy_image_to_buffer(&image, .., &mut whole, 2)?;
    queue.copy_buffer_to_image(&whole, 4, &mut image, ..)?;
    assert_eq!(
        queue.read_vec(&whole)?,
        [4, 5, 0, 1, 4, 5].map(|index| before[index])
    );
    Ok(())
}

fn images_may_be_dropped_under_a_launch() -> TestResult {
    let queue = CONTEXT.queue()?;
    let mut out = CONTEXT.buffer_zeroed::<Uint4>(6)?;
    // The allocator gives a freed image's memory out again only after a few rounds.
    for _ in 0..20 {
        let [a, b, c, d, e, f] = SHAPES.map(|shape| shape.numbered(100).unwrap().0);
        let peek = kernel("peek");
        let (mut busy, _) = counting(1)?;
        launch!(queue, kernel("add_slowly"), 1, (&mut busy, 1_000_000u32))?;
        launch!(queue, peek, 1, (&mut out, &a, &b, &c, &d, &e, &f))?;
        drop([a, b, c, d, e, f]);
        // These take the place of what has been freed.
        let _others = SHAPES.map(|shape| shape.numbered(0));
        let reds = [101, 115, 101, 115, 150, 150];
        assert_eq!(
            queue.read_vec(&out)?,
            reds.map(|red| Uint4::new([red, 0, 0, 0]))
        );
    }
    Ok(())
}

fn the_formats_for_reading_and_writing_do_not_depend_on_other_flags() -> TestResult {
    let both = MemFlags::KERNEL_READ_AND_WRITE;
    let formats = |flags| CONTEXT.image_formats(flags, MemObjectType::IMAGE2D);
    assert_eq!(formats(both | MemFlags::READ_WRITE)?, formats(both)?);
    Ok(())
}
