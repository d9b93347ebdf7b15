//! Tests on the mock driver. `cargo xtask test --thorough` also runs them under valgrind.

mod cache;
mod command_buffers;
mod detection;
mod diagnoses;
mod extensions;
#[rustfmt::skip]
mod generated;
mod devices;
mod events;
mod exit;
mod failures;
mod forbidden_values;
mod growth;
mod guards;
mod hazards;
mod identity;
mod memory;
mod odd_drivers;
mod ordering;
mod pool;
mod programs;
mod quirks;
mod replies;
mod sharing;
mod staging;
mod sub_buffers;
mod support;
mod user_events;
mod usm;
mod versions;
mod wrappers;
mod zeroing;

fn main() -> std::process::ExitCode {
    clbind_tests::run_on_mock(&[
        cache::TESTS,
        detection::TESTS,
        diagnoses::TESTS,
        extensions::TESTS,
        wrappers::TESTS,
        devices::TESTS,
        events::TESTS,
        exit::TESTS,
        failures::TESTS,
        forbidden_values::TESTS,
        odd_drivers::TESTS,
        hazards::TESTS,
        memory::TESTS,
        guards::TESTS,
        growth::TESTS,
        quirks::TESTS,
        sub_buffers::TESTS,
        user_events::TESTS,
        zeroing::TESTS,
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
