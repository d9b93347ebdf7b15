//! What a program is made of. Offsets, lengths and pitches count bytes, except in an image.

use crate::image::{Format, Shape};
use crate::odd::OddCall;
use clbind::{ImageRegion, Rect};
use serde::{Deserialize, Serialize};
use std::fmt;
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

    fn suffix(&self) -> &'static str {
        match self {
            Self::Bytes { .. } => "",
            Self::Rect { .. } => "_rect",
            Self::Pixels { .. } => "_image",
        }
    }
}

impl Operation {
    /// Operations that each have one option or one part less.
    pub fn simpler(&self) -> Vec<Self> {
        fn each_without_one<T: Clone>(list: &[T]) -> impl Iterator<Item = Vec<T>> {
            (0..list.len()).map(|index| [&list[..index], &list[index + 1..]].concat())
        }
        let mut simpler = match *self {
            Self::Queue { id, .. } => vec![Self::Queue {
                id,
                out_of_order: false,
                profiling: false,
            }],
            Self::Memory { id, size, seed, .. } => vec![Self::Memory {
                id,
                kind: MemoryKind::Buffer { flags: 0 },
                size,
                seed,
            }],
            Self::OnComplete { id, event, .. } => vec![Self::OnComplete {
                id,
                event,
                drops: None,
            }],
            Self::Record {
                id,
                queue,
                ref commands,
            } => each_without_one(commands)
                .map(|commands| Self::Record {
                    id,
                    queue,
                    commands,
                })
                .collect(),
            Self::Odd(OddCall::Programs(ref calls)) => each_without_one(calls)
                .map(|calls| Self::Odd(OddCall::Programs(calls)))
                .collect(),
            _ => Vec::new(),
        };
        let changes: [fn(&mut On); 2] = [|on| on.after.clear(), |on| on.event = None];
        for change in changes {
            let mut changed = self.clone();
            changed.on_mut().map(change);
            simpler.push(changed);
        }
        simpler.retain(|other| other != self);
        simpler
    }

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

