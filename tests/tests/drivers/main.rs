//! Tests on a real driver. `cargo xtask test` runs them on each one that it finds.

mod argument_checks;
mod bad_input;
mod boxes;
mod buffers;
mod building_blocks;
mod clinfo;

mod command_buffers;
mod common;
mod corners;
mod devices;
mod diagnoses;
mod events;
mod exit;
mod first_program;
mod getters;
mod handles;
mod identity;
mod image_fills;
mod images;
mod independence;
mod kernels;
mod large_memory;
mod limits;
mod maps;
mod programs;
mod queues;
mod raw;
mod rebuilding;
mod sources;
mod staging;
mod svm;
mod tables;
mod timeline;
mod transfers;
mod typed;
mod types;
mod usm;

fn main() -> std::process::ExitCode {
    std::sync::LazyLock::force(&common::STARTING_VARIABLES);
    clbind_tests::run_on_driver(&[
        argument_checks::TESTS,
        bad_input::TESTS,
        boxes::TESTS,
        buffers::TESTS,
        building_blocks::TESTS,
        clinfo::TESTS,
        command_buffers::TESTS,
        corners::TESTS,
        devices::TESTS,
        diagnoses::TESTS,
        events::TESTS,
        exit::TESTS,
        getters::TESTS,
        handles::TESTS,
        identity::TESTS,
        image_fills::TESTS,
        images::TESTS,
        independence::TESTS,
        kernels::TESTS,
        large_memory::TESTS,
        limits::TESTS,
        maps::TESTS,
        programs::TESTS,
        queues::TESTS,
        raw::TESTS,
        rebuilding::TESTS,
        sources::TESTS,
        staging::TESTS,
        svm::TESTS,
        tables::TESTS,
        timeline::TESTS,
        transfers::TESTS,
        typed::TESTS,
        typed::stale::TESTS,
        types::TESTS,
        usm::TESTS,
    ])
}
