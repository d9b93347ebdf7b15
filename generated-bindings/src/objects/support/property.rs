//! The storage behind the generated property lists.

/// Keys with their values, in C's form: one array that ends with a zero.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct List<T> {
    slots: Vec<T>,
    /// The length of each entry, key included, since a value can be a list of its own.
    lengths: Vec<usize>,
}

impl<T: Copy + Default + PartialEq> List<T> {
    /// Sets `key`, replacing what it had: drivers refuse a key that comes twice. An inline list's
    /// `values` include its own terminator.
    pub(crate) fn set(&mut self, key: T, values: &[T]) {
        self.slots.pop();
        if let Some((index, start)) = self.find(key) {
            self.slots.drain(start..start + self.lengths.remove(index));
        }
        self.slots.push(key);
        self.slots.extend_from_slice(values);
        self.slots.push(T::default());
        self.lengths.push(1 + values.len());
    }

    /// The entry's number and its first slot.
    fn find(&self, key: T) -> Option<(usize, usize)> {
        let mut start = 0;
        for (index, length) in self.lengths.iter().enumerate() {
            if self.slots[start] == key {
                return Some((index, start));
            }
            start += length;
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
