//! Queues and events: what runs when.

use std::mem;
use std::sync::Arc;

use clbind::sys::*;

use crate::objects::{Body, handles_of};
use crate::state::{Outcome, State, consult, require};
use crate::{Call, Timing};

type Action = Arc<dyn Fn(&mut State) + Send + Sync>;
pub(crate) type EventCallback = Box<dyn FnOnce(cl_int) + Send>;

pub(crate) struct Queue {
    pub properties: cl_command_queue_properties,
}

pub(crate) struct Event {
    /// 0 for a user event.
    pub queue: usize,
    pub kind: cl_command_type,
    pub status: cl_int,
    pub queued_at: u64,
    pub callbacks: Vec<EventCallback>,
}

/// What a command does when it runs.
#[derive(Clone)]
pub(crate) struct Work {
    pub kind: cl_command_type,
    /// Objects that it needs besides those among the call's arguments.
    pub holds: Vec<usize>,
    /// Addresses that it touches, which must not be freed as SVM before it has run.
    pub touches: Vec<usize>,
    pub action: Action,
}

impl Work {
    pub fn new(kind: cl_command_type, action: impl Fn(&mut State) + Send + Sync + 'static) -> Self {
        Self {
            kind,
            holds: Vec::new(),
            touches: Vec::new(),
            action: Arc::new(action),
        }
    }

    pub fn touching(mut self, addresses: &[usize]) -> Self {
        self.touches.extend(addresses);
        self
    }
}

/// A command that has not run.
pub(crate) struct Pending {
    pub command: &'static str,
    pub work: Work,
    pub queue: usize,
    pub event: usize,
    wait_list: Vec<usize>,
    /// The earlier commands of its queue that it must follow.
    predecessors: Vec<usize>,
    ends_with: cl_int,
    flushed: bool,
    waited_for: bool,
    forced: bool,
}

impl Pending {
    fn dependencies(&self) -> impl Iterator<Item = usize> {
        self.wait_list.iter().chain(&self.predecessors).copied()
    }
}

impl State {
    /// Enqueues work as the call says, or records it in the call's command buffer.
    pub fn submit(&mut self, call: &Call, mut work: Work) -> Outcome {
        if call.command.starts_with("clCommand") {
            return self.record(call, work);
        }
        let queue = match call.find("command_queue") {
            Some(queue) => queue.value as usize,
            None => self.objects[&call.get("command_buffer")].parents[0],
        };
        let in_order = self.queue(queue)?.properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0;
        let wait_list = call.optional_items("event_wait_list|event_list").to_vec();
        let follows_all =
            matches!(work.kind, CL_COMMAND_MARKER | CL_COMMAND_BARRIER) && wait_list.is_empty();
        let earlier = self.pending.iter().filter(|other| other.queue == queue);
        let earlier = earlier
            .filter(|other| in_order || follows_all || other.work.kind == CL_COMMAND_BARRIER);
        let predecessors = earlier.map(|other| other.event).collect();

        let event = self.new_event(call, queue, queue, work.kind);
        work.holds
            .extend(handles_of(call).into_iter().chain([event]));
        self.hold(&work.holds);
        match call.optional("event") {
            0 => self.object(event).references = 0,
            _ => call.put("event", event),
        }
        self.pending.push(Pending {
            command: call.command,
            work,
            queue,
            event,
            wait_list,
            predecessors,
            ends_with: consult(&mut self.execution_hooks, call).unwrap_or(CL_COMPLETE),
            flushed: false,
            waited_for: false,
            forced: false,
        });
        let mut arguments = call.arguments.iter();
        if arguments.any(|argument| argument.name.starts_with("blocking") && argument.value != 0) {
            self.flush(queue);
            self.begin_wait(vec![event]);
        }
        Ok(0)
    }

    /// Recorded commands run in their order, which satisfies any sync points.
    fn record(&mut self, call: &Call, work: Work) -> Outcome {
        let buffer = call.get("command_buffer");
        let mut held = [handles_of(call), work.holds.clone()].concat();
        held.retain(|&handle| handle != buffer);
        let recorded = self.command_buffer(buffer)?;
        recorded.push(work);
        let position = recorded.len();
        call.put("sync_point", position as cl_sync_point_khr);
        call.put("mutable_handle", position);
        self.hold(&held);
        self.object(buffer).parents.extend(held);
        Ok(0)
    }

    pub fn new_event(&mut self, call: &Call, parent: usize, queue: usize, kind: u32) -> usize {
        self.clock += 10_000;
        let event = Event {
            queue,
            kind,
            status: if queue == 0 { CL_SUBMITTED } else { CL_QUEUED },
            queued_at: self.clock,
            callbacks: Vec::new(),
        };
        self.create(Some(call), "cl_event", vec![parent], Body::Event(event))
    }

