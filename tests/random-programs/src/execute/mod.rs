//! Makes the calls of a program, and compares what they give with what the model expects.

mod commands;
mod objects;
mod odd;
mod programs;
mod transfers;

pub use programs::PRINTED_LINE;

use crate::capabilities::Capabilities;
use crate::child;
use crate::model::{Expected, Step};
use crate::operation::{Id, Operation, Waiting};
use clbind::{Context, Device, Error, ErrorCode, Event, Program, Result, Staging};
use objects::{Object, object};
use std::collections::BTreeMap;
use std::pin::Pin;
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::task::{self, Waker};
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// What the programs of one process share, since it is slow to make.
pub struct Setup {
    capabilities: Capabilities,
    device: Device,
    context: Context,
    /// The kernels for plain memory, and those for images.
    programs: [OnceLock<Result<Program>>; 2],
}

/// One thread of a program.
struct Executor<'a> {
    setup: &'a Setup,
    objects: BTreeMap<Id, Object>,
    /// The threads that complete a user event after a delay.
    timers: &'a Mutex<Vec<JoinHandle<()>>>,
}

/// The steps that run while a map, a scope or a thread lasts.
#[derive(Clone, Copy)]
struct Block<'a> {
    body: &'a [Step],
    end: &'a Step,
}

impl Setup {
    pub fn new(capabilities: &Capabilities) -> Result<Self> {
        let device = Device::preferred()?;
        Ok(Self {
            capabilities: capabilities.clone(),
            context: Context::on(&device)?,
            device,
            programs: Default::default(),
        })
    }
}

/// Runs a program. One that gets the last `setup` lets go of the context before its other objects.
pub fn run(setup: Arc<Setup>, steps: &[Step]) {
    let timers = Mutex::default();
    setup.context.set_staging(Staging::Auto);
    let mut executor = Executor {
        setup: &setup,
        objects: BTreeMap::new(),
        timers: &timers,
    };
    executor.run(steps);
    let objects = executor.objects;
    child::note_progress("the drops at the program's end".into());
    drop(setup);
    drop(objects);
    for timer in timers.into_inner().unwrap() {
        timer.join().unwrap();
    }
}

/// Takes the block that `steps` start in, with its `End`.
fn take_block<'a>(steps: &mut &'a [Step]) -> Block<'a> {
    let mut depth = 1;
    let is_end = |step: &Step| {
        depth += usize::from(step.opens_block());
        depth -= usize::from(step.operation == Operation::End);
        depth == 0
    };
    let len = steps
        .iter()
        .position(is_end)
        .expect("the model ends every block");
    let block = Block {
        body: &steps[..len],
        end: &steps[len],
    };
    *steps = &steps[len + 1..];
    block
}

/// Ends the process unless `result` is what the model expects of `step`.
fn check(step: &Step, result: std::result::Result<&[u8], &Error>) {
    let problem = match (&step.expected, result) {
        (Expected::Either, _) | (Expected::Error, Err(_)) => return,
        (Expected::Data(expected), Ok(found)) if expected == found => return,
        (Expected::Data(expected), Ok(found)) => difference(expected, found),
        (Expected::Data(_), Err(error)) => format!("failed: {error}"),
        (Expected::Error, Ok(_)) => "succeeded, but should have failed".into(),
    };
    child::report_wrong_result(&format!("{step} {problem}"));
}

fn difference(expected: &[u8], found: &[u8]) -> String {
    let first = std::iter::zip(expected, found)
        .take_while(|(a, b)| a == b)
        .count();
    let excerpt = |bytes: &[u8]| bytes[first..bytes.len().min(first + 12)].to_vec();
    let [found_part, expected_part] = [found, expected].map(excerpt);
    format!(
        "gave {found_part:?} from byte {first} of {} on, not {expected_part:?}",
        found.len()
    )
}

