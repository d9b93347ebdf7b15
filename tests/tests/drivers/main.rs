//! Tests on a real driver. `cargo xtask test` runs them on each one that it finds.

mod clinfo;
mod command_buffers;
mod identity;
mod raw;
mod tables;
mod usm;

fn main() -> std::process::ExitCode {
    clbind_tests::run_on_driver(&[
        clinfo::TESTS,
        raw::TESTS,
        tables::TESTS,
        command_buffers::TESTS,
        identity::TESTS,
        usm::TESTS,
    ])
}
