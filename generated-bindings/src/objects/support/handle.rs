//! The counted reference that every OpenCL object type wraps.

use crate::objects::gate;
use crate::raw::error::refuse;
use crate::sys::Functions;
use crate::{ErrorKind, Platform, Result};
use std::any::{Any, TypeId};
use std::ffi::c_void;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

/// One driver reference, shared by all clones. Cloning asks nothing of the driver, so it cannot fail.
pub(crate) struct Handle<S>(Arc<Object<S>>);

/// An object that must outlive the one that holds it.
pub(crate) type KeepAlive = Arc<dyn Any + Send + Sync>;

struct Object<S> {
    reference: Reference,
    state: S,
}

/// Releases on drop, before its parent goes.
struct Reference {
    raw: *mut c_void,
    platform: Platform,
    release: unsafe fn(&Functions, *mut c_void) -> Result<()>,
    /// Whether the release must wait until no command waits on an unset user event.
    gated: bool,
    parent: Option<KeepAlive>,
}

// SAFETY: every OpenCL call is thread-safe but those that change a kernel, which `Kernel` guards.
unsafe impl Send for Reference {}
// SAFETY: as above.
unsafe impl Sync for Reference {}

impl Drop for Reference {
    #[inline]
    fn drop(&mut self) {
        if self.gated && gate::is_closed() {
            return gate::hold(Arc::new(Reference {
                gated: false,
                parent: self.parent.take(),
                ..*self
            }));
        }
        // SAFETY: this reference is ours, and is given up once. `Drop` has nobody to report to.
        let _ = unsafe { (self.release)(self.platform.functions(), self.raw) };
    }
}

/// What clbind keeps beside a handle.
pub(crate) trait State: Sized + Send + Sync + 'static {
    /// Whether all wrappers of one raw handle must find the same state.
    const UNIQUE: bool = false;
    /// Whether a release must wait until no command waits on an unset user event.
    const GATED: bool = true;

    /// Builds the state of an object that clbind did not create.
    ///
    /// # Safety
    /// `raw` must be a live object of the right kind on `platform`.
    unsafe fn adopt(platform: Platform, raw: *mut c_void) -> Result<Self>;

    /// What such an object must keep alive beyond its state.
    ///
    /// # Safety
    /// As for `adopt`.
    unsafe fn adopt_parent(_: Platform, _: *mut c_void) -> Result<Option<KeepAlive>> {
        Ok(None)
    }
}

impl State for () {
    #[inline]
    unsafe fn adopt(_: Platform, _: *mut c_void) -> Result<()> {
        Ok(())
    }
}

/// Objects with unique state. The references are weak, so this global releases nothing.
static LIVE: Mutex<Vec<Live>> = Mutex::new(Vec::new());

struct Live {
    key: Key,
    object: Weak<dyn Any + Send + Sync>,
}

/// The platform, the handle's address and the type of the state: handles of different kinds may be equal.
type Key = (Platform, usize, TypeId);

#[inline]
fn note_live(key: Key, object: KeepAlive) {
    let (entry, mut live) = (
        Live {
            key,
            object: Arc::downgrade(&object),
        },
        lock(&LIVE),
    );
    for old in &mut *live {
        if old.object.strong_count() == 0 {
            *old = entry;
            return;
        }
    }
    live.push(entry);
}

#[inline]
fn find_live(key: Key) -> Option<KeepAlive> {
    for live in &*lock(&LIVE) {
        if live.key == key
            && let Some(object) = live.object.upgrade()
        {
            return Some(object);
        }
    }
    None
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
    unsafe fn release(cl: &Functions, raw: *mut c_void) -> Result<()>;

    /// Takes over a reference, such as the one that a creating command returns.
    ///
    /// # Safety
    /// The caller must own a reference to `raw`, an object of this kind on `platform`.
    unsafe fn own(
        platform: Platform,
        raw: *mut c_void,
        parent: Option<KeepAlive>,
        state: Self::State,
    ) -> Self {
        let reference = Reference {
            raw,
            platform,
            release: Self::release,
            gated: Self::State::GATED,
            parent,
        };
        let object = Arc::new(Object { reference, state });
        if Self::State::UNIQUE {
            note_live(
                (platform, raw.addr(), TypeId::of::<Self::State>()),
                object.clone(),
            );
        }
        Self::wrap(Handle(object))
    }

    /// Adds a reference to an object that someone else owns.
    ///
    /// # Safety
    /// `raw` must be null, which is an error, or a live object of this kind on `platform`.
    unsafe fn share(platform: Platform, raw: *mut c_void) -> Result<Self> {
        if raw.is_null() {
            return refuse!(
                InvalidInput,
                "the {} handle is null",
                std::any::type_name::<Self>()
            );
        }
        if Self::State::UNIQUE
            && let Some(live) = find_live((platform, raw.addr(), TypeId::of::<Self::State>()))
            && let Ok(object) = live.downcast()
        {
            return Ok(Self::wrap(Handle(object)));
        }
        // SAFETY: the caller's promise; the retain makes the reference that `own` takes.
        unsafe {
            let state = Self::State::adopt(platform, raw)?;
            let parent = Self::State::adopt_parent(platform, raw)?;
            match Self::retain(platform.functions(), raw) {
                // Before OpenCL 1.2 devices are not counted.
                Err(error) if error.kind() != ErrorKind::Unsupported => Err(error),
                _ => Ok(Self::own(platform, raw, parent, state)),
            }
        }
    }
}

impl<S: State> Handle<S> {
    #[inline]
    pub(crate) fn raw(&self) -> *mut c_void {
        self.0.reference.raw
    }

    #[inline]
    pub(crate) fn platform(&self) -> Platform {
        self.0.reference.platform
    }

    #[inline]
    pub(crate) fn state(&self) -> &S {
        &self.0.state
    }

    /// Tells this wrapper and its clones from all others that are alive.
    #[inline]
    pub(crate) fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// Its own parent if it has one, so that objects made from each other form no chain.
    #[inline]
    pub(crate) fn as_root(&self) -> Option<KeepAlive> {
        self.0.reference.parent.clone().or(self.as_parent())
    }

    /// Whether no clone exists, and no object has it as its parent.
    #[inline]
    pub(crate) fn is_sole(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }

    #[inline]
    pub(crate) fn as_parent(&self) -> Option<KeepAlive> {
        Some(self.0.clone())
    }
}

impl<S> Clone for Handle<S> {
    #[inline]
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<S: State> PartialEq for Handle<S> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.raw() == other.raw() && self.platform() == other.platform()
    }
}

impl<S: State> Eq for Handle<S> {}

impl<S: State> std::hash::Hash for Handle<S> {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.raw().hash(hasher);
    }
}

impl<S: State> fmt::Debug for Handle<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Pointer::fmt(&self.raw(), f)
    }
}

/// Refuses to show one driver another's handle, which it would read through.
#[inline]
pub(crate) fn same_platform(expected: Platform, found: Platform, parameter: &str) -> Result<()> {
    if expected != found {
        return refuse!(ContextMismatch, "`{parameter}` belongs to another platform");
    }
    Ok(())
}

/// Locks without regard to poison: no lock of the crate is held across user code.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
