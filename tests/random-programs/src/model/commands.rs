//! Fills, copies, launches and command buffers.

use super::memory::{Rows, View, bytes, overlap};
use super::objects::CommandBuffer;
use super::order::{Access, Mode};
use super::{Expected, Model, Object, SUCCESS, Stop, Verdict, refuse_if, require};
use crate::operation::image::{Format, Kind};
use crate::operation::{Command, Id, MemoryKind, On, Region};
use clbind::MemFlags;
use std::rc::Rc;

/// What a command does each time that it runs.
#[derive(Clone)]
pub struct Effect {
    accesses: Vec<Access>,
    run: Rc<dyn Fn()>,
}

fn add(to: &Rows, terms: impl IntoIterator<Item = u8>, factor: u8) {
    let sums = std::iter::zip(to.read(), terms)
        .map(|(old, term)| old.wrapping_add(term.wrapping_mul(factor)));
    to.write(&sums.collect::<Vec<_>>());
}

impl Model {
    pub(super) fn enqueue(&mut self, on: &On, command: &Command) -> Verdict<Expected> {
        let queue = self.queue_of(on.queue).clone();
        let mut replayed = None;
        if let Command::Replay { command_buffer } = command {
            let buffer = self.command_buffer(*command_buffer)?;
            require(
                (queue.out_of_order, queue.profiling)
                    == (buffer.queue.out_of_order, buffer.queue.profiling),
            )?;
            // A replay may block until the one before it has ended.
            require(self.in_the_way(&buffer.held_up_by.borrow()).is_empty())?;
            replayed = Some(buffer);
        }
        let effect = self.effect(command)?;
        let event = self.check_command(on, &effect.accesses, false)?;
        (effect.run)();
        self.note_command(&queue, &effect.accesses, &event, on.event);
        self.printed_lines += usize::from(matches!(command, Command::Print { .. }));
        if let Some(buffer) = replayed {
            buffer.held_up_by.replace(event.held_up_by);
        }
        SUCCESS
    }

    pub(super) fn duplicate(&mut self, id: Id, on: &On, buffer: Id) -> Verdict<Expected> {
        self.require_unused(Some(id))?;
        require(on.event.is_none())?;
        let from = self.rows(self.view(buffer).whole(buffer))?;
        let view = View::plain(from.read());
        let to = Rows {
            ranges: vec![view.range.clone()],
            view: view.clone(),
        };
        let accesses = self.accesses(&[(&from, Mode::Read), (&to, Mode::Write)])?;
        let event = self.check_command(on, &accesses, false)?;
        self.note_command(&self.queue_of(on.queue).clone(), &accesses, &event, None);
        self.add(id, Object::Memory(view))
    }

    pub(super) fn record(&mut self, id: Id, queue: Id, commands: &[Command]) -> Verdict<Expected> {
        let queue = self.queue_of(queue).clone();
        require(self.capabilities.command_buffers && self.depth() == 0)?;
        require(!queue.out_of_order || self.capabilities.out_of_order_command_buffers)?;
        let mut effects = Vec::new();
        for command in commands {
            require(command.can_be_recorded())?;
            let is_transfer = matches!(command, Command::Fill { .. } | Command::Copy { .. });
            for id in command
                .objects()
                .into_iter()
                .filter(|id| is_transfer && self.is_pointer(*id))
            {
                require(!self.view(id).is_usm() && self.capabilities.svm_in_command_buffers)?;
            }
            effects.push(self.effect(command));
        }
        require(
            !effects
                .iter()
                .any(|effect| matches!(effect, Err(Stop::LeftOut))),
        )?;
        let effects = effects.into_iter().collect::<Verdict<Vec<_>>>()?;
        let effect = Effect {
            accesses: effects
                .iter()
                .flat_map(|effect| effect.accesses.clone())
                .collect(),
            run: Rc::new(move || effects.iter().for_each(|effect| (effect.run)())),
        };
        let held_up_by = Default::default();
        self.add(
            id,
            Object::CommandBuffer(Rc::new(CommandBuffer {
                queue,
                effect,
                held_up_by,
            })),
        )
    }

    fn command_buffer(&self, id: Id) -> Verdict<Rc<CommandBuffer>> {
        match &self.objects[&id] {
            Object::CommandBuffer(buffer) => Ok(buffer.clone()),
            _ => Err(Stop::LeftOut),
        }
    }

