//! Passes a context's diagnostics to a closure on the callback thread.

use super::callback;
use crate::Result;
use crate::objects::support::sync::lock;
use std::ffi::{CStr, c_char, c_void};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Weak};

pub(crate) type OnMessage = Box<dyn Fn(&str) + Send + Sync>;

/// The `pfn_notify` of `clCreateContext`.
pub(crate) type Notify =
    Option<unsafe extern "system" fn(*const c_char, *const c_void, usize, *mut c_void)>;

/// A driver may call after the context's release, so it gets a key of this list instead of a pointer.
static CLOSURES: Mutex<Vec<(usize, Weak<OnMessage>)>> = Mutex::new(Vec::new());

/// A closure that receives diagnostics until this is dropped.
pub(crate) struct Listener {
    key: usize,
    /// Stored, so that only a program that listens compiles the function.
    notify: Notify,
    _closure: Arc<OnMessage>,
}

impl Listener {
    #[inline]
    pub(crate) fn new(closure: OnMessage) -> Result<Self> {
        static NEXT_KEY: AtomicUsize = AtomicUsize::new(1);
        callback::start()?;
        let closure = Arc::new(closure);
        let key = NEXT_KEY.fetch_add(1, Ordering::Relaxed);
        let mut closures = lock(&CLOSURES);
        closures.retain(|(_, other)| other.strong_count() > 0);
        closures.push((key, Arc::downgrade(&closure)));
        Ok(Self {
            key,
            notify: Some(notify),
            _closure: closure,
        })
    }

    /// The callback and its data, as `clCreateContext` takes them.
    #[inline]
    pub(crate) fn as_raw(&self) -> (Notify, *mut c_void) {
        (self.notify, std::ptr::without_provenance_mut(self.key))
    }
}

#[inline]
unsafe extern "system" fn notify(
    text: *const c_char,
    details: *const c_void,
    _: usize,
    key: *mut c_void,
) {
    // One driver passes the user's data in the place of the details.
    let key = if key.is_null() { details } else { key };
    let closure = lock(&CLOSURES)
        .iter()
        .find(|(other, _)| *other == key.addr())
        .and_then(|(_, closure)| closure.upgrade());
    if let Some(closure) = closure {
        let text = if text.is_null() {
            c""
        } else {
            // SAFETY: the driver passes a C string that is valid during the call.
            unsafe { CStr::from_ptr(text) }
        };
        let text = text.to_string_lossy().into_owned();
        callback::post(Box::new(move || closure(&text)));
    }
}
