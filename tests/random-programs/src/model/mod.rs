//! Works out on the host what each operation of a program must give.
//!
//! Any list of operations is a program, which is what lets the shrinker remove them freely. The model
//! leaves out an operation that lacks an object, would deadlock, would race with another thread, would
//! break the promise of a launch, or has no single right result. The others become [`Step`]s.
//!
//! Commands that conflict run in the order of the calls, so the model runs each at its call.

mod blocks;
mod commands;
mod memory;
mod objects;
mod order;
mod transfers;

pub use memory::{View, bytes};
pub use objects::{EventKind, Object};

use crate::capabilities::Capabilities;
use crate::operation::{Id, Operation, TransferMode};
use blocks::{Block, Claim};
use order::UserEventStatus;
use std::collections::BTreeMap;

/// An operation that is fit to run.
pub struct Step {
    /// Its line in the program's text.
    line: usize,
    pub operation: Operation,
    /// What the host's memory holds before the call.
    pub input: Vec<u8>,
    pub expected: Expected,
}

pub enum Expected {
    /// The call succeeds, and shows the host these bytes.
    Data(Vec<u8>),
    /// The call is refused, or reports that a user event has failed.
    Error,
    Either,
}

const SUCCESS: Verdict<Expected> = Ok(Expected::Data(Vec::new()));

/// Why an operation has no effect. The model must not have changed by the time that this is known.
#[derive(PartialEq)]
enum Stop {
    LeftOut,
    Refused,
}

type Verdict<T = ()> = Result<T, Stop>;

fn require(condition: bool) -> Verdict {
    condition.then_some(()).ok_or(Stop::LeftOut)
}

fn refuse_if(condition: bool) -> Verdict {
    (!condition).then_some(()).ok_or(Stop::Refused)
}

#[derive(Default)]
pub struct Model {
    pub capabilities: Capabilities,
    /// Those that the current thread has a handle to.
    pub objects: BTreeMap<Id, Object>,
    pub steps: Vec<Step>,
    /// How many lines the kernels must have printed when the process has ended.
    pub printed_lines: usize,
    /// How many bytes the commands have touched, which bounds a program's time and memory.
    pub bytes_touched: usize,
    user_events: BTreeMap<Id, UserEventStatus>,
    blocks: Vec<Block>,
    /// What the threads that run at once have done with memory.
    claims: Vec<Claim>,
    /// How many threads there have been. The current one, if any, has this number.
    threads: usize,
    /// How many steps there were when the latest thread had ended.
    last_thread_end: Option<usize>,
    /// The objects that closures drop at some unknown time.
    held_by_callbacks: Vec<Object>,
}

impl Model {
    pub fn new(capabilities: &Capabilities) -> Self {
        Self {
            capabilities: capabilities.clone(),
            ..Self::default()
        }
    }

    /// The model after a whole program.
    pub fn of(program: &[Operation], capabilities: &Capabilities) -> Self {
        let mut model = Self::new(capabilities);
        for operation in program {
            model.apply(operation.clone());
        }
        while model.apply(Operation::End) {}
        model
    }

    /// The operations that were not left out.
    pub fn into_program(self) -> Vec<Operation> {
        self.steps.into_iter().map(|step| step.operation).collect()
    }

    /// Adds `operation` as the next step, unless it must be left out.
    pub fn apply(&mut self, operation: Operation) -> bool {
        let objects = operation.objects();
        if !objects.iter().all(|id| self.objects.contains_key(id)) {
            return false;
        }
        // A refused call has claimed nothing, so it could break Rust's rules for borrows.
        let may_be_borrowed = self.depth() > 0 && objects.iter().any(|id| self.is_pointer(*id));
        let mut input = Vec::new();
        let expected = match self.evaluate(&operation, &mut input) {
            Ok(expected) => expected,
            Err(Stop::Refused) if !may_be_borrowed => Expected::Error,
            Err(_) => return false,
        };
        self.steps.push(Step {
            line: self.steps.len() + 1,
            operation,
            input,
            expected,
        });
        true
    }

    fn evaluate(&mut self, operation: &Operation, input: &mut Vec<u8>) -> Verdict<Expected> {
        use Operation::*;
        for id in operation.wait_list() {
            self.event(*id)?;
        }
        match *operation {
            Queue {
                id,
                out_of_order,
                profiling,
            } => self.queue(id, out_of_order, profiling),
            Flush { .. } | ClearPool { .. } | SetStaging { .. } => SUCCESS,
            Finish { queue } => self.finish(queue),
            Pool { id, .. } => self.add(id, Object::Pool),
            Memory {
                id,
                kind,
                size,
                seed,
            } => self.memory(id, kind, size, seed, input),
            SubBuffer {
                id,
                buffer,
                offset,
                len,
            } => self.sub_buffer(id, buffer, offset, len),
            Duplicate { id, ref on, buffer } => self.duplicate(id, on, buffer),
            Image {
                id,
                shape,
                format,
                pitches,
                seed,
            } => self.image(id, shape, format, pitches, seed, input),
            ImageOverBuffer {
                id,
                shape,
                format,
                row_pitch,
                buffer,
            } => self.image_over(id, shape, format, row_pitch, buffer),
            Sampler { id, clamps_to_edge } => self.add(id, Object::Sampler { clamps_to_edge }),
            Program {
                id,
                for_images,
                factor,
                route,
            } => self.program(id, for_images, factor, route),
            Rebuild { program, factor } => self.rebuild(program, factor),
            Kernel {
                id,
                program,
                ref name,
            } => self.kernel(id, program, name),
            CloneKernel { id, kernel } => self.add(id, self.objects[&kernel].clone()),
            Record {
                id,
                queue,
                ref commands,
            } => self.record(id, queue, commands),
            Enqueue(ref on, ref command) => self.enqueue(on, command),
            Write {
                ref on,
                to,
                host,
                seed,
            } => self.transfer(on, to, host, Some(seed), input),
            Read { ref on, from, host } => self.transfer(on, from, host, None, input),
            Map {
                ref on,
                region,
                mode,
            } => self.map(on, region, mode, input),
            UserEvent { id } => self.user_event(id),
            Complete {
                user_event,
                delay_ms: 0,
            } => self.set(user_event, UserEventStatus::Complete),
            Complete { user_event, .. } => self.set(user_event, UserEventStatus::CompleteLater),
            Fail { user_event } => self.set(user_event, UserEventStatus::Failed),
            OnComplete { id, event, drops } => self.on_complete(id, event, drops),
            Wait { event, .. } => self.wait(event),
            Poll { event } => self.poll(event),
            Describe { .. } => SUCCESS,
            Drop { object } => self.drop_object(object),
            // Some of them wait for a command, which a driver may hold up behind any user event.
            Odd(_) => require(self.unset_user_events().is_empty()).map(|()| Expected::Either),
            Thread => self.thread(),
            End => self.end(),
        }
    }
}

impl std::fmt::Display for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "line {} ({})", self.line, self.operation.name())
    }
}

impl Step {
    pub fn opens_block(&self) -> bool {
        let opens = match &self.operation {
            Operation::Thread | Operation::Map { .. } => true,
            Operation::Read { host, .. } | Operation::Write { host, .. } => {
                host.mode == TransferMode::Scoped
            }
            _ => false,
        };
        opens && !matches!(self.expected, Expected::Error)
    }
}
