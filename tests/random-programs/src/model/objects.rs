//! Making and dropping objects.

use super::commands::Effect;
use super::memory::{Pixels, View, bytes, gather, overlap, rows_of_box};
use super::order::{UserEventStatus, UserEvents};
use super::{Expected, Model, SUCCESS, Stop, Verdict, refuse_if, require};
use crate::operation::image::{Format, Kind, Shape};
use crate::operation::{Id, MemoryKind, Route};
use std::cell::RefCell;
use std::rc::Rc;

#[derive(Clone)]
pub enum Object {
    Queue(Queue),
    Pool,
    Memory(View),
    Sampler {
        clamps_to_edge: bool,
    },
    /// Its kernels hold clones of `alive`. Only one that `has_source`, for itself alone, is built again.
    Program {
        for_images: bool,
        factor: u8,
        has_source: bool,
        alive: Rc<()>,
    },
    Kernel {
        name: String,
        factor: u8,
        _program: Rc<()>,
    },
    CommandBuffer(Rc<CommandBuffer>),
    Event(Event),
}

#[derive(Clone)]
pub struct Queue {
    pub out_of_order: bool,
    pub profiling: bool,
    /// What may hold up any of its commands. A driver is free to run every queue in order.
    pub held_up_by: Rc<RefCell<UserEvents>>,
}

pub struct CommandBuffer {
    pub queue: Queue,
    pub effect: Effect,
    /// What may hold up its latest replay.
    pub held_up_by: RefCell<UserEvents>,
}

#[derive(Clone)]
pub struct Event {
    pub kind: EventKind,
    /// The user events that it may have to wait for, in any way.
    pub held_up_by: UserEvents,
    /// Those that it waits for through wait lists, and so fails with.
    pub depends_on: UserEvents,
}

#[derive(Clone)]
pub enum EventKind {
    Plain,
    /// A user event that is still unset.
    User,
    /// An owned transfer, with what its memory holds at its end.
    Transfer(Rc<[u8]>),
    /// The result that a closure gets.
    Callback,
}

impl Object {
    /// Whether another thread can have a handle to it.
    pub fn is_shared(&self) -> bool {
        !matches!(self, Self::Event(event) if !matches!(event.kind, EventKind::Plain))
    }
}

impl Model {
    pub(super) fn require_unused(&self, id: Option<Id>) -> Verdict {
        require(id.is_none_or(|id| !self.objects.contains_key(&id) && !self.is_reserved(id)))
    }

    pub(super) fn add(&mut self, id: Id, object: Object) -> Verdict<Expected> {
        self.require_unused(Some(id))?;
        self.objects.insert(id, object);
        SUCCESS
    }

    pub(super) fn drop_object(&mut self, id: Id) -> Verdict<Expected> {
        let _ = self.set(id, UserEventStatus::Failed);
        self.objects.remove(&id);
        SUCCESS
    }

    pub(super) fn queue(
        &mut self,
        id: Id,
        out_of_order: bool,
        profiling: bool,
    ) -> Verdict<Expected> {
        require(!out_of_order || self.capabilities.out_of_order)?;
        let held_up_by = Rc::default();
        self.add(
            id,
            Object::Queue(Queue {
                out_of_order,
                profiling,
                held_up_by,
            }),
        )
    }

    pub(super) fn memory(
        &mut self,
        id: Id,
        kind: MemoryKind,
        size: usize,
        seed: Option<u16>,
        input: &mut Vec<u8>,
    ) -> Verdict<Expected> {
        require(match kind {
            MemoryKind::Buffer { .. } => true,
            MemoryKind::BufferIn => seed.is_some(),
            MemoryKind::Pooled { .. } | MemoryKind::Filled { .. } => seed.is_none(),
            MemoryKind::Svm {
                fine_grained: false,
            } => self.capabilities.coarse_svm,
            MemoryKind::Svm { fine_grained: true } => self.capabilities.fine_svm && seed.is_none(),
            MemoryKind::UsmHost | MemoryKind::UsmShared => self.capabilities.usm,
        })?;
        *input = seed.map_or(Vec::new(), |seed| bytes(seed, size));
        let mut content = input.clone();
        content.resize(
            size,
            if let MemoryKind::Filled { value } = kind {
                value
            } else {
                0
            },
        );
        self.bytes_touched += size;
        self.add(
            id,
            Object::Memory(View {
                kind,
                ..View::plain(content)
            }),
        )
    }

