//! The arguments that every `clEnqueue*` command shares.

#[cfg(feature = "timeline")]
use crate::objects::profiler;
use crate::objects::support::functions_ref::FunctionsRef;
use crate::{Result, sys};

/// What ordering decides about a driver call: its queue, its wait list, and whether it blocks or
/// returns an event. Only `order` makes these, and they are valid during the call that receives them.
#[derive(Clone, Copy)]
pub(crate) struct EnqueueArgs {
    pub(crate) cl: FunctionsRef,
    pub(crate) queue: sys::cl_command_queue,
    pub(crate) blocking: sys::cl_bool,
    pub(crate) wait_count: u32,
    pub(crate) wait_list: *const sys::cl_event,
    /// Where the command's event goes, or null.
    pub(crate) event: *mut sys::cl_event,
    #[cfg(feature = "timeline")]
    pub(crate) track: Option<profiler::Track>,
}

/// Makes one `clEnqueue*` call with the shared arguments. On an error, nothing was enqueued.
pub(crate) type Call<'a> = &'a mut dyn FnMut(EnqueueArgs) -> Result<()>;

/// Calls a `clEnqueue*` command with its own arguments between the shared ones. The command's
/// `Bytes(count)` or `Kernel(name)` may follow, for the `timeline` feature.
macro_rules! enqueue {
    ($args:ident.$command:ident($($argument:expr),* $(,)?) $(, $subject:ident($value:expr))? $(,)?) => {
        $crate::objects::order::profiled!(
            $args $(, $subject($value))?,
            $args.cl.$command($args.queue, $($argument,)* $args.wait_count, $args.wait_list, $args.event)
        )
    };
}

/// Evaluates `$call`, which enqueues one command with `$args`, and has the profiler record the command.
#[cfg(feature = "timeline")]
macro_rules! profiled {
    ($args:ident, $subject:ident($value:expr), $call:expr) => {
        $args.profiled(
            || $crate::objects::profiler::Subject::$subject($value),
            |$args| $call,
        )
    };
    ($args:ident, $call:expr) => {
        $args.profiled(|| $crate::objects::profiler::Subject::None, |$args| $call)
    };
}

#[cfg(not(feature = "timeline"))]
macro_rules! profiled {
    ($args:ident, $subject:ident($value:expr), $call:expr) => {{
        let _unused = || $value;
        $call
    }};
    ($args:ident, $call:expr) => {
        $call
    };
}

pub(crate) use {enqueue, profiled};

#[cfg(feature = "timeline")]
impl EnqueueArgs {
    /// # Safety
    /// `call` must enqueue one command with the arguments that it is given.
    #[inline(always)]
    pub(crate) unsafe fn profiled<T>(
        self,
        subject: impl FnOnce() -> profiler::Subject,
        call: impl FnOnce(Self) -> Result<T>,
    ) -> Result<T> {
        let Some(track) = self.track else {
            return call(self);
        };
        // SAFETY: the place for the event is null or valid, and the command is of this table's platform.
        unsafe {
            track.record(self.cl, self.event, subject(), |event| {
                call(Self { event, ..self })
            })
        }
    }
}

impl EnqueueArgs {
    /// Enqueues a marker, by whichever commands the driver has.
    pub(crate) fn marker(self) -> Result<()> {
        // SAFETY: a marker takes only the shared arguments, which are valid.
        unsafe {
            #[cfg(feature = "cl12")]
            if self.cl.clEnqueueMarkerWithWaitList.is_some() {
                let args = self;
                return enqueue!(args.clEnqueueMarkerWithWaitList());
            }
            if self.wait_count > 0 {
                self.cl
                    .clEnqueueWaitForEvents(self.queue, self.wait_count, self.wait_list)?;
            }
            if !self.event.is_null() {
                self.cl.clEnqueueMarker(self.queue, self.event)?;
            }
        }
        Ok(())
    }

    /// Enqueues a barrier, by whichever commands the driver has.
    #[inline]
    pub(crate) fn barrier(self) -> Result<()> {
        // SAFETY: a barrier takes only the shared arguments, which are valid.
        unsafe {
            #[cfg(feature = "cl12")]
            if self.cl.clEnqueueBarrierWithWaitList.is_some() {
                let args = self;
                return enqueue!(args.clEnqueueBarrierWithWaitList());
            }
            if self.wait_count == 0 {
                self.cl.clEnqueueBarrier(self.queue)?;
            }
        }
        // In OpenCL 1.1, the command that waits for a list of events is itself a barrier.
        self.marker()
    }
}
