//! Proposes queues, memory, programs and kernels.

use super::Generator;
use crate::model::{Object, View};
use crate::operation::image::{Format, Kind, Shape};
use crate::operation::{Command, Id, MemoryKind, On, Operation, Route};
use clbind::MemFlags;

/// clbind stages transfers from this size on.
const STAGED: usize = 4 << 20;

impl Generator<'_> {
    pub(super) fn queue(&mut self) -> Option<Id> {
        let out_of_order = self.model.capabilities.out_of_order && self.one_in(3);
        let profiling = self.one_in(5);
        self.create(|id| Operation::Queue {
            id,
            out_of_order,
            profiling,
        })
    }

    /// The sizes lie on both sides of those at which clbind zeroes in another way.
    fn memory_size(&mut self) -> usize {
        match self.rng.u8(..40) {
            0..20 if self.is_large => STAGED + self.rng.usize(..1 << 20),
            0 => 0,
            1..6 => self.rng.usize(1..64),
            6..18 => 256 * self.rng.usize(1..12),
            18..28 => self.rng.usize(64..3000),
            28..38 => (16 << 10) + self.rng.usize(..4096),
            _ => (64 << 10) + self.rng.usize(..100_000),
        }
    }

    fn data_seed(&mut self) -> Option<u16> {
        self.rng.bool().then(|| self.rng.u16(..))
    }

    fn buffer_flags(&mut self) -> u64 {
        let kernel = self.choose(&[MemFlags::empty(), MemFlags::READ_ONLY, MemFlags::WRITE_ONLY]);
        let place = self.choose(&[MemFlags::empty(), MemFlags::ALLOC_HOST_PTR]);
        let host = [
            MemFlags::HOST_READ_ONLY,
            MemFlags::HOST_WRITE_ONLY,
            MemFlags::HOST_NO_ACCESS,
        ];
        let host = if self.one_in(3) {
            self.choose(&host)
        } else {
            MemFlags::empty()
        };
        (kernel | place | host).as_raw()
    }

    fn pooled(&mut self) -> Option<MemoryKind> {
        let capacity = self.choose(&[0, 30_000, 1 << 20, 16 << 20]);
        let known = self.pick(|object| matches!(object, Object::Pool));
        let pool = known.or_else(|| self.create(|id| Operation::Pool { id, capacity }))?;
        if self.one_in(10) {
            self.emit(Operation::ClearPool { pool });
        }
        Some(MemoryKind::Pooled {
            pool,
            queue: self.pick_queue()?,
        })
    }

    pub(super) fn memory(&mut self) -> Option<Id> {
        let seed = self.data_seed();
        let (kind, seed) = match self.rng.u8(..16) {
            0..2 => (
                MemoryKind::Buffer {
                    flags: self.buffer_flags(),
                },
                seed,
            ),
            2 => (MemoryKind::BufferIn, Some(self.rng.u16(..))),
            3..5 => (self.pooled()?, None),
            5..7 => (
                MemoryKind::Svm {
                    fine_grained: false,
                },
                seed,
            ),
            7 => (MemoryKind::Svm { fine_grained: true }, None),
            8 => (
                self.choose(&[MemoryKind::UsmHost, MemoryKind::UsmShared]),
                seed,
            ),
            9 => (
                MemoryKind::Filled {
                    value: self.rng.u8(..),
                },
                None,
            ),
            _ => (MemoryKind::Buffer { flags: 0 }, seed),
        };
        let size = self.memory_size();
        self.create(|id| Operation::Memory {
            id,
            kind,
            size,
            seed,
        })
    }

    /// Drops a buffer and asks its pool for one of about that size, which may get the same memory.
    pub(super) fn reuse_pooled_memory(&mut self) -> Option<()> {
        let old = self.pick_memory(|view| matches!(view.kind, MemoryKind::Pooled { .. }))?;
        let kind = self.model.view(old).kind;
        let size = self.size_of(old) + self.rng.usize(..3);
        self.emit(Operation::Drop { object: old })?;
        self.create(|id| Operation::Memory {
            id,
            kind,
            size,
            seed: None,
        })
        .map(drop)
    }

    pub(super) fn sub_buffer(&mut self) -> Option<()> {
        let buffer = self.pick_memory(View::is_buffer)?;
        let size = self.size_of(buffer);
        let mut offset = self.start_within(size, 1);
        if !self.one_in(20) {
            offset -= offset % self.model.capabilities.sub_buffer_alignment;
        }
        let len = self.len_within(size.saturating_sub(offset));
        self.create(|id| Operation::SubBuffer {
            id,
            buffer,
            offset,
            len,
        })
        .map(drop)
    }

    pub(super) fn duplicate(&mut self) -> Option<()> {
        let buffer = self.pick_memory(View::is_buffer)?;
        let on = On {
            event: None,
            ..self.on()?
        };
        self.create(|id| Operation::Duplicate { id, on, buffer })
            .map(drop)
    }

    fn image_format(&mut self, kind: Kind) -> Option<Format> {
        if self.rng.bool() {
            return Some(Format::FOR_KERNELS);
        }
        let offered = self
            .model
            .capabilities
            .images
            .iter()
            .filter(|(other, _)| *other == kind);
        self.rng
            .choice(offered.map(|(_, format)| *format).collect::<Vec<_>>())
    }

    pub(super) fn image(&mut self) -> Option<()> {
        let kind = self
            .rng
            .choice(Kind::ALL)
            .filter(|kind| *kind != Kind::Image1dBuffer)?;
        let format = self.image_format(kind)?;
        // The larger ones are zeroed by a command.
        let longest = if self.one_in(4) {
            [4000, 100, 24][kind.dimensions() - 1]
        } else {
            8
        };
        let extent = std::array::from_fn(|axis| match axis < kind.dimensions() {
            true => self.rng.usize(1..=longest),
            false => 1,
        });
        let row = extent[0] * format.pixel_size();
        // The layers of a 1D array are whole rows apart.
        let unit = if kind == Kind::Image1dArray {
            row
        } else {
            format.pixel_size()
        };
        let pitches = self.pitches([row, extent[1], extent[2]], unit);
        let seed = self.data_seed();
        let pitches = if seed.is_some() { pitches } else { [0; 2] };
        let shape = Shape { kind, extent };
        self.create(|id| Operation::Image {
            id,
            shape,
            format,
            pitches,
            seed,
        })
        .map(drop)
    }

    pub(super) fn image_over_buffer(&mut self) -> Option<()> {
        let buffer = self.pick_memory(View::is_buffer)?;
        let kind = self.choose(&[Kind::Image1dBuffer, Kind::Image2d]);
        let format = self.image_format(kind)?;
        let room = (self.size_of(buffer) / format.pixel_size()).clamp(1, 4000);
        let height = if kind == Kind::Image2d {
            self.rng.usize(1..6)
        } else {
            1
        };
        let width = self.len_within(room / height).max(1);
        let row = match kind {
            Kind::Image2d => {
                width.checked_next_multiple_of(self.model.capabilities.image_alignment)?
            }
            _ => width,
        };
        let row_pitch = row * format.pixel_size();
        let shape = Shape {
            kind,
            extent: [width, height, 1],
        };
        self.create(|id| Operation::ImageOverBuffer {
            id,
            shape,
            format,
            row_pitch,
            buffer,
        })
        .map(drop)
    }

    pub(super) fn sampler(&mut self) -> Option<Id> {
        let clamps_to_edge = self.rng.bool();
        let known = self.pick(|object| matches!(object, Object::Sampler { .. }));
        known
            .filter(|_| self.rng.bool())
            .or_else(|| self.create(|id| Operation::Sampler { id, clamps_to_edge }))
    }

    /// There are few factors, so that a driver's own cache knows every build.
    fn factor(&mut self) -> u8 {
        self.rng.u8(2..4)
    }

    pub(super) fn new_program(&mut self) -> Option<Id> {
        use Route::*;
        let route = self.choose(&[
            Build,
            Sources,
            Link,
            LinkLibrary,
            Binaries,
            CacheMiss,
            CacheHit,
        ]);
        let for_images = self.one_in(8);
        let factor = self.factor();
        let program = self.create(|id| Operation::Program {
            id,
            for_images,
            factor,
            route,
        })?;
        if !for_images {
            self.launch_from(program);
        }
        Some(program)
    }

    /// Launches a new kernel of `program` that takes a while, and gives that kernel.
    fn launch_from(&mut self, program: Id) -> Option<Id> {
        let kernel = self.create(|id| Operation::Kernel {
            id,
            program,
            name: "add".into(),
        })?;
        let memory = self.pick_memory(|view| view.image.is_none())?;
        let command = Command::Add {
            kernel,
            to: self.bytes_of(memory, 1),
            value: self.rng.u8(1..),
            delay: self.choose(&[0, 10_000_000]),
        };
        let on = On {
            event: None,
            ..self.on()?
        };
        self.emit(Operation::Enqueue(on, command));
        Some(kernel)
    }

    /// A rebuild needs the program's kernels to be gone, but not their launches.
    pub(super) fn rebuild(&mut self) -> Option<()> {
        let known = self.pick(|object| {
            matches!(
                object,
                Object::Program {
                    has_source: true,
                    ..
                }
            )
        });
        let program = known.or_else(|| self.new_program())?;
        self.launch_from(program);
        for object in self.all(|object| matches!(object, Object::Kernel { .. })) {
            if !self.one_in(10) {
                self.emit(Operation::Drop { object });
            }
        }
        let factor = self.factor();
        self.emit(Operation::Rebuild { program, factor })?;
        self.launch_from(program).map(drop)
    }

    /// A kernel of that name, which is made if there is none, along with its program.
    pub(super) fn kernel(&mut self, wanted: &str) -> Option<Id> {
        let known =
            self.pick(|object| matches!(object, Object::Kernel { name, .. } if name == wanted));
        if known.is_some() && !self.one_in(10) {
            return known;
        }
        let for_images = wanted.contains("image");
        let program = self
            .pick(|object| matches!(*object, Object::Program { for_images: other, .. } if other == for_images))
            .or_else(|| self.create(|id| Operation::Program { id, for_images, factor: 1, route: Route::Shared }))?;
        self.create(|id| Operation::Kernel {
            id,
            program,
            name: wanted.into(),
        })
    }

    pub(super) fn clone_kernel(&mut self) -> Option<()> {
        let kernel = self.pick(|object| matches!(object, Object::Kernel { .. }))?;
        self.create(|id| Operation::CloneKernel { id, kernel })
            .map(drop)
    }
}
