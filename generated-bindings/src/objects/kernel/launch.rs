//! Launching a kernel.

use super::argument::Arg;
use super::range::Work;
use super::{AsKernel, AsKernelArgs, Kernel, WorkSize};
use crate::objects::order::{EnqueueArgs, enqueue};
use crate::objects::queue::HostMemory;
use crate::{Commands, Error, Options, Queue, Result, Version};

impl<O: Options> Commands<O> {
    /// Enqueues `kernel` over `work` with these arguments, without waiting for it.
    ///
    /// The arguments are a tuple; [`KernelArg`](crate::KernelArg) lists what each can be. They are checked
    /// against the kernel's declaration, where the driver tells it. Any number of threads may launch one
    /// kernel at once, and each launch gets its own arguments. If `work` has no work-group size and the
    /// kernel requires one, that is used.
    ///
    /// A kernel from `clbind-gen kernels` takes its generated struct of named arguments instead, which the
    /// Rust compiler checks. See [`typed`](crate::typed).
    ///
    /// # Working in place
    ///
    /// One buffer may be several arguments, also when the kernel writes it. Pass `&buffer` for each: a
    /// parameter that is not `const` counts as written, however its argument is borrowed. Those parameters
    /// must not be `restrict`. To copy within one buffer, use [`copy_within`](Self::copy_within).
    ///
    /// ```no_run
    /// # fn main() -> clbind::Result<()> {
    /// # let queue = clbind::Queue::preferred()?;
    /// # let context = queue.context()?;
    /// let source = "kernel void add(global float *out, global const float *a, global const float *b) {
    ///     size_t i = get_global_id(0);
    ///     out[i] = a[i] + b[i];
    /// }";
    /// let add = context.build(source, "")?.kernel("add")?;
    /// let mut x = context.buffer_from(&[1.0f32, 2.0])?;
    /// // SAFETY: each work item reads and writes only its own element.
    /// unsafe { queue.launch(&add, 2, (&x, &x, &x))? };
    /// queue.copy_within(&mut x, ..1, 1)?;
    /// assert_eq!(queue.read_vec(&x)?, [2.0, 2.0]);
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Safety
    /// OpenCL C is unchecked, so:
    /// - The kernel must stay within its buffers, images and local memory, be free of data races, write
    ///   only initialised values, and have no other undefined behaviour.
    /// - It must not write through a `const` parameter or to `READ_ONLY` memory, nor read `WRITE_ONLY`
    ///   memory.
    /// - Memory that it writes must not come through two different objects, such as a buffer and its
    ///   sub-buffer. A buffer and its clone are one object.
    /// - The arguments must fit the parameters where that is not checked: for a tuple's structs and
    ///   typedefs, and where the driver has no argument info or checks are off.
    /// - Only arguments are ordered. Program-scope variables and memory that it reaches through stored
    ///   pointers must be alive, unmapped and left alone by other commands until it has ended.
    #[doc(
        alias = "clEnqueueNDRangeKernel",
        alias = "clSetKernelArg",
        alias = "clSetKernelArgSVMPointer"
    )]
    #[inline]
    pub unsafe fn launch<K: AsKernel + ?Sized, Forms>(
        &self,
        kernel: &K,
        work: impl WorkSize,
        arguments: impl AsKernelArgs<Forms, K::Signature>,
    ) -> Result<O::Output> {
        let kernel = kernel.as_kernel();
        let mut refused = None;
        // SAFETY: the caller has promised that the kernel is sound with these arguments over this range.
        unsafe {
            // Each path describes the launch anew, so that only the slower ones need it in memory.
            match self.launch_directly(
                kernel,
                work.work(),
                arguments.as_args().as_ref(),
                &mut refused,
            ) {
                Some(Ok(output)) => Ok(output),
                Some(Err(error)) => Err(kernel.explain(
                    error,
                    refused,
                    &self.queue,
                    work.work(),
                    arguments.as_args().as_ref(),
                )),
                None => self.launch_in_any_way(
                    kernel,
                    work.work(),
                    arguments.as_args().as_ref(),
                    Command::NdRange,
                ),
            }
        }
    }

    /// Launches `kernel` as a single work item.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch).
    #[doc(alias = "clEnqueueTask")]
    pub unsafe fn launch_task<K: AsKernel + ?Sized, Forms>(
        &self,
        kernel: &K,
        arguments: impl AsKernelArgs<Forms, K::Signature>,
    ) -> Result<O::Output> {
        let kernel = kernel.as_kernel();
        let one = super::NdRange::new(1).local(1);
        // OpenCL 2.0 has deprecated the command for tasks.
        let command = match self.queue.cached_platform().api_version() >= Version::new(2, 0, 0) {
            true => Command::NdRange,
            false => Command::Task,
        };
        let work = super::range::Sealed::work(&one);
        // SAFETY: the caller has promised that the kernel is sound with these arguments, as one work item.
        unsafe { self.launch_in_any_way(kernel, work, arguments.as_args().as_ref(), command) }
    }

    /// Makes a launch that is like the kernel's last one and needs no ordering, and otherwise returns `None`.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch).
    // A debug build gains nothing from a copy of this at each launch in the program.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn launch_directly(
        &self,
        kernel: &Kernel,
        work: Work<'_>,
        arguments: &[Arg<'_>],
        refused: &mut Option<u32>,
    ) -> Option<Result<O::Output>> {
        let mut rounded = [0; 3];
        let work = kernel.check_quickly(&self.queue, work, &mut rounded, arguments)?;
        // SAFETY: the launch has been checked, and memory with a grant is of the queue's context.
        self.try_submit_directly(
            arguments.len(),
            #[inline(always)]
            |index| kernel.access(arguments, index),
            HostMemory::Unused,
            #[inline(always)]
            |args| unsafe { kernel.enqueue(args, work, arguments, Command::NdRange, refused) },
        )
    }

    /// # Safety
    /// As for [`launch`](Self::launch).
    unsafe fn launch_in_any_way(
        &self,
        kernel: &Kernel,
        work: Work<'_>,
        arguments: &[Arg<'_>],
        command: Command,
    ) -> Result<O::Output> {
        let queue = &self.queue;
        let mut rounded = [0; 3];
        let work = kernel.check(queue, work, &mut rounded, arguments)?;
        // Drivers before OpenCL 2.1 refuse an empty range.
        if work.is_empty() {
            return self.empty_command();
        }
        let accesses = kernel.accesses(arguments);
        let copy = kernel.svm_copy(arguments)?;
        let kernel = copy.as_deref().unwrap_or(kernel);
        kernel.arguments.admit(queue.timeline());
        // SAFETY: the launch has been checked, and `submit` checks the memory's context.
        self.submit(&accesses, HostMemory::Unused, |args| unsafe {
            kernel.enqueue_or_explain(args, queue, work, arguments, command)
        })
    }
}

