//! Scalars, vectors and structs, against the device's own layout.

use std::array::from_fn;
use std::fmt::Debug;
use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use clbind::{Float3, Scalar, Vector2, Vector3, Vector4, Vector8, Vector16};
use clbind_tests::{DriverTest, TestResult, needs::*, tests};
use half::f16;

use crate::common::*;

pub const TESTS: &[DriverTest] = tests![
    integers_and_their_vectors_match_the_device,
    floats_and_their_vectors_match_the_device,
    doubles_and_their_vectors_match_the_device: DOUBLES,
    halves_and_their_vectors_match_the_device: HALVES,
    any_device_stores_halves,
    a_struct_has_the_same_layout_on_both_sides,
];

/// Passes the scalar and each of its vectors by value, and compares lanes, sizes and alignments.
fn echo<T: Scalar + PartialEq + Debug>(name: &str, from: fn(u8) -> T) -> TestResult {
    fn layout<T>(_: &T) -> [u32; 2] {
        [size_of::<T>() as u32, align_of::<T>() as u32]
    }
    let lanes: Vec<T> = (1..=34).map(from).collect();
    let a = lanes[0];
    let b = Vector2::new(from_fn(|lane| lanes[1 + lane]));
    let c = Vector3::new(from_fn(|lane| lanes[3 + lane]));
    let d = Vector4::new(from_fn(|lane| lanes[6 + lane]));
    let e = Vector8::new(from_fn(|lane| lanes[10 + lane]));
    let f = Vector16::new(from_fn(|lane| lanes[18 + lane]));
    let (queue, mut out, mut layouts) = (
        CONTEXT.queue()?,
        CONTEXT.buffer_zeroed::<T>(34)?,
        CONTEXT.buffer_zeroed::<u32>(12)?,
    );
    launch!(
        queue,
        kernel(&format!("echo_{name}")),
        1,
        (&mut out, &mut layouts, a, b, c, d, e, f)
    )?;
    assert_eq!(queue.read_vec(&out)?, lanes, "{name}");
    assert_eq!(
        queue.read_vec(&layouts)?,
        [
            layout(&a),
            layout(&b),
            layout(&c),
            layout(&d),
            layout(&e),
            layout(&f)
        ]
        .concat(),
        "{name}"
    );
    Ok(())
}

fn integers_and_their_vectors_match_the_device() -> TestResult {
    echo("char", |n| -(n as i8))?;
    echo("uchar", |n| u8::MAX - n)?;
    echo("short", |n| i16::MIN + i16::from(n))?;
    echo("ushort", |n| u16::MAX - u16::from(n))?;
    echo("int", |n| i32::MIN + i32::from(n))?;
    echo("uint", |n| u32::MAX - u32::from(n))?;
    echo("long", |n| i64::MIN + i64::from(n))?;
    echo("ulong", |n| u64::MAX - u64::from(n))
}

fn floats_and_their_vectors_match_the_device() -> TestResult {
    echo("float", |n| f32::from(n) / 7.0)
}

fn doubles_and_their_vectors_match_the_device() -> TestResult {
    echo("double", |n| f64::from(n) / 7.0)
}

fn halves_and_their_vectors_match_the_device() -> TestResult {
    echo("half", |n| f16::from_f32(f32::from(n) / 7.0))
}

fn any_device_stores_halves() -> TestResult {
    let (queue, mut out) = (CONTEXT.queue()?, CONTEXT.buffer_zeroed::<f16>(1)?);
    launch!(queue, kernel("store_half"), 1, (&mut out, 1.5f32))?;
    assert_eq!(queue.read_vec(&out)?, [f16::from_f32(1.5)]);
    let mut bits = out.cast::<u16>()?;
    launch!(queue, kernel("store_half"), 1, (&mut bits, -2.0f32))?;
    assert_eq!(queue.read_vec(&bits)?, [0xC000]);
    Ok(())
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Point {
    a: Float3,
    b: Float3,
    c: f32,
    padding: [f32; 3],
}

fn a_struct_has_the_same_layout_on_both_sides() -> TestResult {
    let point = |n: f32| Point {
        a: [n, 2.0 * n, 3.0 * n].into(),
        b: [-n; 3].into(),
        c: n / 2.0,
        padding: [0.0; 3],
    };
    let (queue, mut points) = (
        CONTEXT.queue()?,
        CONTEXT.buffer_from(&[point(1.0), point(2.0)])?,
    );
    // The kernel declares this one through a typedef.
    let mut layout = CONTEXT.buffer_zeroed::<f32>(3)?;
    launch!(
        queue,
        kernel("shift"),
        2,
        (&mut points, point(10.0), &mut layout)
    )?;
    assert_eq!(queue.read_vec(&layout)?, [48.0, 16.0, 32.0]);
    assert_eq!(
        [
            size_of::<Point>(),
            offset_of!(Point, b),
            offset_of!(Point, c)
        ],
        [48, 16, 32]
    );
    let fields = |point: &Point| (point.a, point.b, point.c);
    let found: Vec<_> = queue.read_vec(&points)?.iter().map(fields).collect();
    assert_eq!(found, [fields(&point(11.0)), fields(&point(12.0))]);
    Ok(())
}
