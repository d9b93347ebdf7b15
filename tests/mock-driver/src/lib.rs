//! An OpenCL driver for tests. The system's ICD loader loads it like any other, and the test in
//! the same process steers it through [`Mock`].
//!
//! Every command of the registry has a generated entry that turns its arguments into a [`Call`].
//! All calls then take one path, which records them, injects failures and checks their handles.
//! Commands without a behaviour of their own succeed, and return counted handles and events.
//!
//! What a real driver may punish with a crash or a hang (a released handle, memory freed under a
//! command, a wait on a queue that was never flushed) is noted as a *fault* instead.

mod call;
mod commands;
mod config;
mod control;
mod entry;
#[rustfmt::skip]
mod generated;
mod memory;
mod objects;
mod quirks;
mod reply;
mod schedule;
mod stall;
mod state;

pub use call::{Argument, Call};
pub use commands::{KernelArgument, Launch};
pub use config::{ArgumentInfo, Config, DeviceConfig, PlatformConfig, Timing, Version};
pub use control::Mock;
pub use quirks::quirk_names;
pub use stall::Stall;