/// The driver's command for a launch.
#[derive(Clone, Copy)]
enum Command {
    NdRange,
    Task,
}

impl Kernel {
    /// Sets the arguments and enqueues the kernel. If the driver refuses an argument, its index goes into `refused`.
    ///
    /// # Safety
    /// The launch must have passed `check`, its memory be of the queue's context, and the kernel be
    /// sound with it. The lock on its arguments must have admitted the queue.
    #[inline(always)]
    unsafe fn enqueue(
        &self,
        args: EnqueueArgs,
        work: Work<'_>,
        arguments: &[Arg<'_>],
        command: Command,
        refused: &mut Option<u32>,
    ) -> Result<()> {
        let raw = self.0.raw();
        let (dimensions, offset, global, local) = work.as_raw();
        // SAFETY: the arguments stay set until the guard is dropped, and the three lists have that many dimensions.
        unsafe {
            let _guard = self.arguments.lock_in_call();
            self.set(args.cl, arguments, refused)?;
            match command {
                Command::NdRange => enqueue!(
                    args.clEnqueueNDRangeKernel(raw, dimensions, offset, global, local),
                    Kernel(self.name.clone())
                ),
                Command::Task => enqueue!(args.clEnqueueTask(raw), Kernel(self.name.clone())),
            }
        }
    }

    /// # Safety
    /// As for [`enqueue`](Self::enqueue).
    unsafe fn enqueue_or_explain(
        &self,
        args: EnqueueArgs,
        queue: &Queue,
        work: Work<'_>,
        arguments: &[Arg<'_>],
        command: Command,
    ) -> Result<()> {
        let mut refused = None;
        // SAFETY: the launch has been checked, and its caller has promised that the kernel is sound with it.
        unsafe { self.enqueue(args, work, arguments, command, &mut refused) }
            .map_err(|error| self.explain(error, refused, queue, work, arguments))
    }

    /// Says why the driver has refused a launch, or the argument at index `refused`.
    #[cold]
    fn explain(
        &self,
        error: Error,
        refused: Option<u32>,
        queue: &Queue,
        work: Work<'_>,
        arguments: &[Arg<'_>],
    ) -> Error {
        let mut rounded = [0; 3];
        match (refused, self.check(queue, work, &mut rounded, arguments)) {
            (Some(index), _) => self.blame(error, index, arguments),
            (None, Ok(work)) => self.explain_launch(error, queue.cached_device(), work, arguments),
            (None, Err(_)) => error,
        }
    }
}

#[cfg(feature = "cl31")]
impl Queue {
    /// The work-group size that the driver would choose for this launch, with 1 in unused dimensions.
    ///
    /// # Safety
    /// The arguments are set, so where they cannot be checked they must fit the parameters.
    #[doc(alias = "clGetKernelSuggestedLocalWorkSize")]
    pub unsafe fn suggested_local_size<K: AsKernel + ?Sized, Forms>(
        &self,
        kernel: &K,
        work: impl WorkSize,
        arguments: impl AsKernelArgs<Forms, K::Signature>,
    ) -> Result<[usize; 3]> {
        let kernel = kernel.as_kernel();
        let work = Work {
            local: None,
            ..work.work()
        };
        let arguments = arguments.as_args();
        // A user's `as_ref` may give other arguments each time, and those that are set must be checked.
        let arguments = arguments.as_ref();
        let mut rounded = [0; 3];
        let work = kernel.check(self, work, &mut rounded, arguments)?;
        if work.is_empty() {
            return crate::raw::error::refuse!(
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
            let _arguments = kernel.bind(self, arguments)?;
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
