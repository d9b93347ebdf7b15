//! Finds clbind's state for a raw handle, such as one that a getter returns.

use super::handle::KeepAlive;
use super::platform::Platform;
use super::sync::lock;
use std::any::{Any, TypeId};
use std::ffi::c_void;
use std::sync::{Arc, Mutex, Weak};

/// Identifies an object. Some drivers give equal handles to objects of different kinds.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Key {
    address: usize,
    platform: Platform,
    state: TypeId,
}

impl Key {
    pub(super) fn new<S: 'static>(platform: Platform, raw: *mut c_void) -> Self {
        Self {
            address: raw.addr(),
            platform,
            state: TypeId::of::<S>(),
        }
    }
}

struct Entry {
    key: Key,
    /// Weak, so that this global never releases an object.
    object: Weak<dyn Any + Send + Sync>,
}

/// Sorted by address. The entries are boxed so that an insertion or a removal moves few bytes.
#[allow(clippy::vec_box)]
static ENTRIES: Mutex<Vec<Box<Entry>>> = Mutex::new(Vec::new());

/// The position of the entry for `key`, or else the position where it belongs.
fn search(entries: &[Box<Entry>], key: Key) -> Result<usize, usize> {
    let mut index = entries.partition_point(|entry| entry.key.address < key.address);
    while index < entries.len() && entries[index].key.address == key.address {
        if entries[index].key == key {
            return Ok(index);
        }
        index += 1;
    }
    Err(index)
}

pub(super) fn find(key: Key) -> Option<KeepAlive> {
    let entries = lock(&ENTRIES);
    entries[search(&entries, key).ok()?].object.upgrade()
}

/// The live objects whose state has this type.
#[cfg(target_os = "linux")]
pub(super) fn all(state: TypeId) -> Vec<KeepAlive> {
    let mut objects = Vec::new();
    for entry in &*lock(&ENTRIES) {
        if entry.key.state == state
            && let Some(object) = entry.object.upgrade()
        {
            objects.push(object);
        }
    }
    objects
}

/// Registers `object`, unless a live object already has this key.
pub(super) fn insert(key: Key, object: KeepAlive) {
    let mut entries = lock(&ENTRIES);
    let object = Arc::downgrade(&object);
    match search(&entries, key) {
        Ok(index) if entries[index].object.strong_count() > 0 => {}
        Ok(index) => entries[index].object = object,
        Err(index) => entries.insert(index, Box::new(Entry { key, object })),
    }
}

/// Removes the entry of an object that is being dropped, unless a newer object has taken it over.
pub(super) fn remove(key: Key) {
    let mut entries = lock(&ENTRIES);
    if let Ok(index) = search(&entries, key)
        && entries[index].object.strong_count() == 0
    {
        entries.remove(index);
    }
}

/// Lets [`find`] return an object for a further raw handle, until this is dropped.
pub(crate) struct Alias(Key);

impl Alias {
    /// `S` is the type of `object`'s state.
    pub(crate) fn new<S: 'static>(platform: Platform, raw: *mut c_void, object: KeepAlive) -> Self {
        let key = Key::new::<S>(platform, raw);
        insert(key, object);
        Self(key)
    }
}

impl Drop for Alias {
    #[inline]
    fn drop(&mut self) {
        let mut entries = lock(&ENTRIES);
        if let Ok(index) = search(&entries, self.0) {
            entries.remove(index);
        }
    }
}
