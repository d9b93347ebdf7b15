//! Logs each OpenCL call, with the `trace` feature.

use crate::ErrorCode;
use std::ffi::{CStr, c_char};
use std::fmt::{self, Debug, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

const TARGET: &str = "clbind";

/// A call under way: its text so far and its start, or nothing if no logger wants it.
pub(crate) struct Call(Option<(String, Instant)>);

impl Call {
    /// The arguments are read first, since the call may free what they point to.
    pub(crate) fn start(command: &str, arguments: &[(&str, &dyn Debug)]) -> Self {
        Self(
            contained(|| log::log_enabled!(target: TARGET, log::Level::Trace)).then(|| {
                let arguments: Vec<_> = arguments
                    .iter()
                    .map(|(name, value)| format!("{name}: {value:?}"))
                    .collect();
                (
                    format!("{command}({})", arguments.join(", ")),
                    Instant::now(),
                )
            }),
        )
    }

    pub(crate) fn finish(self, code: Option<i32>, result: Option<&dyn Debug>) {
        let Some((mut text, start)) = self.0 else {
            return;
        };
        let duration = start.elapsed();
        // Writing to a `String` cannot fail.
        let _ = match (result, code.map(ErrorCode::from_raw)) {
            (Some(result), Some(code)) => write!(text, " -> {result:?}, {code:?}"),
            (Some(result), None) => write!(text, " -> {result:?}"),
            (None, Some(code)) => write!(text, " -> {code:?}"),
            (None, None) => Ok(()),
        };
        contained(|| log::trace!(target: TARGET, "{text} in {duration:.1?}"));
    }
}

/// Calls the logger. If its panic went on, it would free host memory that a command still uses.
fn contained<T: Default>(log: impl FnOnce() -> T) -> T {
    // The panic hook has reported it; dropping the payload could panic again.
    catch_unwind(AssertUnwindSafe(log))
        .map_err(std::mem::forget)
        .unwrap_or_default()
}

/// An argument that the command's contract makes null or a C string.
pub(crate) struct Text(pub(crate) *const c_char);

impl Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_null() {
            return self.0.fmt(f);
        }
        // SAFETY: the caller of the command vouched for the string, and the command has not run yet.
        unsafe { CStr::from_ptr(self.0) }.fmt(f)
    }
}
