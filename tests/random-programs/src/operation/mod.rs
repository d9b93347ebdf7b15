//! What a program is made of. Offsets, lengths and pitches count bytes, except in an image.

pub mod image;
mod name;
pub mod odd;
mod simpler;
mod text;

pub use text::{from_text, to_text};

use clbind::{ImageRegion, Rect};
use image::{Format, Shape};
use odd::OddCall;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Names an object. The operation that has it as its `id` makes the object.
pub type Id = u32;

/// One call of the safe API, or the few that belong together.
///
/// A map, a scoped transfer and a thread each open a block, which lasts until its `End`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[rustfmt::skip]
pub enum Operation {
    Queue { id: Id, out_of_order: bool, profiling: bool },
    Flush { queue: Id },
    Finish { queue: Id },

    Pool { id: Id, capacity: usize },
    ClearPool { pool: Id },
    /// Without a seed for its data, the memory starts as zeros.
    Memory { id: Id, kind: MemoryKind, size: usize, seed: Option<u16> },
    SubBuffer { id: Id, buffer: Id, offset: usize, len: usize },
    /// It makes no event.
    Duplicate { id: Id, on: On, buffer: Id },
    Image { id: Id, shape: Shape, format: Format, pitches: [usize; 2], seed: Option<u16> },
    ImageOverBuffer { id: Id, shape: Shape, format: Format, row_pitch: usize, buffer: Id },
    Sampler { id: Id, clamps_to_edge: bool },

    /// The kernels multiply by `factor`, which tells one build from another.
    Program { id: Id, for_images: bool, factor: u8, route: Route },
    /// Where this is refused, a new program takes the place of the old one.
    Rebuild { program: Id, factor: u8 },
    Kernel { id: Id, program: Id, name: String },
    CloneKernel { id: Id, kernel: Id },
    Record { id: Id, queue: Id, commands: Vec<Command> },

    Enqueue(On, Command),
    Write { on: On, to: Region, host: Host, seed: u16 },
    Read { on: On, from: Region, host: Host },
    /// The event is that of the unmap. Without one, the guard is dropped.
    Map { on: On, region: Region, mode: MapMode },

    UserEvent { id: Id },
    /// With a delay, another thread completes it, so the program may block behind it.
    Complete { user_event: Id, delay_ms: u8 },
    Fail { user_event: Id },
    /// The closure takes over the object that it `drops`. `Wait` on `id` gives its result.
    OnComplete { id: Id, event: Id, drops: Option<Id> },
    Wait { event: Id, how: Waiting },
    /// Polls the event once as a future, which leaves a waker behind.
    Poll { event: Id },

    SetStaging { always: bool },
    Describe { object: Id },
    Drop { object: Id },
    Odd(OddCall),

    /// Threads that follow each other directly run at once. Each gets its own handles to the objects.
    Thread,
    End,
}

/// What the device does without the host's memory.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[rustfmt::skip]
pub enum Command {
    /// The element has `width` bytes. An image takes its colour from the seed.
    Fill { to: Region, width: usize, seed: u16 },
    Copy { from: Region, to: Region },
    /// The two ranges may overlap.
    CopyWithin { from: Region, to: usize },
    Migrate { objects: Vec<Id>, to_host: bool },
    Marker,
    Barrier,
    Replay { command_buffer: Id },
    /// The kernel first counts to `delay`, so that later commands come while it runs.
    Add { kernel: Id, to: Region, value: u8, delay: u32 },
    AddFrom { kernel: Id, from: Region, to: Region },
    /// Reads each pixel's right neighbour, so that the sampler decides the last column.
    Sample { kernel: Id, image: Id, sampler: Id, to: Region },
    Paint { kernel: Id, image: Id, value: u8 },
    /// Prints a line, which shows that the launch ran even if the program never waits for it.
    Print { kernel: Id, delay: u32 },
}

/// A command's queue, its wait list, and the event that it makes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct On {
    pub queue: Id,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<Id>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub event: Option<Id>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[rustfmt::skip]
pub enum Region {
    Bytes { memory: Id, offset: usize, len: usize },
    Rect { buffer: Id, origin: [usize; 3], size: [usize; 3], pitches: [usize; 2] },
    Pixels { image: Id, origin: [usize; 3], size: [usize; 3] },
}

