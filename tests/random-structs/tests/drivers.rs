//! Random nested structs: a kernel fills each field, and Rust reads it back.
//!
//! The build script invents them. `CLBIND_STRUCTS_SEED` and `CLBIND_STRUCTS_COUNT` choose others at
//! build time. The executable holds all that it needs, and runs on a machine without Rust or libclang.

#[cfg(lacks_libclang)]
use clbind_tests::needs::Need;
use clbind_tests::{DriverTest, TestResult, tests};

#[cfg(not(lacks_libclang))]
const TESTS: &[DriverTest] = tests![each_field_is_read_as_the_kernel_wrote_it];

#[cfg(lacks_libclang)]
const TESTS: &[DriverTest] = {
    const LIBCLANG: Need = Need::new("libclang when it is built", |_| false);
    tests![each_field_is_read_as_the_kernel_wrote_it: LIBCLANG]
};

fn main() -> std::process::ExitCode {
    clbind_tests::run_on_driver(&[TESTS])
}

fn each_field_is_read_as_the_kernel_wrote_it() -> TestResult {
    #[cfg(not(lacks_libclang))]
    return invented::check_all();
    #[cfg(lacks_libclang)]
    Err("there are no structs without libclang".into())
}

#[cfg(not(lacks_libclang))]
mod invented {
    use clbind::{Queue, bytemuck};
    use clbind_tests::TestResult;
    use std::fmt::Debug;
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    use structs::*;

    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
    include!(concat!(env!("OUT_DIR"), "/checks.rs"));

    static VALUES: AtomicUsize = AtomicUsize::new(0);

    #[track_caller]
    fn expect<T: PartialEq + Debug>(found: T, expected: T, path: &str) {
        assert_eq!(found, expected, "{path}, with the seed {}", env!("SEED"));
        VALUES.fetch_add(1, Relaxed);
    }

    pub fn check_all() -> TestResult {
        let queue = Queue::preferred()?;
        let kernels = Kernels::build(&queue.context()?)?;
        CHECKS
            .iter()
            .try_for_each(|check| check(&queue, &kernels))?;
        let values = VALUES.load(Relaxed);
        assert!(values >= CHECKS.len());
        println!(
            "{values} values in {} structs, with the seed {}",
            CHECKS.len(),
            env!("SEED")
        );
        Ok(())
    }
}
