//! A call and its arguments, which behaviours and tests alike read by the registry's names.

use std::ffi::CStr;
use std::{ptr, slice};

use clbind::sys::cl_int;

use crate::Version;
use crate::objects::is_handle_type;

/// A command of the registry.
pub(crate) struct Command {
    pub name: &'static str,
    /// The core version that has it, if one does.
    pub since: Option<Version>,
    pub returns: &'static str,
    /// Name and C type.
    pub parameters: &'static [(&'static str, &'static str)],
    /// Its entry for each platform.
    pub entries: [*const (); 2],
}

// SAFETY: the only pointers are addresses of functions.
unsafe impl Sync for Command {}

/// One call that the driver received.
#[derive(Clone, Debug)]
pub struct Call {
    /// The command's C name.
    pub command: &'static str,
    /// The index of the platform whose function was called.
    pub platform: usize,
    /// In the order of the parameters.
    pub arguments: Vec<Argument>,
    /// The error code that it gave.
    pub status: cl_int,
    /// The handle or pointer that it returned, or 0.
    pub returned: usize,
}

/// One argument of a [`Call`].
#[derive(Clone, Debug)]
pub struct Argument {
    /// The parameter's name in the registry.
    pub name: &'static str,
    /// The parameter's type, such as `const cl_event*`.
    pub c_type: &'static str,
    /// The bits that were passed, zero-extended.
    pub value: u64,
    /// What it pointed at, for handle lists, property lists, origins, regions and work sizes.
    pub items: Vec<usize>,
    /// What it pointed at, for a string.
    pub text: Option<String>,
}

impl Argument {
    /// The type of the handles that this argument passes in, singly or as a list.
    pub(crate) fn handle_type(&self) -> Option<&'static str> {
        let listed = match self.c_type.strip_prefix("const ") {
            None if self.name != "queues" => None,
            unqualified => unqualified.unwrap_or(self.c_type).strip_suffix('*'),
        };
        Some(listed.unwrap_or(self.c_type)).filter(|name| is_handle_type(name))
    }

    pub(crate) fn is_handle_list(&self) -> bool {
        self.c_type.ends_with('*') && self.handle_type().is_some()
    }
}

impl Call {
    pub(crate) fn new(command: &Command, platform: usize, values: &[u64], shallow: bool) -> Self {
        let arguments = command.parameters.iter().zip(values);
        let mut call = Self {
            command: command.name,
            platform,
            arguments: arguments
                .map(|(&(name, c_type), &value)| Argument {
                    name,
                    c_type,
                    value,
                    items: Vec::new(),
                    text: None,
                })
                .collect(),
            status: 0,
            returned: 0,
        };
        for (index, &value) in values.iter().enumerate() {
            if value != 0 && (!shallow || call.arguments[index].is_handle_list()) {
                call.copy_pointee(index);
            }
        }
        call
    }

    fn copy_pointee(&mut self, index: usize) {
        let argument = &self.arguments[index];
        let (name, c_type, address) = (argument.name, argument.c_type, argument.value as usize);
        self.arguments[index].items = if argument.is_handle_list() {
            read_list(address, self.list_length(index))
        } else if c_type == "const char*" {
            self.arguments[index].text = Some(read_text(address));
            return;
        } else if c_type.starts_with("const cl_") && c_type.contains("_propert") {
            read_properties(address)
        } else if c_type != "const size_t*" {
            return;
        } else if name.contains("_work_") {
            read_list(address, self.get("work_dim").min(3))
        } else if name.ends_with("origin") || name == "region" {
            read_list(address, 3)
        } else {
            return;
        };
    }

    /// The count that belongs to the list at `index`: the nearest before it, else the next.
    pub(crate) fn list_length(&self, index: usize) -> usize {
        let (before, after) = self.arguments.split_at(index);
        let mut nearest_first = before.iter().rev().chain(after);
        let count = nearest_first.find(|argument| argument.name.starts_with("num_"));
        count.map_or(0, |count| count.value as usize)
    }

    /// The argument of this name, or of one of several written `a|b`, if the command has it.
    pub fn find(&self, names: &str) -> Option<&Argument> {
        let named = |argument: &&Argument| names.split('|').any(|name| name == argument.name);
        self.arguments.iter().find(named)
    }

    /// As [`find`](Self::find), but the command must have it.
    #[track_caller]
    pub fn argument(&self, names: &str) -> &Argument {
        let found = self.find(names);
        found.unwrap_or_else(|| panic!("{} has no parameter {names}", self.command))
    }

    /// An argument as a number, handle or address.
    #[track_caller]
    pub fn get(&self, names: &str) -> usize {
        self.argument(names).value as usize
    }

    /// An argument's [`items`](Argument::items).
    #[track_caller]
    pub fn items(&self, names: &str) -> &[usize] {
        &self.argument(names).items
    }

    /// A string argument; empty for null.
    #[track_caller]
    pub fn text(&self, names: &str) -> &str {
        self.argument(names).text.as_deref().unwrap_or("")
    }

    /// An argument that only some of the commands sharing a behaviour have; otherwise 0.
    pub(crate) fn optional(&self, names: &str) -> usize {
        self.find(names).map_or(0, |found| found.value as usize)
    }

    /// The items of an argument that only some commands have.
    pub(crate) fn optional_items(&self, names: &str) -> &[usize] {
        self.find(names).map_or(&[], |found| &found.items)
    }

    /// The value of a key in the call's property list.
    pub(crate) fn property(&self, key: impl TryInto<usize>) -> Option<usize> {
        let key = key.try_into().ok()?;
        let list = self.optional_items("properties|sampler_properties");
        let mut pairs = list.chunks_exact(2);
        pairs.find(|pair| pair[0] == key).map(|pair| pair[1])
    }

    /// Stores a result through an output argument, unless that is absent or null.
    pub(crate) fn put<T: Copy>(&self, names: &str, value: T) {
        write_list(self.optional(names), &[value]);
    }
}

// A driver can only take the caller's word for a pointer. Valgrind checks that word, which is the
// point of reading and writing exactly what a real driver would.

pub(crate) fn read_list<T: Copy>(address: usize, count: usize) -> Vec<T> {
    if address == 0 {
        return Vec::new();
    }
    // SAFETY: the OpenCL caller promises `count` aligned elements.
    unsafe { slice::from_raw_parts(address as *const T, count) }.to_vec()
}

pub(crate) fn read<T: Copy>(address: usize) -> T {
    read_list(address, 1)[0]
}

pub(crate) fn read_text(address: usize) -> String {
    // SAFETY: the OpenCL caller promises a terminated string.
    let text = unsafe { CStr::from_ptr(address as *const _) };
    text.to_string_lossy().into_owned()
}

pub(crate) fn write_list<T: Copy>(address: usize, items: &[T]) {
    if address != 0 {
        copy(items.as_ptr() as usize, address, size_of_val(items));
    }
}

pub(crate) fn copy(from: usize, to: usize, bytes: usize) {
    // SAFETY: each end is storage of the driver's whose range was checked, or the caller's promise.
    unsafe { ptr::copy(from as *const u8, to as *mut u8, bytes) }
}

/// Key and value pairs, with the terminator.
fn read_properties(address: usize) -> Vec<usize> {
    let mut keys = (0..).step_by(2);
    let end = keys.find(|index| read::<usize>(address + index * size_of::<usize>()) == 0);
    read_list(address, end.unwrap_or(0) + 1)
}
