//! The objects of a running program, and the calls that make them.

use super::Executor;
use super::commands::recorded;
use super::transfers::HostMemory;
use crate::model::Step;
use crate::operation::image::Format;
use crate::operation::{Id, MemoryKind, Operation};
use clbind::{
    AddressingMode, Buffer, CommandBuffer, CommandQueueProperties, Event, FilterMode, Image,
    ImageDescription, Kernel, MemFlags, Pool, Program, Queue, Result, Sampler, Svm, Transfer,
    UserEvent, Usm, UsmKind,
};
use std::hint::black_box;
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex, RwLock};

pub enum Object {
    Queue(Queue),
    Pool(Pool),
    Memory(Memory),
    Image((Image, Format)),
    Sampler(Sampler),
    /// With whether its kernels are those for images.
    Program((Program, bool)),
    Kernel(Arc<Kernel>),
    CommandBuffer(Arc<CommandBuffer>),
    Event(Event),
    UserEvent(UserEvent),
    Transfer(Transfer<HostMemory>),
    Callback(Mutex<Receiver<Result<()>>>),
}

/// Shared memory has only one handle. The model keeps to Rust's rules for borrows, so no lock is contended.
#[derive(Clone)]
pub enum Memory {
    Buffer(Buffer<u8>),
    Svm(Arc<RwLock<Svm<u8>>>),
    Usm(Arc<RwLock<Usm<u8>>>),
}

/// The content of object `$id`, which the model knows to be of that variant.
macro_rules! object {
    ($executor:expr, $id:expr, $variant:ident) => {
        match &$executor.objects[&$id] {
            $crate::execute::objects::Object::$variant(content) => content,
            _ => panic!("object {} is no {}", $id, stringify!($variant)),
        }
    };
}
pub(super) use object;

/// Evaluates `$body` with a shared or a mutable reference to whichever `Storage` the memory is.
macro_rules! with_storage {
    ($memory:expr, |&$storage:ident| $body:expr) => {
        with_storage!(@ $memory, $storage, [&], try_read, $body)
    };
    ($memory:expr, |&mut $storage:ident| $body:expr) => {
        with_storage!(@ $memory, $storage, [&mut], try_write, $body)
    };
    (@ $memory:expr, $storage:ident, [$($borrow:tt)*], $lock:ident, $body:expr) => {
        match $memory {
            Memory::Buffer(buffer) => {
                let $storage = $($borrow)* buffer.clone();
                $body
            }
            Memory::Svm(svm) => {
                let $storage = $($borrow)* *svm.$lock().unwrap();
                $body
            }
            Memory::Usm(usm) => {
                let $storage = $($borrow)* *usm.$lock().unwrap();
                $body
            }
        }
    };
}
pub(super) use with_storage;

impl Object {
    /// Another thread's handle to it, if there can be one.
    pub fn share(&self) -> Option<Self> {
        Some(match self {
            Self::Queue(queue) => Self::Queue(queue.clone()),
            Self::Pool(pool) => Self::Pool(pool.clone()),
            Self::Memory(memory) => Self::Memory(memory.clone()),
            Self::Image(image) => Self::Image(image.clone()),
            Self::Sampler(sampler) => Self::Sampler(sampler.clone()),
            Self::Program(program) => Self::Program(program.clone()),
            Self::Kernel(kernel) => Self::Kernel(kernel.clone()),
            Self::CommandBuffer(commands) => Self::CommandBuffer(commands.clone()),
            Self::Event(event) => Self::Event(event.clone()),
            Self::UserEvent(_) | Self::Transfer(_) | Self::Callback(_) => return None,
        })
    }

    /// Makes all of its queries, some of which make second handles to other objects.
    pub fn describe(&self) {
        black_box(match self {
            Self::Queue(queue) => queue.describe(),
            Self::Memory(Memory::Buffer(buffer)) => buffer.describe(),
            Self::Image((image, _)) => image.describe(),
            Self::Sampler(sampler) => sampler.describe(),
            Self::Program((program, _)) => program.describe(),
            Self::Kernel(kernel) => kernel.describe(),
            Self::CommandBuffer(commands) => commands.handle().describe(),
            Self::Event(event) => event.describe(),
            Self::UserEvent(event) => event.describe(),
            Self::Transfer(transfer) => transfer.event().describe(),
            Self::Pool(_) | Self::Memory(_) | Self::Callback(_) => return,
        });
    }
}

