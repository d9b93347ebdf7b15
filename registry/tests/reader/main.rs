//! Tests of the XML and lock readers, the C parsers and the diff, on a small invented registry.

mod bad_input;
mod diff;
mod lock;
mod properties;
mod saved_files;
mod values;

use clbind_registry::{Error, Lock, Parsed, Registry};

/// The invented registry, with LF line ends however it was checked out.
fn tiny() -> String {
    include_str!("../fixtures/tiny.xml").replace("\r\n", "\n")
}

/// The invented registry with the first `from` replaced.
#[track_caller]
fn edited(from: &str, to: &str) -> String {
    assert!(tiny().contains(from), "the fixture has no `{from}`");
    tiny().replacen(from, to, 1)
}

/// The invented registry with more constants.
fn with_constants(constants: &str) -> String {
    edited(
        r#"<enums name="enums.2000"/>"#,
        &format!("<enums>{constants}</enums>"),
    )
}

/// The invented registry with more types.
fn with_types(types: &str) -> String {
    edited("</types>", &format!("{types}</types>"))
}

fn read(xml: impl AsRef<[u8]>) -> Result<Parsed, Error> {
    Registry::from_xml("tiny.xml", xml.as_ref())
}

#[track_caller]
fn registry(xml: impl AsRef<[u8]>) -> Registry {
    read(xml).unwrap().registry
}

#[track_caller]
fn lock_of(xml: impl AsRef<[u8]>) -> Lock {
    let pin = format!("{} v1.0 {}", "ab".repeat(32), "cd".repeat(20));
    Lock {
        pin: pin.parse().unwrap(),
        registry: registry(xml),
    }
}

/// The number of the first line that has `marker`.
#[track_caller]
fn line_of(text: &str, marker: &str) -> usize {
    1 + text
        .lines()
        .position(|line| line.contains(marker))
        .expect("the marker is in the text")
}