/// The host's side of a transfer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Host {
    pub mode: TransferMode,
    pub pinned: bool,
    /// Of rows and of slices; zero leaves no gaps.
    pub pitches: [usize; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum TransferMode {
    Blocking,
    /// `read_vec` or `read_image_vec`.
    IntoVec,
    /// The transfer takes the place of the event.
    Async,
    Scoped,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum MapMode {
    Read,
    Write { seed: u16 },
    Zeroed { seed: u16 },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum MemoryKind {
    Buffer { flags: u64 },
    BufferIn,
    Filled { value: u8 },
    Pooled { pool: Id, queue: Id },
    Svm { fine_grained: bool },
    UsmHost,
    UsmShared,
}

/// How a program gets from its source to an executable.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Route {
    /// It is built once in each process, with a factor of 1.
    Shared,
    Build,
    /// From a file that includes the kernels as a header.
    Sources,
    Link,
    LinkLibrary,
    Binaries,
    CacheMiss,
    CacheHit,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Waiting {
    Wait,
    Await,
    IsComplete,
}

impl Region {
    pub fn object(&self) -> Id {
        let (Self::Bytes { memory: id, .. }
        | Self::Rect { buffer: id, .. }
        | Self::Pixels { image: id, .. }) = *self;
        id
    }

    /// Its end wraps around, which makes it a range that clbind must refuse.
    pub fn bytes(self) -> Range<usize> {
        let Self::Bytes { offset, len, .. } = self else {
            panic!("{self:?} is no range of bytes")
        };
        offset..offset.wrapping_add(len)
    }

    pub fn rect(self) -> Rect {
        let Self::Rect {
            origin,
            pitches: [row_pitch, slice_pitch],
            ..
        } = self
        else {
            panic!("{self:?} is no rectangle")
        };
        Rect {
            origin,
            row_pitch,
            slice_pitch,
        }
    }

    pub fn pixels(self) -> ImageRegion {
        let Self::Pixels { origin, size, .. } = self else {
            panic!("{self:?} is not of an image")
        };
        ImageRegion::new(origin, size)
    }
}

impl Operation {
    pub fn wait_list(&self) -> &[Id] {
        match self {
            Self::Enqueue(on, _)
            | Self::Duplicate { on, .. }
            | Self::Write { on, .. }
            | Self::Read { on, .. }
            | Self::Map { on, .. } => &on.after,
            _ => &[],
        }
    }

    /// The objects that must exist before it.
    pub fn objects(&self) -> Vec<Id> {
        let with = |on: &On, ids: &[Id]| [&[on.queue], &on.after[..], ids].concat();
        match self {
            Self::Duplicate { on, buffer, .. } => with(on, &[*buffer]),
            Self::Enqueue(on, command) => with(on, &command.objects()),
            Self::Write { on, to: region, .. }
            | Self::Read {
                on, from: region, ..
            }
            | Self::Map { on, region, .. } => with(on, &[region.object()]),
            Self::Record {
                queue, commands, ..
            } => {
                let used = commands.iter().flat_map(Command::objects);
                used.chain([*queue]).collect()
            }
            Self::Memory { kind, .. } => match *kind {
                MemoryKind::Pooled { pool, queue } => vec![pool, queue],
                _ => Vec::new(),
            },
            Self::OnComplete { event, drops, .. } => {
                drops.iter().copied().chain([*event]).collect()
            }
            Self::Flush { queue: id }
            | Self::Finish { queue: id }
            | Self::ClearPool { pool: id }
            | Self::SubBuffer { buffer: id, .. }
            | Self::ImageOverBuffer { buffer: id, .. }
            | Self::Rebuild { program: id, .. }
            | Self::Kernel { program: id, .. }
            | Self::CloneKernel { kernel: id, .. }
            | Self::Complete { user_event: id, .. }
            | Self::Fail { user_event: id }
            | Self::Wait { event: id, .. }
            | Self::Poll { event: id }
            | Self::Describe { object: id }
            | Self::Drop { object: id } => vec![*id],
            Self::Queue { .. }
            | Self::Pool { .. }
            | Self::Image { .. }
            | Self::Sampler { .. }
            | Self::Program { .. }
            | Self::UserEvent { .. }
            | Self::SetStaging { .. }
            | Self::Odd(_)
            | Self::Thread
            | Self::End => Vec::new(),
        }
    }
}

impl Command {
    pub fn can_be_recorded(&self) -> bool {
        use Region::Bytes;
        matches!(
            self,
            Self::Fill {
                to: Bytes { .. },
                ..
            } | Self::Copy {
                from: Bytes { .. },
                to: Bytes { .. }
            } | Self::Add { .. }
                | Self::AddFrom { .. }
                | Self::Barrier
        )
    }

    pub fn objects(&self) -> Vec<Id> {
        match self {
            Self::Fill { to, .. } => vec![to.object()],
            Self::Copy { from, to } => vec![from.object(), to.object()],
            Self::CopyWithin { from, .. } => vec![from.object()],
            Self::Migrate { objects, .. } => objects.clone(),
            Self::Marker | Self::Barrier => Vec::new(),
            Self::Replay { command_buffer: id } | Self::Print { kernel: id, .. } => vec![*id],
            Self::Add { kernel, to, .. } => vec![*kernel, to.object()],
            Self::AddFrom { kernel, from, to } => vec![*kernel, from.object(), to.object()],
            Self::Sample {
                kernel,
                image,
                sampler,
                to,
            } => vec![*kernel, *image, *sampler, to.object()],
            Self::Paint { kernel, image, .. } => vec![*kernel, *image],
        }
    }
}
