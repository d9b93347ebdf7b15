//! Checking a launch's arguments against a kernel's parameters, and handing them to the driver.

use super::Kernel;
use super::argument::{Arg, Class, Value};
use crate::objects::image::Kind;
use crate::objects::order::{Access, SpinGuard};
use crate::objects::support::convert::allocation_size;
use crate::objects::support::functions_ref::FunctionsRef;
use crate::raw::error::refuse;
use crate::{Context, Error, Result};

/// The driver keeps one set of arguments for each kernel. They are the holder's until this is dropped.
pub(crate) type ArgumentsGuard<'a> = SpinGuard<'a, bool>;

impl Kernel {
    /// Checks and sets `arguments` for a call on `queue` other than a launch.
    ///
    /// # Safety
    /// Where they cannot be checked, the arguments must fit the parameters.
    #[cfg(any(feature = "cl31", feature = "cl_khr_command_buffer"))]
    #[inline]
    pub(crate) unsafe fn bind(
        &self,
        queue: &crate::Queue,
        work: super::range::Work<'_>,
        arguments: &[Arg<'_>],
    ) -> Result<ArgumentsGuard<'_>> {
        let context = queue.cached_context();
        self.check(context, arguments)?;
        self.check_limits(queue.cached_device(), work.local, arguments)?;
        for access in self.accesses(arguments) {
            access.tracker.check_context(context.order())?;
        }
        // SAFETY: the arguments fit, and the memory is of this context.
        unsafe { self.set(context.order().cl, arguments) }
    }

    #[inline(always)]
    pub(super) fn check(&self, context: &Context, arguments: &[Arg<'_>]) -> Result<()> {
        context.check_same(self.program.cached_context(), "the kernel")?;
        let mut is_accepted = arguments.len() == self.parameters.len();
        let mut index = 0;
        while is_accepted && index < arguments.len() {
            is_accepted = self.parameters[index].has_accepted(arguments[index].of);
            index += 1;
        }
        if is_accepted {
            Ok(())
        } else {
            self.check_types(arguments)
        }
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
            // Two call sites can have different addresses for one type, so the types are compared too.
            if !parameter
                .accepted()
                .is_some_and(|of| of.is_same(argument.of))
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
            parameter.accept(argument.of);
        }
        Ok(())
    }

    /// What a launch does to its arguments' memory. It writes unless the memory's flags rule that out,
    /// or else both the borrow and the declaration do.
    #[inline(always)]
    pub(crate) fn accesses<'a>(
        &self,
        arguments: &[Arg<'a>],
    ) -> impl Iterator<Item = Access<'a>> + Clone {
        arguments
            .iter()
            .zip(&self.parameters)
            .filter_map(|(argument, parameter)| {
                let access = argument.access?;
                let writes = !argument.is_read_only && (access.writes() || !parameter.read_only);
                Some(access.tracker.access(writes))
            })
    }

    /// # Safety
    /// The arguments must have passed `check`, and their memory be of the kernel's context.
    #[inline(always)]
    pub(super) unsafe fn set(
        &self,
        cl: FunctionsRef,
        arguments: &[Arg<'_>],
    ) -> Result<ArgumentsGuard<'_>> {
        let mut has_arguments = self.has_arguments.lock();
        *has_arguments = true;
        let raw = self.as_raw();
        for (index, argument) in (0..).zip(arguments) {
            // SAFETY: the arguments have been checked, each size is its value's, and the lock keeps other threads out.
            let set = unsafe {
                match argument.value {
                    Value::Bytes(bytes) if argument.of.class == Class::Bytes => self.parameters
                        [index as usize]
                        .check_size(bytes.len())
                        .and_then(|()| {
                            cl.clSetKernelArg(raw, index, bytes.len(), bytes.as_ptr().cast())
                        }),
                    Value::Bytes(bytes) => {
                        cl.clSetKernelArg(raw, index, bytes.len(), bytes.as_ptr().cast())
                    }
                    Value::Memory(_)
                        if argument.of.class == Class::Image(Kind::LineInBuffer)
                            && self.crashes_on_buffer_image(arguments) =>
                    {
                        refuse!(
                            Unsupported,
                            "this driver crashes if a 1D buffer image is the only buffer or image of a launch"
                        )
                    }
                    Value::Memory(memory) => match memory.pointer_calls {
                        Some(calls) => (calls.set_kernel_arg)(cl, raw, index, memory.raw),
                        None => cl.clSetKernelArg(
                            raw,
                            index,
                            size_of_val(&memory.raw),
                            (&raw const memory.raw).cast(),
                        ),
                    },
                    Value::Handle(handle, context) => self
                        .program
                        .cached_context()
                        .check_same(context, "it")
                        .and_then(|()| {
                            cl.clSetKernelArg(
                                raw,
                                index,
                                size_of_val(&handle),
                                (&raw const handle).cast(),
                            )
                        }),
                    Value::Local(len) => allocation_size(len, argument.of.size)
                        .and_then(|size| cl.clSetKernelArg(raw, index, size, std::ptr::null())),
                }
            };
            set.map_err(|error| self.blame(error, index, argument))?;
        }
        Ok(has_arguments)
    }

    #[inline]
    fn crashes_on_buffer_image(&self, arguments: &[Arg<'_>]) -> bool {
        let mut objects = 0;
        for argument in arguments {
            if let Value::Memory(memory) = argument.value {
                objects += usize::from(memory.pointer_calls.is_none() && !memory.raw.is_null());
            }
        }
        let quirks = self.program.cached_context().quirks();
        objects == 1 && quirks.buffer_image_argument_crashes
    }

    #[cold]
    fn blame(&self, mut error: Error, index: u32, argument: &Arg<'_>) -> Error {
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
