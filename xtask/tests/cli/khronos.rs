//! Tests on Khronos's own files, which `CLBIND_REGISTRY_DIR` holds as `TAG.xml`.

use crate::fetch::serve_release;
use crate::scratch::{LOCK, Scratch};
use std::path::Path;

const PINNED: &str = "v3.1.1";

fn release(tag: &str) -> String {
    let folder = std::env::var_os("CLBIND_REGISTRY_DIR")
        .expect("CLBIND_REGISTRY_DIR must name a folder of TAG.xml files");
    fs_err::read_to_string(Path::new(&folder).join(format!("{tag}.xml"))).unwrap()
}

/// A checkout in which these releases have been downloaded.
fn with_downloads(tags: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    for tag in tags {
        scratch.write(format!("downloads/{tag}.xml"), release(tag));
    }
    scratch
}

fn with_vendor_additions() -> String {
    release(PINNED).replace(
        "</registry>",
        concat!(include_str!("../fixtures/acme.xml"), "</registry>"),
    )
}

#[test]
#[ignore = "needs Khronos's files"]
fn the_download_and_any_copy_of_it_give_what_the_lock_gives() {
    let scratch = with_downloads(&[PINNED]);
    assert!(scratch.succeeds("regen --check").contains("v3.1.1.xml"));
    scratch.write(
        "saved.xml",
        format!(
            "\u{feff}{}",
            release(PINNED).replace("    ", "\t").replace('\n', "\r\n")
        ),
    );
    assert!(
        scratch
            .succeeds("regen --check --registry saved.xml")
            .contains("Reading saved.xml")
    );
}

#[test]
#[ignore = "needs Khronos's files"]
fn every_sound_release_gives_a_raw_crate_that_compiles() {
    let old = (6..=19)
        .filter(|patch| *patch != 8)
        .map(|patch| format!("v3.0.{patch}"));
    let scratch = Scratch::new();
    for tag in old.chain(["v3.1.0", PINNED].map(str::to_owned)) {
        scratch.write(format!("downloads/{tag}.xml"), release(&tag));
        scratch.succeeds(&format!(
            "regen --registry {tag} --raw-only --out raw-{tag}"
        ));
        scratch.cargo(&format!("raw-{tag}"), "check --all-features");
    }
}

#[test]
#[ignore = "needs Khronos's files"]
fn every_other_release_is_refused_with_its_defect() {
    let directive = "`cl_image_desc`: a preprocessor directive inside a member";
    for (tag, defect) in [
        (
            "V2.2-11",
            "V2.2-11.xml:98: `cl_half` is defined twice, differently",
        ),
        ("v3.0.1-Provisional", directive),
        ("v3.0.2-Provisional", directive),
        ("v3.0.3-rc", directive),
        ("v3.0.4", directive),
        ("v3.0.5", directive),
        ("v3.0.8", "`D3DFORMAT` is not defined"),
    ] {
        with_downloads(&[tag]).refuses(
            &format!("regen --registry {tag} --raw-only --out out"),
            defect,
        );
    }
}

#[test]
#[ignore = "needs Khronos's files"]
fn diff_finds_the_parameter_that_command_buffers_gained() {
    let scratch = with_downloads(&["v3.0.16", "v3.0.17", PINNED]);
    let changes = scratch.succeeds("diff v3.0.16 v3.0.17");
    let gained = "(`cl_khr_command_buffer`): gained parameter 3, `const cl_command_properties_khr* properties`. **Breaks ABI.**";
    assert_eq!(changes.matches(gained).count(), 10, "{changes}");
    assert!(
        scratch
            .succeeds("diff v3.1.1 lock")
            .ends_with("No changes.\n")
    );
}

#[test]
#[ignore = "needs Khronos's files, and curl"]
fn fetch_then_regen_moves_the_pin_and_the_lock_together() {
    let scratch = Scratch::new();
    scratch.succeeds(&format!("{} v9.0", serve_release(&with_vendor_additions())));
    scratch.succeeds("regen --check");
    scratch.refuses("regen --check --registry v9.0", "stale: registry/cl.lock");
    scratch.succeeds("regen --no-test --registry v9.0");
    let (lock, pin) = (scratch.read(LOCK), scratch.read("downloads/v9.0.pin"));
    assert!(
        lock.contains(&pin.replace("clbind-pin 1", "\npin"))
            && lock.contains("extension cl_acme_loom")
    );
    assert!(scratch.succeeds("regen --check").contains("v9.0.xml"));
    std::fs::remove_dir_all(scratch.path("downloads")).unwrap();
    assert!(
        scratch
            .succeeds("regen --check")
            .contains("Reading registry/cl.lock")
    );
}

#[test]
#[ignore = "needs Khronos's files"]
fn a_vendors_registry_gives_the_full_crate() {
    let scratch = Scratch::new();
    scratch.write("acme.xml", with_vendor_additions());
    scratch.write("acme.toml", include_str!("../fixtures/acme.toml"));
    let regen = "regen --registry acme.xml --out out --name acme-cl";
    let notes = [
        "CL_DEVICE_LOOM_COUNT_ACME has no typed getter",
        "clOilLoomsACME has no typed wrapper",
    ];

    let printed = scratch.succeeds(regen);
    assert!(notes.iter().all(|note| printed.contains(note)), "{printed}");
    assert!(
        printed.contains("the unknown attribute `contact`"),
        "{printed}"
    );
    scratch.cargo("out", "check --all-features");

    let printed = scratch.succeeds(&format!("{regen} --overlay acme.toml"));
    assert!(
        !notes.iter().any(|note| printed.contains(note)),
        "{printed}"
    );
    assert!(
        !crate::scratch::contents(&scratch.path("out"))
            .values()
            .any(|text| text.contains("PROSE"))
    );
    scratch.write(
        "out/examples/user.rs",
        include_str!("../fixtures/acme_user.rs"),
    );
    scratch.cargo("out", "run --example user --features all-extensions");
}
