//! Fills, copies and launches, on a queue or in a recording.

use super::Executor;
use super::objects::{Memory, Object, object, with_storage};
use crate::model::bytes;
use crate::operation::{Command, Id, On, Region};
use clbind::{
    ArgList, CommandBuffer, Commands, Event, Kernel, KernelArgs, Local, MemMigrationFlags,
    MemObject, NdRange, Options, Queue, Recording, Result, Storage, WorkSize,
};
use std::ops::Range;

/// The calls that a queue and a recording share.
trait Sink {
    type Output;

    fn fill<S: Storage>(
        self,
        target: &mut S,
        range: Range<usize>,
        value: S::Element,
    ) -> Result<Self::Output>;

    fn copy<S: Storage>(
        self,
        source: &S,
        from: usize,
        target: &mut S,
        to: usize,
        len: usize,
    ) -> Result<Self::Output>;

    fn launch(
        self,
        kernel: &Kernel,
        work: impl WorkSize,
        arguments: impl KernelArgs,
    ) -> Result<Self::Output>;
}

macro_rules! forward_sink {
    ($receiver:ident) => {
        fn fill<S: Storage>(
            self,
            target: &mut S,
            range: Range<usize>,
            value: S::Element,
        ) -> Result<Self::Output> {
            $receiver::fill(self, target, range, value)
        }

        fn copy<S: Storage>(
            self,
            source: &S,
            from: usize,
            target: &mut S,
            to: usize,
            len: usize,
        ) -> Result<Self::Output> {
            $receiver::copy(self, source, from, target, to, len)
        }

        #[allow(unsafe_code, reason = "no launch is safe")]
        fn launch(
            self,
            kernel: &Kernel,
            work: impl WorkSize,
            arguments: impl KernelArgs,
        ) -> Result<Self::Output> {
            // SAFETY: the kernel is one of `kernels.cl`, and the model leaves out a launch that is out
            // of bounds, breaks its memory's flags, or has arguments that overlap.
            unsafe { $receiver::launch(self, kernel, work, arguments) }
        }
    };
}

impl<O: Options> Sink for &Commands<O> {
    type Output = O::Output;
    forward_sink!(Commands);
}

impl Sink for &mut Recording {
    type Output = ();
    forward_sink!(Recording);
}

pub(super) fn recorded(
    executor: &Executor<'_>,
    queue: &Queue,
    commands: &[Command],
) -> Result<CommandBuffer> {
    let mut recording = queue.record()?;
    for command in commands {
        match command {
            Command::Barrier => recording.barrier()?,
            _ => executor.submit_to_sink(&mut recording, command)?,
        }
    }
    recording.finish()
}

/// A work item for each byte. All groups have one size, since some drivers compile a kernel for each.
fn work_on(region: Region) -> NdRange<usize> {
    let bytes = region.bytes();
    NdRange::new(bytes.len()).local(1).offset(bytes.start)
}