    fn on_mut(&mut self) -> Option<&mut On> {
        match self {
            Self::Enqueue(on, _)
            | Self::Duplicate { on, .. }
            | Self::Write { on, .. }
            | Self::Read { on, .. }
            | Self::Map { on, .. } => Some(on),
            _ => None,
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

    /// Its kind, as the table of calls and `--without` name it.
    pub fn name(&self) -> String {
        let transfer = |verb: &str, region: &Region, host: &Host| {
            let mode = match host.mode {
                TransferMode::Blocking => "",
                TransferMode::IntoVec => "_vec",
                TransferMode::Async => "_async",
                TransferMode::Scoped => "_scoped",
            };
            format!("{verb}{}{mode}", region.suffix())
        };
        let name = match self {
            Self::Enqueue(_, command) => return command.name(),
            Self::Write { to, host, .. } => return transfer("write", to, host),
            Self::Read { from, host, .. } => return transfer("read", from, host),
            Self::Map { region, mode, .. } => match mode {
                MapMode::Read => return format!("map{}", region.suffix()),
                MapMode::Write { .. } => return format!("map{}_mut", region.suffix()),
                MapMode::Zeroed { .. } => "map_zeroed",
            },
            Self::Queue {
                out_of_order: false,
                ..
            } => "queue_in_order",
            Self::Queue { .. } => "queue_out_of_order",
            Self::Flush { .. } => "flush",
            Self::Finish { .. } => "finish",
            Self::Pool { .. } => "pool",
            Self::ClearPool { .. } => "pool_clear",
            Self::Memory { kind, seed, .. } => match kind {
                MemoryKind::Buffer { .. } if seed.is_some() => "buffer_from",
                MemoryKind::Buffer { .. } => "buffer_zeroed",
                MemoryKind::Filled { .. } => "buffer_filled",
                MemoryKind::BufferIn => "buffer_in",
                MemoryKind::Pooled { .. } => "pool_buffer",
                MemoryKind::Svm { .. } => "svm",
                MemoryKind::UsmHost | MemoryKind::UsmShared => "usm",
            },
            Self::Duplicate { .. } => "duplicate",
            Self::SubBuffer { .. } => "sub_buffer",
            Self::Image { shape, .. } => shape.kind.name(),
            Self::ImageOverBuffer { shape, .. } => return format!("{}_over", shape.kind.name()),
            Self::Sampler { .. } => "sampler",
            Self::Program { route, .. } => match route {
                Route::Shared => "program_shared",
                Route::Build | Route::Sources => "program_build",
                Route::Link | Route::LinkLibrary => "program_link",
                Route::Binaries => "program_binaries",
                Route::CacheMiss | Route::CacheHit => "program_cache",
            },
            Self::Rebuild { .. } => "program_rebuild",
            Self::Kernel { .. } => "kernel",
            Self::CloneKernel { .. } => "kernel_clone",
            Self::Record { .. } => "record",
            Self::UserEvent { .. } => "user_event",
            Self::Complete { delay_ms: 0, .. } => "user_event_complete",
            Self::Complete { .. } => "user_event_later",
            Self::Fail { .. } => "user_event_fail",
            Self::OnComplete { .. } => "on_complete",
            Self::Wait { how, .. } => match how {
                Waiting::Wait => "wait",
                Waiting::Await => "await",
                Waiting::IsComplete => "is_complete",
            },
            Self::Poll { .. } => "poll",
            Self::SetStaging { .. } => "set_staging",
            Self::Describe { .. } => "describe",
            Self::Drop { .. } => "drop",
            Self::Odd(call) => call.name(),
            Self::Thread => "thread",
            Self::End => "end",
        };
        name.into()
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

    fn name(&self) -> String {
        let name = match self {
            Self::Fill { to, .. } => return format!("fill{}", to.suffix()),
            Self::Copy { from, to } => match (from, to) {
                (Region::Pixels { .. }, Region::Bytes { .. }) => "copy_image_to_buffer",
                (Region::Bytes { .. }, Region::Pixels { .. }) => "copy_buffer_to_image",
                _ => return format!("copy{}", to.suffix()),
            },
            Self::CopyWithin { .. } => "copy_within",
            Self::Migrate { .. } => "migrate",
            Self::Marker => "marker",
            Self::Barrier => "barrier",
            Self::Replay { .. } => "replay",
            Self::Add { delay: 0, .. } => "launch_add",
            Self::Add { .. } => "launch_slow",
            Self::AddFrom { .. } => "launch_add_from",
            Self::Sample { .. } => "launch_sample",
            Self::Paint { .. } => "launch_paint",
            Self::Print { .. } => "launch_print",
        };
        name.into()
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let on_one_line = ron::ser::PrettyConfig::new().depth_limit(0);
        f.write_str(&ron::ser::to_string_pretty(self, on_one_line).or(Err(fmt::Error))?)
    }
}

/// Programs as text, with one operation on each line and an empty line between two programs.
pub fn to_text(programs: &[Vec<Operation>]) -> String {
    let lines = |program: &Vec<_>| {
        program
            .iter()
            .map(|operation| format!("{operation}\n"))
            .collect()
    };
    programs
        .iter()
        .map(lines)
        .collect::<Vec<String>>()
        .join("\n")
}

/// The reverse of [`to_text`].
pub fn from_text(text: &str) -> crate::Result<Vec<Vec<Operation>>> {
    let lines: Vec<_> = text
        .trim_start_matches('\u{feff}')
        .lines()
        .map(str::trim)
        .collect();
    let parse =
        |line: &&str| ron::from_str(line).map_err(|error| format!("{line}: {error}").into());
    let programs = lines
        .split(|line| line.is_empty())
        .filter(|program| !program.is_empty());
    programs
        .map(|program| program.iter().map(parse).collect())
        .collect()
}
