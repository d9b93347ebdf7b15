//! Compares `clbind::sys` with the Khronos C headers in `/usr/include`, or in the folder that
//! `CLBIND_HEADERS` names.
//!
//! bindgen turns the headers into Rust. For each side, rustc then builds a program that prints
//! every constant, type, layout and signature, and the two lists are compared.

mod compare;
mod facts;
mod headers;
mod narrow;
mod sys;

use std::fs;
use std::process::ExitCode;
use std::sync::LazyLock;

use clbind_tests::{TestResult, trial};

use compare::Comparison;
use facts::{Facts, Kind};
use headers::Headers;

static OURS: LazyLock<Facts> =
    LazyLock::new(|| facts::of(&sys::source().expect("sys")).expect("the facts of sys"));

fn main() -> ExitCode {
    let missing = Headers::installed().missing();
    let no_target = narrow::target().is_none();
    let no_target = no_target.then(|| String::from("Rust's library for a 32-bit target"));
    clbind_tests::run(vec![
        trial("sys_agrees_with_the_headers", missing.clone(), agreement),
        trial(
            "each_change_to_the_headers_is_found",
            missing.clone(),
            changes,
        ),
        trial(
            "layouts_agree_on_a_32_bit_target",
            missing.or(no_target),
            narrow_layouts,
        ),
    ])
}

fn compare_with(headers: &Headers) -> TestResult<Comparison> {
    Ok(Comparison::new(&OURS, &facts::of(&headers.source(&OURS)?)?))
}

fn agreement() -> TestResult {
    let comparison = compare_with(&Headers::installed())?;
    println!("{comparison}");
    // Well below what any headers with OpenCL 3.0 share with the registry.
    for (kind, least) in [
        (Kind::Constant, 900),
        (Kind::Signature, 180),
        (Kind::Offset, 30),
    ] {
        let compared = comparison.compared(kind).count();
        assert!(
            compared >= least,
            "only {compared} of {kind:?} were compared"
        );
    }
    assert_eq!(comparison.unexplained(), Vec::<String>::new());
    Ok(())
}

fn changes() -> TestResult {
    let copy = Headers::installed().copy()?;
    let path = copy.path().join("CL/cl.h");
    let mut text = fs::read_to_string(&path)?;
    for (landmark, old, new) in [
        ("#define CL_DEVICE_NAME ", "0x102B", "0x102C"),
        ("clSetKernelArg(", "size_t", "cl_uint"),
        ("struct _cl_buffer_region", "size_t", "cl_uchar"),
        ("struct _cl_image_format", "cl_channel_order", "cl_ulong"),
    ] {
        let start = text.find(landmark).ok_or(landmark)?;
        let changed = text[start..].replacen(old, new, 1);
        text.replace_range(start.., &changed);
    }
    fs::write(path, text)?;
    let found = compare_with(&Headers::at(copy.path()))?.unexplained();
    let expected = [
        "Constant CL_DEVICE_NAME",
        "Size cl_image_format",
        "Alignment cl_image_format",
        "Offset cl_image_format.image_channel_data_type",
        "Field cl_buffer_region.origin",
        "Field cl_image_format.image_channel_order",
        "Signature clSetKernelArg",
    ];
    assert_eq!(found, expected);
    Ok(())
}

fn narrow_layouts() -> TestResult {
    let headers = Headers::installed();
    narrow::check(&headers, &compare_with(&headers)?)
}