impl Executor<'_> {
    pub(super) fn wait_list(&self, on: &On) -> Vec<Event> {
        on.after.iter().map(|id| self.event(*id)).collect()
    }

    pub(super) fn keep_event(&mut self, on: &On, event: Event) {
        self.objects
            .extend(on.event.map(|id| (id, Object::Event(event))));
    }

    pub(super) fn enqueue(&mut self, on: &On, command: &Command) -> Result<()> {
        let events = self.wait_list(on);
        let commands = object!(self, on.queue, Queue).after(&events);
        let event = match (command, on.event) {
            (Command::Marker, _) => commands.marker()?,
            (_, Some(_)) => self.submit(&commands.with_event(), command)?,
            (_, None) => return self.submit(&commands, command),
        };
        self.keep_event(on, event);
        Ok(())
    }

    fn submit<O: Options>(&self, commands: &Commands<O>, command: &Command) -> Result<O::Output> {
        use Region::{Bytes, Pixels, Rect};
        match *command {
            Command::Barrier => commands.barrier(),
            Command::CopyWithin { from, to } => {
                with_storage!(object!(self, from.object(), Memory), |&mut memory| commands
                    .copy_within(memory, from.bytes(), to))
            }
            Command::Replay { command_buffer } => {
                commands.replay(object!(self, command_buffer, CommandBuffer))
            }
            Command::Migrate {
                ref objects,
                to_host,
            } => self.migrate(commands, objects, to_host),
            Command::Fill {
                to: to @ Rect { buffer, size, .. },
                seed,
                ..
            } => commands.fill_rect(&mut self.buffer(buffer), to.rect(), size, bytes(seed, 1)[0]),
            Command::Fill {
                to: to @ Pixels { image, .. },
                seed,
                ..
            } => {
                let color = object!(self, image, Image).1.color(&bytes(seed, 4));
                commands.fill_image(&mut self.image(image), to.pixels(), color)
            }
            Command::Copy {
                from:
                    from @ Rect {
                        buffer: source,
                        size,
                        ..
                    },
                to,
            } => commands.copy_rect(
                &self.buffer(source),
                from.rect(),
                &mut self.buffer(to.object()),
                to.rect(),
                size,
            ),
            Command::Copy {
                from,
                to: Pixels { image, origin, .. },
            } if matches!(from, Pixels { .. }) => commands.copy_image(
                &self.image(from.object()),
                from.pixels(),
                &mut self.image(image),
                origin,
            ),
            Command::Copy {
                from: from @ Pixels { image, .. },
                to: Bytes { memory, offset, .. },
            } => commands.copy_image_to_buffer(
                &self.image(image),
                from.pixels(),
                &mut self.buffer(memory),
                offset,
            ),
            Command::Copy {
                from: Bytes { memory, offset, .. },
                to: to @ Pixels { image, .. },
            } => commands.copy_buffer_to_image(
                &self.buffer(memory),
                offset,
                &mut self.image(image),
                to.pixels(),
            ),
            _ => self.submit_to_sink(commands, command),
        }
    }

    fn migrate<O: Options>(
        &self,
        commands: &Commands<O>,
        ids: &[Id],
        to_host: bool,
    ) -> Result<O::Output> {
        let flags = if to_host {
            MemMigrationFlags::HOST
        } else {
            MemMigrationFlags::empty()
        };
        let mut objects = Vec::<&MemObject>::new();
        for id in ids {
            match &self.objects[id] {
                Object::Memory(Memory::Svm(svm)) => {
                    return commands.migrate_svm(&svm.try_read().unwrap(), flags);
                }
                Object::Memory(Memory::Buffer(buffer)) => objects.push(buffer),
                _ => objects.push(&object!(self, *id, Image).0),
            }
        }
        commands.migrate(&objects, flags)
    }

    fn submit_to_sink<S: Sink>(&self, sink: S, command: &Command) -> Result<S::Output> {
        let memory = |region: Region| object!(self, region.object(), Memory);
        let kernel = |id: Id| object!(self, id, Kernel);
        let work_on_image = |id: Id| NdRange::new(self.image(id).extent()).local([1; 3]);
        match *command {
            Command::Fill { to, width: 1, seed } => {
                with_storage!(memory(to), |&mut target| sink.fill(
                    target,
                    to.bytes(),
                    bytes(seed, 1)[0]
                ))
            }
            Command::Fill { to, width, seed } => {
                let elements = to.bytes().start / width..to.bytes().end / width;
                macro_rules! fill_with_width {
                    ($($width:literal)*) => {
                        match width {
                            $($width => {
                                let mut target = self.buffer(to.object()).cast::<[u8; $width]>()?;
                                sink.fill(&mut target, elements, bytes(seed, width).try_into().unwrap())
                            })*
                            _ => panic!("no element has {width} bytes"),
                        }
                    };
                }
                fill_with_width!(3 4 16 128 256)
            }
            Command::Copy {
                from: from @ Region::Bytes { offset, len, .. },
                to,
            } => {
                let start = to.bytes().start;
                match (memory(from), memory(to)) {
                    (Memory::Buffer(source), Memory::Buffer(target)) => {
                        sink.copy(source, offset, &mut target.clone(), start, len)
                    }
                    (Memory::Svm(source), Memory::Svm(target)) => sink.copy(
                        &*source.try_read().unwrap(),
                        offset,
                        &mut *target.try_write().unwrap(),
                        start,
                        len,
                    ),
                    (Memory::Usm(source), Memory::Usm(target)) => sink.copy(
                        &*source.try_read().unwrap(),
                        offset,
                        &mut *target.try_write().unwrap(),
                        start,
                        len,
                    ),
                    _ => panic!("a copy is between memory of one kind"),
                }
            }
            Command::Add {
                kernel: id,
                to,
                value,
                delay,
            } => {
                with_storage!(memory(to), |&mut target| sink.launch(
                    kernel(id),
                    work_on(to),
                    (target, value, delay)
                ))
            }
            Command::AddFrom {
                kernel: id,
                from,
                to,
            } => with_storage!(memory(from), |&source| {
                with_storage!(memory(to), |&mut target| {
                    let mut arguments = ArgList::new();
                    arguments.push(source).push(from.bytes().start as u64);
                    arguments.push(target).push(Local::<u8>::new(1));
                    sink.launch(kernel(id), work_on(to), &arguments)
                })
            }),
            Command::Sample {
                kernel: id,
                image,
                sampler,
                to,
            } => with_storage!(memory(to), |&mut target| {
                let mut arguments = ArgList::new();
                arguments
                    .push(&object!(self, image, Image).0)
                    .push(object!(self, sampler, Sampler));
                arguments.push(target).push(to.bytes().start as u64);
                sink.launch(kernel(id), work_on_image(image), &arguments)
            }),
            Command::Paint {
                kernel: id,
                image,
                value,
            } => sink.launch(
                kernel(id),
                work_on_image(image),
                (&mut self.image(image), value),
            ),
            Command::Print { kernel: id, delay } => {
                sink.launch(kernel(id), NdRange::new(1).local(1), (delay,))
            }
            _ => panic!("only a queue takes {command:?}"),
        }
    }
}