impl Executor<'_> {
    pub(super) fn buffer(&self, id: Id) -> Buffer<u8> {
        match object!(self, id, Memory) {
            Memory::Buffer(buffer) => buffer.clone(),
            _ => panic!("object {id} is no buffer"),
        }
    }

    pub(super) fn image(&self, id: Id) -> Image {
        object!(self, id, Image).0.clone()
    }

    pub(super) fn create(&self, step: &Step) -> Result<(Id, Object)> {
        let context = &self.setup.context;
        Ok(match step.operation {
            Operation::Queue {
                id,
                out_of_order,
                profiling,
            } => {
                let mut flags = CommandQueueProperties::empty();
                if out_of_order {
                    flags |= CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE;
                }
                if profiling {
                    flags |= CommandQueueProperties::PROFILING_ENABLE;
                }
                (
                    id,
                    Object::Queue(context.queue_on(&self.setup.device, flags)?),
                )
            }
            Operation::Pool { id, capacity } => (id, Object::Pool(context.pool(capacity))),
            Operation::Memory {
                id,
                kind,
                size,
                seed,
            } => (
                id,
                Object::Memory(self.allocate(kind, size, seed.map(|_| &step.input[..]))?),
            ),
            Operation::SubBuffer {
                id,
                buffer,
                offset,
                len,
            } => {
                let part = self
                    .buffer(buffer)
                    .sub_buffer(offset..offset.wrapping_add(len))?;
                (id, Object::Memory(Memory::Buffer(part)))
            }
            Operation::Duplicate { id, ref on, buffer } => {
                let events = self.wait_list(on);
                let copy = object!(self, on.queue, Queue)
                    .after(&events)
                    .duplicate(&self.buffer(buffer))?;
                (id, Object::Memory(Memory::Buffer(copy)))
            }
            Operation::Image {
                id,
                shape,
                format,
                pitches,
                seed,
            } => {
                let description = shape.description(pitches);
                let image = match seed {
                    Some(_) => context.image_from(format.to_clbind(), description, &step.input)?,
                    None => context.image(format.to_clbind(), description)?,
                };
                (id, Object::Image((image, format)))
            }
            Operation::ImageOverBuffer {
                id,
                shape,
                format,
                row_pitch,
                buffer,
            } => {
                let buffer = self.buffer(buffer);
                let description = ImageDescription {
                    buffer: Some(&buffer),
                    ..shape.description([row_pitch, 0])
                };
                (
                    id,
                    Object::Image((context.image(format.to_clbind(), description)?, format)),
                )
            }
            Operation::Sampler { id, clamps_to_edge } => {
                let addressing = if clamps_to_edge {
                    AddressingMode::CLAMP_TO_EDGE
                } else {
                    AddressingMode::CLAMP
                };
                (
                    id,
                    Object::Sampler(context.sampler(false, addressing, FilterMode::NEAREST)?),
                )
            }
            Operation::Program {
                id,
                for_images,
                factor,
                route,
            } => (
                id,
                Object::Program((self.setup.program(for_images, factor, route)?, for_images)),
            ),
            Operation::Kernel {
                id,
                program,
                ref name,
            } => {
                let kernel = object!(self, program, Program).0.kernel(name)?;
                (id, Object::Kernel(kernel.into()))
            }
            Operation::CloneKernel { id, kernel } => {
                let kernel = object!(self, kernel, Kernel).try_clone()?;
                (id, Object::Kernel(kernel.into()))
            }
            Operation::Record {
                id,
                queue,
                ref commands,
            } => (
                id,
                Object::CommandBuffer(
                    recorded(self, object!(self, queue, Queue), commands)?.into(),
                ),
            ),
            Operation::UserEvent { id } => (id, Object::UserEvent(context.user_event()?)),
            _ => panic!("{step} makes no object"),
        })
    }

    /// Memory that holds `data`, or else `size` zeros.
    fn allocate(&self, kind: MemoryKind, size: usize, data: Option<&[u8]>) -> Result<Memory> {
        let context = &self.setup.context;
        Ok(match kind {
            MemoryKind::Buffer { flags } => {
                let allocator = context.allocate(MemFlags::from_raw(flags));
                Memory::Buffer(match data {
                    Some(data) => allocator.buffer_from(data)?,
                    None => allocator.buffer_zeroed(size)?,
                })
            }
            MemoryKind::Filled { value } => Memory::Buffer(context.buffer_filled(size, value)?),
            MemoryKind::BufferIn => {
                let memory = data.unwrap_or_default().to_vec();
                Memory::Buffer(context.allocate(MemFlags::READ_WRITE).buffer_in(memory)?)
            }
            MemoryKind::Pooled { pool, queue } => Memory::Buffer(
                object!(self, pool, Pool).buffer_zeroed(object!(self, queue, Queue), size)?,
            ),
            MemoryKind::Svm { fine_grained } => {
                let svm = match data {
                    Some(data) => context.svm_from(data)?,
                    None if fine_grained => {
                        context.svm_with(size, MemFlags::SVM_FINE_GRAIN_BUFFER)?
                    }
                    None => context.svm_zeroed(size)?,
                };
                Memory::Svm(Arc::new(svm.into()))
            }
            MemoryKind::UsmHost | MemoryKind::UsmShared => {
                let place = if kind == MemoryKind::UsmHost {
                    UsmKind::Host
                } else {
                    UsmKind::Shared(&self.setup.device)
                };
                let usm = match data {
                    Some(data) => context.usm_from(place, data)?,
                    None => context.usm_zeroed(place, size)?,
                };
                Memory::Usm(Arc::new(usm.into()))
            }
        })
    }
}
