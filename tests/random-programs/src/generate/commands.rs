//! Proposes commands, transfers and maps.

use super::Generator;
use crate::model::{Object, View};
use crate::operation::image::Format;
use crate::operation::{Command, Host, Id, MapMode, On, Operation, Region, TransferMode};

/// A launch is slow where each work item is a group of its own.
const MOST_WORK_ITEMS: usize = 600;

impl Generator<'_> {
    pub(super) fn enqueue(&mut self, command: fn(&mut Self) -> Option<Command>) -> Option<()> {
        let command = command(self)?;
        let on = self.on()?;
        self.emit(Operation::Enqueue(on, command))
    }

    pub(super) fn record(&mut self) -> Option<()> {
        if !self.model.capabilities.command_buffers {
            return None;
        }
        let mut commands = Vec::new();
        for _ in 0..self.rng.usize(1..6) {
            let propose = self.choose(&[
                Self::fill,
                Self::copy,
                Self::add,
                Self::add_from,
                Self::marker_or_barrier,
            ]);
            commands.extend(propose(self).filter(Command::can_be_recorded));
        }
        let queue = self.pick_queue()?;
        self.create(|id| Operation::Record {
            id,
            queue,
            commands,
        })
        .map(drop)
    }

    pub(super) fn replay(&mut self) -> Option<Command> {
        let command_buffer = self.pick(|object| matches!(object, Object::CommandBuffer(_)))?;
        Some(Command::Replay { command_buffer })
    }

    pub(super) fn marker_or_barrier(&mut self) -> Option<Command> {
        self.rng.choice([Command::Marker, Command::Barrier])
    }

    pub(super) fn migrate(&mut self) -> Option<Command> {
        let count = self.choose(&[0, 1, 1, 1, 2, 3]);
        let objects = (0..count)
            .filter_map(|_| self.pick_memory(|_| true))
            .collect();
        Some(Command::Migrate {
            objects,
            to_host: self.rng.bool(),
        })
    }

    pub(super) fn fill(&mut self) -> Option<Command> {
        let memory = self.pick_memory(|_| true)?;
        let seed = self.rng.u16(..);
        let width = self.choose(&[3, 4, 16, 128, 256]);
        let size = self.size_of(memory);
        if self.model.view(memory).is_buffer() && size.is_multiple_of(width) && self.rng.bool() {
            let len = self.len_within(size / width);
            let offset = self.start_within(size / width, len).checked_mul(width)?;
            return Some(Command::Fill {
                to: Region::Bytes {
                    memory,
                    offset,
                    len: len * width,
                },
                width,
                seed,
            });
        }
        Some(Command::Fill {
            to: self.region(memory),
            width: 1,
            seed,
        })
    }

    pub(super) fn copy(&mut self) -> Option<Command> {
        let source = self.pick_memory(|_| true)?;
        let view = self.model.view(source).clone();
        let target = self.pick_memory(|other| {
            view.is_pointer() == other.is_pointer() && view.is_usm() == other.is_usm()
        })?;
        let room = self.size_of(source).min(self.size_of(target));
        // Within one object, a copy of half of it or more always overlaps.
        let room = if source == target { room / 3 } else { room };
        let (from, to) = match (view.image, self.model.view(target).image) {
            (Some(from), Some(to)) => {
                let shared =
                    std::array::from_fn(|axis| from.shape.extent[axis].min(to.shape.extent[axis]));
                let size = self.pixel_count_within(shared);
                (self.pixels_of(source, size), self.pixels_of(target, size))
            }
            (Some(_), None) => self.pixels_and_bytes(source, target),
            (None, Some(_)) => {
                let (pixels, bytes) = self.pixels_and_bytes(target, source);
                (bytes, pixels)
            }
            (None, None) if view.is_buffer() && self.one_in(3) => {
                let size = self.rect_size(room);
                (self.rect_of(source, size), self.rect_of(target, size))
            }
            (None, None) => {
                let len = self.len_within(room);
                (self.bytes_of(source, len), self.bytes_of(target, len))
            }
        };
        Some(Command::Copy { from, to })
    }

    pub(super) fn copy_within(&mut self) -> Option<Command> {
        let memory = self.pick_plain_memory()?;
        let len = self.len_within(self.size_of(memory));
        Some(Command::CopyWithin {
            from: self.bytes_of(memory, len),
            to: self.start_within(self.size_of(memory), len),
        })
    }

    fn pixels_and_bytes(&mut self, image: Id, buffer: Id) -> (Region, Region) {
        let pixels = self.region(image);
        let len = self.model.view(image).size_of(pixels).iter().product();
        (pixels, self.bytes_of(buffer, len))
    }

    fn pick_plain_memory(&mut self) -> Option<Id> {
        self.pick_memory(|view| view.image.is_none())
    }

    /// Up to about a millisecond.
    fn delay(&mut self) -> u32 {
        if self.one_in(4) {
            self.rng.u32(..500_000)
        } else {
            0
        }
    }

    pub(super) fn add(&mut self) -> Option<Command> {
        let memory = self.pick_plain_memory()?;
        let len = self.len_within(self.size_of(memory).min(MOST_WORK_ITEMS));
        Some(Command::Add {
            kernel: self.kernel("add")?,
            to: self.bytes_of(memory, len),
            value: self.rng.u8(1..),
            delay: self.delay(),
        })
    }

    pub(super) fn add_from(&mut self) -> Option<Command> {
        let source = self.pick_plain_memory()?;
        let target = self.pick_plain_memory()?;
        let len = self.len_within(
            self.size_of(source)
                .min(self.size_of(target))
                .min(MOST_WORK_ITEMS),
        );
        Some(Command::AddFrom {
            kernel: self.kernel("add_from")?,
            from: self.bytes_of(source, len),
            to: self.bytes_of(target, len),
        })
    }

    /// An image that the kernels take, and the kernel for it whose name starts with `verb`.
    fn image_and_kernel(&mut self, verb: &str) -> Option<(Id, Id)> {
        let fits = |view: &View| {
            view.image
                .is_some_and(|pixels| pixels.format == Format::FOR_KERNELS)
        };
        let image = self.pick_memory(fits)?;
        let kind = self.model.view(image).image?.shape.kind;
        Some((image, self.kernel(&format!("{verb}_{}", kind.name()))?))
    }

    pub(super) fn sample(&mut self) -> Option<Command> {
        let (image, kernel) = self.image_and_kernel("sample")?;
        let len = 4 * self.extent_of(image).iter().product::<usize>();
        let memory = self.pick_memory(|view| view.image.is_none() && view.range.len() >= len)?;
        Some(Command::Sample {
            kernel,
            image,
            sampler: self.sampler()?,
            to: self.bytes_of(memory, len),
        })
    }

    pub(super) fn paint(&mut self) -> Option<Command> {
        let (image, kernel) = self.image_and_kernel("paint")?;
        Some(Command::Paint {
            kernel,
            image,
            value: self.rng.u8(..),
        })
    }

    pub(super) fn print(&mut self, delay: u32) -> Option<Command> {
        Some(Command::Print {
            kernel: self.kernel("print")?,
            delay,
        })
    }

    pub(super) fn transfer(&mut self, writes: bool) -> Option<()> {
        let memory = self.pick_memory(|_| true)?;
        if !writes && self.one_in(5) {
            return self.read_all(memory);
        }
        let region = self.region(memory);
        let mut on = self.on()?;
        let mut mode = self.choose(&[
            TransferMode::Blocking,
            TransferMode::Blocking,
            TransferMode::Scoped,
        ]);
        let mut pitches = [0; 2];
        if !matches!(region, Region::Bytes { .. }) {
            let view = self.model.view(memory);
            let pixel = view.image.map_or(1, |pixels| pixels.format.pixel_size());
            pitches = self.pitches(view.size_of(region), pixel);
        } else if self.one_in(3) {
            mode = TransferMode::Async;
            on.event = Some(self.new_id());
        }
        let host = Host {
            mode,
            pinned: self.one_in(12),
            pitches,
        };
        let operation = match writes {
            true => Operation::Write {
                on,
                to: region,
                host,
                seed: self.rng.u16(..),
            },
            false => Operation::Read {
                on,
                from: region,
                host,
            },
        };
        self.emit(operation)
    }

    pub(super) fn read_all(&mut self, memory: Id) -> Option<()> {
        let on = On {
            queue: self.pick_queue()?,
            after: Vec::new(),
            event: None,
        };
        let host = Host {
            mode: TransferMode::IntoVec,
            pinned: false,
            pitches: [0; 2],
        };
        self.emit(Operation::Read {
            on,
            from: self.model.view(memory).whole(memory),
            host,
        })
    }

    pub(super) fn map(&mut self) -> Option<()> {
        let memory = self.pick_memory(|_| true)?;
        let region = match self.region(memory) {
            Region::Rect { .. } => self.any_bytes(memory),
            region => region,
        };
        let seed = self.rng.u16(..);
        let mode = self.choose(&[
            MapMode::Read,
            MapMode::Read,
            MapMode::Write { seed },
            MapMode::Write { seed },
            MapMode::Zeroed { seed },
        ]);
        let on = self.on()?;
        self.emit(Operation::Map { on, region, mode })
    }
}
