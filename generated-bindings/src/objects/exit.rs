//! Lets accepted commands run when the process ends while a context is still alive.
//!
//! Dropping a context waits for its commands. One in a `static`, or in a closure on the callback
//! thread, is never dropped or is dropped too late. The process would then unload the driver under
//! its running threads, which loses the commands and can crash.
//!
//! This is for Linux only. Windows ends the driver's threads before it runs any such code.

use crate::objects::context::PROCESS_WITH_CONTEXTS;
use crate::objects::queue::QueueState;
use crate::objects::state::ContextState;
use crate::objects::support::handle::Handle;
use crate::objects::support::sync::{lock, spawn};
use crate::objects::wait::callback;
use crate::{Context, Queue};
use std::sync::atomic::Ordering::Relaxed;

/// Gives the main thread its guard before `main` starts, since that thread may never call clbind.
#[used]
#[unsafe(link_section = ".init_array")]
static GUARD_MAIN_THREAD: extern "C" fn() = {
    extern "C" fn guard_this_thread() {
        thread_local!(static GUARD: Guard = const { Guard });
        GUARD.with(|_| ());
    }
    guard_this_thread
};

/// `exit` drops its thread's locals ahead of all exit handlers. A handler from `atexit` would come too
/// late, after those that a driver registers while it compiles a kernel.
struct Guard;

impl Drop for Guard {
    fn drop(&mut self) {
        // A driver's own thread-locals may be gone from this thread, so a new one makes the calls.
        if PROCESS_WITH_CONTEXTS.load(Relaxed) == std::process::id()
            && let Ok(thread) = spawn("clbind-exit", Box::new(finish_commands))
        {
            let _ = thread.join();
        }
    }
}

fn finish_commands() {
    Handle::<QueueState>::for_each_registered(&|handle| {
        let queue = Queue(handle);
        if can_finish(queue.cached_context()) {
            let _ = queue.finish();
        }
    });
    Handle::<ContextState>::for_each_registered(&|handle| {
        let context = Context(handle);
        if can_finish(&context) {
            context.dropped_queues().wait();
        }
        // No user event can hold these queues up.
        if context.0.state().is_own() {
            for queue in &*lock(&context.0.state().service_queues) {
                let _ = queue.finish();
            }
        }
    });
    callback::catch_up();
    #[cfg(feature = "timeline")]
    crate::objects::profiler::collect();
}

/// Nobody is left to set a user event, so a wait behind one would never end.
fn can_finish(context: &Context) -> bool {
    context.0.state().is_own() && !context.order().user_events.any_awaited()
}
