//! Tests on a real driver. `cargo xtask test` runs them on each one that it finds.

mod clinfo;
mod raw;
mod tables;

fn main() -> std::process::ExitCode {
    clbind_tests::run_on_driver(&[clinfo::TESTS, raw::TESTS, tables::TESTS])
}
