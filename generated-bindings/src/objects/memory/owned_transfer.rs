//! Non-blocking transfers that own their host memory.

use super::Storage;
use crate::raw::error::refuse;
use crate::{Commands, Event, Options, Result};
use std::mem::ManuallyDrop;
use std::pin::Pin;
use std::ptr::NonNull;
use std::sync::Arc;
use std::task::{self, Poll};

/// A value on the heap that nothing touches while the driver points into it. Moving a `Box` would
/// assert that there are no such pointers.
pub(super) struct Parked<H>(NonNull<H>);

// SAFETY: it owns the value.
unsafe impl<H: Send> Send for Parked<H> {}
// SAFETY: a shared one gives no access to the value.
unsafe impl<H> Sync for Parked<H> {}

impl<H> Parked<H> {
    pub(super) fn new(value: H) -> Self {
        Self(NonNull::from(Box::leak(Box::new(value))))
    }

    /// Valid until the next call on `self`.
    pub(super) fn slice_mut<T>(&mut self) -> *mut [T]
    where
        H: AsMut<[T]>,
    {
        // SAFETY: the value is ours.
        unsafe { self.0.as_mut() }.as_mut()
    }

    /// Valid until the next call on `self`.
    fn slice<T>(&mut self) -> *const [T]
    where
        H: AsRef<[T]>,
    {
        // SAFETY: the value is ours.
        unsafe { self.0.as_ref() }.as_ref()
    }

    fn into_inner(self) -> H {
        // SAFETY: the box is ours, and `Drop` will not free it again.
        *unsafe { Box::from_raw(ManuallyDrop::new(self).0.as_ptr()) }
    }
}

impl<H> Drop for Parked<H> {
    fn drop(&mut self) {
        // SAFETY: the box is ours.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}

/// A transfer under way. Waiting for it or awaiting it gives the host memory back.
///
/// Dropping it does not block: the memory is freed once the transfer has ended.
#[must_use = "only waiting for a transfer gives its memory back, and tells whether it failed"]
pub struct Transfer<H: Send + 'static> {
    event: Event,
    memory: Option<Parked<H>>,
}

impl<O: Options<Output = ()>> Commands<O> {
    /// Starts copying `data`, such as a `Vec` or an `Arc<[T]>`, into `target` from element `offset` on.
    pub fn write_async<S: Storage, H>(
        &self,
        target: &mut S,
        offset: usize,
        data: H,
    ) -> Result<Transfer<H>>
    where
        H: AsRef<[S::Element]> + Send + 'static,
    {
        let mut memory = Parked::new(data);
        // SAFETY: the transfer keeps the parked slice, untouched, until the event has ended.
        let event = self
            .detached()
            .write(target, offset, unsafe { &*memory.slice() })?;
        Transfer::start(event, memory)
    }

    /// Starts filling `out`, such as a `Vec`, from `source` from element `offset` on.
    pub fn read_async<S: Storage, H>(
        &self,
        source: &S,
        offset: usize,
        out: H,
    ) -> Result<Transfer<H>>
    where
        H: AsMut<[S::Element]> + Send + 'static,
    {
        let mut memory = Parked::new(out);
        // SAFETY: the transfer keeps the parked slice, untouched, until the event has ended.
        let event = self
            .detached()
            .read(source, offset, unsafe { &mut *memory.slice_mut() })?;
        Transfer::start(event, memory)
    }
}

impl<H: Send + 'static> Transfer<H> {
    fn start(event: Event, memory: Parked<H>) -> Result<Self> {
        let transfer = Self {
            event,
            memory: Some(memory),
        };
        transfer.event.flush()?;
        Ok(transfer)
    }

    /// The transfer's event, for wait lists and profiling.
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// Blocks until the transfer has ended, and gives the memory back.
    pub fn wait(mut self) -> Result<H> {
        self.event.wait()?;
        self.take()
    }

    /// Only once the event has completed.
    fn take(&mut self) -> Result<H> {
        match self.memory.take() {
            Some(memory) => Ok(memory.into_inner()),
            None => refuse!(
                InvalidInput,
                "this transfer has already given its memory back"
            ),
        }
    }
}

impl<H: Send + 'static> Unpin for Transfer<H> {}

impl<H: Send + 'static> Future for Transfer<H> {
    type Output = Result<H>;

    fn poll(mut self: Pin<&mut Self>, task: &mut task::Context<'_>) -> Poll<Result<H>> {
        task::ready!(Pin::new(&mut self.event).poll(task))?;
        Poll::Ready(self.take())
    }
}

impl<H: Send + 'static> Drop for Transfer<H> {
    fn drop(&mut self) {
        if let Some(memory) = self.memory.take()
            && !matches!(self.event.is_complete(), Ok(true))
        {
            self.event.drop_after(Arc::new(memory));
        }
    }
}

impl<H: Send + 'static> std::fmt::Debug for Transfer<H> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Transfer").field(&self.event).finish()
    }
}
