//! What can be passed to a kernel.

use crate::objects::command::Touch;
use crate::objects::image::Kind;
#[cfg(any(feature = "cl20", feature = "cl_intel_unified_shared_memory"))]
use crate::objects::memory::LinearMemory as _;
use crate::objects::memory::{Linear, Place};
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
    pub(super) of: &'static ArgType,
    pub(super) value: Value<'a>,
    pub(super) touch: Option<Touch<'a>>,
}

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Bytes(&'a [u8]),
    /// A `cl_mem`, or null.
    Memory(*mut c_void),
    /// A sampler or queue, whose context no record checks.
    Handle(*mut c_void, &'a Context),
    /// A number of elements.
    Local(usize),
    #[cfg(feature = "cl20")]
    Svm(*mut c_void),
    #[cfg(feature = "cl_intel_unified_shared_memory")]
    Usm(*mut c_void),
}

/// An argument's Rust type. A parameter remembers the address of the last one that it accepted.
pub(crate) struct ArgType {
    pub(super) class: Class,
    pub(super) id: fn() -> TypeId,
    pub(super) name: fn() -> &'static str,
    pub(super) size: usize,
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
        self.class == other.class && (self.id)() == (other.id)()
    }

    pub(crate) const fn of<T: 'static>(class: Class) -> Self {
        Self {
            class,
            id: TypeId::of::<T>,
            name: type_name::<T>,
            size: size_of::<T>(),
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
    impl<T> for &Buffer<T>: |buffer| global::<T>(&buffer.linear, false);
    impl<T> for &mut Buffer<T>: |buffer| global::<T>(&buffer.linear, true);
    impl<T> for Nullable<'_, T>: |nullable| match nullable.0 {
        Some(buffer) => global::<T>(&buffer.linear, false),
        None => untracked(const { &ArgType::of::<T>(Class::Global) }, Value::Memory(std::ptr::null_mut())),
    };
    impl for &Image: |this| image(this, false);
    impl for &mut Image: |this| image(this, true);
    impl for &Sampler: |sampler| {
        let state = sampler.0.state();
        let touch = state.launches.as_ref().map(|launches| launches.tracker.read());
        Arg { of: const { &ArgType::of::<()>(Class::Sampler) }, value: Value::Handle(sampler.as_raw().cast(), &state.context), touch }
    };
    #[cfg(feature = "cl20")]
    impl<T> for &crate::Svm<T>: |svm| global::<T>(svm.linear(), false);
    #[cfg(feature = "cl20")]
    impl<T> for &mut crate::Svm<T>: |svm| global::<T>(svm.linear(), true);
    #[cfg(feature = "cl_intel_unified_shared_memory")]
    impl<T> for &crate::Usm<T>: |usm| global::<T>(usm.linear(), false);
    #[cfg(feature = "cl_intel_unified_shared_memory")]
    impl<T> for &mut crate::Usm<T>: |usm| global::<T>(usm.linear(), true);
    #[cfg(feature = "cl20")]
    impl for &crate::Pipe: |pipe| Arg { of: pipe.packet, value: Value::Memory(pipe.as_raw().cast()), touch: Some(pipe.tracker.write()) };
    #[cfg(feature = "cl20")]
    impl for &crate::Queue: |queue| {
        let of = match queue.0.state().on_device {
            true => const { &ArgType::of::<()>(Class::Queue) },
            false => const { &ArgType::of::<()>(Class::HostQueue) },
        };
        untracked(of, Value::Handle(queue.as_raw().cast(), queue.cached_context()))
    };
}

#[inline]
fn untracked<'a>(of: &'static ArgType, value: Value<'a>) -> Arg<'a> {
    Arg {
        of,
        value,
        touch: None,
    }
}

#[inline]
fn global<T: Pod>(memory: &Linear, write: bool) -> Arg<'_> {
    let value = match memory.place {
        Place::Object => Value::Memory(memory.raw),
        #[cfg(feature = "cl20")]
        Place::Svm => Value::Svm(memory.raw),
        #[cfg(feature = "cl_intel_unified_shared_memory")]
        Place::Usm(_) => Value::Usm(memory.raw),
    };
    Arg {
        of: const { &ArgType::of::<T>(Class::Global) },
        value,
        touch: Some(Touch {
            tracker: &memory.tracker,
            write,
        }),
    }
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
    Arg {
        of: &TYPES[image.kind as usize],
        value: Value::Memory(image.as_raw().cast()),
        touch: Some(Touch {
            tracker: &image.tracker,
            write,
        }),
    }
}
