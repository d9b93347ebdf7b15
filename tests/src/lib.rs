//! The harness of the tests that need more than Rust. A test that cannot run here shows as
//! ignored, with the reason; `cargo xtask test --strict` fails if one ran nowhere.
//!
//! # Adding a test
//!
//! Write a function in a module of `tests/drivers/` or `tests/mock/`, and name it in the module's
//! list. A new module's list goes into that folder's `main.rs`.
//!
//! A test for real drivers names its [`needs`] after a colon:
//!
//! ```no_run
//! use clbind_tests::{DriverTest, TestResult, needs::*, tests};
//!
//! pub const TESTS: &[DriverTest] = tests![fills_an_image: IMAGES + CL12];
//!
//! fn fills_an_image() -> TestResult {
//!     Ok(())
//! }
//! ```
//!
//! A test on the mock has a process of its own, and gets the driver's controls before OpenCL is
//! loaded. It fails if it leaves an object unreleased, or if the driver noted a fault.
//!
//! ```no_run
//! use clbind_tests::{Mock, MockTest, TestResult, tests};
//!
//! pub const TESTS: &[MockTest] = tests![lists_old_platforms];
//!
//! fn lists_old_platforms(mock: Mock) -> TestResult {
//!     mock.configure(|config| config.pose_as((1, 1)));
//!     assert_eq!(clbind::sys::platforms()?.len(), 2);
//!     Ok(())
//! }
//! ```
//!
//! A test that takes many seconds, such as one that builds the crate again, is a plain `#[test]` with
//! `#[ignore = "thorough: why"]`. Only `cargo xtask test --thorough` runs those. One that runs cargo
//! on a program of its own uses a [`UserProject`].
//!
//! # Running some
//!
//! `cargo test -p clbind-tests --test drivers images` runs those with `images` in their name, on
//! the driver that `OCL_ICD_VENDORS` or `CLBIND_DEVICE` picks. Likewise `--test mock`.

mod driver;
mod isolated;
pub mod needs;
mod suite;
mod user_project;

pub use clbind_mock::Mock;
pub use driver::{Driver, DriverTest, run_on_driver};
pub use isolated::{MockTest, check_clean, eventually, run_on_mock};
pub use suite::{Test, TestResult, run, trial};
pub use user_project::{UserProject, output_of};
