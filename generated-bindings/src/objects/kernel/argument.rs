//! What can be passed to a kernel.

use crate::objects::image::Kind;
use crate::objects::memory::{Location, Memory, SealedStorage};
use crate::objects::order::Access;
use crate::objects::support::handle::Owner;
use crate::{Buffer, Context, Image, Sampler};
use bytemuck::Pod;
use std::any::{TypeId, type_name};
use std::ffi::c_void;
use std::marker::PhantomData;

/// A value that a kernel can take.
///
/// | OpenCL C | Rust |
/// |---|---|
/// | a scalar, vector or struct | any `Pod` value; [`Bytes`] |
/// | `global T*`, `constant T*` | `&` or `&mut` of a [`Buffer<T>`] or of shared virtual memory; [`Nullable`] |
/// | `local T*` | [`Local<T>`] |
/// | `image2d_t` and the like | `&Image`, `&mut Image` |
/// | `sampler_t`, `pipe T`, `queue_t` | `&Sampler`, `&Pipe`, `&Queue` |
pub trait KernelArg: Sealed {}

pub trait Sealed {
    fn describe(&self) -> Arg<'_>;
}

/// One argument, as the checks and the driver need it.
#[derive(Clone, Copy)]
pub struct Arg<'a> {
    pub(crate) of: &'static ArgType,
    pub(super) value: Value<'a>,
    /// What the kernel may do to the argument's memory, going by the borrow and the memory's flags.
    pub(super) access: Option<Access<'a>>,
    /// Whether the memory's flags forbid kernels to write it.
    pub(super) is_read_only: bool,
    /// The object that must outlive a recorded launch.
    #[allow(dead_code, reason = "only command buffers record launches")]
    pub(crate) owner: Option<&'a dyn Owner>,
}

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Bytes(&'a [u8]),
    /// A memory object, shared memory, or null.
    Memory(Location),
    /// A sampler or queue, whose context ordering does not check.
    Handle(*mut c_void, &'a Context),
    /// A number of elements.
    Local(usize),
}

/// An argument's Rust type. A parameter remembers the address of the last one that it accepted.
pub(crate) struct ArgType {
    pub(crate) class: Class,
    pub(super) id: fn() -> TypeId,
    pub(super) name: fn() -> &'static str,
    pub(super) size: usize,
    /// Whether this is a buffer whose host memory is too loosely aligned for a built-in type of that size.
    pub(super) is_misaligned: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Class {
    Value,
    /// A value of any type.
    Bytes,
    Global,
    Local,
    Image(Kind),
    Sampler,
    #[cfg(feature = "cl20")]
    Pipe,
    #[cfg(feature = "cl20")]
    Queue,
    /// A queue that no kernel can take.
    #[cfg(feature = "cl20")]
    HostQueue,
}

impl ArgType {
    #[inline]
    pub(super) fn is_same(&self, other: &Self) -> bool {
        self.class == other.class
            && self.is_misaligned == other.is_misaligned
            && (self.id)() == (other.id)()
    }

    pub(crate) const fn of<T: 'static>(class: Class) -> Self {
        Self {
            class,
            id: TypeId::of::<T>,
            name: type_name::<T>,
            size: size_of::<T>(),
            is_misaligned: false,
        }
    }
}

/// Local memory for `len` elements of `T` in each work-group.
#[derive(Clone, Copy, Debug)]
pub struct Local<T>(usize, PhantomData<fn() -> T>);

impl<T: Pod> Local<T> {
    /// Local memory for `len` elements.
    pub const fn new(len: usize) -> Self {
        Self(len, PhantomData)
    }
}

/// A buffer that may be absent: the kernel then gets a null pointer.
#[derive(Debug)]
pub struct Nullable<'a, T>(pub Option<&'a Buffer<T>>);

/// A by-value argument whose type is known only at run time. Only its size is checked.
#[derive(Clone, Copy, Debug)]
pub struct Bytes<'a>(pub &'a [u8]);

