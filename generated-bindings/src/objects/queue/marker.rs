//! Markers and barriers.

use super::{Commands, HostMemory, Options};
use crate::objects::order::EnqueueArgs;
use crate::{Event, Result};

impl<O: Options<Output = ()>> Commands<O> {
    /// An event that ends when the wait list has, or without one, when all earlier commands have.
    #[doc(alias = "clEnqueueMarkerWithWaitList", alias = "clEnqueueMarker")]
    pub fn marker(&self) -> Result<Event> {
        self.with_event().empty_command()
    }
}

impl<O: Options> Commands<O> {
    /// Holds later commands back until the wait list has ended, or without one, all earlier commands.
    #[doc(
        alias = "clEnqueueBarrierWithWaitList",
        alias = "clEnqueueBarrier",
        alias = "clEnqueueWaitForEvents"
    )]
    pub fn barrier(&self) -> Result<O::Output> {
        self.submit(&[], HostMemory::Unused, EnqueueArgs::barrier)
    }
}
