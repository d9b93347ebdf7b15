//! `regen` in the checkout.

use crate::scratch::{LOCK, Scratch};
use std::fs;
use std::process::Stdio;

const ROOT_MODULE: &str = "generated-bindings/src/generated/mod.rs";
const ORPHAN: &str = "generated-bindings/src/generated/old/orphan.rs";
const MANIFEST: &str = "generated-bindings/Cargo.toml";

#[test]
fn stale_files_are_named_by_check_and_mended_by_regen() {
    let scratch = Scratch::new();
    let clean = scratch.snapshot();
    scratch.edit(ROOT_MODULE, "pub mod sys;", "");
    scratch.edit(MANIFEST, "cl11 = []\n", "");
    scratch.edit(LOCK, "\nend", "\n\nend");
    scratch.write(ORPHAN, "");
    let printed = scratch.refuses("regen --check", "run `cargo xtask regen`");
    assert!(
        [ROOT_MODULE, MANIFEST, LOCK, ORPHAN]
            .iter()
            .all(|path| printed.contains(path)),
        "{printed}"
    );

    let untouched = || {
        fs::metadata(scratch.path("generated-bindings/src/generated/sys/mod.rs"))
            .unwrap()
            .modified()
            .unwrap()
    };
    let before = untouched();
    assert!(
        scratch
            .succeeds("regen --no-test")
            .contains("Wrote 3 files, removed 1")
    );
    assert!(scratch.snapshot() == clean && untouched() == before);
    assert!(!scratch.path(ORPHAN).parent().unwrap().exists());
}

#[test]
fn a_checkout_with_crlf_line_ends_is_up_to_date() {
    let scratch = Scratch::new();
    for (path, text) in scratch.snapshot() {
        scratch.write(path, text.replace('\n', "\r\n"));
    }
    assert!(
        scratch
            .succeeds("regen --check")
            .contains("Reading registry/cl.lock")
    );
}

#[test]
fn a_run_that_is_killed_while_it_writes_is_mended_by_the_next() {
    let scratch = Scratch::new();
    for (arguments, folder) in [
        ("regen --no-test", "generated-bindings/src/generated"),
        ("regen --out out", "out"),
    ] {
        scratch.succeeds(arguments);
        let whole = scratch.snapshot();
        fs::remove_dir_all(scratch.path(folder)).unwrap();
        let mut run = scratch
            .command(arguments)
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        while !scratch.path(folder).exists() && run.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        run.kill().unwrap();
        run.wait().unwrap();
        scratch.succeeds(arguments);
        assert!(scratch.snapshot() == whole, "{arguments}");
    }
}

#[test]
fn a_download_that_is_not_the_pinned_file_is_refused() {
    let scratch = Scratch::new();
    let lock = scratch.read(LOCK);
    let tag = lock
        .lines()
        .find_map(|line| line.strip_prefix("pin ")?.split(' ').nth(1))
        .unwrap();
    scratch.write(format!("downloads/{tag}.xml"), crate::scratch::TINY);
    scratch.refuses("regen --no-test", "does not have the pinned SHA-256");
}

#[test]
fn an_upgrade_that_changes_a_signature_needs_an_abi_range_that_leaves_the_old_revision_out() {
    let scratch = Scratch::new();
    let new = scratch.read(LOCK);
    scratch.write("new.lock", &new);
    let start = "clCommandCopyBufferKHR(cl_command_buffer_khr command_buffer, cl_command_queue command_queue,";
    scratch.edit(
        LOCK,
        &format!("{start} const cl_command_properties_khr* properties,"),
        start,
    );
    scratch.edit(
        LOCK,
        "cl_khr_command_buffer revision=0.9.8",
        "cl_khr_command_buffer revision=0.9.6",
    );
    scratch.refuses(
        "regen --no-test --registry new.lock",
        "cl_khr_command_buffer 0.9.6: clCommandCopyBufferKHR",
    );

    scratch.write(
        "abi.toml",
        "format = 1\n[abi]\ncl_khr_command_buffer = { from = \"0.9.7\", to = \"0.9.8\" }",
    );
    scratch.succeeds("regen --no-test --registry new.lock --overlay abi.toml");
    assert!(scratch.read(LOCK) == new);
}

#[test]
fn a_changed_layout_is_refused_where_the_extension_has_no_revision() {
    let scratch = Scratch::new();
    scratch.write("new.lock", scratch.read(LOCK));
    scratch.edit(
        "new.lock",
        "cl_uint host_cache_policy; }",
        "cl_uint host_cache_policy; char more; }",
    );
    scratch.refuses(
        "regen --no-test --registry new.lock",
        "cl_qcom_ion_host_ptr 0.0.0: cl_mem_ext_host_ptr, cl_mem_ion_host_ptr",
    );
}
