//! The XML reader.
#![no_main]

use clbind_registry::{Lock, Pin, Registry};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(parsed) = Registry::from_xml("cl.xml", bytes) {
        let pin = Pin {
            sha256: "0".repeat(64),
            release: None,
        };
        clbind_fuzz::check(&Lock {
            pin,
            registry: parsed.registry,
        });
    }
});