macro_rules! arguments {
    ($($(#[$gate:meta])? impl$(<$t:ident>)? for $argument:ty: |$this:ident| $describe:expr;)*) => {$(
        $(#[$gate])?
        impl$(<$t: Pod>)? KernelArg for $argument {}

        $(#[$gate])?
        impl$(<$t: Pod>)? Sealed for $argument {
            #[inline]
            fn describe(&self) -> Arg<'_> {
                let $this = self;
                $describe
            }
        }
    )*};
}

arguments! {
    impl<T> for T: |value| untracked(const { &ArgType::of::<T>(Class::Value) }, Value::Bytes(bytemuck::bytes_of(value)));
    impl for Bytes<'_>: |bytes| untracked(const { &ArgType::of::<u8>(Class::Bytes) }, Value::Bytes(bytes.0));
    impl<T> for Local<T>: |local| untracked(const { &ArgType::of::<T>(Class::Local) }, Value::Local(local.0));
    impl<T> for &Buffer<T>: |this| buffer(this, false);
    impl<T> for &mut Buffer<T>: |this| buffer(this, true);
    impl<T> for Nullable<'_, T>: |nullable| match nullable.0 {
        Some(this) => buffer(this, false),
        None => untracked(const { &ArgType::of::<T>(Class::Global) }, Value::Memory(Location::of_object(std::ptr::null_mut()))),
    };
    impl for &Image: |this| image(this, false);
    impl for &mut Image: |this| image(this, true);
    impl for &Sampler: |sampler| {
        let state = sampler.0.state();
        Arg {
            access: state.launches.as_ref().map(|launches| launches.read()),
            is_read_only: true,
            owner: Some(sampler.0.owner()),
            ..untracked(const { &ArgType::of::<()>(Class::Sampler) }, Value::Handle(sampler.0.raw(), &state.context))
        }
    };
    #[cfg(feature = "cl20")]
    impl<T> for &crate::Svm<T>: |svm| global::<T>(*svm, false);
    #[cfg(feature = "cl20")]
    impl<T> for &mut crate::Svm<T>: |svm| global::<T>(&**svm, true);
    #[cfg(feature = "cl20")]
    impl for &crate::Pipe: |pipe| tracked(pipe.packet, pipe.memory(), pipe.0.owner(), true);
    #[cfg(feature = "cl20")]
    impl for &crate::Queue: |queue| {
        let of = match queue.is_on_device() {
            true => const { &ArgType::of::<()>(Class::Queue) },
            false => const { &ArgType::of::<()>(Class::HostQueue) },
        };
        Arg { owner: Some(queue.0.owner()), ..untracked(of, Value::Handle(queue.0.raw(), queue.cached_context())) }
    };
}

#[inline]
fn untracked<'a>(of: &'static ArgType, value: Value<'a>) -> Arg<'a> {
    Arg {
        of,
        value,
        access: None,
        is_read_only: false,
        owner: None,
    }
}

#[inline]
fn tracked<'a>(
    of: &'static ArgType,
    memory: &'a Memory,
    owner: &'a dyn Owner,
    write: bool,
) -> Arg<'a> {
    Arg {
        of,
        value: Value::Memory(memory.location),
        access: Some(memory.tracker.access(write)),
        is_read_only: memory.is_read_only,
        owner: Some(owner),
    }
}

/// A pointer to elements of `T` in `storage`.
#[inline]
pub(crate) fn global<T: Pod>(storage: &impl SealedStorage, write: bool) -> Arg<'_> {
    tracked(
        const { &ArgType::of::<T>(Class::Global) },
        storage.memory(),
        storage.owner(),
        write,
    )
}

/// A buffer is aligned for its elements, but those can stand for a built-in type that needs more.
#[inline]
fn buffer<T: Pod>(buffer: &Buffer<T>, write: bool) -> Arg<'_> {
    let mut argument = global::<T>(buffer, write);
    if const { size_of::<T>().is_power_of_two() && align_of::<T>() < size_of::<T>() }
        && !buffer.is_aligned_to(size_of::<T>())
    {
        argument.of = const {
            &ArgType {
                is_misaligned: true,
                ..ArgType::of::<T>(Class::Global)
            }
        };
    }
    argument
}

#[inline]
fn image(image: &Image, write: bool) -> Arg<'_> {
    const fn of(kind: Kind) -> ArgType {
        ArgType::of::<()>(Class::Image(kind))
    }
    static TYPES: [ArgType; 6] = [
        of(Kind::Line),
        of(Kind::LineArray),
        of(Kind::LineInBuffer),
        of(Kind::Plane),
        of(Kind::PlaneArray),
        of(Kind::Volume),
    ];
    tracked(
        &TYPES[image.kind as usize],
        image.memory(),
        image.0.owner(),
        write,
    )
}
