//! Makes random programs. It proposes operations, and the model keeps those that are fit to run.

mod commands;
mod objects;
mod odd;
mod regions;

use crate::capabilities::Capabilities;
use crate::model::{EventKind, Model, Object};
use crate::operation::{Id, On, Operation, Waiting};
use fastrand::Rng;

/// A program ends once its commands have touched this much memory.
const MOST_BYTES_TOUCHED: usize = 48 << 20;

/// Proposes an operation, or a few that belong together. `None` means that one was left out.
type Proposal = fn(&mut Generator<'_>) -> Option<()>;

/// Each with its weight. What runs the driver's compiler is rare, because it is slow.
const PROPOSALS: &[(u32, Proposal)] = &[
    (150, |g| g.queue().map(drop)),
    (500, |g| g.memory().map(drop)),
    (400, |g| g.sub_buffer()),
    (100, |g| g.duplicate()),
    (400, |g| g.image()),
    (200, |g| g.image_over_buffer()),
    (100, |g| g.reuse_pooled_memory()),
    (1000, |g| g.transfer(true)),
    (1500, |g| g.transfer(false)),
    (800, |g| g.map()),
    (800, |g| g.enqueue(Generator::fill)),
    (1200, |g| g.enqueue(Generator::copy)),
    (200, |g| g.enqueue(Generator::copy_within)),
    (150, |g| g.enqueue(Generator::migrate)),
    (300, |g| g.enqueue(Generator::marker_or_barrier)),
    (700, |g| g.enqueue(Generator::add)),
    (500, |g| g.enqueue(Generator::add_from)),
    (300, |g| g.enqueue(Generator::sample)),
    (200, |g| g.enqueue(Generator::paint)),
    (30, |g| g.enqueue(|g| g.print(0))),
    (150, |g| g.record()),
    (300, |g| g.enqueue(Generator::replay)),
    (60, |g| g.clone_kernel()),
    (3, |g| g.new_program().map(drop)),
    (2, |g| g.rebuild()),
    (400, |g| {
        g.create(|id| Operation::UserEvent { id }).map(drop)
    }),
    (400, |g| g.set_user_event()),
    (250, |g| g.on_complete()),
    (600, |g| g.wait()),
    (200, |g| g.flush_or_finish()),
    (150, |g| g.describe()),
    (900, |g| g.drop_object()),
    (100, |g| g.threads()),
    (150, |g| g.odd_call()),
    (4, |g| g.odd_programs()),
];

struct Generator<'a> {
    rng: Rng,
    model: Model,
    without: &'a [String],
    /// For each of [`PROPOSALS`].
    weights: Vec<u32>,
    last_id: Id,
    /// Whether some of its memory is large enough to be staged.
    is_large: bool,
}

/// A program that has no operation whose name starts with one of `without`.
pub fn program(mut rng: Rng, capabilities: &Capabilities, without: &[String]) -> Vec<Operation> {
    // A program that lacks some kinds of call gets further with the others.
    let weights = PROPOSALS
        .iter()
        .map(|(weight, _)| weight * [0, 1, 1, 3][rng.usize(..4)])
        .collect();
    let is_large = rng.u8(..100) == 0;
    let mut generator = Generator {
        rng,
        model: Model::new(capabilities),
        without,
        weights,
        last_id: 0,
        is_large,
    };
    generator.begin();
    let proposals = generator.rng.usize(5..200);
    generator.propose(proposals);
    generator.conclude();
    generator.model.into_program()
}