    /// A command on no bytes accesses nothing. It still borrows shared memory, which a block may hold.
    pub(super) fn accesses(&self, all: &[(&Rows, Mode)]) -> Verdict<Vec<Access>> {
        let is_empty = all.iter().any(|(rows, _)| rows.len() == 0);
        require(
            !is_empty || self.depth() == 0 || !all.iter().any(|(rows, _)| rows.view.is_pointer()),
        )?;
        Ok(all
            .iter()
            .filter(|_| !is_empty)
            .map(|(rows, mode)| Access::new(rows, *mode))
            .collect())
    }

    fn effect(&self, command: &Command) -> Verdict<Effect> {
        let (accesses, run): (_, Rc<dyn Fn()>) = match *command {
            Command::Marker | Command::Barrier => (Vec::new(), Rc::new(|| ())),
            Command::Replay { command_buffer } => {
                return Ok(self.command_buffer(command_buffer)?.effect.clone());
            }
            Command::Migrate { ref objects, .. } => {
                let mut accesses = Vec::new();
                for &id in objects {
                    let view = self.view(id);
                    let is_svm = matches!(view.kind, MemoryKind::Svm { .. });
                    require(
                        !view.is_pointer()
                            || is_svm && self.capabilities.svm_migration && objects.len() == 1,
                    )?;
                    accesses.push(Access::new(&self.rows(view.whole(id))?, Mode::Write));
                }
                (accesses, Rc::new(|| ()))
            }
            Command::Fill { to, width, seed } => {
                let view = self.view(to.object());
                // Only a buffer can be cast to another type of element.
                require(width == 1 || view.is_buffer() && matches!(to, Region::Bytes { .. }))?;
                refuse_if(!view.range.len().is_multiple_of(width))?;
                let element = match view.image {
                    Some(pixels) => pixels.format.pixel(&bytes(seed, 4)),
                    None => bytes(seed, width),
                };
                let to = self.rows(to)?;
                let accesses = self.accesses(&[(&to, Mode::Write)])?;
                (
                    accesses,
                    Rc::new(move || to.write(&element.repeat(to.len() / element.len()))),
                )
            }
            Command::Copy { from, to } => {
                let (from, to) = self.check_copy(from, to)?;
                let accesses = self.accesses(&[(&from, Mode::Read), (&to, Mode::Write)])?;
                (accesses, Rc::new(move || to.write(&from.read())))
            }
            Command::CopyWithin { from, to } => {
                let to = self.rows(Region::Bytes {
                    memory: from.object(),
                    offset: to,
                    len: self.view(from.object()).size_of(from)[0],
                })?;
                let from = self.rows(from)?;
                let accesses = self.accesses(&[(&from, Mode::Read), (&to, Mode::Write)])?;
                (accesses, Rc::new(move || to.write(&from.read())))
            }
            Command::Add {
                kernel, to, value, ..
            } => {
                let factor = self.factor(kernel, "add")?;
                let to = self.argument(to, Mode::Add)?;
                (
                    self.accesses(&[(&to.rows, to.mode)])?,
                    Rc::new(move || add(&to.rows, std::iter::repeat(value), factor)),
                )
            }
            Command::AddFrom { kernel, from, to } => {
                let factor = self.factor(kernel, "add_from")?;
                let is_in_place = from.object() == to.object();
                // Shared memory cannot be borrowed twice.
                require(!(is_in_place && self.is_pointer(to.object())))?;
                let from = self.argument(from, Mode::Read)?;
                let to = self.argument(to, Mode::Add)?;
                let is_free_of_races = match is_in_place {
                    true => {
                        from.rows.span() == to.rows.span()
                            || !overlap(&from.rows.span(), &to.rows.span())
                    }
                    false => !from.rows.view.overlaps(&to.rows.view),
                };
                require(is_free_of_races && from.rows.len() == to.rows.len())?;
                (
                    self.accesses(&[(&from.rows, from.mode), (&to.rows, to.mode)])?,
                    Rc::new(move || add(&to.rows, from.rows.read(), factor)),
                )
            }
            Command::Sample {
                kernel,
                image,
                sampler,
                to,
            } => {
                let (from, kind) = self.image_argument(kernel, "sample", image, Mode::Read)?;
                let to = self.argument(to, Mode::Write)?;
                require(
                    !from.rows.view.overlaps(&to.rows.view) && from.rows.len() == to.rows.len(),
                )?;
                if to.rows.view.is_pointer() {
                    self.require_may_be_alone(kind)?;
                }
                // An image over a 1D buffer takes no sampler, and its kernel stops at the edge.
                let clamps_to_edge = kind == Kind::Image1dBuffer
                    || matches!(
                        self.objects[&sampler],
                        Object::Sampler {
                            clamps_to_edge: true
                        }
                    );
                let accesses = vec![from.clone(), to.clone()];
                let run = move || {
                    let mut pixels = from.rows.read();
                    for row in pixels.chunks_mut(from.rows.ranges[0].len()) {
                        let last = row.len() - 4;
                        row.copy_within(4.., 0);
                        if !clamps_to_edge {
                            row[last..].fill(0);
                        }
                    }
                    to.rows.write(&pixels);
                };
                (accesses, Rc::new(run))
            }
            Command::Paint {
                kernel,
                image,
                value,
            } => {
                let (to, kind) = self.image_argument(kernel, "paint", image, Mode::Write)?;
                self.require_may_be_alone(kind)?;
                let pixel = |index: usize| [index as u8, (index >> 8) as u8, value, 1];
                let pixels: Vec<_> = (0..to.rows.len() / 4).flat_map(pixel).collect();
                (vec![to.clone()], Rc::new(move || to.rows.write(&pixels)))
            }
            Command::Print { kernel, .. } => {
                self.factor(kernel, "print")?;
                (Vec::new(), Rc::new(|| ()))
            }
        };
        Ok(Effect { accesses, run })
    }

