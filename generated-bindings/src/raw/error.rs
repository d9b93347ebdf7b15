//! The one error type of the crate.

use crate::ErrorCode;
use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

/// The result of anything that can fail in clbind.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure that the driver reported, or a request that clbind refused.
// Boxed, so that a `Result` of a scalar comes back in registers.
#[derive(Clone)]
pub struct Error(pub(crate) Box<Details>);

#[derive(Clone)]
pub(crate) struct Details {
    pub(crate) kind: ErrorKind,
    pub(crate) code: Option<ErrorCode>,
    pub(crate) command: Option<&'static str>,
    pub(crate) message: String,
    pub(crate) reports: Vec<DeviceReport>,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

// The source is never changed, so a panic cannot leave it half done.
impl UnwindSafe for Details {}
impl RefUnwindSafe for Details {}

/// What sort of failure an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The driver returned an error code, or the call is past a limit for which it must; see [`Error::code`].
    Driver,
    /// A program did not build, compile, link or load; see [`Error::device_reports`].
    Build,
    /// No OpenCL library could be loaded.
    NoLibrary,
    /// There is no device, or none that matches the request.
    NoDevice,
    /// The driver's version or its extensions do not cover the call.
    Unsupported,
    /// A value that can never be right, such as a NUL in a name or a size of zero.
    InvalidInput,
    /// A range reaches outside its buffer, image or slice, or a size overflows.
    OutOfBounds,
    /// The objects of one call belong to different contexts or platforms.
    ContextMismatch,
    /// The arguments of a launch do not fit the kernel's parameters.
    KernelArgument,
    /// The memory is mapped on the host, so the command may not touch it.
    Mapped,
    /// The memory is shared with a graphics API, and must be acquired first.
    NotAcquired,
    /// The driver's reply does not have the form that the specification gives it.
    BadReply,
    /// The operating system refused a file, a thread or memory.
    System,
}

/// Why a program failed on one device.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceReport {
    /// The device's name.
    pub device: String,
    /// The driver's code for the failure.
    pub code: ErrorCode,
    /// The compiler's whole log; empty for a rejected binary.
    pub log: String,
}

impl Error {
    /// What sort of failure this is.
    #[inline]
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The driver's code, or `None` where clbind refused for a reason of its own.
    #[inline]
    pub fn code(&self) -> Option<ErrorCode> {
        self.0.code
    }

    /// The C name of the command that failed or is missing. It is `None` for a failure that shows only
    /// in an event.
    #[inline]
    pub fn command(&self) -> Option<&'static str> {
        self.0.command
    }

    /// One report for each device on which a program failed to build or load.
    #[inline]
    pub fn device_reports(&self) -> &[DeviceReport] {
        &self.0.reports
    }

    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: fmt::Arguments<'_>) -> Self {
        Self(Box::new(Details {
            kind,
            code: None,
            command: None,
            message: fmt::format(message),
            reports: Vec::new(),
            source: None,
        }))
    }

    /// Makes `source` what [`std::error::Error::source`] gives.
    #[cold]
    #[allow(
        dead_code,
        reason = "a linked library without objects meets no error of the system's"
    )]
    pub(crate) fn caused_by(
        mut self,
        source: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        self.0.source = Some(Arc::new(source));
        self
    }

    /// The error for a command whose slot in the table is empty.
    #[cold]
    pub(crate) fn missing(command: &'static str) -> Self {
        let mut error = Self::new(
            ErrorKind::Unsupported,
            format_args!("{command} is not available: the driver's version or extensions lack it"),
        );
        error.0.command = Some(command);
        error
    }

    #[cold]
    pub(crate) fn driver(command: &'static str, code: i32) -> Self {
        let mut error = Self::failure_of(command, code);
        error.0.command = Some(command);
        error
    }

    /// The driver's `code` for `what`, which need not be a command's C name.
    #[cold]
    pub(crate) fn failure_of(what: &str, code: i32) -> Self {
        let code = ErrorCode::from_raw(code);
        let mut error = Self::new(
            ErrorKind::Driver,
            format_args!(
                "{what} failed with {} ({}): {}",
                code.name().unwrap_or("an unknown code"),
                code.as_raw(),
                code.description().unwrap_or("see the driver's manual"),
            ),
        );
        error.0.code = Some(code);
        error
    }
}

/// Turns a command's status code into a `Result`.
#[inline]
pub(crate) fn check(command: &'static str, code: i32) -> Result<()> {
    if code == 0 {
        Ok(())
    } else {
        Err(Error::driver(command, code))
    }
}

/// Builds an `Err` of one of clbind's own kinds from a format string.
macro_rules! refuse {
    ($kind:ident, $($message:tt)+) => {
        Err($crate::Error::new($crate::ErrorKind::$kind, format_args!($($message)+)))
    };
}
pub(crate) use refuse;

impl fmt::Display for Error {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

// `main` and `unwrap` print with `Debug`, and a build log must stay readable there.
impl fmt::Debug for Error {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.0.kind, self.0.message)
    }
}

impl std::error::Error for Error {
    /// The system's own error, such as an [`std::io::Error`]. The message has its words too.
    #[inline]
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.0.source.as_deref()?)
    }
}
