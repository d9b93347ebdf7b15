//! Tests on the mock driver. `cargo xtask test` also runs them under valgrind.

mod cache;
mod command_buffers;
mod detection;
mod extensions;
#[rustfmt::skip]
mod generated;
mod devices;
mod events;
mod failures;
mod hazards;
mod identity;
mod memory;
mod nvidia;
mod ordering;
mod pool;
mod programs;
mod replies;
mod sharing;
mod staging;
mod support;
mod usm;
mod versions;
mod wrappers;

fn main() -> std::process::ExitCode {
    clbind_tests::run_on_mock(&[
        cache::TESTS,
        detection::TESTS,
        extensions::TESTS,
        wrappers::TESTS,
        devices::TESTS,
        events::TESTS,
        failures::TESTS,
        hazards::TESTS,
        memory::TESTS,
        nvidia::TESTS,
        ordering::TESTS,
        programs::TESTS,
        replies::TESTS,
        versions::TESTS,
        command_buffers::TESTS,
        identity::TESTS,
        sharing::TESTS,
        usm::TESTS,
        pool::TESTS,
        staging::TESTS,
    ])
}