    fn check_copy(&self, from: Region, to: Region) -> Verdict<(Rows, Rows)> {
        let source = self.view(from.object());
        let target = self.view(to.object());
        let is_one_object = from.object() == to.object();
        require(source.is_usm() == target.is_usm() && source.is_pointer() == target.is_pointer())?;
        require(!(is_one_object && source.is_pointer()))?;
        if let (Some(source), Some(target)) = (source.image, target.image) {
            refuse_if(source.format != target.format)?;
        }
        let from = self.rows(from)?;
        let to = self.rows(to)?;
        // Between two objects, an image counts as a whole, and a rectangle with its gaps.
        let counted = |rows: &Rows| match rows.view.image {
            _ if is_one_object => rows.ranges.clone(),
            Some(_) => vec![rows.view.range.clone()],
            None => vec![rows.span()],
        };
        if source.shares_allocation(target) {
            let written = counted(&to);
            refuse_if(
                counted(&from)
                    .iter()
                    .any(|read| written.iter().any(|row| overlap(read, row))),
            )?;
        }
        Ok((from, to))
    }

    fn factor(&self, kernel: Id, wanted: &str) -> Verdict<u8> {
        match &self.objects[&kernel] {
            Object::Kernel { name, factor, .. } if name == wanted => Ok(*factor),
            _ => Err(Stop::LeftOut),
        }
    }

    /// Nothing checks a kernel's bounds or its memory's flags, so a launch that breaks them is left out.
    fn argument(&self, region: Region, mode: Mode) -> Verdict<Access> {
        let rows = self.rows(region).or(Err(Stop::LeftOut))?;
        require(mode == Mode::Read || !rows.view.has_any(MemFlags::READ_ONLY))?;
        require(mode == Mode::Write || !rows.view.has_any(MemFlags::WRITE_ONLY))?;
        Ok(Access::new(&rows, mode))
    }

    fn require_may_be_alone(&self, kind: Kind) -> Verdict {
        require(kind != Kind::Image1dBuffer || self.capabilities.buffer_image_may_be_alone)
    }

    fn image_argument(
        &self,
        kernel: Id,
        verb: &str,
        image: Id,
        mode: Mode,
    ) -> Verdict<(Access, Kind)> {
        let view = self.view(image);
        let pixels = view
            .image
            .filter(|pixels| pixels.format == Format::FOR_KERNELS)
            .ok_or(Stop::LeftOut)?;
        self.factor(kernel, &format!("{verb}_{}", pixels.shape.kind.name()))?;
        Ok((self.argument(view.whole(image), mode)?, pixels.shape.kind))
    }
}