impl Generator<'_> {
    fn begin(&mut self) {
        if self.is_large {
            self.emit(Operation::SetStaging { always: true });
        }
        for _ in 0..self.rng.usize(1..4) {
            self.queue();
            self.memory();
        }
    }

    /// An index of [`PROPOSALS`], by the weights.
    fn draw_proposal(&mut self) -> Option<usize> {
        let mut ticket = self.rng.u32(..=self.weights.iter().sum::<u32>());
        self.weights.iter().position(|&weight| {
            let is_drawn = ticket < weight;
            ticket = ticket.saturating_sub(weight);
            is_drawn
        })
    }

    /// Makes that many proposals, and ends the blocks that they open.
    fn propose(&mut self, count: usize) {
        let depth = self.model.depth();
        for _ in 0..count {
            if self.model.bytes_touched > MOST_BYTES_TOUCHED {
                break;
            }
            if let Some(index) = self.draw_proposal() {
                PROPOSALS[index].1(self);
            }
            while self.model.depth() > depth && self.one_in(3) {
                self.model.apply(Operation::End);
            }
        }
        while self.model.depth() > depth {
            self.model.apply(Operation::End);
        }
    }

    /// Most programs read all their memory back. The others end with their commands under way.
    fn conclude(&mut self) {
        if self.one_in(4) {
            self.enqueue(|g| g.print(2_000_000));
        } else {
            for _ in self.model.unset_user_events() {
                self.set_user_event();
            }
            for event in self.all(|object| !object.is_shared()) {
                self.emit(Operation::Wait {
                    event,
                    how: Waiting::Wait,
                });
            }
            for memory in self.all(|object| matches!(object, Object::Memory(_))) {
                self.read_all(memory);
            }
        }
        for _ in 0..self.rng.usize(..=self.model.objects.len()) {
            self.drop_object();
        }
    }

    fn emit(&mut self, operation: Operation) -> Option<()> {
        (self.allows(&operation) && self.model.apply(operation)).then_some(())
    }

    fn allows(&self, operation: &Operation) -> bool {
        !self
            .without
            .iter()
            .any(|start| operation.name().starts_with(start))
    }

    fn new_id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    /// Emits an operation that makes an object, and gives the object unless the call is refused.
    fn create(&mut self, operation: impl FnOnce(Id) -> Operation) -> Option<Id> {
        let id = self.new_id();
        self.emit(operation(id))?;
        self.model.objects.contains_key(&id).then_some(id)
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    fn choose<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn all(&self, wanted: impl Fn(&Object) -> bool) -> Vec<Id> {
        let objects = self.model.objects.iter();
        objects
            .filter(|(_, object)| wanted(object))
            .map(|(id, _)| *id)
            .collect()
    }

    /// Prefers the latest objects, so that commands meet on them.
    fn pick(&mut self, wanted: impl Fn(&Object) -> bool) -> Option<Id> {
        let ids = self.all(wanted);
        let first = if self.rng.bool() {
            ids.len().saturating_sub(2)
        } else {
            0
        };
        self.rng.choice(&ids[first..]).copied()
    }

    fn pick_queue(&mut self) -> Option<Id> {
        self.pick(|object| matches!(object, Object::Queue(_)))
            .or_else(|| self.queue())
    }

    fn pick_event(&mut self) -> Option<Id> {
        self.pick(|object| matches!(object, Object::Event(_)))
    }

    fn on(&mut self) -> Option<On> {
        let mut after = Vec::new();
        if self.one_in(4) {
            after.extend(self.rng.choice(self.model.unset_user_events()));
        }
        while self.one_in(6) {
            after.extend(self.pick_event());
        }
        Some(On {
            queue: self.pick_queue()?,
            after,
            event: self.one_in(3).then(|| self.new_id()),
        })
    }

    fn set_user_event(&mut self) -> Option<()> {
        let user_event = self.pick(|object| matches!(object, Object::Event(event) if matches!(event.kind, EventKind::User)))?;
        let operation = match self.rng.u8(..6) {
            0 => Operation::Fail { user_event },
            1 => Operation::Drop { object: user_event },
            2 => Operation::Complete {
                user_event,
                delay_ms: self.rng.u8(1..4),
            },
            _ => Operation::Complete {
                user_event,
                delay_ms: 0,
            },
        };
        self.emit(operation)
    }

    fn on_complete(&mut self) -> Option<()> {
        let event = self.pick_event()?;
        let drops = self.pick(Object::is_shared).filter(|_| self.rng.bool());
        self.create(|id| Operation::OnComplete { id, event, drops })
            .map(drop)
    }

    fn wait(&mut self) -> Option<()> {
        let event = self.pick_event()?;
        let how = self.choose(&[Waiting::Wait, Waiting::Await, Waiting::IsComplete]);
        let operation = if self.one_in(4) {
            Operation::Poll { event }
        } else {
            Operation::Wait { event, how }
        };
        self.emit(operation)
    }

    fn flush_or_finish(&mut self) -> Option<()> {
        let queue = self.pick_queue()?;
        let operation = self.choose(&[Operation::Flush { queue }, Operation::Finish { queue }]);
        self.emit(operation)
    }

    fn describe(&mut self) -> Option<()> {
        let object = self.pick(|_| true)?;
        self.emit(Operation::Describe { object })
    }

    fn drop_object(&mut self) -> Option<()> {
        let object = self.rng.choice(self.all(|_| true))?;
        self.emit(Operation::Drop { object })
    }

    fn threads(&mut self) -> Option<()> {
        let usual_weights = self.weights.clone();
        // Threads meet inside one function of the driver's more often if they make few kinds of call.
        if self.rng.bool() {
            let kinds = [self.draw_proposal()?, self.draw_proposal()?];
            self.weights.fill(0);
            for index in kinds {
                self.weights[index] = usual_weights[index];
            }
        }
        for _ in 0..self.rng.usize(2..5) {
            if self.emit(Operation::Thread).is_some() {
                let proposals = self.rng.usize(1..50);
                self.propose(proposals);
                self.model.apply(Operation::End);
            }
        }
        self.weights = usual_weights;
        Some(())
    }
}
