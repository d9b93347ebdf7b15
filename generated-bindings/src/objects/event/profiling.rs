//! The call behind an event's profiling getters.

use crate::objects::quirks::ticks_to_nanoseconds;
use crate::objects::support::info::Query;
use crate::{Event, Result};
use std::ffi::c_void;

impl Event {
    /// Starts a query of `clGetEventProfilingInfo`, whose reply is always in nanoseconds.
    #[inline]
    pub(crate) fn event_profiling_info(
        &self,
        query: u32,
    ) -> Query<impl Fn(usize, *mut c_void, *mut usize) -> Result<()>> {
        let context = self.cached_context();
        let cl = context.cl();
        // SAFETY: the event is alive, the driver gets the room that it is told of, and each getter decodes
        // the type that the overlay gives its query. A time is only converted where one fills the room.
        unsafe {
            Query::new(self.cached_platform(), query, move |room, place, size| {
                cl.clGetEventProfilingInfo(self.0.raw(), query, room, place, size)
                    .map_err(|error| self.explain_profiling(error))?;
                if context.quirks().profiling_counts_ticks && room == size_of::<u64>() {
                    let time = place.cast::<u64>();
                    time.write_unaligned(ticks_to_nanoseconds(time.read_unaligned()));
                }
                Ok(())
            })
        }
    }
}
