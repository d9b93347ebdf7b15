//! Launching a kernel.

use super::argument::Arg;
use super::range::Work;
use super::{AsKernelArgs, Kernel, WorkSize};
use crate::objects::order::{EnqueueArgs, enqueue};
use crate::{Commands, Options, Result, Version};

impl<O: Options> Commands<O> {
    /// Enqueues `kernel` over `work` with these arguments, without waiting for it.
    ///
    /// The arguments are a tuple; [`KernelArg`](crate::KernelArg) lists what each can be. They are checked
    /// against the kernel's declaration, where the driver tells it. Any number of threads may launch one
    /// kernel at once, and each launch gets its own arguments. If `work` has no work-group size and the
    /// kernel requires one, that is used.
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
    pub unsafe fn launch<Forms>(
        &self,
        kernel: &Kernel,
        work: impl WorkSize,
        arguments: impl AsKernelArgs<Forms>,
    ) -> Result<O::Output> {
        let mut rounded = [0; 3];
        let work = kernel.complete(self.queue.cached_device(), work.work(), &mut rounded)?;
        let arguments = arguments.as_args();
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
                enqueue!(
                    args.clEnqueueNDRangeKernel(raw, dimensions, offset, global, local),
                    Kernel(kernel.name.clone())
                )
            })
        }
    }

    /// Launches `kernel` as a single work item.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch).
    #[doc(alias = "clEnqueueTask")]
    pub unsafe fn launch_task<Forms>(
        &self,
        kernel: &Kernel,
        arguments: impl AsKernelArgs<Forms>,
    ) -> Result<O::Output> {
        let raw = kernel.as_raw();
        let one = super::NdRange::new(1).local(1);
        // SAFETY: the caller has promised that the kernel is sound with these arguments, as one work item.
        unsafe {
            if self.queue.cached_platform().api_version() >= Version::new(2, 0, 0) {
                return self.launch(kernel, one, arguments);
            }
            let work = super::range::Sealed::work(&one);
            self.run(kernel, work, arguments.as_args().as_ref(), |args| {
                enqueue!(args.clEnqueueTask(raw), Kernel(kernel.name.clone()))
            })
        }
    }

    /// # Safety
    /// As for [`launch`](Self::launch), and `start` must enqueue `kernel`.
    #[inline(always)]
    unsafe fn run(
        &self,
        kernel: &Kernel,
        work: Work<'_>,
        arguments: &[Arg<'_>],
        start: impl Fn(EnqueueArgs) -> Result<()>,
    ) -> Result<O::Output> {
        kernel.check(self.queue.cached_context(), arguments)?;
        let device = self.queue.cached_device();
        kernel.check_limits(device, work.local, arguments)?;

        self.submit_inline(kernel.accesses(arguments), |args| {
            // SAFETY: the arguments have been checked, and `submit_inline` checks their memory's context.
            let _arguments = unsafe { kernel.set(args.cl, arguments)? };
            match start(args) {
                Ok(()) => Ok(()),
                Err(error) => Err(kernel.explain_launch(error, device, work, arguments)),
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
    pub unsafe fn suggested_local_size<Forms>(
        &self,
        kernel: &Kernel,
        work: impl WorkSize,
        arguments: impl AsKernelArgs<Forms>,
    ) -> Result<[usize; 3]> {
        let work = Work {
            local: None,
            ..work.work()
        };
        work.check()?;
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
            let _arguments = kernel.bind(self, work, arguments.as_args().as_ref())?;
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
