//! Checking and setting a kernel's arguments, and launching it.

use super::argument::{Arg, ArgType, Class, Value};
use super::range::Work;
use super::{Kernel, KernelArgs, WorkSize};
use crate::objects::order::{Access, EnqueueArgs, enqueue};
use crate::objects::support::convert::allocation_size;
use crate::raw::error::refuse;
use crate::{Commands, Context, Error, Options, Result, Version};

impl<O: Options> Commands<O> {
    /// Sets all of `kernel`'s arguments and enqueues it over `work`, without waiting for it.
    ///
    /// The arguments are checked against the kernel's declaration, where the driver tells it.
    ///
    /// # Safety
    /// OpenCL C is unchecked, so:
    /// - The kernel must stay within its buffers, images and local memory, be free of data races, write
    ///   only initialised values, and have no other undefined behaviour.
    /// - It must not write through a `const` parameter or to `READ_ONLY` memory, nor read `WRITE_ONLY`
    ///   memory. Memory that it writes must not come as two arguments, unless both are the same buffer.
    /// - The arguments must fit the parameters where that is not checked: for structs and typedefs, and
    ///   where the driver has no argument info or checks are off.
    /// - Only arguments are ordered. Program-scope variables and memory that it reaches through stored
    ///   pointers must be alive, unmapped and left alone by other commands until it has ended.
    #[doc(
        alias = "clEnqueueNDRangeKernel",
        alias = "clSetKernelArg",
        alias = "clSetKernelArgSVMPointer"
    )]
    #[inline]
    pub unsafe fn launch(
        &self,
        kernel: &mut Kernel,
        work: impl WorkSize,
        arguments: impl KernelArgs,
    ) -> Result<O::Output> {
        let work = work.work();
        let arguments = arguments.describe_all();
        work.check()?;
        // Drivers before OpenCL 2.1 refuse an empty range.
        if work.is_empty() {
            kernel.check(self.queue.cached_context(), arguments.as_ref())?;
            return self.empty_command();
        }
        let raw = kernel.as_raw();
        let (dimensions, offset, global, local) = work.as_raw();
        // SAFETY: the caller has promised that the kernel is sound with these arguments over this range.
        // The three lists have that many dimensions.
        unsafe {
            self.run(kernel, work, arguments.as_ref(), |args| {
                enqueue!(args.clEnqueueNDRangeKernel(raw, dimensions, offset, global, local))
            })
        }
    }

    /// Launches `kernel` as a single work item.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch).
    #[doc(alias = "clEnqueueTask")]
    pub unsafe fn launch_task(
        &self,
        kernel: &mut Kernel,
        arguments: impl KernelArgs,
    ) -> Result<O::Output> {
        let raw = kernel.as_raw();
        let one = super::NdRange::new(1).local(1);
        // SAFETY: the caller has promised that the kernel is sound with these arguments, as one work item.
        unsafe {
            if self.queue.cached_platform().api_version() >= Version::new(2, 0, 0) {
                return self.launch(kernel, one, arguments);
            }
            let work = super::range::Sealed::work(&one);
            self.run(kernel, work, arguments.describe_all().as_ref(), |args| {
                enqueue!(args.clEnqueueTask(raw))
            })
        }
    }

    /// # Safety
    /// As for [`launch`](Self::launch), and `start` must enqueue `kernel`.
    #[inline(always)]
    unsafe fn run(
        &self,
        kernel: &mut Kernel,
        work: Work<'_>,
        arguments: &[Arg<'_>],
        start: impl Fn(EnqueueArgs) -> Result<()>,
    ) -> Result<O::Output> {
        kernel.check(self.queue.cached_context(), arguments)?;
        let device = self.queue.cached_device();
        kernel.check_limits(device, work.local, arguments)?;
        kernel.has_arguments = true;
        let kernel = &*kernel;
        self.submit_inline(kernel.accesses(arguments), |args| {
            // SAFETY: the arguments have been checked, and `submit_inline` checks their memory's context.
            unsafe { kernel.set(args.cl, arguments)? };
            match start(args) {
                Ok(()) => Ok(()),
                Err(error) => Err(kernel.explain_range(error, device, work)),
            }
        })
    }
}

