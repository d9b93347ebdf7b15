//! Tracks the unset user events that commands wait on.
//!
//! While there is one the gate is closed: the specification leaves releasing objects undefined, so
//! releases are held back, and a blocking call must not hold a lock that the setter may need.

use crate::Platform;
use crate::objects::support::handle::{KeepAlive, lock};
use crate::sys::cl_event;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard};

struct Unset {
    platform: Platform,
    event: usize,
    awaited: bool,
    held: Vec<KeepAlive>,
}

static UNSET: Mutex<Vec<Unset>> = Mutex::new(Vec::new());
static AWAITED: AtomicUsize = AtomicUsize::new(0);
static FAILING: RwLock<()> = RwLock::new(());

#[inline]
pub(crate) fn is_closed() -> bool {
    AWAITED.load(SeqCst) != 0
}

/// While this is held no user event fails, so an event that was found sound stays so until a command waits on it.
#[inline]
pub(crate) fn keep_from_failing() -> RwLockReadGuard<'static, ()> {
    FAILING.read().unwrap_or_else(PoisonError::into_inner)
}

/// To be held while a user event is failed.
#[inline]
pub(crate) fn right_to_fail() -> impl Sized {
    FAILING.write()
}

/// Notes a new user event.
#[inline]
pub(crate) fn register(platform: Platform, event: cl_event) {
    lock(&UNSET).push(Unset {
        platform,
        event: event.addr(),
        awaited: false,
        held: Vec::new(),
    });
}

/// Notes that a command is about to wait on `events`.
pub(crate) fn close_for(platform: Platform, events: &[cl_event]) {
    for unset in lock(&UNSET).iter_mut() {
        if !unset.awaited
            && unset.platform == platform
            && events.iter().any(|event| event.addr() == unset.event)
        {
            unset.awaited = true;
            AWAITED.fetch_add(1, SeqCst);
        }
    }
}

/// Notes that a user event has its status, and drops what only it held back.
#[inline]
pub(crate) fn open_for(platform: Platform, event: cl_event) {
    let mut list = lock(&UNSET);
    if let Some(index) = list
        .iter()
        .position(|unset| (unset.platform, unset.event) == (platform, event.addr()))
    {
        let unset = list.swap_remove(index);
        AWAITED.fetch_sub(unset.awaited.into(), SeqCst);
        // What is dropped may come back to `hold`.
        drop(list);
    }
}

/// Drops `object` once the user events that are awaited now have been set. Later ones do not count:
/// no command behind them can use it, and a steady stream of them would keep it for ever.
#[inline]
pub(crate) fn hold(object: KeepAlive) {
    for unset in lock(&UNSET).iter_mut() {
        if unset.awaited {
            unset.held.push(object.clone());
        }
    }
}