impl Executor<'_> {
    fn run(&mut self, mut steps: &[Step]) {
        while let Some(step) = steps.split_off_first() {
            child::note_progress(step.to_string());
            if step.operation == Operation::Thread {
                let mut threads = vec![take_block(&mut steps)];
                while steps
                    .first()
                    .is_some_and(|next| next.operation == Operation::Thread)
                {
                    steps = &steps[1..];
                    threads.push(take_block(&mut steps));
                }
                self.run_threads(&threads);
                continue;
            }
            let block = step.opens_block().then(|| take_block(&mut steps));
            let result = self.call(step, block);
            check(block.map_or(step, |block| block.end), result.as_deref());
        }
    }

    fn run_threads(&self, threads: &[Block<'_>]) {
        let start = &std::sync::Barrier::new(threads.len());
        thread::scope(|scope| {
            for block in threads {
                let shared = self
                    .objects
                    .iter()
                    .filter_map(|(id, object)| Some((*id, object.share()?)));
                let mut executor = Executor {
                    objects: shared.collect(),
                    ..*self
                };
                scope.spawn(move || {
                    start.wait();
                    executor.run(block.body);
                });
            }
        });
    }

    /// Gives the bytes that the host sees. For a step that opens a block, the result is that of its end.
    fn call(&mut self, step: &Step, block: Option<Block<'_>>) -> Result<Vec<u8>> {
        use Operation::*;
        let context = &self.setup.context;
        match step.operation {
            Write {
                ref on,
                to: region,
                host,
                ..
            }
            | Read {
                ref on,
                from: region,
                host,
            } => {
                return self.transfer(step, on, region, host, block);
            }
            Map {
                ref on,
                region,
                mode,
            } => return self.map(step, on, region, mode, block),
            Wait { event, how } => return self.wait(event, how),
            Poll { event } => {
                let mut task = task::Context::from_waker(Waker::noop());
                let poll = Pin::new(&mut self.event(event)).poll(&mut task)?;
                return Ok(vec![poll.is_ready().into()]);
            }
            Enqueue(ref on, ref command) => self.enqueue(on, command)?,
            Flush { queue } => object!(self, queue, Queue).flush()?,
            Finish { queue } => object!(self, queue, Queue).finish()?,
            ClearPool { pool } => object!(self, pool, Pool).clear(),
            Rebuild { program, factor } => self.rebuild(program, factor)?,
            Complete {
                user_event,
                delay_ms: 0,
            } => self.take_user_event(user_event).complete()?,
            Complete {
                user_event,
                delay_ms,
            } => {
                let user_event = self.take_user_event(user_event);
                self.timers.lock().unwrap().push(thread::spawn(move || {
                    thread::sleep(Duration::from_millis(delay_ms.into()));
                    user_event.complete().expect("completing a user event");
                }));
            }
            Fail { user_event } => self
                .take_user_event(user_event)
                .fail(ErrorCode::OUT_OF_RESOURCES)?,
            OnComplete { id, event, drops } => {
                let event = self.event(event);
                let dropped = drops.map(|id| self.objects.remove(&id));
                let (sender, receiver) = mpsc::channel();
                event.on_complete(move |result| {
                    drop(dropped);
                    // The program may have dropped the receiver.
                    let _ = sender.send(result);
                })?;
                self.objects
                    .insert(id, Object::Callback(Mutex::new(receiver)));
            }
            SetStaging { always } => context.set_staging(if always {
                Staging::Always
            } else {
                Staging::Never
            }),
            Describe { object } => self.objects[&object].describe(),
            Drop { object } => drop(self.objects.remove(&object)),
            Odd(ref call) => odd::call(self.setup, call)?,
            Queue { .. }
            | Pool { .. }
            | Memory { .. }
            | SubBuffer { .. }
            | Duplicate { .. }
            | Image { .. }
            | ImageOverBuffer { .. }
            | Sampler { .. }
            | Program { .. }
            | Kernel { .. }
            | CloneKernel { .. }
            | Record { .. }
            | UserEvent { .. } => {
                let (id, object) = self.create(step)?;
                self.objects.insert(id, object);
            }
            Thread | End => unreachable!("`run` takes whole blocks"),
        }
        Ok(Vec::new())
    }

    fn event(&self, id: Id) -> Event {
        match &self.objects[&id] {
            Object::Event(event) => event.clone(),
            Object::UserEvent(event) => Event::clone(event),
            Object::Transfer(transfer) => transfer.event().clone(),
            _ => panic!("object {id} has no event"),
        }
    }

    /// Leaves a plain event in its place.
    fn take_user_event(&mut self, id: Id) -> clbind::UserEvent {
        match self.objects.insert(id, Object::Event(self.event(id))) {
            Some(Object::UserEvent(event)) => event,
            _ => panic!("object {id} is not an unset user event"),
        }
    }

    fn wait(&mut self, id: Id, how: Waiting) -> Result<Vec<u8>> {
        let poll_until_complete = |event: &Event| {
            while how == Waiting::IsComplete && !event.is_complete()? {
                thread::sleep(Duration::from_micros(50));
            }
            Result::Ok(())
        };
        if let Object::Event(event) = &self.objects[&id] {
            match how {
                Waiting::Wait => event.wait()?,
                Waiting::Await => pollster::block_on(event.clone())?,
                Waiting::IsComplete => poll_until_complete(event)?,
            }
            return Ok(Vec::new());
        }
        match self.objects.remove(&id) {
            Some(Object::Transfer(transfer)) => {
                poll_until_complete(transfer.event())?;
                let memory = match how {
                    Waiting::Await => pollster::block_on(transfer)?,
                    _ => transfer.wait()?,
                };
                Ok(memory.as_ref().to_vec())
            }
            Some(Object::Callback(receiver)) => {
                let result = receiver
                    .lock()
                    .unwrap()
                    .recv()
                    .expect("the closure was dropped unrun");
                result.map(|()| Vec::new())
            }
            _ => panic!("object {id} cannot be waited for"),
        }
    }
}
