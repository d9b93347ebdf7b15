//! Tests on the mock driver. `cargo xtask test` also runs them under valgrind.

mod detection;

fn main() -> std::process::ExitCode {
    clbind_tests::run_on_mock(&[detection::TESTS])
}
