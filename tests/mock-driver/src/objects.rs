//! Handles, their reference counts and their end.

use std::sync::LazyLock;
use std::{iter, mem};

use clbind::sys::*;

use crate::commands::{Device, Kernel, Program};
use crate::entry::command;
use crate::generated::{COMMANDS, DISPATCH_ORDER};
use crate::memory::Memory;
use crate::schedule::{Event, Queue, Work};
use crate::state::{Callback, Outcome, State};
use crate::{Call, Version};

pub(crate) struct Object {
    pub c_type: &'static str,
    pub platform: usize,
    /// 0 for platforms and devices.
    pub context: usize,
    /// The application's references.
    pub references: u32,
    /// References of other objects and of commands that have not run.
    pub holds: u32,
    /// The objects that this one holds.
    pub parents: Vec<usize>,
    /// The call that made it; platforms and root devices have none, and are not counted.
    pub origin: Option<Call>,
    pub destructors: Vec<Callback>,
    pub body: Body,
    /// What the handle points at: the address of a dispatch table, for the ICD loader.
    head: Box<usize>,
}

pub(crate) enum Body {
    /// The call that made it says all there is to know.
    Plain,
    Platform(Vec<usize>),
    Device(Device),
    Context(Vec<usize>),
    Queue(Queue),
    Memory(Memory),
    Program(Program),
    Kernel(Kernel),
    Event(Event),
    CommandBuffer(Vec<Work>),
}

macro_rules! bodies {
    ($($method:ident: $variant:ident($body:ty) else $invalid:ident;)*) => {
        impl State {$(
            pub fn $method(&mut self, handle: usize) -> Outcome<&mut $body> {
                match self.objects.get_mut(&handle).map(|object| &mut object.body) {
                    Some(Body::$variant(body)) => Ok(body),
                    _ => Err($invalid),
                }
            }
        )*}
    };
}

bodies! {
    platform_devices: Platform(Vec<usize>) else CL_INVALID_PLATFORM;
    device: Device(Device) else CL_INVALID_DEVICE;
    context_devices: Context(Vec<usize>) else CL_INVALID_CONTEXT;
    queue: Queue(Queue) else CL_INVALID_COMMAND_QUEUE;
    memory: Memory(Memory) else CL_INVALID_MEM_OBJECT;
    program: Program(Program) else CL_INVALID_PROGRAM;
    kernel: Kernel(Kernel) else CL_INVALID_KERNEL;
    event: Event(Event) else CL_INVALID_EVENT;
    command_buffer: CommandBuffer(Vec<Work>) else CL_INVALID_COMMAND_BUFFER_KHR;
}

/// Whether the driver keeps objects of this C type: platforms, and all that can be retained.
pub(crate) fn is_handle_type(c_type: &str) -> bool {
    static RETAINED: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let retains = COMMANDS.iter().filter(|c| c.name.starts_with("clRetain"));
        retains.map(|command| command.parameters[0].1).collect()
    });
    c_type == "cl_platform_id" || RETAINED.contains(&c_type)
}

/// The handles that a call was given.
pub(crate) fn handles_of(call: &Call) -> Vec<usize> {
    let arguments = call.arguments.iter();
    let handles = arguments.filter(|argument| argument.handle_type().is_some());
    let each = handles.flat_map(|argument| match argument.is_handle_list() {
        true => argument.items.clone(),
        false => vec![argument.value as usize],
    });
    each.filter(|&handle| handle != 0).collect()
}

fn dispatch_table(platform: usize, version: Version) -> usize {
    let slots = DISPATCH_ORDER.iter().map(|name| match command(name) {
        Some(command) if command.since <= Some(version) => command.entries[platform] as usize,
        _ => 0,
    });
    // A newer loader may know more slots than the registry does.
    let table: Vec<_> = slots.chain(iter::repeat_n(0, 64)).collect();
    table.leak().as_ptr() as usize
}

