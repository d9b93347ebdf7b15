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
/// | a scalar, vector or struct | any `Pod` value, or a reference to one; [`Bytes`] |
/// | `global T*`, `constant T*` | `&`, `&mut` or `Arc` of a [`Buffer<T>`] or of shared virtual memory; [`Nullable`]. A `char*` also takes `u8`. |
/// | `local T*` | [`Local<T>`] |
/// | `image2d_t` and the like | `&`, `&mut` or `Arc` of an [`Image`] |
/// | `sampler_t`, `pipe T`, `queue_t` | `&Sampler`, `&Pipe`, `&Queue` |
///
/// A type of your own can stand for any of these:
///
/// ```
/// use clbind::{Arg, Buffer, KernelArg};
///
/// struct Matrix {
///     elements: Buffer<f32>,
/// }
///
/// impl KernelArg for &Matrix {
///     fn as_arg(&self) -> Arg<'_> {
///         Arg::from(&self.elements)
///     }
/// }
/// ```
///
/// References to plain values and `Arc`s implement only [`AsKernelArg`](crate::AsKernelArg), which is what a
/// launch asks for.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a kernel argument",
    note = "an argument is a `Pod` value, a reference to a buffer, image or sampler, `Local`, `Nullable` or `Bytes`"
)]
pub trait KernelArg {
    /// The argument that this stands for. One launch may call this more than once.
    fn as_arg(&self) -> Arg<'_>;
}

/// One argument of a launch, which a [`KernelArg`] gives.
///
/// Make one with [`Arg::value`], or with `from` on a reference to a buffer, shared memory, an image or
/// a sampler.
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
    /// A pipe whose packets are not of the type that generated code asks for.
    #[cfg(feature = "cl20")]
    OtherPipe,
    #[cfg(feature = "cl20")]
    Queue,
    /// A queue that no kernel can take.
    #[cfg(feature = "cl20")]
    HostQueue,
}

impl<'a> Arg<'a> {
    /// A scalar, vector or struct that the kernel takes by value.
    #[inline]
    pub fn value<T: Pod>(value: &'a T) -> Self {
        untracked(
            const { &ArgType::of::<T>(Class::Value) },
            Value::Bytes(bytemuck::bytes_of(value)),
        )
    }
}

impl std::fmt::Debug for Arg<'_> {
    #[inline]
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Arg({})", self.of)
    }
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
    ($($(#[$gate:meta])? impl$(<$t:ident>)? for $argument:ty: |$this:ident| $arg:expr;)*) => {$(
        $(#[$gate])?
        impl$(<$t: Pod>)? KernelArg for $argument {
            #[inline]
            fn as_arg(&self) -> Arg<'_> {
                let $this = self;
                $arg
            }
        }
    )*};
}

/// Makes a shared reference to each of these objects an argument, and a way to make an [`Arg`].
macro_rules! objects {
    ($($(#[$gate:meta])? impl$(<$t:ident>)? for $object:ty: |$this:ident| $arg:expr;)*) => {$(
        $(#[$gate])?
        impl<'a $(, $t: Pod)?> From<&'a $object> for Arg<'a> {
            #[inline]
            fn from($this: &'a $object) -> Self {
                $arg
            }
        }

        arguments! { $(#[$gate])? impl$(<$t>)? for &$object: |this| Arg::from(*this); }
    )*};
}

arguments! {
    #[diagnostic::do_not_recommend]
    impl<T> for T: |value| Arg::value(value);
    impl for Arg<'_>: |arg| *arg;
    impl for Bytes<'_>: |bytes| untracked(const { &ArgType::of::<u8>(Class::Bytes) }, Value::Bytes(bytes.0));
    impl<T> for Local<T>: |local| untracked(const { &ArgType::of::<T>(Class::Local) }, Value::Local(local.0));
    impl<T> for Nullable<'_, T>: |nullable| match nullable.0 {
        Some(this) => buffer(this, false),
        None => null::<T>(),
    };
    impl<T> for &mut Buffer<T>: |this| buffer(this, true);
    impl for &mut Image: |this| image(this, true);
    #[cfg(feature = "cl20")]
    impl<T> for &mut crate::Svm<T>: |svm| global::<T>(&**svm, true);
}

objects! {
    impl<T> for Buffer<T>: |this| buffer(this, false);
    impl for Image: |this| image(this, false);
    impl for Sampler: |sampler| {
        let state = sampler.0.state();
        Arg {
            access: state.launches.as_ref().map(|launches| launches.read()),
            is_read_only: true,
            owner: Some(sampler.0.owner()),
            ..untracked(const { &ArgType::of::<()>(Class::Sampler) }, Value::Handle(sampler.0.raw(), &state.context))
        }
    };
    #[cfg(feature = "cl20")]
    impl<T> for crate::Svm<T>: |svm| global::<T>(svm, false);
    #[cfg(feature = "cl20")]
    impl for crate::Pipe: |pipe| tracked(pipe.packet, pipe.memory(), pipe.0.owner(), true);
    #[cfg(feature = "cl20")]
    impl for crate::Queue: |queue| {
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

/// The null pointer to `T`.
#[inline]
pub(super) fn null<T: Pod>() -> Arg<'static> {
    let null = Location::of_object(std::ptr::null_mut());
    untracked(
        const { &ArgType::of::<T>(Class::Global) },
        Value::Memory(null),
    )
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
