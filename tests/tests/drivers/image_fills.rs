//! Fills of images, checked pixel by pixel inside and outside the region.

use clbind::{ChannelDataType as Type, ChannelOrder as Order, ErrorKind::*, *};
use clbind_tests::{DriverTest, TestResult, needs::*, tests};

use crate::common::*;
use crate::images::{IN_BUFFER, SHAPES, Shape};

const DEPTH: ImageFormat = ImageFormat::new(Order::DEPTH, Type::FLOAT);
const DEPTH_IMAGES: Need = Need::new("depth images", |_| {
    CONTEXT
        .image_formats(MemFlags::READ_WRITE, MemObjectType::IMAGE2D)
        .is_ok_and(|formats| formats.contains(&DEPTH))
});

pub const TESTS: &[DriverTest] = tests![
    normalised_channels_take_floats: IMAGES + CL12,
    integer_channels_take_integers: IMAGES + CL12,
    float_channels_take_floats: IMAGES + CL12,
    depth_takes_a_single_float: DEPTH_IMAGES,
    a_colour_of_the_wrong_type_is_refused: IMAGES + CL12,
];

fn check_fill(shape: Shape, format: ImageFormat, color: Color, pixel: &[u8]) -> TestResult {
    let queue = CONTEXT.queue()?;
    let mut expected: Vec<u8> = (1..=59).cycle().take(shape.len() * pixel.len()).collect();
    let mut image = shape.image(format, &expected)?;
    let event = queue
        .with_event()
        .fill_image(&mut image, shape.region(), color)?;
    // Some drivers fill such an image as the buffer that it is, and a 3D image by copies.
    let is_copied = is_nvidia() && shape.kind == MemObjectType::IMAGE3D;
    if shape.kind != IN_BUFFER.kind && !is_copied {
        assert_eq!(event.command_type()?, CommandType::FILL_IMAGE);
    }
    for cell in shape.inside() {
        expected[cell * pixel.len()..][..pixel.len()].copy_from_slice(pixel);
    }
    assert_same(
        &queue.read_image_vec(&image, ..)?,
        &expected,
        (shape, format),
    );
    queue.fill_image(&mut image, .., color)?;
    assert_same(
        &queue.read_image_vec(&image, ..)?,
        &pixel.repeat(shape.len()),
        (shape, format),
    );
    Ok(())
}

fn on_each_kind<T: bytemuck::Pod>(
    order: Order,
    data_type: Type,
    color: impl Into<Color>,
    pixel: [T; 4],
) -> TestResult {
    let (format, color) = (ImageFormat::new(order, data_type), color.into());
    SHAPES
        .into_iter()
        .try_for_each(|shape| check_fill(shape, format, color, bytemuck::cast_slice(&pixel)))
}

fn normalised_channels_take_floats() -> TestResult {
    let color = [1.0, 0.2, 0.0, 0.6f32];
    on_each_kind(Order::RGBA, Type::UNORM_INT8, color, [255u8, 51, 0, 153])?;
    on_each_kind(
        Order::RGBA,
        Type::UNORM_INT16,
        color,
        [65535u16, 13107, 0, 39321],
    )?;
    on_each_kind(Order::BGRA, Type::UNORM_INT8, color, [0u8, 51, 255, 153])
}

fn integer_channels_take_integers() -> TestResult {
    on_each_kind(
        Order::RGBA,
        Type::SIGNED_INT8,
        [-1, 2, -128, 127],
        [-1i8, 2, -128, 127],
    )?;
    on_each_kind(
        Order::RGBA,
        Type::SIGNED_INT32,
        [-1, 2, i32::MIN, 4],
        [-1, 2, i32::MIN, 4],
    )?;
    on_each_kind(
        Order::RGBA,
        Type::UNSIGNED_INT16,
        [1u32, 2, 3, 65535],
        [1u16, 2, 3, 65535],
    )?;
    on_each_kind(
        Order::RGBA,
        Type::UNSIGNED_INT32,
        [1, 2, 3, u32::MAX],
        [1, 2, 3, u32::MAX],
    )
}

fn float_channels_take_floats() -> TestResult {
    let color = [0.5, -2.0, 1024.0, 0.125f32];
    on_each_kind(Order::RGBA, Type::FLOAT, color, color)?;
    on_each_kind(
        Order::RGBA,
        Type::HALF_FLOAT,
        color,
        color.map(half::f16::from_f32),
    )
}

fn depth_takes_a_single_float() -> TestResult {
    let plane = SHAPES
        .into_iter()
        .find(|shape| shape.kind == MemObjectType::IMAGE2D)
        .unwrap();
    check_fill(plane, DEPTH, 0.25.into(), &0.25f32.to_ne_bytes())?;
    let refused = CONTEXT
        .queue()?
        .fill_image(&mut CONTEXT.image(DEPTH, [2, 2])?, .., [0.25f32; 4]);
    fails(refused, InvalidInput, &["a single float, not four floats"]);
    Ok(())
}

fn a_colour_of_the_wrong_type_is_refused() -> TestResult {
    let queue = CONTEXT.queue()?;
    let colors = [
        Color::Float([1.0; 4]),
        Color::Signed([1; 4]),
        Color::Unsigned([1; 4]),
        Color::Depth(1.0),
    ];
    let types = [
        (Type::UNORM_INT8, "four floats"),
        (Type::SIGNED_INT8, "four signed"),
        (Type::UNSIGNED_INT8, "four unsigned"),
    ];
    for ((data_type, needed), right) in types.into_iter().zip(colors) {
        let mut image = CONTEXT.image(ImageFormat::new(Order::RGBA, data_type), [1, 1])?;
        for wrong in colors.into_iter().filter(|&color| color != right) {
            fails(
                queue.fill_image(&mut image, .., wrong),
                InvalidInput,
                &[&format!("filled with {needed}")],
            );
        }
        assert_eq!(queue.read_image_vec::<u32>(&image, ..)?, [0]);
    }
    Ok(())
}
