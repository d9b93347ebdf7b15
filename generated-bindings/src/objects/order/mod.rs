//! Decides which command waits for which.
//!
//! OpenCL orders only the commands of one in-order queue. Safe Rust can reach one allocation from
//! several queues and threads, through clones, sub-buffers and images, so clbind adds the missing
//! events. Two commands *conflict* if their memory objects share a byte and at least one of them
//! writes. Commands that conflict run in the order of the calls. Others do not wait for each other.
//!
//! # The parts
//!
//! | Type | One for each | Holds |
//! |---|---|---|
//! | [`Timeline`] | queue | A lock, the *index* of the latest command, the index up to which commands are known to have ended, and the events of those that have not |
//! | `History` | allocation | For each run of bytes, the latest write and the reads since, each as a timeline and an index. Also the maps, and which bytes are still to be zeroed. |
//! | [`Tracker`] | memory object | Its bytes in the allocation, and its `Grant` |
//! | [`Access`] | memory object of a command | Whether the command reads, writes or overwrites it |
//! | [`UserEvents`] | context | The unset user events that commands wait for |
//!
//! This folder knows the driver's handles and functions, but none of the crate's public objects.
//!
//! # The two paths
//!
//! The **ordered path** (`ordered.rs`) works for every command. It locks the history of each
//! allocation, finds the earlier commands that conflict, and asks their timelines for events to put
//! in the wait list. Then it makes the call with an event, and records the command in the histories.
//! That takes a few hundred nanoseconds, several allocations and an event of the driver's.
//!
//! Most programs use a buffer on one in-order queue, where none of that is needed. So the ordered
//! path ends by giving the queue a *grant* for each object: the right to read it, or also to write
//! it, without consulting the history.
//!
//! The **direct path** (`direct.rs`) takes a command that has no wait list, if its queue holds a
//! grant for each of its objects. It locks the timeline, checks the grants, makes the call, and
//! stores the command's index in each grant. That takes one atomic exchange, and no allocation or event.
//!
//! When another queue wants any of those bytes, the ordered path *revokes* the grant and moves its
//! indices into the history. A direct command has no event, so the other queue waits for the first
//! event behind that command, which is a new marker if there is none yet. That marker may also follow
//! later, unrelated commands. So an object that has changed queues stays on the ordered path for a
//! while, where each command has an event of its own.
//!
//! # An example
//!
//! | Call | Path | What the driver gets | Afterwards |
//! |---|---|---|---|
//! | `a.fill(x)` | Ordered | The fill, with an event | The history has a write `a:1`. `a` holds the grant of `x`. |
//! | `a.launch(x)` | Direct | The launch | The grant has a write `a:2`. |
//! | `b.copy(x, y)` | Ordered | A marker and a flush on `a`. The copy on `b`, waiting for the marker. | The grant is revoked. The history has a write `a:2` and a read `b:1`. |
//! | `a.read(x)` | Ordered | The read, with an empty wait list | The history has the reads `b:1` and `a:4`. |
//! | `a.fill(x)` | Ordered | A flush on `b`. The fill on `a`, waiting for the copy's event. | The history has only a write `a:5`. |
//!
//! # Invariants
//!
//! 1. A timeline is locked around every `clEnqueue*` call on its queue. So indices are in the order in
//!    which the driver accepted the commands, and whoever holds the lock knows that no call is under way.
//! 2. Every command that may still use a byte is in that byte's history, or in a grant that the history
//!    lists, or is waited for by a command that is.
//! 3. All grants on a byte belong to one in-order queue, which has already waited for every command of
//!    other queues that conflicts with what the grants allow. No grant covers a byte of a mapped object.
//! 4. A byte that was to start as zero is only read behind the command that initialises it. That
//!    command is in the reader's wait list until it is known to have completed, so that a failure
//!    stops the reader. Once a failure is known, reading the byte is an error.
//! 5. No lock is held while a thread waits for a user event, since the thread that sets the event may
//!    need the lock first. A call blocks under a lock only while no user event is awaited. The one
//!    exception is a replay that waits for an earlier one. Its lock holds up only further replays of
//!    that command buffer, which would have to wait as well.
//!
//! # The order of the locks
//!
//! A thread that holds one of these locks takes only later ones:
//!
//! 1. The locks of objects above this folder: a pool's, a context's staging ring, a buffer's list of
//!    sub-buffers, a command buffer's, [`DroppedQueues`], and the lock under which a [`BiasedLock`]
//!    changes its bias.
//! 2. Histories, in the order of their allocations' addresses.
//! 3. A context's list of service queues, which zeroing may add to.
//! 4. One timeline, never two.
//! 5. A kernel's [`BiasedLock`].
//! 6. [`UserEvents`], and the other locks under which nothing else is locked.

mod biased_lock;
mod context;
mod direct;
mod dropped_queues;
mod enqueue;
mod grant;
mod history;
mod idle;
mod initialize;
mod interop;
mod map;
mod ordered;
mod range_map;
mod service_queue;
mod spin_mutex;
mod sync;
#[cfg(all(test, feature = "cl12"))]
mod tests;
mod timeline;
mod tracker;
mod user_events;

#[allow(
    unused_imports,
    reason = "with few features only launches take the lock"
)]
pub(crate) use biased_lock::BiasedGuard;
pub(crate) use biased_lock::BiasedLock;
pub(crate) use context::ContextOrder;
pub(crate) use direct::Completion;
pub(crate) use dropped_queues::DroppedQueues;
pub(crate) use enqueue::{Call, EnqueueArgs, enqueue, profiled};
pub(crate) use initialize::{Zeroing, ZeroingStep};
#[allow(unused_imports, reason = "only extensions import memory")]
pub(crate) use interop::ImportUser;
pub(crate) use service_queue::ServiceQueue;
pub(crate) use timeline::{Submission, Timeline};
pub(crate) use tracker::{Access, Tracker};
pub(crate) use user_events::{Ticket, UserEvents};
