//! Tests of ordering alone, on a driver that only records which command waits for which.
//!
//! These tests fail for every change that `cargo mutants` makes to `order/`, except those below.
//!
//! | Function | Change | Why no test can tell |
//! |---|---|---|
//! | `Grant::allows`, `Grant::give` | `^` for the `\|` that adds `MAY_WRITE` | A timeline's address is even, so the result is the same. |
//! | `Grant::is_held` | Always true | Revoking a grant a second time finds no uses. |
//! | `Use::covers` | `>=` for `>` | Equal uses are already covered. |
//! | `History::note_overwritten` | `\|\|` for `&&` | It changes only uninitialised bytes, and other accesses have none left. |
//! | `RangeMap::merge` | Its bounds, by one | A run equals itself, and draining an empty range does nothing. |
//! | `Segment::record_read`, `LockedTimeline::sweep`, `UserEvents::end_wait` | When to prune, and which list to move | Only the time changes. The benchmark's `growth` section measures that. |

mod driver;

#[cfg(loom)]
mod interleavings;
#[cfg(loom)]
pub(super) mod loom_primitives;

#[cfg(not(loom))]
mod conflicts;
#[cfg(not(loom))]
mod grants;
#[cfg(not(loom))]
mod lifetimes;
#[cfg(not(loom))]
mod markers;
#[cfg(not(loom))]
mod structures;
#[cfg(not(loom))]
mod zeroing;
