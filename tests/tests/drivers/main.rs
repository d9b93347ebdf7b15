//! Tests on a real driver. `cargo xtask test` runs them on each one that it finds.

mod raw;

fn main() -> std::process::ExitCode {
    clbind_tests::run_on_driver(&[raw::TESTS])
}
