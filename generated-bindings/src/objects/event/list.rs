//! The forms in which a caller can give a list of events.

use crate::{Event, UserEvent};
use std::ops::Deref;
use std::sync::Arc;

/// Events to wait for: one event, or a slice, array or vector of events or of references to them.
///
/// ```no_run
/// # fn main() -> clbind::Result<()> {
/// # let queue = clbind::Queue::preferred()?;
/// let owned = vec![queue.marker()?, queue.marker()?];
/// queue.after(&owned).barrier()?;
/// queue.after(&[&owned[0], &owned[1]]).barrier()?;
/// queue.after(&owned[0]).barrier()?;
/// # Ok(())
/// # }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of events",
    note = "pass a reference to one event, or to a slice, array or vector of `Event` or `&Event`"
)]
pub trait EventList {
    /// The events, in any order.
    fn events(&self) -> Vec<&Event>;
}

/// An element of an [`EventList`]: an [`Event`], or anything that derefs to one.
pub trait AsEvent {
    /// The event.
    fn as_event(&self) -> &Event;
}

impl AsEvent for Event {
    #[inline]
    fn as_event(&self) -> &Event {
        self
    }
}

impl<T: Deref<Target: AsEvent>> AsEvent for T {
    fn as_event(&self) -> &Event {
        (**self).as_event()
    }
}

impl EventList for Event {
    #[inline]
    fn events(&self) -> Vec<&Event> {
        vec![self]
    }
}

impl EventList for UserEvent {
    #[inline]
    fn events(&self) -> Vec<&Event> {
        vec![self]
    }
}

impl<E: AsEvent> EventList for [E] {
    fn events(&self) -> Vec<&Event> {
        self.iter().map(E::as_event).collect()
    }
}

impl<E: AsEvent> EventList for Vec<E> {
    fn events(&self) -> Vec<&Event> {
        self.as_slice().events()
    }
}

impl<E: AsEvent> EventList for Option<E> {
    fn events(&self) -> Vec<&Event> {
        self.as_slice().events()
    }
}

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        impl<L: EventList + ?Sized> EventList for $pointer {
            fn events(&self) -> Vec<&Event> {
                (**self).events()
            }
        }
    )*};
}

pointers!(&L, &mut L, Box<L>, Arc<L>);

/// The empty array has only this implementation, so that `&[]` needs no type annotation.
impl EventList for [&Event; 0] {
    #[inline]
    fn events(&self) -> Vec<&Event> {
        Vec::new()
    }
}

/// For arrays of 1 to 64 events. Pass a longer one as a slice.
impl<E: AsEvent, const N: usize> EventList for [E; N]
where
    [(); N]: NotEmpty,
{
    fn events(&self) -> Vec<&Event> {
        self.as_slice().events()
    }
}

pub trait NotEmpty {}

macro_rules! not_empty {
    ($($length:literal)*) => {$(impl NotEmpty for [(); $length] {})*};
}

not_empty!(
    1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
    33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
);
