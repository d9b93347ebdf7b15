//! The options of a command, as types, so that the plain forms pay for none.

use crate::raw::error::refuse;
use crate::{Event, Result};

/// The options of [`Commands`](crate::Commands).
pub trait Options: Sealed<Self::Output> {
    /// What a command returns: `()` or its [`Event`].
    type Output;
}

/// Options under which a transfer may borrow host memory for `'host`.
pub trait Borrows<'host>: Options {}

pub trait Sealed<Output> {
    /// Whether the caller gets the event.
    const EVENT: bool;
    /// Whether a command that borrows host memory waits for its end.
    const BLOCKS: bool = true;

    fn after(&self) -> &[&Event];

    fn output(&self, event: Option<Event>) -> Result<Output>;
}

/// The option that [`Queue::after`](crate::Queue::after) sets.
#[derive(Debug)]
pub struct After<'a>(pub(super) Vec<&'a Event>);

/// The option that [`Commands::with_event`](crate::Commands::with_event) sets.
#[derive(Debug)]
pub struct WithEvent<'a>(pub(super) Vec<&'a Event>);

pub(crate) struct Detached<'a>(pub(super) Vec<&'a Event>);

impl Options for () {
    type Output = ();
}

impl Borrows<'_> for () {}

impl Sealed<()> for () {
    const EVENT: bool = false;

    #[inline]
    fn after(&self) -> &[&Event] {
        &[]
    }

    #[inline]
    fn output(&self, _: Option<Event>) -> Result<()> {
        Ok(())
    }
}

macro_rules! options {
    ($name:ident -> $output:ty, event: $event:literal, blocks: $blocks:literal, $convert:expr) => {
        impl Options for $name<'_> {
            type Output = $output;
        }

        impl Borrows<'_> for $name<'_> {}

        impl Sealed<$output> for $name<'_> {
            const EVENT: bool = $event;
            const BLOCKS: bool = $blocks;

            #[inline]
            fn after(&self) -> &[&Event] {
                &self.0
            }

            #[inline]
            fn output(&self, event: Option<Event>) -> Result<$output> {
                $convert(event)
            }
        }
    };
}

options!(After -> (), event: false, blocks: true, |_| Ok(()));
options!(WithEvent -> Event, event: true, blocks: true, required);
options!(Detached -> Event, event: true, blocks: false, required);

#[inline]
pub(super) fn required(event: Option<Event>) -> Result<Event> {
    match event {
        Some(event) => Ok(event),
        None => refuse!(
            BadReply,
            "the driver accepted a command but returned no event for it"
        ),
    }
}