#[cfg(feature = "cl31")]
impl crate::Queue {
    /// The work-group size that the driver would choose for this launch, with 1 in unused dimensions.
    ///
    /// # Safety
    /// The arguments are set, so where they cannot be checked they must fit the parameters.
    #[doc(alias = "clGetKernelSuggestedLocalWorkSize")]
    pub unsafe fn suggested_local_size(
        &self,
        kernel: &mut Kernel,
        work: impl WorkSize,
        arguments: impl KernelArgs,
    ) -> Result<[usize; 3]> {
        let work = Work {
            local: None,
            ..work.work()
        };
        work.check()?;
        if work.is_empty() {
            return refuse!(
                InvalidInput,
                "the range {:?} has no work items",
                work.global
            );
        }
        let (dimensions, offset, global, _) = work.as_raw();
        let mut local = [1; 3];
        let suggest = match self.cl() {
            // A loader older than OpenCL 3.1 lacks the command, but passes on the extension's.
            #[cfg(feature = "cl_khr_suggested_local_work_size")]
            cl if cl.clGetKernelSuggestedLocalWorkSize.is_none()
                && cl.clGetKernelSuggestedLocalWorkSizeKHR.is_some() =>
            {
                crate::sys::Functions::clGetKernelSuggestedLocalWorkSizeKHR
            }
            _ => crate::sys::Functions::clGetKernelSuggestedLocalWorkSize,
        };
        // SAFETY: the arguments fit, and the lists have that many dimensions.
        unsafe {
            kernel.bind(self, work, arguments.describe_all().as_ref())?;
            suggest(
                self.cl(),
                self.as_raw(),
                kernel.as_raw(),
                dimensions,
                offset,
                global,
                local.as_mut_ptr(),
            )?;
        }
        Ok(local)
    }
}

impl Kernel {
    /// Checks and sets `arguments` for a call on `queue` other than a launch.
    ///
    /// # Safety
    /// Where they cannot be checked, the arguments must fit the parameters.
    #[cfg(any(feature = "cl31", feature = "cl_khr_command_buffer"))]
    #[inline]
    pub(crate) unsafe fn bind(
        &mut self,
        queue: &crate::Queue,
        work: Work<'_>,
        arguments: &[Arg<'_>],
    ) -> Result<()> {
        let context = queue.cached_context();
        self.check(context, arguments)?;
        self.check_limits(queue.cached_device(), work.local, arguments)?;
        for access in self.accesses(arguments) {
            access.tracker.check_context(context.order())?;
        }
        self.has_arguments = true;
        // SAFETY: the arguments fit, and the memory is of this context.
        unsafe { self.set(context.order().cl, arguments) }
    }

    #[inline(always)]
    fn check(&mut self, context: &Context, arguments: &[Arg<'_>]) -> Result<()> {
        context.check_same(self.program.cached_context(), "the kernel")?;
        let accepted = arguments.len() == self.parameters.len()
            && arguments
                .iter()
                .zip(&self.parameters)
                .all(|(argument, parameter)| {
                    parameter
                        .accepted
                        .is_some_and(|of| std::ptr::eq(of, argument.of))
                });
        if accepted {
            Ok(())
        } else {
            self.check_types(arguments)
        }
    }

    #[cold]
    fn check_types(&mut self, arguments: &[Arg<'_>]) -> Result<()> {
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
        for (index, (argument, parameter)) in arguments.iter().zip(&mut self.parameters).enumerate()
        {
            if argument.of.class == Class::Value && argument.of.size == 0 {
                return refuse!(
                    KernelArgument,
                    "kernel `{name}`: argument {index} has 0 bytes"
                );
            }
            // Two call sites can have different addresses for one type, so the types are compared too.
            if !parameter.accepted.is_some_and(|of| of.is_same(argument.of))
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
            parameter.accepted = Some(argument.of);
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
    unsafe fn set(
        &self,
        cl: crate::objects::support::functions_ref::FunctionsRef,
        arguments: &[Arg<'_>],
    ) -> Result<()> {
        let raw = self.as_raw();
        for (index, argument) in (0..).zip(arguments) {
            // SAFETY: the arguments have been checked, each size is its value's, and `&mut` keeps other threads out.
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
            set.map_err(|error| self.blame(error, index, argument.of))?;
        }
        Ok(())
    }

    #[cold]
    fn blame(&self, mut error: Error, index: u32, given: &ArgType) -> Error {
        let declared = self.parameters[index as usize].declared.as_ref();
        let declared = declared.map_or(String::new(), |declared| {
            format!(" (`{declared} {}`)", declared.name)
        });
        error.0.message = format!(
            "kernel `{}`: argument {index}{declared} got {given}, but {error}",
            self.name
        );
        error
    }
}
