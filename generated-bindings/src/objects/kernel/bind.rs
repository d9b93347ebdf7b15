//! Checking a launch's arguments against a kernel's parameters, and handing them to the driver.

use super::Kernel;
use super::argument::{Arg, ArgType, Class, Value};
use super::range::Work;
use crate::objects::image::Kind;
use crate::objects::memory::Location;
use crate::objects::order::Access;
use crate::objects::support::convert::allocation_size;
use crate::objects::support::functions_ref::FunctionsRef;
use crate::raw::error::refuse;
use crate::{Error, Queue, Result};

impl Kernel {
    /// Checks a launch on `queue`, and gives its complete work, whose global size may lie in `rounded`.
    pub(crate) fn check<'a>(
        &'a self,
        queue: &Queue,
        work: Work<'a>,
        rounded: &'a mut [usize; 3],
        arguments: &[Arg<'_>],
    ) -> Result<Work<'a>> {
        let name = &self.name;
        queue
            .cached_context()
            .check_same(self.program.cached_context(), "the kernel")?;
        let limits = self.limits_on(queue.cached_device());
        let work = work.complete(&limits.required_size, rounded);
        if let Some((kind, flaw)) = work.flaw() {
            return Err(Error::new(
                kind,
                format_args!("kernel `{name}` cannot run {work}: {flaw}"),
            ));
        }
        if !self.has_accepted(arguments) {
            self.check_types(arguments)?;
        }
        if self.crashes_on_buffer_image(arguments) {
            return refuse!(
                Unsupported,
                "kernel `{name}`: this driver crashes if a 1D buffer image is the only buffer or image of a launch"
            );
        }
        if !work.is_empty() {
            self.check_limits(limits, work.local, arguments)?;
        }
        Ok(work)
    }

    /// The complete work, if it is not empty and [`check`](Self::check) is known to pass. This builds no
    /// error, so that the compiler can keep the arguments in registers.
    #[inline(always)]
    pub(super) fn check_quickly<'a>(
        &'a self,
        queue: &Queue,
        work: Work<'a>,
        rounded: &'a mut [usize; 3],
        arguments: &[Arg<'_>],
    ) -> Option<Work<'a>> {
        let limits = self.limits_on(queue.cached_device());
        let work = work.complete(&limits.required_size, rounded);
        let passes = queue
            .cached_context()
            .0
            .is(&self.program.cached_context().0)
            && self.arguments.has_admitted(queue.timeline())
            && !work.is_empty()
            && work.flaw().is_none()
            && self.has_accepted(arguments)
            && !self.crashes_on_buffer_image(arguments)
            && !self.needs_svm_copy(arguments)
            && limits.excess(work.local, arguments).is_none();
        if passes { Some(work) } else { None }
    }

    /// Sets `arguments` for a call on `queue` other than a launch. They stay set until the result is dropped.
    ///
    /// # Safety
    /// The arguments must have passed `check`, and fit the parameters where they cannot be checked.
    #[cfg(any(feature = "cl31", feature = "cl_khr_command_buffer"))]
    #[inline]
    pub(crate) unsafe fn bind(
        &self,
        queue: &Queue,
        arguments: &[Arg<'_>],
    ) -> Result<crate::objects::order::BiasedGuard<'_>> {
        let order = queue.cached_context().order();
        for access in &self.accesses(arguments) {
            access.tracker.check_context(order)?;
        }
        let mut refused = None;
        let guard = self.arguments.lock();
        // SAFETY: the arguments fit, the memory is of this context, and the guard keeps other threads out.
        match unsafe { self.set(order.cl, arguments, &mut refused) } {
            Ok(()) => Ok(guard),
            Err(error) => Err(self.blame(error, refused.unwrap_or(0), arguments)),
        }
    }

    /// Whether each argument has the type that its parameter last accepted.
    #[inline(always)]
    fn has_accepted(&self, arguments: &[Arg<'_>]) -> bool {
        let mut is_accepted = arguments.len() == self.parameters.len();
        let mut index = 0;
        while is_accepted && index < arguments.len() {
            is_accepted = self.parameters[index].has_accepted(arguments[index].of);
            index += 1;
        }
        is_accepted
    }

    #[cold]
    fn check_types(&self, arguments: &[Arg<'_>]) -> Result<()> {
        let name = &self.name;
        let expected = self.parameters.len();
        let given = arguments.len();
        if given != expected {
            let mut list = Vec::new();
            for parameter in &self.parameters {
                if let Some(declared) = &parameter.declared {
                    list.push(
                        format!("{declared} {}", declared.name)
                            .trim_ascii_end()
                            .to_owned(),
                    );
                }
            }
            let list = if list.is_empty() {
                String::new()
            } else {
                format!(" ({})", list.join(", "))
            };
            return refuse!(
                KernelArgument,
                "kernel `{name}` takes {expected} arguments{list}, but got {given}"
            );
        }
        for (index, (argument, parameter)) in arguments.iter().zip(&self.parameters).enumerate() {
            if argument.of.class == Class::Value && argument.of.size == 0 {
                return refuse!(
                    KernelArgument,
                    "kernel `{name}`: argument {index} has 0 bytes"
                );
            }
            if !parameter.has_accepted(argument.of)
                && let Some(declared) = &parameter.declared
                && !declared.accepts(argument.of)
            {
                return refuse!(
                    KernelArgument,
                    "kernel `{name}`: {} is `{declared}`, but got {}",
                    parameter.label(index),
                    argument.of
                );
            }
            if matches!(argument.of.class, Class::Image(_) | Class::Sampler)
                && self
                    .program
                    .cached_context()
                    .quirks()
                    .typedef_hides_image_or_sampler
                && parameter.is_named_otherwise
            {
                return refuse!(
                    Unsupported,
                    "kernel `{name}`: this driver mishandles an image or sampler that is declared through a typedef, as {} is; write its type out, or use a macro",
                    parameter.label(index)
                );
            }
            parameter.accept(argument.of);
        }
        Ok(())
    }

    /// What a launch does to the memory of the argument at `index`, if that has any. It writes unless the
    /// memory's flags rule that out, or else both the borrow and the declaration do.
    #[inline(always)]
    pub(super) fn access<'a>(&self, arguments: &[Arg<'a>], index: usize) -> Option<Access<'a>> {
        let argument = &arguments[index];
        let access = argument.access?;
        let writes =
            !argument.is_read_only && (access.writes() || !self.parameters[index].read_only);
        Some(access.tracker.access(writes))
    }

    pub(crate) fn accesses<'a>(&self, arguments: &[Arg<'a>]) -> Vec<Access<'a>> {
        let mut accesses = Vec::new();
        for index in 0..arguments.len() {
            if let Some(access) = self.access(arguments, index) {
                accesses.push(access);
            }
        }
        accesses
    }

    /// Hands the arguments to the driver. If that refuses one, its index goes into `refused`.
    ///
    /// # Safety
    /// The arguments must have passed `check`, and their memory be of the kernel's context. The
    /// caller must hold the lock on the kernel's arguments.
    #[inline(always)]
    pub(super) unsafe fn set(
        &self,
        cl: FunctionsRef,
        arguments: &[Arg<'_>],
        refused: &mut Option<u32>,
    ) -> Result<()> {
        let raw = self.0.raw();
        for index in 0..arguments.len() as u32 {
            let argument = &arguments[index as usize];
            let handle;
            // SAFETY: the argument has been checked, each size is its value's, and the lock keeps other threads out.
            let set = unsafe {
                let (size, value) = match argument.value {
                    Value::Bytes(bytes) if !matches!(argument.of.class, Class::Bytes) => {
                        (bytes.len(), bytes.as_ptr().cast())
                    }
                    Value::Memory(Location {
                        raw,
                        pointer_calls: None,
                    }) => {
                        handle = raw;
                        (size_of_val(&handle), (&raw const handle).cast())
                    }
                    _ => (0, std::ptr::null()),
                };
                match size {
                    0 => self.set_rarer(cl, index, argument.value, argument.of),
                    _ => cl.clSetKernelArg(raw, index, size, value),
                }
            };
            if let Err(error) = set {
                *refused = Some(index);
                return Err(error);
            }
        }
        Ok(())
    }

    /// Sets an argument that is neither a plain value nor a memory object. Without these kinds, the loop
    /// in `set` is small enough for the compiler to unroll.
    ///
    /// # Safety
    /// As for [`set`](Self::set).
    #[inline(never)]
    unsafe fn set_rarer(
        &self,
        cl: FunctionsRef,
        index: u32,
        value: Value<'_>,
        of: &ArgType,
    ) -> Result<()> {
        let raw = self.0.raw();
        // SAFETY: the argument has been checked, each size is its value's, and the lock keeps other threads out.
        unsafe {
            match value {
                Value::Bytes(bytes) => {
                    self.parameters[index as usize].check_size(bytes.len())?;
                    cl.clSetKernelArg(raw, index, bytes.len(), bytes.as_ptr().cast())
                }
                Value::Memory(Location {
                    raw: address,
                    pointer_calls: Some(calls),
                }) => (calls.set_kernel_arg)(cl, raw, index, address),
                Value::Memory(Location { raw: handle, .. }) | Value::Handle(handle, _) => {
                    if let Value::Handle(_, context) = value {
                        self.program.cached_context().check_same(context, "it")?;
                    }
                    cl.clSetKernelArg(raw, index, size_of_val(&handle), (&raw const handle).cast())
                }
                Value::Local(len) => {
                    cl.clSetKernelArg(raw, index, allocation_size(len, of.size)?, std::ptr::null())
                }
            }
        }
    }

    #[inline(always)]
    fn crashes_on_buffer_image(&self, arguments: &[Arg<'_>]) -> bool {
        let mut objects = 0;
        let mut has_buffer_image = false;
        for argument in arguments {
            if let Value::Memory(memory) = argument.value {
                objects += usize::from(memory.pointer_calls.is_none() && !memory.raw.is_null());
                has_buffer_image |= matches!(argument.of.class, Class::Image(Kind::LineInBuffer));
            }
        }
        has_buffer_image
            && objects == 1
            && self
                .program
                .cached_context()
                .quirks()
                .buffer_image_argument_crashes
    }

    /// Names the argument at `index`, which has been refused.
    #[cold]
    pub(super) fn blame(&self, mut error: Error, index: u32, arguments: &[Arg<'_>]) -> Error {
        let Some(argument) = arguments.get(index as usize) else {
            return error;
        };
        let given = argument.of;
        let details = self.describe_refused(argument);
        let declared = self.parameters[index as usize].declared.as_ref();
        let declared = declared.map_or(String::new(), |declared| {
            format!(" (`{declared} {}`)", declared.name)
        });
        error.0.message = format!(
            "kernel `{}`: argument {index}{declared} got {given}{details}, but {error}",
            self.name
        );
        error
    }
}
