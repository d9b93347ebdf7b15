//! The counted handle that every OpenCL object type wraps.

use super::functions_ref::FunctionsRef;
use super::live_objects::{self, Key};
use super::platform::Platform;
use crate::raw::error::refuse;
use crate::sys::Functions;
use crate::{ErrorKind, Result};
use std::any::Any;
use std::ffi::c_void;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A value that is held only to delay its drop.
pub(crate) type KeepAlive = Arc<dyn Any + Send + Sync>;

/// Something whose drop would free an object of the driver's.
pub(crate) trait Owner {
    /// Delays that drop for as long as the result lives.
    #[allow(dead_code, reason = "with few features nothing needs to")]
    fn keep_alive(&self) -> KeepAlive;
}

impl<T: Send + Sync + 'static> Owner for Arc<T> {
    fn keep_alive(&self) -> KeepAlive {
        self.clone()
    }
}

/// A `clRelease*` command.
pub(crate) type Release = unsafe fn(FunctionsRef, *mut c_void) -> Result<()>;

/// One reference to an object of the driver's, which is released on drop.
pub(crate) struct Reference {
    pub(crate) cl: FunctionsRef,
    pub(crate) raw: *mut c_void,
    release: Release,
    /// Dropped after the release.
    parent: Option<KeepAlive>,
}

// SAFETY: every OpenCL call is thread-safe except those that change a kernel, which `Kernel` guards.
unsafe impl Send for Reference {}
// SAFETY: a shared reference only gives the handle's value.
unsafe impl Sync for Reference {}

impl Reference {
    /// # Safety
    /// The caller must own a reference to `raw`, which `release` gives up through `cl`.
    #[inline]
    pub(crate) unsafe fn new(cl: &'static Functions, raw: *mut c_void, release: Release) -> Self {
        Self {
            cl: FunctionsRef::new(cl),
            raw,
            release,
            parent: None,
        }
    }

    /// Stands for the reference that `owner` has, and keeps `owner` alive instead of releasing.
    #[inline]
    pub(crate) fn held_by(
        cl: &'static Functions,
        raw: *mut c_void,
        owner: Option<KeepAlive>,
    ) -> Self {
        Self {
            cl: FunctionsRef::new(cl),
            raw,
            release: |_, _| Ok(()),
            parent: owner,
        }
    }

    /// Keeps `parent` alive until after the release.
    #[inline]
    pub(crate) fn with_parent(mut self, parent: Option<KeepAlive>) -> Self {
        self.parent = parent;
        self
    }
}

impl Drop for Reference {
    fn drop(&mut self) {
        // SAFETY: this value owns the reference, and is dropped once. A failure has nobody to go to.
        let _ = unsafe { (self.release)(self.cl, self.raw) };
    }
}

/// What clbind keeps beside one kind of handle.
pub(crate) trait State: Sized + Send + Sync + 'static {
    /// Whether all wrappers of one raw handle must share one state.
    const UNIQUE: bool = false;

    /// Builds the state of an object that clbind did not create.
    ///
    /// # Safety
    /// `raw` must be a live object of the right kind on `platform`.
    unsafe fn adopt(platform: Platform, raw: *mut c_void) -> Result<Self>;

    /// Disposes of the driver's reference when the last clone of the handle is dropped.
    fn release(&mut self, reference: Reference) {
        drop(reference);
    }

    /// Prepares the object for a user who asks for its raw handle. On an error they get null.
    fn prepare_for_raw_use(&self) -> Result<()> {
        Ok(())
    }

    /// The raw handle that a user gets. A program that is built again leaves its `first` one behind.
    #[inline(always)]
    fn current_raw(&self, first: *mut c_void) -> *mut c_void {
        first
    }
}

impl State for () {
    #[inline]
    unsafe fn adopt(_: Platform, _: *mut c_void) -> Result<()> {
        Ok(())
    }
}

/// One driver reference, shared by all clones. Cloning asks nothing of the driver, so it cannot fail.
pub(crate) struct Handle<S: State>(Arc<Object<S>>);

struct Object<S: State> {
    raw: *mut c_void,
    platform: Platform,
    /// `None` only during the drop.
    reference: Option<Reference>,
    is_registered: AtomicBool,
    state: S,
}

// SAFETY: `raw` is a copy of the handle in `reference`, which any thread may use.
unsafe impl<S: State> Send for Object<S> {}
// SAFETY: as for `Send`.
unsafe impl<S: State> Sync for Object<S> {}

impl<S: State> Drop for Object<S> {
    fn drop(&mut self) {
        if *self.is_registered.get_mut() {
            live_objects::remove(Key::new::<S>(self.platform, self.raw));
        }
        if let Some(reference) = self.reference.take() {
            self.state.release(reference);
        }
    }
}

/// A kind of OpenCL object. The generator implements it for each handle type.
pub(crate) trait Kind: Sized {
    /// What clbind keeps beside the handle.
    type State: State;

    /// Wraps a handle of this kind.
    fn wrap(handle: Handle<Self::State>) -> Self;

    /// # Safety
    /// `raw` must be a live object of this kind, and `cl` its platform's table.
    unsafe fn retain(cl: &Functions, raw: *mut c_void) -> Result<()>;

