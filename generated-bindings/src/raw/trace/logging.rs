//! Logs each OpenCL call, with the `trace` feature.

use std::ffi::{CStr, c_char};
use std::fmt::{self, Debug, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

const TARGET: &str = "clbind";

macro_rules! traced {
    (
        $command:ident($($argument:ident $(as $shown:ident)?),* $(,)? $(&mut $code:ident $(,)?)?)
        $(as $result:ident)? $(,)?
    ) => {{
        use $crate::raw::trace::logging::{Call, shown};
        let call = Call::start(
            stringify!($command),
            &[$((stringify!($argument), &shown!($argument $(as $shown)?))),*],
        );
        let result = $command($($argument,)* $(&mut $code)?);
        call.finish(&[&shown!(result $(as $result)?), $(&shown!($code as ErrorCode))?]);
        result
    }};
}
pub(crate) use traced;

/// A value whose `Debug` is what the log shows for an argument or a result.
macro_rules! shown {
    ($value:ident) => {
        $value
    };
    ($value:ident as str) => {
        $crate::raw::trace::logging::Text($value)
    };
    ($value:ident as array) => {
        $value.s
    };
    ($value:ident as $group:ident) => {
        $crate::$group::from_raw($value)
    };
}
pub(crate) use shown;

/// A call under way: its text so far and its start, or nothing if no logger wants it.
pub(crate) struct Call(Option<(String, Instant)>);

impl Call {
    /// The arguments are read first, since the call may free what they point to.
    pub(crate) fn start(command: &str, arguments: &[(&str, &dyn Debug)]) -> Self {
        Self(
            contained(|| log::log_enabled!(target: TARGET, log::Level::Trace)).then(|| {
                let arguments: Vec<_> = arguments
                    .iter()
                    .map(|(name, value)| format!("{}: {value:?}", name.trim_start_matches("r#")))
                    .collect();
                (
                    format!("{command}({})", arguments.join(", ")),
                    Instant::now(),
                )
            }),
        )
    }

    /// Logs the call with what the command returned, and then any status that it wrote.
    pub(crate) fn finish(self, results: &[&dyn Debug]) {
        let Some((mut text, start)) = self.0 else {
            return;
        };
        let duration = start.elapsed();
        // A command that returns `void` gives `()`, which is the only result without a size.
        let results = results.iter().filter(|result| size_of_val(**result) > 0);
        for (index, result) in results.enumerate() {
            let separator = if index == 0 { " ->" } else { "," };
            // Writing to a `String` cannot fail.
            let _ = write!(text, "{separator} {result:?}");
        }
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
