//! All that the driver knows, and the checks that come before every command's behaviour.

use std::collections::BTreeMap;

use clbind::sys::*;

use crate::call::{Call, Command};
use crate::memory::{Allocation, Storage};
use crate::objects::Object;
use crate::schedule::Pending;
use crate::stall::StallPoint;
use crate::{Config, Launch, commands, quirks};

/// The handle or pointer that a command returns (0 if neither), or its error code.
pub(crate) type Outcome<T = usize> = Result<T, cl_int>;
pub(crate) type Hook = Box<dyn FnMut(&Call) -> Option<cl_int> + Send>;
pub(crate) type Callback = Box<dyn FnOnce() + Send>;
pub(crate) type KernelBody = Box<dyn FnMut(&Launch) + Send>;

#[derive(Default)]
pub(crate) struct State {
    /// The loaded library's commands: a test's own copy of this crate has other entries.
    pub commands: &'static [Command],
    pub config: Config,
    pub platforms: Vec<usize>,
    /// Destroyed objects stay, so that their handles are never reused.
    pub objects: BTreeMap<usize, Object>,
    /// SVM and USM blocks by address.
    pub allocations: BTreeMap<usize, Allocation>,
    pub pending: Vec<Pending>,
    /// The events that the call being served must wait for before it returns.
    pub awaited: Vec<usize>,
    /// The block that the call being served frees once it has waited.
    pub freed_after_wait: Option<Storage>,
    /// The program that the call being served returns in spite of its error.
    pub failed_link: usize,
    /// Callbacks that are due, to be run without the lock.
    pub callbacks: Vec<Callback>,
    pub clock: u64,

    pub calls: Vec<Call>,
    pub launches: Vec<Launch>,
    /// The commands that have run, in that order.
    pub executed: Vec<&'static str>,
    pub faults: Vec<String>,
    pub leaks_allowed: bool,

    /// Each may decide a call's result.
    pub hooks: Vec<Hook>,
    /// Each may decide the status with which an accepted command ends.
    pub execution_hooks: Vec<Hook>,
    /// Each holds up the next call of its command.
    pub stalls: Vec<StallPoint>,
    pub replies: BTreeMap<cl_uint, Outcome<Vec<u8>>>,
    pub kernel_bodies: BTreeMap<String, KernelBody>,
}

/// The first verdict of the hooks, all of which see the call.
pub(crate) fn consult(hooks: &mut [Hook], call: &Call) -> Option<cl_int> {
    let verdicts = hooks.iter_mut().map(|hook| hook(call));
    verdicts.fold(None, Option::or)
}

pub(crate) fn require(condition: bool, otherwise: cl_int) -> Outcome<()> {
    if condition { Ok(()) } else { Err(otherwise) }
}

impl State {
    pub fn fault(&mut self, description: String) {
        self.faults.push(description);
    }

    pub fn symbol(&self, name: &str) -> Option<usize> {
        let command = self.commands.iter().find(|command| command.name == name)?;
        let present = command.since? <= self.config.platforms[0].version;
        present.then_some(command.entries[0] as usize)
    }

    pub fn serve(&mut self, command: &Command, call: &Call, record_only: bool) -> Outcome {
        self.check_handles(command, call)?;
        quirks::act_out(self, call)?;
        match consult(&mut self.hooks, call) {
            Some(CL_SUCCESS) => Ok(0),
            Some(code) => Err(code),
            None if record_only => commands::default(self, command, call),
            None => commands::perform(self, command, call),
        }
    }

    fn check_handles(&mut self, command: &Command, call: &Call) -> Outcome<()> {
        let mut context = None;
        for (index, argument) in call.arguments.iter().enumerate() {
            let Some(c_type) = argument.handle_type() else {
                continue;
            };
            let single = [argument.value as usize];
            let handles = if argument.is_handle_list() {
                if (argument.value == 0) != (call.list_length(index) == 0) {
                    let (command, list) = (call.command, argument.name);
                    self.fault(format!("{command}: {list} disagrees with its count"));
                    return Err(CL_INVALID_VALUE);
                }
                &argument.items[..]
            } else if argument.value == 0 {
                continue;
            } else {
                &single
            };
            for &handle in handles {
                let object = self.usable(call.command, c_type, handle)?;
                let (platform, owner) = (object.platform, object.context);
                require(
                    owner == 0 || *context.get_or_insert(owner) == owner,
                    CL_INVALID_CONTEXT,
                )?;
                if command.since.is_none() && platform != call.platform {
                    self.fault(format!("{} of the wrong platform", call.command));
                }
            }
        }
        Ok(())
    }
}