    /// # Safety
    /// As for `retain`, and the caller must own a reference.
    unsafe fn release(cl: FunctionsRef, raw: *mut c_void) -> Result<()>;

    /// Takes over a reference, such as the one that a creating command returns.
    ///
    /// # Safety
    /// The caller must own a reference to `raw`, an object of this kind on `platform`.
    unsafe fn own(platform: Platform, raw: *mut c_void, state: Self::State) -> Self {
        // SAFETY: the caller hands over a reference to an object of this kind.
        unsafe {
            let reference = Reference::new(platform.functions(), raw, Self::release);
            Self::from_reference(platform, reference, state)
        }
    }

    /// # Safety
    /// `reference` must keep an object of this kind on `platform` alive, or else `state` must.
    unsafe fn from_reference(platform: Platform, reference: Reference, state: Self::State) -> Self {
        let handle = Handle(Arc::new(Object {
            raw: reference.raw,
            platform,
            reference: Some(reference),
            is_registered: AtomicBool::new(false),
            state,
        }));
        if Self::State::UNIQUE {
            handle.register();
        }
        Self::wrap(handle)
    }

    /// Adds a reference to an object that someone else owns.
    ///
    /// # Safety
    /// `raw` must be null, which is an error, or a live object of this kind on `platform`.
    unsafe fn share(platform: Platform, raw: *mut c_void) -> Result<Self> {
        if raw.is_null() {
            let kind = std::any::type_name::<Self>();
            return refuse!(InvalidInput, "the {kind} handle is null");
        }
        let registered = || {
            Self::State::UNIQUE
                .then(|| Handle::find(platform, raw))
                .flatten()
        };
        if let Some(handle) = registered() {
            return Ok(Self::wrap(handle));
        }
        // SAFETY: `raw` is live and of this kind, and the retain makes the reference that `own` takes.
        let adopted = unsafe {
            let state = Self::State::adopt(platform, raw)?;
            match Self::retain(platform.functions(), raw) {
                // Before OpenCL 1.2, devices are not counted.
                Err(error) if error.kind() != ErrorKind::Unsupported => return Err(error),
                _ => Self::own(platform, raw, state),
            }
        };
        // If another thread has adopted the object meanwhile, its state is the one to share.
        Ok(registered().map_or(adopted, Self::wrap))
    }
}

impl<S: State> Handle<S> {
    /// The raw handle, for clbind's own calls.
    #[inline]
    pub(crate) fn raw<T>(&self) -> *mut T {
        self.0.raw.cast()
    }

    /// The raw handle, for a user's own calls.
    #[inline]
    pub(crate) fn raw_for_user<T>(&self) -> *mut T {
        match self.0.state.prepare_for_raw_use() {
            Ok(()) => self.0.state.current_raw(self.0.raw).cast(),
            Err(_) => std::ptr::null_mut(),
        }
    }

    #[inline]
    pub(crate) fn platform(&self) -> Platform {
        self.0.platform
    }

    #[inline]
    pub(crate) fn state(&self) -> &S {
        &self.0.state
    }

    /// Whether `other` is a clone of this handle.
    #[inline]
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    #[inline]
    pub(crate) fn owner(&self) -> &dyn Owner {
        &self.0
    }

    #[inline]
    pub(crate) fn keep_alive(&self) -> KeepAlive {
        self.0.clone()
    }

    /// Lets [`find`](Self::find) return this handle, unless another has the same raw handle.
    pub(crate) fn register(&self) {
        self.0.is_registered.store(true, Ordering::Relaxed);
        live_objects::insert(
            Key::new::<S>(self.platform(), self.raw()),
            self.keep_alive(),
        );
    }

    /// The registered handle of `raw`, if one is alive.
    pub(crate) fn find(platform: Platform, raw: *mut c_void) -> Option<Self> {
        let object = live_objects::find(Key::new::<S>(platform, raw))?;
        object.downcast().ok().map(Self)
    }

    /// Calls `visit` with each registered handle of this kind.
    #[cfg(target_os = "linux")]
    pub(crate) fn for_each_registered(visit: &dyn Fn(Self)) {
        let mut objects = live_objects::all(std::any::TypeId::of::<S>());
        while let Some(object) = objects.pop() {
            if let Ok(object) = object.downcast() {
                visit(Self(object));
            }
        }
    }
}

impl<S: State> Clone for Handle<S> {
    #[inline]
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<S: State> PartialEq for Handle<S> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.raw == other.0.raw && self.platform() == other.platform()
    }
}

impl<S: State> Eq for Handle<S> {}

impl<S: State> std::hash::Hash for Handle<S> {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.0.raw.hash(hasher);
    }
}

impl<S: State> fmt::Debug for Handle<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Pointer::fmt(&self.0.raw, f)
    }
}

/// Refuses to give one driver another driver's handle, which it would read through.
#[inline]
pub(crate) fn same_platform(expected: Platform, found: Platform, parameter: &str) -> Result<()> {
    if expected != found {
        return refuse!(ContextMismatch, "`{parameter}` belongs to another platform");
    }
    Ok(())
}
