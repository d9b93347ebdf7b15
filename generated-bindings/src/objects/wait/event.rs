//! Polling an event of the driver's, and waiting for it.

use crate::objects::support::functions_ref::FunctionsRef;
use crate::objects::support::handle::Reference;
use crate::objects::support::sync::Backoff;
use crate::sys::{self, Functions};
use crate::{Error, ErrorCode, Result};
use std::ptr::null_mut;
use std::sync::Arc;
use std::time::Duration;

/// An event without its queue and its context, so that they can hold it without a cycle.
///
/// Nothing here flushes. On several drivers a command makes no progress until its queue is flushed.
#[derive(Clone)]
pub(crate) struct RawEvent {
    reference: Arc<Reference>,
    /// Whether the driver's own wait is safe only once the command has ended.
    must_poll: bool,
}

/// How far a command has got.
pub(crate) enum Status {
    Pending,
    /// The command has completed, and its writes are visible to the host and to every queue.
    Complete,
    Failed(Error),
}

impl RawEvent {
    /// # Safety
    /// The caller must own a reference to `raw`, an event of the platform that `cl` belongs to.
    pub(crate) unsafe fn own(cl: &'static Functions, raw: sys::cl_event, must_poll: bool) -> Self {
        // SAFETY: `Reference` calls this only with the event that it owns.
        let release =
            |cl: FunctionsRef, raw: *mut std::ffi::c_void| unsafe { cl.clReleaseEvent(raw.cast()) };
        // SAFETY: the caller hands over its reference.
        let reference = unsafe { Reference::new(cl, raw.cast(), release) };
        Self {
            reference: Arc::new(reference),
            must_poll,
        }
    }

    /// # Safety
    /// `raw` must be an event of the platform that `cl` belongs to, and outlive the result's last use.
    #[inline]
    pub(crate) unsafe fn borrow(
        cl: &'static Functions,
        raw: sys::cl_event,
        must_poll: bool,
    ) -> Self {
        Self {
            reference: Arc::new(Reference::held_by(cl, raw.cast(), None)),
            must_poll,
        }
    }

    #[inline]
    pub(crate) fn as_raw(&self) -> sys::cl_event {
        self.reference.raw.cast()
    }

    #[inline]
    pub(super) fn cl(&self) -> &'static Functions {
        self.reference.cl.get()
    }

    /// `CL_EVENT_COMMAND_EXECUTION_STATUS`, as the driver gives it.
    pub(crate) fn execution_status(&self) -> Result<i32> {
        let mut status = sys::CL_QUEUED;
        let query = sys::CL_EVENT_COMMAND_EXECUTION_STATUS;
        let place = (&raw mut status).cast();
        // SAFETY: the event is live, and the driver is told the size of `status`.
        unsafe {
            self.cl()
                .clGetEventInfo(self.as_raw(), query, size_of::<i32>(), place, null_mut())?
        };
        Ok(status)
    }

    /// The command's status, without blocking.
    pub(crate) fn poll(&self) -> Result<Status> {
        let status = self.execution_status()?;
        if status > sys::CL_COMPLETE {
            return Ok(Status::Pending);
        }
        if let Err(error) = check_status(status) {
            return Ok(Status::Failed(error));
        }
        // Only a wait makes the command's writes visible. Some drivers also call a failed command
        // complete, and report the failure only to a wait.
        match self.wait_in_driver() {
            Ok(()) => Ok(Status::Complete),
            Err(error)
                if error.code() == Some(ErrorCode::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) =>
            {
                Ok(Status::Failed(error))
            }
            Err(error) => Err(error),
        }
    }

    /// Blocks until the command has ended. If it failed, the error has its status as the code.
    pub(crate) fn wait(&self) -> Result<()> {
        let mut backoff = Backoff::new();
        while self.must_poll && self.execution_status()? > sys::CL_COMPLETE {
            backoff.pause();
        }
        let waited = self.wait_in_driver();
        check_status(self.execution_status()?).and(waited)
    }

    /// Keeps calling `wait` while it fails and the command has not ended, and gives the first result.
    /// Memory that the command uses may be freed afterwards, even after an error.
    pub(crate) fn retry_until_ended(&self, wait: &dyn Fn() -> Result<()>) -> Result<()> {
        // A driver that fails this many calls in a row has lost its device, and the command with it.
        const MOST_FAILED_QUERIES: u32 = 1000;
        let result = wait();
        let mut failed_queries = 0;
        while result.is_err() && failed_queries < MOST_FAILED_QUERIES {
            let _ = wait();
            match self.execution_status() {
                Ok(status) if status <= sys::CL_COMPLETE => break,
                Ok(_) => failed_queries = 0,
                Err(_) => failed_queries += 1,
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        result
    }

    /// Like [`wait`](Self::wait), but does not return before the command has ended even if waiting fails.
    #[inline]
    pub(crate) fn wait_until_ended(&self) -> Result<()> {
        self.retry_until_ended(&|| self.wait())
    }

    fn wait_in_driver(&self) -> Result<()> {
        // SAFETY: the list is this one live event.
        unsafe { self.cl().clWaitForEvents(1, &self.as_raw()) }
    }
}

/// Turns a negative execution status into the error that it stands for.
pub(crate) fn check_status(status: i32) -> Result<()> {
    if status < 0 {
        Err(Error::failure_of("a queued command", status))
    } else {
        Ok(())
    }
}
