//! Any registry that is accepted is either refused by the resolver or gives well-formed Rust.
#![no_main]

use clbind_generator::Generator;
use clbind_registry::{Api, Lock, Overlay, Strictness};
use std::sync::LazyLock;

static OVERLAY: LazyLock<Overlay> = LazyLock::new(|| Overlay::built_in().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(lock) = Lock::parse("cl.lock", bytes)
        && let Ok(api) = Api::resolve(&lock.registry, &OVERLAY, Strictness::Other)
    {
        Generator::new(&api, &Default::default())
            .bindings(&Default::default())
            .unwrap();
    }
});