impl State {
    /// Makes an object that holds `parents`, and belongs to their platform and context.
    pub fn create(
        &mut self,
        origin: Option<&Call>,
        c_type: &'static str,
        parents: Vec<usize>,
        body: Body,
    ) -> usize {
        let mut inherited = parents.iter().map(|parent| &self.objects[parent]);
        let (platform, table) = match inherited.clone().next() {
            Some(parent) => (parent.platform, *parent.head),
            None => {
                let index = self.platforms.len();
                let version = self.config.platforms[index].version;
                (index, dispatch_table(index, version))
            }
        };
        let head = Box::new(table);
        let handle = match self.config.small_handles {
            true => self.objects.len() + 1,
            false => &raw const *head as usize,
        };
        let context = match inherited.find(|parent| parent.context != 0) {
            _ if c_type == "cl_context" => handle,
            parent => parent.map_or(0, |parent| parent.context),
        };
        self.hold(&parents);
        let object = Object {
            c_type,
            platform,
            context,
            references: 1,
            holds: 0,
            parents,
            origin: origin.cloned(),
            destructors: Vec::new(),
            body,
            head,
        };
        self.objects.insert(handle, object);
        handle
    }

    pub fn object(&mut self, handle: usize) -> &mut Object {
        self.objects.get_mut(&handle).expect("a checked handle")
    }

    /// The call that made an object.
    pub fn origin(&self, handle: usize) -> &Call {
        let origin = self.objects[&handle].origin.as_ref();
        origin.expect("a counted object")
    }

    pub fn version_of(&self, handle: usize) -> Version {
        self.config.platforms[self.objects[&handle].platform].version
    }

    /// The object behind a handle that `command` was given, or a fault.
    pub fn usable(&mut self, command: &str, c_type: &str, handle: usize) -> Outcome<&Object> {
        // A getter may give a handle that only its children keep alive, to query or to retain.
        let borrows = command.starts_with("clRetain") || command.starts_with("clGet");
        let problem = match self.objects.get(&handle) {
            Some(object) if object.c_type != c_type => "is of another type",
            Some(object) if object.references > 0 || (borrows && object.holds > 0) => {
                return Ok(&self.objects[&handle]);
            }
            Some(_) if command.starts_with("clRelease") => "was released twice",
            Some(_) => "was used after its release",
            None => "is no handle",
        };
        self.fault(format!("{command}: {c_type} {handle:#x} {problem}"));
        Err(CL_INVALID_VALUE)
    }

    pub fn retain(&mut self, handle: usize) {
        let object = self.object(handle);
        object.references += u32::from(object.origin.is_some());
    }

    pub fn release(&mut self, handle: usize) {
        self.check_release(handle);
        self.flush(handle);
        let object = self.object(handle);
        object.references -= u32::from(object.origin.is_some());
        self.destroy_if_unused(handle);
    }

    pub fn hold(&mut self, handles: &[usize]) {
        for &handle in handles {
            self.object(handle).holds += 1;
        }
    }

    pub fn let_go(&mut self, handles: &[usize]) {
        for &handle in handles {
            self.object(handle).holds -= 1;
            self.destroy_if_unused(handle);
        }
    }

    fn destroy_if_unused(&mut self, handle: usize) {
        let object = self.object(handle);
        if object.references > 0 || object.holds > 0 {
            return;
        }
        object.body = Body::Plain;
        let destructors = mem::take(&mut object.destructors);
        let parents = mem::take(&mut object.parents);
        self.callbacks.extend(destructors.into_iter().rev());
        self.let_go(&parents);
    }

    /// The objects and allocations that the application has not given back.
    pub fn live(&self) -> Vec<String> {
        let objects = self.objects.values().filter(|object| object.references > 0);
        let objects = objects.filter_map(|object| {
            let maker = object.origin.as_ref()?.command;
            Some(format!("{} from {maker}", object.c_type))
        });
        let blocks = self.allocations.values();
        let blocks = blocks.map(|block| format!("memory from {}", block.origin.command));
        objects.chain(blocks).collect()
    }
}
