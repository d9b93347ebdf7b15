//! The storage behind the generated property lists.

use super::check::check_defined;
use crate::Result;
use std::fmt;

/// Keys with their values, in C's form: one array that ends with a zero.
#[derive(Clone, Default)]
pub(crate) struct List<T> {
    slots: Vec<T>,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
struct Entry {
    /// The slots that it takes, key included, since a value can be a list of its own.
    length: usize,
    key: Key,
    has_defined_value: bool,
}

/// What the registry says of a key. Both parts are empty for a key that was set by its number.
#[derive(Clone, Copy, Default)]
struct Key {
    name: &'static str,
    /// The extensions that have the key. Empty if core OpenCL has it.
    extensions: &'static [&'static str],
}

impl<T: Copy + Default + PartialEq + fmt::LowerHex> List<T> {
    /// Sets `key`, replacing what it had: drivers refuse a key that comes twice. An inline list's
    /// `values` include its own terminator.
    pub(crate) fn set(&mut self, key: T, values: &[T]) {
        self.slots.pop();
        if let Some((index, start)) = self.find(key) {
            let length = self.entries.remove(index).length;
            self.slots.drain(start..start + length);
        }
        self.slots.push(key);
        self.slots.extend_from_slice(values);
        self.slots.push(T::default());
        self.entries.push(Entry {
            length: 1 + values.len(),
            key: Key::default(),
            has_defined_value: true,
        });
    }

    /// Notes what the key that was set last is called, and which extensions have it.
    pub(crate) fn describe(&mut self, name: &'static str, extensions: &'static [&'static str]) {
        if let [.., entry] = &mut self.entries[..] {
            entry.key = Key { name, extensions };
        }
    }

    /// Notes whether the value that was set last is defined. A setter cannot fail, so `check` reports it.
    #[inline]
    #[allow(dead_code, reason = "no key of OpenCL 1.1 takes an enum")]
    pub(crate) fn note_defined(&mut self, is_defined: bool) {
        if let [.., entry] = &mut self.entries[..] {
            entry.has_defined_value = is_defined;
        }
    }

    /// Refuses a list with an enum or flags that no version or extension defines.
    pub(crate) fn check(&self) -> Result<()> {
        let mut start = 0;
        for entry in &self.entries {
            if !entry.has_defined_value {
                let value = self.slots[start + 1];
                check_defined(false, &format_args!("{value:#x}"), entry.key.name)?;
            }
            start += entry.length;
        }
        Ok(())
    }

    /// The entry's number and its first slot.
    fn find(&self, key: T) -> Option<(usize, usize)> {
        let mut start = 0;
        for (index, entry) in self.entries.iter().enumerate() {
            if self.slots[start] == key {
                return Some((index, start));
            }
            start += entry.length;
        }
        None
    }

    /// The terminated list, or nothing if no key is set.
    pub(crate) fn as_raw(&self) -> &[T] {
        &self.slots
    }

    /// The terminated list, or null if no key is set.
    pub(crate) fn as_ptr(&self) -> *const T {
        crate::objects::support::convert::pointer_or_null(&self.slots)
    }
}

impl<T> List<T> {
    /// Gives `visit` each key's name and extensions.
    pub(crate) fn for_each_key(&self, visit: &mut dyn FnMut(&str, &[&str])) {
        for Entry { key, .. } in &self.entries {
            visit(key.name, key.extensions);
        }
    }
}

impl<T: PartialEq> PartialEq for List<T> {
    fn eq(&self, other: &Self) -> bool {
        self.slots == other.slots
    }
}

impl<T: Eq> Eq for List<T> {}

impl<T: fmt::Debug> fmt::Debug for List<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.slots.fmt(f)
    }
}
