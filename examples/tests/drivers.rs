//! Runs the examples, which check their own results, at sizes that a simulator can manage.

#![allow(dead_code, reason = "each example has a `main`")]
#![allow(clippy::duplicate_mod, reason = "each example has `mod kernels`")]

use clbind_tests::{DriverTest, TestResult, needs::*, tests};

#[path = "../array.rs"]
mod array;
#[path = "../blur.rs"]
mod blur;
#[path = "../hash_search.rs"]
mod hash_search;
#[path = "../matrix_product.rs"]
mod matrix_product;
#[path = "../particles.rs"]
mod particles;
#[path = "../pipeline.rs"]
mod pipeline;
#[path = "../program_cache.rs"]
mod program_cache;
#[path = "../../generated-bindings/examples/saxpy.rs"]
mod saxpy;
#[path = "../svm.rs"]
mod svm;

const TESTS: &[DriverTest] = tests![
    array_example: THREADS,
    blur_example: IMAGES,
    hash_search_example,
    matrix_product_example,
    particles_example,
    pipeline_example,
    program_cache_example,
    saxpy_example,
    svm_example: SVM,
];

fn main() -> std::process::ExitCode {
    clbind_tests::run_on_driver(&[TESTS])
}

fn array_example() -> TestResult {
    Ok(array::main()?)
}

fn blur_example() -> TestResult {
    blur::blur_test_card(tempfile::tempdir()?.path(), [37, 23])
}

fn hash_search_example() -> TestResult {
    Ok(hash_search::find(333, 16)?)
}

fn matrix_product_example() -> TestResult {
    // No multiple of a tile.
    Ok(matrix_product::multiply(23)?)
}

fn particles_example() -> TestResult {
    Ok(particles::drop_and_bounce(70, 200)?)
}

fn pipeline_example() -> TestResult {
    Ok(pipeline::stream(8, 128)?)
}

fn program_cache_example() -> TestResult {
    program_cache::main()
}

fn saxpy_example() -> TestResult {
    Ok(saxpy::main()?)
}

fn svm_example() -> TestResult {
    Ok(svm::find_squares(50)?)
}
