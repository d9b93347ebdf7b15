//! The lock reader.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(lock) = clbind_registry::Lock::parse("cl.lock", bytes) {
        clbind_fuzz::check(&lock);
    }
});
