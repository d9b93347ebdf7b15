//! Holds one thread's call on its way into the driver, while the driver serves other threads.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

/// A call that is, or will be, held up. Dropping this lets the call go on.
pub struct Stall {
    arrival: Receiver<()>,
    _release: Sender<()>,
}

/// The driver's side of a [`Stall`].
pub(crate) struct StallPoint {
    pub command: &'static str,
    /// A closure, so that the channels are used only by the test's copy of the standard library.
    pub hold: Box<dyn FnOnce() + Send>,
}

pub(crate) fn new(command: &'static str) -> (Stall, StallPoint) {
    let (arrive, arrival) = mpsc::channel();
    let (release, released) = mpsc::channel();
    let hold = Box::new(move || {
        let _ = arrive.send(());
        let _ = released.recv();
    });
    let stall = Stall {
        arrival,
        _release: release,
    };
    (stall, StallPoint { command, hold })
}

impl Stall {
    /// Blocks until a thread has made the call, and is held.
    #[track_caller]
    pub fn wait_for_call(&self) {
        let arrived = self.arrival.recv_timeout(Duration::from_secs(60));
        arrived.expect("no thread made the stalled call");
    }
}
