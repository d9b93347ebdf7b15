//! Non-blocking transfers on borrowed memory.

use super::options::{Borrows, Options, Sealed, required};
use crate::objects::support::sync::lock;
use crate::{Event, Result};
use std::marker::PhantomData;
use std::sync::Mutex;

/// The transfers that [`scope`] waits for.
#[derive(Debug)]
pub struct Scope<'scope, 'env: 'scope> {
    events: Mutex<Vec<Event>>,
    /// Invariant in both, so that neither can be shortened to let a local in.
    lifetimes: PhantomData<(&'scope mut &'scope (), &'env mut &'env ())>,
}

/// The option that [`Commands::within`](crate::Commands::within) sets.
#[derive(Debug)]
pub struct Scoped<'a, 'scope, 'env> {
    pub(super) after: Vec<&'a Event>,
    pub(super) scope: &'scope Scope<'scope, 'env>,
}

/// Lets transfers borrow slices without blocking, and waits for them all before it returns or unwinds.
///
/// ```no_run
/// # fn main() -> clbind::Result<()> {
/// # let queue = clbind::Queue::preferred()?;
/// # let buffer = queue.context()?.buffer_zeroed::<f32>(8)?;
/// let mut head = [0.0; 4];
/// let mut tail = [0.0; 4];
/// clbind::scope(|scope| {
///     queue.within(scope).read(&buffer, 0, &mut head)?;
///     queue.within(scope).read(&buffer, 4, &mut tail)?;
///     Ok(())
/// })
/// # }
/// ```
pub fn scope<'env, T>(
    body: impl for<'scope> FnOnce(&'scope Scope<'scope, 'env>) -> Result<T>,
) -> Result<T> {
    struct Join<'a>(&'a Mutex<Vec<Event>>);
    impl Drop for Join<'_> {
        #[inline]
        fn drop(&mut self) {
            let _ = join(self.0);
        }
    }

    let scope = Scope {
        events: Mutex::new(Vec::new()),
        lifetimes: PhantomData,
    };
    let _also_on_unwind = Join(&scope.events);
    let value = body(&scope)?;
    join(&scope.events)?;
    Ok(value)
}

/// Waits for every event, and gives the first failure.
#[inline]
fn join(events: &Mutex<Vec<Event>>) -> Result<()> {
    let mut result = Ok(());
    for event in lock(events).drain(..) {
        result = result.and(event.wait_until_ended());
    }
    result
}

impl Options for Scoped<'_, '_, '_> {
    type Output = Event;
}

impl<'scope> Borrows<'scope> for Scoped<'_, 'scope, '_> {}

impl Sealed<Event> for Scoped<'_, '_, '_> {
    const EVENT: bool = true;
    const BLOCKS: bool = false;

    #[inline]
    fn after(&self) -> &[&Event] {
        &self.after
    }

    #[inline]
    fn output(&self, event: Option<Event>) -> Result<Event> {
        let event = required(event)?;
        lock(&self.scope.events).push(event.clone());
        event.flush()?;
        Ok(event)
    }
}