    pub(super) fn sub_buffer(
        &mut self,
        id: Id,
        buffer: Id,
        offset: usize,
        len: usize,
    ) -> Verdict<Expected> {
        self.require_unused(Some(id))?;
        let parent = self.view(buffer).clone();
        refuse_if(
            offset
                .checked_add(len)
                .is_none_or(|end| end > parent.range.len()),
        )?;
        if len == 0 {
            return self.add(id, Object::Memory(View::plain(Vec::new())));
        }
        let start = parent.range.start + offset;
        refuse_if(!start.is_multiple_of(self.capabilities.sub_buffer_alignment))?;
        let view = View {
            range: start..start + len,
            is_sub_buffer: true,
            alive: Rc::default(),
            ..parent
        };

        let mut allocation = view.allocation.borrow_mut();
        if !self.capabilities.overlapping_sub_buffers {
            let releases_at_once = !self.is_in_thread() && !self.may_await_user_event();
            for (range, alive) in &allocation.sub_buffers {
                let is_gone = releases_at_once && alive.strong_count() == 0;
                require(is_gone || !overlap(range, &view.range))?;
            }
            allocation
                .sub_buffers
                .push((view.range.clone(), Rc::downgrade(&view.alive)));
        }
        drop(allocation);
        self.add(id, Object::Memory(view))
    }

    pub(super) fn image(
        &mut self,
        id: Id,
        shape: Shape,
        format: Format,
        pitches: [usize; 2],
        seed: Option<u16>,
        input: &mut Vec<u8>,
    ) -> Verdict<Expected> {
        require(self.capabilities.images.contains(&(shape.kind, format)))?;
        let [width, height, depth] = shape.extent;
        let row_pitch = width * format.pixel_size();
        let mut content = vec![0; row_pitch * height * depth];
        if let Some(seed) = seed {
            let rows =
                rows_of_box([0; 3], [row_pitch, height, depth], pitches).ok_or(Stop::LeftOut)?;
            *input = bytes(
                seed,
                pitches[1].max(pitches[0].max(row_pitch) * height) * depth,
            );
            content = gather(input, &rows);
        }
        let pixels = Pixels {
            shape,
            format,
            row_pitch,
        };
        self.add(
            id,
            Object::Memory(View {
                image: Some(pixels),
                ..View::plain(content)
            }),
        )
    }

    pub(super) fn image_over(
        &mut self,
        id: Id,
        shape: Shape,
        format: Format,
        row_pitch: usize,
        buffer: Id,
    ) -> Verdict<Expected> {
        require(self.capabilities.images.contains(&(shape.kind, format)))?;
        let buffer = self.view(buffer).clone();
        require(!buffer.is_sub_buffer || self.capabilities.images_over_sub_buffers)?;
        if shape.kind == Kind::Image2d {
            // The address of the host's memory would have to be aligned too.
            require(buffer.kind != MemoryKind::BufferIn)?;
            let alignment = self.capabilities.image_alignment * format.pixel_size();
            require(
                row_pitch.is_multiple_of(alignment) && buffer.range.start.is_multiple_of(alignment),
            )?;
        }
        refuse_if(row_pitch * shape.extent[1] > buffer.range.len())?;
        let image = Some(Pixels {
            shape,
            format,
            row_pitch,
        });
        self.add(id, Object::Memory(View { image, ..buffer }))
    }

    pub(super) fn program(
        &mut self,
        id: Id,
        for_images: bool,
        factor: u8,
        route: Route,
    ) -> Verdict<Expected> {
        require(!for_images || !self.capabilities.images.is_empty())?;
        require(route != Route::Shared || factor == 1)?;
        let has_source = matches!(
            route,
            Route::Build | Route::Sources | Route::CacheMiss | Route::CacheHit
        );
        self.add(
            id,
            Object::Program {
                for_images,
                factor,
                has_source,
                alive: Rc::default(),
            },
        )
    }

    pub(super) fn rebuild(&mut self, program: Id, new_factor: u8) -> Verdict<Expected> {
        require(!self.is_in_thread())?;
        let Some(Object::Program {
            factor,
            has_source: true,
            alive,
            ..
        }) = self.objects.get_mut(&program)
        else {
            return Err(Stop::LeftOut);
        };
        *factor = new_factor;
        // A kernel that a closure holds may be gone by now, and one of a replaced program does not count.
        if Rc::strong_count(alive) == 1 {
            SUCCESS
        } else {
            Ok(Expected::Either)
        }
    }

    pub(super) fn kernel(&mut self, id: Id, program: Id, name: &str) -> Verdict<Expected> {
        let Object::Program {
            for_images,
            factor,
            alive,
            ..
        } = self.objects[&program].clone()
        else {
            return Err(Stop::LeftOut);
        };
        require(name != "paint_image3d" || self.capabilities.writes_3d_images)?;
        refuse_if(for_images != name.contains("image"))?;
        self.add(
            id,
            Object::Kernel {
                name: name.into(),
                factor,
                _program: alive,
            },
        )
    }
}