    pub fn flush(&mut self, queue: usize) {
        for pending in &mut self.pending {
            pending.flushed |= pending.queue == queue;
        }
    }

    pub fn finish(&mut self, queue: usize) {
        self.flush(queue);
        let commands = self.pending.iter().filter(|pending| pending.queue == queue);
        self.begin_wait(commands.map(|pending| pending.event).collect());
    }

    /// Lets every flushed command run, whatever the timing.
    pub fn force_flushed(&mut self) {
        for pending in &mut self.pending {
            pending.forced |= pending.flushed;
        }
    }

    /// Has the call being served wait for `events`, which makes them and all before them due.
    pub fn begin_wait(&mut self, events: Vec<usize>) {
        let mut needed = events.clone();
        for pending in self.pending.iter_mut().rev() {
            if needed.contains(&pending.event) && !mem::replace(&mut pending.waited_for, true) {
                needed.extend(pending.dependencies());
                if !pending.flushed && self.config.timing != Timing::Immediate {
                    let command = pending.command;
                    let fault = format!("a wait depends on {command}, whose queue is not flushed");
                    self.faults.push(fault);
                    pending.flushed = true;
                }
            }
        }
        self.hold(&events);
        self.awaited = events;
    }

    /// The result of a wait, once all its events have ended.
    pub fn end_wait(&mut self, events: &[usize]) -> Option<Outcome> {
        if events.iter().any(|&event| self.status(event) > CL_COMPLETE) {
            return None;
        }
        let succeeded = events
            .iter()
            .all(|&event| self.status(event) == CL_COMPLETE);
        self.let_go(events);
        Some(require(succeeded, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST).map(|()| 0))
    }

    /// An event that is gone belonged to a command that has run.
    fn status(&self, event: usize) -> cl_int {
        match &self.objects[&event].body {
            Body::Event(event) => event.status,
            _ => CL_COMPLETE,
        }
    }

    fn is_due(&self, pending: &Pending) -> bool {
        let its_time = match self.config.timing {
            Timing::Immediate => true,
            Timing::OnFlush => pending.flushed,
            Timing::OnWait => pending.waited_for,
            Timing::Held => false,
        };
        let mut dependencies = pending.dependencies();
        (its_time || pending.forced) && dependencies.all(|event| self.status(event) <= CL_COMPLETE)
    }

    /// Of the commands that may run, the newest goes first, so that a missing dependency shows.
    pub fn run_due(&mut self) {
        while let Some(index) = self.pending.iter().rposition(|next| self.is_due(next)) {
            let pending = self.pending.remove(index);
            let doomed = pending
                .wait_list
                .iter()
                .any(|&event| self.status(event) < 0);
            let status = match doomed {
                true => CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                false => pending.ends_with,
            };
            if status == CL_COMPLETE {
                (pending.work.action)(self);
                self.executed.push(pending.command);
            }
            self.end_event(pending.event, status);
            self.let_go(&pending.work.holds);
        }
    }

    pub fn fail_early(&mut self, event: usize, status: cl_int) {
        let index = self.pending.iter().position(|next| next.event == event);
        let pending = self.pending.remove(index.expect("a pending command"));
        self.end_event(event, status);
        self.let_go(&pending.work.holds);
    }

    pub fn end_event(&mut self, handle: usize, status: cl_int) {
        let silent = self.config.silent_failures;
        let event = self.event(handle).expect("a held event");
        event.status = status;
        if silent && status < 0 {
            return;
        }
        for callback in mem::take(&mut event.callbacks) {
            self.callbacks.push(Box::new(move || callback(status)));
        }
    }

    fn is_unset_user_event(&self, event: usize) -> bool {
        matches!(&self.objects[&event].body, Body::Event(event) if event.queue == 0 && event.status > CL_COMPLETE)
    }

    pub fn waits_for_user_event(&self, queue: usize) -> bool {
        let commands = self.pending.iter().filter(|next| next.queue == queue);
        commands
            .flat_map(|next| &next.wait_list)
            .any(|&event| self.is_unset_user_event(event))
    }

    /// The specification leaves releases undefined while a command waits for an unset user event. It
    /// names no context, and clbind reads the rule as applying within each.
    pub fn check_release(&mut self, handle: usize) {
        let object = &self.objects[&handle];
        let awaited = self.pending.iter().flat_map(|next| &next.wait_list);
        let mut unset = awaited.filter(|&&event| self.is_unset_user_event(event));
        let harmful = match object.c_type {
            "cl_event" => object.references == 1 && unset.any(|&event| event == handle),
            _ => unset.any(|event| self.objects[event].context == object.context),
        };
        if harmful {
            let c_type = object.c_type;
            self.fault(format!("a {c_type} was released under an unset user event"));
        }
    }
}
